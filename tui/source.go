package tui

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/profile"
	"github.com/cldbg/cldbg/session"
)

const (
	// contextRows is how many rows stay in sight around the selected line.
	contextRows = 3
	// sideStep is how far one key scrolls sideways.
	sideStep = 8
)

// sourcePane shows the selected frame's file, with a margin of signs and the findings under their lines.
type sourcePane struct {
	*shared
	highlighter highlighter
	counts      counts
	goToWarp    func(choose func(*indexedProfile) *profile.Visit)

	file     *diag.File
	at       diag.Pos // the frame's position, when the pane last followed it
	selected int      // a line that the user has moved to, or 0 for the frame's
	top      int      // the first line shown
	shift    int      // cells scrolled out on the left
	height   int
	lines    []int // the line that each row belongs to, as last drawn
	sought   string
}

func newSourcePane(s *shared) *sourcePane {
	return &sourcePane{shared: s, highlighter: highlighter{}, file: s.view.Launch.Main}
}

func (p *sourcePane) name() string { return "the source" }

func (p *sourcePane) remark() line {
	if p.file != p.at.File || p.view.Frame >= len(p.view.Frames) {
		return line{{"esc", p.theme.accent}, {" returns", p.theme.dim}}
	}
	remark := line{{p.view.Frames[p.view.Frame].Function + "()", p.theme.function}}
	if p.view.Frame > 0 {
		remark = append(remark, span{fmt.Sprintf(" frame #%d", p.view.Frame), p.theme.warning})
	}
	return remark
}

func (p *sourcePane) refresh(size image.Point) {
	p.height = size.Y
	if pos := p.view.Selected().Pos; pos != p.at && pos.IsValid() {
		p.at = pos
		p.recentre()
	}
	if p.counts.inSource {
		p.counts.fetch(p.shared)
	}
}

// recentre returns the selection to the frame's line.
func (p *sourcePane) recentre() { p.show(cmp.Or(p.at.File, p.file), 0) }

// show selects a line of any file.
func (p *sourcePane) show(file *diag.File, line int) {
	if file != p.file {
		clear(p.highlighter)
		p.file, p.top = file, 0
	}
	p.selected, p.shift = line, 0
}

// search selects the next line that holds text, in any case, going on through the program's other files.
// An empty text repeats the previous one.
func (p *sourcePane) search(text string) {
	p.sought = cmp.Or(text, p.sought)
	wanted, files := strings.ToLower(p.sought), p.view.Files
	current, after := max(slices.Index(files, p.file), 0), p.selection()
	for i := range len(files) + 1 {
		file := files[(current+i)%len(files)]
		for n := after + 1; n <= len(file.Lines()); n++ {
			if strings.Contains(strings.ToLower(file.Line(n)), wanted) {
				p.show(file, n)
				p.message = span{}
				return
			}
		}
		after = 0
	}
	p.say(p.theme.warning, "The source has no %q.", p.sought)
}

func (p *sourcePane) selection() int {
	if p.selected == 0 {
		return max(int(p.at.Line), 1)
	}
	return p.selected
}

func (p *sourcePane) move(rows int) { p.selected = clamp(p.selection()+rows, 1, len(p.file.Lines())) }

func (p *sourcePane) keys() []binding {
	warp := bind("enter", "enter", "with the profile on, go to a warp that divides or scatters here", p.enter)
	if l := p.counts.of(p.file, p.selection()); l != nil && l.witness != nil {
		warp.hint = "warp"
	}
	return slices.Concat(
		scrollKeys(p.move, &p.height),
		pair("left h", "right l", "← →", "scroll sideways", func(sign int) { p.shift = max(p.shift+sign*sideStep, 0) }),
		[]binding{
			bind("a", "a", "advance to the selected line", func() { p.command("advance %s", location(p.file, p.selection())) }),
			warp,
		},
	)
}

func (p *sourcePane) enter() {
	if !p.counts.inSource {
		return
	}
	at := sourceLine{p.file, p.selection()}
	p.goToWarp(func(counted *indexedProfile) *profile.Visit {
		if l := counted.lines[at]; l != nil {
			return l.witness
		}
		return nil
	})
}

func location(file *diag.File, line int) string { return fmt.Sprintf("%s:%d", file.Name, line) }

// toggleBreakpoint sets a breakpoint on the selected line or removes it. A marker is only switched off and on.
func (p *sourcePane) toggleBreakpoint() {
	file, n := p.file, p.selected
	p.commandLater("break", func(view *session.View) string {
		if n == 0 {
			file, n = view.Selected().Pos.File, int(view.Selected().Pos.Line)
		}
		switch b, ok := breakpointOn(view, file, n); {
		case !ok:
			return "break " + location(file, n)
		case !b.Enabled:
			return fmt.Sprint("enable ", b.ID)
		case b.Kind == session.MarkerBreak:
			return fmt.Sprint("disable ", b.ID)
		default:
			return fmt.Sprint("delete ", b.ID)
		}
	})
}

func onLine(pos diag.Pos, file *diag.File, n int) bool { return pos.File == file && int(pos.Line) == n }

// breakpointOn returns the breakpoint whose sign is on a line. A marker's is on its comment.
func breakpointOn(view *session.View, file *diag.File, n int) (found session.Breakpoint, ok bool) {
	for _, b := range view.Breakpoints {
		pos := b.Pos
		if b.Kind == session.MarkerBreak {
			pos = b.MarkerPos
		}
		if onLine(pos, file, n) && (!ok || b.Enabled) {
			found, ok = b, true
		}
	}
	return found, ok
}

func (p *sourcePane) click(at image.Point) {
	if at.Y >= len(p.lines) {
		return
	}
	p.selected = p.lines[at.Y]
	if at.X < p.marginWidth() {
		p.toggleBreakpoint()
	}
}

func (p *sourcePane) scroll(_ image.Point, sign int) {
	p.top = clamp(p.top+sign*wheelRows, 1, len(p.file.Lines()))
	p.move(sign * wheelRows)
}

func (p *sourcePane) marginWidth() int { return p.margin(1).width() + 1 }

func (p *sourcePane) draw(r region, _ bool) {
	t, margin := &p.theme, p.marginWidth()
	text := r.box(margin, 0, r.width()-margin, r.height())
	p.reveal(text.width(), r.height())
	p.lines = p.lines[:0]
	for n := p.top; n <= len(p.file.Lines()) && len(p.lines) < r.height(); n++ {
		r.print(0, len(p.lines), p.margin(n)...)
		for _, row := range p.code(n, text.width()) {
			y := len(p.lines)
			text.print(-p.shift, y, row...)
			switch {
			case onLine(p.at, p.file, n):
				r.tint(y, t.currentRow)
			case n == p.selected:
				r.tint(y, t.selectedRow)
			}
			p.lines = append(p.lines, n)
		}
		for _, note := range p.notes(n, text.width()) {
			text.print(0, len(p.lines), note...)
			p.lines = append(p.lines, n)
		}
	}
}

// code returns the rows of a line. The selected one is folded between tokens, so that it can be read whole.
func (p *sourcePane) code(n, width int) (rows []line) {
	whole := p.highlighter.line(&p.theme, p.file, n)
	if p.counts.of(p.file, n).neverRan() {
		for i := range whole {
			whole[i].style = p.theme.border
		}
	}
	if n != p.selection() || p.shift > 0 || whole.width() <= width {
		return []line{whole}
	}
	indent := whole.width() - p.highlighter.statement(&p.theme, diag.Pos{File: p.file, Line: int32(n)}).width()
	lead := span{padRight("", min(indent, width/3)) + "↪ ", p.theme.dim}
	var row line
	for len(whole) > 0 {
		// Closing punctuation stays with the token before it.
		n := 1
		for n < len(whole) && strings.ContainsAny(whole[n].text[:1], ")],;") {
			n++
		}
		word := whole[:n]
		blanks := len(word[n-1].text) - len(strings.TrimRight(word[n-1].text, " "))
		if len(rows)+1 < p.height/3 && len(row) > 1 && row.width()+word.width()-blanks > width {
			rows, row = append(rows, row), line{lead}
		}
		row, whole = append(row, word...), whole[n:]
	}
	return append(rows, row)
}

// reveal scrolls so that the selected line and its notes are in sight: a little if it is near, else to the middle.
func (p *sourcePane) reveal(width, height int) {
	selected, count := p.selection(), len(p.file.Lines())
	// firstFitting returns the earliest line from which the lines up to last fit.
	firstFitting := func(last int) int {
		for first, rows := last, 0; first >= 1; first-- {
			rows += len(p.code(first, width)) + len(p.notes(first, width))
			if rows > height {
				return first + 1
			}
		}
		return 1
	}
	around := min(contextRows, height/4)
	if p.top == 0 || selected < p.top-around || selected > p.top+height+around {
		p.top = selected - height/2
	}
	p.top = max(min(p.top, selected-around), firstFitting(min(selected+around, count)))
	p.top = clamp(p.top, 1, min(selected, firstFitting(count)))
}

// margin returns a breakpoint, the arrow, the number, a finding's sign and the count.
func (p *sourcePane) margin(n int) line {
	t := &p.theme
	stop, arrow, sign := span{text: " "}, span{text: " "}, span{text: " "}
	if b, ok := breakpointOn(p.view, p.file, n); ok {
		stop = t.breakpointSign(b)
	}
	number := t.dim
	if onLine(p.at, p.file, n) {
		arrow, number = span{"▶", bold(t.accent)}, bold(t.plain)
		if p.view.Cursor.Ended {
			arrow = span{"■", t.good}
		} else if p.view.Frame > 0 {
			arrow.text = "▷"
		}
	}
	for _, f := range p.findingsOn(n) {
		if sign.text == " " || f.Severity == diag.SeverityError {
			sign = t.severityMark(f.Severity)
		}
	}
	digits := len(fmt.Sprint(len(p.file.Lines())))
	return append(line{stop, arrow, {fmt.Sprintf("%*d", digits, n), number}, sign}, p.counts.margin(t, p.file, n)...)
}

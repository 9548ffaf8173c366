package tui

import (
	"image"
	"math"
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
)

// scrollback is how many lines a pane of text keeps.
const scrollback = 5000

// textPane is the part that panes of wrapped, scrolling text have in common.
type textPane struct {
	*shared
	lines []span
	rows  []span // lines, wrapped to width
	width int
	// top is the first row shown. After new text it is that text's first, or as near as fills the pane.
	top, height int
}

func (p *textPane) append(text string, style uv.Style) {
	for text := range strings.Lines(text) {
		p.lines = append(p.lines, span{text, style})
		p.wrapLine(span{text, style})
	}
}

func (p *textPane) wrapLine(text span) {
	if p.width > 0 {
		for _, row := range wrapHanging(text.text, p.width) {
			p.rows = append(p.rows, span{row, text.style})
		}
	}
}

// rewrap wraps the lines anew, dropping the oldest if there are too many.
func (p *textPane) rewrap(width int) {
	p.lines = slices.Delete(p.lines, 0, max(len(p.lines)-scrollback, 0))
	p.width, p.rows, p.top = width, nil, math.MaxInt32
	for _, text := range p.lines {
		p.wrapLine(text)
	}
}

func (p *textPane) refresh(size image.Point) {
	p.height = size.Y
	if p.width != size.X-2 || len(p.lines) > 2*scrollback {
		p.rewrap(size.X - 2)
	}
	p.move(0)
}

func (p *textPane) move(rows int) { p.top = clamp(p.top+rows, 0, len(p.rows)-p.height) }

func (p *textPane) keys() []binding                { return hintFirst("scroll", scrollKeys(p.move, &p.height)) }
func (p *textPane) click(image.Point)              {}
func (p *textPane) scroll(_ image.Point, sign int) { p.move(sign * wheelRows) }

func (p *textPane) remark() line {
	return line{{overflow(p.top, len(p.rows)-p.top-p.height), p.theme.dim}}
}

func (p *textPane) drawRows(r region, empty string) {
	if len(p.rows) == 0 {
		r.paragraph(empty, p.theme.dim)
	}
	for y, row := range p.rows[p.top:min(p.top+r.height(), len(p.rows))] {
		r.print(1, y, row)
	}
}

// consolePane is the transcript of commands.
type consolePane struct {
	textPane
	latest int  // how many lines the latest command added
	fresh  bool // they have not been shown yet
}

func (p *consolePane) name() string { return "Console" }

// add records a job, unless it came from a key and had nothing to say.
func (p *consolePane) add(o *outcome, failure string) {
	if !o.typed && o.text == "" && failure == "" {
		return
	}
	before := len(p.lines)
	p.append(promptText+o.label, bold(p.theme.accent))
	p.append(o.text, p.theme.plain)
	p.append(failure, p.theme.fault)
	p.latest, p.fresh = min(len(p.lines)-before, scrollback), true
}

// latestRows returns how many rows the latest command fills in a pane of this width.
func (p *consolePane) latestRows(width int) (rows int) {
	for _, text := range p.lines[len(p.lines)-p.latest:] {
		rows += len(wrapHanging(text.text, width-2))
	}
	return rows
}

func (p *consolePane) refresh(size image.Point) {
	p.textPane.refresh(size)
	if p.fresh {
		p.top, p.fresh = len(p.rows)-p.latestRows(size.X), false
		p.move(0)
	}
}

func (p *consolePane) draw(r region, _ bool) {
	p.drawRows(r, "Commands and their results appear here. Press : to type one.")
}

// outputPane shows what the current work-item has printed so far.
type outputPane struct {
	textPane
	output lookup[spot, string]
	shown  string
}

func (p *outputPane) name() string { return "Output" }

func (p *outputPane) remark() line {
	return append(p.staleRemark(p.output.fresh()), p.textPane.remark()...)
}

func (p *outputPane) refresh(size image.Point) {
	p.output.want(p.work, p.spot(), p.session.Output)
	if p.shown != p.output.value {
		p.shown, p.lines, p.width = p.output.value, nil, 0
		p.append(p.shown, p.theme.plain)
	}
	p.textPane.refresh(size)
}

func (p *outputPane) draw(r region, _ bool) {
	if p.output.err != nil {
		r.paragraph(p.describe(p.output.err), p.theme.fault)
		return
	}
	p.drawRows(r, "Work-item "+p.view.ID(p.view.Cursor.Item.Global)+" has printed nothing so far.")
}

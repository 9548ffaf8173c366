package tui

import (
	"cmp"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/cldbg/cldbg/diag"
)

// progressDelay is how long work may take before it is announced.
const progressDelay = 150 * time.Millisecond

func (m *model) View() tea.View {
	m.screen.canvas.clear()
	m.layout.buttons = nil
	var cursor *tea.Cursor
	switch {
	case len(m.layout.panes) == 0:
		m.screen.paragraph(fmt.Sprintf("cldbg needs a terminal of at least %d×%d. Enlarge it, or press q and use --no-tui.", minWidth, minHeight), m.theme.plain)
	case m.help.open:
		m.help.draw(m.screen)
	default:
		cursor = m.drawPanes()
	}
	view := fullScreen(m.screen)
	view.Cursor = cursor
	view.WindowTitle = diag.CleanLine("cldbg " + m.view.Launch.Kernel.Name)
	return view
}

func (m *model) drawPanes() *tea.Cursor {
	t, l := &m.theme, &m.layout
	for y, row := range l.banner {
		m.screen.print(0, y, row...)
	}
	frames := []image.Rectangle{l.foot}
	for _, p := range l.panes {
		frames = append(frames, p.frame)
	}
	m.screen.frame(t.border, frames...)
	for _, p := range l.panes {
		p.draw(m.screen.part(p.inside()), p.pane == m.focus)
		m.drawTitle(p)
	}
	foot := m.screen.part(l.foot)
	m.drawTabs(foot.box(1, 0, foot.width()-2, 1))
	m.drawStatus(foot.box(2, 1, foot.width()-4, 1))
	m.drawFooter(foot.box(1, footRows, foot.width()-2, 1))
	commandLine := m.drawProgress(foot.box(2, 2, foot.width()-4, 1))
	if m.prompt.open() {
		return m.prompt.draw(commandLine)
	}
	m.drawMessage(commandLine)
	return nil
}

// drawTitle writes a pane's name and its remark into its top border.
func (m *model) drawTitle(p placedPane) {
	border := m.screen.box(p.frame.Min.X+1, p.frame.Min.Y, p.frame.Dx()-2, 1)
	remark := p.remark()
	title := span{" " + p.name() + " ", bold(m.theme.plain)}
	if p.pane == m.source {
		title.text = " " + filepath.Base(m.source.file.Name) + " "
	}
	if p.pane == m.focus {
		title.style = m.theme.badge
	}
	end := border.print(0, 0, title)
	if room := border.width() - end - 3; remark.width() > 0 && room > 1 {
		cells := min(remark.width(), room)
		x := border.width() - cells - 2
		border.box(x, 0, cells+2, 1).fill(" ", m.theme.plain)
		border.box(x+1, 0, cells, 1).print(0, 0, remark...)
	}
}

// drawTabs lists the tabs with their keys in the border under them, which runs the whole width of the screen.
func (m *model) drawTabs(border region) {
	const roomy = 72
	t, x, key := &m.theme, 0, " %d "
	if border.width() < roomy {
		x, key = border.print(0, 0, span{text: " "}), "%d"
	}
	for i, tab := range m.tabs {
		name := span{tab.name() + " ", t.dim}
		if tab == m.tab {
			name.style = bold(t.plain)
		}
		start := x
		x = border.print(x, 0, span{fmt.Sprintf(key, i+1), t.accent}, name)
		m.addButton(border.box(start, 0, x-start, 1), func(int) { m.choose(tab) })
	}
}

func (m *model) addButton(r region, press func(x int)) {
	m.layout.buttons = append(m.layout.buttons, button{r.area, press})
}

// drawStatus says where the cursor is: in the launch, and on the work-item's timeline.
func (m *model) drawStatus(r region) {
	t, view, cursor := &m.theme, m.view, m.view.Cursor
	itemStyle := bold(t.accent)
	if view.Failed.Has(cursor.Item.Linear) {
		itemStyle = bold(t.fault)
	}
	// Steps are counted from 0, as "goto" takes them.
	total := fmt.Sprintf("/%d", view.Steps)
	if !view.Complete {
		total += "+"
	}
	item := line{{"work-item ", t.dim}, {m.view.ID(cursor.Item.Global), itemStyle}}
	group := line{{" · group ", t.dim}, {m.view.ID(cursor.Item.Group), t.plain}, {" · local ", t.dim}, {m.view.ID(cursor.Item.Local), t.plain}}
	step := line{{" · step ", t.dim}, {fmt.Sprint(cursor.Step), t.plain}, {total + " ", t.dim}}
	if cursor.Ended {
		step = append(step, span{"finished ", t.good})
	}
	if view.Altered {
		item = append(line{{" altered ", t.badge}, {text: " "}}, item...)
	}
	status := slices.Concat(item, group, step)
	if status.width() > r.width()+1 {
		status = slices.Concat(item, step)
	}
	r.print(0, 0, status...)
	cells := min(r.width()-status.width()-1, max(r.width()/3, 20))
	if cells < 5 {
		return
	}
	bar := r.box(r.width()-cells, 0, cells, 1)
	last, steps := uint64(cells-1), max(view.Steps, 1)
	knob := int(min(cursor.Step*last/steps, last))
	bar.fill("─", t.border)
	bar.box(0, 0, knob, 1).fill("━", t.accent)
	bar.set(knob, 0, "●", t.accent)
	m.addButton(bar, func(x int) { m.command("goto %d", (uint64(x)*steps+last-1)/last) })
}

// drawProgress announces slow work at the right of r, and returns the rest of r.
func (m *model) drawProgress(r region) region {
	t, w := &m.theme, m.work
	elapsed := time.Since(w.since)
	if !w.busy() || elapsed < progressDelay {
		return r
	}
	progress := line{{" " + spinner(m.spins), t.accent}}
	if !m.prompt.open() {
		what := m.session.Progress()
		if w.current != nil {
			what = cmp.Or(what, w.label)
		}
		progress = append(progress, span{fmt.Sprintf(" %.40s %.0f s", cmp.Or(what, "working"), elapsed.Seconds()), t.plain})
		if len(w.queue) > 0 {
			progress = append(progress, span{fmt.Sprintf(" · %d waiting", len(w.queue)), t.dim})
		}
		progress = append(progress, span{" · Ctrl-C cancels", t.dim})
	}
	return r.box(0, 0, r.printRight(0, progress...), 1)
}

func spinner(spins int) string {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return string(frames[spins%len(frames)])
}

// drawMessage fills the command line with the latest news while it is closed.
func (m *model) drawMessage(r region) {
	if hint := promptText + "press : to type a command"; m.message.text == "" && r.width() > len(hint) {
		r.print(0, 0, span{hint, m.theme.dim})
	}
	r.print(0, 0, m.message)
}

func (m *model) drawFooter(r region) {
	t, lasting := &m.theme, m.lastingKeys()
	switch {
	case len(m.prompt.candidates) > 0:
		r.print(0, 0, m.prompt.candidateRow()...)
	case m.prompt.open():
		r.print(0, 0, t.hints(m.prompt.keys(), nil, r.width())...)
	default:
		// A pane's own key hides a global one of the same name.
		own := m.focus.keys()
		global := slices.DeleteFunc(flatten(m.bindings), func(b binding) bool {
			return slices.ContainsFunc(slices.Concat(own, lasting), func(o binding) bool { return o.Keys()[0] == b.Keys()[0] })
		})
		r.print(0, 0, t.hints(append(own, global...), lasting, r.width())...)
	}
}

package tui

import (
	"fmt"
	"image"
	"path/filepath"

	tea "charm.land/bubbletea/v2"

	"github.com/cldbg/cldbg/diag"
)

// A painter draws a workspace as its layout says.
type painter struct {
	*workspace
	keyboard *keyboard
	status   *statusLines
	layout   *layout
	screen   region
}

func (s *painter) paint() tea.View {
	s.screen.canvas.clear()
	s.layout.buttons = nil
	var cursor *tea.Cursor
	switch {
	case len(s.layout.panes) == 0:
		s.screen.paragraph(fmt.Sprintf("cldbg needs a terminal of at least %d×%d. Enlarge it, or press q and use --no-tui.", minWidth, minHeight), s.theme.plain)
	case s.help.open:
		s.help.draw(s.screen)
	default:
		cursor = s.drawPanes()
	}
	view := fullScreen(s.screen)
	view.Cursor = cursor
	view.WindowTitle = diag.CleanLine("cldbg " + s.view.Launch.Kernel.Name)
	return view
}

func (s *painter) drawPanes() *tea.Cursor {
	t, l := &s.theme, s.layout
	for y, row := range l.banner {
		s.screen.print(0, y, row...)
	}
	frames := []image.Rectangle{l.foot}
	for _, p := range l.panes {
		frames = append(frames, p.frame)
	}
	s.screen.frame(t.border, frames...)
	for _, p := range l.panes {
		p.draw(s.screen.part(p.inside()), p.pane == s.focus)
		s.drawTitle(p)
	}
	foot := s.screen.part(l.foot)
	s.drawTabs(foot.box(1, 0, foot.width()-2, 1))
	s.status.drawPlace(foot.box(2, 1, foot.width()-4, 1))
	s.keyboard.drawFooter(foot.box(1, footRows, foot.width()-2, 1))
	commandLine := s.status.drawProgress(foot.box(2, 2, foot.width()-4, 1), s.prompt.open())
	if s.prompt.open() {
		return s.prompt.draw(commandLine)
	}
	s.status.drawMessage(commandLine)
	return nil
}

// drawTitle writes a pane's name and its remark into its top border.
func (s *painter) drawTitle(p placedPane) {
	border := s.screen.box(p.frame.Min.X+1, p.frame.Min.Y, p.frame.Dx()-2, 1)
	remark := p.remark()
	title := span{" " + p.name() + " ", bold(s.theme.plain)}
	if p.pane == s.source {
		title.text = " " + filepath.Base(s.source.file.Name) + " "
	}
	if p.pane == s.focus {
		title.style = s.theme.badge
	}
	end := border.print(0, 0, title)
	if room := border.width() - end - 3; remark.width() > 0 && room > 1 {
		cells := min(remark.width(), room)
		x := border.width() - cells - 2
		border.box(x, 0, cells+2, 1).fill(" ", s.theme.plain)
		border.box(x+1, 0, cells, 1).print(0, 0, remark...)
	}
}

// drawTabs lists the tabs with their keys in the border under them, which runs the whole width of the screen.
func (s *painter) drawTabs(border region) {
	t, x, key, roomy := &s.theme, 0, " %d ", 0
	for _, tab := range s.tabs {
		roomy += len(" 1  ") + textWidth(tab.name())
	}
	if border.width() < roomy {
		x, key = border.print(0, 0, span{text: " "}), "%d"
	}
	for i, tab := range s.tabs {
		name := span{tab.name() + " ", t.dim}
		if tab == s.tab {
			name.style = bold(t.plain)
		}
		start := x
		x = border.print(x, 0, span{fmt.Sprintf(key, i+1), t.accent}, name)
		s.layout.addButton(border.box(start, 0, x-start, 1), func(int) { s.choose(tab) })
	}
}

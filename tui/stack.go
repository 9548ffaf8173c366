package tui

import (
	"fmt"
	"image"
	"strings"
)

// stackPane lists the frames, innermost first.
type stackPane struct{ listPane }

func (p *stackPane) name() string { return "Stack" }

func (p *stackPane) keys() []binding {
	return append(p.list.keys(), bind("enter", "enter", "select this frame", p.selectFrame).hinted("select"))
}

func (p *stackPane) selectFrame() { p.command("frame %d", p.list.selected) }

func (p *stackPane) refresh(image.Point) { p.list.count = len(p.view.Frames) }

func (p *stackPane) click(at image.Point) {
	if p.list.choose(at.Y) {
		p.selectFrame()
	}
}

func (p *stackPane) draw(r region, focused bool) {
	t := &p.theme
	if !focused {
		p.list.selected = p.view.Frame
	}
	p.list.draw(r, t, len(p.view.Frames), focused, func(i int) line {
		frame, arrow := p.view.Frames[i], " "
		if i == p.view.Frame {
			arrow = "▶"
		}
		args := make([]string, len(frame.Args))
		for j, arg := range frame.Args {
			args[j] = arg.Name + "=" + arg.Text
		}
		return line{
			{arrow, t.accent}, {fmt.Sprintf("#%d ", frame.Level), t.dim}, {frame.Function, bold(t.function)},
			{" " + p.where(frame.Pos), t.plain}, {" (" + strings.Join(args, ", ") + ")", t.dim},
		}
	})
}

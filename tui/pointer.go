package tui

import (
	"image"

	tea "charm.land/bubbletea/v2"
)

// A drag is a mouse button that went down in the grid and is still held.
type drag struct {
	last  image.Point
	moved bool
}

// pointer routes the mouse to the pane or the button under it.
type pointer struct {
	*workspace
	layout *layout
	drag   *drag
}

func (p *pointer) handle(msg tea.MouseMsg) {
	at := image.Pt(msg.Mouse().X, msg.Mouse().Y)
	target, inside := p.layout.paneAt(at)
	switch msg := msg.(type) {
	case tea.MouseWheelMsg:
		if sign := wheelSign(msg); p.help.open {
			p.help.scrollBy(sign * wheelRows)
		} else if target != nil && sign != 0 {
			target.scroll(inside, sign)
		}
	case tea.MouseClickMsg:
		if msg.Button == tea.MouseLeft && !p.help.open {
			p.click(at)
		}
	case tea.MouseMotionMsg:
		if p.drag != nil && p.grid.pan(p.drag.last.Sub(at)) {
			*p.drag = drag{at, true}
		}
	case tea.MouseReleaseMsg:
		if p.drag != nil && !p.drag.moved && target == p.grid {
			p.grid.click(inside)
		}
		p.drag = nil
	}
}

func (p *pointer) click(at image.Point) {
	for _, button := range p.layout.buttons {
		if at.In(button.area) {
			button.press(at.X - button.area.Min.X)
			return
		}
	}
	target, inside := p.layout.paneAt(at)
	if target == nil {
		return
	}
	p.choose(target)
	if target == p.grid {
		p.drag = &drag{last: at}
		return
	}
	target.click(inside)
}

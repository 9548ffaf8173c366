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

func (m *model) mouse(msg tea.MouseMsg) {
	at := image.Pt(msg.Mouse().X, msg.Mouse().Y)
	target, inside := m.layout.paneAt(at)
	switch msg := msg.(type) {
	case tea.MouseWheelMsg:
		if sign := wheelSign(msg); m.help.open {
			m.help.scrollBy(sign * wheelRows)
		} else if target != nil && sign != 0 {
			target.scroll(inside, sign)
		}
	case tea.MouseClickMsg:
		if msg.Button == tea.MouseLeft && !m.help.open {
			m.click(at)
		}
	case tea.MouseMotionMsg:
		if m.drag != nil && m.grid.pan(m.drag.last.Sub(at)) {
			*m.drag = drag{at, true}
		}
	case tea.MouseReleaseMsg:
		if m.drag != nil && !m.drag.moved && target == m.grid {
			m.grid.click(inside)
		}
		m.drag = nil
	}
}

func (m *model) click(at image.Point) {
	for _, button := range m.layout.buttons {
		if at.In(button.area) {
			button.press(at.X - button.area.Min.X)
			return
		}
	}
	target, inside := m.layout.paneAt(at)
	if target == nil {
		return
	}
	m.choose(target)
	if target == m.grid {
		m.drag = &drag{last: at}
		return
	}
	target.click(inside)
}

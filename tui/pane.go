package tui

import "image"

// A pane is one framed part of the screen. Points are relative to its inside.
type pane interface {
	name() string
	// remark is shown at the right of the pane's top border, after draw.
	remark() line
	// refresh follows the view and starts lookups. Only visible panes get it.
	refresh(size image.Point)
	draw(r region, focused bool)
	keys() []binding
	click(at image.Point)
	scroll(at image.Point, sign int)
}

// A slowPane has keys that act on what it fetches. They wait until it is ready, so that they can be typed ahead.
type slowPane interface{ ready() bool }

// listPane is the part that panes made of a list have in common.
type listPane struct {
	*shared
	list list
}

func (p *listPane) remark() line                   { return line{{p.list.overflow(), p.theme.dim}} }
func (p *listPane) scroll(_ image.Point, sign int) { p.list.move(sign) }

package tui

import (
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/cldbg/cldbg/session"
)

func (p *gridPane) keys() []binding {
	_, page := p.port.shown()
	return slices.Concat(
		[]binding{bind("enter", "enter", "go to the picked work-item", p.focusPick).hinted("go")},
		pair("left h", "right l", "← →", "pick sideways", func(sign int) { p.nudge(int64(sign), 0) }),
		pair("up k", "down j", "↑ ↓", "pick up, down", func(sign int) { p.nudge(0, int64(sign)) }),
		pair("H shift+left", "L shift+right", "H L", "pan left, right", func(sign int) { p.nudge(int64(sign*p.port.size.X/p.port.tileCells()), 0) }),
		pair("K pgup shift+up", "J pgdown shift+down", "K J", "pan up, down", func(sign int) { p.nudge(0, int64(sign)*page) }),
		[]binding{
			bind("home", "home", "pick the first work-item", func() { p.moveTo(0) }),
			bind("end", "end", "pick the last", func() { p.moveTo(p.view.Launch.Items() - 1) }),
		},
		hintFirst("zoom", pair("+ =", "- _", "+ -", "zoom in, out", p.zoomBy)),
		[]binding{bind("0", "0", "fit the whole launch", func() { p.zoomed = false })},
		hintFirst("min max", pair("<", ">", "< >", "go to the minimum, maximum", p.goToExtreme)),
		[]binding{
			bind("!", "!", "go to the first NaN", p.goToNaN).hinted("NaN"),
			bind("x", "x", "go to the next failed work-item", p.goToFailed).hinted("failed"),
			bind("V", "V", "compare with the picked work-item", func() { p.command("compare %s", p.view.ItemID(p.pick)) }),
			bind("M", "M", "remove the heat map", func() { p.colourBy("") }),
		},
		pair(",", ".", ", .", "previous, next slice", p.stepSlice),
	)
}

func (p *gridPane) focusPick() { p.goTo(p.pick) }

func (p *gridPane) goTo(item uint64) {
	p.moveTo(item)
	p.command("work-item %s", p.view.ItemID(item))
}

// nudge moves the pick by whole tiles.
func (p *gridPane) nudge(right, down int64) {
	x, y, _ := p.coordinates(p.pick)
	col, row := p.port.locate(x, y)
	cols, rows := p.port.extent()
	if p.port.wrapped() {
		width, _ := p.port.tile()
		tile := max(min((row+down)*cols+col+right, int64((p.port.width-1)/width)), 0)
		p.pickTile(tile%cols, tile/cols)
		return
	}
	p.pickTile(max(min(col+right, cols-1), 0), max(min(row+down, rows-1), 0))
}

// pickTile picks the work-item that a tile stands for, and reports whether it has any.
func (p *gridPane) pickTile(col, row int64) bool {
	b := p.port.block(col, row)
	if !b.empty() {
		p.moveTo(p.representative(b))
	}
	return !b.empty()
}

// representative returns the work-item that gives a block its look: a failed one, a NaN, or the one whose colour it has.
func (p *gridPane) representative(b block) uint64 {
	_, _, z := p.coordinates(p.pick)
	for y := b.y0; y < b.y1 && p.view.Surveyed; y++ {
		item, ok := p.view.Failed.Next(p.linear(b.x0, y, z))
		if !ok {
			break
		}
		if item < p.linear(b.x1, y, z) {
			return item
		}
		// Skip the rows that are known to have none.
		y = max(y+1, item/p.port.width-z*p.port.height) - 1
	}
	if field := p.heat(); field != nil {
		// Halve the block, keeping the half that looks like the whole.
		for look := lookOf(field, p.sum(field, b, z)); b.x1-b.x0 > 1 || b.y1-b.y0 > 1; {
			first, second := b.halves()
			b = first
			if lookOf(field, p.sum(field, first, z)) != look {
				b = second
			}
		}
	}
	return p.linear(b.x0, b.y0, z)
}

func (p *gridPane) zoomBy(levels int) {
	x, y, _ := p.coordinates(p.pick)
	fit := p.port.fitZoom(closeZoom)
	p.port.zoomAround(clamp(p.port.zoom+levels, valueZoom, fit), x, y)
	p.zoomed = p.port.zoom != fit
}

func (p *gridPane) stepSlice(sign int) {
	x, y, z := p.coordinates(p.pick)
	if next := int64(z) + int64(sign); next >= 0 && next < int64(p.view.Launch.Global[2]) {
		p.moveTo(p.linear(x, y, uint64(next)))
	}
}

// goToFigure queues a move to the work-item that choose finds in the field at that time.
func (p *gridPane) goToFigure(choose func(*session.Field) (uint64, error)) {
	expr := p.expr
	if expr == "" {
		p.say(p.theme.warning, "There is no heat map yet. Press m and give an expression.")
		return
	}
	p.moveJob("work-item", func(ctx context.Context) (*session.Stop, error) {
		field, err := fieldOf(ctx, p.session, expr)
		if err != nil {
			return nil, err
		}
		item, err := choose(field)
		if err != nil {
			return nil, err
		}
		return p.session.Focus(ctx, item)
	})
}

func (p *gridPane) goToExtreme(sign int) {
	p.goToFigure(func(field *session.Field) (uint64, error) {
		switch {
		case field.Numbers == 0:
			return 0, fmt.Errorf("%s is a number in no work-item", field.Expr)
		case sign < 0:
			return field.Min.Item, nil
		}
		return field.Max.Item, nil
	})
}

func (p *gridPane) goToNaN() {
	p.goToFigure(func(field *session.Field) (uint64, error) {
		if field.NaNs == 0 {
			return 0, fmt.Errorf("%s is NaN in no work-item", field.Expr)
		}
		return field.FirstNaN, nil
	})
}

func (p *gridPane) goToFailed() {
	if !p.view.Surveyed || p.failedCount() == 0 {
		p.say(p.theme.warning, "No work-item is known to have failed.")
		return
	}
	item, ok := p.view.Failed.Next(p.pick + 1)
	if !ok {
		item, _ = p.view.Failed.Next(0)
	}
	p.goTo(item)
}

// pickAt picks the tile under a point of the pane.
func (p *gridPane) pickAt(at image.Point) bool {
	x := at.X - p.left
	return x >= 0 && at.Y < p.port.size.Y && p.pickTile(p.port.col+int64(x/p.port.tileCells()), p.port.row+int64(at.Y))
}

func (p *gridPane) click(at image.Point) {
	if p.pickAt(at) {
		p.focusPick()
	}
}

func (p *gridPane) scroll(at image.Point, sign int) {
	// The picture may shift under a pointer that has not moved, and the zoom must stay with its target.
	if p.wheeled != (aim{at, p.pick}) {
		p.pickAt(at)
	}
	p.wheeled = aim{at, p.pick}
	p.zoomBy(sign)
}

// pan scrolls by a distance in cells, and reports whether that is as much as a tile.
func (p *gridPane) pan(by image.Point) bool {
	by.X /= p.port.tileCells()
	p.port.scrollTo(p.port.col+int64(by.X), p.port.row+int64(by.Y))
	return by != image.Point{}
}

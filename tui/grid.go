package tui

import (
	"context"
	"fmt"
	"image"
	"math/bits"
	"slices"

	"github.com/cldbg/cldbg/session"
)

// minGridRows is one row of tiles, the legend and the line about the picked work-item.
const minGridRows = 3

type fieldKey struct {
	expr, place string
	epoch       uint64
	frame       int
}

// gridPane is the map of the launch: its failures, and the heat map of an expression.
type gridPane struct {
	*shared
	expr  string // what colours it, or ""
	field lookup[fieldKey, *session.Field]

	port     viewport
	left     int    // where the tiles start
	zoomed   bool   // the user chose the zoom; otherwise it fits the launch
	pick     uint64 // the work-item under the pane's own cursor
	followed uint64 // the session's work-item when the pick last went to it
	wheeled  aim    // at the latest turn of the wheel
	tiles    tileCache
	tally    tally
}

// An aim is where the pointer was, and the work-item that it picked.
type aim struct {
	at   image.Point
	item uint64
}

func (p *gridPane) name() string {
	if p.expr == "" {
		return "Work-items"
	}
	return "Work-items · " + p.expr
}

func (p *gridPane) remark() line {
	launch := p.view.Launch
	text := joinSizes(launch.Global[:launch.Dims])
	if launch.Global[2] > 1 {
		text = fmt.Sprintf("z=%d of %s", launch.WorkItem(p.pick).Global[2], text)
	}
	if p.expr != "" && !p.field.fresh() {
		return p.staleRemark(false)
	}
	return line{{text, p.theme.dim}}
}

func (p *gridPane) colourBy(expr string) {
	if expr != p.expr || p.field.err != nil {
		p.expr = expr
		p.field.forget()
	}
}

// heat returns the field to draw, or nil.
func (p *gridPane) heat() *session.Field {
	if field := p.field.value; p.expr != "" && field != nil && p.field.key.expr == p.expr && field.Shape == p.view.Launch.Global {
		return field
	}
	return nil
}

// coordinates splits a linear id.
func (p *gridPane) coordinates(item uint64) (x, y, z uint64) {
	size := p.view.Launch.Global
	return item % size[0], item / size[0] % size[1], item / size[0] / size[1]
}

func (p *gridPane) linear(x, y, z uint64) uint64 {
	size := p.view.Launch.Global
	return (z*size[1]+y)*size[0] + x
}

// labelWidth is the room for the ids at which rows start, on the left of a pane of this width.
// Long ids are left out where they would shrink the picture.
func (p *gridPane) labelWidth(width int) int {
	const shortID = 6
	launch, d := p.view.Launch, 1
	if launch.Global[1] == 1 {
		d = 0
	}
	cells := len(fmt.Sprint(launch.Offset[d]+launch.Global[d]-1)) + 2
	// The rows of a line hold a power of two.
	if cells <= shortID || d == 0 && width > cells && bits.Len(uint(width-cells)) == bits.Len(uint(width-1)) {
		return cells
	}
	return 1
}

// viewportFor returns the viewport of a pane of this size, which has two rows of text under the tiles.
func (p *gridPane) viewportFor(size image.Point) viewport {
	port, launch := p.port, p.view.Launch
	port.width, port.height, port.group = launch.Global[0], launch.Global[1], launch.Local[0]
	port.size = image.Pt(size.X-p.labelWidth(size.X), size.Y-2)
	return port
}

// usedRows returns how many rows the pane could fill, given this much room.
func (p *gridPane) usedRows(room image.Point) int {
	port := p.viewportFor(room)
	if !p.zoomed {
		port.zoom = port.fitZoom(closeZoom)
	}
	_, rows := port.extent()
	if p.expr != "" && p.theme.shaded() {
		rows += histogramRows + 1
	}
	return int(min(rows+2, int64(room.Y)))
}

func (p *gridPane) refresh(size image.Point) {
	here := p.view.Cursor.Item.Linear
	before := p.port
	p.port, p.left = p.viewportFor(size), p.labelWidth(size.X)
	if fit := p.port.fitZoom(closeZoom); !p.zoomed || p.port.zoom > fit {
		p.port.zoom = fit
	}
	if here != p.followed || p.pick >= p.view.Launch.Items() {
		p.followed = here
		p.moveTo(here)
	} else if p.port != before {
		p.moveTo(p.pick)
	}
	if expr := p.expr; expr != "" {
		key := fieldKey{expr, p.view.Place, p.view.Epoch, p.view.Frame}
		p.field.want(p.work, key, func(ctx context.Context) (*session.Field, error) { return p.session.Across(ctx, expr) })
	}
}

func (p *gridPane) moveTo(item uint64) {
	p.pick = item
	x, y, _ := p.coordinates(item)
	p.port.reveal(x, y)
}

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
			bind("V", "V", "compare with the picked work-item", func() { p.command("compare %s", p.itemID(p.pick)) }),
			bind("M", "M", "remove the heat map", func() { p.colourBy("") }),
		},
		pair(",", ".", ", .", "previous, next slice", p.stepSlice),
	)
}

func (p *gridPane) focusPick() { p.goTo(p.pick) }

func (p *gridPane) goTo(item uint64) {
	p.moveTo(item)
	p.command("work-item %s", p.itemID(item))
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
			if b = first; lookOf(field, p.sum(field, first, z)) != look {
				b = second
			}
		}
	}
	return p.linear(b.x0, b.y0, z)
}

func (b block) halves() (first, second block) {
	first, second = b, b
	if b.x1-b.x0 > b.y1-b.y0 {
		first.x1 = b.x0 + divideUp(b.x1-b.x0, 2)
		second.x0 = first.x1
	} else {
		first.y1 = b.y0 + divideUp(b.y1-b.y0, 2)
		second.y0 = first.y1
	}
	return first, second
}

func (p *gridPane) zoomBy(levels int) {
	x, y, _ := p.coordinates(p.pick)
	fit := p.port.fitZoom(closeZoom)
	p.port.zoomAround(clamp(p.port.zoom+levels, valueZoom, fit), x, y)
	p.zoomed = p.port.zoom != fit
}

func (p *gridPane) stepSlice(sign int) {
	x, y, z := p.coordinates(p.pick)
	if z += uint64(sign); z < p.view.Launch.Global[2] {
		p.moveTo(p.linear(x, y, z))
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
		field, err := p.session.Across(ctx, expr)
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

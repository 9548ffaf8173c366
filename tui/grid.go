package tui

import (
	"context"
	"fmt"
	"image"
	"math/bits"

	"github.com/cldbg/cldbg/session"
)

// minGridRows is one row of tiles, the legend and the line about the picked work-item.
const minGridRows = 3

// stepsMap, which is no expression, stands for one that gives the steps of each work-item.
const stepsMap = "steps taken"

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

// mapped reports whether the pane shows a heat map.
func (p *gridPane) mapped() bool { return p.expr != "" }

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
		if expr == stepsMap {
			key.place, key.frame = "", 0
		}
		p.field.want(p.work, key, func(ctx context.Context) (*session.Field, error) { return fieldOf(ctx, p.session, expr) })
	}
}

func fieldOf(ctx context.Context, s *session.Session, expr string) (*session.Field, error) {
	if expr == stepsMap {
		return s.Steps(ctx)
	}
	return s.Across(ctx, expr)
}

func (p *gridPane) moveTo(item uint64) {
	p.pick = item
	x, y, _ := p.coordinates(item)
	p.port.reveal(x, y)
}

func (p *gridPane) draw(r region, focused bool) {
	t, port := &p.theme, p.port
	cols, rows := port.shown()
	cells := port.tileCells()
	picture := r.box(p.left, 0, port.size.X, port.size.Y)
	tiles := p.visibleTiles()
	drawTile := func(col, row int64, tile *tile) {
		x, y := int(col)*cells, int(row)
		if port.zoom == valueZoom && tile.ground != (span{}) {
			picture.print(x, y, span{padRight(" "+tile.ground.text, cells), tile.ground.style})
		} else if port.zoom == closeZoom && tile.ground.text != "" {
			picture.set(x+1, y, tile.ground.text, tile.ground.style)
		}
		if tile.sign.text != "" {
			picture.set(x, y, tile.sign.text, tile.sign.style)
		}
	}
	for row := range rows {
		for col := range cols {
			drawTile(col, row, &tiles[row*cols+col])
		}
	}
	_, _, slice := p.coordinates(p.pick)
	drawCursor := func(item uint64, glyph string) {
		x, y, z := p.coordinates(item)
		col, row := port.locate(x, y)
		col, row = col-port.col, row-port.row
		if z == slice && col >= 0 && col < cols && row >= 0 && row < rows {
			// The cursor takes the colour of a sign that it covers.
			under, style := tiles[row*cols+col], t.badge
			if under.sign.text == faultGlyph || under.sign.text == nanGlyph {
				style = under.sign.style
			}
			drawTile(col, row, &tile{span{glyph, style}, under.ground})
		}
	}
	if focused {
		drawCursor(p.pick, "+")
	}
	drawCursor(p.view.Cursor.Item.Linear, currentGlyph)
	p.drawLabels(r)
	legend, barCells := p.legend(r.width() - 2)
	r.print(1, r.height()-2, legend...)
	if _, used := port.extent(); barCells > 0 && t.shaded() && used+2 < rows {
		height := min(int(rows-used)-1, histogramRows)
		p.drawHistogram(r.box(1+legend[:1].width(), port.size.Y-height, barCells, height))
	}
	r.print(1, r.height()-1, p.pickLine(focused)...)
}

func (p *gridPane) drawLabels(r region) {
	offset := p.view.Launch.Offset
	for y := 0; y < p.port.size.Y && p.left > 1; y++ {
		if b := p.port.block(p.port.col, p.port.row+int64(y)); !b.empty() {
			id := offset[1] + b.y0
			if p.port.wrapped() {
				id = offset[0] + b.x0
			}
			r.box(0, y, p.left-1, 1).printRight(0, span{fmt.Sprint(id), p.theme.dim})
		}
	}
}

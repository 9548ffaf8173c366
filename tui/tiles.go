package tui

import (
	"math"
	"strconv"

	"github.com/cldbg/cldbg/session"
)

// The signs in the grid. Each shows if any work-item of its tile has it, so none is lost in zooming out.
const (
	currentGlyph = "◆"
	faultGlyph   = "✗"
	nanGlyph     = "N"
	unknownGlyph = "?"
	absentGlyph  = "·"
)

// fineTiles is how many tiles in sight may have two colours each. With more, the terminal library cannot repaint them within a frame.
const fineTiles = 4096

// A look is what decides how some work-items are drawn.
type look struct {
	glyph string  // the most important sign among them, or ""
	value float64 // with no sign, the value farthest from the mean, so that an outlier shows
}

func outlier(field *session.Field, cell session.Cell) float64 {
	if math.Abs(cell.Min-field.Mean) > math.Abs(cell.Max-field.Mean) {
		return cell.Min
	}
	return cell.Max
}

func lookOf(field *session.Field, cell session.Cell) look {
	switch {
	case cell.NaN:
		return look{glyph: nanGlyph}
	case cell.Unknown:
		return look{glyph: unknownGlyph}
	case !cell.Any:
		return look{glyph: absentGlyph}
	}
	return look{value: outlier(field, cell)}
}

func (p *gridPane) sum(field *session.Field, b block, z uint64) session.Cell {
	if p.port.wrapped() {
		return field.Span(p.linear(b.x0, 0, z), p.linear(b.x1, 0, z))
	}
	return field.Rect(b.x0, b.y0, b.x1, b.y1, z)
}

// tileKey is everything that the tiles depend on.
type tileKey struct {
	port     viewport
	z, epoch uint64
	field    *session.Field
	surveyed bool
	dark     bool
	shaded   bool
}

// tileCache keeps the tiles between frames, since most keys move only the cursors.
type tileCache struct {
	key   tileKey
	tiles []tile // row by row
}

// A tile is a sign, and the colour beside or under it.
type tile struct{ sign, ground span }

func (p *gridPane) visibleTiles() []tile {
	_, _, z := p.coordinates(p.pick)
	key := tileKey{p.port, z, p.view.Epoch, p.heat(), p.view.Surveyed, p.theme.dark, p.theme.shaded()}
	if key == p.tiles.key {
		return p.tiles.tiles
	}
	cols, rows := p.port.shown()
	usedCols, usedRows := p.port.extent()
	fine := p.theme.shaded() && min(cols, usedCols)*min(rows, usedRows) <= fineTiles
	tiles := append(p.tiles.tiles[:0], make([]tile, cols*rows)...)
	for i := range tiles {
		switch b := p.port.blockOf(p.port.col+int64(i)%cols, p.port.row+int64(i)/cols, usedCols, usedRows); {
		case b.empty():
		case key.field != nil:
			tiles[i] = p.heatTile(key.field, b, z, fine)
		default:
			tiles[i] = p.plainTile(b)
		}
	}
	p.markFailed(tiles, z)
	p.tiles = tileCache{key, tiles}
	return tiles
}

// plainTile shows work-groups as a chequerboard, as long as they are no smaller than a tile.
func (p *gridPane) plainTile(b block) tile {
	local := p.view.Launch.Local
	width, height := p.port.tile()
	style := p.theme.groups[(b.x0/max(local[0], width)+b.y0/max(local[1], height))%2]
	if width > local[0] {
		style = p.theme.groups[0]
	}
	if p.port.zoom == valueZoom {
		_, _, z := p.coordinates(p.pick)
		return tile{ground: span{p.view.ItemID(p.linear(b.x0, b.y0, z)), p.theme.dim}}
	}
	return tile{sign: span{"■", style}, ground: span{" ", style}}
}

// heatTile colours a block. If fine, its upper and lower halves each get a colour.
func (p *gridPane) heatTile(field *session.Field, b block, z uint64, fine bool) tile {
	t, colours := &p.theme, scale{field.Low, field.High}
	halves := [2]session.Cell{}
	if _, height := p.port.tile(); fine && height > 1 {
		upper, lower := b, b
		upper.y1 = min(b.y0+height/2, b.y1)
		lower.y0 = upper.y1
		halves[0] = p.sum(field, upper, z)
		if !lower.empty() {
			halves[1] = p.sum(field, lower, z)
		}
	} else {
		halves[0] = p.sum(field, b, z)
	}
	cell := halves[0]
	cell.Merge(&halves[1])

	ground := span{" ", t.dim}
	if cell.Any {
		ground = t.swatch(colours, outlier(field, cell))
	}
	sign := ground
	switch {
	case cell.NaN:
		sign, ground = span{nanGlyph, t.nanSpot}, span{" ", t.nanSpot}
	case cell.Unknown:
		sign = span{unknownGlyph, on(bold(t.warning), nil)}
	case cell.Absent:
		sign.text = absentGlyph
	case halves[1].Any:
		sign = stacked(t.heatColour(colours, outlier(field, halves[0])), t.heatColour(colours, outlier(field, halves[1])))
	}
	if p.port.zoom == valueZoom {
		if sign.text == ground.text {
			sign = span{}
		}
		ground.text = ""
		if cell.Any {
			ground.text = briefly(field.Text(p.linear(b.x0, b.y0, z)), outlier(field, cell), valueCells-2)
		}
	}
	return tile{sign, ground}
}

// briefly returns text if it fits in width, and otherwise value rounded to fit and marked as rounded.
func briefly(text string, value float64, width int) string {
	for digits := width; textWidth(text) > width && digits > 0; digits-- {
		text = "~" + strconv.FormatFloat(value, 'g', digits, 64)
	}
	return text
}

// markFailed gives its sign to each tile with a failed work-item. It skips the work-items
// of tiles that are marked or out of sight, so it is quick however many have failed.
func (p *gridPane) markFailed(tiles []tile, z uint64) {
	if !p.view.Surveyed {
		return
	}
	port := p.port
	cols, rows := port.shown()
	width, _ := port.tile()
	marked := make([]bool, len(tiles))
	first, end := port.block(port.col, port.row), p.linear(0, 0, z+1)
	for item, ok := p.view.Failed.Next(p.linear(first.x0, first.y0, z)); ok && item < end; {
		x, y, _ := p.coordinates(item)
		col, row := port.locate(x, y)
		next := (x/width + 1) * width
		col, row = col-port.col, row-port.row
		switch {
		case row >= rows:
			return
		case col < 0:
			next = first.x0
		case col >= cols:
			next = port.width
		default:
			i := row*cols + col
			marked[i], tiles[i].sign = true, span{faultGlyph, p.theme.faultSpot}
			if p.heat() == nil {
				tiles[i].ground.style = p.theme.faultSpot
			}
			for i++; i < (row+1)*cols && marked[i]; i++ {
				next += width
			}
		}
		item, ok = p.view.Failed.Next(p.linear(min(next, port.width), y, z))
	}
}

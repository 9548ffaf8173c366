package tui

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/session"
)

// pictureChunk is how many elements are copied from the session at a time.
const pictureChunk = 1 << 18

type pictureKey struct {
	spot
	name  string
	final bool
	size  image.Point
	slice int
}

// A dot is half a cell of a picture. It sums up the elements that fall on it.
type dot struct {
	sum                   [3]float64 // of the first lanes
	count                 int
	nan, unknown, changed bool
}

// A picture is one slice of a buffer, shrunk or stretched to fit a pane.
type picture struct {
	name         string
	first, end   int // its elements
	width        int // elements in a row
	shrink, grow int // elements per dot, or dots per element, along each side
	cols, rows   int
	dots         []dot
	colours      scale
	rgb, finite  bool
	changed      int // how many elements differ from the input
}

// pictureWidth returns how many elements make a row: the buffer's own shape, the launch's, or one that fills the pane.
func (p *buffersPane) pictureWidth(buffer session.Buffer, size image.Point) int {
	global := p.view.Launch.Global
	switch {
	case buffer.Shape[1] > 1:
		return buffer.Shape[0]
	case global[1] > 1 && uint64(buffer.Len) >= global[0]*global[1] && uint64(buffer.Len)%global[0] == 0:
		return int(global[0])
	}
	width := 1
	for width < buffer.Len && 2*width*width*size.Y < buffer.Len*size.X {
		width *= 2
	}
	return width
}

func (p *buffersPane) wantPicture(buffer session.Buffer, size image.Point) {
	size.Y-- // for the legend
	if size.X < 1 || size.Y < 1 || buffer.Len == 0 {
		return
	}
	sliceLen := buffer.Len
	if buffer.Shape[2] > 1 {
		sliceLen = buffer.Shape[0] * buffer.Shape[1]
	}
	key := pictureKey{p.spot(), buffer.Name, p.final, size, p.selected / sliceLen}
	if key.final && buffer.Space != types.Local {
		key.spot = spot{epoch: key.epoch}
	}
	width := p.pictureWidth(buffer, size)
	p.picture.want(p.work, key, func(ctx context.Context) (*picture, error) {
		pic := newPicture(buffer, key.slice*sliceLen, sliceLen, width, size)
		for first := pic.first; first < pic.end; first += pictureChunk {
			contents, err := p.session.Contents(ctx, key.name, first, min(pictureChunk, pic.end-first), key.final)
			if err == nil {
				err = ctx.Err()
			}
			if err != nil {
				return nil, err
			}
			pic.add(contents)
		}
		return pic, nil
	})
}

func newPicture(buffer session.Buffer, first, count, width int, size image.Point) *picture {
	height := divideUp(count, width)
	pic := &picture{
		name: buffer.Name, first: first, end: first + count, width: width,
		shrink:  max(divideUp(width, size.X), divideUp(height, 2*size.Y)),
		grow:    max(min(size.X/width, 2*size.Y/height), 1),
		colours: scale{math.Inf(1), math.Inf(-1)},
		rgb:     buffer.Image && buffer.Elem.Lanes() >= 3,
	}
	pic.cols, pic.rows = divideUp(width, pic.shrink), divideUp(height, pic.shrink)
	pic.dots = make([]dot, pic.cols*pic.rows)
	return pic
}

// locate returns the column and row of an element's dot.
func (pic *picture) locate(i int) (col, row int) {
	i -= pic.first
	return i % pic.width / pic.shrink, i / pic.width / pic.shrink
}

func (pic *picture) elementAt(cell image.Point) int {
	return pic.first + 2*cell.Y/pic.grow*pic.shrink*pic.width + min(cell.X/pic.grow*pic.shrink, pic.width-1)
}

func (pic *picture) add(contents *session.Contents) {
	lanes := 1
	if pic.rgb {
		lanes = 3
	}
	var d *dot
	for i, end := contents.First, 0; holds(contents, i); i++ {
		if i >= end {
			col, row := pic.locate(i)
			x := (i - pic.first) % pic.width
			d, end = &pic.dots[row*pic.cols+col], i+min((col+1)*pic.shrink, pic.width)-x
		}
		if contents.Changed(i) {
			d.changed = true
			pic.changed++
		}
		for lane := range lanes {
			switch value, known := contents.Number(i, lane); {
			case math.IsNaN(value):
				d.nan = true
			case !known:
				d.unknown = true
			default:
				d.sum[lane] += value
				if lane == 0 {
					d.count++
				}
				if !math.IsInf(value, 0) {
					pic.colours, pic.finite = scale{min(pic.colours.low, value), max(pic.colours.high, value)}, true
				}
			}
		}
	}
}

// at returns the dot at a point of the stretched picture; the zero dot outside it.
func (pic *picture) at(x, y int) dot {
	if col, row := x/pic.grow, y/pic.grow; col < pic.cols && row < pic.rows {
		return pic.dots[row*pic.cols+col]
	}
	return dot{}
}

func (pic *picture) colour(t *theme, d dot) color.Color {
	if d.count == 0 {
		return nil
	}
	if !pic.rgb {
		return t.heatColour(pic.colours, d.sum[0]/float64(d.count))
	}
	levels := scale{min(pic.colours.low, 0), max(pic.colours.high, 1)}
	level := func(lane int) uint8 { return uint8(levels.step(d.sum[lane]/float64(d.count), 256)) }
	return color.RGBA{level(0), level(1), level(2), 255}
}

// cell draws two dots, one above the other. Changed ones are starred, unless so many have changed that stars would hide the picture.
func (pic *picture) cell(t *theme, upper, lower dot) span {
	switch {
	case upper.nan || lower.nan:
		return span{nanGlyph, t.nanSpot}
	case upper.unknown || lower.unknown:
		return span{unknownGlyph, t.dim}
	case upper.count == 0:
		return span{text: " "}
	}
	swatch := t.swatch(pic.colours, upper.sum[0]/float64(upper.count))
	switch {
	case (upper.changed || lower.changed) && pic.changed <= (pic.end-pic.first)/4:
		swatch.text = "*"
	case t.shaded():
		return stacked(pic.colour(t, upper), pic.colour(t, lower))
	}
	return swatch
}

func (p *buffersPane) drawPicture(r region, page *session.Contents) {
	t, pic := &p.theme, p.picture.value
	if p.picture.err != nil {
		r.paragraph(p.describe(p.picture.err), t.fault)
	}
	if pic == nil || pic.name != page.Name {
		return
	}
	area := r.box(0, 0, r.width(), r.height()-1)
	for y := range area.height() {
		for x := range min(area.width(), pic.cols*pic.grow) {
			cell := pic.cell(t, pic.at(x, 2*y), pic.at(x, 2*y+1))
			area.set(x, y, cell.text, cell.style)
		}
	}
	mark := func(i int, sign span) {
		if i >= pic.first && i < pic.end {
			col, row := pic.locate(i)
			area.set(col*pic.grow+pic.grow/2, (row*pic.grow+pic.grow/2)/2, sign.text, sign.style)
		}
	}
	mark(p.selected, span{"+", t.badge})
	for _, access := range page.Accesses {
		if outside(page.Buffer, access) {
			mark(clamp(access.Index, 0, page.Len-1), span{faultGlyph, t.faultSpot})
		} else {
			mark(access.Index, t.accessSign(page, access.Index))
		}
	}
	var legend line
	if pic.finite && !pic.rgb {
		legend, _ = t.legend(pic.colours, r.width()/3)
		legend = append(legend, span{"· ", t.dim})
	}
	facts := fmt.Sprintf("rows of %d · %d of %d changed", pic.width, pic.changed, pic.end-pic.first)
	r.print(0, r.height()-1, append(legend, span{facts, t.dim})...)
}

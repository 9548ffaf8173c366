package tui

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/session"
)

// pictureChunk is how many elements are copied from the session at a time.
const pictureChunk = 1 << 18

// allLanes, in place of a lane, asks for the first three as red, green and blue.
const allLanes = -1

type pictureKey struct {
	spot
	name              string
	final             bool
	size              image.Point
	first, end, width int
	lane              int
	errors            *session.Mismatch // to map in place of the values, or nil
}

// A dot is half a cell of a picture. It sums up the elements that fall on it.
type dot struct {
	sum                   [3]float64 // of the first lanes
	count                 int
	worst                 int // in a map of errors, the element with the largest
	nan, unknown, changed bool
}

// A picture is one slice of a buffer, shrunk or stretched to fit a pane.
type picture struct {
	name         string
	first, end   int         // its elements
	width        int         // elements in a row
	shrink, grow image.Point // elements per dot, or dots per element, along each side
	cols, rows   int
	dots         []dot
	lane         int
	colours      scale   // of the finite values
	full         float64 // the value of a channel at full brightness, unless one is greater
	finite       bool
	errors       *session.Mismatch
	sampled      bool // only some of the errors were measured
	changed      int  // how many elements differ from the input
}

// isColour reports whether a buffer's elements could be pixels with three or four channels.
func isColour(buffer session.Buffer, l *launch.Launch) bool {
	if buffer.Image {
		return l.Args[buffer.Object.Arg].Image.Channels() >= 3
	}
	lanes := buffer.Elem.Lanes()
	return (lanes == 3 || lanes == 4) && fullBrightness(buffer) > 0
}

// fullBrightness returns the value of a white pixel's channels, or 0 if the type is not one of pixels.
func fullBrightness(buffer session.Buffer) float64 {
	switch kind := buffer.Elem.Lane().Kind; {
	case kind == types.Float || kind == types.Half:
		return 1
	case kind == types.UChar || buffer.Image:
		return math.MaxUint8
	}
	return 0
}

// fillingWidth returns the power of two with which a sequence best fills a pane.
func fillingWidth(length int, size image.Point) int {
	width := 1
	for width < length && 2*width*width*size.Y < length*size.X {
		width *= 2
	}
	return width
}

func (p *buffersPane) wantPicture(buffer session.Buffer, size image.Point) {
	size.Y-- // for the legend
	if size.X < 1 || size.Y < 1 || buffer.Len == 0 {
		return
	}
	s := p.shape(buffer)
	key := pictureKey{spot: p.spot(), name: buffer.Name, final: p.final, size: size, end: buffer.Len, width: s.width, lane: p.lane(buffer)}
	if s.flat() {
		key.width = fillingWidth(buffer.Len, size)
	}
	if slice := s.width * s.height; slice > 0 {
		key.first = p.selected / slice * slice
		key.end = min(key.first+slice, buffer.Len)
	}
	if p.mode == errorView {
		key.errors = mismatchOf(p.view, buffer.Name)
	}
	if key.final && buffer.Space != types.Local {
		key.spot = spot{epoch: key.epoch}
	}
	p.picture.want(p.work, key, func(ctx context.Context) (*picture, error) {
		if key.errors != nil {
			return errorPicture(ctx, key)
		}
		pic := newPicture(key, key.lane == allLanes)
		pic.full = fullBrightness(buffer)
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

// newPicture returns an empty picture. If square, its elements are as wide as high. Otherwise it keeps as many columns as fit.
func newPicture(key pictureKey, square bool) *picture {
	width, height, room := key.width, divideUp(key.end-key.first, key.width), image.Pt(key.size.X, 2*key.size.Y)
	pic := &picture{
		name: key.name, first: key.first, end: key.end, width: width, lane: key.lane,
		shrink:  image.Pt(divideUp(width, room.X), divideUp(height, room.Y)),
		grow:    image.Pt(max(room.X/width, 1), max(room.Y/height, 1)),
		colours: scale{math.Inf(1), math.Inf(-1)},
	}
	if shrink, grow := max(pic.shrink.X, pic.shrink.Y), min(pic.grow.X, pic.grow.Y); square {
		pic.shrink, pic.grow = image.Pt(shrink, shrink), image.Pt(grow, grow)
	} else {
		pic.grow = image.Pt(min(pic.grow.X, 2*grow), grow)
	}
	pic.cols, pic.rows = divideUp(width, pic.shrink.X), divideUp(height, pic.shrink.Y)
	pic.dots = make([]dot, pic.cols*pic.rows)
	return pic
}

// locate returns the column and row of an element's dot.
func (pic *picture) locate(i int) (col, row int) {
	i -= pic.first
	return i % pic.width / pic.shrink.X, i / pic.width / pic.shrink.Y
}

func (pic *picture) elementAt(cell image.Point) int {
	return pic.first + 2*cell.Y/pic.grow.Y*pic.shrink.Y*pic.width + min(cell.X/pic.grow.X*pic.shrink.X, pic.width-1)
}

func (pic *picture) add(contents *session.Contents) {
	lanes := 1
	if pic.lane == allLanes {
		lanes = 3
	}
	var d *dot
	for i, end := contents.First, 0; i < contents.First+contents.Count; i++ {
		if i >= end {
			col, row := pic.locate(i)
			x := (i - pic.first) % pic.width
			d, end = &pic.dots[row*pic.cols+col], i+min((col+1)*pic.shrink.X, pic.width)-x
		}
		if contents.Changed(i) {
			d.changed = true
			pic.changed++
		}
		for lane := range lanes {
			switch value, known := contents.Number(i, max(pic.lane, lane)); {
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
	if col, row := x/pic.grow.X, y/pic.grow.Y; col < pic.cols && row < pic.rows {
		return pic.dots[row*pic.cols+col]
	}
	return dot{}
}

func (pic *picture) colour(t *theme, d dot) color.Color {
	if d.count == 0 {
		return nil
	}
	if pic.lane != allLanes {
		return t.heatColour(pic.colours, d.sum[0]/float64(d.count))
	}
	levels := scale{min(pic.colours.low, 0), max(pic.colours.high, pic.full)}
	level := func(lane int) uint8 { return uint8(levels.step(d.sum[lane]/float64(d.count), 256)) }
	return color.RGBA{level(0), level(1), level(2), 255}
}

// cell draws two dots, one above the other. Changed ones are starred, unless so many have changed that stars would hide the picture.
func (pic *picture) cell(t *theme, x, y int) span {
	upper, lower := pic.at(x, y), pic.at(x, y+1)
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
	case (upper.changed || lower.changed) && pic.lane != allLanes && pic.changed <= (pic.end-pic.first)/4:
		swatch.text = "*"
	case t.shaded():
		return stacked(pic.colour(t, upper), pic.colour(t, lower))
	}
	return swatch
}

func (p *buffersPane) drawPicture(r region, page *page) {
	t, pic := &p.theme, p.picture.value
	if p.picture.err != nil {
		r.paragraph(p.describe(p.picture.err), t.fault)
	}
	if pic == nil || pic.name != page.Name {
		return
	}
	area, cellAt := r.box(0, 0, r.width(), r.height()-1), pic.cell
	if pic.errors != nil {
		t, cellAt = t.forErrors(), pic.errorCell
	}
	for y := range area.height() {
		for x := range min(area.width(), pic.cols*pic.grow.X) {
			cell := cellAt(t, x, 2*y)
			area.set(x, y, cell.text, cell.style)
		}
	}
	mark := func(i int, sign span) {
		if i >= pic.first && i < pic.end {
			col, row := pic.locate(i)
			area.set(col*pic.grow.X+pic.grow.X/2, (row*pic.grow.Y+pic.grow.Y/2)/2, sign.text, sign.style)
		}
	}
	mark(p.selected, span{"+", t.badge})
	for _, access := range page.accesses {
		if outside(page.Buffer, access) {
			mark(clamp(access.Index, 0, page.Len-1), span{faultGlyph, t.faultSpot})
		} else {
			mark(access.Index, t.accessSign(page.accesses, access.Index))
		}
	}
	r.print(0, r.height()-1, pic.legend(t, page.Elem, r.width())...)
}

func (pic *picture) legend(t *theme, elem *types.Type, width int) (legend line) {
	switch {
	case pic.errors != nil:
		return pic.errorLegend(t, width)
	case pic.lane == allLanes:
		legend = line{{"colour · ", t.dim}}
	case pic.finite:
		legend, _ = t.legend(pic.colours, width/3)
		legend = append(legend, span{"· ", t.dim})
	}
	if elem.Lanes() > 1 && pic.lane != allLanes {
		legend = append(legend, span{fmt.Sprintf("lane %d · ", pic.lane), t.dim})
	}
	return append(legend, span{fmt.Sprintf("rows of %d · %d of %d changed", pic.width, pic.changed, pic.end-pic.first), t.dim})
}

package tui

import (
	"fmt"
	"image"
	"image/color"
	"math/bits"

	uv "github.com/charmbracelet/ultraviolet"

	"github.com/cldbg/cldbg/compare"
	"github.com/cldbg/cldbg/session"
)

// An elementTable draws a buffer's values. Rows of the buffer stay rows, and scroll sideways; a sequence is wrapped.
type elementTable struct {
	// All of these are as last drawn.
	top, rows       int // the rows of elements in sight
	firstCol, cols  int
	perRow          int
	header          int // rows above the elements
	left, cellWidth int
}

// A tableSubject is what an elementTable shows.
type tableSubject struct {
	*page
	shape    shape
	selected int
	swatches bool // each element is a colour
	wrong    compare.Set
}

func (e *elementTable) draw(r region, t *theme, of tableSubject) {
	e.fit(r, of)
	for x := 0; x < e.cols && e.header > 0; x++ {
		r.box(e.left+x*e.cellWidth, 0, e.cellWidth, 1).printRight(0, span{fmt.Sprintf("[%d]", e.firstCol+x), t.dim})
	}
	for y := range min(e.rows, divideUp(of.Len, e.perRow)-e.top) {
		first := (e.top + y) * e.perRow
		r.box(0, e.header+y, e.left-1, 1).printRight(0, span{of.shape.rowLabel(first), t.dim})
		for x := range e.cols {
			r.box(e.left+x*e.cellWidth+1, e.header+y, e.cellWidth-1, 1).printRight(0, of.cell(t, first+e.firstCol+x)...)
		}
	}
}

// fit sets the columns, and scrolls to the selected element.
func (e *elementTable) fit(r region, of tableSubject) {
	const leastForHeader = 4
	e.left, e.header = len(of.shape.rowLabel(of.Len-1))+2, 0
	e.cellWidth = min(of.widestCell()+2, max(r.width()-e.left, 1))
	if !of.shape.flat() && r.height() >= leastForHeader {
		e.header, e.cellWidth = 1, max(e.cellWidth, len(fmt.Sprintf(" [%d]", of.shape.width-1)))
	}
	room := max((r.width()-e.left)/e.cellWidth, 1)
	e.perRow = of.shape.width
	if of.shape.flat() {
		e.perRow = 1 << (bits.Len(uint(room)) - 1)
	}
	e.rows, e.cols = r.height()-e.header, min(room, e.perRow)
	e.top = scrolled(e.top, of.selected/e.perRow, e.rows, divideUp(of.Len, e.perRow))
	e.firstCol = scrolled(e.firstCol, of.selected%e.perRow, e.cols, e.perRow)
}

// scrolled returns the first of the shown rows or columns, with at in sight: by one if it is just outside, else in the middle.
func scrolled(first, at, shown, count int) int {
	if at < first-1 || at > first+shown {
		first = at - shown/2
	}
	return clamp(clamp(first, at-shown+1, at), 0, count-shown)
}

func (e *elementTable) elementAt(at image.Point) (int, bool) {
	if at.X < e.left || at.Y < e.header || e.cellWidth == 0 {
		return 0, false
	}
	return (e.top+at.Y-e.header)*e.perRow + e.firstCol + min((at.X-e.left)/e.cellWidth, e.cols-1), true
}

// widestCell measures a fixed sample of the page, so that columns stay put while scrolling, and the selection's neighbours.
func (of tableSubject) widestCell() int {
	const sample, neighbours = 256, 32
	widest := 1
	measure := func(i int) {
		if contents := of.at(i); contents != nil {
			widest = max(widest, textWidth(cellText(contents, i)))
		}
	}
	total := of.count * of.runs
	for n := 0; n < total; n += max(total/sample, 1) | 1 {
		measure(of.first + n/of.count*of.stride + n%of.count)
	}
	for i := of.selected - neighbours; i < of.selected+neighbours; i++ {
		measure(i)
	}
	if of.swatches {
		widest += len("  ")
	}
	return widest
}

// cellText is an element's value for a table. Characters are left to the line under it.
func cellText(contents *session.Contents, i int) string {
	if n, known := contents.Number(i, 0); known && contents.Elem.Size() == 1 {
		return fmt.Sprint(n)
	}
	return compact(contents.Text(i))
}

func (of tableSubject) cell(t *theme, i int) line {
	contents := of.at(i)
	if contents == nil {
		return nil
	}
	sign, style := t.accessSign(of.accesses, i), t.plain
	if of.wrong.Has(i) {
		sign, style = span{faultGlyph, t.fault}, bold(t.fault)
	} else if contents.Changed(i) {
		style = t.changed
		if sign.text == "" {
			sign = span{"*", t.changed}
		}
	}
	if i == of.selected {
		style.Bg, style.Attrs = t.selectedRow.Bg, style.Attrs|t.selectedRow.Attrs
	}
	cell := line{sign, {cellText(contents, i), style}}
	if !of.swatches || !t.shaded() {
		return cell
	}
	if colour, ok := colourOf(contents, i); ok {
		return append(cell, span{"██", uv.Style{Fg: colour}})
	}
	return append(cell, span{text: "  "})
}

// colourOf returns an element as a colour, if its channels are known and lie between black and white.
func colourOf(contents *session.Contents, i int) (color.Color, bool) {
	var levels [3]uint8
	full := fullBrightness(contents.Buffer)
	for lane := range levels {
		n, known := contents.Number(i, lane)
		if inRange := n >= 0 && n <= full; !known || !inRange {
			return nil, false
		}
		levels[lane] = uint8(scale{0, full}.step(n, 256))
	}
	return color.RGBA{levels[0], levels[1], levels[2], 255}, true
}

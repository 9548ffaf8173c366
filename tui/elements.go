package tui

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/session"
)

func (p *buffersPane) draw(r region, _ bool) {
	t := &p.theme
	buffer, ok := p.buffer()
	if !ok {
		if p.buffers.known {
			r.paragraph("This kernel has no buffers.", t.dim)
		}
		return
	}
	p.drawNames(r)
	p.bodyTop = 1
	if access := p.accessed.value[buffer.Name]; p.strayRows(buffer) > 0 {
		// It stands where the element would: before the first row, or after the last.
		y := r.height() - 2
		if access.Index < 0 {
			y, p.bodyTop = 1, 2
		}
		r.print(1, y, t.strayLine(buffer, access)...)
	}
	body, page := r.box(0, p.bodyTop, r.width(), r.height()-2-p.strayRows(buffer)), p.page.value
	switch {
	case p.page.err != nil:
		body.paragraph(p.describe(p.page.err), t.fault)
		return
	case page == nil || page.Name != buffer.Name:
		return
	case p.asPicture:
		p.drawPicture(body.box(1, 0, body.width()-2, body.height()), page)
	default:
		p.drawTable(body, page)
	}
	r.print(1, r.height()-1, p.selectionLine(page)...)
}

// drawNames lists the buffers, scrolled so that the current one and its type are in sight.
func (p *buffersPane) drawNames(r region) {
	t := &p.theme
	var row line
	var shift int
	p.nameEnds = p.nameEnds[:0]
	for i, buffer := range p.buffers.value {
		style := t.dim
		name := " " + buffer.Name + " "
		if p.strayRows(buffer) > 0 {
			name, style = " "+faultGlyph+name, t.fault
		} else if _, ok := p.accessed.value[buffer.Name]; ok {
			style = t.accent
		}
		if i != p.current {
			row = append(row, span{name, style})
		} else {
			row = append(row, span{name, on(bold(t.plain), t.selectedRow.Bg)}, span{bufferKind(buffer) + " ", on(t.typeName, t.selectedRow.Bg)})
			shift = max(row.width()-r.width()+1, 0)
		}
		p.nameEnds = append(p.nameEnds, row.width())
	}
	for i := range p.nameEnds {
		p.nameEnds[i] -= shift
	}
	r.print(-shift, 0, row...)
}

// bufferKind spells a buffer's space, type and shape.
func bufferKind(buffer session.Buffer) string {
	shape := buffer.Shape[:]
	for len(shape) > 1 && shape[len(shape)-1] == 1 {
		shape = shape[:len(shape)-1]
	}
	if buffer.Image {
		return "image " + joinSizes(shape)
	}
	kind := strings.TrimPrefix(buffer.Space.String(), "__") + " " + typeLabel(buffer.Elem)
	for _, size := range slices.Backward(shape) {
		kind += fmt.Sprintf("[%d]", size)
	}
	return kind
}

func holds(page *session.Contents, i int) bool { return i >= page.First && i < page.First+page.Count }

// elementsPerRow returns a power of two, or for a plane a part of its row, so that each of its rows starts one of the table's.
func elementsPerRow(buffer session.Buffer, room int) int {
	for count := room; buffer.Shape[1] > 1 && (count > room/2 || count >= buffer.Shape[0]); count-- {
		if buffer.Shape[0]%count == 0 {
			return count
		}
	}
	return 1 << (bits.Len(uint(room)) - 1)
}

func (p *buffersPane) drawTable(r region, page *session.Contents) {
	t := &p.theme
	text := func(i int) string { return compact(page.Text(i)) }
	// Widths come from a fixed sample of the page, so that columns stay put while scrolling.
	const sample = 256
	p.left, p.cellWidth, p.rows = len(rowLabel(page.Buffer, page.Len-1))+2, 3, r.height()
	for i := page.First; holds(page, i); i += max(page.Count/sample, 1) | 1 {
		p.cellWidth = max(p.cellWidth, textWidth(text(i))+2)
	}
	for i := max(p.selected-sample/8, page.First); i < p.selected+sample/8 && holds(page, i); i++ {
		p.cellWidth = max(p.cellWidth, textWidth(text(i))+2)
	}
	p.cellWidth = min(p.cellWidth, r.width()-p.left)
	room := max((r.width()-p.left)/p.cellWidth, 1)
	p.perRow = elementsPerRow(page.Buffer, room)
	rows := list{selected: p.selected / p.perRow, top: p.top}
	if rows.selected < p.top-1 || rows.selected > p.top+r.height() {
		rows.top = rows.selected - r.height()/2
	}
	rows.fit(divideUp(page.Len, p.perRow), r.height())
	p.top = rows.top

	for n := range r.height() * p.perRow {
		i, x, y := p.top*p.perRow+n, n%p.perRow, n/p.perRow
		if !holds(page, i) {
			continue
		}
		if x == 0 {
			r.box(0, y, p.left-1, 1).printRight(0, span{rowLabel(page.Buffer, i), t.dim})
		}
		sign, style := t.accessSign(page, i), t.plain
		if page.Changed(i) {
			style = t.changed
			if sign.text == "" {
				sign = span{"*", t.changed}
			}
		}
		if i == p.selected {
			style.Bg, style.Attrs = t.selectedRow.Bg, style.Attrs|t.selectedRow.Attrs
		}
		r.box(p.left+x*p.cellWidth+1, y, p.cellWidth-1, 1).printRight(0, sign, span{text(i), style})
	}
}

func accessVerb(write bool) string {
	if write {
		return "writes"
	}
	return "reads"
}

// selectionLine gives the selected element in full.
func (p *buffersPane) selectionLine(page *session.Contents) (row line) {
	t := &p.theme
	if !holds(page, p.selected) {
		return nil
	}
	row = append(row, span{elementName(page.Buffer, p.selected), bold(t.plain)}, span{" = ", t.dim}, span{page.Text(p.selected), t.number})
	if page.Changed(p.selected) {
		row = append(row, span{" · was " + page.Input(p.selected), t.changed})
	}
	if sign := t.accessSign(page, p.selected); sign.text != "" {
		row = append(row, span{" · this statement " + accessVerb(sign.text == "W") + " it", t.accent})
	}
	if note := page.Note(p.selected); note != "" {
		row = append(row, span{" · " + note, t.dim})
	}
	return row
}

// rowLabel is an element's name without the buffer's.
func rowLabel(buffer session.Buffer, i int) string {
	if buffer.Image || buffer.Shape[1] > 1 {
		return strings.TrimPrefix(elementName(buffer, i), buffer.Name)
	}
	return fmt.Sprint(i)
}

// elementName spells an element as the kernel would, or a pixel by its coordinates.
func elementName(buffer session.Buffer, i int) string {
	width, height := max(buffer.Shape[0], 1), max(buffer.Shape[1], 1)
	x, y, z := i%width, i/width%height, i/width/height
	switch {
	case buffer.Image && buffer.Shape[2] > 1:
		return fmt.Sprintf("%s(%d,%d,%d)", buffer.Name, x, y, z)
	case buffer.Image:
		return fmt.Sprintf("%s(%d,%d)", buffer.Name, x, y)
	case i < 0 || i >= buffer.Len || height == 1:
		return fmt.Sprintf("%s[%d]", buffer.Name, i)
	case buffer.Shape[2] > 1:
		return fmt.Sprintf("%s[%d][%d][%d]", buffer.Name, z, y, x)
	}
	return fmt.Sprintf("%s[%d][%d]", buffer.Name, y, x)
}

package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/compare"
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
	case page == nil || page.Name != buffer.Name || p.page.key.epoch != p.view.Epoch:
		return
	case p.mode != tableView:
		p.drawPicture(body.box(1, 0, body.width()-2, body.height()), page)
	default:
		p.table.draw(body, t, tableSubject{page, p.shape(buffer), p.selected, isColour(buffer, p.view.Launch), p.finalErrors()})
	}
	r.print(1, r.height()-1, p.selectionLine(page)...)
}

// finalErrors returns the wrong elements, if the values shown are those that were compared.
func (p *buffersPane) finalErrors() compare.Set {
	if m := p.mismatch(); m != nil && p.page.key.final {
		return m.Wrong
	}
	return nil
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
		if p.strayRows(buffer) > 0 || mismatchOf(p.view, buffer.Name) != nil {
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

func accessVerb(write bool) string {
	if write {
		return "writes"
	}
	return "reads"
}

// selectionLine gives the selected element in full.
func (p *buffersPane) selectionLine(page *page) (row line) {
	t, i := &p.theme, p.selected
	contents := page.at(i)
	if contents == nil {
		return nil
	}
	row = line{{elementName(page.Buffer, i), bold(t.plain)}}
	if s := p.shape(page.Buffer); !s.flat() && s != shapeOfAxes(page.Shape) {
		x, _, _ := s.coordinates(i)
		row = append(row, span{fmt.Sprintf(" at %s[%d]", s.rowLabel(i), x), t.dim})
	}
	row = append(row, span{" = ", t.dim}, span{contents.Text(i), t.number})
	row = append(row, t.verdict(p.mismatch(), i, p.page.key.final)...)
	if contents.Changed(i) {
		row = append(row, span{" · was " + contents.Input(i), t.changed})
	}
	if sign := t.accessSign(page.accesses, i); sign.text != "" {
		row = append(row, span{" · this statement " + accessVerb(sign.text == "W") + " it", t.accent})
	}
	if note := contents.Note(i); note != "" {
		row = append(row, span{" · " + note, t.dim})
	}
	return row
}

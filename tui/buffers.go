package tui

import (
	"context"
	"fmt"
	"image"
	"math/bits"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/session"
)

// pageElements is how many elements are fetched around the selected one. It is more than a screen shows.
const pageElements = 4096

type pageKey struct {
	spot
	name  string
	first int
	final bool
}

// buffersPane shows one buffer, local array or image, as a table or as a picture.
type buffersPane struct {
	*shared
	buffers  lookup[uint64, []session.Buffer]
	accessed lookup[spot, map[string]session.Access]
	page     lookup[pageKey, *session.Contents]
	picture  lookup[pictureKey, *picture]

	current   int
	pinned    bool // the user chose the buffer; otherwise it follows the statement at the cursor
	followed  spot
	selected  int // an element
	final     bool
	asPicture bool

	top, rows, perRow int   // of the table, as last drawn
	left, cellWidth   int   // likewise
	nameEnds          []int // where each buffer's name ends in the first row
}

func (p *buffersPane) name() string { return "Buffers" }

func (p *buffersPane) remark() line {
	when := span{"at the cursor", p.theme.dim}
	if buffer, _ := p.buffer(); p.final && buffer.Space != types.Local { // local memory does not outlast its group
		when = span{"after the launch", p.theme.warning}
	}
	if !p.page.fresh() && len(p.buffers.value) > 0 || p.asPicture && !p.picture.fresh() {
		return p.staleRemark(false)
	}
	return line{when}
}

func (p *buffersPane) buffer() (session.Buffer, bool) {
	if p.current >= len(p.buffers.value) {
		return session.Buffer{}, false
	}
	return p.buffers.value[p.current], true
}

func (p *buffersPane) refresh(size image.Point) {
	p.buffers.want(p.work, p.view.Epoch, func(context.Context) ([]session.Buffer, error) { return p.session.Buffers(), nil })
	if !p.buffers.fresh() {
		return
	}
	p.current = clamp(p.current, 0, len(p.buffers.value)-1)
	p.followAccess()
	buffer, ok := p.buffer()
	if !ok || !p.accessed.fresh() {
		return
	}
	p.move(0)
	key := pageKey{p.spot(), buffer.Name, max(p.selected/(pageElements/4)-2, 0) * (pageElements / 4), p.final}
	p.page.want(p.work, key, func(ctx context.Context) (*session.Contents, error) {
		return p.session.Contents(ctx, key.name, key.first, min(pageElements+pageElements/4, buffer.Len-key.first), key.final)
	})
	if p.asPicture {
		p.wantPicture(buffer, image.Pt(size.X-2, size.Y-2))
	}
}

// followAccess selects what the statement at the cursor reads or writes, once after each move.
func (p *buffersPane) followAccess() {
	buffers := p.buffers.value
	p.accessed.want(p.work, p.spot(), func(ctx context.Context) (map[string]session.Access, error) {
		accessed := map[string]session.Access{}
		for _, buffer := range buffers {
			// A buffer that cannot be read says so when it is shown.
			if contents, err := p.session.Contents(ctx, buffer.Name, 0, min(buffer.Len, 1), false); err == nil {
				for _, access := range contents.Accesses {
					if earlier, ok := accessed[buffer.Name]; !ok || interest(buffer, access) > interest(buffer, earlier) {
						accessed[buffer.Name] = access
					}
				}
			}
		}
		return accessed, nil
	})
	if !p.accessed.fresh() || p.followed == p.spot() && p.page.known {
		return
	}
	p.followed = p.spot()
	best := 0
	for i, buffer := range buffers {
		if access, ok := p.accessed.value[buffer.Name]; ok && !p.pinned && interest(buffer, access) > best {
			p.current, best = i, interest(buffer, access)
		}
	}
	p.selectAccess()
}

// interest ranks accesses: one out of bounds, then a write, then a read.
func interest(buffer session.Buffer, access session.Access) int {
	switch {
	case outside(buffer, access):
		return 3
	case access.Write:
		return 2
	}
	return 1
}

func outside(buffer session.Buffer, access session.Access) bool {
	return access.Index < 0 || access.Index >= buffer.Len
}

func (p *buffersPane) selectAccess() {
	buffer, _ := p.buffer()
	if access, ok := p.accessed.value[buffer.Name]; ok {
		p.selected = access.Index
	}
}

func (p *buffersPane) show(index int) {
	if count := len(p.buffers.value); count > 0 {
		p.current, p.pinned, p.selected = (index+count)%count, true, 0
		p.selectAccess()
	}
}

func (p *buffersPane) move(elements int) {
	buffer, _ := p.buffer()
	p.selected = clamp(p.selected+elements, 0, buffer.Len-1)
}

func (p *buffersPane) keys() []binding {
	return slices.Concat(
		hintFirst("buffer", pair(",", ".", ", .", "previous, next buffer", func(sign int) { p.show(p.current + sign) })),
		scrollKeys(func(rows int) { p.move(rows * p.stride()) }, &p.rows),
		pair("left h", "right l", "← →", "previous, next element", p.move),
		[]binding{
			bind("v", "v", "table or picture", func() { p.asPicture = !p.asPicture }).hinted("picture"),
			bind("t", "t", "at the cursor, or after the launch", func() { p.final = !p.final }).hinted("final"),
			bind("a", "a", "follow the current access", func() { p.pinned, p.followed = false, spot{frame: -1} }),
			bind("w", "w", "why has this element its value?", p.why).hinted("why"),
		},
	)
}

// stride is the distance between an element and the one under it.
func (p *buffersPane) stride() int {
	if picture := p.picture.value; p.asPicture && picture != nil {
		return picture.width * picture.shrink
	}
	return max(p.perRow, 1)
}

func (p *buffersPane) why() {
	if buffer, ok := p.buffer(); ok && !buffer.Image {
		p.command("why %s", elementName(buffer, p.selected))
	}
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

func (p *buffersPane) scroll(_ image.Point, sign int) { p.move(sign * wheelRows * p.stride()) }

func (p *buffersPane) click(at image.Point) {
	switch picture := p.picture.value; {
	case at.Y == 0:
		if i := slices.IndexFunc(p.nameEnds, func(end int) bool { return at.X < end }); i >= 0 {
			p.show(i)
		}
	case p.asPicture && picture != nil:
		p.selected = picture.elementAt(at.Sub(image.Pt(1, 1)))
	case !p.asPicture && at.X >= p.left && p.cellWidth > 0:
		p.selected = (p.top+at.Y-1)*p.perRow + min((at.X-p.left)/p.cellWidth, p.perRow-1)
	}
}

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
	body, page := r.box(0, 1, r.width(), r.height()-2), p.page.value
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
		if _, ok := p.accessed.value[buffer.Name]; ok {
			style = t.accent
		}
		if i != p.current {
			row = append(row, span{" " + buffer.Name + " ", style})
		} else {
			row = append(row, span{" " + buffer.Name + " ", on(bold(t.plain), t.selectedRow.Bg)}, span{bufferKind(buffer) + " ", on(t.typeName, t.selectedRow.Bg)})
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

// accessSign marks an element that the statement at the cursor reads or writes.
func (t *theme) accessSign(page *session.Contents, i int) (sign span) {
	for _, access := range page.Accesses {
		if access.Index == i && access.Write {
			return span{"W", t.badge}
		} else if access.Index == i {
			sign = span{"R", t.badge}
		}
	}
	return sign
}

func (p *buffersPane) drawTable(r region, page *session.Contents) {
	t := &p.theme
	text := func(i int) string { return compact(page.Text(i)) }
	// Widths come from a fixed sample of the page, so that columns stay put while scrolling.
	const sample = 256
	p.left, p.cellWidth, p.rows = len(fmt.Sprint(page.Len))+2, 3, r.height()
	for i := page.First; holds(page, i); i += max(page.Count/sample, 1) | 1 {
		p.cellWidth = max(p.cellWidth, textWidth(text(i))+2)
	}
	for i := max(p.selected-sample/8, page.First); i < p.selected+sample/8 && holds(page, i); i++ {
		p.cellWidth = max(p.cellWidth, textWidth(text(i))+2)
	}
	p.cellWidth = min(p.cellWidth, r.width()-p.left)
	room := max((r.width()-p.left)/p.cellWidth, 1)
	if p.perRow = 1 << (bits.Len(uint(room)) - 1); page.Shape[1] > 1 && page.Shape[0] <= room {
		p.perRow = page.Shape[0]
	}
	rows := list{selected: p.selected / p.perRow, top: p.top}
	if rows.selected < p.top-1 || rows.selected > p.top+r.height() {
		rows.top = rows.selected - r.height()/2
	}
	rows.fit((page.Len+p.perRow-1)/p.perRow, r.height())
	p.top = rows.top

	for n := range r.height() * p.perRow {
		i, x, y := p.top*p.perRow+n, n%p.perRow, n/p.perRow
		if !holds(page, i) {
			continue
		}
		if x == 0 {
			r.box(0, y, p.left-1, 1).printRight(0, span{fmt.Sprint(i), t.dim})
		}
		sign, style := t.accessSign(page, i), t.plain
		if page.Changed(i) {
			if style = t.changed; sign.text == "" {
				sign = span{"*", t.changed}
			}
		}
		if i == p.selected {
			style.Bg, style.Attrs = t.selectedRow.Bg, style.Attrs|t.selectedRow.Attrs
		}
		r.box(p.left+x*p.cellWidth+1, y, p.cellWidth-1, 1).printRight(0, sign, span{text(i), style})
	}
}

// selectionLine gives the selected element in full, after any access that misses the buffer.
func (p *buffersPane) selectionLine(page *session.Contents) (row line) {
	t := &p.theme
	verbs := map[bool]string{false: "reads", true: "writes"}
	for _, access := range page.Accesses {
		if outside(page.Buffer, access) {
			row = line{{fmt.Sprintf("✗ %s %s, outside it  ", verbs[access.Write], elementName(page.Buffer, access.Index)), bold(t.fault)}}
		}
	}
	if !holds(page, p.selected) {
		return row
	}
	row = append(row, span{elementName(page.Buffer, p.selected), bold(t.plain)}, span{" = ", t.dim}, span{page.Text(p.selected), t.number})
	if page.Changed(p.selected) {
		row = append(row, span{" · was " + page.Input(p.selected), t.changed})
	}
	if sign := t.accessSign(page, p.selected); sign.text != "" {
		row = append(row, span{" · this statement " + verbs[sign.text == "W"] + " it", t.accent})
	}
	return row
}

package tui

import (
	"context"
	"image"
	"io"
	"slices"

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
	bodyTop           int   // the row where the table or the picture starts
	nameEnds          []int // where each buffer's name ends in the first row
}

func newBuffersPane(s *shared, _ *prompt) *buffersPane { return &buffersPane{shared: s} }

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
		p.wantPicture(buffer, image.Pt(size.X-2, size.Y-2-p.strayRows(buffer)))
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

// strayRows is how many rows go to an access outside the buffer.
func (p *buffersPane) strayRows(buffer session.Buffer) int {
	if access, ok := p.accessed.value[buffer.Name]; ok && outside(buffer, access) {
		return 1
	}
	return 0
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
	otherView, otherTime := "picture", "final"
	if p.asPicture {
		otherView = "table"
	}
	if p.final {
		otherTime = "now"
	}
	return slices.Concat(
		hintFirst("buffer", pair(",", ".", ", .", "previous, next buffer", func(sign int) { p.show(p.current + sign) })),
		scrollKeys(func(rows int) { p.move(rows * p.stride()) }, &p.rows),
		pair("left h", "right l", "← →", "previous, next element", p.move),
		[]binding{
			bind("v", "v", "table or picture", func() { p.asPicture = !p.asPicture }).hinted(otherView),
			bind("t", "t", "at the cursor, or after the launch", func() { p.final = !p.final }).hinted(otherTime),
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
	buffer, ok := p.buffer()
	if !ok || buffer.Image {
		return
	}
	// The buffer's name may mean something else at the cursor, or nothing, so this is no command.
	index, final, label := p.selected, p.final && buffer.Space != types.Local, "why "
	if final {
		label += "-final "
	}
	p.work.submit(job{label: label + elementName(buffer, index), run: func(ctx context.Context, out io.Writer) error {
		chain, err := p.session.WhyElement(ctx, buffer.Name, index, final)
		if err != nil {
			return err
		}
		return p.interpreter.PrintChain(ctx, chain, out)
	}})
}

func (p *buffersPane) scroll(_ image.Point, sign int) { p.move(sign * wheelRows * p.stride()) }

func (p *buffersPane) click(at image.Point) {
	switch picture := p.picture.value; {
	case at.Y == 0:
		if i := slices.IndexFunc(p.nameEnds, func(end int) bool { return at.X < end }); i >= 0 {
			p.show(i)
		}
	case p.asPicture && picture != nil:
		p.selected = picture.elementAt(at.Sub(image.Pt(1, p.bodyTop)))
	case !p.asPicture && at.X >= p.left && p.cellWidth > 0:
		p.selected = (p.top+at.Y-p.bodyTop)*p.perRow + min((at.X-p.left)/p.cellWidth, p.perRow-1)
	}
}

package tui

import (
	"context"
	"image"
	"slices"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/session"
)

// A bufferView is a way of showing a buffer.
type bufferView uint8

const (
	tableView bufferView = iota
	pictureView
	errorView // against --expect
)

// buffersPane shows one buffer, local array or image, as a table or as a picture.
type buffersPane struct {
	*shared
	prompt   *prompt
	buffers  lookup[uint64, []session.Buffer]
	accessed lookup[spot, map[string]session.Access]
	page     lookup[pageKey, *page]
	picture  lookup[pictureKey, *picture]

	kernel     string // whose buffers the user's choices are about
	current    int
	pinned     bool // the user chose the buffer; otherwise it follows the statement at the cursor
	followed   spot
	selected   int // an element
	final      bool
	mode       bufferView
	shapes     map[string]shape  // those that the user gave, by buffer
	lanes      map[string]int    // likewise: the lane that a picture shows, or allLanes
	sought     *session.Mismatch // to show once the buffers are known
	evaluating bool              // an answer that the user typed

	table    elementTable
	bodyTop  int   // the row where the table or the picture starts
	nameEnds []int // where each buffer's name ends in the first row
}

func newBuffersPane(s *shared, prompt *prompt) *buffersPane {
	return &buffersPane{shared: s, prompt: prompt, followed: nowhere, shapes: map[string]shape{}, lanes: map[string]int{}}
}

func (p *buffersPane) ready() bool {
	return p.buffers.known && p.accessed.known && p.sought == nil && (!p.evaluating || !p.work.moving())
}

func (p *buffersPane) shape(buffer session.Buffer) shape {
	if given, ok := p.shapes[buffer.Name]; ok {
		return given
	}
	if m := mismatchOf(p.view, buffer.Name); m != nil && m.Shape[1] > 1 {
		return shapeOfAxes(m.Shape)
	}
	return guessShape(buffer, p.view.Launch)
}

func (p *buffersPane) name() string { return "Buffers" }

func (p *buffersPane) remark() line {
	when := span{"at the cursor", p.theme.dim}
	if buffer, _ := p.buffer(); p.final && buffer.Space != types.Local { // local memory does not outlast its group
		when = span{"after the launch", p.theme.warning}
	}
	if !p.page.fresh() && len(p.buffers.value) > 0 || p.mode != tableView && !p.picture.fresh() {
		return p.staleRemark(false)
	}
	return line{when}
}

func (p *buffersPane) buffer() (session.Buffer, bool) {
	if p.current >= len(p.buffers.value) || p.buffers.key != p.view.Epoch {
		return session.Buffer{}, false
	}
	return p.buffers.value[p.current], true
}

func (p *buffersPane) refresh(size image.Point) {
	p.evaluating = p.evaluating && p.work.moving()
	p.buffers.want(p.work, p.view.Epoch, func(context.Context) ([]session.Buffer, error) { return p.session.Buffers(), nil })
	if !p.buffers.fresh() {
		return
	}
	if kernel := p.view.Launch.Kernel.Name; kernel != p.kernel {
		p.kernel, p.pinned = kernel, false
		clear(p.shapes)
		clear(p.lanes)
	}
	p.current = clamp(p.current, 0, len(p.buffers.value)-1)
	p.settleView()
	p.followAccess()
	buffer, ok := p.buffer()
	if !ok || !p.accessed.fresh() {
		return
	}
	p.move(0)
	key := pageKey{p.spot(), buffer.Name, p.final, windowAround(p.selected, p.shape(buffer), buffer.Len, size)}
	p.page.want(p.work, key, func(ctx context.Context) (*page, error) { return fetchPage(ctx, p.session, key) })
	if p.mode != tableView {
		p.wantPicture(buffer, image.Pt(size.X-2, size.Y-2-p.strayRows(buffer)))
	}
}

// showErrors turns to the map of a buffer's errors, at the first.
func (p *buffersPane) showErrors(m *session.Mismatch) { p.sought, p.mode, p.final = m, errorView, true }

// settleView finds the buffer that showErrors asked for, and leaves the map of errors if the buffer has none.
func (p *buffersPane) settleView() {
	if m := p.sought; m != nil {
		p.choose(max(slices.IndexFunc(p.buffers.value, func(b session.Buffer) bool { return b.Name == m.Name }), 0), m.First.Index)
		p.sought = nil
	}
	if p.mode == errorView && p.view.Surveyed && p.mismatch() == nil {
		p.mode = tableView
	}
}

func (p *buffersPane) mismatch() *session.Mismatch {
	buffer, _ := p.buffer()
	return mismatchOf(p.view, buffer.Name)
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
	if !p.accessed.fresh() || p.followed == p.spot() {
		return
	}
	p.followed = p.spot()
	if p.mode == errorView {
		return // the user is following an element, not the statement
	}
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
	if m := p.mismatch(); m != nil && p.mode == errorView {
		p.selected = m.First.Index
	}
}

func (p *buffersPane) move(elements int) {
	buffer, _ := p.buffer()
	p.selected = clamp(p.selected+elements, 0, buffer.Len-1)
}

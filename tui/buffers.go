package tui

import (
	"context"
	"fmt"
	"image"
	"io"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/session"
)

// A bufferView is a way of showing a buffer.
type bufferView uint8

const (
	tableView bufferView = iota
	pictureView
)

// buffersPane shows one buffer, local array or image, as a table or as a picture.
type buffersPane struct {
	*shared
	prompt   *prompt
	buffers  lookup[uint64, []session.Buffer]
	accessed lookup[spot, map[string]session.Access]
	page     lookup[pageKey, *page]
	picture  lookup[pictureKey, *picture]

	current    int
	pinned     bool // the user chose the buffer; otherwise it follows the statement at the cursor
	followed   spot
	selected   int // an element
	final      bool
	mode       bufferView
	shapes     map[string]shape // those that the user gave, by buffer
	lanes      map[string]int   // likewise: the lane that a picture shows, or allLanes
	evaluating bool             // an answer that the user typed

	table    elementTable
	bodyTop  int   // the row where the table or the picture starts
	nameEnds []int // where each buffer's name ends in the first row
}

func newBuffersPane(s *shared, prompt *prompt) *buffersPane {
	return &buffersPane{shared: s, prompt: prompt, followed: nowhere, shapes: map[string]shape{}, lanes: map[string]int{}}
}

func (p *buffersPane) ready() bool {
	return p.buffers.known && p.accessed.known && !(p.evaluating && p.work.moving())
}

func (p *buffersPane) shape(buffer session.Buffer) shape {
	if given, ok := p.shapes[buffer.Name]; ok {
		return given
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
	p.current = clamp(p.current, 0, len(p.buffers.value)-1)
	p.followAccess()
	buffer, ok := p.buffer()
	if !ok || !p.accessed.fresh() {
		return
	}
	p.move(0)
	key := pageKey{p.spot(), buffer.Name, p.final, windowAround(p.selected, p.shape(buffer), buffer.Len)}
	p.page.want(p.work, key, func(ctx context.Context) (*page, error) { return fetchPage(ctx, p.session, key) })
	if p.mode != tableView {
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
	if !p.accessed.fresh() || p.followed == p.spot() {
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
	otherView, otherTime := [...]string{"picture", "table"}[p.mode], "final"
	if p.final {
		otherTime = "now"
	}
	return slices.Concat(
		[]binding{
			bind("w", "w", "who wrote this element, and why that value?", p.why).hinted("why"),
			bind("g", "g", "go to an element: 130, x,y or out[gid]", p.askElement).hinted("index"),
			bind("v", "v", "table or picture", func() { p.mode = 1 - p.mode }).hinted(otherView),
		},
		hintFirst("buffer", pair(",", ".", ", .", "previous, next buffer", func(sign int) { p.show(p.current + sign) })),
		scrollKeys(func(rows int) { p.move(rows * p.strides().Y) }, &p.table.rows),
		pair("left h", "right l", "← →", "previous, next element", func(sign int) { p.move(sign * p.strides().X) }),
		[]binding{
			bind("t", "t", "at the cursor, or after the launch", func() { p.final = !p.final }).hinted(otherTime),
			bind("=", "=", "set the width of its rows", p.askWidth).hinted("width"),
			bind("L", "L", "picture in colour, or each lane in turn", p.nextLane),
			bind("a", "a", "follow the current access", func() { p.pinned, p.followed = false, nowhere }),
		},
	)
}

// strides returns the distance from an element to the next one shown on its right, and under it.
func (p *buffersPane) strides() image.Point {
	buffer, _ := p.buffer()
	if picture := p.picture.value; p.mode != tableView && picture != nil && picture.name == buffer.Name {
		return image.Pt(picture.shrink.X, picture.width*picture.shrink.Y)
	}
	if buffer.Len > 0 && !p.shape(buffer).flat() {
		return image.Pt(1, p.shape(buffer).width)
	}
	return image.Pt(1, max(p.table.perRow, 1))
}

// evaluate works out integers that the user typed, and hands them to use. The pane's keys wait meanwhile.
func (p *buffersPane) evaluate(exprs []string, use func([]int) error) {
	p.evaluating = true
	p.work.submit(job{label: "index", run: func(ctx context.Context, _ io.Writer) error {
		numbers := make([]int, len(exprs))
		for i, expr := range exprs {
			var err error
			if numbers[i], err = integer(ctx, p.session, expr); err != nil {
				return err
			}
		}
		p.work.observe(followUp(func() error { return use(numbers) }))
		return nil
	}})
}

func (p *buffersPane) askElement() {
	p.prompt.askFor(question{"element: ", "go to 130, x,y, [y][x] or out[gid + 1]", func(text string) {
		buffers := p.buffers.value
		q, err := parseElement(text, buffers, p.current)
		if err != nil || len(buffers) == 0 {
			p.sayError(err)
			return
		}
		p.evaluate(q.axes, func(at []int) error {
			index, err := p.shape(buffers[q.buffer]).index(buffers[q.buffer], at)
			if err == nil {
				p.choose(q.buffer, index)
			}
			return err
		})
	}})
}

// choose selects an element, which stays selected until the cursor moves.
func (p *buffersPane) choose(buffer, element int) {
	p.current, p.pinned, p.selected, p.followed = buffer, true, element, p.spot()
}

func (p *buffersPane) askWidth() {
	buffer, ok := p.buffer()
	if !ok {
		return
	}
	p.prompt.askFor(question{"width of " + buffer.Name + ": ", "set it; 0 for no rows, empty to guess", func(text string) {
		if strings.TrimSpace(text) == "" {
			delete(p.shapes, buffer.Name)
			return
		}
		p.evaluate([]string{text}, func(width []int) error {
			if width[0] < 0 || width[0] > buffer.Len {
				return fmt.Errorf("a row of %s has from 1 to %d elements", buffer.Name, buffer.Len)
			}
			p.shapes[buffer.Name] = shape{width: width[0]}
			return nil
		})
	}})
}

// lane returns what a buffer's picture shows: one lane, or allLanes as a colour.
func (p *buffersPane) lane(buffer session.Buffer) int {
	if lane, ok := p.lanes[buffer.Name]; ok && lane < buffer.Elem.Lanes() {
		return lane
	}
	if isColour(buffer, p.view.Launch) {
		return allLanes
	}
	return 0
}

func (p *buffersPane) nextLane() {
	buffer, ok := p.buffer()
	if !ok {
		return
	}
	lane := p.lane(buffer) + 1
	if lane >= buffer.Elem.Lanes() {
		delete(p.lanes, buffer.Name)
	} else {
		p.lanes[buffer.Name] = lane
	}
	p.mode = pictureView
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

func (p *buffersPane) scroll(_ image.Point, sign int) { p.move(sign * wheelRows * p.strides().Y) }

func (p *buffersPane) click(at image.Point) {
	switch picture := p.picture.value; {
	case at.Y == 0:
		if i := slices.IndexFunc(p.nameEnds, func(end int) bool { return at.X < end }); i >= 0 {
			p.show(i)
		}
	case p.mode != tableView && picture != nil:
		p.selected = picture.elementAt(at.Sub(image.Pt(1, p.bodyTop)))
	case p.mode == tableView:
		if i, ok := p.table.elementAt(at.Sub(image.Pt(0, p.bodyTop))); ok {
			p.selected = i
		}
	}
}

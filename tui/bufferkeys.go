package tui

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/session"
)

func (p *buffersPane) keys() []binding {
	otherView, otherTime := [...]string{"table", "picture", "errors"}[p.nextView()], "final"
	if p.final {
		otherTime = "now"
	}
	return slices.Concat(
		[]binding{
			bind("enter", "enter", "go to the store that left this element", p.goToStore).hinted("store"),
			bind("w", "w", "who wrote this element, and why that value?", p.why).hinted("why"),
			bind("g", "g", "go to an element: 130, x,y or out[gid]", p.askElement).hinted("index"),
			bind("v", "v", "table, picture or map of errors", p.switchView).hinted(otherView),
		},
		p.errorKeys(),
		hintFirst("buffer", pair(",", ".", ", .", "previous, next buffer", func(sign int) { p.show(p.current + sign) })),
		scrollKeys(func(rows int) { p.step(rows * p.strides().Y) }, &p.table.rows),
		pair("left h", "right l", "← →", "previous, next element", func(sign int) { p.step(sign * p.strides().X) }),
		[]binding{
			bind("t", "t", "at the cursor, or after the launch", p.switchTime).hinted(otherTime),
			bind("=", "=", "set the width of its rows", p.askWidth).hinted("width"),
			bind("L", "L", "picture in colour, or each lane in turn", p.nextLane),
			bind("a", "a", "follow the current access", func() { p.pinned, p.followed = false, nowhere }),
		},
	)
}

func (p *buffersPane) errorKeys() []binding {
	to := func(element func(*session.Mismatch) int) {
		if m := p.mismatch(); m != nil {
			p.choose(p.current, element(m))
		} else if len(p.view.Mismatches) > 0 {
			p.showErrors(p.view.Mismatches[0])
		} else {
			p.say(p.theme.warning, "No element is known to be wrong. --expect gives a reference.")
		}
	}
	keys := append(
		pair("X", "x", "X x", "previous, next element unlike --expect", func(sign int) {
			to(func(m *session.Mismatch) int { return nextWrong(m, p.selected, sign) })
		}),
		bind(">", ">", "the largest error", func() { to(func(m *session.Mismatch) int { return m.Largest.Index }) }))
	if p.mismatch() != nil {
		keys[0].hint, keys[2].hint = "wrong", "largest"
	}
	return keys
}

func (p *buffersPane) nextView() bufferView {
	if p.mode == errorView || p.mode == pictureView && p.mismatch() == nil {
		return tableView
	}
	return p.mode + 1
}

func (p *buffersPane) switchView() {
	p.mode = p.nextView()
	p.final = p.final || p.mode == errorView
}

func (p *buffersPane) switchTime() {
	p.final = !p.final
	if p.mode == errorView {
		p.mode = tableView
	}
}

// step moves the selection. In a map of errors it lands on the largest under its dot.
func (p *buffersPane) step(elements int) {
	p.move(elements)
	if p.mode == errorView && p.picture.fresh() && p.picture.value != nil {
		p.selected = p.picture.value.worstNear(p.selected)
	}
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
	epoch := p.buffers.key
	p.evaluating = true
	p.work.submit(job{label: "index", run: func(ctx context.Context, _ io.Writer) error {
		if p.session.View().Epoch != epoch {
			return errors.New("the launch has changed since that was asked")
		}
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

// why asks who stored to the selected element, and why it ends with its value. Local memory has no end, and is explained at the cursor.
func (p *buffersPane) why() {
	buffer, ok := p.buffer()
	if !ok {
		return
	}
	// The buffer's name may mean something else at the cursor, or nothing, so this is no command.
	index, final, label := p.selected, buffer.Space != types.Local, "why "
	if final {
		label += "-final "
	}
	p.work.submit(job{label: label + elementName(buffer, index), run: func(ctx context.Context, _ io.Writer) error {
		writers, err := p.session.WritersOfElement(ctx, buffer.Name, index)
		if err != nil {
			return err
		}
		chain, err := p.session.WhyElement(ctx, buffer.Name, index, final)
		if err == nil {
			p.work.observe(elementStory{writers, chain})
		}
		return err
	}})
}

// goToStore moves to the store that left the selected element, or to its last if that is not known.
func (p *buffersPane) goToStore() {
	buffer, ok := p.buffer()
	if !ok {
		return
	}
	current, index := p.current, p.selected
	p.moveJob("goto", func(ctx context.Context) (*session.Stop, error) {
		writers, err := p.session.WritersOfElement(ctx, buffer.Name, index)
		if err != nil {
			return nil, err
		}
		if len(writers.List) == 0 {
			return nil, fmt.Errorf("no work-item stores to %s", writers.Name)
		}
		final := slices.IndexFunc(writers.List, func(w session.Writer) bool { return w.Final })
		store := writers.List[len(writers.List)-1]
		if final >= 0 {
			store = writers.List[final]
		}
		stop, err := p.session.GotoMoment(ctx, store.Moment)
		if err != nil {
			return nil, err
		}
		if final < 0 {
			stop.Notes = append(stop.Notes, "This store may not be the one that left the value.")
		}
		if writers.Note != "" {
			stop.Notes = append(stop.Notes, writers.Note)
		}
		p.work.observe(followUp(func() error {
			p.choose(current, index)
			return nil
		}))
		return stop, nil
	})
}

func (p *buffersPane) scroll(_ image.Point, sign int) { p.step(sign * wheelRows * p.strides().Y) }

func (p *buffersPane) click(at image.Point) {
	switch picture := p.picture.value; {
	case at.Y == 0:
		if i := slices.IndexFunc(p.nameEnds, func(end int) bool { return at.X < end }); i >= 0 {
			p.show(i)
		}
	case p.mode != tableView && picture != nil:
		p.selected = picture.worstNear(picture.elementAt(at.Sub(image.Pt(1, p.bodyTop))))
	case p.mode == tableView:
		if i, ok := p.table.elementAt(at.Sub(image.Pt(0, p.bodyTop))); ok {
			p.selected = i
		}
	}
}

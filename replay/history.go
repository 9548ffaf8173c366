// Package replay turns the record of one work-item into its state at any step:
// the call stack, the place, and the memory that it sees.
//
// The record arrives in windows, each from one run on the device, and only a few
// are kept. What stays is a list of marks: states that share all memory that did
// not change between them. To reach a step, replay starts from the mark before it.
//
// A history can also be entered deep inside, by a shortcut. The steps before that are recorded when they are asked for.
//
// A History and its States are for one goroutine at a time.
package replay

import (
	"context"
	"math"

	"github.com/cldbg/cldbg/record"
)

// Tracer records a window of a work-item's history. *pass.Runner is one.
type Tracer interface {
	Trace(ctx context.Context, item uint64, from record.Position) (*record.Window, error)
	Skip(ctx context.Context, item uint64, place record.Place, barriers uint32) (*record.Shortcut, error)
}

// History is the past and future of one work-item, recorded as far as it is needed.
// After record.ErrDiverged it is of no more use, and a new one takes its place.
type History struct {
	Item uint64

	layout   *Layout
	tracer   Tracer
	trace    func(ctx context.Context, t *track, i int) (*recorded, error) // runs the device for window i
	edits    []record.Edit
	progress func(what string)

	tracks    []*track // the one from the start, and then the shortcuts
	owners    uint64
	cut       bool
	unordered unordered // of the state that was last asked about
	index
}

// New returns the history of a work-item. edits are those that tracer repeats, and progress is told of long waits.
func New(layout *Layout, tracer Tracer, item uint64, edits []record.Edit, progress func(what string)) *History {
	h := &History{Item: item, layout: layout, tracer: tracer, edits: edits, progress: progress, index: newIndex(layout)}
	h.trace = func(ctx context.Context, t *track, i int) (*recorded, error) {
		var from record.Position
		if i > 0 {
			from = t.windows[i-1].next
		} else if t.opening != nil {
			return t.opening, nil
		}
		w, err := tracer.Trace(ctx, item, from)
		return &recorded{w, w}, err
	}
	h.tracks = []*track{h.newTrack()}
	return h
}

// Steps returns up to which step the history is recorded, and whether that is its end.
func (h *History) Steps() (steps uint64, complete bool) {
	frontier := h.trackAt(math.MaxUint64).frontier
	return frontier.Step, frontier.Ended
}

// Traced returns how many steps have been recorded, without those that shortcuts passed over.
func (h *History) Traced() (steps uint64) {
	for _, t := range h.tracks {
		if len(t.marks) > 0 {
			steps += t.frontier.Step - t.marks[0].Step
		}
	}
	return steps
}

// trackAt returns the track that gets to a step with the least recording.
func (h *History) trackAt(step uint64) *track {
	return h.furthest(func(t *track) bool { return t.marks[0].Step <= step })
}

// furthest returns the track that has got furthest, of the first and the shortcuts that will do.
func (h *History) furthest(willDo func(shortcut *track) bool) *track {
	best := h.tracks[0]
	for _, t := range h.tracks[1:] {
		if willDo(t) && t.frontier.Clock > best.frontier.Clock {
			best = t
		}
	}
	return best
}

// Cut reports whether the history ends because the work-item was stopped.
func (h *History) Cut() bool { return h.cut }

// Trim frees what can be recorded again, keeping a short history whole.
func (h *History) Trim() {
	for _, t := range h.tracks {
		t.evict(1)
	}
}

func (h *History) newOwner() uint64 {
	h.owners++
	return h.owners
}

// At returns the state just before a step, or after the last if there are fewer.
func (h *History) At(ctx context.Context, step uint64) (*State, error) {
	step = min(step, math.MaxUint64-1) // so that there is a next one
	t := h.trackAt(step)
	if err := t.record(ctx, step+1); err != nil {
		return nil, err
	}
	if t.frontier.Ended && step >= t.frontier.Step {
		return t.frontier.Clone(), nil
	}
	s := t.markAt(step).Clone()
	return s, s.RunTo(ctx, step, nil)
}

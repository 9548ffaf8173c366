// Package replay turns the record of one work-item into its state at any step:
// the call stack, the place, and the memory that it sees.
//
// The record arrives in windows, each from one run on the device, and only a few
// are kept. What stays is a list of marks: states that share all memory that did
// not change between them. To reach a step, replay starts from the mark before it.
//
// A History and its States are for one goroutine at a time.
package replay

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
)

const (
	markInterval = 16 << 10 // work between marks: a fraction of a millisecond
	markBudget   = 64 << 20 // bytes that new marks may take before old ones are thinned
	marksSpared  = 16       // on each side of the newest, when thinning
	windowsKept  = 3
)

// Tracer records a window of a work-item's history. *pass.Runner is one.
type Tracer interface {
	Trace(ctx context.Context, item uint64, from record.Position) (*record.Window, error)
}

// History is the past and future of one work-item, recorded as far as it is needed.
// After record.ErrDiverged it is of no more use, and a new one takes its place.
type History struct {
	Item uint64

	layout   *Layout
	trace    func(ctx context.Context, i int) (*recorded, error) // runs the device for window i
	edits    []record.Edit
	progress func(what string)

	windows   []window
	recent    []int  // the windows whose events are held, latest used last
	frontier  *State // after everything recorded so far
	marks     []*State
	spent     int // bytes in marks since they were last thinned
	owners    uint64
	cut       bool
	unordered unordered // of the state that was last asked about
	index
}

type window struct {
	events *recorded // nil once evicted
	next   record.Position
	length int
	step   uint64 // the latest before it
}

// recorded is a window as replay reads it. Its events are behind an interface, so that tests can write them by hand.
type recorded struct {
	head *record.Window
	events
}

type events interface {
	Len() int
	Decode(at int, e *record.Event) (next int)
	Output(at int) string
	Finding(at int) diag.Finding
	Stray(at int) (record.Event, bool)
}

// New returns the history of a work-item. edits are those that tracer repeats, and progress is told of long waits.
func New(layout *Layout, tracer Tracer, item uint64, edits []record.Edit, progress func(what string)) *History {
	h := &History{Item: item, layout: layout, edits: edits, progress: progress, index: newIndex(layout)}
	h.trace = func(ctx context.Context, i int) (*recorded, error) {
		var from record.Position
		if i > 0 {
			from = h.windows[i-1].next
		}
		w, err := tracer.Trace(ctx, item, from)
		return &recorded{w, w}, err
	}
	h.frontier = &State{
		Frames:     []Frame{{Func: layout.Table.Kernel}},
		history:    h,
		memory:     [2]tree{newTree(layout.sizes[privateMemory]), newTree(layout.sizes[sharedMemory])},
		iterations: make([]uint32, layout.nLoops),
		owner:      h.newOwner(),
	}
	return h
}

// Steps returns how many steps are recorded, and whether they are all.
func (h *History) Steps() (steps uint64, complete bool) { return h.frontier.Step, h.frontier.Ended }

// Cut reports whether the history ends because the work-item was stopped.
func (h *History) Cut() bool { return h.cut }

// Trim frees what can be recorded again, keeping a short history whole.
func (h *History) Trim() { h.evict(1) }

func (h *History) newOwner() uint64 {
	h.owners++
	return h.owners
}

// At returns the state just before a step, or after the last if there are fewer.
func (h *History) At(ctx context.Context, step uint64) (*State, error) {
	step = min(step, math.MaxUint64-1) // so that there is a next one
	if err := h.record(ctx, step+1); err != nil {
		return nil, err
	}
	if h.frontier.Ended && step >= h.frontier.Step {
		return h.frontier.Clone(), nil
	}
	s := h.markAt(step).Clone()
	return s, s.RunTo(ctx, step, nil)
}

// record fetches windows until the history reaches step or ends.
func (h *History) record(ctx context.Context, step uint64) error {
	for s := h.frontier; !s.Ended && s.Step < step; {
		w, err := h.window(ctx, s.window)
		if err != nil {
			return err
		}
		note := h.noter(w)
		for more := true; more; {
			more = s.run(w, note)
		}
		h.cut = w.head.Cut
	}
	if len(h.marks) == 0 {
		return fmt.Errorf("work-item %d recorded no steps", h.Item)
	}
	return nil
}

// window returns the events of window i, which is at most one past those seen so far.
func (h *History) window(ctx context.Context, i int) (*recorded, error) {
	if n := len(h.recent); n > 0 && h.recent[n-1] == i {
		return h.windows[i].events, nil
	}
	if i == len(h.windows) || h.windows[i].events == nil {
		if err := h.fetch(ctx, i); err != nil {
			return nil, err
		}
	}
	h.recent = append(slices.DeleteFunc(h.recent, func(held int) bool { return held == i }), i)
	h.evict(windowsKept)
	return h.windows[i].events, nil
}

func (h *History) fetch(ctx context.Context, i int) error {
	step := h.frontier.Step
	if i < len(h.windows) {
		step = h.windows[i].step
	}
	if i > 0 {
		h.progress(fmt.Sprintf("recording work-item %d from step %d", h.Item, step))
	}
	w, err := h.trace(ctx, i)
	switch {
	case err != nil:
		return err
	case i == len(h.windows):
		if w.Len() == 0 && !w.head.Last {
			return errors.New("the device recorded an empty window")
		}
		h.windows = append(h.windows, window{next: w.head.Next, length: w.Len(), step: step})
	case w.head.Next != h.windows[i].next || w.Len() != h.windows[i].length:
		return record.ErrDiverged
	}
	h.windows[i].events = w
	return nil
}

func (h *History) evict(keep int) {
	for len(h.recent) > keep {
		h.windows[h.recent[0]].events, h.unordered = nil, unordered{}
		h.recent = slices.Delete(h.recent, 0, 1)
	}
}

// marksThrough counts the marks at or before a step.
func (h *History) marksThrough(step uint64) int {
	return sort.Search(len(h.marks), func(i int) bool { return h.marks[i].Step > step })
}

func (h *History) markAt(step uint64) *State { return h.marks[h.marksThrough(step)-1] }

// mark keeps a copy of s. Every replay asks at the same steps, so marks that were thinned come back where they are needed.
func (h *History) mark(s *State) {
	cost := s.copied + 4*len(s.iterations) + 2*nodeCost
	s.work, s.copied = 0, 0
	i := h.marksThrough(s.Step)
	if i > 0 && h.marks[i-1].Step == s.Step {
		return
	}
	h.marks = slices.Insert(h.marks, i, s.Clone())
	h.spent += cost
	if h.spent > markBudget {
		h.thin(i)
	}
}

// thin drops every other mark, except for the first and those near the given one.
func (h *History) thin(near int) {
	kept := h.marks[:0]
	for i, mark := range h.marks {
		if i%2 == 0 || max(i-near, near-i) <= marksSpared {
			kept = append(kept, mark)
		}
	}
	clear(h.marks[len(kept):])
	h.marks, h.spent = kept, 0
}

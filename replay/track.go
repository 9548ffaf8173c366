package replay

import (
	"context"
	"errors"
	"fmt"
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

// A track is a history from some point on, as far as it has been recorded.
type track struct {
	history *History
	start   record.Position
	place   record.Place // that all steps before the start come before
	opening *recorded    // of a shortcut, since no Trace gives the same window again

	windows  []window
	recent   []int  // the windows whose events are held, latest used last
	frontier *State // after everything recorded so far
	marks    []*State
	spent    int // bytes in marks since they were last thinned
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

func (h *History) newTrack() *track {
	layout, t := h.layout, &track{history: h}
	t.frontier = &State{
		Frames:     []Frame{{Func: layout.Table.Kernel}},
		history:    h,
		track:      t,
		memory:     [2]tree{newTree(layout.sizes[privateMemory]), newTree(layout.sizes[sharedMemory])},
		iterations: make([]uint32, layout.nLoops),
		owner:      h.newOwner(),
	}
	return t
}

// record fetches windows until the track reaches step or ends.
func (t *track) record(ctx context.Context, step uint64) error {
	for s := t.frontier; !s.Ended && s.Step < step; {
		w, err := t.window(ctx, s.window)
		if err != nil {
			return err
		}
		note := t.history.noter(w)
		for more := true; more; {
			more = s.run(w, note)
		}
		t.history.noted = max(t.history.noted, s.word())
		t.history.cut = t.history.cut || w.head.Cut
	}
	if len(t.marks) == 0 {
		return fmt.Errorf("work-item %d recorded no steps", t.history.Item)
	}
	return nil
}

// window returns the events of window i, which is at most one past those seen so far.
func (t *track) window(ctx context.Context, i int) (*recorded, error) {
	if n := len(t.recent); n > 0 && t.recent[n-1] == i {
		return t.windows[i].events, nil
	}
	if i == len(t.windows) || t.windows[i].events == nil {
		if err := t.fetch(ctx, i); err != nil {
			return nil, err
		}
	}
	t.recent = append(slices.DeleteFunc(t.recent, func(held int) bool { return held == i }), i)
	t.evict(windowsKept)
	return t.windows[i].events, nil
}

func (t *track) fetch(ctx context.Context, i int) error {
	step := t.frontier.Step
	if i < len(t.windows) {
		step = t.windows[i].step
	}
	if i > 0 {
		t.history.progress(fmt.Sprintf("recording work-item %d from step %d", t.history.Item, step))
	}
	w, err := t.history.trace(ctx, t, i)
	switch {
	case err != nil:
		return err
	case i == len(t.windows):
		if w.Len() == 0 && !w.head.Last {
			return errors.New("the device recorded an empty window")
		}
		if slices.ContainsFunc(t.history.tracks, func(other *track) bool { return other.start.Word > t.start.Word && !w.head.Passes(other.start) }) {
			return record.ErrDiverged
		}
		t.windows = append(t.windows, window{next: w.head.Next, length: w.Len(), step: step})
	case w.head.Next != t.windows[i].next || w.Len() != t.windows[i].length:
		return record.ErrDiverged
	}
	t.windows[i].events = w
	return nil
}

func (t *track) evict(keep int) {
	for len(t.recent) > keep {
		t.windows[t.recent[0]].events, t.history.unordered = nil, unordered{}
		t.recent = slices.Delete(t.recent, 0, 1)
	}
}

// marksThrough counts the marks at or before a step.
func (t *track) marksThrough(step uint64) int {
	return sort.Search(len(t.marks), func(i int) bool { return t.marks[i].Step > step })
}

func (t *track) markAt(step uint64) *State { return t.marks[t.marksThrough(step)-1] }

// mark keeps a copy of s. Every replay asks at the same steps, so marks that were thinned come back where they are needed.
func (t *track) mark(s *State) {
	cost := s.copied + 4*len(s.iterations) + 2*nodeCost
	s.work, s.copied = 0, 0
	i := t.marksThrough(s.Step)
	if i > 0 && t.marks[i-1].Step == s.Step {
		return
	}
	t.marks = slices.Insert(t.marks, i, s.Clone())
	t.spent += cost
	if t.spent > markBudget {
		t.thin(i)
	}
}

// thin drops every other mark, except for the first and those near the given one.
func (t *track) thin(near int) {
	kept := t.marks[:0]
	for i, mark := range t.marks {
		if i%2 == 0 || max(i-near, near-i) <= marksSpared {
			kept = append(kept, mark)
		}
	}
	clear(t.marks[len(kept):])
	t.marks, t.spent = kept, 0
}

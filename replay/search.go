package replay

import (
	"context"
	"slices"
	"sort"

	"github.com/cldbg/cldbg/record"
)

// Forward returns the first state after from that matches, or else the ended state. visit may be nil.
func (h *History) Forward(ctx context.Context, from *State, visit Visitor, match func(*State) bool) (found *State, ok bool, err error) {
	s := from.Clone()
	for !s.Ended {
		if err := s.Advance(ctx, visit); err != nil {
			return nil, false, err
		}
		if match(s) {
			return s, true, nil
		}
	}
	return s, false, nil
}

// Scan is Forward from the first step, which may itself match.
func (h *History) Scan(ctx context.Context, visit Visitor, match func(*State) bool) (found *State, ok bool, err error) {
	start, err := h.At(ctx, 0)
	if err != nil || match(start) {
		return start, err == nil, err
	}
	return h.Forward(ctx, start, visit, match)
}

// Seek returns the first state at or after a place, or else the ended state. The search
// goes by marks rather than by steps, so places must be in order, as they are without a goto.
func (h *History) Seek(ctx context.Context, place record.Place) (*State, error) {
	t, reached := h.trackTo(place), reaches(place)
	for {
		if err := t.record(ctx, 1); err != nil {
			return nil, err
		}
		i := sort.Search(len(t.marks), func(i int) bool { return reached(t.marks[i]) })
		if i == 0 {
			return t.marks[0].Clone(), nil
		}
		last := t.frontier.Step - 1 // going on from there takes another window
		found, _, err := h.Forward(ctx, t.marks[i-1], nil, func(s *State) bool { return reached(s) || s.Step >= last })
		if err != nil || found.Ended || reached(found) {
			return found, err
		}
		if t.frontier.Ended {
			return t.frontier.Clone(), nil
		}
		if err := t.record(ctx, t.frontier.Step+1); err != nil {
			return nil, err
		}
	}
}

// trackTo is trackAt for a place.
func (h *History) trackTo(place record.Place) *track {
	return h.furthest(func(t *track) bool { return slices.Compare(t.place, place) <= 0 })
}

// reaches returns a test of whether a state is at or after a place.
func reaches(place record.Place) func(*State) bool {
	var own record.Place
	return func(s *State) bool {
		own = s.AppendPlace(own[:0])
		return slices.Compare(own, place) >= 0
	}
}

// Backward returns the last state before the given step that matches, or else the first state.
// It replays each stretch between marks forwards, so match is asked out of order.
func (h *History) Backward(ctx context.Context, before uint64, match func(*State) bool) (found *State, ok bool, err error) {
	var step uint64
	err = h.Stretches(ctx, before, func(s *State, end uint64) (bool, error) {
		for {
			if match(s) {
				step, ok = s.Step, true
			}
			if s.Step+1 >= end || s.Ended {
				return ok, ctx.Err()
			}
			if err := s.Advance(ctx, nil); err != nil {
				return false, err
			}
		}
	})
	if err != nil {
		return nil, false, err
	}
	found, err = h.At(ctx, step)
	return found, ok, err
}

// Stretches calls each with the start and end of every stretch between marks before a step, latest first, until it is done.
func (h *History) Stretches(ctx context.Context, before uint64, each func(s *State, end uint64) (done bool, err error)) error {
	for end := before; end > 0; {
		t := h.trackAt(end - 1)
		if err := t.record(ctx, end); err != nil {
			return err
		}
		mark := t.markAt(end - 1)
		if done, err := each(mark.Clone(), end); done || err != nil {
			return err
		}
		end = mark.Step
	}
	return nil
}

// Record is a copy of an event, together with when it happened.
type Record struct {
	record.Event
	Before    *State // just before the event; only for reading
	Statement uint64 // the step that the event belongs to
	Shared    bool   // it is a store by another work-item:
	Item      uint64 // this one,
	Epoch     uint32 // when it had passed this many barriers
}

// LastWrite returns the latest Store, Clobber or Declare that touches x before now,
// which may be a state shown to a Visitor. It returns nil if there is none among the steps.
func (h *History) LastWrite(ctx context.Context, x Extent, now *State) (*Record, error) {
	if err := h.trackAt(now.Step).record(ctx, now.Step+1); err != nil {
		return nil, err
	}
	var latest uint64
	for _, o := range h.layout.Table.Objects[1:] {
		if h.layout.Overlap(x, Extent{o, 0, h.layout.Size(o)}) {
			latest = max(latest, h.lastStore[o.ID])
		}
	}
	var clock, step uint64
	found := false
	visit := func(s *State, e *record.Event, _ *record.SharedStore) {
		if s.Clock < now.Clock && Writes(e) && h.layout.Overlap(x, h.layout.ExtentOf(e)) {
			clock, step, found = s.Clock, s.Step, true
		}
	}
	err := h.Stretches(ctx, min(now.Step, latest)+1, func(s *State, end uint64) (bool, error) {
		err := s.RunTo(ctx, end, visit)
		return found, err
	})
	if err != nil || !found {
		return nil, err
	}
	s, err := h.At(ctx, step)
	if err != nil {
		return nil, err
	}
	var last *Record
	err = s.Advance(ctx, func(s *State, e *record.Event, shared *record.SharedStore) {
		if s.Clock == clock {
			last = NewRecord(s, e, shared)
		}
	})
	return last, err
}

// NewRecord keeps the event that a Visitor is being shown.
func NewRecord(s *State, e *record.Event, shared *record.SharedStore) *Record {
	r := &Record{Event: *e, Before: s.Clone(), Statement: s.Statement()}
	r.Value, r.Unset = append([]byte(nil), e.Value...), append([]byte(nil), e.Unset...)
	if shared != nil {
		r.Shared, r.Item, r.Epoch = true, shared.Item, shared.Before
	}
	return r
}

// Writes reports whether an event changes memory.
func Writes(e *record.Event) bool {
	return e.Kind == record.Store || e.Kind == record.Clobber || e.Kind == record.Declare
}

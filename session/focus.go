package session

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// Item returns the linear id of the work-item with these one to three global ids, or says that there is none.
func (s *Session) Item(global []uint64) (uint64, error) {
	l := s.View().Launch
	id := l.Offset
	if copy(id[:], global); len(global) == 0 || len(global) > len(id) || !l.Contains(id) {
		return 0, fmt.Errorf("no work-item %s; they run from %s to %s", diag.FormatID(id, max(l.Dims, min(len(global), len(id)))),
			diag.FormatID(l.Offset, l.Dims), diag.FormatID(l.WorkItem(l.Items()-1).Global, l.Dims))
	}
	return l.Linear(id), nil
}

// ItemInGroup returns the linear id of the work-item that has the current local id in the group with these ids.
func (s *Session) ItemInGroup(group []uint64) (uint64, error) {
	view := s.View()
	l, last := view.Launch, view.Launch.WorkItem(view.Launch.Items()-1).Group
	var id, global [3]uint64
	copy(id[:], group)
	for d := range id {
		if id[d] > last[d] || len(group) > len(id) {
			return 0, fmt.Errorf("no group %s; the last is %s", diag.FormatID(id, max(l.Dims, min(len(group), len(id)))), diag.FormatID(last, l.Dims))
		}
		global[d] = l.Offset[d] + id[d]*l.Local[d] + view.Cursor.Item.Local[d]
	}
	return l.Linear(global), nil
}

func (s *Session) checkItem(item uint64) error {
	if items := s.run.launch.Items(); item >= items {
		return fmt.Errorf("no such work-item; the launch has %s", diag.Count(items, "work-item"))
	}
	return nil
}

// Focus moves to the same place in the work-item with this linear id.
func (s *Session) Focus(ctx context.Context, item uint64) (*Stop, error) {
	return s.moving(ctx, func() (*Stop, error) {
		if err := s.checkItem(item); err != nil {
			return nil, err
		}
		if err := s.sync(ctx); err != nil {
			return nil, err
		}
		if s.at.Ended && !s.history.Cut() {
			return s.land(ctx, item, math.MaxUint64)
		}
		at, exact, err := s.samePlace(ctx, item)
		if err != nil {
			return nil, err
		}
		if exact {
			between := s.between
			stop, err := s.land(ctx, item, at.Step)
			s.between = between
			return stop, err
		}
		step, err := lastShared(ctx, s.history, s.run.history(item), s.at.Step)
		if err != nil {
			return nil, err
		}
		stop, err := s.land(ctx, item, step)
		if err == nil {
			stop.Reason = Parted
		}
		return stop, err
	})
}

// samePlace returns a work-item's state at the cursor's place, and whether it gets there.
func (s *Session) samePlace(ctx context.Context, item uint64) (at *replay.State, exact bool, err error) {
	if item == s.history.Item {
		return s.at, true, nil
	}
	place := s.at.Place()
	earlier, err := s.earlierVisits(ctx, place, s.at.Top().Step)
	if err != nil {
		return nil, false, err
	}
	h := s.run.history(item)
	at, exact, err = s.run.seekPlace(ctx, h, place)
	for ; earlier > 0 && exact && err == nil; earlier-- {
		at, exact, err = h.Forward(ctx, at, nil, isAt(place))
	}
	return at, exact, err
}

// earlierVisits counts how often a place has been reached before a step, which takes a loop made with goto.
func (s *Session) earlierVisits(ctx context.Context, place record.Place, step uint64) (visits uint64, err error) {
	if !s.run.hasGoto() {
		return 0, nil
	}
	here := isAt(place)
	at, err := s.history.At(ctx, 0)
	for ; err == nil && !at.Ended && at.Step < step; err = at.Advance(ctx, nil) {
		if here(at) {
			visits++
		}
	}
	return visits, err
}

func isAt(target record.Place) goal {
	var place record.Place
	return func(at *replay.State) bool {
		place = at.AppendPlace(place[:0])
		return !at.Ended && slices.Equal(place, target)
	}
}

// seekPlace returns a work-item's state at a place or, if it never gets there, the first one past it.
func (r *run) seekPlace(ctx context.Context, h *history, target record.Place) (at *replay.State, exact bool, err error) {
	var place record.Place
	order := func(at *replay.State) int {
		place = at.AppendPlace(place[:0])
		return slices.Compare(place, target)
	}
	if !r.hasGoto() {
		at, err = h.Seek(ctx, func(at *replay.State) bool { return order(at) >= 0 })
		return at, err == nil && !at.Ended && order(at) == 0, err
	}
	// A goto can lead back, so places are in no order.
	var past *replay.State
	arrive := func(at *replay.State) bool {
		if past == nil && order(at) > 0 {
			past = at.Clone()
		}
		return !at.Ended && order(at) == 0
	}
	if at, err = h.At(ctx, 0); err != nil || arrive(at) {
		return at, err == nil, err
	}
	if at, exact, err = h.Forward(ctx, at, nil, arrive); !exact && past != nil {
		at = past
	}
	return at, exact, err
}

// hasGoto reports whether a place that has been passed might still be reached.
func (r *run) hasGoto() bool {
	return slices.ContainsFunc(r.runner.Table.Points, func(p *record.Point) bool {
		jump, ok := p.Node.(*ir.Jump)
		if ok {
			_, ok = jump.Target.(*ir.Label)
		}
		return ok
	})
}

// lastShared returns other's step at the last place that both work-items reach before mine's step end.
// Branches that they took differently and then came back together from do not count.
func lastShared(ctx context.Context, mine, other *history, end uint64) (step uint64, err error) {
	a, b, err := starts(ctx, mine.History, other.History)
	var placeA, placeB record.Place
	for err == nil && a.Step < end && !b.Ended {
		placeA, placeB = a.AppendPlace(placeA[:0]), b.AppendPlace(placeB[:0])
		order := slices.Compare(placeA, placeB)
		if order == 0 {
			step = b.Step
		}
		if order <= 0 {
			err = a.Advance(ctx, nil)
		}
		if order >= 0 && err == nil {
			err = b.Advance(ctx, nil)
		}
	}
	if err != nil {
		return 0, err
	}
	at, err := other.At(ctx, step)
	if err != nil {
		return 0, err
	}
	return deciding(at).Step, nil
}

// deciding returns the frame whose statement chooses the step after at. From a
// closing brace that is the caller, which may have been in the middle of a condition.
func deciding(at *replay.State) *replay.Frame {
	top := len(at.Frames) - 1
	if f := &at.Frames[top]; top > 0 && f.Point.Node == ir.Node(f.Func.Body) {
		top--
	}
	return &at.Frames[top]
}

func starts(ctx context.Context, first, second *replay.History) (a, b *replay.State, err error) {
	if a, err = first.At(ctx, 0); err == nil {
		b, err = second.At(ctx, 0)
	}
	return a, b, err
}

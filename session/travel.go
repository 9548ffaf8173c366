package session

// Every motion is one search through a history, in either direction, for the
// nearest state that meets the motion's goal, a breakpoint, a finding or a watchpoint.

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/breaks"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// arrive counts the hits at the cursor, and returns nil if nothing stops there after all.
func (n *navigator) arrive(ctx context.Context, t *breaks.Trigger) (*Stop, error) {
	if n.cursor.At.Ended {
		return nil, t.Err
	}
	stop := &Stop{Reason: AtBreakpoint, Findings: n.cursor.History.HitsAt(n.cursor.At.Step)}
	for _, id := range t.BreakpointsAt(ctx, n.cursor.At) {
		if b, stops := n.breakpoints.Hit(n.run, id); stops {
			stop.Breakpoints = append(stop.Breakpoints, b)
		}
	}
	if len(stop.Breakpoints) == 0 {
		stop.Reason = AtFinding
		if len(stop.Findings) == 0 {
			stop = nil
		}
	}
	return stop, t.Err
}

// travel moves within the work-item until it meets reached, which may be nil, or a stop. visit sees the events of a forward move.
func (n *navigator) travel(ctx context.Context, direction Direction, reached goal, visit replay.Visitor) (*Stop, error) {
	t, err := n.trigger(ctx)
	if err != nil {
		return nil, err
	}
	calls := n.breakpoints.WatchedCalls(n.cursor.Frames())
	if len(calls) > 0 {
		reached = orLeaving(reached, slices.Collect(maps.Values(calls)))
	}
	match := func(at *replay.State) bool { return reached != nil && reached(at) || t.Match(ctx, at) }
	for {
		var found bool
		var watched *WatchHit
		between := n.cursor.Between
		n.cursor.Between = false
		switch {
		case direction == Forward && between && match(n.cursor.At):
			found = true
		case direction == Forward:
			found, watched, err = n.searchForward(ctx, match, visit)
		default:
			before := n.cursor.At.Step
			if reached == nil {
				before = min(before, t.Ceiling())
			}
			found, watched, err = n.searchBackward(ctx, match, before)
		}
		if err != nil {
			return nil, err
		}
		if !found && direction == Backward {
			return &Stop{Reason: StartOfItem}, nil
		}
		stop, err := n.conclude(ctx, t, watched, n.breakpoints.Expire(&n.cursor, calls))
		switch {
		case err != nil:
			return nil, err
		case stop != nil:
			return stop, nil
		case direction == Forward && n.cursor.At.Ended:
			return &Stop{Reason: EndOfItem}, nil
		case reached != nil && reached(n.cursor.At):
			return &Stop{Reason: Stepped}, nil
		}
	}
}

// orLeaving widens a goal, which may be nil, to the states outside any of the calls.
func orLeaving(reached goal, calls []inspect.Activation) goal {
	return func(at *replay.State) bool {
		return reached != nil && reached(at) || slices.ContainsFunc(calls, func(c inspect.Activation) bool { return !c.Holds(at) })
	}
}

// conclude is arrive, together with what has become of the watchpoints on the way.
func (n *navigator) conclude(ctx context.Context, t *breaks.Trigger, watched *WatchHit, expired []Breakpoint) (stop *Stop, err error) {
	if !n.cursor.Between {
		if stop, err = n.arrive(ctx, t); err != nil {
			return nil, err
		}
	}
	if len(expired) > 0 {
		stop = cmp.Or(stop, &Stop{Reason: Stepped})
		stop.Expired = expired
	}
	if watched == nil {
		return stop, nil
	}
	if b, stops := n.breakpoints.Hit(n.run, watched.Breakpoint.ID); stops {
		stop = cmp.Or(stop, &Stop{})
		stop.Reason, stop.Watch, watched.Breakpoint = AtWatchpoint, watched, b
	}
	return stop, nil
}

func (n *navigator) searchForward(ctx context.Context, match goal, visit replay.Visitor) (found bool, hit *WatchHit, err error) {
	if w := n.breakpoints.Watching(ctx, n.evaluator(), n.cursor.At); w != nil {
		otherVisit, otherMatch := visit, match
		visit = func(at *replay.State, e *record.Event, shared *record.SharedStore) {
			w.Visit(at, e, shared)
			if otherVisit != nil {
				otherVisit(at, e, shared)
			}
		}
		match = func(at *replay.State) bool {
			hit, _ = w.Change(ctx, at)
			return hit != nil || otherMatch(at)
		}
	}
	at, found, err := n.cursor.History.Forward(ctx, n.cursor.At, visit, match)
	if err == nil {
		n.cursor.At = at
	}
	return found, hit, err
}

func (n *navigator) searchBackward(ctx context.Context, match goal, before uint64) (found bool, hit *WatchHit, err error) {
	at, found, err := n.cursor.History.Backward(ctx, before, match)
	if err != nil {
		return false, nil, err
	}
	hit, step, err := n.breakpoints.LastChange(ctx, n.evaluator(), at.Step)
	if err != nil {
		return false, nil, err
	}
	if hit != nil {
		return true, hit, n.jump(ctx, n.cursor.History.Item, step)
	}
	n.cursor.At = at
	return found, nil, nil
}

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
)

// stops decides where one work-item stops.
type stops struct {
	*Session
	history *history
	armed   []bool // by point ID
	err     error  // of the device, while evaluating a condition
}

func (s *Session) stopsIn(ctx context.Context, h *history) (*stops, error) {
	t := &stops{Session: s, history: h, armed: make([]bool, len(s.run.runner.Table.Points))}
	for _, b := range s.breakpoints {
		for _, point := range b.points {
			t.armed[point.ID] = t.armed[point.ID] || b.Enabled
		}
	}
	return t, s.findSites(ctx, h)
}

func (t *stops) match(ctx context.Context, at *replay.State) bool {
	return !at.Ended && (len(t.breakpointsAt(ctx, at)) > 0 || len(t.hitsAt(t.history, at.Step)) > 0 || t.err != nil)
}

func (t *stops) breakpointsAt(ctx context.Context, at *replay.State) (ids []int) {
	if at.Ended || !t.armed[at.Point().ID] {
		return nil
	}
	for i := range t.breakpoints {
		if b := &t.breakpoints[i]; b.Enabled && b.holds(at) && t.satisfied(ctx, b, at) {
			ids = append(ids, b.ID)
		}
	}
	return ids
}

// satisfied tests a condition. As in GDB, one that cannot be tested stops.
func (t *stops) satisfied(ctx context.Context, b *breakpoint, at *replay.State) bool {
	if b.Condition == "" {
		return true
	}
	v := t.viewpoint(t.history.Item, at)
	holds, err := v.test(ctx, b.conditions[slices.Index(b.points, at.Point())])
	if v.doubt >= replay.Scheduled {
		t.news.note("The condition of breakpoint %d may depend on the order in which work-items run.", b.ID)
	}
	if isDeviceFailure(err) {
		t.err = err
	} else if err != nil {
		t.news.note("The condition of breakpoint %d cannot be tested here: %v.", b.ID, err)
	}
	return holds || err != nil
}

// arrive counts the hits at the cursor, and returns nil if nothing stops there after all.
func (t *stops) arrive(ctx context.Context) (*Stop, error) {
	if t.at.Ended {
		return nil, t.err
	}
	stop := &Stop{Reason: AtBreakpoint, Findings: t.hitsAt(t.history, t.at.Step)}
	for _, id := range t.breakpointsAt(ctx, t.at) {
		if b, stops := t.hit(id); stops {
			stop.Breakpoints = append(stop.Breakpoints, b)
		}
	}
	if len(stop.Breakpoints) == 0 {
		if stop.Reason = AtFinding; len(stop.Findings) == 0 {
			stop = nil
		}
	}
	return stop, t.err
}

// travel moves within the work-item until it meets reached, which may be nil, or a stop. visit sees the events of a forward move.
func (s *Session) travel(ctx context.Context, direction Direction, reached goal, visit replay.Visitor) (*Stop, error) {
	t, err := s.stopsIn(ctx, s.history)
	if err != nil {
		return nil, err
	}
	calls := s.watchedCalls()
	if len(calls) > 0 {
		reached = orLeaving(reached, slices.Collect(maps.Values(calls)))
	}
	match := func(at *replay.State) bool { return reached != nil && reached(at) || t.match(ctx, at) }
	for {
		var found bool
		var watched *WatchHit
		between := s.between
		switch s.between = false; {
		case direction == Forward && between && match(s.at):
			found = true
		case direction == Forward:
			found, watched, err = s.searchForward(ctx, match, visit)
		default:
			found, watched, err = s.searchBackward(ctx, match, t.ceiling(reached))
		}
		if err != nil {
			return nil, err
		}
		if !found && direction == Backward {
			return &Stop{Reason: StartOfItem}, nil
		}
		stop, err := t.conclude(ctx, watched, s.expire(calls))
		switch {
		case err != nil:
			return nil, err
		case stop != nil:
			return stop, nil
		case direction == Forward && s.at.Ended:
			return &Stop{Reason: EndOfItem}, nil
		case reached != nil && reached(s.at):
			return &Stop{Reason: Stepped}, nil
		}
	}
}

// orLeaving widens a goal, which may be nil, to the states outside any of the calls.
func orLeaving(reached goal, calls []activation) goal {
	return func(at *replay.State) bool {
		return reached != nil && reached(at) || slices.ContainsFunc(calls, func(c activation) bool { return !c.holds(at) })
	}
}

// conclude is arrive, together with what has become of the watchpoints on the way.
func (t *stops) conclude(ctx context.Context, watched *WatchHit, expired []Breakpoint) (stop *Stop, err error) {
	if !t.between {
		if stop, err = t.arrive(ctx); err != nil {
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
	if b, stops := t.hit(watched.Breakpoint.ID); stops {
		stop = cmp.Or(stop, &Stop{})
		stop.Reason, stop.Watch, watched.Breakpoint = AtWatchpoint, watched, b
	}
	return stop, nil
}

// ceiling returns a step from which on nothing before the cursor can match, which spares going back through a long history.
func (t *stops) ceiling(reached goal) uint64 {
	if reached != nil {
		return t.at.Step
	}
	var last uint64
	for id, armed := range t.armed {
		if armed {
			last = max(last, t.history.LastVisit(t.run.runner.Table.Points[id])+1)
		}
	}
	if faults := t.history.Faults(); len(faults) > 0 {
		last = max(last, faults[len(faults)-1].Step+1)
	}
	for step := range t.history.sites {
		last = max(last, step+1)
	}
	return min(last, t.at.Step)
}

func (s *Session) searchForward(ctx context.Context, match goal, visit replay.Visitor) (found bool, hit *WatchHit, err error) {
	if w := s.watching(ctx, s.at); w != nil {
		otherVisit, otherMatch := visit, match
		visit = func(at *replay.State, e *record.Event, shared *record.SharedStore) {
			if w.visit(at, e, shared); otherVisit != nil {
				otherVisit(at, e, shared)
			}
		}
		match = func(at *replay.State) bool {
			hit, _ = w.change(ctx, at)
			return hit != nil || otherMatch(at)
		}
	}
	at, found, err := s.history.Forward(ctx, s.at, visit, match)
	if err == nil {
		s.at = at
	}
	return found, hit, err
}

func (s *Session) searchBackward(ctx context.Context, match goal, before uint64) (found bool, hit *WatchHit, err error) {
	at, found, err := s.history.Backward(ctx, before, match)
	if err != nil {
		return false, nil, err
	}
	hit, step, err := s.lastChange(ctx, at.Step)
	if err != nil {
		return false, nil, err
	}
	if hit != nil {
		return true, hit, s.jump(ctx, s.history.Item, step)
	}
	s.at = at
	return found, nil, nil
}

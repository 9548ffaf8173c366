package breaks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// Trigger decides which breakpoints stop one work-item.
type Trigger struct {
	list  *List
	ev    inspect.Evaluator
	armed []bool // by point ID
	Err   error  // of the device, while evaluating a condition
}

// Trigger returns what decides where the evaluator's work-item stops.
func (list *List) Trigger(ev inspect.Evaluator) *Trigger {
	t := &Trigger{list: list, ev: ev, armed: make([]bool, len(ev.Run.Runner.Table.Points))}
	for _, b := range list.All {
		for _, point := range b.Points {
			t.armed[point.ID] = t.armed[point.ID] || b.Enabled
		}
	}
	return t
}

// Match reports whether a breakpoint, a finding or an error stops at a state.
func (t *Trigger) Match(ctx context.Context, at *replay.State) bool {
	return !at.Ended && (len(t.BreakpointsAt(ctx, at)) > 0 || len(t.ev.History.HitsAt(at.Step)) > 0 || t.Err != nil)
}

// BreakpointsAt returns the breakpoints that hold at a state.
func (t *Trigger) BreakpointsAt(ctx context.Context, at *replay.State) (ids []int) {
	if at.Ended || !t.armed[at.Point().ID] {
		return nil
	}
	for i := range t.list.All {
		if b := &t.list.All[i]; b.Enabled && b.Holds(at) && t.satisfied(ctx, b, at) {
			ids = append(ids, b.ID)
		}
	}
	return ids
}

// satisfied tests a condition. As in GDB, one that cannot be tested stops.
func (t *Trigger) satisfied(ctx context.Context, b *Entry, at *replay.State) bool {
	if b.Condition == "" {
		return true
	}
	v := t.ev.Viewpoint(at)
	v.Roaming = true
	holds, err := v.Test(ctx, b.conditions[slices.Index(b.Points, at.Point())])
	if errors.Is(err, inspect.ErrOutOfScope) {
		return false
	}
	if v.Doubt >= replay.Scheduled {
		t.ev.Env.Note("The condition of breakpoint %d may depend on the order in which work-items run.", b.ID)
	}
	if inspect.IsDeviceFailure(err) {
		t.Err = err
	} else if err != nil {
		t.ev.Env.Note("The condition of breakpoint %d cannot be tested here: %v.", b.ID, err)
	}
	return holds || err != nil
}

// Ceiling returns a step from which on nothing can match, which spares going back through a long history.
func (t *Trigger) Ceiling() uint64 {
	var last uint64
	for id, armed := range t.armed {
		if armed {
			last = max(last, t.ev.History.LastVisit(t.ev.Run.Runner.Table.Points[id])+1)
		}
	}
	if faults := t.ev.History.Faults(); len(faults) > 0 {
		last = max(last, faults[len(faults)-1].Step+1)
	}
	for step := range t.ev.History.Sites {
		last = max(last, step+1)
	}
	return last
}

// MatchingItems returns sets that together hold every work-item that meets a breakpoint.
func (list *List) MatchingItems(ctx context.Context, r *inspect.Run) (sets []inspect.ItemSet, err error) {
	var plain []Entry
	var groups [][]Entry
	for _, b := range list.All {
		if b.Unconditional() {
			plain = append(plain, b)
		} else if b.Enabled && b.Kind != Watchpoint {
			groups = append(groups, []Entry{b})
		}
	}
	if len(plain) > 0 {
		groups = append(groups, plain)
	}
	for _, group := range groups {
		set, err := matching(ctx, r, group...)
		if err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	return sets, nil
}

// matching returns the work-items that meet any of the breakpoints, from one pass.
func matching(ctx context.Context, r *inspect.Run, breakpoints ...Entry) (pass.ItemSet, error) {
	key := stopsKey(breakpoints...)
	if set, ok := r.Stops[key]; ok {
		return set, nil
	}
	var stops []pass.Stop
	for _, b := range breakpoints {
		for i, point := range b.Points {
			stop := pass.Stop{Point: point, Entry: b.entry}
			if b.Condition != "" {
				stop.Cond = b.conditions[i]
			}
			stops = append(stops, stop)
		}
	}
	set, err := r.Runner.Stops(ctx, stops)
	if err == nil {
		r.Stops[key] = set
	}
	return set, err
}

func stopsKey(breakpoints ...Entry) string {
	var key strings.Builder
	for _, b := range breakpoints {
		for _, point := range b.Points {
			fmt.Fprintf(&key, "%d %t %q\n", point.ID, b.entry, b.Condition)
		}
	}
	return key.String()
}

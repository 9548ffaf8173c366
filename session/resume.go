package session

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/pass"
)

// Opening moves to where the debugger opens: the saved cursor of a .cldbg, else the first
// failed assert or fault, else the first marker, else the first statement of work-item 0.
func (s *Session) Opening(ctx context.Context) (*Stop, error) {
	return s.moving(ctx, func() (*Stop, error) {
		report, err := s.survey(ctx)
		if err != nil {
			return nil, err
		}
		if saved := s.savedPlace; saved != nil {
			stop, err := s.land(ctx, saved.Item, saved.Step)
			if err == nil {
				s.savedPlace = nil
			}
			return stop, err
		}
		if item, ok := nearest(suspects(report), 0, Forward); ok {
			if stop, err := s.firstFinding(ctx, item); stop != nil || err != nil {
				return stop, err
			}
		}
		if slices.ContainsFunc(s.breakpoints, func(b breakpoint) bool { return b.Enabled && b.Kind == MarkerBreak }) {
			if stop, err := s.firstStop(ctx); stop != nil || err != nil {
				return stop, err
			}
		}
		return s.land(ctx, 0, 0)
	})
}

// Run forgets assignments and goes to the first stop of the launch.
func (s *Session) Run(ctx context.Context) (*Stop, error) {
	return s.moving(ctx, func() (*Stop, error) {
		s.restart()
		for i := range s.breakpoints {
			s.breakpoints[i].Hits = 0
		}
		if _, err := s.survey(ctx); err != nil {
			return nil, err
		}
		stop, err := s.firstStop(ctx)
		if stop == nil && err == nil {
			stop, err = &Stop{Reason: EndOfLaunch}, s.jump(ctx, 0, math.MaxUint64)
		}
		if err != nil {
			return nil, err
		}
		stop.Output = s.history.Output(0, s.at.Step)
		return stop, nil
	})
}

// firstStop goes to the first stop of the launch, or returns nil.
func (s *Session) firstStop(ctx context.Context) (*Stop, error) {
	if stop, err := s.enter(ctx, 0, Forward); stop != nil || err != nil {
		return stop, err
	}
	return s.onward(ctx, Forward)
}

// resume is continue and reverse-continue.
func (s *Session) resume(ctx context.Context, direction Direction) (*Stop, error) {
	if _, err := s.survey(ctx); err != nil {
		return nil, err
	}
	from := s.at.Step
	stop, err := s.travel(ctx, direction, nil, nil)
	if err != nil || stop.Reason < StartOfItem {
		return stop, err
	}
	// A watchpoint keeps the cursor in its work-item, until the user goes on from the very end.
	if from != s.at.Step && slices.ContainsFunc(s.breakpoints, breakpoint.watches) {
		return stop, nil
	}
	left := s.cursor
	if stop, err = s.onward(ctx, direction); err != nil {
		return nil, err
	}
	if stop != nil {
		stop.Output = left.history.Output(from, left.at.Step) + stop.Output
		return stop, nil
	}
	if s.cursor = left; direction == Forward {
		return &Stop{Reason: EndOfLaunch}, nil
	}
	return &Stop{Reason: StartOfLaunch}, nil
}

// onward goes to the nearest stop in the work-items after, or before, the cursor's. It returns nil if there is none.
func (s *Session) onward(ctx context.Context, direction Direction) (*Stop, error) {
	// Most breakpoints are met by the very next work-item, and tracing it is cheaper than asking them all.
	steps, _ := s.history.Steps()
	guess := steps < longHistory && slices.ContainsFunc(s.breakpoints, breakpoint.unconditional)
	for item := s.history.Item; ; guess = false {
		expected := false
		if item += uint64(direction); item >= s.run.launch.Items() {
			return nil, nil
		}
		if !guess {
			matches, err := s.matchingItems(ctx)
			if err != nil {
				return nil, err
			}
			var ok bool
			if item, ok = nearest(append(suspects(s.run.survey.report.Load()), matches...), item, direction); !ok {
				return nil, nil
			}
			expected = slices.ContainsFunc(matches, func(set itemSet) bool { first, ok := set.Next(item); return ok && first == item }) &&
				!slices.ContainsFunc(s.breakpoints, func(b breakpoint) bool { return b.Ignore > 0 })
		}
		stop, err := s.enter(ctx, item, direction)
		if stop == nil && err == nil && expected {
			s.news.note("Some work-items that stop in the whole launch do not when replayed, and were passed over; their order or rounding may decide it.")
		}
		if stop != nil && direction == Forward {
			stop.Output = s.history.Output(0, s.at.Step)
		}
		if stop != nil || err != nil {
			return stop, err
		}
	}
}

// itemSet is work-items that can be gone through in either direction.
type itemSet interface {
	Next(from uint64) (uint64, bool)
	Prev(from uint64) (uint64, bool)
}

func nearest(sets []itemSet, from uint64, direction Direction) (best uint64, found bool) {
	for _, set := range sets {
		if direction == Forward {
			if item, ok := set.Next(from); ok && (!found || item < best) {
				best, found = item, true
			}
		} else if item, ok := set.Prev(from); ok && (!found || item > best) {
			best, found = item, true
		}
	}
	return best, found
}

// enter goes to a work-item's first stop, or backwards to its last. It returns nil if there is none.
func (s *Session) enter(ctx context.Context, item uint64, direction Direction) (*Stop, error) {
	step := uint64(0)
	if direction == Backward {
		step = math.MaxUint64
	}
	if err := s.jump(ctx, item, step); err != nil {
		return nil, err
	}
	t, err := s.stopsIn(ctx, s.history)
	if err != nil {
		return nil, err
	}
	if stop, err := t.arrive(ctx); stop != nil || err != nil {
		return stop, err
	}
	stop, err := s.travel(ctx, direction, nil, nil)
	if err != nil || stop.Reason >= StartOfItem {
		return nil, err
	}
	return stop, nil
}

// matchingItems returns sets that together hold every work-item that meets a breakpoint.
func (s *Session) matchingItems(ctx context.Context) (sets []itemSet, err error) {
	var plain []breakpoint
	var groups [][]breakpoint
	for _, b := range s.breakpoints {
		if b.unconditional() {
			plain = append(plain, b)
		} else if b.Enabled && b.Kind != Watchpoint {
			groups = append(groups, []breakpoint{b})
		}
	}
	if len(plain) > 0 {
		groups = append(groups, plain)
	}
	for _, group := range groups {
		set, err := s.run.matching(ctx, group...)
		if err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	return sets, nil
}

// matching returns the work-items that meet any of the breakpoints, from one pass.
func (r *run) matching(ctx context.Context, breakpoints ...breakpoint) (pass.ItemSet, error) {
	key := stopsKey(breakpoints...)
	if set, ok := r.stops[key]; ok {
		return set, nil
	}
	var stops []pass.Stop
	for _, b := range breakpoints {
		for i, point := range b.points {
			stop := pass.Stop{Point: point, Entry: b.entry}
			if b.Condition != "" {
				stop.Cond = b.conditions[i]
			}
			stops = append(stops, stop)
		}
	}
	set, err := r.runner.Stops(ctx, stops)
	if err == nil {
		r.stops[key] = set
	}
	return set, err
}

func stopsKey(breakpoints ...breakpoint) string {
	var key strings.Builder
	for _, b := range breakpoints {
		for _, point := range b.points {
			fmt.Fprintf(&key, "%d %t %q\n", point.ID, b.entry, b.Condition)
		}
	}
	return key.String()
}

package session

import (
	"context"
	"math"
	"slices"

	"github.com/cldbg/cldbg/session/internal/breaks"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// firstStop goes to the first stop of the launch, or returns nil.
func (n *navigator) firstStop(ctx context.Context) (*Stop, error) {
	if stop, err := n.enter(ctx, 0, Forward); stop != nil || err != nil {
		return stop, err
	}
	return n.onward(ctx, Forward)
}

// resume is continue and reverse-continue.
func (n *navigator) resume(ctx context.Context, direction Direction) (*Stop, error) {
	if _, err := n.survey(ctx); err != nil {
		return nil, err
	}
	from := n.cursor.At.Step
	stop, err := n.travel(ctx, direction, nil, nil)
	if err != nil || stop.Reason < StartOfItem {
		return stop, err
	}
	// A watchpoint keeps the cursor in its work-item, until the user goes on from the very end.
	if from != n.cursor.At.Step && n.breakpoints.Has(breaks.Entry.Watches) {
		return stop, nil
	}
	left := n.cursor
	if stop, err = n.onward(ctx, direction); err != nil {
		return nil, err
	}
	if stop != nil {
		stop.Output = left.History.Output(from, left.At.Step) + stop.Output
		return stop, nil
	}
	n.cursor = left
	if direction == Forward {
		return &Stop{Reason: EndOfLaunch}, nil
	}
	return &Stop{Reason: StartOfLaunch}, nil
}

// onward goes to the nearest stop in the work-items after, or before, the cursor's. It returns nil if there is none.
func (n *navigator) onward(ctx context.Context, direction Direction) (*Stop, error) {
	// Most breakpoints are met by the very next work-item, and tracing it is cheaper than asking them all.
	steps, _ := n.cursor.History.Steps()
	guess := steps < inspect.LongHistory && n.breakpoints.Has(breaks.Entry.Unconditional)
	for item := n.cursor.History.Item; ; guess = false {
		expected := false
		switch {
		case direction == Forward && item+1 < n.run.Launch.Items():
			item++
		case direction == Backward && item > 0:
			item--
		default:
			return nil, nil
		}
		if !guess {
			matches, err := n.breakpoints.MatchingItems(ctx, n.run)
			if err != nil {
				return nil, err
			}
			var ok bool
			item, ok = nearest(append(inspect.Suspects(n.run.Report()), matches...), item, direction)
			if !ok {
				return nil, nil
			}
			expected = slices.ContainsFunc(matches, func(set inspect.ItemSet) bool { first, ok := set.Next(item); return ok && first == item }) &&
				!n.breakpoints.Has(func(b breaks.Entry) bool { return b.Ignore > 0 })
		}
		stop, err := n.enter(ctx, item, direction)
		if stop == nil && err == nil && expected {
			n.env.Note("Some work-items that stop in the whole launch do not when replayed, and were passed over; their order or rounding may decide it.")
		}
		if stop != nil && direction == Forward {
			stop.Output = n.cursor.History.Output(0, n.cursor.At.Step)
		}
		if stop != nil || err != nil {
			return stop, err
		}
	}
}

func nearest(sets []inspect.ItemSet, from uint64, direction Direction) (best uint64, found bool) {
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
func (n *navigator) enter(ctx context.Context, item uint64, direction Direction) (*Stop, error) {
	step := uint64(0)
	if direction == Backward {
		step = math.MaxUint64
	}
	if err := n.jump(ctx, item, step); err != nil {
		return nil, err
	}
	t, err := n.trigger(ctx)
	if err != nil {
		return nil, err
	}
	if stop, err := n.arrive(ctx, t); stop != nil || err != nil {
		return stop, err
	}
	stop, err := n.travel(ctx, direction, nil, nil)
	if err != nil || stop.Reason >= StartOfItem {
		return nil, err
	}
	return stop, nil
}

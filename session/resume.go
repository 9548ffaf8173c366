package session

import (
	"context"
	"math"
	"slices"

	"github.com/cldbg/cldbg/session/internal/breaks"
	"github.com/cldbg/cldbg/session/internal/inspect"
	"github.com/cldbg/cldbg/session/internal/launches"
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
	stop, err = n.onward(ctx, direction)
	if stop == nil && err == nil {
		stop, err = n.beyond(ctx, direction)
	}
	if err != nil {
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
	item, ok := n.neighbour(n.cursor.History.Item, direction)
	if !ok {
		return nil, nil
	}
	return n.stopFrom(ctx, item, direction, guess)
}

func (n *navigator) neighbour(item uint64, direction Direction) (next uint64, ok bool) {
	if direction == Forward {
		return item + 1, item+1 < n.run.Launch.Items()
	}
	return item - 1, item > 0
}

// beyond goes to the nearest stop in the program's launches after, or before, the cursor's.
// If there is none it returns nil, and is back in the launch where it began; the cursor is for the caller to put back.
func (n *navigator) beyond(ctx context.Context, direction Direction) (*Stop, error) {
	if n.program == nil {
		return nil, nil
	}
	left, base, changed := launches.Opened{Number: n.launch, Client: n.env.Client, Run: n.run}, n.base, n.changed
	quiet := map[launches.Code]bool{} // the kernels that have no breakpoint
	for _, number := range n.program.Beyond(n.launch, direction == Backward) {
		summary, err := n.program.Check(ctx, number)
		switch {
		case err != nil:
			return nil, err
		case !summary.Surveyed:
			n.env.Note(`Launches that cannot be replayed were passed over; "info launches" names them.`)
			continue
		case quiet[summary.Code] && !summary.Stops:
			continue
		}
		if err := n.enterLaunch(ctx, number); err != nil {
			return nil, err
		}
		quiet[summary.Code] = !n.breakpoints.Has(func(b breaks.Entry) bool { return b.Enabled })
		var item uint64
		if direction == Backward {
			item = n.run.Launch.Items() - 1
		}
		if stop, err := n.stopFrom(ctx, item, direction, false); stop != nil || err != nil {
			return stop, err
		}
	}
	if n.launch != left.Number {
		n.enterRun(left, base)
		n.changed = changed
	}
	return nil, nil
}

// stopFrom goes to the nearest stop in a work-item or those past it, or returns nil.
// With guess, that work-item is traced before the others are asked.
func (n *navigator) stopFrom(ctx context.Context, item uint64, direction Direction, guess bool) (*Stop, error) {
	for more := true; more; guess = false {
		expected := false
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
		item, more = n.neighbour(item, direction)
	}
	return nil, nil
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

package explain

import (
	"context"
	"slices"

	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// changesKept bounds a variable's history on each side of the cursor.
const changesKept = 50

const byDebugger = "the debugger"

// store is a Change whose value is not printed yet, since most are dropped.
type store struct {
	Change
	after inspect.Datum
}

// ChangesOf lists the stores to an lvalue in the work-item's history.
func ChangesOf(ctx context.Context, ev inspect.Evaluator, expr string) (*Changes, error) {
	e, err := ev.CheckPure(expr, ev.Scope())
	if err != nil {
		return nil, err
	}
	target, err := ev.Viewpoint(ev.At).Locate(ctx, e)
	if err != nil {
		return nil, err
	}
	at, err := ev.History.At(ctx, 0)
	if err != nil {
		return nil, err
	}
	all, item, layout := &Changes{}, ev.History.Item, ev.Run.Layout
	var past, future []store
	if ev.Run.FirstStepEdit(item, target.Extents()[0]) != nil {
		past = append(past, store{Change{Moment: ev.Run.Moment(item, at), By: byDebugger}, target.Read(at)})
	} else if v := target.Object.Var; v != nil && v.Param && v.Func == ev.Run.Launch.Kernel && target.Object.Arg < 0 {
		first := Change{Moment: ev.Run.Moment(item, at), By: "the launch"}
		first.Pos = v.Pos
		past = append(past, store{first, target.Read(at)})
	}
	// The stores that one statement makes in a row, such as the lanes of a swizzle, are one change.
	var pending *Change
	settle := func(at *replay.State) {
		switch {
		case pending == nil:
		case !pending.Future:
			past = append(past, store{*pending, target.Read(at)})
			if len(past) > changesKept {
				past, all.Earlier = past[1:], all.Earlier+1
			}
		case len(future) < changesKept:
			future = append(future, store{*pending, target.Read(at)})
		default:
			all.Later++
		}
		pending = nil
	}
	extents := target.Extents()
	visit := func(at *replay.State, e *record.Event, shared *record.SharedStore) {
		if e.Kind != record.Store && e.Kind != record.Clobber ||
			!slices.ContainsFunc(extents, func(x replay.Extent) bool { return layout.Overlap(x, layout.ExtentOf(e)) }) {
			return
		}
		next := changeBy(ev, at, e, shared)
		if pending != nil && (pending.Step != next.Step || (shared == nil || e.IsEdit()) && pending.By != next.By) {
			settle(at)
		}
		pending = &next
	}
	for !at.Ended {
		if err := at.Advance(ctx, visit); err != nil {
			return nil, err
		}
		settle(at)
	}
	for _, kept := range append(past, future...) {
		kept.Value = ev.Run.Show(kept.after, 0)
		all.List = append(all.List, kept.Change)
	}
	return all, nil
}

func changeBy(ev inspect.Evaluator, at *replay.State, e *record.Event, shared *record.SharedStore) Change {
	c := Change{Moment: ev.Run.Moment(ev.History.Item, at), Future: at.Clock >= ev.At.Clock}
	switch {
	case e.IsEdit():
		c.By, c.Pos, c.Function = byDebugger, e.Point.Pos, e.Point.Func.Name
		if shared == nil {
			c.Step = at.Step + 1 // the device repeats an assignment just before it records the step
		}
	case shared != nil && shared.Item != ev.History.Item:
		c.By, c.Pos = ev.Run.ItemName(shared.Item), e.Pos
	}
	return c
}

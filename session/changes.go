package session

import (
	"context"
	"slices"

	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// changesKept bounds a variable's history on each side of the cursor.
const changesKept = 50

const byDebugger = "the debugger"

// History lists the stores to the lvalue expr in this work-item's history.
func (s *Session) History(ctx context.Context, expr string) (*Changes, error) {
	return look(ctx, s, func() (*Changes, error) {
		if err := s.sync(ctx); err != nil {
			return nil, err
		}
		e, err := s.checkPure(expr, s.scope())
		if err != nil {
			return nil, err
		}
		target, err := s.viewpoint(s.history.Item, s.at).locate(ctx, e)
		if err != nil {
			return nil, err
		}
		return s.changes(ctx, target)
	})
}

// store is a Change whose value is not printed yet, since most are dropped.
type store struct {
	Change
	after datum
}

func (s *Session) changes(ctx context.Context, target location) (*Changes, error) {
	at, err := s.history.At(ctx, 0)
	if err != nil {
		return nil, err
	}
	all, item, layout := &Changes{}, s.history.Item, s.run.layout
	var past, future []store
	if s.run.firstStepEdit(item, target.extents()[0]) != nil {
		past = append(past, store{Change{Moment: s.run.moment(item, at), By: byDebugger}, target.read(at)})
	} else if v := target.object.Var; v != nil && v.Param && v.Func == s.run.launch.Kernel && target.object.Arg < 0 {
		first := Change{Moment: s.run.moment(item, at), By: "the launch"}
		first.Pos = v.Pos
		past = append(past, store{first, target.read(at)})
	}
	// The stores that one statement makes in a row, such as the lanes of a swizzle, are one change.
	var pending *Change
	settle := func(at *replay.State) {
		switch {
		case pending == nil:
		case !pending.Future:
			if past = append(past, store{*pending, target.read(at)}); len(past) > changesKept {
				past, all.Earlier = past[1:], all.Earlier+1
			}
		case len(future) < changesKept:
			future = append(future, store{*pending, target.read(at)})
		default:
			all.Later++
		}
		pending = nil
	}
	extents := target.extents()
	visit := func(at *replay.State, e *record.Event, shared *record.SharedStore) {
		if e.Kind != record.Store && e.Kind != record.Clobber ||
			!slices.ContainsFunc(extents, func(x replay.Extent) bool { return layout.Overlap(x, layout.ExtentOf(e)) }) {
			return
		}
		next := s.changeBy(at, e, shared)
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
		kept.Value = s.run.show(kept.after, 0)
		all.List = append(all.List, kept.Change)
	}
	return all, nil
}

func (s *Session) changeBy(at *replay.State, e *record.Event, shared *record.SharedStore) Change {
	c := Change{Moment: s.run.moment(s.history.Item, at), Future: at.Clock >= s.at.Clock}
	switch {
	case e.IsEdit():
		c.By, c.Pos, c.Function = byDebugger, e.Point.Pos, e.Point.Func.Name
		if shared == nil {
			c.Step = at.Step + 1 // the device repeats an assignment just before it records the step
		}
	case shared != nil && shared.Item != s.history.Item:
		c.By, c.Pos = s.run.itemName(shared.Item), e.Pos
	}
	return c
}

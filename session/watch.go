package session

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/replay"
)

// Watch stops wherever the value of expr changes, in either direction. Its names keep
// their meaning outside their scope, so it also serves the next call and other work-items.
func (s *Session) Watch(ctx context.Context, expr string) (Breakpoint, error) {
	return change(ctx, s, func() (Breakpoint, error) {
		b := breakpoint{Breakpoint: Breakpoint{Kind: Watchpoint, Name: strings.TrimSpace(expr)}}
		if err := s.aim(&b, s.current().Point); err != nil {
			return Breakpoint{}, err
		}
		v := s.viewpoint(s.history.Item, s.at)
		if _, err := v.eval(ctx, b.watched); isDeviceFailure(err) {
			return Breakpoint{}, err
		}
		if len(v.reads) == 0 {
			return Breakpoint{}, errors.New("cannot watch a constant value")
		}
		return s.addBreakpoint(b).Breakpoint, nil
	})
}

func (s *Session) aim(b *breakpoint, origin *instrument.Point) (err error) {
	b.origin = origin
	b.watched, err = s.checkPure(b.Name, s.run.names(origin).scope)
	return err
}

// watcher follows the watchpoints through a replay. It evaluates one again only after an event in memory that it read.
type watcher struct {
	*Session
	watches []watch
}

type watch struct {
	*breakpoint
	last      datum
	err       error
	reads     []replay.Extent
	touched   bool
	pos       diag.Pos
	statement uint64 // of the event that touched it
}

// watching starts to follow the watchpoints at a state. It returns nil if there are none.
func (s *Session) watching(ctx context.Context, at *replay.State) *watcher {
	w := &watcher{Session: s}
	for i, b := range s.breakpoints {
		if b.watches() {
			w.watches = append(w.watches, watch{breakpoint: &s.breakpoints[i]})
			w.refresh(ctx, &w.watches[len(w.watches)-1], at)
		}
	}
	if len(w.watches) == 0 {
		return nil
	}
	return w
}

func (w *watcher) refresh(ctx context.Context, x *watch, at *replay.State) {
	v := w.viewpoint(w.history.Item, at)
	x.last, x.err = v.eval(ctx, x.watched)
	x.reads, x.touched = v.reads, false
}

func (w *watcher) visit(at *replay.State, e *instrument.Event, _ *instrument.SharedStore) {
	if e.Object == nil {
		return
	}
	layout := w.run.layout
	for i := range w.watches {
		x := &w.watches[i]
		if slices.ContainsFunc(x.reads, func(read replay.Extent) bool { return layout.Overlap(read, layout.ExtentOf(e)) }) {
			x.touched, x.pos, x.statement = true, e.Pos, at.Statement()
		}
	}
}

// change returns a watchpoint whose value changed in the step that led to at. Going out of being is no change.
func (w *watcher) change(ctx context.Context, at *replay.State) (hit *WatchHit, statement uint64) {
	for i := range w.watches {
		x := &w.watches[i]
		if !x.touched {
			continue
		}
		old, oldErr := x.last, x.err
		w.refresh(ctx, x, at)
		if hit != nil || x.err != nil || oldErr == nil && old.Same(x.last.Value) || x.last.State() == value.Unset && isBlank(x.last.Value) {
			continue
		}
		if len(x.conditions) > 0 {
			if holds, err := w.viewpoint(w.history.Item, at).test(ctx, x.conditions[0]); !holds && err == nil {
				continue
			}
		}
		hit = &WatchHit{Breakpoint: x.Breakpoint, Old: w.run.showOrError(old, oldErr), New: w.run.show(x.last, 0), Pos: x.pos}
		statement = x.statement
	}
	return hit, statement
}

func isBlank(v value.Value) bool { return !slices.Contains(v.Unset, 0) }

// lastChange finds the latest change of a watched value between floor and the cursor, and the step that makes it.
func (s *Session) lastChange(ctx context.Context, floor uint64) (hit *WatchHit, step uint64, err error) {
	if !slices.ContainsFunc(s.breakpoints, breakpoint.watches) {
		return nil, 0, nil
	}
	err = s.history.Stretches(s.at.Step, func(at *replay.State, end uint64) (bool, error) {
		start, w := at.Step, s.watching(ctx, at)
		for at.Step < end {
			if err := at.Advance(ctx, w.visit); err != nil {
				return false, err
			}
			if found, statement := w.change(ctx, at); found != nil && at.Step > floor {
				// A store after a call belongs to the caller's statement, unless a stop in the call lies between.
				if hit, step = found, statement; step < floor {
					step = at.Step - 1
				}
			}
		}
		return hit != nil || start <= floor, ctx.Err()
	})
	if hit != nil {
		hit.Old, hit.New = hit.New, hit.Old
	}
	return hit, step, err
}

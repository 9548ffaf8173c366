package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// locationFlag is GDB's way to watch the memory that an expression names now.
var locationFlag = regexp.MustCompile(`^-l(?:ocation)?\s+`)

// Watch stops wherever the value of expr changes, in either direction. As in GDB, a watchpoint on
// a helper's variables ends with the call, and "-l EXPR" watches the memory that EXPR names now.
func (s *Session) Watch(ctx context.Context, expr string) (Breakpoint, error) {
	return change(ctx, s, func() (Breakpoint, error) {
		b := breakpoint{Breakpoint: Breakpoint{Kind: Watchpoint, Name: strings.TrimSpace(expr)}}
		flag := locationFlag.FindString(b.Name)
		b.Name = b.Name[len(flag):]
		err := s.aim(&b, s.current().Point)
		if err == nil && flag != "" {
			err = s.pin(ctx, &b)
		}
		if err != nil {
			return Breakpoint{}, err
		}
		v := s.viewpoint(s.history.Item, s.at)
		if _, err := v.eval(ctx, b.watched); isDeviceFailure(err) {
			return Breakpoint{}, err
		}
		if len(v.reads) == 0 && !isInMemory(b.watched) {
			return Breakpoint{}, errors.New("cannot watch a constant value")
		}
		return s.addBreakpoint(b).Breakpoint, nil
	})
}

func isInMemory(e ir.Expr) bool {
	_, literal := e.(*ir.String)
	return ir.IsLvalue(e) && !literal
}

func (s *Session) aim(b *breakpoint, origin *record.Point) (err error) {
	b.origin, b.within = origin, nil
	if b.watched, err = s.checkPure(b.Name, s.run.names(origin).scope); err != nil {
		return err
	}
	ir.Walk(b.watched, func(n ir.Node) bool {
		if ref, ok := n.(*ir.VarRef); ok && !ref.Var.Static && ref.Var.Func != s.run.launch.Kernel && b.within != origin.Func {
			b.within = cmp.Or(ref.Var.Func, b.within)
		}
		return true
	})
	return nil
}

// pin makes a watchpoint name its memory directly, in the frame that owns it.
func (s *Session) pin(ctx context.Context, b *breakpoint) error {
	where, err := s.inFrame(s.current()).locate(ctx, b.watched)
	if err != nil {
		return err
	}
	o, frames := where.object, s.frames()
	owner := slices.IndexFunc(frames, func(f replay.Frame) bool { return o.Var != nil && (o.Var.Func == nil || f.Func == o.Var.Func) })
	if owner >= 0 && where.lanes == nil {
		b.Name = s.run.nameOf(where.extents()[0], where.typ)
		// The name may be hidden there, or belong to a parameter that has been moved.
		if s.aim(b, frames[owner].Point) == nil {
			if named, err := s.inFrame(&frames[owner]).locate(ctx, b.watched); err == nil && named.extents()[0] == where.extents()[0] {
				return nil
			}
		}
	}
	return fmt.Errorf("cannot watch that part of %s by location; watch an expression for it", o.Name)
}

// watchedCalls returns the calls under way that watchpoints end with, by breakpoint ID.
func (s *Session) watchedCalls() map[int]activation {
	calls := map[int]activation{}
	for depth, f := range s.frames() {
		for _, b := range s.breakpoints {
			if b.watches() && b.within == f.Func {
				calls[b.ID] = activation{depth, f.Serial}
			}
		}
	}
	return calls
}

// expire deletes the watchpoints whose calls the cursor has left.
func (s *Session) expire(calls map[int]activation) (expired []Breakpoint) {
	s.breakpoints = slices.DeleteFunc(s.breakpoints, func(b breakpoint) bool {
		c, watched := calls[b.ID]
		if !watched || c.holds(s.at) {
			return false
		}
		expired = append(expired, b.Breakpoint)
		s.between = s.between || len(s.at.Frames) == c.depth+1 && s.at.Top().First
		return true
	})
	return expired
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

func (w *watcher) visit(at *replay.State, e *record.Event, _ *record.SharedStore) {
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

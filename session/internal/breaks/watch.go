package breaks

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
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// WatchHit is a change of a watched value, in the direction of travel.
type WatchHit struct {
	Breakpoint Breakpoint
	Old, New   inspect.Value
}

// locationFlag is GDB's way to watch the memory that an expression names now.
var locationFlag = regexp.MustCompile(`^-l(?:ocation)?\s+`)

// NewWatchpoint makes a watchpoint of "EXPR" or "-l EXPR".
func (l Locator) NewWatchpoint(ctx context.Context, expr string) (Entry, error) {
	b := Entry{Breakpoint: Breakpoint{Kind: Watchpoint, Name: strings.TrimSpace(expr)}}
	flag := locationFlag.FindString(b.Name)
	b.Name = b.Name[len(flag):]
	err := l.aim(&b, l.ev.Current().Point)
	if err == nil && flag != "" {
		err = l.pin(ctx, &b)
	}
	if err != nil {
		return b, err
	}
	v := l.ev.Viewpoint(l.ev.At)
	if _, err := v.Eval(ctx, b.watched); inspect.IsDeviceFailure(err) {
		return b, err
	}
	if len(v.Reads) == 0 && !isInMemory(b.watched) {
		return b, errors.New("cannot watch a constant value")
	}
	return b, nil
}

func isInMemory(e ir.Expr) bool {
	_, literal := e.(*ir.String)
	return ir.IsLvalue(e) && !literal
}

func (l Locator) aim(b *Entry, origin *record.Point) (err error) {
	b.origin, b.within = origin, nil
	if b.watched, err = l.ev.CheckPure(b.Name, l.run.Names(origin).Scope); err != nil {
		return err
	}
	ir.Walk(b.watched, func(n ir.Node) bool {
		if ref, ok := n.(*ir.VarRef); ok && !ref.Var.Static && ref.Var.Func != l.run.Launch.Kernel && b.within != origin.Func {
			b.within = cmp.Or(ref.Var.Func, b.within)
		}
		return true
	})
	return nil
}

// pin makes a watchpoint name its memory directly, in the frame that owns it.
func (l Locator) pin(ctx context.Context, b *Entry) error {
	where, err := l.ev.Here().Locate(ctx, b.watched)
	if err != nil {
		return err
	}
	o, frames := where.Object, l.ev.Frames()
	owner := slices.IndexFunc(frames, func(f replay.Frame) bool { return o.Var != nil && (o.Var.Func == nil || f.Func == o.Var.Func) })
	if owner >= 0 && where.Lanes == nil {
		b.Name = l.run.NameOf(where.Extents()[0], where.Type)
		// The name may be hidden there, or belong to a parameter that has been moved.
		if l.aim(b, frames[owner].Point) == nil {
			if named, err := l.ev.InFrame(&frames[owner]).Locate(ctx, b.watched); err == nil && named.Extents()[0] == where.Extents()[0] {
				return nil
			}
		}
	}
	return fmt.Errorf("cannot watch that part of %s by location; watch an expression for it", o.Name)
}

// WatchedCalls returns the calls under way that watchpoints end with, by breakpoint ID.
func (list *List) WatchedCalls(frames []replay.Frame) map[int]inspect.Activation {
	calls := map[int]inspect.Activation{}
	for depth, f := range frames {
		for _, b := range list.All {
			if b.Watches() && b.within == f.Func {
				calls[b.ID] = inspect.Activation{Depth: depth, Serial: f.Serial}
			}
		}
	}
	return calls
}

// Expire deletes the watchpoints whose calls the cursor has left.
func (list *List) Expire(position *inspect.Position, calls map[int]inspect.Activation) (expired []Breakpoint) {
	list.All = slices.DeleteFunc(list.All, func(b Entry) bool {
		c, watched := calls[b.ID]
		if !watched || c.Holds(position.At) {
			return false
		}
		expired = append(expired, b.Breakpoint)
		position.Between = position.Between || len(position.At.Frames) == c.Depth+1 && position.At.Top().First
		return true
	})
	return expired
}

// Watcher follows the watchpoints through a replay. It evaluates one again only after an event in memory that it read.
type Watcher struct {
	ev      inspect.Evaluator
	watches []watch
}

type watch struct {
	*Entry
	last      inspect.Datum
	err       error
	reads     []replay.Extent
	touched   bool
	statement uint64 // of the event that touched it
}

// Watching starts to follow the watchpoints at a state. It returns nil if there are none.
func (list *List) Watching(ctx context.Context, ev inspect.Evaluator, at *replay.State) *Watcher {
	w := &Watcher{ev: ev}
	for i, b := range list.All {
		if b.Watches() {
			w.watches = append(w.watches, watch{Entry: &list.All[i]})
			w.refresh(ctx, &w.watches[len(w.watches)-1], at)
		}
	}
	if len(w.watches) == 0 {
		return nil
	}
	return w
}

func (w *Watcher) refresh(ctx context.Context, x *watch, at *replay.State) {
	v := w.ev.Viewpoint(at)
	x.last, x.err = v.Eval(ctx, x.watched)
	x.reads, x.touched = v.Reads, false
}

// Visit notes the events that touch what a watchpoint read.
func (w *Watcher) Visit(at *replay.State, e *record.Event, _ *record.SharedStore) {
	if e.Object == nil {
		return
	}
	layout := w.ev.Run.Layout
	for i := range w.watches {
		x := &w.watches[i]
		if slices.ContainsFunc(x.reads, func(read replay.Extent) bool { return layout.Overlap(read, layout.ExtentOf(e)) }) {
			x.touched, x.statement = true, at.Statement()
		}
	}
}

// Change returns a watchpoint whose value changed in the step that led to at. Going out of being is no change.
func (w *Watcher) Change(ctx context.Context, at *replay.State) (hit *WatchHit, statement uint64) {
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
			if holds, err := w.ev.Viewpoint(at).Test(ctx, x.conditions[0]); !holds && err == nil {
				continue
			}
		}
		hit = &WatchHit{Breakpoint: x.Breakpoint, Old: w.ev.Run.ShowOrError(old, oldErr), New: w.ev.Run.Show(x.last, 0)}
		statement = x.statement
	}
	return hit, statement
}

func isBlank(v value.Value) bool { return !slices.Contains(v.Unset, 0) }

// LastChange finds the latest change of a watched value between floor and the cursor, and the step that makes it.
func (list *List) LastChange(ctx context.Context, ev inspect.Evaluator, floor uint64) (hit *WatchHit, step uint64, err error) {
	if !list.Has(Entry.Watches) {
		return nil, 0, nil
	}
	err = ev.History.Stretches(ctx, ev.At.Step, func(at *replay.State, end uint64) (bool, error) {
		start, w := at.Step, list.Watching(ctx, ev, at)
		for at.Step < end {
			if err := at.Advance(ctx, w.Visit); err != nil {
				return false, err
			}
			if found, statement := w.Change(ctx, at); found != nil && at.Step > floor {
				// A store after a call belongs to the caller's statement, unless a stop in the call lies between.
				hit, step = found, statement
				if step < floor {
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

// EndCalls deletes the watchpoints on the variables of a call.
func (list *List) EndCalls(note func(string, ...any)) {
	list.All = slices.DeleteFunc(list.All, func(b Entry) bool {
		if b.within != nil {
			note("Watchpoint %d is deleted, since its call of %s is over.", b.ID, b.within.Name)
		}
		return b.within != nil
	})
}

package session

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/replay"
)

// side is one of two histories that are walked together.
type side struct {
	*run
	history *history
	at      *replay.State
	from    *replay.Frame // whose statement chose the latest step
	made    []product     // by the latest step

	// returning holds, by depth, the statement that computed a result; the closing brace runs after it.
	returning map[int]Moment
}

// product is a value that a step stored or returned.
type product struct {
	event  instrument.Event
	moment Moment
}

func newSide(ctx context.Context, r *run, item uint64) (*side, error) {
	s := &side{run: r, history: r.history(item), from: &replay.Frame{}, returning: map[int]Moment{}}
	var err error
	s.at, err = s.history.At(ctx, 0)
	return s, err
}

func (s *side) advance(ctx context.Context) error {
	*s.from, s.made = *deciding(s.at), s.made[:0]
	if _, ok := s.at.Point().Node.(*ir.Return); ok || s.at.Top().First {
		s.returning[len(s.at.Frames)] = s.moment(s.history.Item, s.at)
	}
	return s.at.Advance(ctx, func(at *replay.State, e *instrument.Event, shared *instrument.SharedStore) {
		if shared == nil && len(e.Value) > 0 && (e.Kind == instrument.Store || e.Kind == instrument.Return) {
			kept := *e
			kept.Value, kept.Unset = slices.Clone(e.Value), slices.Clone(e.Unset)
			m := s.moment(s.history.Item, at)
			if kept.Kind == instrument.Return {
				kept.Type, m = at.Top().Func.Result, s.returning[len(at.Frames)]
			}
			s.made = append(s.made, product{kept, m})
		}
	})
}

func (s *side) name(p product) string {
	if p.event.Object == nil {
		return p.moment.Function + "()"
	}
	return s.nameOf(s.layout.ExtentOf(&p.event), p.event.Type)
}

func (s *side) branch() Moment {
	return Moment{Item: s.launch.WorkItem(s.history.Item), Step: s.from.Step, Pos: s.from.Point.Pos, Function: s.from.Func.Name}
}

// samePoint compares steps by position, since two runs of a diff do not share a table.
func samePoint(a, b *replay.State) bool {
	p, q := a.Point(), b.Point()
	return a.Ended == b.Ended && (p == q || p.Pos.Line == q.Pos.Line && p.Pos.Col == q.Pos.Col && p.Func.Name == q.Func.Name &&
		filepath.Base(p.Pos.File.Name) == filepath.Base(q.Pos.File.Name) && p.Func != q.Func)
}

// lockstep advances both sides while they take the same steps. It shows each
// pair of values that they make to look, and stops early if that returns true.
func lockstep(ctx context.Context, a, b *side, look func(x, y product) bool) (parted bool, err error) {
	for !a.at.Ended {
		if err := errors.Join(a.advance(ctx), b.advance(ctx)); err != nil {
			return false, err
		}
		for i := range min(len(a.made), len(b.made)) {
			x, y := a.made[i], b.made[i]
			if x.event.Pos.Line != y.event.Pos.Line || x.event.Pos.Col != y.event.Pos.Col || len(x.event.Value) != len(y.event.Value) {
				break
			}
			if look(x, y) {
				return false, nil
			}
		}
		if !samePoint(a.at, b.at) {
			return true, nil
		}
	}
	return false, nil
}

func pairOf(a, b *side, x, y product) Pair {
	name := a.name(x)
	if other := b.name(y); other != name {
		name += " / " + other
	}
	return Pair{Name: name, A: a.show(eventDatum(&x.event, x.event.Type), 0), B: b.show(eventDatum(&y.event, y.event.Type), 0)}
}

// operands returns what the statement at a step read.
func (s *side) operands(ctx context.Context, step uint64) ([]operand, error) {
	st, err := s.replayStatement(ctx, s.history, step, math.MaxUint64)
	if err != nil {
		return nil, err
	}
	return st.operandsOf(expressionsOf(st.start.Point())...), nil
}

// operandPairs lines up what a statement read on each side. Where one side skipped an operand, the rest are left out.
func operandPairs(ctx context.Context, a, b *side, step uint64) (pairs []Pair, read [2][]operand, err error) {
	for i, s := range []*side{a, b} {
		if read[i], err = s.operands(ctx, step); err != nil {
			return nil, read, err
		}
	}
	for i := range min(len(read[0]), len(read[1])) {
		x, y := read[0][i], read[1][i]
		if x.name != y.name {
			if x.where.object == nil || y.where.object == nil || x.where.object.Name != y.where.object.Name {
				break
			}
			x.name += " / " + y.name
		}
		pairs = append(pairs, Pair{Name: x.name, A: a.show(x.value, 0), B: b.show(y.value, 0)})
	}
	return pairs, read, nil
}

// Compare finds where the current work-item (first in each pair) and another part ways. The cursor stays.
func (s *Session) Compare(ctx context.Context, item uint64) (*Comparison, error) {
	return look(ctx, s, func() (c *Comparison, err error) {
		if err := errors.Join(s.checkItem(item), s.sync(ctx)); err != nil {
			return nil, err
		}
		a, err := newSide(ctx, s.run, s.history.Item)
		if err != nil {
			return nil, err
		}
		b, err := newSide(ctx, s.run, item)
		if err != nil {
			return nil, err
		}
		c = &Comparison{Items: [2]diag.WorkItem{s.run.launch.WorkItem(s.history.Item), s.run.launch.WorkItem(item)}}
		c.Parted, err = lockstep(ctx, a, b, func(x, y product) bool {
			if c.FirstValue == nil && !value.New(x.event.Type, x.event.Value).Same(value.New(y.event.Type, y.event.Value)) {
				pair := pairOf(a, b, x, y)
				c.FirstValue, c.FirstValueAt = &pair, x.moment
			}
			return false
		})
		if c.Steps = a.at.Step; err != nil || !c.Parted {
			return c, err
		}
		c.Branch = [2]Moment{a.branch(), b.branch()}
		c.Next = [2]Moment{a.moment(a.history.Item, a.at), b.moment(item, b.at)}
		c.Operands, _, err = operandPairs(ctx, a, b, a.from.Step)
		return c, err
	})
}

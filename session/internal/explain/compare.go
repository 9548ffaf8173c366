package explain

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/compare"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// side is one of two histories that are walked together.
type side struct {
	*inspect.Run
	history *inspect.History
	at      *replay.State
	from    *replay.Frame // whose statement chose the latest step
	made    []product     // by the latest step

	// returning holds, by depth, the statement that computed a result; the closing brace runs after it.
	returning map[int]inspect.Moment
}

// product is a value that a step stored or returned.
type product struct {
	value     value.Value
	to        replay.Extent // its Object is nil for a result
	operandOf string        // the atomic that was given the value, if it was not stored as it is
	pos       diag.Pos
	moment    inspect.Moment
	depth     int           // of the frame that made it
	passedAt  *record.Point // the call, if it is an argument
}

func newSide(ctx context.Context, r *inspect.Run, item uint64) (*side, error) {
	s := &side{Run: r, history: r.History(item), from: &replay.Frame{}, returning: map[int]inspect.Moment{}}
	var err error
	s.at, err = s.history.At(ctx, 0)
	return s, err
}

func (s *side) advance(ctx context.Context) error {
	*s.from, s.made = *inspect.Deciding(s.at), s.made[:0]
	if _, ok := s.at.Point().Node.(*ir.Return); ok || s.at.Top().First {
		s.returning[len(s.at.Frames)] = s.Moment(s.history.Item, s.at)
	}
	return s.at.Advance(ctx, func(at *replay.State, e *record.Event, shared *record.SharedStore) {
		if shared != nil || len(e.Value) == 0 || e.Kind != record.Store && e.Kind != record.Return {
			return
		}
		p := product{to: s.Layout.ExtentOf(e), pos: e.Pos, moment: s.Moment(s.history.Item, at), depth: len(at.Frames)}
		if at.Point() == nil && p.depth > 1 {
			p.passedAt = at.Frames[p.depth-2].Call
		}
		switch {
		case e.Kind == record.Return:
			p.value, p.moment = inspect.EventDatum(e, at.Top().Func.Result).Value, s.returning[len(at.Frames)]
		case replay.IsAtomic(e.Node) && e.Object.Space != types.Private:
			call := e.Node.(*ir.Builtin)
			p.value, p.operandOf = s.atomicOperand(ctx, at, call), call.Name
		default:
			p.value = inspect.EventDatum(e, accessType(e)).Value
		}
		s.made = append(s.made, p)
	})
}

// atomicOperand returns what a work-item gives to an atomic. What the atomic leaves in memory depends on who came before.
func (s *side) atomicOperand(ctx context.Context, at *replay.State, call *ir.Builtin) value.Value {
	t := call.Args[0].Type().Elem.Unqualified()
	for _, arg := range slices.Backward(call.Args[1:]) {
		if arg.Type().Kind != t.Kind || inspect.Assigns(arg) {
			continue
		}
		if d, err := (&inspect.Viewpoint{Run: s.Run, Item: s.history.Item, At: at}).Eval(ctx, arg); err == nil {
			return d.Value
		}
	}
	return value.Missing(t, value.Unknown)
}

func (s *side) name(p product) string {
	switch {
	case p.to.Object == nil:
		return p.moment.Function + "()"
	case p.operandOf != "":
		return fmt.Sprintf("the operand of %s on %s", p.operandOf, s.NameOf(p.to, p.value.Type))
	}
	return s.NameOf(p.to, p.value.Type)
}

// sameDestination reports whether two products go to the same element, although the sides may give it different types.
func sameDestination(a, b *side, x, y product) bool {
	if x.to.Object == nil || y.to.Object == nil || x.to.Size == y.to.Size && x.to.Offset == y.to.Offset {
		return true
	}
	path := func(s *side, p product) string {
		return strings.TrimPrefix(s.ElementName(p.to, p.value.Type), p.to.Object.Name)
	}
	return path(a, x) == path(b, y)
}

func (s *side) branch() inspect.Moment {
	return inspect.Moment{Item: s.Launch.WorkItem(s.history.Item), Step: s.from.Step, Pos: s.from.Point.Pos, Function: s.from.Func.Name}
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
			if x.pos.Line != y.pos.Line || x.pos.Col != y.pos.Col {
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
	return Pair{Name: joinNames(a.name(x), b.name(y)), A: a.Show(inspect.Datum{Value: x.value}, 0), B: b.Show(inspect.Datum{Value: y.value}, 0)}
}

func joinNames(a, b string) string {
	if a == b {
		return a
	}
	return a + " / " + b
}

// operands returns what the statement at a step read.
func (s *side) operands(ctx context.Context, step uint64) ([]operand, error) {
	st, err := replayStatement(ctx, s.history, step, math.MaxUint64)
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
		if x.name != y.name && (x.where.Object == nil || y.where.Object == nil || x.where.Object.Name != y.where.Object.Name) {
			break
		}
		pairs = append(pairs, operandPair(a, b, x, y))
	}
	return pairs, read, nil
}

func operandPair(a, b *side, x, y operand) Pair {
	pair := Pair{Name: joinNames(x.name, y.name), A: a.Show(x.value, 0), B: b.Show(y.value, 0)}
	// One number prints with more digits as a double than as a float.
	equal, _ := compare.Tolerance{}.Values(x.value.Value, y.value.Value)
	if equal && x.value.Type.IsNumeric() && x.value.State() == value.Known && y.value.State() == value.Known {
		pair.B.Text = pair.A.Text
	}
	return pair
}

// Compare finds where the cursor's work-item and another part ways.
func Compare(ctx context.Context, ev inspect.Evaluator, item uint64) (c *Comparison, err error) {
	if err := ev.Run.CheckItem(item); err != nil {
		return nil, err
	}
	a, err := newSide(ctx, ev.Run, ev.History.Item)
	if err != nil {
		return nil, err
	}
	b, err := newSide(ctx, ev.Run, item)
	if err != nil {
		return nil, err
	}
	c = &Comparison{Items: [2]diag.WorkItem{ev.Run.Launch.WorkItem(ev.History.Item), ev.Run.Launch.WorkItem(item)}}
	c.Parted, err = lockstep(ctx, a, b, func(x, y product) bool {
		if c.FirstValue == nil && !x.value.Same(y.value) {
			pair := pairOf(a, b, x, y)
			c.FirstValue, c.FirstValueAt = &pair, x.moment
		}
		return false
	})
	c.Steps = a.at.Step
	if err != nil || !c.Parted {
		return c, err
	}
	c.Branch = [2]inspect.Moment{a.branch(), b.branch()}
	c.Next = [2]inspect.Moment{a.Moment(a.history.Item, a.at), b.Moment(item, b.at)}
	c.Operands, _, err = operandPairs(ctx, a, b, a.from.Step)
	return c, err
}

package explain

// What a chain leaves folded, so that the flow of data can be read at a glance.

import (
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// Fold says why a link's causes are left out until they are asked for.
type Fold uint8

// The reasons to fold.
const (
	NotFolded     Fold = iota
	FoldedRepeat       // a statement that the chain already explains, as in another round of a loop
	FoldedAddress      // it only chooses the element that is read or written
	FoldedCounter      // it counts the rounds of a loop
)

func (f Fold) String() string { return [...]string{"", "repeat", "address", "loop counter"}[f] }

// loopCounters returns the integers that loops step, in their increments or else to end their tests.
func loopCounters(table *record.Table) map[*ir.Var]bool {
	counters := map[*ir.Var]bool{}
	note := func(within ir.Node, counts func(*ir.Assign, *ir.Var) bool) {
		ir.Walk(within, func(n ir.Node) bool {
			if assign, ok := n.(*ir.Assign); ok {
				if ref, ok := assign.X.(*ir.VarRef); ok && ref.Type().Kind.IsInteger() && counts(assign, ref.Var) {
					counters[ref.Var] = true
				}
			}
			return true
		})
	}
	for _, point := range table.Points {
		loop, ok := point.Node.(*ir.Loop)
		if !ok || point.Kind != record.LoopPoint {
			continue
		}
		if loop.Post != nil {
			note(loop.Post, func(*ir.Assign, *ir.Var) bool { return true })
		} else if loop.Cond != nil {
			note(loop, func(assign *ir.Assign, v *ir.Var) bool {
				return assign.Op != "" && ir.IsConstant(assign.Y) && ir.Has(loop.Cond, func(ref *ir.VarRef) bool { return ref.Var == v })
			})
		}
	}
	return counters
}

// foldOf returns why a cause of r is folded whatever stored it, if it is.
func (q *inquiry) foldOf(r *reason, cause operand) Fold {
	switch o := cause.where.Object; {
	case q.unfolded:
		return NotFolded
	case o != nil && o != r.where.Object && o.Arg < 0 && q.counters[o.Var]:
		return FoldedCounter
	case cause.address:
		return FoldedAddress
	}
	return NotFolded
}

// countUnfolded returns how many of r's causes may get a line of their own.
func (q *inquiry) countUnfolded(r *reason, causes []operand) (count int) {
	for _, cause := range causes {
		if q.foldOf(r, cause) == NotFolded {
			count++
		}
	}
	return count
}

// A storeSite is a store in the source, and the call that it runs in.
type storeSite struct {
	node   ir.Node
	caller *record.Point
}

func (r *reason) site() storeSite { return storeSite{r.node, r.caller} }

func isParameter(n ir.Node) bool {
	v, ok := n.(*ir.Var)
	return ok && v.Param
}

// repeated returns the nearest link above that the same statement stored, or nil. One in the same place is preferred.
func (r *reason) repeated() (nearest *reason) {
	for above := r.parent; above != nil; above = above.parent {
		if above.site() != r.site() {
			continue
		}
		if above.samePlace(r) {
			return above
		}
		if nearest == nil {
			nearest = above
		}
	}
	return nearest
}

func (r *reason) samePlace(other *reason) bool {
	return r.writer == other.writer && r.where.Object == other.where.Object && r.where.Offset == other.where.Offset
}

// foldRounds counts the rounds that led to a repeated store, and returns the value that they began with, if there is one.
func (q *inquiry) foldRounds(r *reason, last *replay.Record) (start *operand, err error) {
	var cycle []ir.Node // the stores that each round makes to this place
	for above := r; above != nil; above = above.parent {
		if above.samePlace(r) {
			cycle = append(cycle, above.node)
		}
	}
	at, err := q.History(r.writer).At(q.ctx, 0)
	if err != nil {
		return nil, err
	}
	x := r.where.Extents()[0]
	var first *replay.Record
	err = at.RunTo(q.ctx, last.Before.Step+1, func(at *replay.State, e *record.Event, shared *record.SharedStore) {
		if !replay.Writes(e) || at.Clock > last.Before.Clock || !q.Layout.Overlap(x, q.Layout.ExtentOf(e)) {
			return
		}
		switch {
		case shared != nil && shared.Item == r.writer: // its own store, seen again at a barrier
		case shared != nil || !slices.Contains(cycle, e.Node):
			first, r.link.Rounds = nil, 0
		case e.Kind == record.Store:
			if first == nil {
				first = replay.NewRecord(at, e, nil)
			}
			if e.Node == last.Node {
				r.link.Rounds++
			}
		}
	})
	if err != nil || first == nil {
		return nil, err
	}
	if r.where.Type.Lanes() > 1 && q.Layout.ExtentOf(&last.Event).Size < x.Size {
		r.link.Rounds = max(r.link.Rounds/uint64(r.where.Type.Lanes()), 1) // a swizzle stores each lane alone
	}
	r.link.Note = diag.Count(r.link.Rounds, "earlier round")
	if _, declared := first.Node.(*ir.Var); declared {
		return nil, nil
	}
	before := inspect.Datum{Value: r.where.Read(first.Before).Value}
	return &operand{name: r.name, value: before, item: r.writer, at: first.Before, where: r.where}, nil
}

package analysis

import (
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
)

// Pretests returns the loads that only decide whether a compare-and-swap of the same element is tried, as in
//
//	if (table[h] == EMPTY) atomic_cmpxchg(&table[h], EMPTY, key);
//
// To skip the swap must have the same effect as its failure. Then no value that the load can give does harm.
func Pretests(f *Facts) (loads []*ir.Load) {
	note := func(test ir.Expr, swap *ir.Builtin) {
		if load := pretestOf(test, swap); load != nil {
			loads = append(loads, load)
		}
	}
	f.walk(func(n ir.Node, _ *ir.Func) {
		switch n := n.(type) {
		case *ir.If:
			if n.Else == nil {
				note(n.Cond, onlySwap(n.Then))
			}
		case *ir.Binary:
			if n.Op == "&&" {
				note(n.X, successOf(n.Y))
			}
		}
	})
	return loads
}

// onlySwap returns the swap of a statement that does nothing else unless the swap succeeds.
func onlySwap(s ir.Stmt) *ir.Builtin {
	switch s := s.(type) {
	case *ir.Block:
		if len(s.List) == 1 {
			return onlySwap(s.List[0])
		}
	case *ir.ExprStmt:
		return swapOf(s.X)
	case *ir.If:
		if s.Else == nil {
			return successOf(s.Cond)
		}
	}
	return nil
}

func swapOf(e ir.Expr) *ir.Builtin {
	if call, ok := bare(e).(*ir.Builtin); ok && call.Op == builtin.AtomicCmpxchg && !hasEffects(call.Args) {
		return call
	}
	return nil
}

func hasEffects(exprs []ir.Expr) (found bool) {
	for _, e := range exprs {
		ir.Walk(e, func(n ir.Node) bool {
			call, isBuiltin := n.(*ir.Builtin)
			found = found || isBuiltin && call.Class != builtin.Pure && call.Class != builtin.WorkItem
			return !found
		})
		found = found || ir.Contains[*ir.Assign](e) || ir.Contains[*ir.Call](e)
	}
	return found
}

// successOf returns the swap whose success a condition tests, or nil.
func successOf(cond ir.Expr) *ir.Builtin {
	for _, e := range equalitiesOf(cond) {
		if swap := swapOf(e.value); swap != nil && e.expects(swap) {
			return swap
		}
	}
	return nil
}

// pretestOf returns the load by which a condition, or the last part of it, tests what a swap expects to find.
func pretestOf(cond ir.Expr, swap *ir.Builtin) *ir.Load {
	if swap == nil {
		return nil
	}
	if both, ok := cond.(*ir.Binary); ok && both.Op == "&&" {
		cond = both.Y
	}
	for _, e := range equalitiesOf(cond) {
		if load, ok := bare(e.value).(*ir.Load); ok && e.expects(swap) && isAddressOf(bare(swap.Args[0]), load.X) {
			return load
		}
	}
	return nil
}

// equality says that a value equals another, or zero if that is nil.
type equality struct{ value, other ir.Expr }

func equalitiesOf(cond ir.Expr) []equality {
	switch e := cond.(type) {
	case *ir.Unary:
		if e.Op == "!" {
			return []equality{{value: e.X}}
		}
	case *ir.Binary:
		if e.Op == "==" {
			return []equality{{e.X, e.Y}, {e.Y, e.X}}
		}
	}
	return nil
}

func (e equality) expects(swap *ir.Builtin) bool {
	if e.other != nil {
		return ir.Text(e.other) == ir.Text(swap.Args[1])
	}
	expected, err := eval.Int(swap.Args[1])
	return err == nil && expected == 0
}

// isAddressOf reports whether a pointer is written as the address of an lvalue.
func isAddressOf(pointer, lvalue ir.Expr) bool {
	same := func(a, b ir.Expr) bool { return ir.Text(a) == ir.Text(b) }
	if address, ok := pointer.(*ir.Addr); ok && !address.Decay {
		return same(address.X, lvalue)
	}
	switch place := lvalue.(type) {
	case *ir.Deref:
		return same(place.X, pointer)
	case *ir.Index:
		if sum, ok := pointer.(*ir.Binary); ok && sum.Op == "+" {
			return same(sum.X, place.X) && same(sum.Y, place.Index)
		}
		index, err := eval.Int(place.Index)
		return err == nil && index == 0 && same(place.X, pointer)
	}
	return false
}

// bare returns e without the conversions that keep its bits, or drop it.
func bare(e ir.Expr) ir.Expr {
	for {
		conversion, ok := e.(*ir.Convert)
		if !ok || conversion.T.Kind.IsFloat() || conversion.T.IsNumeric() && conversion.T.Size() < conversion.X.Type().Size() {
			return e
		}
		e = conversion.X
	}
}

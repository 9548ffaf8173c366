package recorder

// A question in a helper may name a caller's variable. Each call in that caller leaves the variable's
// address in the context, and the question reads through it like through any pointer that was an integer.

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

// addressOf returns v's address as an integer, which tells the analysis that pointers from nowhere may reach it.
func addressOf(v *ir.Var) ir.Expr {
	ref := &ir.VarRef{Typed: ir.Typed{T: v.Type, At: v.Pos}, Var: v}
	address := &ir.Addr{Typed: ir.Typed{T: types.PointerTo(v.Type), At: v.Pos}, X: ref}
	return &ir.Convert{Typed: ir.Typed{T: types.Scalar(types.ULong), At: v.Pos}, X: address, Explicit: true}
}

// addressed returns the variable that n is the addressOf, or nil.
func addressed(n ir.Node) *ir.Var {
	if cast, ok := n.(*ir.Convert); ok && cast.T.Kind == types.ULong {
		if address, ok := cast.X.(*ir.Addr); ok {
			if ref, ok := address.X.(*ir.VarRef); ok {
				return ref.Var
			}
		}
	}
	return nil
}

// questions returns a recorder's Goal.Questions: its expressions as values, each asked at a point.
// What follows them is only there for the analysis.
func questions(stops []record.Stop) []ir.Expr {
	var asked, namesakes []ir.Expr
	for _, stop := range stops {
		var reach func(ir.Expr) ir.Expr
		reach = func(e ir.Expr) ir.Expr {
			ref, ok := e.(*ir.VarRef)
			if !ok {
				return ir.Rebuild(e, reach)
			}
			v := ref.Var
			if v.Func == stop.Point.Func || v.Static || v.Type.Space != types.Private {
				return e
			}
			for _, other := range v.Func.Locals {
				if other.Name == v.Name {
					namesakes = append(namesakes, addressOf(other))
				}
			}
			pointer := &ir.Convert{Typed: ir.Typed{T: types.PointerTo(v.Type), At: ref.At}, X: addressOf(v), Explicit: true}
			return &ir.Deref{Typed: ref.Typed, X: pointer}
		}
		asked = append(asked, reach(asValue(stop.Cond)))
	}
	return append(asked, namesakes...)
}

// reachCallers keeps the addresses that the questions need in the context, and has them read from there.
func reachCallers(k *lower.Kernel) {
	var kept []*ir.Var
	uses := map[ir.Node]int{}
	for _, e := range k.Questions {
		ir.Walk(e, func(n ir.Node) bool {
			if v := addressed(n); v != nil && k.Table.IsCallers(v, nil) {
				if !slices.Contains(kept, v) {
					k.Runtime.Field("ulong caller%d;", len(kept))
					kept = append(kept, v)
				}
				uses[n] = slices.Index(kept, v)
			}
			return true
		})
	}
	k.On.Evaluated.Do(func(e *lower.Evaluation) {
		if i, ok := uses[e.Expr]; ok && kept[i].Func != k.C.Func {
			e.Value = lower.Value{Code: fmt.Sprintf("c->caller%d", i)}
		}
	})
	k.On.Call.Do(func(at lower.Visit) {
		for i, v := range kept {
			if v.Func != at.Func {
				continue
			}
			address := "0"
			if here := at.Namesake(v); here != nil && !k.Facts.InRegister(here) {
				address = "(ulong)&" + k.Objects.Name(here)
			}
			k.C.Line("c->caller%d = %s;", i, address)
		}
	})
	k.On.Exit.Do(func(lower.Value) {
		for i, v := range kept {
			if v.Func == k.C.Func {
				k.C.Line("c->caller%d = 0;", i)
			}
		}
	})
}

package analysis

import (
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// A write moves a value to a variable (*ir.Var), to an lvalue (ir.Expr), to
// where a pointer points (through) or to a function's result (*ir.Func).
type write struct {
	to   any
	from ir.Expr
}

type through struct{ pointer ir.Expr }

// eachWrite lists the writes that n itself makes.
func eachWrite(n ir.Node, fn *ir.Func, visit func(write)) {
	switch n := n.(type) {
	case *ir.Decl:
		for _, v := range n.Vars {
			if v.Init != nil && !v.Static {
				visit(write{v, v.Init})
			}
		}
	case *ir.Assign:
		visit(write{n.X, n})
	case *ir.Compound:
		visit(write{n, n.Init})
	case *ir.Return:
		if n.X != nil && fn != nil {
			visit(write{fn, n.X})
		}
	case *ir.Asm:
		for _, out := range n.Outputs {
			visit(write{out.X, &ir.Extern{Typed: ir.Typed{T: out.X.Type()}}})
		}
	case *ir.Call:
		for i, arg := range n.Args {
			if i < len(n.Func.Params) {
				visit(write{n.Func.Params[i], arg})
			}
			if n.Func.Body == nil && arg.Type().Kind == types.Pointer {
				visit(write{through{arg}, n})
			}
		}
	case *ir.Builtin:
		for i, arg := range n.Args {
			if writesThrough(n, i) {
				visit(write{through{arg}, n})
			}
		}
	}
}

// named returns the variable that a destination or an lvalue is part of, or nil if it is reached through a pointer.
// Most are named, and a Set for each would take time that grows with the square of their number.
func named(to any) *ir.Var {
	if lvalue, ok := to.(ir.Expr); ok {
		if ref, ok := Root(lvalue).(*ir.VarRef); ok {
			return ref.Var
		}
	}
	v, _ := to.(*ir.Var)
	return v
}

// writesThrough reports whether a call may store to what its i-th argument refers to.
func writesThrough(call *ir.Builtin, i int) bool {
	if t := call.Args[i].Type(); t.Kind != types.Pointer && t.Kind != types.Image {
		return false
	}
	switch call.Class {
	case builtin.VectorStore, builtin.Atomic, builtin.TwoResults, builtin.ImageWrite, builtin.SubGroup, builtin.Other:
		return true
	case builtin.AsyncCopy:
		return i == 0
	}
	return false
}

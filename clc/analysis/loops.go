package analysis

import (
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// LoopState returns the variables that alone decide whether and how a loop goes
// on: if they ever repeat at its top, it never ends. It fails if memory that
// may change, or a call, has a say.
func LoopState(f *Facts, loop *ir.Loop) (state []*ir.Var, ok bool) {
	var pending []ir.Expr
	sources := map[*ir.Var][]ir.Expr{}
	var visit func(n ir.Node, conditions []ir.Expr)
	visit = func(n ir.Node, conditions []ir.Expr) {
		if cond := conditionOf(n); cond != nil {
			conditions = append(slices.Clip(conditions), cond)
		}
		switch n.(type) {
		case *ir.Jump, *ir.Return, *ir.Assert:
			pending = append(pending, conditions...)
		}
		eachWrite(n, nil, func(w write) {
			for t := range f.Each(f.destination(w)) {
				if v, isVar := t.(*ir.Var); isVar {
					sources[v] = append(append(sources[v], w.from), conditions...)
				}
			}
		})
		ir.Children(n, func(child ir.Node) { visit(child, conditions) })
	}
	for _, part := range []ir.Node{loop.Cond, loop.Body, loop.Post} {
		visit(part, nil)
	}
	ok = true
	for pending = append(pending, loop.Cond); len(pending) > 0 && ok; pending = pending[1:] {
		ir.Walk(pending[0], func(n ir.Node) bool {
			switch n := n.(type) {
			case *ir.VarRef:
				if v := n.Var; f.InRegister(v) && len(sources[v]) > 0 && !slices.Contains(state, v) {
					state, pending = append(state, v), append(pending, sources[v]...)
					ok = ok && (v.Type.IsNumeric() || v.Type.Kind == types.Pointer)
				}
			case *ir.Load:
				ok = ok && steady(f, n.X)
			case *ir.Assign:
				ok = ok && steady(f, n.X)
			case *ir.Builtin:
				ok = ok && (n.Class == builtin.Pure || n.Class == builtin.WorkItem)
			case *ir.Call, *ir.Extern:
				ok = false
			}
			return ok
		})
	}
	return state, ok
}

// steady reports whether an lvalue is a register or never changes.
func steady(f *Facts, lvalue ir.Expr) bool {
	return f.isRegister(lvalue) || !lvalue.Type().Volatile && !f.reaches(lvalue, f.written)
}

// conditionOf returns the expression on which n's flow of control depends, or nil.
func conditionOf(n ir.Node) ir.Expr {
	switch n := n.(type) {
	case *ir.If:
		return n.Cond
	case *ir.Loop:
		return n.Cond
	case *ir.Switch:
		return n.Tag
	case *ir.Assert:
		if n.Returns {
			return n.Cond
		}
	case *ir.Cond:
		return n.Cond
	case *ir.Binary:
		if n.Op == "&&" || n.Op == "||" {
			return n.X
		}
	}
	return nil
}

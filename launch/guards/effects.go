package guards

import (
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// effect is what the evaluator could overlook in an expression, since it skips what depends on an unknown value.
type effect struct {
	works    bool // it calls a built-in that is work
	meets    bool // it calls a barrier
	branches bool // some part may not be evaluated
	changes  bool // a part that may not be evaluated assigns or calls a function
}

// effects remembers the effect of each expression.
type effects map[ir.Expr]effect

func (known effects) of(e ir.Expr) effect {
	found, ok := known[e]
	if ok {
		return found
	}
	ir.Walk(e, func(n ir.Node) bool {
		if call, ok := n.(*ir.Builtin); ok {
			found.works = found.works || isWork(call)
			found.meets = found.meets || call.Class == builtin.Barrier
		}
		for _, part := range optionalParts(n) {
			found.branches = true
			found.changes = found.changes || ir.Contains[*ir.Assign](part) || ir.Contains[*ir.Call](part)
		}
		return !found.changes || !found.works
	})
	known[e] = found
	return found
}

func optionalParts(n ir.Node) []ir.Expr {
	switch n := n.(type) {
	case *ir.Cond:
		return []ir.Expr{n.Then, n.Else}
	case *ir.Binary:
		if isLogical(n) {
			return []ir.Expr{n.Y}
		}
	}
	return nil
}

func isLogical(e *ir.Binary) bool {
	return (e.Op == "&&" || e.Op == "||") && e.T.Kind != types.Vector
}

// isWork reports whether a built-in does something that others can see.
func isWork(call *ir.Builtin) bool {
	switch call.Class {
	case builtin.Pure, builtin.WorkItem, builtin.Barrier, builtin.VectorLoad, builtin.TwoResults, builtin.ImageRead:
		return false
	case builtin.VectorStore:
		return call.Args[len(call.Args)-1].Type().Elem.Space != types.Private
	}
	return true
}

// hasWork reports whether a function, or one that it calls, can do anything that others see.
func hasWork(f *ir.Func, visited map[*ir.Func]bool) (found bool) {
	if f.Body == nil || visited[f] {
		return f.Body == nil
	}
	visited[f] = true
	ir.Walk(f.Body, func(n ir.Node) bool {
		switch n := n.(type) {
		case *ir.Assign:
			found = found || n.X.Type().Space != types.Private
		case *ir.Builtin:
			found = found || isWork(n)
		case *ir.Call:
			found = found || hasWork(n.Func, visited)
		}
		return !found
	})
	return found
}

// fillsAndReturns reports whether s is like { out[i] = 0; return; }, the usual way to skip a border.
func fillsAndReturns(s ir.Stmt) bool {
	block, ok := s.(*ir.Block)
	if !ok || len(block.List) != 2 {
		return false
	}
	first, isExpr := block.List[0].(*ir.ExprStmt)
	if _, returns := block.List[1].(*ir.Return); !returns || !isExpr {
		return false
	}
	store, ok := first.X.(*ir.Assign)
	return ok && store.Op == "" && !ir.Contains[*ir.Load](store.Y) && !ir.Contains[*ir.Call](store.Y) && !ir.Contains[*ir.Builtin](store.Y)
}

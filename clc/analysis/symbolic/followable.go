package symbolic

import (
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// canFollow reports whether all that a kernel does is in its tree, in a fixed order, and with no jump into a statement.
func canFollow(f *analysis.Facts, budget *effort) bool {
	return !f.Calls(builtin.AsyncCopy) && !slices.ContainsFunc(f.Funcs, func(fn *ir.Func) bool {
		if fn.Body == nil {
			return true
		}
		order := sequencing{facts: f, effort: budget}
		order.assignedIn(fn.Body)
		return order.open || budget.isSpent() || ir.Has(fn.Body, isObscure)
	})
}

func isObscure(n ir.Node) bool {
	switch n := n.(type) {
	case *ir.Label, *ir.Asm:
		return true
	case *ir.Switch:
		return !analysis.IsPlainSwitch(n)
	case *ir.StmtExpr:
		return ir.Contains[*ir.Jump](n) || ir.Contains[*ir.Return](n)
	}
	return false
}

// sequencing looks for an expression such as a[i] = i++, in which one operand changes a variable that another names.
type sequencing struct {
	*effort
	facts *analysis.Facts
	open  bool // there is one
}

// assignedIn returns the variables that a node assigns.
func (s *sequencing) assignedIn(n ir.Node) (all []*ir.Var) {
	ir.Children(n, func(operand ir.Node) {
		assigned := s.assignedIn(operand)
		all = append(all, assigned...)
		if len(assigned) == 0 || ordersOperands(n) || s.isSpent() {
			return
		}
		namesAssigned := func(ref *ir.VarRef) bool {
			s.spend(termEffort + len(assigned))
			return slices.Contains(assigned, ref.Var)
		}
		ir.Children(n, func(other ir.Node) { s.open = s.open || other != operand && ir.Has(other, namesAssigned) })
	})
	if assign, ok := n.(*ir.Assign); ok && holder(s.facts, assign.X) != nil {
		all = append(all, holder(s.facts, assign.X))
	}
	return all
}

func ordersOperands(n ir.Node) bool {
	switch n := n.(type) {
	case ir.Stmt, *ir.StmtExpr:
		return true
	case *ir.Binary:
		return n.Op == "," || isLogical(n)
	case *ir.Cond:
		return n.Cond.Type().Kind != types.Vector
	}
	return false
}

func isLogical(e *ir.Binary) bool {
	return (e.Op == "&&" || e.Op == "||") && e.Type().Kind != types.Vector
}

// followed returns the variable that an lvalue names, if it is an integer, a pointer or coordinates that only its name can reach.
func followed(f *analysis.Facts, lvalue ir.Expr) *ir.Var {
	if ref, ok := lvalue.(*ir.VarRef); ok && isFollowed(f, ref.Var) {
		return ref.Var
	}
	return nil
}

// holder is like followed, but the lvalue may be only some of the variable's components.
func holder(f *analysis.Facts, lvalue ir.Expr) *ir.Var { return followed(f, analysis.Root(lvalue)) }

func isFollowed(f *analysis.Facts, v *ir.Var) bool {
	return (isInteger(v.Type) || types.IsPointer(v.Type) || isCoordinates(v.Type)) && f.InRegister(v)
}

func isInteger(t *types.Type) bool { return t.Kind.IsInteger() }

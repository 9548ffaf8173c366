package sema

import (
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/types"
)

// integer returns the value of an integer constant expression.
func (c *checker) integer(e syntax.Expr, what string) int64 {
	return int64(fold(needInteger(c.value(e), what), what))
}

func needInteger(x ir.Expr, what string) ir.Expr {
	if !x.Type().Kind.IsInteger() {
		failf(x.Pos(), "%s must be an integer, not %s", what, x.Type())
	}
	return x
}

// fold returns the bits of a constant scalar, as in ir.Const.
func fold(x ir.Expr, what string) uint64 {
	bits, ok := tryFold(x)
	if !ok {
		failf(x.Pos(), "%s must be a constant", what)
	}
	return bits
}

// needConstant refuses an initialiser that only a running work-item could compute.
func needConstant(init ir.Expr) {
	ir.Walk(init, func(n ir.Node) bool {
		constant := true
		switch x := n.(type) {
		case *ir.Call, *ir.Assign, *ir.StmtExpr:
			constant = false
		case *ir.VarRef:
			t := x.Var.Type
			constant = x.Var.Static || t.Const && !t.Volatile && x.Var.Init != nil
		case *ir.Load:
			_, literal := x.X.(*ir.Compound)
			constant = literal || x.X.Type().Const || x.X.Type().Space == types.Constant
		case *ir.Builtin:
			conversion, _ := builtin.ParseConversion(x.Name)
			constant = conversion.Reinterpret
		}
		if !constant {
			failf(n.(ir.Expr).Pos(), "a variable that outlives a work-item needs a constant initialiser")
		}
		return true
	})
}

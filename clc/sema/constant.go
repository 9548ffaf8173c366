package sema

import (
	"errors"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/types"
)

// integer returns the value of an integer constant expression.
func (c *checker) integer(e syntax.Expr, what string) int64 {
	return fold(needInteger(c.value(e), what), what)
}

func needInteger(x ir.Expr, what string) ir.Expr {
	if !x.Type().Kind.IsInteger() {
		failf(x.Pos(), "%s must be an integer, not %s", what, x.Type())
	}
	return x
}

func fold(x ir.Expr, what string) int64 {
	n, err := eval.Int(x)
	if errors.Is(err, eval.ErrNotConstant) {
		failf(x.Pos(), "%s must be a constant", what)
	} else if err != nil {
		failf(x.Pos(), "%s must be a constant: %v", what, err)
	}
	return n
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

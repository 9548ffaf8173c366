package sema

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/value"
)

func tryFold(x ir.Expr) (uint64, bool) {
	v, ok := tmpFold(x)
	if !ok {
		return 0, false
	}
	return v.Bits(), true
}
func tmpFold(x ir.Expr) (value.Value, bool) {
	switch e := x.(type) {
	case *ir.Const:
		return value.FromBits(e.T, e.Bits), true
	case *ir.Convert:
		if v, ok := tmpFold(e.X); ok {
			return v.Convert(e.T), true
		}
	case *ir.Unary:
		if v, ok := tmpFold(e.X); ok {
			return value.Unary(e.Op, e.T, v), true
		}
	case *ir.Binary:
		if a, ok := tmpFold(e.X); ok {
			if b, ok := tmpFold(e.Y); ok {
				v, err := value.Binary(e.Op, e.T, a, b)
				return v, err == nil
			}
		}
	case *ir.Cond:
		if a, ok := tmpFold(e.Cond); ok {
			if a.IsTrue() {
				return tmpFold(e.Then)
			}
			return tmpFold(e.Else)
		}
	case *ir.Load:
		if r, ok := e.X.(*ir.VarRef); ok && r.Var.Init != nil && (r.T.Const || r.Var.Static) {
			return tmpFold(r.Var.Init)
		}
	}
	return value.Value{}, false
}

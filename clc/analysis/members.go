package analysis

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// IsOpenEnded reports whether an array stands for all the memory after it: it
// has no length, or it is a short one that ends a struct behind a pointer.
func IsOpenEnded(array ir.Expr) bool {
	member, ok := array.(*ir.Member)
	if length := array.Type().Len; !ok || length < 0 || length > 1 {
		return length < 0
	}
	record := member.X.Type().Record
	switch Root(array).(type) {
	case *ir.Deref, *ir.Index:
		return record.Union || member.Field == record.Fields[len(record.Fields)-1]
	}
	return false
}

// Confinement returns the member array that a pointer to lvalue must stay in, or nil.
// Rows of an array and scalar members confine nothing, since kernels walk across them on purpose.
func Confinement(lvalue ir.Expr) *ir.Member {
	switch e := lvalue.(type) {
	case *ir.Member:
		if e.Type().Kind == types.Array && !IsOpenEnded(e) {
			return e
		}
	case *ir.Index:
		if e.X.Type().Kind == types.Array {
			return Confinement(e.X)
		}
	}
	return nil
}

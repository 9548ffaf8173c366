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
	return endsPointee(member)
}

// endsPointee reports whether no other member follows an lvalue in what a pointer points to.
func endsPointee(lvalue ir.Expr) bool {
	switch e := lvalue.(type) {
	case *ir.Member:
		record := e.X.Type().Record
		return (record.Union || e.Field == record.Fields[len(record.Fields)-1]) && endsPointee(e.X)
	case *ir.Index:
		return e.X.Type().Kind == types.Pointer || IsOpenEnded(e.X)
	case *ir.Deref:
		return true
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

// Root strips the members, lanes and array elements from e, down to the
// variable, literal, dereference or value that they are part of.
func Root(e ir.Expr) ir.Expr {
	for {
		switch part := e.(type) {
		case *ir.Member:
			e = part.X
		case *ir.Swizzle:
			e = part.X
		case *ir.Lane:
			e = part.X
		case *ir.Repeat:
			e = part.X
		case *ir.Index:
			if part.X.Type().Kind == types.Pointer {
				return e
			}
			e = part.X
		default:
			return e
		}
	}
}

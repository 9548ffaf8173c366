package across

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// maxParts bounds the numbers in an array or struct, each of which the device evaluates alone.
const maxParts = 256

// partsOf returns what the device is to evaluate for e, and the type that the results make up when they lie side by side.
// For an array or struct that is each number in it.
func partsOf(e ir.Expr) ([]ir.Expr, *types.Type, error) {
	t := e.Type().Unqualified()
	if t.IsNumeric() {
		return []ir.Expr{e}, t, nil
	}
	if load, ok := e.(*ir.Load); ok {
		e = load.X
	}
	const widestNumber = 16 // bytes, with its share of padding
	if t.Size() > maxParts*widestNumber {
		return nil, nil, tooLarge(e)
	}
	parts := numbersIn(e)
	for _, part := range parts {
		if part.Type().Kind != parts[0].Type().Kind || !part.Type().IsNumeric() || !ir.IsLvalue(e) {
			parts = nil
			break
		}
	}
	switch {
	case len(parts) == 0:
		return nil, nil, fmt.Errorf("%s has type %s; across takes a number, a vector, or an array or struct in memory whose numbers have one type", ir.Text(e), t)
	case len(parts) > maxParts:
		return nil, nil, tooLarge(e)
	}
	return parts, packed(t, types.Scalar(parts[0].Type().Kind), len(parts)), nil
}

func tooLarge(e ir.Expr) error {
	return fmt.Errorf("%s has more than %d numbers; take some of them with @", ir.Text(e), maxParts)
}

// numbersIn returns the scalars of an lvalue in the order of their addresses.
func numbersIn(e ir.Expr) (all []ir.Expr) {
	t := e.Type()
	part := func(of *types.Type) ir.Typed { return ir.Typed{T: of.In(t.Space), At: e.Pos()} }
	switch t.Kind {
	case types.Array:
		array := e
		if run, ok := e.(*ir.Repeat); ok {
			array = &ir.Addr{Typed: ir.Typed{T: types.PointerTo(run.X.Type()), At: e.Pos()}, X: run.X}
		}
		for i := range t.Len {
			index := &ir.Const{Typed: ir.Typed{T: types.Scalar(types.Int), At: e.Pos()}, Bits: uint64(i)}
			all = append(all, numbersIn(&ir.Index{Typed: part(t.Elem), X: array, Index: index})...)
		}
	case types.Vector:
		for i := range t.Len {
			all = append(all, &ir.Swizzle{Typed: part(t.Elem), X: e, Lanes: []int{i}})
		}
	case types.Struct:
		for _, field := range t.Record.Fields {
			all = append(all, numbersIn(&ir.Member{Typed: part(field.Type), X: e, Field: field})...)
		}
	default:
		return []ir.Expr{e}
	}
	return all
}

// packed returns arrays of count numbers in all, with the shape of t and no padding.
func packed(t, number *types.Type, count int) *types.Type {
	switch t.Kind {
	case types.Array:
		return types.ArrayOf(packed(t.Elem, number, count/t.Len), t.Len)
	case types.Vector, types.Struct:
		return types.ArrayOf(number, count)
	}
	return number
}

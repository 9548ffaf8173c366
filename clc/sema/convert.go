package sema

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// castChecker checks conversions, both written and implied.
type castChecker struct{ *checker }

// coerce converts the value x to t, which the caller knows to be possible.
func coerce(x ir.Expr, t *types.Type) ir.Expr {
	if types.Identical(x.Type(), t) {
		return x
	}
	return convert(x, t, false, x.Pos())
}

func convert(x ir.Expr, t *types.Type, explicit bool, pos diag.Pos) ir.Expr {
	switch from := x.Type(); {
	case t.Kind == types.Vector && from.Kind != types.Vector:
		x = coerce(x, t.Elem)
	case from.Kind == types.Pointer && t.Kind != types.Void && isNull(x):
		x = &ir.Const{Typed: typed(types.Scalar(types.Int), x.Pos()), Text: "NULL"} // it is in no address space
	}
	return &ir.Convert{Typed: typed(t.Unqualified(), pos), X: x, Explicit: explicit}
}

func promote(x ir.Expr) ir.Expr { return coerce(x, types.Promote(x.Type())) }

// isNull reports whether x is a null pointer constant: a constant zero, perhaps cast to void *.
func isNull(x ir.Expr) bool {
	if cast, ok := x.(*ir.Convert); ok && cast.T.Kind == types.Pointer {
		target := cast.T.Elem
		return target.Kind == types.Void && (target.Space == types.Private || target.Space == types.Generic) && isNull(cast.X)
	}
	if !x.Type().Kind.IsInteger() || ir.Contains[*ir.Load](x) {
		return false
	}
	n, err := eval.Int(x)
	return err == nil && n == 0
}

// fitOf says how well the value x converts to t without a cast.
func fitOf(x ir.Expr, t *types.Type) types.Fit {
	switch from := x.Type(); {
	case types.Identical(from, t):
		return types.Exact
	case t.Kind == types.Pointer:
		return pointerFit(x, t.Elem)
	case t.Kind == types.Opaque:
		if isNull(x) {
			return types.Conversion
		}
	case from.Kind == types.Pointer && t.Kind == types.Bool, from.Kind.IsInteger() && t.Kind == types.Sampler:
		return types.Conversion
	case from.Kind == types.Pointer && t.Kind.IsInteger():
		return types.Doubtful
	case !from.IsNumeric() || from.Kind == types.Vector || !t.IsNumeric():
	case t.Kind == types.Vector:
		return types.Widening
	case t.Kind == types.Int && from.Kind < types.Int, t.Kind == types.Double && from.Kind.IsFloat():
		return types.Promotion
	default:
		return types.Conversion
	}
	return types.Impossible
}

func pointerFit(x ir.Expr, target *types.Type) types.Fit {
	from := x.Type()
	switch {
	case isNull(x):
		return types.Conversion
	case from.Kind.IsInteger():
		return types.Doubtful
	case from.Kind != types.Pointer || !encloses(target.Space, from.Elem.Space):
		return types.Impossible
	case from.Elem.Const && !target.Const || from.Elem.Volatile && !target.Volatile:
		return types.Doubtful
	case types.Identical(from.Elem, target):
		return types.Promotion
	case from.Elem.Kind == types.Void || target.Kind == types.Void:
		return types.Conversion
	}
	return types.Doubtful
}

// encloses reports whether a pointer to outer can hold any pointer to inner.
func encloses(outer, inner types.Space) bool {
	return outer == inner || outer == types.Generic && inner != types.Constant
}

// assignable converts the value x as an assignment to a t does.
func (c *castChecker) assignable(x ir.Expr, t *types.Type) ir.Expr {
	switch fitOf(x, t) {
	case types.Exact:
		return x
	case types.Impossible:
		cannotConvert(x.Type(), t, x.Pos())
	}
	return convert(allBitsIfTrue(x, t), t, false, x.Pos())
}

// allBitsIfTrue prepares a bool to fill a vector, in which true is -1.
func allBitsIfTrue(x ir.Expr, t *types.Type) ir.Expr {
	if x.Type().Kind != types.Bool || t.Kind != types.Vector {
		return x
	}
	return &ir.Unary{Typed: typed(types.Scalar(types.Int), x.Pos()), Op: "-", X: promote(x)}
}

func cannotConvert(from, to *types.Type, pos diag.Pos) {
	to = to.Unqualified()
	err := diag.Errorf(pos, "cannot convert %s to %s", from, to)
	switch {
	case from.Kind == types.Pointer && to.Kind == types.Pointer:
		err.Message += fmt.Sprintf(": a pointer to the %s address space cannot become one to the %s", from.Elem.Space, to.Elem.Space)
		if to.Elem.Space == types.Private && from.Elem.Space != types.Constant {
			err.Hint = fmt.Sprintf("declare the pointer %s, or build with --options -cl-std=CL2.0", from.Elem.Space)
		}
	case from.Kind == types.Vector && to.Kind == types.Vector && from.Len == to.Len:
		err.Hint = fmt.Sprintf("use convert_%s()", types.VectorOf(to.Elem.Kind, to.Len))
	}
	fail(err)
}

func (c *castChecker) cast(e *syntax.Cast, pos diag.Pos) ir.Expr {
	t := c.types.typeName(e.Type)
	if list, ok := e.X.(*syntax.InitList); ok {
		return c.compound(t, list, pos)
	}
	if paren := leadingParen(e.X); paren != nil && t.Kind == types.Vector {
		c.literals[paren] = vectorCast{t.Unqualified(), pos}
		return c.exprs.expr(e.X)
	}
	x := c.verbatim.valueAs(e.X, t)
	from := x.Type()
	if t.Kind == types.Pointer && from.Kind == types.Pointer {
		if c.debugging() && (t.Elem.Space == types.Generic || !c.types.hasSpace(t.Elem)) {
			t = t.Retargeted(t.Elem.In(from.Elem.Space)) // (int *)p looks at p's own memory
		}
		if encloses(from.Elem.Space, t.Elem.Space) {
			return convert(x, t, true, pos)
		}
	}
	if t.Kind == types.Union && !types.Identical(from, t) {
		return c.exprs.castToUnion(x, t, pos)
	}
	if t.Kind != types.Void && fitOf(x, t) == types.Impossible {
		cannotConvert(from, t, pos)
	}
	return convert(allBitsIfTrue(x, t), t, true, pos)
}

func (c *castChecker) compound(t *types.Type, list *syntax.InitList, pos diag.Pos) ir.Expr {
	if t.Len >= 0 {
		needComplete(t, "the compound literal", pos)
	}
	if c.body == nil && !c.debugging() && !c.types.hasSpace(t) {
		t = t.In(types.Constant)
	}
	init := c.inits.initializer(list, t)
	return &ir.Compound{Typed: typed(completed(t, init), pos), Init: init}
}

// vectorCast is the "(T)" of a vector literal. It binds to the parentheses
// after it more tightly than any postfix operator: (int2)(1, 2).y is 2.
type vectorCast struct {
	t   *types.Type
	pos diag.Pos
}

// leadingParen returns the parentheses that a postfix expression starts with, or nil.
func leadingParen(e syntax.Expr) *syntax.Paren {
	for {
		switch x := e.(type) {
		case *syntax.Paren:
			return x
		case *syntax.Member:
			e = x.X
		case *syntax.Index:
			e = x.X
		case *syntax.Postfix:
			e = x.X
		default:
			return nil
		}
	}
}

func (c *castChecker) vectorLiteral(cast vectorCast, inside syntax.Expr) ir.Expr {
	var written []syntax.Expr
	for comma, ok := inside.(*syntax.Binary); ok && comma.Op == ","; comma, ok = inside.(*syntax.Binary) {
		written, inside = append(written, comma.Y), comma.X
	}
	var values []ir.Expr
	for _, e := range slices.Backward(append(written, inside)) {
		values = append(values, c.exprs.value(e))
	}
	if len(values) > 1 {
		return c.vectorOf(cast.t, values, cast.pos)
	}
	if fitOf(values[0], cast.t) == types.Impossible {
		cannotConvert(values[0].Type(), cast.t, cast.pos)
	}
	return convert(values[0], cast.t, true, cast.pos)
}

// vectorOf joins scalars and shorter vectors into a t.
func (c *castChecker) vectorOf(t *types.Type, values []ir.Expr, pos diag.Pos) ir.Expr {
	lanes := 0
	for i, x := range values {
		lanes += x.Type().Lanes()
		values[i] = c.assignable(x, types.VectorOf(t.Elem.Kind, x.Type().Lanes()))
	}
	if lanes != t.Len {
		failf(pos, "%s needs %d values, but has %d", t, t.Len, lanes)
	}
	if len(values) == 1 {
		return values[0]
	}
	return &ir.VectorLit{Typed: typed(t, pos), Parts: values}
}

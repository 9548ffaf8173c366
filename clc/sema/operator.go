package sema

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

// operatorChecker checks the operands of operators, and converts them.
type operatorChecker struct{ *checker }

func hasIntegerLanes(t *types.Type) bool { return t.Lane().Kind.IsInteger() }

func (c *operatorChecker) unary(e *syntax.Unary, pos diag.Pos) ir.Expr {
	switch e.Op {
	case "sizeof", "_Alignof", "vec_step":
		return c.exprs.measure(e, pos)
	case "&":
		return c.exprs.address(c.exprs.expr(e.X), pos)
	case "*":
		return deref(c.exprs.value(e.X), pos)
	case "++", "--":
		return c.step(e.Op, e.X, false, pos)
	}
	x := c.exprs.value(e.X)
	switch t := x.Type(); {
	case e.Op == "!" && (t.IsNumeric() || t.Kind == types.Pointer):
		return &ir.Unary{Typed: typed(types.Truth(t), pos), Op: "!", X: x}
	case !t.IsNumeric() || e.Op == "~" && !hasIntegerLanes(t):
		failf(pos, "operator %s does not apply to %s", e.Op, t)
	}
	return &ir.Unary{Typed: typed(types.Promote(x.Type()), pos), Op: ir.Op(e.Op), X: promote(x)}
}

// step checks ++ and --.
func (c *operatorChecker) step(op string, operand syntax.Expr, postfix bool, pos diag.Pos) ir.Expr {
	x := c.exprs.modifiable(operand)
	t := x.Type()
	if !t.IsNumeric() && t.Kind != types.Pointer {
		failf(pos, "operator %s does not apply to %s", op, t.Unqualified())
	}
	var one ir.Expr = intConst(1, pos)
	if t.Kind == types.Vector {
		one = coerce(one, t.Elem)
	}
	assign := c.update(ir.Op(op[:1]), x, one, pos)
	assign.Step, assign.Postfix = true, postfix
	return assign
}

func (c *operatorChecker) binary(e *syntax.Binary, pos diag.Pos) ir.Expr {
	switch op := ir.Op(e.Op); {
	case op == "@":
		return c.exprs.artificialArray(e, pos)
	case op == ",":
		x, y := c.exprs.value(e.X), c.exprs.value(e.Y)
		return &ir.Binary{Typed: typed(y.Type(), pos), Op: op, X: x, Y: y}
	case op == "=":
		if _, braced := e.Y.(*syntax.InitList); braced && !c.debugging() {
			failf(c.at(e.Y), "braces can only initialise; to assign, put the type in parentheses before them")
		}
		x := c.exprs.modifiable(e.X)
		t := c.exprs.held(x.Type())
		return &ir.Assign{Typed: typed(t, pos), X: x, Y: c.inits.initializer(e.Y, t), Via: t}
	case op.Precedence() == 0:
		return c.update(op[:len(op)-1], c.exprs.modifiable(e.X), c.exprs.value(e.Y), pos)
	default:
		return c.operate(op, c.exprs.value(e.X), c.exprs.value(e.Y), pos)
	}
}

// update checks x op= y.
func (c *operatorChecker) update(op ir.Op, x, y ir.Expr, pos diag.Pos) *ir.Assign {
	old := c.exprs.load(x)
	result, t := c.operate(op, old, y, pos), old.Type()
	if result.T.Lanes() != t.Lanes() || y.Type().Kind == types.Pointer || x.Type().Kind == types.Array {
		badOperands(op+"=", old, y, pos)
	}
	return &ir.Assign{Typed: typed(t, pos), Op: op, X: x, Y: result.Y, Via: result.X.Type()}
}

func badOperands(op ir.Op, x, y ir.Expr, pos diag.Pos) {
	failf(pos, "operator %s does not apply to %s and %s", op, x.Type(), y.Type())
}

// operate checks a binary operator on two values.
func (c *operatorChecker) operate(op ir.Op, x, y ir.Expr, pos diag.Pos) *ir.Binary {
	a, b := x.Type(), y.Type()
	node := func(t *types.Type, x, y ir.Expr) *ir.Binary {
		return &ir.Binary{Typed: typed(t, pos), Op: op, X: x, Y: y}
	}
	logical, shift := op == "&&" || op == "||", op == "<<" || op == ">>"
	needsIntegers := shift || op == "%" || op == "&" || op == "|" || op == "^"
	switch {
	case logical && isScalar(a) && isScalar(b):
		return node(types.Scalar(types.Int), x, y)
	case !a.IsNumeric() || !b.IsNumeric():
		return pointerOperation(op, x, y, pos)
	case needsIntegers && (!hasIntegerLanes(a) || !hasIntegerLanes(b)),
		shift && b.Kind == types.Vector && a.Lanes() != b.Len:
		badOperands(op, x, y, pos)
	case shift:
		return node(types.Promote(a), promote(x), promote(y))
	}
	if logical && c.debugging() {
		x, y = truthBeside(x, b), truthBeside(y, a)
	}
	t := c.common(x.Type(), y.Type(), pos)
	x, y = coerce(x, t), coerce(y, t)
	if logical || value.Compares(op) {
		t = types.Truth(t)
	}
	return node(t, x, y)
}

// truthBeside turns a scalar into 0 or 1 if the lanes of other might not hold it, so that it stays true.
func truthBeside(x ir.Expr, other *types.Type) ir.Expr {
	if x.Type().Kind == types.Vector || !types.Outranks(x.Type(), other) {
		return x
	}
	return coerce(x, types.Scalar(types.Bool))
}

// common applies the usual arithmetic conversions.
func (c *operatorChecker) common(a, b *types.Type, pos diag.Pos) *types.Type {
	t, err := types.Arithmetic(a, b)
	if err != nil {
		failf(pos, "%v", err)
	}
	if b.Kind == types.Vector {
		b = a
	}
	if t.Kind == types.Vector && b.Kind != types.Vector && types.Outranks(b, t) && !c.debugging() {
		err := diag.Errorf(pos, "a scalar of type %s has a greater rank than the lanes of %s", b, t)
		err.Hint = "cast the scalar to " + t.Elem.String()
		fail(err)
	}
	return t
}

// pointerOperation checks a binary operator that has a pointer or a handle as an operand.
func pointerOperation(op ir.Op, x, y ir.Expr, pos diag.Pos) *ir.Binary {
	if op == "+" && y.Type().Kind == types.Pointer {
		x, y = y, x
	}
	a, b := x.Type(), y.Type()
	result := types.Scalar(types.Int)
	switch {
	case value.Compares(op):
		t := commonPointer(x, y)
		if t == nil {
			badOperands(op, x, y, pos)
		}
		x, y = coerce(x, t), coerce(y, t)
	case a.Kind != types.Pointer:
		badOperands(op, x, y, pos)
	case a.Elem.Kind != types.Void && !isComplete(a.Elem):
		needComplete(a.Elem, "what the pointer points to", pos)
	case (op == "+" || op == "-") && b.Kind.IsInteger():
		result = a
	case op == "-" && b.Kind == types.Pointer && types.Identical(a.Elem, b.Elem) && commonPointer(x, y) != nil:
		t := commonPointer(x, y)
		x, y, result = coerce(x, t), coerce(y, t), types.PtrdiffT()
	default:
		badOperands(op, x, y, pos)
	}
	return &ir.Binary{Typed: typed(result, pos), Op: op, X: x, Y: y}
}

// commonPointer returns the pointer or handle type that holds both x and y, or nil.
func commonPointer(x, y ir.Expr) *types.Type {
	a, b := x.Type(), y.Type()
	takes := func(t *types.Type, other ir.Expr) bool {
		if t.Kind == types.Opaque {
			return fitOf(other, t) != types.Impossible
		}
		return t.Kind == types.Pointer && (other.Type().Kind.IsInteger() || isNull(other))
	}
	switch {
	case takes(a, y):
		return a
	case takes(b, x):
		return b
	case a.Kind != types.Pointer || b.Kind != types.Pointer:
		return nil
	case types.Identical(a, b):
		return a
	}
	wide, narrow := a.Elem, b.Elem
	if !encloses(wide.Space, narrow.Space) {
		wide, narrow = narrow, wide
	}
	if !encloses(wide.Space, narrow.Space) {
		return nil
	}
	if !types.Identical(wide, narrow) {
		narrow = qualifiedLike(types.Scalar(types.Void), narrow)
	}
	return x.Type().Retargeted(qualifiedLike(narrow, wide))
}

func (c *operatorChecker) conditional(e *syntax.Cond) ir.Expr {
	if e.Then == nil {
		return c.exprs.orElse(e)
	}
	return c.choose(c.exprs.value(e.Cond), c.exprs.value(e.Then), c.exprs.value(e.Else), c.at(e))
}

// choose checks cond ? x : y on values.
func (c *operatorChecker) choose(cond, x, y ir.Expr, pos diag.Pos) ir.Expr {
	a, b := x.Type(), y.Type()
	var t *types.Type
	switch {
	case cond.Type().Kind == types.Vector:
		t = c.selection(cond.Type(), a, b, pos)
	case a.IsNumeric() && b.IsNumeric():
		t = c.common(a, b, pos)
	case a.Kind == types.Void || b.Kind == types.Void:
		t = types.Scalar(types.Void)
	case types.Identical(a, b):
		t = a
	default:
		t = commonPointer(x, y)
		if t == nil {
			failf(pos, "the arms of ?: have the different types %s and %s", a, b)
		}
	}
	if cond.Type().Kind != types.Vector {
		needScalar(cond)
	}
	return &ir.Cond{Typed: typed(t, cond.Pos()), Cond: cond, Then: coerce(x, t), Else: coerce(y, t)}
}

// selection returns the type of a ?: whose condition is a vector.
func (c *operatorChecker) selection(cond, a, b *types.Type, pos diag.Pos) *types.Type {
	if !hasIntegerLanes(cond) {
		failf(pos, "a vector condition must have integer lanes, not be %s", cond)
	}
	t := c.common(a, b, pos)
	if t.Kind != types.Vector {
		t = types.VectorOf(max(a.Kind, b.Kind, types.Char), cond.Len) // here scalars are not promoted
	}
	if t.Len != cond.Len || t.Size() != cond.Size() && !c.debugging() {
		failf(pos, "a condition of type %s cannot select the lanes of %s", cond, t)
	}
	return t
}

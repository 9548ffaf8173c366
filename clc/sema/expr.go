package sema

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// exprChecker checks names, literals and accesses, and hands other expressions to their checkers.
type exprChecker struct {
	*checker
	plain map[*types.Type]*types.Type // unqualified types, so that each is made once
}

func typed(t *types.Type, pos diag.Pos) ir.Typed { return ir.Typed{T: t, At: pos} }

// expr checks e, and leaves an lvalue as it is.
func (c *exprChecker) expr(e syntax.Expr) ir.Expr {
	c.enter(e.Token())
	if c.ranges > 0 {
		c.inits.repeat(e.Token())
	}
	x := c.dispatch(e, c.at(e))
	c.leave()
	return x
}

func (c *exprChecker) dispatch(node syntax.Expr, pos diag.Pos) ir.Expr {
	switch e := node.(type) {
	case *syntax.Ident:
		return c.ident(e.Name, pos)
	case *syntax.Literal:
		return c.literal(c.tokens[e.At])
	case *syntax.Strings:
		return c.strings(e)
	case *syntax.Paren:
		if cast, ok := c.literals[e]; ok {
			delete(c.literals, e)
			return c.casts.vectorLiteral(cast, e.X)
		}
		return c.expr(e.X)
	case *syntax.Unary:
		return c.operators.unary(e, pos)
	case *syntax.Postfix:
		return c.operators.step(e.Op, e.X, true, pos)
	case *syntax.Binary:
		return c.operators.binary(e, pos)
	case *syntax.Cond:
		return c.operators.conditional(e)
	case *syntax.Call:
		return c.calls.call(e)
	case *syntax.Index:
		return c.index(e)
	case *syntax.Member:
		return c.member(e)
	case *syntax.Cast:
		return c.casts.cast(e, pos)
	case *syntax.StmtExpr:
		return c.stmtExpr(e, pos)
	case *syntax.Generic:
		return c.generic(e, pos)
	case *syntax.BlockLiteral:
		unsupported(pos, "cldbg does not support blocks")
	case *syntax.TypeName:
		failf(pos, "expected an expression, not a type")
	}
	panic(fmt.Sprintf("sema: unknown expression %T", node))
}

// value checks e where its value is needed.
func (c *exprChecker) value(e syntax.Expr) ir.Expr { return c.load(c.expr(e)) }

// load reads an lvalue, and turns an array into a pointer.
func (c *exprChecker) load(x ir.Expr) ir.Expr {
	t := x.Type()
	switch lvalue := ir.IsLvalue(x); {
	case t.Kind == types.Array && !lvalue && !c.debugging():
		unsupported(x.Pos(), "cldbg does not support a pointer into a temporary array")
	case t.Kind == types.Array:
		return &ir.Addr{Typed: typed(c.Pointers.PointerTo(t.Elem), x.Pos()), X: x, Decay: true}
	case !lvalue:
		return x
	}
	needComplete(t, "the value", x.Pos())
	return &ir.Load{Typed: typed(c.held(t), x.Pos()), X: x}
}

// held returns the type of the value in an object of type t.
func (c *exprChecker) held(t *types.Type) *types.Type {
	if t.Atomic {
		return types.Scalar(t.Kind)
	}
	if t.Space == types.Private && !t.Const && !t.Volatile {
		return t
	}
	if c.plain[t] == nil {
		c.plain[t] = t.Unqualified()
	}
	return c.plain[t]
}

func isScalar(t *types.Type) bool {
	return t.IsNumeric() && t.Kind != types.Vector || t.Kind == types.Pointer
}

func (c *exprChecker) condition(e syntax.Expr) ir.Expr { return needScalar(c.value(e)) }

func needScalar(x ir.Expr) ir.Expr {
	if t := x.Type(); !isScalar(t) {
		err := diag.Errorf(x.Pos(), "a condition must be a scalar, not %s", t)
		if t.Kind == types.Vector {
			err.Hint = "use any() or all()"
		}
		fail(err)
	}
	return x
}

func (c *exprChecker) ident(name string, pos diag.Pos) ir.Expr {
	if entry := c.lookup(name); entry != nil {
		switch {
		case entry.Var != nil:
			return &ir.VarRef{Typed: typed(entry.Var.Type, pos), Var: entry.Var}
		case entry.Const != nil:
			return &ir.Const{Typed: typed(entry.Const.T, pos), Bits: entry.Const.Bits, Text: name}
		case entry.Func != nil:
			failf(pos, "'%s' is a function, so it can only be called", name)
		}
	}
	switch name {
	case "true":
		return &ir.Const{Typed: typed(types.Scalar(types.Bool), pos), Bits: 1, Text: name}
	case "false":
		return &ir.Const{Typed: typed(types.Scalar(types.Bool), pos), Text: name}
	case "CLK_NULL_EVENT", "CLK_NULL_QUEUE", "CLK_NULL_RESERVE_ID":
		handles := map[string]string{"CLK_NULL_EVENT": "clk_event_t", "CLK_NULL_QUEUE": "queue_t", "CLK_NULL_RESERVE_ID": "reserve_id_t"}
		return &ir.Const{Typed: typed(types.Lookup(handles[name]), pos), Text: name, Builtin: true}
	case "__func__", "__FUNCTION__", "__PRETTY_FUNCTION__":
		if c.body != nil && !c.debugging() {
			return stringOf(c.body.Name, pos)
		}
	}
	if named := builtin.Constant(name); named != nil {
		return &ir.Const{Typed: typed(named.Type, pos), Bits: named.Bits, Text: name, Builtin: true}
	}
	if c.externs != nil {
		if t := c.externs(name); t != nil {
			return &ir.Extern{Typed: typed(t.Unqualified(), pos), Name: name}
		}
	}
	c.undeclared("identifier", name, pos)
	return nil
}

// operandType returns the type of a type name or of an expression that never runs, and that expression.
func (c *exprChecker) operandType(e syntax.Expr) (*types.Type, ir.Expr) {
	if name, ok := e.(*syntax.TypeName); ok {
		return c.types.typeName(name), nil
	}
	c.unevaluated++
	x := c.expr(e)
	c.unevaluated--
	return x.Type(), x
}

// measure checks sizeof, _Alignof and vec_step.
func (c *exprChecker) measure(e *syntax.Unary, pos diag.Pos) ir.Expr {
	t, x := c.operandType(e.X)
	if t.Kind != types.Void {
		needComplete(t, "the operand of "+e.Op, pos)
	}
	result, n := types.SizeT(), t.Size()
	switch e.Op {
	case "_Alignof":
		n = t.Align()
	case "vec_step":
		if !t.IsNumeric() {
			failf(pos, "vec_step needs a scalar or a vector, not %s", t)
		}
		result, n = types.Scalar(types.Int), t.Size()/t.Lane().Size()
	}
	operand := "..." // spelling any more would take quadratic time in nested operands
	if x == nil {
		operand = t.String()
	} else if ref, ok := x.(*ir.VarRef); ok {
		operand = ref.Var.Name
	}
	return &ir.Const{Typed: typed(result, pos), Bits: uint64(n), Text: e.Op + "(" + operand + ")"}
}

func (c *exprChecker) stmtExpr(e *syntax.StmtExpr, pos diag.Pos) ir.Expr {
	if c.body == nil {
		failf(pos, "a statement expression can only stand in a function")
	}
	list := e.Body.List
	for len(list) > 0 && isEmptyStmt(list[len(list)-1]) {
		list = list[:len(list)-1]
	}
	var last *syntax.ExprStmt
	if len(list) > 0 {
		var labels []syntax.Stmt
		labels, last = splitResult(list[len(list)-1])
		list = slices.Concat(list[:len(list)-1], labels)
	}
	end := e.Body.End.Token()
	if last != nil {
		end = last.Token()
	}
	locals := len(c.body.Locals)
	c.openScope()
	x := &ir.StmtExpr{Typed: typed(types.Scalar(types.Void), pos), Body: c.stmts.statements(e.Body, list, end)}
	if last != nil {
		x.Result = c.value(last.X)
		x.T = x.Result.Type()
	}
	c.closeScope()
	if c.unevaluated > 0 {
		c.body.Locals = c.body.Locals[:locals]
	}
	return x
}

// splitResult parts the last statement of a statement expression into what comes before the result, and the result, if any.
func splitResult(last syntax.Stmt) (before []syntax.Stmt, result *syntax.ExprStmt) {
	for label, ok := last.(*syntax.Label); ok; label, ok = last.(*syntax.Label) {
		before, last = append(before, &syntax.Label{Name: label.Name, Body: &syntax.ExprStmt{At: syntax.At(start(label))}}), label.Body
	}
	if result, ok := last.(*syntax.ExprStmt); ok && result.X != nil {
		return before, result
	}
	return append(before, last), nil
}

func isEmptyStmt(s syntax.Stmt) bool {
	simple, ok := s.(*syntax.ExprStmt)
	return ok && simple.X == nil
}

func (c *exprChecker) generic(e *syntax.Generic, pos diag.Pos) ir.Expr {
	t, _ := c.operandType(e.X)
	if t.Kind == types.Array {
		t = c.Pointers.PointerTo(t.Elem)
	}
	i := slices.IndexFunc(e.Choices, func(choice syntax.Choice) bool {
		return choice.Type != nil && types.Identical(c.types.typeName(choice.Type), t)
	})
	if i < 0 {
		i = slices.IndexFunc(e.Choices, func(choice syntax.Choice) bool { return choice.Type == nil })
	}
	if i < 0 {
		failf(pos, "_Generic has no choice for %s", t.Unqualified())
	}
	return c.expr(e.Choices[i].X)
}

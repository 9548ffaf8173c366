package sema

import (
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// This file spells GNU extensions with the nodes of standard C.

// FirstOperand names the variable that holds x in x ?: y. No scope has it.
const FirstOperand = "__first"

// orElse checks x ?: y, which evaluates x once.
func (c *exprChecker) orElse(e *syntax.Cond) ir.Expr {
	pos, x := c.at(e), c.value(e.Cond)
	if c.body != nil && !c.debugging() && !c.isConstant(x) {
		return c.orElseThroughVariable(x, e.Else, pos)
	}
	if ir.Contains[*ir.Assign](x) || ir.Contains[*ir.Call](x) {
		failf(pos, "here ?: needs its middle operand, as the first assigns or calls")
	}
	c.ranges++ // meters the second check, which nesting would double again and again
	again := c.value(e.Cond)
	c.ranges--
	return c.operators.choose(x, again, c.value(e.Else), pos)
}

// orElseThroughVariable returns ({ T first = x; first ? first : otherwise; }).
func (c *exprChecker) orElseThroughVariable(x ir.Expr, otherwise syntax.Expr, pos diag.Pos) ir.Expr {
	v := &ir.Var{Name: FirstOperand, Pos: x.Pos(), Type: x.Type(), Func: c.body.Func, Init: x}
	if c.unevaluated == 0 {
		c.body.Locals = append(c.body.Locals, v)
	}
	read := func() ir.Expr { return c.load(&ir.VarRef{Typed: typed(v.Type, v.Pos), Var: v}) }
	info := ir.StmtInfo{Pos: pos, Scope: c.scopeAt(pos)}
	body := &ir.Block{StmtInfo: info, End: info, List: []ir.Stmt{&ir.Decl{StmtInfo: info, Vars: []*ir.Var{v}}}}
	result := c.operators.choose(read(), read(), c.value(otherwise), pos)
	return &ir.StmtExpr{Typed: typed(result.Type(), v.Pos), Body: body, Result: result}
}

// castToUnion checks (t)x, which is (t){.member = x} for the first member that has the type of x.
func (c *exprChecker) castToUnion(x ir.Expr, t *types.Type, pos diag.Pos) ir.Expr {
	i := slices.IndexFunc(t.Record.Fields, func(f *types.Field) bool { return types.Identical(f.Type, x.Type()) })
	if i < 0 {
		failf(pos, "%s has no member of type %s", t, x.Type())
	}
	t = t.Unqualified()
	init := &ir.InitList{Typed: typed(t, pos), Elems: []ir.InitElem{{Index: i, Value: x}}}
	return c.load(&ir.Compound{Typed: typed(t, pos), Init: init})
}

// inferred checks __auto_type name = value.
func (c *exprChecker) inferred(d *syntax.Declaration) *ir.Var {
	pos := c.at(d)
	if c.body == nil || len(d.Items) != 1 || d.Specifiers.Has("static") || !isPlainlyInitialised(d.Items[0]) {
		failf(pos, "__auto_type declares one private variable, as in __auto_type x = 1")
	}
	name, init := d.Items[0].Declarator.Name, c.value(d.Items[0].Init)
	v := &ir.Var{Name: name.Text, Pos: c.pos(name.Pos.Offset), Type: init.Type().Unqualified(), Func: c.body.Func, Init: init}
	needComplete(v.Type, "'"+v.Name+"'", v.Pos)
	if d.Specifiers.Has("const") {
		v.Type = c.types.qualify(v.Type, []string{"const"}, pos)
	}
	c.body.Locals = append(c.body.Locals, v)
	c.declare(ir.Scope{Name: v.Name, Var: v}, v.Pos)
	return v
}

func isPlainlyInitialised(item syntax.Item) bool {
	_, braced := item.Init.(*syntax.InitList)
	d := item.Declarator
	return item.Init != nil && !braced && d.Name != nil && d.Pointers == nil && d.Suffixes == nil
}

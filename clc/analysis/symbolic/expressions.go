package symbolic

import (
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// expr evaluates an expression, and notes the bounds of an integer.
func (x *executor) expr(e ir.Expr) value {
	x.spend(nodeEffort)
	if x.isStopped() {
		return value{}
	}
	if c, ok := e.(*ir.Const); ok && isInteger(c.Type()) && !c.Builtin {
		return number(constant(int64(c.Bits)))
	}
	v := x.evaluate(e)
	x.spend(len(v.terms) * termEffort)
	if t := e.Type(); types.IsPointer(t) && t.Size() < 8 && !narrowOffsets.holds(x.at.bound(v.linear)) {
		return value{target: v.target}
	}
	return x.observe(e, v)
}

// observe notes a value of e.
func (x *executor) observe(e ir.Expr, v value) value {
	t := e.Type()
	if !isInteger(t) && !isCoordinates(t) || x.isStopped() {
		return v
	}
	v = x.orAnything(v, t)
	if x.probing {
		return v
	}
	bounds, seen := x.values[e]
	if !seen {
		bounds = emptyInterval
	}
	for i := range t.Lanes() {
		if part := v.component(t, i); part.known && bounds != everything {
			bounds = bounds.hull(x.at.bound(part.linear))
		} else {
			bounds = everything
		}
	}
	if !rangeOf(t.Lane()).holds(bounds) {
		bounds = everything
	}
	x.values[e] = bounds
	return v
}

func (x *executor) evaluate(e ir.Expr) value {
	switch e := e.(type) {
	case *ir.Load:
		return x.load(e)
	case *ir.Assign:
		return x.assign(e)
	case *ir.Addr:
		return x.place(e.X).value
	case *ir.Convert:
		return x.convert(x.expr(e.X), e.X.Type(), e.Type())
	case *ir.Unary:
		if e.Op == "!" && isInteger(e.Type()) {
			return x.truth(e)
		}
		t, operand := e.Type(), x.expr(e.X)
		return byComponent(t, func(i int) value { return unary(e.Op, t.Lane(), operand.component(t, i)) })
	case *ir.Binary:
		if isLogical(e) || e.Op.Compares() && isInteger(e.X.Type()) {
			return x.truth(e)
		}
		left := x.expr(e.X)
		return x.operate(e.Op, e.Type(), left, e.X.Type(), x.expr(e.Y), e.Y.Type())
	case *ir.Cond:
		if e.Cond.Type().Kind != types.Vector {
			return x.choose(e, e.Cond, func() value { return x.expr(e.Then) }, func() value { return x.expr(e.Else) })
		}
	case *ir.VectorLit:
		return joinedParts(e, x.operands(e.Parts))
	case *ir.Swizzle:
		if !ir.IsLvalue(e) {
			return swizzled(e, x.expr(e.X))
		}
	case *ir.Call:
		return x.call(e.Func, x.operands(e.Args))
	case *ir.Builtin:
		return x.builtin(e, x.operands(e.Args))
	case *ir.Assert:
		x.branch(e.Cond, func() {}, func() {
			if e.Returns {
				x.leave(landing{node: x.fn})
			}
		})
		return value{}
	}
	if ir.IsLvalue(e) { // which is named but not read
		x.place(e)
	} else {
		x.children(e)
	}
	return value{}
}

func (x *executor) children(e ir.Expr) {
	ir.Children(e, func(child ir.Node) {
		if s, ok := child.(ir.Stmt); ok {
			x.stmt(s)
		} else {
			x.expr(child.(ir.Expr))
		}
	})
}

func (x *executor) operands(exprs []ir.Expr) []value {
	all := make([]value, len(exprs))
	for i, e := range exprs {
		all[i] = x.expr(e)
	}
	return all
}

func (x *executor) builtin(e *ir.Builtin, args []value) value {
	if x.isStopped() {
		return value{}
	}
	switch e.Class {
	case builtin.Pure:
		return byComponent(e.Type(), func(i int) value { return x.function(e, args, i) })
	case builtin.WorkItem:
		return x.query(e, args)
	case builtin.ToSpace, builtin.Prefetch:
		return value{}
	case builtin.Barrier:
		meet(&x.at, e)
	}
	for i, arg := range e.Args {
		if types.IsPointer(arg.Type()) && !x.probing {
			p, how := x.through(e, args, i)
			x.memory.access(&x.at, e, x.Facts.Pointees(arg), p, how)
		}
	}
	return value{}
}

// query returns the result of a work-item function.
func (x *executor) query(e *ir.Builtin, args []value) value {
	if len(args) != 1 || !args[0].known || !args[0].isConstant() || !(interval{0, 2}).has(args[0].base) {
		return value{}
	}
	d := args[0].base
	size, groups, offset := int64(x.Shape.Local[d]), int64(x.Shape.Groups[d]), number(constant(int64(x.Shape.Offset[d])))
	switch local, group := x.local[d], x.group[d]; {
	case e.Op == builtin.GetLocalID:
		return number(local)
	case e.Op == builtin.GetGroupID:
		return number(group)
	case e.Op == builtin.GetGlobalID && offset.known:
		return number(local.add(size, group).plus(offset.linear))
	case e.Op == builtin.GetLocalSize:
		return number(constant(size))
	case e.Op == builtin.GetNumGroups:
		return number(constant(groups))
	case e.Op == builtin.GetGlobalSize:
		return number(constant(size * groups))
	}
	return value{}
}

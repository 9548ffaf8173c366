package symbolic

import (
	"math"

	"github.com/cldbg/cldbg/clc/analysis"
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

// narrowOffsets are those that a pointer of 32 bits can have. With any other it wraps, and may be inside its object again.
var narrowOffsets = interval{math.MinInt32, math.MaxInt32}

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

// choose returns the value of e, which is that of one of two arms.
func (x *executor) choose(e, cond ir.Expr, then, otherwise func() value) value {
	arm := func(evaluate func() value) func() {
		return func() {
			v := evaluate()
			x.at.hold(e, v)
		}
	}
	x.branch(cond, arm(then), arm(otherwise))
	return x.at.take(e)
}

// truth returns the value of a test that split takes apart.
func (x *executor) truth(e ir.Expr) value {
	return x.choose(e, e, func() value { return number(constant(1)) }, func() value { return number(constant(0)) })
}

// split uses up the current path, and returns those on which a condition holds and fails.
func (x *executor) split(cond ir.Expr) (yes, no path) {
	if x.isStopped() {
		return x.at, x.at.fork()
	}
	switch test, _ := cond.(*ir.Binary); {
	case test != nil && isLogical(test):
		yes, no = x.splitLogical(test)
	case test != nil && test.Op.Compares() && isInteger(test.X.Type()):
		left := x.expr(test.X)
		yes, no = x.compare(test.Op, test.X.Type(), left, x.expr(test.Y))
	default:
		if not, ok := cond.(*ir.Unary); ok && not.Op == "!" {
			no, yes = x.split(not.X)
		} else {
			yes, no = x.compare("!=", cond.Type(), x.expr(cond), number(constant(0)))
		}
	}
	if !x.probing {
		holds, fails, seen := !yes.isEmpty(), !no.isEmpty(), x.proof.tests[cond]
		x.proof.tests[cond] = outcomes{seen.holds || holds, seen.fails || fails, seen.divides || holds && fails}
	}
	return yes, no
}

func (x *executor) splitLogical(e *ir.Binary) (yes, no path) {
	more, done := x.split(e.X)
	if e.Op == "||" {
		more, done = done, more
	}
	x.at = more
	yes, no = x.split(e.Y)
	if e.Op == "||" {
		yes = join(yes, done)
	} else {
		no = join(no, done)
	}
	// Some may still be in the second operand while others have gone on.
	if !yes.isEmpty() && !no.isEmpty() {
		yes.beside(no.open)
		no.beside(yes.open)
	}
	return yes, no
}

func (x *executor) compare(op ir.Op, t *types.Type, left, right value) (yes, no path) {
	a, ok1 := x.exact(left, t)
	b, ok2 := x.exact(right, t)
	if !ok1 || !ok2 {
		return x.at, x.at.fork()
	}
	if op == ">" || op == "<=" {
		a, b = b, a
	}
	var holds, fails region
	if op == "==" || op == "!=" {
		holds, fails = x.at.whereAtMost(a, b).whereAtMost(b, a), x.at.whereUnequal(a, b)
	} else {
		holds, fails = x.at.whereLess(a, b), x.at.whereAtMost(b, a)
	}
	if op == "!=" || op == "<=" || op == ">=" {
		holds, fails = fails, holds
	}
	return x.at.divided(holds, fails)
}

// register returns the value of a variable that is followed, or of a swizzle of one.
func (x *executor) register(lvalue ir.Expr) value {
	if e, ok := lvalue.(*ir.Swizzle); ok {
		return swizzled(e, x.register(e.X))
	}
	v := lvalue.(*ir.VarRef).Var
	held := x.orAnything(x.at.slots[v], v.Type)
	x.at.hold(v, held)
	return held
}

func (x *executor) setRegister(lvalue ir.Expr, v value) {
	if e, ok := lvalue.(*ir.Swizzle); ok {
		x.setRegister(e.X, replaced(e, x.register(e.X), v))
	} else {
		x.at.hold(lvalue.(*ir.VarRef).Var, v)
	}
}

func (x *executor) load(e *ir.Load) value {
	if holder(x.Facts, e.X) != nil {
		return x.register(e.X)
	}
	p := x.place(e.X)
	x.access(e, e.X, p, reading)
	return x.constantAt(p, e)
}

func (x *executor) assign(e *ir.Assign) value {
	result, t := x.expr(e.Y), e.X.Type()
	switch isRegister := holder(x.Facts, e.X) != nil; {
	case !isRegister && e.Op == "":
		x.access(e, e.X, x.place(e.X), writing)
		return result
	case !isRegister:
		x.access(e, e.X, x.place(e.X), reading|writing)
		return value{}
	case e.Op == "":
		x.setRegister(e.X, result)
		return result
	}
	old, via := x.observe(e.X, x.register(e.X)), e.Via
	if types.IsPointer(t) {
		via = t
	}
	result = x.convert(x.operate(e.Op, via, x.convert(old, t, via), via, result, e.Y.Type()), via, t)
	x.setRegister(e.X, result)
	if e.Postfix {
		return old
	}
	return result
}

// place evaluates the address of an lvalue.
func (x *executor) place(e ir.Expr) (p place) {
	switch e := e.(type) {
	case *ir.VarRef:
		p.value = value{known: true, target: e.Var}
	case *ir.Deref:
		p.value = x.expr(e.X)
	case *ir.Member:
		p = x.place(e.X)
		p.value = x.advance(p.value, number(constant(int64(e.Field.Offset))), types.Scalar(types.Long), 1)
	case *ir.Index:
		if types.IsPointer(e.X.Type()) {
			p.value = x.expr(e.X)
			p.value = x.advance(p.value, x.expr(e.Index), e.Index.Type(), strideOf(e.X.Type()))
			break
		}
		p = x.place(e.X)
		index := x.expr(e.Index)
		i, ok := x.exact(index, e.Index.Type())
		p.partial = p.partial || !ok || !(interval{0, int64(e.X.Type().Len) - 1}).holds(x.at.bound(i))
		p.value = x.advance(p.value, index, e.Index.Type(), int64(e.Type().Size()))
	case *ir.Swizzle:
		return x.place(e.X).picked(e)
	case *ir.Lane:
		p = x.place(e.X)
		x.expr(e.Index)
		p.partial, p.known = true, false
	case *ir.Compound, *ir.String:
		x.children(e)
	default:
		x.expr(e)
	}
	p.size = int64(e.Type().Size())
	p.used = interval{0, p.size - 1}
	return p
}

func (x *executor) access(node ir.Node, lvalue ir.Expr, p place, how use) {
	ref, named := analysis.Root(lvalue).(*ir.VarRef)
	if !x.probing && !x.isStopped() && (!named || !x.Facts.InRegister(ref.Var)) {
		x.memory.access(&x.at, node, x.Facts.Storage(lvalue), p, how)
	}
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

// through returns what a built-in does through the pointer that is its i-th argument.
func (x *executor) through(e *ir.Builtin, args []value, i int) (place, use) {
	size := strideOf(e.Args[i].Type())
	p, how := place{value: args[i]}, reading|writing
	switch {
	case e.Class == builtin.VectorLoad || e.Class == builtin.VectorStore:
		p.value, p.partial = x.advance(p.value, args[i-1], e.Args[i-1].Type(), size*int64(e.Stride())), e.Aligned
		size, how = size*int64(e.Width), writing
		if e.Class == builtin.VectorLoad {
			how = reading
		}
	case e.Class == builtin.TwoResults:
		how = writing
	case e.Class == builtin.Atomic && i == 0 && e.Op != builtin.AtomicInit:
		p.partial, how = true, how|atomically
	default:
		p.known = false
	}
	p.size, p.used = size, interval{0, size - 1}
	return p, how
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

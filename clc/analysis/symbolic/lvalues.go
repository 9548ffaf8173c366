package symbolic

import (
	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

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
	return x.constantAt(x.memory.constants[p.target], x.Facts.Storage(e.X), p, e.Type())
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

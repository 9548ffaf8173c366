package lower

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/record"
)

// expr writes e's effects and returns what is left of it.
func (w *walker) expr(e ir.Expr) Value {
	done := Evaluation{e, w.evaluate(e)}
	w.On.Evaluated.Raise(&done)
	return done.Value
}

func (w *walker) operands(exprs ...ir.Expr) []Value {
	all := make([]Value, len(exprs))
	for i, e := range exprs {
		all[i] = w.expr(e)
	}
	return all
}

func (w *walker) evaluate(e ir.Expr) Value {
	switch e := e.(type) {
	case *ir.Const:
		return Value{Code: w.C.Literal(e)}
	case *ir.Load:
		if ref, ok := e.X.(*ir.VarRef); ok && ref.Var.Init != nil && (w.C.Static || ref.Var.Type.Kind == types.Sampler) {
			if ref.Var.Type.IsAggregate() {
				return Value{Code: w.constant(ref.Var.Init)}
			}
			return w.expr(ref.Var.Init)
		}
		return w.memory.Load(w.place(e.X), e)
	case *ir.Addr:
		return w.address(e)
	case *ir.Convert:
		return w.convert(e)
	case *ir.Unary:
		return w.vals.operate(&Operation{Node: e, Type: e.Type(), Exprs: []ir.Expr{e.X}, Operands: w.operands(e.X)}, func(x []Value) Value {
			v := Value{Code: fmt.Sprintf("(%s%s)", e.Op, x[0].Code), Unset: x[0].Unset}
			if e.Op == "~" {
				v.bits = x[0].bits
			}
			return v
		})
	case *ir.Binary:
		return w.binary(e)
	case *ir.Assign:
		return w.assign(e)
	case *ir.Cond:
		return w.conditional(e)
	case *ir.Call:
		return w.call(e)
	case *ir.Builtin:
		return w.library.call(e, w.operands(e.Args...))
	case *ir.Assert:
		a := &Assertion{Assert: e}
		w.On.Assert.Raise(a)
		if e.Returns {
			a.Failed.Do(func() { w.flow.jump(target{}) })
		}
		w.C.If("!("+w.condition(e.Cond)+")", a.Failed.Raise)
		return Value{}
	case *ir.VectorLit:
		return w.vectorLit(e)
	case *ir.Swizzle:
		return w.vals.swizzle(w.expr(e.X), e.X.Type(), e.Lanes)
	case *ir.StmtExpr:
		pos := w.C.Pos
		w.outlasting[e.Body] = true
		w.stmt(e.Body)
		w.C.Pos = pos
		if e.Result == nil {
			return Value{}
		}
		return w.vals.Snapshot(w.expr(e.Result), e.Type())
	case *ir.Member, *ir.Index, *ir.Lane:
		if !ir.IsLvalue(e) {
			return w.memory.Load(w.place(e), e)
		}
	}
	// An lvalue that is named but not read, as in (void)a[i++].
	if ir.IsLvalue(e) {
		return Value{Code: w.place(e).Code}
	}
	w.Fail(e.Pos(), "%s cannot run on the device", ir.Text(e))
	return Value{Code: "0"}
}

func (w *walker) convert(e *ir.Convert) Value {
	from, to := e.X.Type(), e.Type()
	if to.Kind == types.Sampler && from.Kind != types.Sampler {
		return w.objects.sampler(w.static(e.X))
	}
	v := w.expr(e.X)
	switch {
	case to.Kind == types.Void:
		return Value{}
	case types.IsEvent(to) && !types.IsEvent(from):
		return Value{Code: "0"}
	case types.IsPointer(to) && types.IsPointer(from):
		v.Object = w.objects.release(v.Object, e)
		if from.Elem.Space == to.Elem.Space || v.Object == "" {
			return Value{Code: w.C.Cast(v.Code, to), Object: v.Object, Unset: v.Unset}
		}
		v = w.vals.Bind(v, from)
		return Value{Code: w.C.Cast(v.Code, to), Object: moved(v, w.C.Cast(v.Code, to)), Unset: v.Unset}
	case !to.IsNumeric() && !types.IsPointer(to):
		return v
	}
	return w.vals.operate(&Operation{Node: e, Type: to, Exprs: []ir.Expr{e.X}, Operands: []Value{v}}, func(x []Value) Value {
		return w.vals.convertBits(x[0], Value{Code: w.C.Cast(x[0].Code, to), Unset: spread(x[0].Unset, from, to)}, from, to)
	})
}

func (w *walker) binary(e *ir.Binary) Value {
	t := e.Type()
	switch {
	case e.Op == ",":
		return w.operands(e.X, e.Y)[1]
	case (e.Op == "&&" || e.Op == "||") && t.Kind != types.Vector:
		return w.logical(e)
	}
	o := &Operation{Node: e, Op: e.Op, Via: t, Type: t, Exprs: []ir.Expr{e.X, e.Y}, Operands: w.operands(e.X, e.Y)}
	return w.vals.operate(o, func(operands []Value) Value {
		bitwise := w.vals.followsBits(o)
		x, y := operands[0], operands[1]
		v := Value{Code: fmt.Sprintf("(%s %s %s)", x.Code, e.Op, y.Code), Unset: Join(spread(x.Unset, e.X.Type(), t), spread(y.Unset, e.Y.Type(), t))}
		if t.Kind == types.Pointer {
			v.Object = x.Object
		} else if bitwise {
			v = w.vals.operatorBits(o, v)
		}
		return v
	})
}

func (w *walker) logical(e *ir.Binary) Value {
	left := w.condition(e.X)
	right := func() Value {
		v := w.expr(e.Y)
		return Value{Code: "(!!" + v.Code + ")", Unset: v.Unset}
	}
	if e.Op == "&&" {
		return w.choose(left, e.Type(), w.flow.spread[e.Y], right, func() Value { return Value{Code: "0"} })
	}
	return w.choose(left, e.Type(), w.flow.spread[e.Y], func() Value { return Value{Code: "1"} }, right)
}

func (w *walker) conditional(e *ir.Cond) Value {
	if e.Cond.Type().Kind != types.Vector {
		return w.choose(w.condition(e.Cond), e.Type(), w.flow.spread[e.Then] || w.flow.spread[e.Else],
			func() Value { return w.expr(e.Then) }, func() Value { return w.expr(e.Else) })
	}
	parts := w.operands(e.Cond, e.Then, e.Else)
	cond, unset := w.vals.selected(parts[0], e.Cond.Type(), parts[1], parts[2])
	return Value{Code: fmt.Sprintf("(%s ? %s : %s)", cond, parts[1].Code, parts[2].Code), Unset: unset}
}

// choose evaluates one of two arms. It stays an expression if they have no effects.
func (w *walker) choose(cond string, t *types.Type, spread bool, then, otherwise func() Value) Value {
	if spread {
		result := w.vals.fresh(t, companions{types.IsPointer(t), w.vars.marks.flow != nil})
		w.flow.branch(cond, true, func() { w.vals.assign(result, then(), t) }, func() { w.vals.assign(result, otherwise(), t) })
		return result
	}
	var a, b Value
	first, second := w.C.Aside(func() { a = then() }), w.C.Aside(func() { b = otherwise() })
	if len(first) == 0 && len(second) == 0 && companionsOf(a, b) == (companions{}) {
		if t.Kind == types.Void {
			return Value{}
		}
		// A float cannot be the condition of ?: in OpenCL C.
		return Value{Code: fmt.Sprintf("(!%s ? %s : %s)", cond, b.Code, a.Code)}
	}
	result := w.vals.fresh(t, companionsOf(a, b))
	arm := func(lines []emit.Line, v Value) {
		w.C.Paste(lines)
		w.vals.assign(result, v, t)
	}
	w.flow.branch(cond, false, func() { arm(first, a) }, func() { arm(second, b) })
	return result
}

func (w *walker) vectorLit(e *ir.VectorLit) Value {
	parts, unset, lane := w.operands(e.Parts...), "", 0
	for i, part := range parts {
		if part.Unset != "" {
			unset = Join(unset, fmt.Sprintf("cldbg_lanes(%[1]s, (%[1]s & 0xffff) << %d)", w.C.Keep("uint", part.Unset), lane))
		}
		lane += e.Parts[i].Type().Lanes()
	}
	return Value{Code: w.C.Cast(emit.Call("", codes(parts)...), e.Type()), Unset: unset}
}

func (w *walker) assign(e *ir.Assign) Value {
	t, right := e.X.Type().Unqualified(), w.expr(e.Y)
	p := w.place(e.X)
	if e.Op == "" {
		return w.memory.Store(p, right, e)
	}
	if p.register != nil {
		old := w.memory.Load(p, e)
		if !e.Postfix {
			return w.memory.Store(p, w.combine(e, old, right), e)
		}
		old = w.vals.Snapshot(old, t)
		w.memory.Store(p, w.combine(e, old, right), e)
		return old
	}
	if types.IsFloat(t) || types.IsFloat(e.Y.Type()) { // whose arithmetic must stay where it is
		return w.update(e, p, right)
	}
	var result Value
	w.access(p, func() { result = w.update(e, p, right) })
	return result
}

// update does a compound assignment to memory.
func (w *walker) update(e *ir.Assign, p Place, right Value) Value {
	t := e.X.Type().Unqualified()
	old, result := w.vals.fresh(t, companions{unset: p.marked}), w.vals.fresh(t, companions{unset: p.marked || right.Unset != ""})
	w.memory.guarded(Access{Place: p, Node: e, Kind: record.Reads | record.Writes}, result, t, func(p Place) {
		w.memory.read(p, old, e)
		updated := w.combine(e, old, right)
		w.memory.write(p, updated, e)
		if e.Postfix {
			updated = old
		}
		w.vals.assign(result, updated, t)
	})
	return result
}

// combine does the arithmetic of a compound assignment, still as one, so that it fuses as before.
func (w *walker) combine(e *ir.Assign, old, right Value) Value {
	t := e.X.Type().Unqualified()
	o := &Operation{Node: e, Op: e.Op, Via: e.Via, Type: t, Exprs: []ir.Expr{e.X, e.Y}, Operands: []Value{old, right}}
	return w.vals.operate(o, func(operands []Value) Value {
		bitwise := w.vals.followsBits(o) && t.Kind != types.Bool
		x, y := operands[0], operands[1]
		updated := Value{Code: w.C.Temp(t), Object: x.Object}
		if o.Instead == "" {
			w.C.Line("%[1]s = %[2]s; %[1]s %[3]s= %[4]s;", updated.Code, x.Code, e.Op, y.Code)
		} else {
			w.C.Line("%s = %s;", updated.Code, o.Instead)
		}
		updated.Unset = w.C.Keep("uint", Join(Join(x.Unset, spread(y.Unset, e.Y.Type(), t)), o.Unset))
		o.Instead, o.Unset = "", ""
		if bitwise {
			return w.vals.operatorBits(o, updated)
		}
		return updated
	})
}

func (w *walker) address(e *ir.Addr) Value {
	if s, ok := e.X.(*ir.String); ok && e.Decay && !w.objects.tracked {
		return Value{Code: emit.Quote(s.Value)} // the device's printf needs the literal itself
	}
	p := w.place(e.X)
	if e.Decay {
		p.Code += "[0]"
	}
	return Value{Code: "(&" + p.Code + ")", Object: w.objects.confine(p)}
}

func (w *walker) place(e ir.Expr) Place {
	p := w.placeOf(e)
	p.Expr = e
	return p
}

func (w *walker) placeOf(e ir.Expr) Place {
	m := w.memory
	switch e := e.(type) {
	case *ir.VarRef:
		return m.variable(e.Var)
	case *ir.String:
		return m.whole(w.Table.ObjectOf(e))
	case *ir.Compound:
		return w.compound(e)
	case *ir.Deref:
		return m.Deref(e.X, w.expr(e.X))
	case *ir.Member:
		return w.placeOf(e.X).field(e.Field)
	case *ir.Index:
		if types.IsPointer(e.X.Type()) {
			return m.through(e.X, w.expr(e.X), e.Index, w.expr(e.Index))
		}
		return m.indexed(w.placeOf(e.X), Index{Node: e, Array: e.X, Index: e.Index}, w.expr(e.Index))
	case *ir.Lane:
		p := w.placeOf(e.X)
		if p.lanes != nil {
			p = m.spill(m.Load(p, e), e.X.Type())
		}
		p.Code = m.lanesOf(p)
		return m.indexed(p, Index{Node: e, Array: e.X, Index: e.Index}, w.expr(e.Index))
	case *ir.Swizzle:
		if ir.IsLvalue(e) {
			p, lanes := w.placeOf(e.X), slices.Clone(e.Lanes)
			for i, lane := range lanes {
				if p.lanes != nil {
					lanes[i] = append(p.lanes, p.Type.Len)[lane] // .hi of three lanes names a fourth
				}
			}
			p.lanes = lanes
			return p
		}
	}
	return m.spill(w.expr(e), e.Type())
}

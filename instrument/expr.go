package instrument

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// expr prints e's effects and returns what is left of it.
func (g *generator) expr(e ir.Expr) value {
	v := g.evaluate(e)
	if operand := g.captures[e]; operand != nil {
		v = g.capture(operand, v)
	}
	return v
}

func (g *generator) operands(exprs []ir.Expr) []value {
	values := make([]value, len(exprs))
	for i, e := range exprs {
		values[i] = g.expr(e)
	}
	return values
}

func (g *generator) evaluate(e ir.Expr) value {
	switch e := e.(type) {
	case *ir.Const:
		if g.thresholds[e] && !g.static {
			return value{code: g.threshold(e)}
		}
		return value{code: g.names.literal(e)}
	case *ir.Load:
		if ref, ok := e.X.(*ir.VarRef); ok && ref.Var.Init != nil && (g.static || ref.Var.Type.Kind == types.Sampler) {
			if ref.Var.Type.IsAggregate() {
				return value{code: g.constant(ref.Var.Init)}
			}
			return g.expr(ref.Var.Init)
		}
		return g.load(g.place(e.X), e)
	case *ir.Addr:
		return g.address(e)
	case *ir.Convert:
		return g.convert(e)
	case *ir.Unary:
		return g.unary(e)
	case *ir.Binary:
		return g.binary(e)
	case *ir.Assign:
		return g.assign(e)
	case *ir.Cond:
		return g.conditional(e)
	case *ir.Call:
		return g.call(e)
	case *ir.Builtin:
		if !g.probing && analysis.Classify(e) == analysis.Printf {
			return g.devicePrintf(e)
		}
		return g.builtin(e)
	case *ir.Assert:
		g.assert(e)
		return value{}
	case *ir.VectorLit:
		return g.vectorLit(e)
	case *ir.Swizzle:
		return g.swizzle(g.expr(e.X), e.X.Type(), e.Lanes)
	case *ir.StmtExpr:
		pos := g.pos
		g.stmt(e.Body)
		if g.pos = pos; e.Result == nil {
			return value{}
		}
		result := g.expr(e.Result)
		return g.snapshot(result, e.Type())
	case *ir.Member, *ir.Index, *ir.Lane:
		if !ir.IsLvalue(e) {
			return g.load(g.place(e), e)
		}
	}
	// An lvalue that is named but not read, as in (void)a[i++].
	if ir.IsLvalue(e) {
		return value{code: g.place(e).code}
	}
	g.fail(e.Pos(), "%s cannot run on the device", ir.Text(e))
	return value{code: "0"}
}

func (g *generator) convert(e *ir.Convert) value {
	from, to := e.X.Type(), e.Type()
	if to.Kind == types.Sampler && from.Kind != types.Sampler {
		return g.sampler(e.X)
	}
	v := g.expr(e.X)
	switch {
	case to.Kind == types.Void:
		return value{}
	case isEvent(to) && !isEvent(from):
		return value{code: "0"}
	case !to.IsNumeric() && to.Kind != types.Pointer:
		return v
	}
	if from.Kind == types.Pointer && to.Kind == types.Pointer {
		v.object = g.release(v.object, e)
	}
	moves := from.Kind == types.Pointer && to.Kind == types.Pointer && from.Elem.Space != to.Elem.Space && v.object != ""
	if moves {
		v = g.bind(v, from)
	}
	if isFloat(to) && to.Lane().Kind != from.Lane().Kind {
		v = g.forNaNs(v, from)
	}
	converted := value{code: fmt.Sprintf("((%s)%s)", g.names.spell(to), v.code), unset: spread(v.unset, from, to)}
	if moves {
		converted.object = fmt.Sprintf("cldbg_moved(%s, (ulong)%s, (ulong)%s)", v.object, v.code, converted.code)
	} else if to.Kind == types.Pointer {
		converted.object = v.object
	}
	converted = g.convertHoles(v, converted, from, to)
	if to.Lane().Kind == from.Lane().Kind {
		return converted
	}
	return g.tagNaN(e, converted, []ir.Expr{e.X}, []value{v})
}

func (g *generator) unary(e *ir.Unary) value {
	x := g.expr(e.X)
	if isFloat(e.Type()) {
		x = g.forNaNs(x, e.X.Type())
	}
	v := value{code: fmt.Sprintf("(%s%s)", e.Op, x.code), unset: x.unset}
	if e.Op == "~" {
		v.holes = x.holes
	}
	return g.tagNaN(e, v, []ir.Expr{e.X}, []value{x})
}

func (g *generator) binary(e *ir.Binary) value {
	t := e.Type()
	switch {
	case e.Op == ",":
		g.expr(e.X)
		return g.expr(e.Y)
	case (e.Op == "&&" || e.Op == "||") && t.Kind != types.Vector:
		return g.logical(e)
	}
	x, y := g.expr(e.X), g.expr(e.Y)
	if isFloat(t) {
		x, y = g.forNaNs(x, e.X.Type()), g.forNaNs(y, e.Y.Type())
	}
	if g.mayTrap(e.Op, t, e.Y) {
		x = g.bind(x, e.X.Type())
		y = g.safeDivisor(e, e.Op, t, fmt.Sprintf("((%s)%s)", g.names.spell(t), x.code), y, e.Y)
	}
	o := operator{e.Op, t, &x, &y, e.X.Type(), e.Y.Type()}
	bitwise := g.followsOperator(o)
	v := value{
		code:  fmt.Sprintf("(%s %s %s)", x.code, e.Op, y.code),
		unset: join(spread(x.unset, e.X.Type(), t), spread(y.unset, e.Y.Type(), t)),
	}
	if t.Kind == types.Pointer {
		v.object = x.object
	} else if bitwise {
		v = g.operatorHoles(o, v, t)
	}
	return g.tagNaN(e, v, []ir.Expr{e.X, e.Y}, []value{x, y})
}

func (g *generator) logical(e *ir.Binary) value {
	left := g.condition(e.X)
	right := func() value {
		v := g.expr(e.Y)
		return value{code: "(!!" + v.code + ")", unset: v.unset}
	}
	if e.Op == "&&" {
		return g.choose(left, e.Type(), g.isSpread(e.Y), right, func() value { return value{code: "0"} })
	}
	return g.choose(left, e.Type(), g.isSpread(e.Y), func() value { return value{code: "1"} }, right)
}

func (g *generator) conditional(e *ir.Cond) value {
	if e.Cond.Type().Kind != types.Vector {
		return g.choose(g.condition(e.Cond), e.Type(), g.isSpread(e.Then) || g.isSpread(e.Else),
			func() value { return g.expr(e.Then) }, func() value { return g.expr(e.Else) })
	}
	parts := g.operands([]ir.Expr{e.Cond, e.Then, e.Else})
	cond, unset := g.selectUnset(parts[0], e.Cond.Type(), parts[1], parts[2])
	return value{code: fmt.Sprintf("(%s ? %s : %s)", cond, parts[1].code, parts[2].code), unset: unset}
}

// choose evaluates one of two arms. It stays an expression if they have no effects.
func (g *generator) choose(cond string, t *types.Type, spread bool, then, otherwise func() value) value {
	if cond = strings.TrimSpace(cond); spread {
		result := g.newValue(t, t.Kind == types.Pointer, g.unset != nil)
		g.branch(cond, true, func() { g.assignValue(result, then(), t) }, func() { g.assignValue(result, otherwise(), t) })
		return result
	}
	var a, b value
	first := g.aside(func() { a = then() })
	second := g.aside(func() { b = otherwise() })
	if len(first)+len(second) == 0 && a.object+b.object+a.unset+b.unset == "" {
		if t.Kind == types.Void {
			return value{}
		}
		// A float cannot be the condition of ?: in OpenCL C.
		return value{code: fmt.Sprintf("(!%s ? %s : %s)", cond, b.code, a.code)}
	}
	result := g.newValue(t, a.object+b.object != "", a.unset+b.unset != "")
	arm := func(lines []line, v value) func() {
		return func() {
			g.body = append(g.body, lines...)
			g.assignValue(result, v, t)
		}
	}
	g.branch(cond, false, arm(first, a), arm(second, b))
	return result
}

func (g *generator) vectorLit(e *ir.VectorLit) value {
	var codes []string
	unset, lane := "", 0
	for i, part := range g.operands(e.Parts) {
		codes = append(codes, part.code)
		if part.unset != "" {
			kept := g.keep("uint", part.unset)
			unset = join(unset, fmt.Sprintf("cldbg_lanes(%[1]s, (%[1]s & 0xffff) << %d)", kept, lane))
		}
		lane += e.Parts[i].Type().Lanes()
	}
	return value{code: fmt.Sprintf("((%s)(%s))", g.names.spell(e.Type()), strings.Join(codes, ", ")), unset: unset}
}

// swizzle picks lanes of v, a t.
func (g *generator) swizzle(v value, t *types.Type, lanes []int) value {
	var selector strings.Builder
	from := make([]string, len(lanes))
	for i, lane := range lanes {
		fmt.Fprintf(&selector, "%x", min(lane, t.Len-1))
		from[i] = fmt.Sprint(lane)
	}
	return value{code: v.code + ".s" + selector.String(), unset: g.pickUnset(v.unset, from)}
}

func (g *generator) assign(e *ir.Assign) value {
	t := e.X.Type().Unqualified()
	right := g.expr(e.Y)
	p := g.place(e.X)
	if e.Op == "" {
		return g.store(p, right, e)
	}
	if p.register != nil {
		old := g.load(p, e)
		if e.Postfix {
			old = g.snapshot(old, t)
		}
		if updated := g.store(p, g.combine(e, old, right), e); !e.Postfix {
			return updated
		}
		return old
	}
	old := g.newValue(t, false, p.marked)
	result := g.newValue(t, false, p.marked || right.unset != "")
	g.guarded(p, e, accessRead|accessWrite, result, func(p place) {
		g.read(p, old, e)
		updated := g.combine(e, old, right)
		if g.write(p, updated, e); e.Postfix {
			updated = old
		}
		g.assignValue(result, updated, t)
	})
	return result
}

// combine does the arithmetic of a compound assignment, still as one, so that it fuses as before.
func (g *generator) combine(e *ir.Assign, old, right value) value {
	t := e.X.Type().Unqualified()
	if isFloat(t) {
		old, right = g.forNaNs(old, t), g.forNaNs(right, e.Y.Type())
	}
	if g.mayTrap(e.Op, e.Via, e.Y) {
		old = g.bind(old, t)
		right = g.safeDivisor(e, e.Op, e.Via, fmt.Sprintf("((%s)%s)", g.names.spell(e.Via), old.code), right, e.Y)
	}
	o := operator{e.Op, e.Via, &old, &right, t, e.Y.Type()}
	bitwise := g.followsOperator(o) && t.Kind != types.Bool
	updated := value{code: g.temp(t), object: old.object}
	g.emit("%[1]s = %[2]s; %[1]s %[3]s= %[4]s;", updated.code, old.code, e.Op, right.code)
	updated.unset = g.keep("uint", join(old.unset, spread(right.unset, e.Y.Type(), t)))
	if bitwise {
		updated = g.operatorHoles(o, updated, t)
	}
	return g.tagNaN(e, updated, []ir.Expr{e.X, e.Y}, []value{old, right})
}

// laneCodes names each lane of code, which must be cheap to repeat.
func laneCodes(code string, t *types.Type) []string {
	if t.Kind != types.Vector {
		return []string{code}
	}
	lanes := make([]string, t.Len)
	for i := range lanes {
		lanes[i] = fmt.Sprintf("%s.s%x", code, i)
	}
	return lanes
}

// bitsOf returns a scalar's encoding as a ulong.
func (g *generator) bitsOf(code string, t *types.Type) string {
	switch t.Kind {
	case types.Half:
		return "(ulong)__builtin_astype(" + code + ", ushort)"
	case types.Float:
		return "(ulong)as_uint(" + code + ")"
	case types.Double:
		return "as_ulong(" + code + ")"
	}
	return "(ulong)" + code
}

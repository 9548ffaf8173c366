package instrument

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// The probes at points: a trace's events and a query's questions.

// loadQueries makes each of the debugger's expressions a value.
func (p *Plan) loadQueries() {
	load := func(stop Stop) Stop {
		if stop.Cond != nil && ir.IsLvalue(stop.Cond) {
			stop.Cond = &ir.Load{Typed: ir.Typed{T: stop.Cond.Type().Unqualified(), At: stop.Cond.Pos()}, X: stop.Cond}
		}
		return stop
	}
	p.Conditions = slices.Clone(p.Conditions)
	for i, stop := range p.Conditions {
		p.Conditions[i] = load(stop)
	}
	if p.Across != nil {
		across := load(*p.Across)
		p.Across = &across
	}
}

func (g *generator) step(point *Point) {
	if point == nil || !g.probing {
		return
	}
	g.applyEdits(point)
	switch {
	case g.plan.Pass != Query:
		g.recordEvent(&record{kind: Step, point: point, node: point.Node, pos: point.Pos})
	case g.plan.Digest:
		g.digestStep(point)
	case g.plan.Across == nil:
		g.emit("cldbg_stop(c, %d);", point.ID)
		for _, stop := range g.plan.Conditions {
			if stop.Point == point {
				g.ask(g.whenToAsk(stop), stop.Cond, func(v value) { g.emit("c->where = !!%s;", v.code) })
			}
		}
	default:
		arrives := fmt.Sprintf("cldbg_arrive(c, _depth + %d, %d)", g.depth, point.ID)
		if across := g.plan.Across; across.Point != point || across.Cond == nil {
			g.emit("%s;", arrives)
		} else {
			g.ask(arrives, across.Cond, func(v value) {
				g.emit("((__global %s *)c->bulk)[c->item] = %s; c->where |= CLDBG_KNOWN;", g.names.spell(across.Cond.Type()), v.code)
			})
		}
	}
}

func (g *generator) whenToAsk(stop Stop) string {
	const counter, undecided = "uint _visits = 0;", "!c->quiet && !c->muted && !c->where"
	if !stop.Entry {
		return undecided
	}
	if !slices.Contains(g.declarations, counter) {
		g.declarations = append(g.declarations, counter)
	}
	return undecided + " && !_visits++"
}

// ask evaluates one of the debugger's expressions without disturbing the kernel, and gives answer the result if it is known.
func (g *generator) ask(when string, e ir.Expr, answer func(value)) {
	if t := e.Type(); g.facts.Meets(e) {
		g.fail(e.Pos(), "%s waits at a barrier, so it cannot be evaluated in single work-items", ir.Text(e))
		return
	} else if !t.IsNumeric() && (t.Kind != types.Pointer || g.plan.Across != nil) {
		g.fail(e.Pos(), "%s is not a number", ir.Text(e))
		return
	}
	g.nest("if ("+when+")", func() {
		spoiled := g.helper("uint")
		g.emit("%s = c->spoiled; c->spoiled = 0; c->origins = 0; c->quiet++;", spoiled)
		g.thresholds = thresholdsOf(e)
		v := g.bind(g.expr(e), e.Type())
		g.thresholds = nil
		if g.plan.Across == nil && e.Type().Kind == types.Vector {
			v.code = fmt.Sprintf("any(%s != %s)", v.code, g.zero(e.Type()).code)
		}
		g.nest(fmt.Sprintf("if (!c->spoiled && !%s)", cmp.Or(v.unset, "0")), func() { answer(v) })
		g.emit("c->spoiled = %s; c->quiet--;", spoiled)
	})
}

// thresholdsOf returns the numbers that e compares with, which are what a user changes from one question to the next.
func thresholdsOf(e ir.Expr) map[*ir.Const]bool {
	found := map[*ir.Const]bool{}
	var note func(ir.Node)
	note = func(n ir.Node) {
		switch n := n.(type) {
		case *ir.Const:
			found[n] = !n.Builtin && n.Type().IsNumeric() && !isHalf(n.Type())
		case *ir.Convert, *ir.Unary:
			ir.Children(n, note)
		}
	}
	ir.Walk(e, func(n ir.Node) bool {
		if test, ok := n.(*ir.Binary); ok && isComparison(test.Op) && test.X.Type().IsNumeric() {
			ir.Children(test, note)
		}
		return true
	})
	return found
}

func (g *generator) threshold(c *ir.Const) string {
	switch bits := g.parameter(c.Bits); c.Type().Kind {
	case types.Float:
		return "as_float((uint)" + bits + ")"
	case types.Double:
		return "as_double(" + bits + ")"
	default:
		return fmt.Sprintf("((%s)%s)", g.names.spell(c.Type()), bits)
	}
}

func (g *generator) enterCall(point *Point) {
	if point == nil {
		return
	}
	g.passOverlays(g.depth, fmt.Sprint(point.ID))
	g.recordEvent(&record{kind: Call, point: point, node: point.Node, pos: point.Pos})
	if g.plan.Across != nil {
		g.emit("cldbg_enter(c, _depth + %[1]d, %[2]d); c->depth = _depth + %[1]d + 1;", g.depth, point.ID)
	}
}

// enterLoop prints a loop's start, and returns what prints the start of its next iteration.
func (g *generator) enterLoop(point *Point) func() {
	depth := g.depth
	g.depth += 2
	if point == nil {
		return func() {}
	}
	g.recordEvent(&record{kind: LoopStart, point: point, node: point.Node, pos: point.Pos})
	recordNext := func() { g.recordEvent(&record{kind: LoopNext, point: point, node: point.Node, pos: point.Pos}) }
	if g.plan.Across == nil && g.plan.overlayFlags() == 0 {
		return recordNext
	}
	enter := func(depth int, component string) {
		g.passOverlays(depth, component)
		if g.plan.Across != nil {
			g.emit("cldbg_enter(c, _depth + %d, %s);", depth, component)
		}
	}
	iteration := g.helper("uint")
	g.emit("%s = 0;", iteration)
	enter(depth, fmt.Sprint(point.ID))
	enter(depth+1, iteration)
	return func() {
		recordNext()
		g.emit("%s++;", iteration)
		enter(depth+1, iteration)
	}
}

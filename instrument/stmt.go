package instrument

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// target is where a jump goes: to a label or case, out of a loop or switch, or with no node out of the function.
type target struct {
	node ir.Node
	next bool // a loop's next iteration
}

func (g *generator) stmt(s ir.Stmt) {
	if s == nil {
		return
	}
	g.pos = s.Info().Pos
	switch s := s.(type) {
	case *ir.Case:
		g.caseLabel(s)
	case *ir.Label:
		g.placed[s] = true
		g.label(target{node: s})
		g.land(target{node: s})
	}
	g.step(g.table.points[pointKey{s, StepPoint}])
	switch s := s.(type) {
	case *ir.Block:
		g.block(s)
	case *ir.Decl:
		for _, v := range s.Vars {
			g.declare(v)
		}
	case *ir.ExprStmt:
		g.expr(s.X)
	case *ir.If:
		var otherwise func()
		if s.Else != nil {
			otherwise = func() { g.stmt(s.Else) }
		}
		g.branch(g.condition(s.Cond), g.isSpread(s.Then) || g.isSpread(s.Else), func() { g.stmt(s.Then) }, otherwise)
	case *ir.Loop:
		g.loop(s)
	case *ir.Switch:
		g.switchStmt(s)
	case *ir.Case:
		g.stmt(s.Body)
	case *ir.Label:
		g.stmt(s.Body)
	case *ir.Jump:
		g.jumpStmt(s)
	case *ir.Return:
		if s.X != nil {
			g.assignValue(g.result, g.expr(s.X), g.fn.Result)
		}
		g.noteReturn(s)
		g.jump(target{})
	case *ir.Asm:
		g.asm(s)
	}
}

func (g *generator) block(b *ir.Block) {
	body := func() { g.statements(b) }
	if b == g.fn.Body {
		body()
		return
	}
	if pragmas := pragmasOf(b); len(pragmas) > 0 && !g.isSpread(b) {
		g.nest("", func() {
			g.raw("%s", strings.Join(pragmas, "\n"))
			body()
		})
	} else {
		body()
	}
	g.step(g.table.points[pointKey{b, endPoint}])
}

func pragmasOf(b *ir.Block) (pragmas []string) {
	for _, s := range b.List {
		if pragma, ok := s.(*ir.Pragma); ok {
			pragmas = append(pragmas, "#pragma "+pragma.Text)
		}
	}
	return pragmas
}

// condition evaluates something that decides the flow of control.
func (g *generator) condition(e ir.Expr) string {
	v := g.expr(e)
	g.use(v.unset, e, "the condition")
	return v.code
}

// branch prints an if statement; spread says that an arm needs the whole group.
func (g *generator) branch(cond string, spread bool, then, otherwise func()) {
	if spread {
		g.spreadBranch(cond, then, otherwise)
		return
	}
	g.emit("if (%s) {", cond)
	then()
	if otherwise != nil {
		g.raw("} else {")
		otherwise()
	}
	g.raw("}")
}

func (g *generator) switchStmt(s *ir.Switch) {
	head := fmt.Sprintf("switch (%s)", g.condition(s.Tag))
	g.unsetBypassed(s)
	if g.isSpread(s.Body) {
		g.spreadSwitch(s, head)
	} else {
		g.nest(head, func() { g.stmt(s.Body) })
	}
	g.land(target{node: s})
}

func (g *generator) caseLabel(c *ir.Case) {
	if g.stepwise.cases[c] {
		g.land(target{node: c})
	} else {
		g.emit("%s: ;", caseHead(c))
	}
}

func caseHead(c *ir.Case) string {
	switch {
	case c.Default:
		return "default"
	case c.Low != c.High:
		return fmt.Sprintf("case %#xul ... %#xul", uint64(c.Low), uint64(c.High))
	case c.Low >= 0:
		return fmt.Sprintf("case %d", c.Low)
	}
	return fmt.Sprintf("case %d - 1", c.Low+1)
}

func (g *generator) jumpStmt(s *ir.Jump) {
	to := target{node: s.Target, next: s.Continue}
	g.unsetBypassed(s)
	if g.probing && g.placed[s.Target] {
		fuel := g.fuelFor(s)
		g.nest(fmt.Sprintf("if (!%s)", g.spend(s, fuel, 1, "c->budget")), func() { g.jump(to) })
		return
	}
	g.jump(to)
}

// label names a target, which land then prints.
func (g *generator) label(to target) string {
	if g.labels[to] == "" {
		if g.waitsFor(to) {
			g.labels[to] = g.newTag()
		} else {
			g.labels[to] = g.fresh("l")
		}
	}
	return g.labels[to]
}

func (g *generator) jump(to target) {
	if g.waitsFor(to) {
		g.wait(g.label(to))
	} else {
		g.emit("goto %s;", g.label(to))
	}
}

// land prints the place that jumps to a target reach, if there are any.
func (g *generator) land(to target) {
	switch label := g.labels[to]; {
	case label == "":
	case g.waitsFor(to):
		g.resume(label)
	default:
		g.emit("%s: ;", label)
	}
}

// declare runs a variable's declaration.
func (g *generator) declare(v *ir.Var) {
	if v.Static || v.Type.Space != types.Private {
		return
	}
	o := g.table.objects[v]
	g.recordEvent(&record{kind: Declare, node: v, pos: v.Pos, object: o})
	g.unsetAll(o)
	switch {
	case v.Init == nil:
	case v.Type.Kind == types.Sampler:
		g.recordAccess(Store, g.variable(v), g.expr(v.Init), v)
	default:
		g.initialize(g.variable(v), v.Init, v)
	}
}

// initialize gives a private object its first value: the constants of a list at once, then the rest in order.
func (g *generator) initialize(p place, init ir.Expr, node ir.Node) {
	_, isList := init.(*ir.InitList)
	if !isList && p.t.Kind != types.Array {
		g.store(p, g.expr(init), node)
		return
	}
	g.emit("{ struct _all { %s; } _all = {%s}; *(__private struct _all *)&%s = _all; }",
		g.names.declare(p.t.Unqualified(), "all"), g.constant(init), p.code)
	g.stored(g.located(p), value{code: p.code}, node)
	g.initializeRest(p, init, node)
}

func (g *generator) initializeRest(p place, init ir.Expr, node ir.Node) {
	list, isList := init.(*ir.InitList)
	if !isList {
		if !isConstant(init) {
			g.store(p, g.expr(init), node)
		}
		return
	}
	for _, elem := range list.Elems {
		if p.t.Kind == types.Array {
			g.initializeRest(p.part(fmt.Sprintf("[%d]", elem.Index), p.t.Elem, elem.Index*p.t.Elem.Size()), elem.Value, node)
		} else {
			g.initializeRest(p.field(p.t.Record.Fields[elem.Index]), elem.Value, node)
		}
	}
}

// constant prints an initialiser. Inside a function it leaves out the parts that are not constant.
func (g *generator) constant(init ir.Expr) string {
	switch init := init.(type) {
	case *ir.String:
		return quote(init.Value)
	case *ir.Load:
		if literal, ok := init.X.(*ir.Compound); ok {
			return g.constant(literal.Init)
		}
	case *ir.InitList:
		var parts []string
		for _, elem := range init.Elems {
			if _, nested := elem.Value.(*ir.InitList); !g.static && !nested && !isConstant(elem.Value) {
				continue
			}
			designator := ""
			if r := init.Type().Record; r != nil {
				designator = "." + fieldName(r.Fields[elem.Index]) + " = "
			} else if elem.Index != len(parts) {
				designator = fmt.Sprintf("[%d] = ", elem.Index)
			}
			parts = append(parts, designator+g.constant(elem.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return g.staticCode(init)
}

// staticCode prints a constant expression.
func (g *generator) staticCode(e ir.Expr) string {
	defer func(was bool) { g.static = was }(g.static)
	g.static = true
	return g.expr(e).code
}

func isConstant(e ir.Expr) bool {
	constant := true
	ir.Walk(e, func(n ir.Node) bool {
		switch n := n.(type) {
		case *ir.Const, *ir.String, *ir.Unary, *ir.VectorLit, *ir.Convert:
		case *ir.Binary:
			constant = constant && n.Op != "/" && n.Op != "%"
		default:
			constant = false
		}
		return constant
	})
	return constant
}

// asm passes inline assembly through, with its outputs stored as any other value.
func (g *generator) asm(s *ir.Asm) {
	var outputs, inputs []string
	var stores []func()
	for _, out := range s.Outputs {
		p, t := g.place(out.X), out.X.Type()
		held := g.newValue(t, false, false)
		if strings.Contains(out.Constraint, "+") {
			g.assignValue(held, g.load(p, out.X), t)
		}
		outputs = append(outputs, fmt.Sprintf("%s(%s)", out.Constraint, held.code))
		stores = append(stores, func() { g.store(p, held, out.X) })
	}
	for _, in := range s.Inputs {
		inputs = append(inputs, fmt.Sprintf("%s(%s)", in.Constraint, g.expr(in.X).code))
	}
	text := s.Template
	if len(outputs)+len(inputs)+len(s.Clobbers) > 0 || strings.Contains(text, "%%") {
		text += " : " + strings.Join(outputs, ", ") + " : " + strings.Join(inputs, ", ")
	}
	if len(s.Clobbers) > 0 {
		text += " : " + strings.Join(s.Clobbers, ", ")
	}
	if s.Volatile {
		g.emit("__asm__ volatile(%s);", text)
	} else {
		g.emit("__asm__(%s);", text)
	}
	for _, store := range stores {
		store()
	}
}

// spot numbers a position for a fault's payload, from 1.
func (g *generator) spot(pos diag.Pos) int {
	g.spots = append(g.spots, pos)
	return len(g.spots)
}

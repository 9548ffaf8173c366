package instrument

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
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
		g.nest(fmt.Sprintf("if (!%s)", g.spend(s, fuel, "1", "c->budget")), func() { g.jump(to) })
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

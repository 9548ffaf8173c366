package instrument

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/device"
)

// A barrier that only part of a group reaches gives wrong results or a crash.
// Where analysis cannot rule that out, the group runs in lockstep: every
// work-item passes through every statement that holds a barrier, and one whose
// own path goes elsewhere is switched off until it comes to the label that it
// is waiting for. Each barrier then counts who is on, which finds exactly the
// real divergences and never executes one.

// stepwise is a function's state in lockstep.
type stepwise struct {
	on       bool
	spread   map[ir.Node]bool // what the whole group passes through
	cases    map[*ir.Case]bool
	rewinds  map[*ir.Block][]rewind
	guarded  bool   // inside "if (!c->off) {"
	guardEnd string // the label at its end, once a jump needs it
}

func (g *generator) planLockstep() {
	if !g.lockstep || !g.facts.Meets(g.fn) {
		return
	}
	s := &g.stepwise
	*s = stepwise{on: true, spread: map[ir.Node]bool{}, cases: map[*ir.Case]bool{}, rewinds: map[*ir.Block][]rewind{}}
	var mark func(n ir.Node) bool
	grew := true
	mark = func(n ir.Node) bool {
		c, _ := n.(*ir.Case)
		spread := g.facts.Meets(n) || s.spread[n] || s.cases[c]
		ir.Children(n, func(child ir.Node) { spread = mark(child) || spread })
		if sw, ok := n.(*ir.Switch); ok && s.spread[sw.Body] {
			for _, c := range sw.Cases {
				grew, s.cases[c] = grew || !s.cases[c], true
			}
		}
		if spread {
			s.spread[n] = true
		}
		return spread
	}
	// A goto that passes nothing spread stays a goto.
	spans := gotoSpans(g.fn.Body)
	for grew {
		grew = false
		mark(g.fn.Body)
		for _, span := range spans {
			if !s.spread[span.label] && slices.ContainsFunc(span.block.List[span.first:span.last+1], func(n ir.Stmt) bool { return s.spread[n] }) {
				grew, s.spread[span.label] = true, true
			}
		}
	}
	for _, span := range spans {
		if span.backward && s.spread[span.label] {
			s.rewinds[span.block] = addRewind(s.rewinds[span.block], rewind{span.first, span.last, []*ir.Label{span.label}})
		}
	}
}

func (g *generator) isSpread(n ir.Node) bool { return g.stepwise.spread[n] }

// waitsFor reports whether a jump to a target switches the work-item off instead.
func (g *generator) waitsFor(to target) bool {
	switch node := to.node.(type) {
	case nil:
		return g.stepwise.on
	case *ir.Switch:
		return g.isSpread(node.Body)
	}
	return g.isSpread(to.node)
}

func (g *generator) openGuard() {
	if s := &g.stepwise; s.on && !s.guarded {
		s.guarded = true
		g.raw("if (!c->off) {")
	}
}

func (g *generator) closeGuard() {
	s := &g.stepwise
	if s.guardEnd != "" {
		g.raw("%s: ;", s.guardEnd)
	}
	if s.guarded {
		g.raw("}")
	}
	s.guarded, s.guardEnd = false, ""
}

// everyone prints a line that the work-items which are off run too.
func (g *generator) everyone(format string, args ...any) {
	g.closeGuard()
	g.raw(format, args...)
}

func (g *generator) newTag() string {
	g.tags++
	return fmt.Sprint(g.tags)
}

// wait switches the work-item off until it reaches a tag.
func (g *generator) wait(tag string) {
	g.openGuard()
	if g.stepwise.guardEnd == "" {
		g.stepwise.guardEnd = g.fresh("g")
	}
	g.emit("c->off = %s; c->why = %d; goto %s;", tag, g.spot(g.pos), g.stepwise.guardEnd)
}

func (g *generator) resume(tag string) { g.everyone("if (c->off == %s) c->off = 0;", tag) }

func (g *generator) spreadBranch(cond string, then, otherwise func()) {
	skip, pos := g.newTag(), g.pos
	g.nest(fmt.Sprintf("if (!(%s))", cond), func() { g.wait(skip) })
	then()
	if otherwise == nil {
		g.resume(skip)
		return
	}
	end := g.newTag()
	g.pos = pos
	g.wait(end)
	g.resume(skip)
	otherwise()
	g.resume(end)
}

func (g *generator) spreadSwitch(s *ir.Switch, head string) {
	g.nest(head, func() {
		for _, c := range s.Cases {
			g.emit("%s:", caseHead(c))
			g.jump(target{node: c})
		}
	})
	g.jump(target{node: s})
	g.stmt(s.Body)
}

// anyoneIn prints a vote that leaves a loop unless some work-item is on, or waits for a label inside it.
func (g *generator) anyoneIn(body ir.Stmt) {
	ballot := []string{"!c->off"}
	ir.Walk(body, func(n ir.Node) bool {
		_, isLabel := n.(*ir.Label)
		if c, _ := n.(*ir.Case); isLabel && g.isSpread(n) || g.stepwise.cases[c] {
			ballot = append(ballot, "c->off == "+g.label(target{node: n}))
		}
		return g.isSpread(n)
	})
	g.everyone("if (!cldbg_vote(c, %s)) break;", strings.Join(ballot, " || "))
}

// endSpreadLoop brings the group together before it goes round again. Otherwise the
// optimiser gives those that are off a back edge of their own, which PoCL miscompiles.
func (g *generator) endSpreadLoop() {
	if g.closeGuard(); g.plan.Device.Has(device.SplitBackEdges) {
		g.raw("barrier(CLK_LOCAL_MEM_FENCE);")
	}
}

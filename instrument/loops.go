package instrument

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/diag"
)

// Every run ends because each iteration spends fuel. Loops that the whole group
// runs together have fuel of their own, so that the group also leaves together.

const (
	ownFuel   = "c->fuel"
	groupFuel = "c->group_fuel"
	// A counted loop this short runs unchecked, so that it can still be unrolled. Whatever loop is around it pays.
	maxFreeWeight = 1 << 20
	// A trace goes round an endless loop this often, for the user to step through.
	tracedRounds = 256
)

func (g *generator) loop(s *ir.Loop) {
	g.stmt(s.Init)
	g.pos = s.Pos
	g.apart(s, func() { g.iterate(s) })
}

func (g *generator) iterate(s *ir.Loop) {
	point, exit, spread := g.table.points[pointKey{s, LoopPoint}], target{node: s}, g.isSpread(s)
	nextIteration := g.enterLoop(point)
	spent, checkRepeat := g.fuelCheck(s)
	leaveIf := func(cond string) { g.nest("if ("+cond+")", func() { g.jump(exit) }) }
	// PoCL copies all that follows a barrier's loop once for each of its exits, so the test also checks the fuel.
	orSpent := ""
	if spent != "" && s.Cond != nil && !spread {
		orSpent, spent = " | "+spent, ""
	}
	test := func() {
		if s.Cond != nil {
			g.pos = s.Cond.Pos()
		}
		if g.step(g.table.points[pointKey{s, testPoint}]); s.Cond != nil {
			leaveIf("!(" + g.condition(s.Cond) + ")" + orSpent)
		}
	}

	if spread {
		g.everyone("for (;;) {")
	} else {
		// Unrolling changes no result, and probes would make it slow to build.
		if s.Unroll != "" && !g.probing {
			g.raw("#pragma %s", s.Unroll)
		}
		g.emit("for (;;) {")
	}
	if spent != "" {
		leaveIf(spent)
	}
	checkRepeat()
	if !s.TestsLast {
		test()
	}
	if spread {
		g.anyoneIn(s.Body)
	}
	g.stmt(s.Body)
	g.land(target{node: s, next: true})
	// A loop of at most one round is a branch to PoCL, whose arm must end with the group together.
	if g.suffers(device.SkippedBarriers) && !spread && g.facts.Meets(s.Body) && !endsWithBarrier(s.Body) {
		g.emit("barrier(CLK_LOCAL_MEM_FENCE);")
	}
	if s.TestsLast {
		test()
	}
	if s.Post != nil {
		g.pos = s.Post.Pos()
		g.step(g.table.points[pointKey{s.Post, StepPoint}])
		g.expr(s.Post)
	}
	nextIteration()
	if spread {
		g.endSpreadLoop()
	}
	g.raw("}")
	g.depth -= 2
	g.land(exit)
}

func endsWithBarrier(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Block:
		return len(s.List) > 0 && endsWithBarrier(s.List[len(s.List)-1])
	case *ir.ExprStmt:
		call, ok := s.X.(*ir.Builtin)
		return ok && analysis.Classify(call) == analysis.Barrier
	}
	return false
}

func (g *generator) fuelFor(n ir.Node) string {
	if g.uniform != nil && !g.lockstep && g.uniform.Divider(n) == nil {
		return groupFuel
	}
	return ownFuel
}

// fuelCheck prints what a loop needs before it. It returns the code that pays for an
// iteration, if any, and what prints the search for a repeat at the top of each.
func (g *generator) fuelCheck(s *ir.Loop) (spent string, checkRepeat func()) {
	if !g.probing || g.isFree(s) {
		return "", func() {}
	}
	fuel, onEntry := g.fuelFor(s), "0"
	if g.detailed() || g.plan.Pass == Trace {
		onEntry = g.helper("long")
		g.emit("%s = %s;", onEntry, fuel)
	}
	cost := "1"
	if weight := g.iterationWeight(s); weight > 1 {
		cost = g.parameter(uint64(weight))
	}
	return g.spend(s, fuel, cost, onEntry), g.repeatCheck(s, fuel)
}

func (g *generator) spend(s ir.Stmt, fuel, cost, onEntry string) string {
	g.hasFuel = true
	return fmt.Sprintf("cldbg_spent(c, &%s, %s, %s, %d)", fuel, cost, onEntry, g.loopSite(s))
}

func (g *generator) loopSite(s ir.Stmt) int {
	var state []*ir.Var
	if loop, ok := s.(*ir.Loop); ok && g.plan.Detail&SuspectLoop != 0 {
		state, _ = analysis.LoopState(g.facts, loop)
	}
	return g.site(diag.EndlessLoop, s, "", func(d detail) description {
		if d.b == 0 {
			return description{message: "this loop is still running"}
		}
		names := make([]string, len(state))
		for i, v := range state {
			names[i] = v.Name
		}
		if len(names) == 0 {
			return description{message: "this loop never ends: nothing that it tests can change"}
		}
		return description{message: "this loop never ends: it comes back with the same " + strings.Join(names, ", ")}
	})
}

// isFree reports whether a loop is known to end soon.
func (g *generator) isFree(s *ir.Loop) bool {
	trips, counted := g.ranges.Trips(s)
	return counted && g.plan.Pass != Trace && trips <= maxFreeWeight/g.iterationWeight(s)
}

func (g *generator) iterationWeight(s *ir.Loop) int64 {
	return 1 + g.weight(s.Cond) + g.weight(s.Body) + g.weight(s.Post)
}

// weight bounds the unchecked iterations that running n may take.
func (g *generator) weight(n ir.Node) (total int64) {
	ir.Walk(n, func(n ir.Node) bool {
		weight, known := g.weights[n]
		switch n := n.(type) {
		case *ir.Loop:
			if trips, _ := g.ranges.Trips(n); !known && g.isFree(n) {
				weight = g.iterationWeight(n) * trips
			}
		case *ir.Call:
			if weight, known = g.weights[n.Func]; !known && n.Func.Body != nil {
				weight = g.weight(n.Func.Body)
			}
			g.weights[n.Func], total = weight, min(total+weight, maxFreeWeight)
			return true
		default:
			return true
		}
		g.weights[n], total = weight, min(total+weight, maxFreeWeight)
		return false
	})
	return total
}

// repeatCheck proves a loop endless by Brent's method: it compares the loop's
// state with the one saved at the last power of two.
func (g *generator) repeatCheck(s *ir.Loop, fuel string) func() {
	if g.plan.Detail&SuspectLoop == 0 {
		return func() {}
	}
	state, ok := analysis.LoopState(g.facts, s)
	varies := func(v *ir.Var) bool { return g.uniform.Varies(&ir.Load{X: &ir.VarRef{Var: v}}) }
	if !ok || fuel == groupFuel && slices.ContainsFunc(state, varies) {
		return func() {}
	}
	count := g.helper("ulong")
	g.emit("%s = 0;", count)
	return func() {
		same, saves := []string{count + "++"}, []string{}
		if g.tracing() {
			same[0] += fmt.Sprintf(" >= %d", tracedRounds)
		}
		for _, v := range state {
			for _, lane := range laneCodes(g.nameOf(v), v.Type) {
				now, saved := g.bitsOf(lane, v.Type.Lane()), g.helper("ulong")
				same, saves = append(same, saved+" == "+now), append(saves, saved+" = "+now+";")
			}
		}
		g.nest(fmt.Sprintf("if (%s)", strings.Join(same, " && ")), func() {
			g.emit("cldbg_repeats(c, %d);", g.loopSite(s))
			g.jump(target{node: s})
		})
		g.emit("if (popcount(%s) == 1) { %s }", count, strings.Join(saves, " "))
	}
}

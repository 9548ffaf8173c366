package symbolic

import (
	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

const (
	maxUnrolledNodes = 1 << 14 // of a loop that counts, and tiles
	maxTinyNodes     = 1 << 10 // of one that counts, and only wanders
	maxBlindRounds   = 64      // of one that does not count, such as by halves
	assumedTrips     = 8       // of an inner loop, where the text does not tell
)

// A loopPlan is what the text of a loop says.
type loopPlan struct {
	changed []*ir.Var    // all that it assigns or declares
	steps   []*ir.Assign // such as i += 2, which are in each round, and are the only change to their variable
	size    int64        // of a round, in nodes, if all loops in it were unrolled
	tiles   bool         // it has a barrier, or accesses memory whose every byte is followed
	wanders bool         // it changes an outer variable by other than a step
}

// A planner reads each loop once, to say whether it has counters and is worth unrolling.
type planner struct {
	Launch
	*effort
	tiled map[ir.Node]bool // the accesses to memory whose every byte is followed
	plans map[*ir.Loop]*loopPlan
}

func (p *planner) planOf(loop *ir.Loop) *loopPlan {
	if plan := p.plans[loop]; plan != nil {
		return plan
	}
	plan, changes := &loopPlan{tiles: p.Facts.Meets(loop)}, map[*ir.Var]int{}
	p.plans[loop] = plan
	outer := map[*ir.Var]bool{}
	change := func(v *ir.Var, assigns bool) {
		if v != nil && changes[v] == 0 {
			plan.changed = append(plan.changed, v)
			if assigns { // and does not declare it first
				outer[v] = true
			}
		}
		changes[v]++
	}
	for _, part := range []ir.Node{loop.Cond, loop.Body, loop.Post} {
		p.measure(part, plan)
		ir.Walk(part, func(n ir.Node) bool {
			switch n := n.(type) {
			case *ir.Assign:
				change(holder(p.Facts, n.X), true)
			case *ir.Decl:
				for _, v := range n.Vars {
					change(v, false)
				}
			}
			return true
		})
	}
	for _, step := range analysis.EveryRound(loop) {
		v := followed(p.Facts, step.X)
		counts := v != nil && (types.IsPointer(v.Type) || v.Type.Kind != types.Bool && step.Via != nil && isInteger(step.Via))
		if counts && changes[v] == 1 && (step.Op == "+" || step.Op == "-") && isPure(step.Y) {
			plan.steps = append(plan.steps, step)
			delete(outer, v)
		}
	}
	plan.wanders = len(outer) > 0
	return plan
}

// measure adds some code, and all that it calls, to a plan.
func (p *planner) measure(code ir.Node, plan *loopPlan) {
	ir.Walk(code, func(n ir.Node) bool {
		const walkEffort = 16
		p.spend(walkEffort)
		plan.size, plan.tiles = min(plan.size+1, maxUnrolledNodes+1), plan.tiles || p.tiled[n]
		switch n := n.(type) {
		case *ir.Call:
			p.measure(n.Func.Body, plan)
		case *ir.Loop:
			p.measure(n.Init, plan)
			inner := p.planOf(n)
			trips, known := p.Ranges.Trips(n)
			if !known {
				trips = assumedTrips
			}
			if !inner.isWorthUnrolling(trips) {
				trips = 1
			}
			plan.size, plan.tiles = plan.size+trips*inner.size, plan.tiles || inner.tiles
			return false
		}
		return !p.isSpent()
	})
}

func (p *loopPlan) isWorthUnrolling(trips int64) bool {
	size := max(p.size, 1)
	return p.tiles && trips <= maxUnrolledNodes/size || p.wanders && trips <= maxTinyNodes/size
}

// isPure reports whether an expression can be evaluated out of turn.
func isPure(e ir.Expr) bool {
	return !ir.Contains[*ir.Call](e) && !ir.Contains[*ir.StmtExpr](e) && !ir.Contains[*ir.Assign](e)
}

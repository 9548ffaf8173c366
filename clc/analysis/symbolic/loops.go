package symbolic

import (
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// A counter is a variable that each round moves by the same amount.
type counter struct {
	v     *ir.Var
	first value
	step  int64
}

func (c counter) after(rounds linear) value {
	if !rounds.canScale(c.step) {
		return value{target: c.first.target}
	}
	v := number(c.first.add(c.step, rounds))
	v.target = c.first.target
	return v
}

// anyRound returns a copy of the current path, without the values that a loop changes.
func (x *executor) anyRound(plan *loopPlan) path {
	p := x.at.fork()
	for _, v := range plan.changed {
		p.take(v)
	}
	return p
}

// count returns a loop's counters from here on, and the most rounds that its test leaves to them, if it bounds that.
func (x *executor) count(loop *ir.Loop) (counters []counter, trips int64, bounded bool) {
	entry, plan := x.at, x.planner.planOf(loop)
	x.at, x.probing = x.anyRound(plan), true
	defer func() { x.at, x.probing = entry, false }()
	for _, step := range plan.steps {
		v := followed(x.Facts, step.X)
		by, ok := x.exact(x.expr(step.Y), step.Y.Type())
		if step.Op == "-" {
			by = by.times(-1)
		}
		if types.IsPointer(v.Type) {
			ok, by = ok && by.canScale(strideOf(v.Type)), by.times(strideOf(v.Type))
		}
		if ok && by.isConstant() && entry.slots[v].known {
			counters = append(counters, counter{v, entry.slots[v], by.base})
		}
	}
	if !loop.TestsLast {
		trips, bounded = x.limit(loop.Cond, counters)
	}
	return counters, trips, bounded
}

// limit bounds the rounds for which a condition holds, if it includes a test such as i < n, and i cannot wrap before that fails.
func (x *executor) limit(cond ir.Expr, counters []counter) (trips int64, bounded bool) {
	test, _ := cond.(*ir.Binary)
	if test != nil && test.Op == "&&" {
		trips, bounded = x.limit(test.X, counters)
		if !bounded {
			return x.limit(test.Y, counters)
		}
		return trips, true
	}
	if test == nil || !isInteger(test.X.Type()) || !isPure(test.Y) {
		return 0, false
	}
	tested := test.X
	if widened, ok := tested.(*ir.Convert); ok {
		tested = widened.X
	}
	load, _ := tested.(*ir.Load)
	i := slices.IndexFunc(counters, func(c counter) bool { return load != nil && c.v == followed(x.Facts, load.X) && isInteger(c.v.Type) })
	direction := map[ir.Op]int64{"<": 1, "<=": 1, ">": -1, ">=": -1}[test.Op]
	if i < 0 || direction*counters[i].step <= 0 {
		return 0, false
	}
	c := counters[i]
	last, ok := x.exact(x.expr(test.Y), test.Y.Type())
	if test.Op == "<" || test.Op == ">" {
		last = last.minus(constant(direction))
	}
	gap := x.at.bound(last.minus(c.first.linear).times(direction)).hi
	trips = max(floorDiv(gap, direction*c.step)+1, 0)
	all := c.after(x.anyOf(interval{0, trips}))
	return trips, ok && x.fits(all, c.v.Type) && x.fits(all, test.X.Type())
}

func (x *executor) loop(loop *ir.Loop) {
	x.stmt(loop.Init)
	if x.isStopped() {
		return
	}
	var rounds int64
	before := x.rounds
	_, trips, bounded := x.count(loop)
	if !bounded {
		trips = maxBlindRounds
	}
	// A loop that spends fuel may end at any of its tests. One that counts is first taken to need none.
	var tests []path
	mayBeMetered := !bounded || x.metered[loop]
	mayEnd := func() {
		if mayBeMetered {
			tests = append(tests, x.at.fork())
		}
	}
	for goOn := !bounded || x.planner.planOf(loop).isWorthUnrolling(trips); goOn && rounds <= trips && !x.isStopped(); rounds++ {
		goOn = x.round(loop, mayEnd) || bounded
	}
	facts := loopFacts{metered: true}
	switch {
	case !x.isStopped():
		facts = x.sumUp(loop)
	case !x.metered[loop] && x.rounds-before <= MaxUnmetered:
		facts, tests = loopFacts{unrolled: true}, nil
	}
	facts.unrolled = facts.unrolled || rounds > 0 && !mayBeMetered
	earlier := x.proof.loops[loop]
	x.proof.loops[loop] = loopFacts{
		max(earlier.trips, rounds+facts.trips), earlier.unbounded || facts.unbounded, earlier.unrolled || facts.unrolled, earlier.metered || facts.metered,
	}
	for _, p := range tests {
		x.jump(p, landing{node: loop})
	}
	x.land(landing{node: loop})
	if decl, ok := loop.Init.(*ir.Decl); ok {
		x.forget(decl.Vars)
	}
}

// round runs one iteration, and calls mayEnd wherever fuel may run out. It reports whether it knows which lanes go on.
func (x *executor) round(loop *ir.Loop, mayEnd func()) (decided bool) {
	exit := landing{node: loop}
	test := func() {
		if loop.Cond == nil || x.isStopped() {
			return
		}
		lanes := len(x.at.active)
		yes, no := x.split(loop.Cond)
		x.at, decided = yes, len(yes.active)+len(no.active) == lanes
		x.jump(no, exit)
		mayEnd()
	}
	x.rounds++
	mayEnd()
	if !loop.TestsLast {
		test()
	}
	x.stmt(loop.Body)
	x.land(landing{loop, true})
	if loop.TestsLast {
		test()
	}
	if loop.Post != nil {
		x.expr(loop.Post)
	}
	if loop.Cond == nil {
		left := x.jumps[exit].active
		return len(left.union(x.at.active)) == len(left)+len(x.at.active)
	}
	return decided
}

// sumUp runs one round that stands for all that are left. With a barrier it takes two, since the end of one runs beside the start of the next.
func (x *executor) sumUp(loop *ir.Loop) loopFacts {
	counters, trips, bounded := x.count(loop)
	top, before, copies := x.anyRound(x.planner.planOf(loop)), x.rounds, 1
	if x.Facts.Meets(loop) {
		copies = 2
	}
	first := len(x.memory.races.all)
	for range copies {
		open := x.at.open
		x.at = top.fork()
		x.at.open = open
		var done linear
		if bounded {
			done = x.anyOf(interval{0, trips})
			for _, c := range counters {
				x.at.hold(c.v, c.after(done))
			}
		}
		tested := false
		x.round(loop, func() {
			x.jump(x.at.fork(), landing{node: loop})
			if bounded && tested {
				x.at = x.at.within(x.at.whereLess(done, constant(trips)))
			}
			tested = true
		})
	}
	// Who returns from a round has been through all of the rounds before. Those who break out join x.at, which knows that.
	if returned, ok := x.jumps[landing{node: x.fn}]; ok && copies == 1 {
		returned.beside(x.memory.races.all[first:])
		x.jumps[landing{node: x.fn}] = returned
	}
	if !bounded {
		trips, bounded = x.Ranges.Trips(loop)
	}
	if each := (x.rounds - before) / float64(copies); bounded {
		x.rounds = before + min(each*float64(trips), 2*MaxUnmetered)
	}
	x.at = x.at.left()
	return loopFacts{trips: trips, unbounded: !bounded, metered: true}
}

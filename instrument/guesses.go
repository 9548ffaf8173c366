package instrument

import (
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
)

// guesses tells which findings may come from what was assumed about the launch.
type guesses struct {
	*Program
	sized analysis.Set     // the arguments whose size is a guess
	first *analysis.Ranges // in the first work-item, whatever was assumed

	// What the guesses have a say in: in any work-item, and in the first, which every launch has.
	anywhere, inFirst *analysis.Uniformity
}

func (p *Program) guesses() *guesses {
	l, facts := p.plan.Launch, p.table.facts
	g := &guesses{Program: p, sized: p.guessedArguments(launch.GuessedSize)}
	contents := p.guessedArguments(launch.GuessedContents)
	g.anywhere = facts.Influence(contents, g.asksForGuess, nil)

	// Whatever others store may depend on their ids.
	contents = facts.Select(func(t analysis.Target) bool {
		return facts.Has(contents, t) || facts.Has(facts.Written(), t) && analysis.SpaceOf(t) != types.Private
	})
	shape := shapeOf(l)
	shape.FirstOnly = true
	for _, arg := range l.Args {
		if arg.Assumed != 0 {
			delete(shape.Args, arg.Param)
		}
	}
	g.first = facts.Ranges(shape)
	g.inFirst = facts.Influence(contents, g.asksForGuess, func(e ir.Expr) bool {
		r, known := g.first.Of(e)
		return known && r.Min == r.Max || g.admitsFirst(e)
	})
	return g
}

func (p *Program) guessedArguments(parts launch.Guess) analysis.Set {
	l := p.plan.Launch
	return p.table.facts.Select(func(t analysis.Target) bool {
		o := p.table.objects[t]
		i := slices.Index(l.Kernel.Params, o.Var)
		return i >= 0 && (o.Arg >= 0 || l.Args[i].Kind == launch.Value) && l.Args[i].Assumed&parts != 0
	})
}

// asksForGuess reports whether e gives an id or a size that was assumed.
func (g *guesses) asksForGuess(e ir.Expr) bool {
	call, ok := e.(*ir.Builtin)
	if !ok {
		return false
	}
	if l := g.plan.Launch; analysis.Classify(call) == analysis.WorkItem {
		return l.AssumedGlobal && !strings.Contains(call.Name, "local") || l.AssumedLocal && !strings.Contains(call.Name, "global")
	}
	return slices.ContainsFunc(call.Args, func(arg ir.Expr) bool {
		return arg.Type().Kind == types.Image && g.table.facts.Pointees(arg).Overlaps(g.sized)
	})
}

// admitsFirst reports whether e is a guard such as id < n, which the first work-item passes in any launch that has work to do.
func (g *guesses) admitsFirst(e ir.Expr) bool {
	test, ok := e.(*ir.Binary)
	if !ok || !slices.Contains([]ir.Op{"<", "<=", ">", ">="}, test.Op) {
		return false
	}
	guards := func(id, limit ir.Expr) bool {
		own, known := g.first.Of(id)
		all, _ := g.ranges.Of(id)
		bound, bounded := g.ranges.Of(limit)
		return known && own.Min == own.Max && all.Min != all.Max && bounded && own.Max < bound.Min
	}
	return guards(test.X, test.Y) || guards(test.Y, test.X)
}

func (g *guesses) mayCause(f *found) bool {
	site := f.site
	switch origin, _ := f.cause.(*Object); {
	case site.targets.Overlaps(g.sized) && !f.underruns:
		return true
	case f.race != nil:
		return g.mayCauseRace(f.race)
	// These two are wrong whenever they run.
	case f.Kind == diag.Uninitialized && origin != nil && analysis.NeverSet(g.table.facts, origin.target):
		return false
	case site.depends != nil && !slices.ContainsFunc(site.depends, func(e ir.Expr) bool { return !isConstant(e) }):
		return false
	}
	alone := f.Kind != diag.BarrierDivergence && f.Kind != diag.AsyncCopy
	if assert, ok := site.node.(*ir.Assert); ok && g.testsGuard(assert) {
		alone = false
	}
	return g.sways(g.anywhere, f) && (!alone || f.Occurrences[0].Item.Linear != 0 || g.sways(g.inFirst, f))
}

// testsGuard reports whether an assert compares an id with a limit, which is then no guard but the very question.
func (g *guesses) testsGuard(assert *ir.Assert) (found bool) {
	ir.Walk(assert.Cond, func(n ir.Node) bool {
		e, ok := n.(ir.Expr)
		found = found || ok && g.admitsFirst(e)
		return !found
	})
	return found
}

func (g *guesses) mayCauseRace(r *race) bool {
	l := g.plan.Launch
	return l.AssumedLocal || l.AssumedGlobal && g.racedObject(r).Space != types.Local || g.anywhere.Divider(r.site.node) != nil ||
		slices.ContainsFunc(r.site.depends, g.anywhere.Varies) || r.other != nil && slices.ContainsFunc(r.other.depends, g.anywhere.Varies)
}

// sways reports whether an influence has a say in whether a finding's code runs, or in what it is given.
func (g *guesses) sways(influence *analysis.Uniformity, f *found) bool {
	if influence.Divider(f.site.node) != nil {
		return true
	}
	if o, ok := f.cause.(*Object); ok && f.Kind == diag.Uninitialized && o.Arg < 0 && g.table.facts.InRegister(o.Var) {
		return mentions(o.Var.Func.Body, o.Var, func(ref ir.Node) bool { return influence.Divider(ref) != nil })
	}
	if e, ok := f.site.node.(ir.Expr); ok && f.site.depends == nil {
		return influence.Varies(e)
	}
	return slices.ContainsFunc(f.site.depends, influence.Varies)
}

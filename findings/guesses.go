package findings

import (
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// guesses tells which findings may come from what was assumed about the launch.
type guesses struct {
	*record.Legend
	sized analysis.Set     // the arguments whose size is a guess
	first *analysis.Ranges // in the first work-item, whatever was assumed

	// What the guesses have a say in: in any work-item, and in the first, which every launch has.
	anywhere, inFirst *analysis.Uniformity
}

func guessesOf(legend *record.Legend) *guesses {
	l, facts := legend.Launch, legend.Table.Facts
	g := &guesses{Legend: legend, sized: guessedArguments(legend, launch.GuessedSize)}
	contents := guessedArguments(legend, launch.GuessedContents)
	g.anywhere = facts.Influence(contents, g.asksForGuess, nil)

	// Whatever others store may depend on their ids.
	contents = facts.Select(func(t analysis.Target) bool {
		return facts.Has(contents, t) || facts.Has(facts.Written(), t) && analysis.SpaceOf(t) != types.Private
	})
	shape := record.ShapeOf(l)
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

func guessedArguments(legend *record.Legend, parts launch.Guess) analysis.Set {
	l := legend.Launch
	return legend.Table.Facts.Select(func(t analysis.Target) bool {
		o := legend.Table.ObjectOf(t)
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
	if call.Class == builtin.WorkItem {
		ofGroup := call.Op.Is(builtin.GetLocalID, builtin.GetLocalLinearID, builtin.GetLocalSize, builtin.GetEnqueuedLocalSize)
		ofLaunch := call.Op.Is(builtin.GetGlobalID, builtin.GetGlobalLinearID, builtin.GetGlobalSize, builtin.GetGlobalOffset)
		return g.Launch.AssumedGlobal && !ofGroup || g.Launch.AssumedLocal && !ofLaunch
	}
	return slices.ContainsFunc(call.Args, func(arg ir.Expr) bool {
		return arg.Type().Kind == types.Image && g.Table.Facts.Pointees(arg).Overlaps(g.sized)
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
		all, _ := g.Ranges.Of(id)
		bound, bounded := g.Ranges.Of(limit)
		return known && own.Min == own.Max && all.Min != all.Max && bounded && own.Max < bound.Min
	}
	return guards(test.X, test.Y) || guards(test.Y, test.X)
}

func (g *guesses) mayCause(f *found) bool {
	site := f.site
	switch origin := f.subject.Unset; {
	case site.Targets.Overlaps(g.sized) && !f.subject.Underruns:
		return true
	case f.isRace():
		return g.mayCauseRace(f)
	// These two are wrong whenever they run.
	case origin != nil && analysis.NeverSet(g.Table.Facts, origin.Target):
		return false
	case site.Depends != nil && !slices.ContainsFunc(site.Depends, func(e ir.Expr) bool { return !ir.IsConstant(e) }):
		return false
	}
	alone := f.Kind != diag.BarrierDivergence && f.Kind != diag.AsyncCopy
	// If an assert compares an id with a limit, that is no guard but the very question.
	if assert, ok := site.Node.(*ir.Assert); ok && ir.Has(assert.Cond, g.admitsFirst) {
		alone = false
	}
	return g.sways(g.anywhere, f) && (!alone || f.Occurrences[0].Item.Linear != 0 || g.sways(g.inFirst, f))
}

func (g *guesses) mayCauseRace(f *found) bool {
	l, rival := g.Launch, f.subject.Rival
	return l.AssumedLocal || l.AssumedGlobal && f.subject.Raced.Space != types.Local || g.anywhere.Divider(f.site.Node) != nil ||
		slices.ContainsFunc(f.site.Depends, g.anywhere.Varies) || rival != nil && slices.ContainsFunc(rival.Depends, g.anywhere.Varies)
}

// sways reports whether an influence has a say in whether a finding's code runs, or in what it is given.
func (g *guesses) sways(influence *analysis.Uniformity, f *found) bool {
	if influence.Divider(f.site.Node) != nil {
		return true
	}
	if o := f.subject.Unset; o != nil && o.Arg < 0 && g.Table.Facts.InRegister(o.Var) {
		return ir.Has(o.Var.Func.Body, func(ref *ir.VarRef) bool { return ref.Var == o.Var && influence.Divider(ref) != nil })
	}
	if e, ok := f.site.Node.(ir.Expr); ok && f.site.Depends == nil {
		return influence.Varies(e)
	}
	return slices.ContainsFunc(f.site.Depends, influence.Varies)
}

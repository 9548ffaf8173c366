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

// guesses returns a test of whether something assumed about the launch may have caused a finding.
func (p *Program) guesses(needed bool) func(*found) bool {
	l, facts := p.plan.Launch, p.table.facts
	if !needed || !l.Guessed() {
		return func(*found) bool { return false }
	}
	guessed := func(parts launch.Guess) analysis.Set {
		return facts.Select(func(t analysis.Target) bool {
			o := p.table.objects[t]
			if i := slices.Index(l.Kernel.Params, o.Var); i >= 0 && (o.Arg >= 0 || l.Args[i].Kind == launch.Value) {
				return l.Args[i].Assumed&parts != 0
			}
			return false
		})
	}
	sized := guessed(launch.GuessedSize)
	influence := facts.Influence(guessed(launch.GuessedContents), func(e ir.Expr) bool {
		call, ok := e.(*ir.Builtin)
		return ok && (analysis.Classify(call) == analysis.WorkItem && (l.AssumedGlobal && !strings.Contains(call.Name, "local") || l.AssumedLocal && !strings.Contains(call.Name, "global")) ||
			slices.ContainsFunc(call.Args, func(arg ir.Expr) bool { return arg.Type().Kind == types.Image && facts.Pointees(arg).Overlaps(sized) }))
	})
	return func(f *found) bool {
		if influence.Divider(f.site.node) != nil || f.race != nil && (l.AssumedLocal || l.AssumedGlobal && p.racedObject(f.race).Space != types.Local) || f.site.targets.Overlaps(sized) {
			return true
		}
		if o, ok := f.cause.(*Object); ok && f.Kind == diag.Uninitialized && o.Arg < 0 && facts.InRegister(o.Var) {
			return decides(influence, o.Var)
		}
		if f.race != nil && f.race.other != nil && slices.ContainsFunc(f.race.other.depends, influence.Varies) {
			return true
		}
		if e, ok := f.site.node.(ir.Expr); ok && f.site.depends == nil {
			return influence.Varies(e)
		}
		return slices.ContainsFunc(f.site.depends, influence.Varies)
	}
}

// decides reports whether some input has a say in which uses of a variable run.
func decides(influence *analysis.Uniformity, v *ir.Var) (found bool) {
	ir.Walk(v.Func.Body, func(n ir.Node) bool {
		ref, ok := n.(*ir.VarRef)
		found = found || ok && ref.Var == v && influence.Divider(n) != nil
		return !found
	})
	return found
}

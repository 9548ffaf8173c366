package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

var endlessLoop = Check{
	Name: "loops", Kinds: []diag.Kind{diag.EndlessLoop},
	Doc: "A loop that comes back to an earlier state, or that is still running when the time is up.",
	Attach: func(k *lower.Kernel) {
		k.Runtime.Define("SUSPECT_LOOP", SuspectLoop)
		k.Runtime.Include(source("loops"), "")
		k.On.Spend.Do(func(s *lower.Spend) { watchLoop(k, s) })
	},
}

// SuspectLoop says that a loop may never end.
const SuspectLoop record.Suspects = 1 << 4

// A history goes round an endless loop this often, for the user to step through.
const shownRounds = 256

func watchLoop(k *lower.Kernel, s *lower.Spend) {
	var state []*ir.Var
	provable := false
	if loop, ok := s.Stmt.(*ir.Loop); ok && k.Detail&SuspectLoop != 0 {
		state, provable = analysis.LoopState(k.Facts, loop)
	}
	s.Site = k.Faults.Site(nil, record.Site{Kind: diag.EndlessLoop, Node: s.Stmt, Describe: func(f record.Failure) record.Description {
		return record.Description{Message: describeLoop(state, f.B != 0)}
	}}).ID
	varies := func(v *ir.Var) bool { return k.Group.Uniform.Varies(&ir.Load{X: &ir.VarRef{Var: v}}) }
	if !provable || s.Shared && slices.ContainsFunc(state, varies) {
		return
	}
	// Brent's method: compare the loop's state with the one saved at the last power of two.
	count := k.C.Set("ulong", "0")
	s.Top.Do(func() {
		same, saves := []string{count + "++"}, []string{}
		if k.Steps {
			same[0] += fmt.Sprint(" >= ", shownRounds)
		}
		for _, v := range state {
			for _, lane := range emit.Lanes(k.Objects.Name(v), v.Type) {
				now, saved := emit.Bits(lane, v.Type.Lane()), k.C.Scratch("ulong")
				same, saves = append(same, saved+" == "+now), append(saves, saved+" = "+now+";")
			}
		}
		k.C.If(strings.Join(same, " && "), func() {
			k.C.Line("cldbg_repeats(c, %d);", s.Site)
			s.Leave()
		})
		k.C.Line("if (popcount(%s) == 1) { %s }", count, strings.Join(saves, " "))
	})
}

func describeLoop(state []*ir.Var, repeats bool) string {
	if !repeats {
		return "this loop is still running"
	}
	if len(state) == 0 {
		return "this loop never ends: nothing that it tests can change"
	}
	names := make([]string, len(state))
	for i, v := range state {
		names[i] = v.Name
	}
	return "this loop never ends: it comes back with the same " + strings.Join(names, ", ")
}

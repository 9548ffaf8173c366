package lower

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/analysis/symbolic"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/record"
)

// prove runs a survey's launch symbolically. Other runs have few checks to save, and the debugger may change what they compute.
func (u *Unit) prove() {
	if !u.Surveys || u.Edited {
		return
	}
	sizeOf := func(t analysis.Target) uint64 { return u.Size(u.Table.ObjectOf(t)) }
	u.Proof = symbolic.Prove(symbolic.Launch{Facts: u.Facts, Ranges: u.Ranges, Shape: record.ShapeOf(u.Launch), SizeOf: sizeOf})
	u.Ranges.Narrow(u.Proof.Values)
}

// settlesSkips reports whether the device's compiler can be shown that the group skips no meeting, as skips judges that.
// If it takes the proof, the tests whose outcome is known are written as constants. Mostly that is one: if (id >= n) return;
func (g *Group) settlesSkips(skips func(*analysis.Uniformity) bool) bool {
	if !skips(g.Facts.Branching()) {
		return true
	}
	outcomes := map[ir.Expr]bool{}
	isSettled := func(cond ir.Expr) bool {
		test, isBinary := cond.(*ir.Binary)
		holds, always := g.Proof.Outcome(cond)
		if !always || !isBinary || !test.Op.Compares() && test.Op != "&&" && test.Op != "||" {
			return false
		}
		outcomes[cond] = holds
		return true
	}
	if skips(g.Facts.BranchingGiven(isSettled)) {
		return false
	}
	g.On.Evaluated.Do(func(e *Evaluation) {
		if holds, settled := outcomes[e.Expr]; settled {
			e.Value.Code = fmt.Sprint(bit(holds))
		}
	})
	return true
}

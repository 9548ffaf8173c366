package check

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

var division = Check{
	Name: "division", Kinds: []diag.Kind{diag.DivisionByZero},
	Doc: "An integer division or remainder by zero.",
	Attach: func(k *lower.Kernel) {
		k.On.Operate.Do(func(o *lower.Operation) {
			if o.Op.Divides() && !k.C.Static && o.Via.Lane().Kind.IsInteger() && mayTrap(k.Ranges, o.Exprs[1]) {
				guardDivision(k, o)
			}
		})
	},
}

// mayTrap reports whether a divisor may be 0 or -1.
func mayTrap(ranges *analysis.Ranges, divisor ir.Expr) bool {
	r, known := ranges.OfLanes(divisor)
	return !known || r.Min <= 0 && r.Max >= -1
}

// overflowsDivision returns the test of whether the least number of a signed type is divided by -1.
func overflowsDivision(k *lower.Kernel, dividend, divisor string, t *types.Type) string {
	return fmt.Sprintf("(%s & (%s == %s))", isLeast(k, dividend, t), divisor, k.C.Cast("-1", t))
}

// guardDivision reports a zero divisor, and replaces with 1 each one that would trap.
func guardDivision(k *lower.Kernel, o *lower.Operation) {
	t, source := o.Via, o.Exprs[1]
	dividend := k.Values.Bind(o.Operands[0], o.Exprs[0].Type())
	k.Use(o.Operands[1].Unset, source, "the divisor")
	divisor := k.Values.Snapshot(o.Operands[1], t)
	o.Operands[0], o.Operands[1] = dividend, divisor

	isZero, lane := fmt.Sprintf("(%s == %s)", divisor.Code, k.C.Zero(t)), t.Lane()
	traps, what := isZero, ir.Text(source)
	if lane.Kind.IsSigned() { // the least number by -1 traps too
		overflows := overflowsDivision(k, k.C.Cast(dividend.Code, t), divisor.Code, t)
		traps = fmt.Sprintf("(%s | %s)", isZero, overflows)
		if k.Surveys { // even if the result is discarded, the user's own text is not safe to run
			k.C.Line("c->suspects |= %s ? CLDBG_SUSPECT_ALTERED : 0;", anyLane(overflows, t))
		}
	}
	if t.Kind == types.Vector {
		isZero, what = "any"+isZero, "a lane of "+what
	}
	message := fmt.Sprintf("%s by zero: %s is 0", map[ir.Op]string{"/": "division", "%": "remainder of a division"}[o.Op], what)
	s := k.Faults.Site(nil, record.Site{Kind: diag.DivisionByZero, Node: o.Node, Depends: []ir.Expr{source}, Describe: says(message)})
	k.C.Line("if (%s) %s", isZero, k.Faults.Report(s, lower.SpoilsResult, "0", "0"))
	k.C.Line("%[1]s = %[2]s ? (%[3]s)(1) : %[1]s;", divisor.Code, traps, k.C.Spell(t))
}

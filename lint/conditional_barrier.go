package lint

import (
	"fmt"
	"slices"
	"sync"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
)

var conditionalBarrier = Rule{
	Kind: "conditional-barrier",
	Doc:  "Only some work-items of a group may reach a barrier.",
	inKernel: func(k *kernel) (findings []diag.Finding) {
		for _, d := range k.divided() {
			if _, isAssert := d.cause.(*ir.Assert); isAssert {
				continue
			}
			f := d.in.warn(d.call.At, "only some work-items of a group may reach this %s; all or none must", d.call.Name)
			f.Related = []diag.Note{{Pos: d.cause.Pos(), Message: fmt.Sprintf("`%s` depends on the work-item", ir.Text(d.cause))}}
			findings = append(findings, f)
		}
		return findings
	},
}

// dividedCall is a call that a whole group must make, though a condition
// or an assert_r that depends on the work-item may keep some of the group away.
type dividedCall struct {
	call  *ir.Builtin
	in    *function
	cause ir.Expr
}

// dividedCallsOf returns a function that finds a kernel's divided calls when it is first asked.
func dividedCallsOf(k *kernel) func() []dividedCall {
	return sync.OnceValue(func() (calls []dividedCall) {
		alone := k.Required == [3]int{1, 1, 1} // a group of one cannot divide
		if alone || !slices.ContainsFunc(k.reached, func(fn *function) bool { return fn.meets }) {
			return nil
		}
		uniformity := analysis.Of(k.Func, analysis.Extras{}).Uniformity(false)
		for _, fn := range k.reached {
			for call := range each[*ir.Builtin](fn) {
				if !call.Class.Meets() {
					continue
				}
				if cause, ok := uniformity.Divider(call).(ir.Expr); ok {
					calls = append(calls, dividedCall{call, fn, cause})
				}
			}
		}
		return calls
	})
}

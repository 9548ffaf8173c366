package lint

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
)

// dividedBarriers flags each call that a whole group must make, where a branch
// or an assert_r that depends on the work-item may keep some of the group away.
func dividedBarriers(kernel *ir.Func, meets meetings) []diag.Finding {
	if kernel.Required == [3]int{1, 1, 1} || !meets.in(kernel) { // a group of one cannot divide
		return nil
	}
	facts := analysis.Of(kernel, analysis.Extras{})
	uniformity := facts.Uniformity(false)
	holders := assertHolders(facts.Funcs)
	var findings []diag.Finding
	for _, fn := range facts.Funcs {
		for _, call := range nodesIn[*ir.Builtin](fn) {
			if !call.Class.Meets() {
				continue
			}
			switch cause := uniformity.Divider(call).(type) {
			case *ir.Assert:
				findings = append(findings, assertBefore(call, cause, holders[cause]))
			case ir.Expr:
				findings = append(findings, conditional(call, cause, fn))
			}
		}
	}
	return findings
}

func conditional(call *ir.Builtin, condition ir.Expr, fn *ir.Func) diag.Finding {
	return diag.Finding{
		Kind:     ConditionalBarrier,
		Function: fn.Name,
		Pos:      call.At,
		Message:  fmt.Sprintf("only some work-items of a group may reach this %s; all or none must", call.Name),
		Related:  []diag.Note{{Pos: condition.Pos(), Message: fmt.Sprintf("`%s` depends on the work-item", ir.Text(condition))}},
	}
}

func assertBefore(call *ir.Builtin, assert *ir.Assert, function string) diag.Finding {
	return diag.Finding{
		Kind:     AssertBeforeBarrier,
		Function: function,
		Pos:      assert.At,
		Message:  fmt.Sprintf("a work-item that fails `%s` returns, and its group waits for it at %s; use assert, which goes on", assert.Text, call.Name),
		Related:  []diag.Note{{Pos: call.At, Message: "the rest of the group waits here"}},
	}
}

// assertHolders names the function that holds each assert.
func assertHolders(funcs []*ir.Func) map[*ir.Assert]string {
	holders := map[*ir.Assert]string{}
	for _, fn := range funcs {
		for _, assert := range nodesIn[*ir.Assert](fn) {
			holders[assert] = fn.Name
		}
	}
	return holders
}

// meetings remembers which functions reach a call that a whole group must make. It
// spares the other kernels the analysis, which would read shared helpers once for each.
type meetings map[*ir.Func]bool

func (m meetings) in(fn *ir.Func) bool {
	meets, known := m[fn]
	if !known {
		m[fn] = false
		meets = slices.ContainsFunc(nodesIn[*ir.Builtin](fn), func(call *ir.Builtin) bool { return call.Class.Meets() }) ||
			slices.ContainsFunc(nodesIn[*ir.Call](fn), func(call *ir.Call) bool { return m.in(call.Func) })
		m[fn] = meets
	}
	return meets
}

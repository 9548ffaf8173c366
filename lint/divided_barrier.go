package lint

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
)

// dividedBarriers flags each call that a whole group must make, where a branch
// or an assert_r that depends on the work-item may keep some of the group away.
func dividedBarriers(kernel *ir.Func) []diag.Finding {
	if kernel.Required == [3]int{1, 1, 1} {
		return nil // a group of one cannot divide
	}
	facts := analysis.Of(kernel, analysis.Extras{})
	if !facts.Meets(kernel) {
		return nil
	}
	uniformity := facts.Uniformity(false)
	var findings []diag.Finding
	for _, fn := range facts.Funcs {
		for _, call := range builtinCalls(fn) {
			if !analysis.Classify(call).Meets() {
				continue
			}
			switch cause := uniformity.Divider(call).(type) {
			case *ir.Assert:
				findings = append(findings, assertBefore(call, cause, holder(facts.Funcs, cause)))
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

// holder returns the name of the function whose body has node.
func holder(funcs []*ir.Func, node ir.Node) (name string) {
	for _, fn := range funcs {
		if fn.Body != nil {
			ir.Walk(fn.Body, func(n ir.Node) bool {
				if n == node {
					name = fn.Name
				}
				return name == ""
			})
		}
	}
	return name
}

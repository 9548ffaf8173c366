// Package lint finds faults that show in the source alone, with no device and no launch.
package lint

import (
	"cmp"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
)

// The kinds of finding. Scripts depend on the spellings.
const (
	SingleWorkItemBarrier diag.Kind = "single-work-item-barrier"
	ConditionalBarrier    diag.Kind = "conditional-barrier"
	AssertBeforeBarrier   diag.Kind = "assert-before-barrier"
)

// Options adjust the rules.
type Options struct {
	AOCVersion int // of Intel's FPGA offline compiler, as 1600 for 16.0; 0 is taken as an old one
}

// Check returns the unit's findings, all warnings, in source order: one per place and kind,
// less those that an "allow" comment accepts.
func Check(unit *ir.Unit, options Options) []diag.Finding {
	var findings []diag.Finding
	allowances, meets := unit.Allowances(), meetings{}
	for _, kernel := range unit.Kernels() {
		if kernel.Body == nil {
			continue
		}
		for _, f := range slices.Concat(singleWorkItem(kernel, options), dividedBarriers(kernel, meets)) {
			if !allowances.Allows(f.Kind, f.Pos) {
				f.Severity, f.Kernel = diag.SeverityWarning, kernel.Name
				findings = append(findings, f)
			}
		}
	}
	rank := map[*diag.File]int{}
	for i, file := range unit.Files {
		rank[file] = i
	}
	order := func(a, b diag.Finding) int {
		return cmp.Or(
			cmp.Compare(rank[a.Pos.File], rank[b.Pos.File]),
			cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Col, b.Pos.Col), cmp.Compare(a.Kind, b.Kind))
	}
	slices.SortStableFunc(findings, order)
	return slices.CompactFunc(findings, func(a, b diag.Finding) bool { return order(a, b) == 0 })
}

// nodesIn returns the nodes of type T in fn's own body, in order.
func nodesIn[T ir.Node](fn *ir.Func) (found []T) {
	if fn.Body == nil {
		return nil
	}
	ir.Walk(fn.Body, func(n ir.Node) bool {
		if node, ok := n.(T); ok {
			found = append(found, node)
		}
		return true
	})
	return found
}

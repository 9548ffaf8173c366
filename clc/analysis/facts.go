// Package analysis settles what can be known of a kernel without running it:
// what it reaches, where its pointers may point, which values may be
// uninitialised, and which branches every work-item takes together.
//
// Every answer errs towards "may", and none depends on the order of statements
// unless it says so.
package analysis

import "github.com/cldbg/cldbg/clc/ir"

// Extras is what the debugger adds to a kernel.
type Extras struct {
	Exprs    []ir.Expr // evaluated somewhere in it
	Changed  []Target  // behind its back
	Pointees []Target  // of the pointers that it puts there
}

// Facts is what is known of one kernel, in layers that each build on the last: its targets, what it reaches,
// where its pointers point, and its accesses. Flow, Uniformity and Ranges are further analyses that start from it.
// A question with a single answer, such as Peeks, is a plain function.
type Facts struct {
	*pointsTo
	accessList
}

// Of analyses a kernel.
func Of(kernel *ir.Func, extras Extras) *Facts {
	pointers := solvePointers(reachableFrom(kernel, extras), extras.Pointees)
	return &Facts{pointers, collectAccesses(pointers, extras.Changed)}
}

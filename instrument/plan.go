// Package instrument rewrites a checked kernel into the source that a device
// gets, and decodes what its probes record.
//
// The rewriter prints the tree anew. Whatever has an effect or needs a check,
// such as a load or a call, becomes a statement of its own, in the order in
// which clang would run it. Arithmetic stays as one expression over the results,
// so that the compiler fuses the same operations as it does without probes.
package instrument

import (
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
)

// Pass says what a rewritten kernel records.
type Pass uint8

// The passes.
const (
	Plain  Pass = iota // nothing
	Survey             // the faults of every work-item
	Trace              // the history of one
	Query              // one answer from every work-item
)

// Plan is one way to rewrite a launch's kernel. Equal plans give equal source.
type Plan struct {
	Pass   Pass
	Launch *launch.Launch
	Device device.Profile
	Checks []diag.Kind // nil for all
	Edits  []Edit
	Thrift Thrift

	// Detail makes a Survey say where its faults are, and look into these suspects.
	Detail Suspects

	// A Query finds the work-items that meet a step, or one of Conditions.
	// With Across, it finds where each is at a place, and evaluates Across.Cond there unless it is nil.
	// With Digest, it sums up the steps and the values of each.
	// With Writers, it finds those that store to any of these bytes.
	Conditions []Stop
	Across     *Stop
	Digest     bool
	Writers    *Span
}

// Span is some bytes of an object.
type Span struct {
	Object       *Object
	Offset, Size int64
}

// Stop is a step with an expression that was checked in its scope, or nil.
type Stop struct {
	Point *Point
	Cond  ir.Expr
	Entry bool // a condition counts only the first time that a call gets there, as at the start of a function that begins with a loop
}

func (p *Plan) checks(kind diag.Kind) bool {
	return p.Pass != Plain && (p.Checks == nil || slices.Contains(p.Checks, kind))
}

// answersInWords reports whether a Query gives a word for each work-item, rather than a bit.
func (p *Plan) answersInWords() bool { return p.Across != nil || p.Digest }

// queries returns the debugger's expressions that the plan compiles in.
func (p *Plan) queries() (stops []Stop) {
	if p.Across != nil && p.Across.Cond != nil {
		stops = append(stops, *p.Across)
	}
	return append(stops, p.Conditions...)
}

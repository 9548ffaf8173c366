package instrument

import (
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Reach says how far a work-item's history depends on others, races apart.
type Reach uint8

// The reaches.
const (
	OwnItem Reach = iota
	OwnGroup
	WholeLaunch
)

func reachOf(facts *analysis.Facts) Reach {
	switch {
	case hasVerbatim(facts.Funcs) || facts.Observed().Overlaps(facts.In(types.Global)):
		return WholeLaunch
	case facts.Meets(facts.Kernel) || facts.Calls(analysis.SubGroup) || facts.Calls(analysis.SubGroupBarrier) ||
		facts.Calls(analysis.Other) || facts.In(types.Local).Overlaps(facts.Written()):
		return OwnGroup
	}
	return OwnItem
}

func hasVerbatim(funcs []*ir.Func) bool {
	return slices.ContainsFunc(funcs, func(fn *ir.Func) bool { return fn.Body == nil })
}

// NeedsOffset reports whether a Trace must be launched with the real offset, because code without probes may ask for its ids.
func (t *Table) NeedsOffset() bool { return hasVerbatim(t.Funcs) }

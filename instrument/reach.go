package instrument

import (
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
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
	case hasVerbatim(facts.Funcs) || hasGlobalAtomics(facts):
		return WholeLaunch
	case facts.Meets(facts.Kernel) || facts.Calls(analysis.SubGroup) || facts.Calls(analysis.SubGroupBarrier) ||
		facts.Calls(analysis.Other) || facts.In(types.Local).Overlaps(facts.Written()):
		return OwnGroup
	}
	return OwnItem
}

func hasGlobalAtomics(facts *analysis.Facts) bool {
	return slices.ContainsFunc(facts.Accesses, func(a analysis.Access) bool { return a.Atomic && a.Targets.Overlaps(facts.In(types.Global)) })
}

// ReachWith is Reach with some edits. One that stores to shared memory ties together all who share it.
func (t *Table) ReachWith(edits []Edit) Reach {
	reach := t.reach
	for _, edit := range edits {
		if edit.Place == nil && edit.Object.Space == types.Global {
			return WholeLaunch
		}
		if edit.Place == nil && edit.Object.Space == types.Local {
			reach = max(reach, OwnGroup)
		}
	}
	return reach
}

// SeesAllAccesses reports whether every load and store of the kernel has probes.
func (t *Table) SeesAllAccesses() bool {
	return !hasVerbatim(t.Funcs) && !t.facts.Calls(analysis.Other)
}

// HasBarriers reports whether the group ever meets. Only then does a trace tell of the group's stores.
func (t *Table) HasBarriers() bool { return t.facts.Meets(t.Kernel) }

// HasAtomics reports whether some atomic operation may work on an object.
func (t *Table) HasAtomics(o *Object) bool {
	return slices.ContainsFunc(t.facts.Accesses, func(a analysis.Access) bool { return a.Atomic && t.facts.Has(a.Targets, o.target) })
}

// AccessedAt returns the objects that the access at a position may touch.
func (t *Table) AccessedAt(pos diag.Pos) (all []*Object) {
	for _, a := range t.facts.Accesses {
		if positionOf(a.Node, diag.Pos{}) == pos {
			for target := range t.facts.Each(a.Targets) {
				all = append(all, t.objects[target])
			}
		}
	}
	return all
}

// DecidedByAtomics returns the objects whose values may depend on the order of atomics.
func (t *Table) DecidedByAtomics() (all []*Object) {
	for target := range t.facts.Each(analysis.Scheduled(t.facts)) {
		all = append(all, t.objects[target])
	}
	return all
}

func hasVerbatim(funcs []*ir.Func) bool {
	return slices.ContainsFunc(funcs, func(fn *ir.Func) bool { return fn.Body == nil })
}

// NeedsOffset reports whether the device must be given the real ranges, because code without probes may ask for its ids.
func (t *Table) NeedsOffset() bool { return hasVerbatim(t.Funcs) }

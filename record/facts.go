package record

import (
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/builtin"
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

// Reach returns who must run beside a work-item for it to behave as in the whole launch.
func (t *Table) Reach() Reach {
	facts := t.Facts
	isGlobalAtomic := func(a analysis.Access) bool { return a.Atomic && a.Targets.Overlaps(facts.In(types.Global)) }
	switch {
	case t.NeedsOffset() || slices.ContainsFunc(facts.Accesses, isGlobalAtomic):
		return WholeLaunch
	case t.UsesGroup() || facts.In(types.Local).Overlaps(facts.Written()):
		return OwnGroup
	}
	return OwnItem
}

// UsesGroup reports whether the kernel calls a built-in that may involve other work-items of the group.
func (t *Table) UsesGroup() bool {
	return t.HasBarriers() || slices.ContainsFunc([]builtin.Class{builtin.SubGroup, builtin.SubGroupBarrier, builtin.Other}, t.Facts.Calls)
}

// ReachWith is Reach with some edits. One that stores to shared memory ties together all who share it.
func (t *Table) ReachWith(edits []Edit) Reach {
	reach := t.Reach()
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
	return !t.NeedsOffset() && !t.Facts.Calls(builtin.Other)
}

// HasBarriers reports whether the group ever meets. Only then does a trace tell of the group's stores.
func (t *Table) HasBarriers() bool { return t.Facts.Meets(t.Kernel) }

// HasAtomics reports whether some atomic operation may work on an object.
func (t *Table) HasAtomics(o *Object) bool {
	return slices.ContainsFunc(t.Facts.Accesses, func(a analysis.Access) bool { return a.Atomic && t.Facts.Has(a.Targets, o.Target) })
}

// MayHaveBarriers reports whether the kernel has barriers under probes, which add one before local memory is used.
func (t *Table) MayHaveBarriers() bool { return t.HasBarriers() || !t.Facts.In(types.Local).IsEmpty() }

// AccessedAt returns the objects that the access at a position may touch.
func (t *Table) AccessedAt(pos diag.Pos) (all []*Object) {
	for _, a := range t.Facts.Accesses {
		if ir.PosOf(a.Node, diag.Pos{}) == pos {
			all = append(all, t.ObjectsIn(a.Targets)...)
		}
	}
	return all
}

// DecidedByAtomics returns the objects whose values may depend on the order of atomics.
func (t *Table) DecidedByAtomics() []*Object { return t.ObjectsIn(analysis.Scheduled(t.Facts)) }

// NeedsOffset reports whether the device must be given the real ranges, because code without probes may ask for its ids.
func (t *Table) NeedsOffset() bool {
	return slices.ContainsFunc(t.Funcs, func(fn *ir.Func) bool { return fn.Body == nil })
}

// ComputesHalf reports whether the kernel has values of type half, beyond pointers to them.
func (t *Table) ComputesHalf() bool {
	holds := func(v *ir.Var) bool { return v.Type.Contains(types.IsHalf) }
	computes := func(e ir.Expr) bool { return !ir.IsLvalue(e) && types.IsHalf(e.Type()) }
	return slices.ContainsFunc(t.Funcs, func(fn *ir.Func) bool {
		return slices.ContainsFunc(slices.Concat(fn.Params, fn.Locals), holds) || fn.Body != nil && ir.Has(fn.Body, computes)
	})
}

// Freedom is how far two correct builds may differ in a buffer.
type Freedom uint8

// The degrees of freedom.
const (
	Exact        Freedom = iota
	Rounded              // by what is fused, and by fast-math options
	Approximated         // and by functions that need not be rounded correctly
	Unrepeatable         // in any way, as by the order of atomics
)

// Freedoms returns the freedom of each argument that the kernel may write.
func (t *Table) Freedoms() map[int]Freedom {
	freedoms := map[int]Freedom{}
	for freedom, targets := range []analysis.Set{
		Exact: t.Facts.Written(), Rounded: analysis.Rounded(t.Facts), Approximated: analysis.Approximated(t.Facts), Unrepeatable: analysis.Unrepeatable(t.Facts),
	} {
		for _, o := range t.ObjectsIn(targets) {
			if o.Arg >= 0 && o.Written {
				freedoms[o.Arg] = Freedom(freedom)
			}
		}
	}
	return freedoms
}

// FirstStore returns the function and the place of the first store that may reach an object, or else the kernel's.
func (t *Table) FirstStore(o *Object) (*ir.Func, diag.Pos) {
	for _, a := range t.Facts.Accesses {
		if a.Writes && a.Func != nil && t.Facts.Has(a.Targets, o.Target) {
			return a.Func, ir.PosOf(a.Node, a.Func.Pos)
		}
	}
	return t.Kernel, t.Kernel.Pos
}

// Waits reports whether a work-item may wait for another through an atomic.
func (t *Table) Waits() bool { return len(analysis.Waits(t.Facts)) > 0 }

// FunctionOf returns the function that makes an access, or else the kernel.
func (t *Table) FunctionOf(access ir.Node) *ir.Func {
	for _, a := range t.Facts.Accesses {
		if a.Node == access && a.Func != nil {
			return a.Func
		}
	}
	return t.Kernel
}

// ComputesFloats reports whether rounding can have a say in what the kernel does.
func (t *Table) ComputesFloats() bool { return !analysis.Rounded(t.Facts).IsEmpty() }

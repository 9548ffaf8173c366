package analysis

import (
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
)

// IsFence reports whether a call keeps earlier accesses before later ones. Its first argument names the memory.
func IsFence(call *ir.Builtin) bool {
	return call.Name == "mem_fence" || call.Name == "write_mem_fence" || call.Name == "atomic_work_item_fence"
}

// Releases reports whether an atomic is its own fence, as those of OpenCL C 2.0 are unless they say otherwise.
func Releases(call *ir.Builtin) bool {
	const orderRelease = 3
	name, explicit := strings.CutSuffix(call.Name, "_explicit")
	if !explicit {
		return call.Args[0].Type().Elem.Atomic && name != "atomic_init"
	}
	at := 2
	switch {
	case strings.Contains(name, "compare_exchange"):
		at = 3
	case strings.Contains(name, "flag") || name == "atomic_load":
		at = 1
	}
	order, err := eval.Int(call.Args[at])
	return err != nil || order >= orderRelease
}

// Waits returns the accesses by which a work-item may learn that another is done:
// the atomics, and volatile reads of what atomics change, whose value decides a branch.
func (f *Facts) Waits() map[ir.Node]bool {
	var atomic Set
	for _, a := range f.Accesses {
		if a.Atomic {
			atomic = atomic.union(a.Targets)
		}
	}
	var conditions []ir.Expr
	f.walk(func(n ir.Node, _ *ir.Func) {
		if cond := conditionOf(n); cond != nil {
			conditions = append(conditions, cond)
		}
	})
	waits := map[ir.Node]bool{}
	for _, a := range f.Accesses {
		if a.Atomic || !a.Writes && a.Type.Volatile && a.Targets.Overlaps(atomic) {
			flow := f.newFlow(nil, f.all(), func(e ir.Expr) bool { return e == a.Node }).solve()
			if slices.ContainsFunc(conditions, flow.Carries) {
				waits[a.Node] = true
			}
		}
	}
	return waits
}

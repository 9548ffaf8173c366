package analysis

import (
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// IsFence reports whether a call keeps earlier accesses before later ones. Its first argument names the memory.
func IsFence(call *ir.Builtin) bool {
	return call.Op.Is(builtin.MemFence, builtin.WriteMemFence, builtin.AtomicWorkItemFence)
}

// Signals reports whether the kernel has both halves of a lock or flag: a fence before an atomic, and a wait for one.
func Signals(f *Facts) bool { return f.hasCall(releases) && len(Waits(f)) > 0 }

// signalsAcrossGroups reports whether both halves are on global memory.
func signalsAcrossGroups(f *Facts, waits map[ir.Node]bool) bool {
	return f.AccessedBy(waits).Overlaps(f.In(types.Global)) &&
		f.hasCall(func(call *ir.Builtin) bool {
			return releases(call) && (call.Class == builtin.Atomic || fencesGlobal(call))
		})
}

// OrdersGlobalMemory reports whether some meeting of the group may order more than its local memory.
func OrdersGlobalMemory(f *Facts) bool {
	return f.Calls(builtin.Wait) || slices.ContainsFunc(f.Funcs, func(fn *ir.Func) bool { return fn.Body == nil && f.Meets(fn) }) ||
		f.hasCall(func(call *ir.Builtin) bool { return call.Class == builtin.Barrier && fencesGlobal(call) })
}

func releases(call *ir.Builtin) bool {
	class := call.Class
	return class == builtin.Barrier || (IsFence(call) || class == builtin.Atomic) && OrderOf(call).Releases()
}

// fencesGlobal reports whether the flags of a fence or a barrier may name more than local memory.
func fencesGlobal(call *ir.Builtin) bool {
	flags, err := eval.Int(call.Args[0])
	return err != nil || flags&^LocalFence != 0
}

// Waits returns the accesses by which a work-item may learn that another is done:
// the atomics, and volatile reads of what atomics change, whose value decides a branch.
func Waits(f *Facts) map[ir.Node]bool {
	atomic := f.atomicTargets()
	var conditions []ir.Expr
	f.walk(func(n ir.Node, _ *ir.Func) {
		if cond := conditionOf(n); cond != nil {
			conditions = append(conditions, cond)
		}
	})
	waits := map[ir.Node]bool{}
	for _, a := range f.Accesses {
		if a.Atomic || !a.Writes && a.Type.Volatile && a.Targets.Overlaps(atomic) {
			flow := f.newFlow(nil, f.all(), func(e ir.Expr) bool { return e == a.Node })
			if call, ok := a.Node.(*ir.Builtin); ok {
				flow.ignored = write{through{call.Args[0]}, call} // what it stores is not what it learns
			}
			if slices.ContainsFunc(conditions, flow.solve().Carries) {
				waits[a.Node] = true
			}
		}
	}
	return waits
}

package analysis

import (
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Scheduled returns the targets that may hold what was computed from the result of an atomic, or
// stored under a test of one. Work-items get those results in another order in each run.
func Scheduled(f *Facts) Set {
	unused, atomic := discarded(f), f.atomicTargets()
	if atomic.IsEmpty() {
		return nil
	}
	return f.Influence(nil, func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Load:
			return e.X.Type().Volatile && f.reaches(e.X, atomic)
		case *ir.Builtin:
			return e.Class == builtin.Atomic && (!unused[e] || returnsThroughPointer(e))
		}
		return false
	}, nil).flow.Marked()
}

// returnsThroughPointer reports whether a comparison that fails leaves the value that it found in its second argument.
func returnsThroughPointer(atomic *ir.Builtin) bool {
	return atomic.Op.Compares() && atomic.Args[1].Type().Kind == types.Pointer
}

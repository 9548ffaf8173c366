package lower

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// inlining decides which code stays a call. Inlined probes run faster, but their time to build grows faster than the code.
type inlining struct {
	*Unit
	codeSizes
	sharesRoutines bool // a quick build counts for more than speed, so the probes of each event become one call
	outlined       bool // on a CPU the kernel's own code and the large probes then stay calls too
	unoptimized    bool // and it is not worth optimising those functions
	hurries        bool // a history's probes are inlined after all

	calls map[*ir.Func]bool // the answers of staysACall
}

func planInlining(u *Unit) *inlining {
	in := &inlining{Unit: u, codeSizes: measure(u.Facts, u.Table.Kernel), calls: map[*ir.Func]bool{}}
	size, slowInlining := in.sizes[u.Table.Kernel], u.Device.Has(device.SlowInlining)
	isSmallSkip := u.Skips && (size <= largeKernel/2 || size <= largeKernel && !u.Table.HasBarriers())
	// On a GPU, a call for each event makes a work-item's long loop many times slower.
	isSmallOnGPU := u.Steps && !slowInlining && size <= smallKernel
	// Inlined events are branches, which end the fusing of products.
	in.hurries = (isSmallSkip || isSmallOnGPU) && u.products == nil
	// On a GPU the probes that describe no fault are small enough to stay inline.
	isSlowToBuild := (slowInlining || u.Reporting == Describes) && !in.hurries
	isShortRun := u.Steps || u.Launch.Items() <= smallLaunch
	in.sharesRoutines = isSlowToBuild && (size > hugeKernel || size > largeKernel && isShortRun)
	in.outlined = in.sharesRoutines && slowInlining
	// A trace is little but calls, and PoCL optimises each program three times.
	in.unoptimized = in.outlined && u.Device.Has(device.CompilesAtLaunch) && (u.Steps || size > hugeKernel && isShortRun)
	return in
}

// DescribesCheaply reports whether a survey that describes its faults takes no longer than a quick one.
// That is so where both are made of calls, and the launch takes less time than a build.
func DescribesCheaply(table *record.Table, l *launch.Launch, d device.Profile) bool {
	return d.Has(device.SlowInlining) && l.Items() <= smallLaunch && measure(table.Facts, table.Kernel).sizes[table.Kernel] > largeKernel
}

// access is piece for an access to memory, with its checks.
func (u *Unit) access(p Place, body func()) {
	if u.inlining.mayHideAccess(p) {
		u.piece(body)
	} else {
		body()
	}
}

// mayHideAccess reports whether a kernel computes the same if an access is made by a routine.
// A GPU's compiler fuses a product that it follows through memory, or that it finds in a table of constants.
func (in *inlining) mayHideAccess(p Place) bool {
	if in == nil || !in.C.IsData(p.Type) || p.Type.Contains(func(t *types.Type) bool { return t.Kind == types.Opaque }) {
		return false
	}
	isInput := p.Space == types.Global && !p.Targets.Overlaps(in.Facts.Written())
	return in.outlined || !p.Type.Contains(types.IsFloat) || isInput || in.Steps && (p.Space == types.Global || p.Space == types.Local)
}

// mayHideCall reports the same of a call. Its arguments move with it, so they must hold no float.
func (in *inlining) mayHideCall(e *ir.Call) bool {
	return in != nil && in.staysACall(e.Func) && in.C.IsData(e.Type()) && !ir.Has(e, func(part ir.Expr) bool { return types.IsFloat(part.Type()) })
}

// compiled returns how many copies of a function's code there will be.
func (in *inlining) compiled(fn *ir.Func) float64 {
	if in == nil || in.staysACall(fn) {
		return 1
	}
	return in.copies[fn]
}

func (in *inlining) staysACall(fn *ir.Func) bool {
	if _, known := in.calls[fn]; !known {
		in.calls[fn] = fn != in.Table.Kernel && !in.hurries && in.isWorthACall(fn) && in.computesAlikeApart(fn)
	}
	return in.calls[fn]
}

// outlinedLinkage is that of the kernel's own code, and of its large helpers.
func (in *inlining) outlinedLinkage() string {
	if in.unoptimized {
		return "CLDBG_COLD __attribute__((optnone))"
	}
	return "CLDBG_COLD"
}

// linkage returns what precedes a function's declaration. Inlining the kernel's own code keeps the context in registers.
func (in *inlining) linkage(fn *ir.Func) string {
	switch {
	case in == nil:
	case fn == in.Table.Kernel && in.outlined && !in.Facts.Meets(fn):
		return "CLDBG_OUTLINED "
	case fn == in.Table.Kernel || in.hurries:
		return "CLDBG_HOT "
	case in.staysACall(fn) && in.unoptimized && in.nodes[fn] > largeKernel:
		return "CLDBG_OUTLINED "
	case in.staysACall(fn):
		return "CLDBG_COLD "
	}
	return "static "
}

func (in *inlining) isWorthACall(fn *ir.Func) bool {
	const maxInlinedPoints = 1000 // from here a driver needs minutes and gigabytes to inline every helper
	switch {
	case len(in.Table.Points) > maxInlinedPoints && (in.nodes[fn] > worthACall || in.Steps):
		return true
	case in.outlined || in.Steps:
		return in.copies[fn] > 1 && in.copies[fn]*in.nodes[fn] > largeKernel
	}
	return false
}

// computesAlikeApart reports whether fn computes the same without being inlined.
// A GPU's compiler fuses floats across statements, and so across calls; a CPU's only within one expression.
func (in *inlining) computesAlikeApart(fn *ir.Func) bool {
	return !in.Facts.Meets(fn) && !ir.Has(fn.Body, func(e ir.Expr) bool {
		return types.IsFloat(e.Type()) && !in.outlined || e.Type().Kind >= types.Image
	})
}

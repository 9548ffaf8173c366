package lower

import (
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/device"
)

// Sizes, in nodes of the tree.
const (
	worthACall  = 64 // a helper's
	smallKernel = 1 << 8
	largeKernel = 1 << 10 // from here, inlined probes take a CPU's driver longer to build than a small launch takes to run
	hugeKernel  = 1 << 14 // and from here, longer than most launches
)

// inlining decides which functions stay calls. Inlined probes run faster, but their time to build grows faster than the code.
type inlining struct {
	*Unit
	// outlined says that a quick build counts for more than speed. The kernel's own code and the large probes then stay calls.
	outlined bool
	// sharesRoutines says the same of the probes of each event, and holds on a GPU too.
	sharesRoutines bool
	hurries        bool                 // a history's probes are inlined after all
	copies         map[*ir.Func]float64 // of each function, if every call were inlined; they may be exponential in the source
	calls          map[*ir.Func]bool    // the answers of staysACall
	nodes          map[*ir.Func]float64 // of each function's own
	sizes          map[*ir.Func]float64 // and with those of all that it calls
}

func planInlining(u *Unit) *inlining {
	kernel := u.Table.Kernel
	in := &inlining{Unit: u, calls: map[*ir.Func]bool{}, copies: map[*ir.Func]float64{kernel: 1}, nodes: map[*ir.Func]float64{}, sizes: map[*ir.Func]float64{}}
	funcs := slices.DeleteFunc(slices.Clone(u.Facts.Funcs), func(fn *ir.Func) bool { return fn.Body == nil })
	for _, fn := range funcs {
		in.sizes[fn] = in.sizeOf(fn.Body)
	}
	for _, fn := range slices.Backward(funcs) { // callers first
		ir.Walk(fn.Body, func(n ir.Node) bool {
			in.nodes[fn]++
			if call, ok := n.(*ir.Call); ok {
				in.copies[call.Func] += in.copies[fn]
			}
			return true
		})
	}
	size, slowInlining := in.sizes[kernel], u.Device.Has(device.SlowInlining)
	// On a GPU, a call for each event makes a work-item's long loop many times slower.
	in.hurries = u.Skips && size <= 4*largeKernel || u.Steps && !slowInlining && size <= smallKernel
	// There a quick survey's probes are small enough to stay inline.
	isSlowToBuild := slowInlining || u.Reporting == Describes
	brief := (u.Steps || u.Launch.Items() <= smallLaunch) && isSlowToBuild && !in.hurries
	in.sharesRoutines = size > hugeKernel && isSlowToBuild || size > largeKernel && brief
	in.outlined = in.sharesRoutines && slowInlining
	return in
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

// sizeOf counts the nodes of some code with every call inlined.
func (in *inlining) sizeOf(code ir.Node) (size float64) {
	ir.Walk(code, func(n ir.Node) bool {
		size++
		if call, ok := n.(*ir.Call); ok {
			size += in.sizes[call.Func]
		}
		return true
	})
	return size
}

// outlinedLinkage is that of the kernel's own code. In a trace it is little but calls, which PoCL would optimise for nothing.
func (in *inlining) outlinedLinkage() string {
	if in.Steps && in.Device.Has(device.CompilesAtLaunch) {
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

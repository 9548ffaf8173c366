package lower

import (
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/device"
)

// GainsByVectorizing reports whether the device can run the kernel's work-items as vectors, and much faster for it.
// A kernel with a loop gains little, and may lose.
func (u *Unit) GainsByVectorizing() bool {
	loops := func(fn *ir.Func) bool { return fn.Body == nil || ir.Contains[*ir.Loop](fn.Body) }
	return u.Device.Has(device.VectorizesItems) && !u.Table.MayHaveBarriers() && !slices.ContainsFunc(u.Table.Funcs, loops)
}

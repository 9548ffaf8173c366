// Package usage finds hints of how a kernel expects to be launched: the
// dimensions it asks about, what its parameters are compared with, and how its
// buffers and local arrays are indexed. They are hints, never proofs.
package usage

import (
	"math/bits"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Dims is a set of dimensions, with bit d for dimension d.
type Dims uint8

// Only returns the one dimension in the set, if there is exactly one.
func (s Dims) Only() (int, bool) { return bits.TrailingZeros8(uint8(s)), s.Count() == 1 }

// Kernel holds the hints for a kernel and what it calls.
type Kernel struct {
	Dims           int    // one more than the highest dimension asked about; 0 if none is
	AsksWorkDim    bool   // it calls get_work_dim
	AsksGlobalSize bool   // it calls get_global_size
	Global         bool   // it asks for a global or group id, so it expects several groups
	Groups         bool   // it can notice the group size
	LocalIDs       Dims   // the local ids that it asks for
	LocalMemory    uint64 // bytes in its own local variables
	Tiles          []Tile

	BytesViewedAs uint64 // the size of the largest type that a buffer of bytes is cast to, or 0

	params map[*ir.Var]*Param
}

// Tile is one axis of a local array that is indexed by local ids.
type Tile struct {
	Dims   Dims
	Len    uint64 // divided by the index's constant factor
	Padded bool   // something is added to the id
}

// Param holds the hints for one parameter.
type Param struct {
	Bounds  Dims // the ids that the value is compared with
	Stride  bool // it multiplies the id of a dimension past the first
	Spreads bool // it multiplies the id of the first dimension
	Divisor bool
	Counts  bool // a loop tests it

	Read, Written, Atomic bool
	PerItem               uint64     // elements for each work-item, where an id alone indexes it; else 0
	Irregular             bool       // some index is neither a constant nor an id alone
	Fixed                 uint64     // one more than its highest constant index
	Selects               uint64     // the shortest array that its values index, or 0
	Texels                types.Kind // an image is used as Float, Int or UInt; else Void
}

// Of returns the hints for one of the kernel's parameters.
func (k *Kernel) Of(param *ir.Var) Param { return *k.params[param] }

// Analyze reads a kernel once, in source order, entering each function at its first call.
func Analyze(kernel *ir.Func) *Kernel {
	w := walker{
		Kernel:  &Kernel{params: map[*ir.Var]*Param{}},
		vars:    map[*ir.Var]origin{},
		results: map[*ir.Func]origin{},
	}
	for _, param := range kernel.Params {
		w.params[param] = &Param{}
		w.vars[param] = origin{param: w.params[param]}
	}
	w.enter(kernel)
	return w.Kernel
}

// Count returns the number of dimensions in the set.
func (s Dims) Count() int { return bits.OnesCount(uint(s)) }

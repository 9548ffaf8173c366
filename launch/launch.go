// Package launch describes one run of a kernel: its sources, ranges and
// argument bytes. Load reads a Request from a .cl, .sim or .cldbg file and the
// launch flags; once the source is compiled, Request.Resolve turns it into a
// Launch, assuming whatever is missing. Nothing changes a Launch afterwards.
package launch

import (
	"slices"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch/usage"
)

// Source is a program before compiling.
type Source struct {
	Main     *diag.File
	Options  []string // one word each: -DN=V, -IDIR, -cl-std=CL2.0
	ReadFile func(path string) ([]byte, error)
}

// Input returns s for the front end, with a device's macros or nil.
func (s Source) Input(macros map[string]string) clc.Input {
	return clc.Input{Main: s.Main, Options: s.Options, ReadFile: s.ReadFile, Macros: macros}
}

// Limits is what a device allows. A zero field sets no limit.
type Limits struct {
	MaxGroupSize uint64
	MaxItemSizes [3]uint64
	LocalMemory  uint64 // in bytes
	MaxAlloc     uint64 // the largest buffer, in bytes
}

// Launch is one run of a kernel. Past Dims, Global and Local are 1 and Offset
// is 0. Where Local does not divide Global, the last group of that dimension is smaller.
type Launch struct {
	Source
	Kernel                *ir.Func
	Dims                  int
	Global, Local, Offset [3]uint64
	Args                  []Arg // one for each of Kernel.Params

	// AssumedLocal is false where cldbg chose a group size that the kernel cannot notice.
	AssumedGlobal, AssumedLocal bool

	program   *clc.Program
	request   *Request
	limits    Limits
	usage     *usage.Kernel
	flattened bool // see coversPicture
	openLocal bool // nothing gave the local size
	idleness  func() *Idleness
}

// Request returns what l was resolved from, with any WithArg changes.
func (l *Launch) Request() *Request { return l.request }

// Items returns the number of work-items.
func (l *Launch) Items() uint64 { return product(l.Global) }

// GroupSize returns the number of work-items in a full group.
func (l *Launch) GroupSize() uint64 { return product(l.Local) }

// Remainder returns the size of the last group in each dimension where that is smaller than Local, and else 0.
func (l *Launch) Remainder() (sizes [3]uint64) {
	for d := range sizes {
		sizes[d] = l.Global[d] % l.Local[d]
	}
	return sizes
}

// HasUnequalGroups reports whether some group is smaller than Local.
func (l *Launch) HasUnequalGroups() bool { return l.Remainder() != [3]uint64{} }

// LocalSizeOf returns the size of the group with these ids, as get_local_size does.
func (l *Launch) LocalSizeOf(group [3]uint64) (sizes [3]uint64) {
	for d := range sizes {
		sizes[d] = min(l.Local[d], l.Global[d]-group[d]*l.Local[d])
	}
	return sizes
}

// FirstOfGroup returns the global id of the first work-item of an item's group.
func (l *Launch) FirstOfGroup(item diag.WorkItem) (global [3]uint64) {
	for d := range global {
		global[d] = l.Offset[d] + item.Group[d]*l.Local[d]
	}
	return global
}

// GroupSizeAt returns the number of work-items in the group of the one with this rank.
func (l *Launch) GroupSizeAt(item uint64) uint64 {
	return product(l.LocalSizeOf(l.WorkItem(item).Group))
}

// Groups returns the number of groups in each dimension.
func (l *Launch) Groups() (groups [3]uint64) {
	for d := range groups {
		groups[d] = roundUp(l.Global[d], l.Local[d]) / l.Local[d]
	}
	return groups
}

// WorkItem names the work-item of the given rank: x fastest, from 0. Its global id includes the offset.
func (l *Launch) WorkItem(linear uint64) diag.WorkItem {
	item := diag.WorkItem{Linear: linear}
	for d, size := range l.Global {
		id := linear % size
		item.Global[d], item.Group[d], item.Local[d] = l.Offset[d]+id, id/l.Local[d], id%l.Local[d]
		linear /= size
	}
	return item
}

// Contains reports whether a work-item has this global id, which includes the offset.
func (l *Launch) Contains(global [3]uint64) bool {
	for d, id := range global {
		if id < l.Offset[d] || id-l.Offset[d] >= l.Global[d] {
			return false
		}
	}
	return true
}

// Linear returns the rank of a global id that l Contains.
func (l *Launch) Linear(global [3]uint64) (linear uint64) {
	for d := 2; d >= 0; d-- {
		linear = linear*l.Global[d] + global[d] - l.Offset[d]
	}
	return linear
}

// Guessed reports whether any range or argument was assumed.
func (l *Launch) Guessed() bool {
	return l.AssumedGlobal || l.AssumedLocal || slices.ContainsFunc(l.Args, func(a Arg) bool { return a.Assumed != 0 })
}

func product(sizes [3]uint64) uint64 { return sizes[0] * sizes[1] * sizes[2] }

func (l *Launch) binder() binder { return binder{evaluator{l.program}, l} }

func (l *Launch) guess() guesser { return guesser{l} }

// GroupCount returns the number of groups.
func (l *Launch) GroupCount() uint64 { return product(l.Groups()) }

// GroupOf returns the rank of a work-item's group, x fastest.
func (l *Launch) GroupOf(item uint64) uint64 { return rank(l.WorkItem(item).Group, l.Groups()) }

// LaneOf returns the rank of a work-item in its group.
func (l *Launch) LaneOf(item uint64) uint64 {
	id := l.WorkItem(item)
	return rank(id.Local, l.LocalSizeOf(id.Group))
}

func rank(id, size [3]uint64) uint64 { return (id[2]*size[1]+id[1])*size[0] + id[0] }

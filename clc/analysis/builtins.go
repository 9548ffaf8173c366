package analysis

import (
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Class groups the built-in functions by what they do besides giving a result.
type Class uint8

// The classes.
const (
	Pure       Class = iota
	WorkItem         // get_global_id and its kin
	Barrier          // of the work-group
	Collective       // work_group_reduce_add and its kin
	AsyncCopy
	Wait // for asynchronous copies
	SubGroupBarrier
	SubGroup // its other functions
	VectorLoad
	VectorStore
	Atomic
	TwoResults // sincos and its kin, which store through their last argument
	ImageRead
	ImageWrite
	Printf
	ToSpace  // to_global and its kin
	Prefetch // a hint
	Other    // has some effect that is not modelled
)

// Meets reports whether every work-item of a group must make the call.
func (c Class) Meets() bool { return c >= Barrier && c <= Wait }

// Classify returns the class of a call.
func Classify(call *ir.Builtin) Class {
	name := call.Name
	switch name {
	case "get_global_id", "get_local_id", "get_group_id", "get_global_size", "get_local_size", "get_num_groups",
		"get_global_offset", "get_enqueued_local_size", "get_global_linear_id", "get_local_linear_id":
		return WorkItem
	case "barrier", "work_group_barrier":
		return Barrier
	case "async_work_group_copy", "async_work_group_strided_copy":
		return AsyncCopy
	case "sub_group_barrier":
		return SubGroupBarrier
	case "wait_group_events":
		return Wait
	case "fract", "frexp", "lgamma_r", "modf", "remquo", "sincos":
		return TwoResults
	case "printf":
		return Printf
	case "to_global", "to_local", "to_private":
		return ToSpace
	case "prefetch":
		return Prefetch
	case "atomic_work_item_fence":
		return Other
	}
	has := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	switch {
	case has("work_group_"):
		return Collective
	case strings.Contains(name, "sub_group"):
		return SubGroup
	case has("vload"):
		return VectorLoad
	case has("vstore"):
		return VectorStore
	case has("atomic_"), has("atom_"):
		return Atomic
	case has("read_image"):
		return ImageRead
	case has("write_image"):
		return ImageWrite
	}
	for _, arg := range call.Args {
		if k := arg.Type().Kind; k == types.Pointer || k == types.Opaque {
			return Other
		}
	}
	if k := call.Type().Kind; k == types.Void || k == types.Opaque {
		return Other
	}
	return Pure
}

// AtomicOperation returns what an atomic does, such as "add" or "fetch_add".
func AtomicOperation(call *ir.Builtin) string {
	_, operation, _ := strings.Cut(strings.TrimSuffix(call.Name, "_explicit"), "_")
	return operation
}

// Overwrites reports whether what an atomic stores owes nothing to what was there.
func Overwrites(call *ir.Builtin) bool {
	return slices.Contains([]string{"xchg", "exchange", "store", "init", "flag_clear"}, AtomicOperation(call))
}

// HasOperand reports whether an atomic takes a value beside its pointer.
func HasOperand(call *ir.Builtin) bool {
	return !slices.Contains([]string{"inc", "dec", "load", "flag_test_and_set", "flag_clear"}, AtomicOperation(call))
}

// Compares reports whether an atomic stores only if it finds what its second argument expects.
func Compares(call *ir.Builtin) bool {
	return slices.Contains([]string{"cmpxchg", "compare_exchange_strong", "compare_exchange_weak"}, AtomicOperation(call))
}

// Reinterprets reports whether a call is as_uint or one of its kin.
func Reinterprets(call *ir.Builtin) bool { return strings.HasPrefix(call.Name, "as_") }

// writesThrough reports whether a call may store to what its i-th argument refers to.
func writesThrough(call *ir.Builtin, i int) bool {
	if t := call.Args[i].Type(); t.Kind != types.Pointer && t.Kind != types.Image {
		return false
	}
	switch Classify(call) {
	case VectorStore, Atomic, TwoResults, ImageWrite, SubGroup, Other:
		return true
	case AsyncCopy:
		return i == 0
	}
	return false
}

// tellsApart reports whether the result may differ within a group although the arguments do not.
func tellsApart(call *ir.Builtin) bool {
	switch Classify(call) {
	case WorkItem:
		return strings.HasSuffix(call.Name, "_id") && call.Name != "get_group_id"
	case Collective:
		return strings.Contains(call.Name, "scan")
	case SubGroup, Atomic, Other:
		return true
	}
	return false
}

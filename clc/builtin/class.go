package builtin

import (
	"slices"
	"strings"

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
func (c Class) Meets() bool { return c == Barrier || c == Collective || c == AsyncCopy || c == Wait }

var classes = map[Op]Class{
	GetGlobalID: WorkItem, GetLocalID: WorkItem, GetGroupID: WorkItem, GetGlobalLinearID: WorkItem, GetLocalLinearID: WorkItem,
	GetGlobalSize: WorkItem, GetLocalSize: WorkItem, GetEnqueuedLocalSize: WorkItem, GetNumGroups: WorkItem, GetGlobalOffset: WorkItem,
	"barrier": Barrier, "sub_group_barrier": SubGroupBarrier, AtomicWorkItemFence: Other,
	"async_work_group_copy": AsyncCopy, "async_work_group_strided_copy": AsyncCopy, "wait_group_events": Wait, "prefetch": Prefetch,
	"vload": VectorLoad, "vstore": VectorStore, "read_image": ImageRead, "write_image": ImageWrite,
	Fract: TwoResults, Frexp: TwoResults, Modf: TwoResults, Sincos: TwoResults, "lgamma_r": TwoResults, "remquo": TwoResults,
	"printf": Printf, "to_global": ToSpace, "to_local": ToSpace, "to_private": ToSpace,
}

func classify(f Func) Class {
	class, listed := classes[f.Op]
	refers := func(t *types.Type) bool { return t.Kind == types.Pointer || t.Kind == types.Opaque }
	switch {
	case listed:
		return class
	case strings.HasPrefix(f.Name, "work_group_"):
		return Collective
	case strings.Contains(f.Name, "sub_group"):
		return SubGroup
	case strings.HasPrefix(f.Name, "atom"):
		return Atomic
	case slices.ContainsFunc(f.Params, refers), f.Result.Kind == types.Void, f.Result.Kind == types.Opaque:
		return Other
	}
	return Pure
}

// MayMeet reports whether a word of text that was never parsed may name a call at which the group waits.
// It need not be a function that is known here.
func MayMeet(word string) bool {
	return classes[Op(word)] == Barrier || classes[Op(word)] == Wait || strings.HasPrefix(word, "work_group_")
}

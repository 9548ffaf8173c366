package builtin

import (
	"slices"
	"strings"
)

// Op is what a function does, as its generic name. That is its own name less what only chooses
// a type, a width, a rounding, a Variant or a spelling:
//
//	convert_int4_sat, as_float           convert, as
//	vload4, vstorea_half2_rtz            vload, vstore
//	read_imagef, write_imageui           read_image, write_image
//	atom_add, atomic_fetch_add_explicit  atomic_add
//	native_sin, fast_length              sin, length
//	work_group_barrier                   barrier
//
// So every function has one. Those that are singled out in several places have a constant,
// unless their Class says enough.
type Op string

// The work-item functions.
const (
	GetWorkDim           Op = "get_work_dim"
	GetGlobalID          Op = "get_global_id"
	GetLocalID           Op = "get_local_id"
	GetGroupID           Op = "get_group_id"
	GetGlobalLinearID    Op = "get_global_linear_id"
	GetLocalLinearID     Op = "get_local_linear_id"
	GetGlobalSize        Op = "get_global_size"
	GetLocalSize         Op = "get_local_size"
	GetEnqueuedLocalSize Op = "get_enqueued_local_size"
	GetNumGroups         Op = "get_num_groups"
	GetGlobalOffset      Op = "get_global_offset"
	GetSubGroupID        Op = "get_sub_group_id"
	GetSubGroupLocalID   Op = "get_sub_group_local_id"
)

// The atomics and fences.
const (
	AtomicAdd             Op = "atomic_add"
	AtomicSub             Op = "atomic_sub"
	AtomicInc             Op = "atomic_inc"
	AtomicDec             Op = "atomic_dec"
	AtomicMin             Op = "atomic_min"
	AtomicMax             Op = "atomic_max"
	AtomicAnd             Op = "atomic_and"
	AtomicOr              Op = "atomic_or"
	AtomicXor             Op = "atomic_xor"
	AtomicXchg            Op = "atomic_xchg"
	AtomicCmpxchg         Op = "atomic_cmpxchg"          // returns what it found
	AtomicCompareExchange Op = "atomic_compare_exchange" // strong or weak; returns whether it stored
	AtomicLoad            Op = "atomic_load"
	AtomicStore           Op = "atomic_store"
	AtomicInit            Op = "atomic_init"
	AtomicFlagTestAndSet  Op = "atomic_flag_test_and_set"
	AtomicFlagClear       Op = "atomic_flag_clear"
	AtomicWorkItemFence   Op = "atomic_work_item_fence"
	MemFence              Op = "mem_fence"
	WriteMemFence         Op = "write_mem_fence"
)

// The queries of images.
const (
	GetImageWidth     Op = "get_image_width"
	GetImageHeight    Op = "get_image_height"
	GetImageDepth     Op = "get_image_depth"
	GetImageDim       Op = "get_image_dim"
	GetImageArraySize Op = "get_image_array_size"
)

// The functions of values.
const (
	Convert     Op = "convert"
	Reinterpret Op = "as"
	Select      Op = "select"
	Bitselect   Op = "bitselect"
	Shuffle     Op = "shuffle"
	Shuffle2    Op = "shuffle2"
	Any         Op = "any"
	All         Op = "all"
	Min         Op = "min"
	Max         Op = "max"
	Clamp       Op = "clamp"
	Mul24       Op = "mul24"
	Mad24       Op = "mad24"
	Cross       Op = "cross"
	Normalize   Op = "normalize"
	Fract       Op = "fract"
	Frexp       Op = "frexp"
	Modf        Op = "modf"
	Sincos      Op = "sincos"
)

// Variant is the prefix of a function that trades accuracy for speed, or "".
type Variant string

// The variants.
const (
	Native        Variant = "native_"
	HalfPrecision Variant = "half_"
	Fast          Variant = "fast_"
)

var synonyms = map[string]Op{
	"work_group_barrier": "barrier", "atomic_exchange": AtomicXchg,
	"atomic_compare_exchange_strong": AtomicCompareExchange, "atomic_compare_exchange_weak": AtomicCompareExchange,
}

func operation(name string) (Op, Variant) {
	for _, variant := range []Variant{Native, HalfPrecision, Fast} {
		if plain, ok := strings.CutPrefix(name, string(variant)); ok {
			return Op(plain), variant
		}
	}
	for _, typed := range []Op{"read_image", "write_image"} {
		if strings.HasPrefix(name, string(typed)) {
			return typed, ""
		}
	}
	name = strings.TrimSuffix(name, "_explicit")
	for _, prefix := range []string{"atom_", "atomic_fetch_"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			name = "atomic_" + rest
		}
	}
	if op, ok := synonyms[name]; ok {
		return op, ""
	}
	return Op(name), ""
}

// Is reports whether op is one of ops.
func (op Op) Is(ops ...Op) bool { return slices.Contains(ops, op) }

// Overwrites reports whether what an atomic stores owes nothing to what was there.
func (op Op) Overwrites() bool { return op.Is(AtomicXchg, AtomicStore, AtomicInit, AtomicFlagClear) }

// HasOperand reports whether an atomic takes a value beside its pointer.
func (op Op) HasOperand() bool {
	return !op.Is(AtomicInc, AtomicDec, AtomicLoad, AtomicFlagTestAndSet, AtomicFlagClear)
}

// Compares reports whether an atomic stores only if it finds what its second argument expects.
func (op Op) Compares() bool { return op.Is(AtomicCmpxchg, AtomicCompareExchange) }

// MixesLanes reports whether a lane of a vector result depends on other lanes of the arguments.
func (op Op) MixesLanes() bool { return op.Is(Cross, Normalize, Shuffle, Shuffle2) }

// CorrectlyRounded reports whether a floating-point result is known to be the same in every build.
func (op Op) CorrectlyRounded() bool {
	return op.Is(Convert, Reinterpret, "vload", Select, Shuffle, Shuffle2, Min, Max, Clamp,
		"fabs", "floor", "ceil", "trunc", "rint", "round", "fma", "fmin", "fmax", "copysign", "step")
}

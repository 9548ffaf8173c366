package types

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Lookup returns the built-in type with this one-word name, or nil. Images are read-only.
func Lookup(name string) *Type { return builtins()[name] }

// Names lists every name that Lookup knows, sorted.
func Names() []string { return slices.Sorted(maps.Keys(builtins())) }

// SizeT returns size_t.
func SizeT() *Type { return Lookup("size_t") }

// PtrdiffT returns ptrdiff_t.
func PtrdiffT() *Type { return Lookup("ptrdiff_t") }

// Widths lists the numbers of lanes that a vector can have.
func Widths() []int { return []int{2, 3, 4, 8, 16} }

var imageShapes = map[string]ImageShape{
	"image1d_t":                  {Dims: 1},
	"image1d_array_t":            {Dims: 1, Layered: true},
	"image1d_buffer_t":           {Dims: 1, Buffer: true},
	"image2d_t":                  {Dims: 2},
	"image2d_depth_t":            {Dims: 2, Depth: true},
	"image2d_msaa_t":             {Dims: 2, Multisampled: true},
	"image2d_msaa_depth_t":       {Dims: 2, Multisampled: true, Depth: true},
	"image2d_array_t":            {Dims: 2, Layered: true},
	"image2d_array_depth_t":      {Dims: 2, Layered: true, Depth: true},
	"image2d_array_msaa_t":       {Dims: 2, Layered: true, Multisampled: true},
	"image2d_array_msaa_depth_t": {Dims: 2, Layered: true, Multisampled: true, Depth: true},
	"image3d_t":                  {Dims: 3},
}

var builtins = sync.OnceValue(func() map[string]*Type {
	all := make(map[string]*Type, 128)
	for k := Void; k <= Double; k++ {
		all[k.String()] = Scalar(k)
		if k >= Char {
			for _, n := range Widths() {
				all[k.String()+strconv.Itoa(n)] = VectorOf(k, n)
			}
		}
	}
	add := func(kind Kind, names string) {
		for name := range strings.FieldsSeq(names) {
			all[name] = &Type{Kind: kind, Builtin: name, Atomic: strings.HasPrefix(name, "atomic_")}
		}
	}
	add(Int, "atomic_int atomic_flag kernel_enqueue_flags_t clk_profiling_info")
	add(UInt, "atomic_uint cl_mem_fence_flags memory_order memory_scope")
	add(Long, "ptrdiff_t intptr_t atomic_long atomic_intptr_t atomic_ptrdiff_t")
	add(ULong, "size_t uintptr_t atomic_ulong atomic_uintptr_t atomic_size_t")
	add(Half, "atomic_half")
	add(Float, "atomic_float")
	add(Double, "atomic_double")
	for name, shape := range imageShapes {
		all[name] = &Type{Kind: Image, Builtin: name, Shape: shape}
	}
	add(Sampler, "sampler_t")
	add(Opaque, "event_t queue_t clk_event_t reserve_id_t ndrange_t")
	return all
})

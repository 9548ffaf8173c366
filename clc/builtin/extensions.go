package builtin

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/types"
)

// vendors lists the extensions of AMD, Intel and Arm.
func vendors() []family {
	all, unsigned, words := anyWidth(), only(types.UInt), only(types.Int, types.UInt)
	families := []family{
		{prefixed("amd_", "bitalign bytealign lerp sad sadhi sadd sadw msad"), unsigned, all, "T(T,T,T)"},
		{prefixed("amd_", "qsad mqsad"), nil, all, "ulongN(ulongN,uintN,ulongN)"},
		{prefixed("amd_", "max3 min3 median3"), only(types.Int, types.UInt, types.Float), all, "T(T,T,T)"},
		{prefixed("amd_", "unpack0 unpack1 unpack2 unpack3"), unsigned, all, "floatN(T)"},
		{"amd_bfe", words, all, "T(T,U,U)"},
		{"amd_bfm", unsigned, all, "T(T,T)"},
		{"amd_pack", nil, nil, "uint(float4)"},
		{"amd_sad4", nil, nil, "uint(uint4,uint4,uint)"},

		{"intel_sub_group_shuffle intel_sub_group_shuffle_xor", numbers(), all, "T(T,uint)"},
		{"intel_sub_group_shuffle_up intel_sub_group_shuffle_down", numbers(), all, "T(T,T,uint)"},
		{"intel_sub_group_broadcast", numbers(), all, "T(T,uint)"},
		{prefixed(prefixed("intel_sub_group_", "reduce_ scan_inclusive_ scan_exclusive_"), "add min max"), integers(), nil, "T(T)"},

		{"arm_dot", nil, nil, "uint(uchar4,uchar4); int(char4,char4)"},
		{"arm_dot_acc arm_dot_acc_sat", nil, nil, "uint(uchar4,uchar4,uint); int(char4,char4,int)"},
		{"arm_dot_acc", nil, nil, "uint(ushort2,ushort2,uint); int(short2,short2,int)"},
	}
	for suffix, kind := range map[string]types.Kind{
		"": types.UInt, "_ui": types.UInt, "_us": types.UShort, "_uc": types.UChar, "_ul": types.ULong,
	} {
		for _, width := range []int{1, 2, 4, 8, 16} {
			name := suffix
			if width > 1 {
				name += fmt.Sprint(width)
			}
			families = append(families,
				family{"intel_sub_group_block_read" + name, only(kind), []int{width}, "T(const global S*); T(const local S*); T(image2d_t,int2)"},
				family{"intel_sub_group_block_write" + name, only(kind), []int{width},
					"void(global S*,T); void(local S*,T); void(write_only image2d_t,int2,T)"})
		}
	}
	return families
}

// compilers lists those of clang's own functions that kernels use.
func compilers() []family {
	const unary = "fabs sqrt floor ceil trunc rint round sin cos exp exp2 log log2 log10"
	const binary = "copysign fmin fmax fmod pow"
	const counts = "clz ctz popcount parity ffs"
	var families []family
	add := func(names, forms string, kinds ...types.Kind) {
		families = append(families, family{prefixed("__builtin_", names), kinds, nil, forms})
	}
	add("expect", "long(long,long)")
	add("assume", "void(bool)")
	add("unreachable trap", "void()")
	add("prefetch", "void(const void*); void(const void*,int); void(const void*,int,int)")
	add("memcpy memmove", "void(void*,const void*,size_t)")
	add("memset", "void(void*,int,size_t)")
	add("abs", "int(int)")
	add(counts, "int(uint)")
	add(prefixed(counts, "l ll"), "int(ulong)")
	add("isnan isinf isfinite isnormal signbit", "int(T)", floats()...)
	add("add_overflow sub_overflow mul_overflow", "bool(T,T,T*)", integers()...)
	for _, kind := range only(types.UChar, types.UShort, types.UInt, types.ULong) {
		bits := fmt.Sprint(8 * kind.Size())
		add(prefixed("bswap bitreverse", bits), "T(T)", kind)
		add(prefixed("rotateleft rotateright", bits), "T(T,T)", kind)
	}
	for _, kind := range only(types.Float, types.Double) {
		suffixed := func(names string) string {
			if kind == types.Float {
				return prefixed(names, "f")
			}
			return names
		}
		add(suffixed("inf huge_val"), "T()", kind)
		add(suffixed("nan"), "T(const char*)", kind)
		add(suffixed(unary), "T(T)", kind)
		add(suffixed(binary), "T(T,T)", kind)
		add(suffixed("fma"), "T(T,T,T)", kind)
	}
	return families
}

package builtin

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
)

// arithmetic lists the math, integer, common, geometric, relational and vector functions.
func arithmetic() []family {
	all, vectors, short := anyWidth(), types.Widths(), []int{1, 2, 3, 4}
	maskable := []int{2, 4, 8, 16}
	families := []family{
		{`acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp exp2 exp10
			expm1 fabs floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi sqrt tan tanh tanpi
			tgamma trunc degrees radians sign`, floats(), all, "T(T)"},
		{"atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder step", floats(), all, "T(T,T)"},
		{"fma mad mix smoothstep", floats(), all, "T(T,T,T)"},
		{"fmax fmin", floats(), vectors, "T(T,S)"},
		{"fract modf sincos", floats(), all, "T(T,T*)"},
		{"frexp lgamma_r", floats(), all, "T(T,intN*)"},
		{"remquo", floats(), all, "T(T,T,intN*)"},
		{"ilogb", floats(), all, "intN(T)"},
		{"ldexp pown rootn", floats(), all, "T(T,intN)"},
		{"ldexp", floats(), vectors, "T(T,int)"},
		{"nan", floats(), all, "T(U)"},
		{prefixed("half_ native_", "cos exp exp2 exp10 log log2 log10 recip rsqrt sin sqrt tan"), only(types.Float), all, "T(T)"},
		{prefixed("half_ native_", "divide powr"), only(types.Float), all, "T(T,T)"},
		{"mix", floats(), vectors, "T(T,T,S)"},
		{"step", floats(), vectors, "T(S,T)"},
		{"smoothstep", floats(), vectors, "T(S,S,T)"},

		{"abs", integers(), all, "U(T)"},
		{"abs_diff", integers(), all, "U(T,T)"},
		{"clz ctz popcount bit_reverse", integers(), all, "T(T)"},
		{"add_sat sub_sat hadd rhadd mul_hi rotate", integers(), all, "T(T,T)"},
		{"mad_hi mad_sat", integers(), all, "T(T,T,T)"},
		{"upsample", only(types.Int, types.UInt, types.Short, types.UShort, types.Char, types.UChar), all, "W(T,U)"},
		{"mul24", only(types.Int, types.UInt), all, "T(T,T)"},
		{"mad24", only(types.Int, types.UInt), all, "T(T,T,T)"},
		{"bitfield_insert", integers(), all, "T(T,T,uint,uint)"},
		{"bitfield_extract_signed", integers(), all, "I(T,uint,uint)"},
		{"bitfield_extract_unsigned", integers(), all, "U(T,uint,uint)"},
		{"max min", numbers(), all, "T(T,T)"},
		{"max min", numbers(), vectors, "T(T,S)"},
		{"clamp bitselect", numbers(), all, "T(T,T,T)"},
		{"clamp", numbers(), vectors, "T(T,S,S)"},

		{"cross", floats(), []int{3, 4}, "T(T,T)"},
		{"dot distance fast_distance", floats(), short, "S(T,T)"},
		{"length fast_length", floats(), short, "S(T)"},
		{"normalize fast_normalize", floats(), short, "T(T)"},
		{"dot", nil, nil, "uint(uchar4,uchar4); int(char4,char4); int(uchar4,char4); int(char4,uchar4)"},
		{"dot_acc_sat", nil, nil, "uint(uchar4,uchar4,uint); int(char4,char4,int); int(uchar4,char4,int); int(char4,uchar4,int)"},
		{"dot_4x8packed_uu_uint", nil, nil, "uint(uint,uint)"},
		{prefixed("dot_4x8packed_", "ss_int us_int su_int"), nil, nil, "int(uint,uint)"},
		{"dot_acc_sat_4x8packed_uu_uint", nil, nil, "uint(uint,uint,uint)"},
		{prefixed("dot_acc_sat_4x8packed_", "ss_int us_int su_int"), nil, nil, "int(uint,uint,int)"},

		{"isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered isunordered", floats(), all, "B(T,T)"},
		{"isfinite isinf isnan isnormal signbit", floats(), all, "B(T)"},
		{"any all", only(types.Int, types.Long, types.Short, types.Char), all, "int(T)"},
		{"select", numbers(), all, "T(T,T,I); T(T,T,U)"},
	}
	for _, m := range maskable {
		families = append(families,
			family{"shuffle", numbers(), maskable, fmt.Sprintf("T(S%d,U)", m)},
			family{"shuffle2", numbers(), maskable, fmt.Sprintf("T(S%d,S%[1]d,U)", m)})
	}
	return families
}

// execution lists the functions of work-items, groups, sub-groups, copies and events.
func execution() []family {
	all := anyWidth()
	wide := only(types.Int, types.UInt, types.Long, types.ULong, types.Float, types.Double, types.Half)
	const folds, scans = "add min max mul", "reduce_ scan_inclusive_ scan_exclusive_"
	const bitwise, logical = "and or xor", "logical_and logical_or logical_xor"
	workGroup, nonUniform := prefixed("work_group_", scans), prefixed("sub_group_non_uniform_", scans)
	return []family{
		{prefixed("get_", `work_dim sub_group_size max_sub_group_size num_sub_groups enqueued_num_sub_groups
			sub_group_id sub_group_local_id`), nil, nil, "uint()"},
		{prefixed("get_", "global_size global_id local_size enqueued_local_size local_id num_groups group_id global_offset"), nil, nil, "size_t(uint)"},
		{"get_global_linear_id get_local_linear_id", nil, nil, "size_t()"},
		{"barrier work_group_barrier sub_group_barrier mem_fence read_mem_fence write_mem_fence", nil, nil, "void(cl_mem_fence_flags)"},
		{"work_group_barrier sub_group_barrier", nil, nil, "void(cl_mem_fence_flags,memory_scope)"},
		{"get_fence", nil, nil, "cl_mem_fence_flags(const void*)"},

		{"async_work_group_copy", numbers(), all,
			"event_t(local T*,const global T*,size_t,event_t); event_t(global T*,const local T*,size_t,event_t)"},
		{"async_work_group_strided_copy", numbers(), all,
			"event_t(local T*,const global T*,size_t,size_t,event_t); event_t(global T*,const local T*,size_t,size_t,event_t)"},
		{"wait_group_events", nil, nil, "void(int,event_t*)"},
		{"prefetch", numbers(), all, "void(const global T*,size_t)"},

		{prefixed("work_group_ sub_group_ sub_group_non_uniform_", "all any"), nil, nil, "int(int)"},
		{"work_group_broadcast", wide, nil, "T(T,size_t); T(T,size_t,size_t); T(T,size_t,size_t,size_t)"},
		{prefixed(workGroup, folds), wide, nil, "T(T)"},
		{prefixed(workGroup+" "+nonUniform, logical), nil, nil, "int(int)"},
		{prefixed(workGroup+" "+nonUniform, bitwise), integers(), nil, "T(T)"},
		{prefixed(prefixed("sub_group_", scans), "add min max") + " " + prefixed(nonUniform, folds), numbers(), nil, "T(T)"},
		{"sub_group_broadcast sub_group_non_uniform_broadcast", numbers(), all, "T(T,uint)"},
		{"sub_group_broadcast_first", numbers(), nil, "T(T)"},
		{prefixed("sub_group_", "shuffle shuffle_xor shuffle_up shuffle_down") + " " + prefixed("sub_group_clustered_reduce_", folds),
			numbers(), nil, "T(T,uint)"},
		{prefixed("sub_group_clustered_reduce_", bitwise), integers(), nil, "T(T,uint)"},
		{prefixed("sub_group_clustered_reduce_", logical), nil, nil, "int(int,uint)"},
		{"sub_group_rotate", numbers(), nil, "T(T,int)"},
		{"sub_group_clustered_rotate", numbers(), nil, "T(T,int,uint)"},
		{"sub_group_elect", nil, nil, "int()"},
		{"sub_group_non_uniform_all_equal", numbers(), nil, "int(T)"},
		{"sub_group_ballot", nil, nil, "uint4(int)"},
		{"sub_group_inverse_ballot", nil, nil, "int(uint4)"},
		{"sub_group_ballot_bit_extract", nil, nil, "int(uint4,uint)"},
		{prefixed("sub_group_ballot_", "bit_count inclusive_scan exclusive_scan find_lsb find_msb"), nil, nil, "uint(uint4)"},
		{prefixed("get_sub_group_", "eq_mask ge_mask gt_mask le_mask lt_mask"), nil, nil, "uint4()"},

		{"get_default_queue", nil, nil, "queue_t()"},
		{"ndrange_1D", nil, nil, "ndrange_t(size_t); ndrange_t(size_t,size_t); ndrange_t(size_t,size_t,size_t)"},
		{"ndrange_2D ndrange_3D", nil, nil,
			"ndrange_t(const size_t*); ndrange_t(const size_t*,const size_t*); ndrange_t(const size_t*,const size_t*,const size_t*)"},
		{"enqueue_marker", nil, nil, "int(queue_t,uint,const clk_event_t*,clk_event_t*)"},
		{"retain_event release_event", nil, nil, "void(clk_event_t)"},
		{"create_user_event", nil, nil, "clk_event_t()"},
		{"is_valid_event", nil, nil, "bool(clk_event_t)"},
		{"is_valid_reserve_id", nil, nil, "bool(reserve_id_t)"},
		{"set_user_event_status", nil, nil, "void(clk_event_t,int)"},
		{"capture_event_profiling_info", nil, nil, "void(clk_event_t,clk_profiling_info,global void*)"},
	}
}

func atomics() []family {
	words := only(types.Int, types.UInt, types.Long, types.ULong)
	families := []family{
		{prefixed("atomic_ atom_", "add sub xchg min max and or xor"), words, nil, "T(volatile T*,T)"},
		{"atomic_xchg atom_xchg", only(types.Float), nil, "T(volatile T*,T)"},
		{prefixed("atomic_ atom_", "inc dec"), words, nil, "T(volatile T*)"},
		{"atomic_cmpxchg atom_cmpxchg", words, nil, "T(volatile T*,T,T)"},
		{"atomic_work_item_fence", nil, nil, "void(cl_mem_fence_flags,memory_order,memory_scope)"},
	}
	// c11 adds functions together with their _explicit forms, which take orders and maybe a scope.
	c11 := func(names string, kinds []types.Kind, form string, orders int) {
		explicit := strings.TrimSuffix(form, ")") + strings.Repeat(",memory_order", orders)
		families = append(families,
			family{names, kinds, nil, form},
			family{prefixed(names, "_explicit"), kinds, nil, explicit + ");" + explicit + ",memory_scope)"})
	}
	every := append(floats(), words...)
	c11("atomic_store", every, "void(volatile A*,T)", 1)
	c11("atomic_load", every, "T(volatile A*)", 1)
	c11("atomic_exchange "+prefixed("atomic_fetch_", "add sub min max"), every, "T(volatile A*,T)", 1)
	c11(prefixed("atomic_fetch_", "and or xor"), words, "T(volatile A*,T)", 1)
	c11(prefixed("atomic_compare_exchange_", "strong weak"), every, "bool(volatile A*,T*,T)", 2)
	c11("atomic_flag_test_and_set", nil, "bool(volatile atomic_flag*)", 1)
	c11("atomic_flag_clear", nil, "void(volatile atomic_flag*)", 1)
	return append(families, family{"atomic_init", every, nil, "void(volatile A*,T)"})
}

func images() []family {
	var families []family
	widthFor := [...]string{1: "", 2: "2", 3: "4"} // the vector that holds so many coordinates
	for _, name := range types.Names() {
		image := types.Lookup(name)
		if image.Kind != types.Image {
			continue
		}
		shape := image.Shape
		coords, dims := widthFor[shape.Dims], widthFor[shape.Dims]
		if shape.Layered {
			coords = widthFor[shape.Dims+1]
		}
		add := func(names, pixel, forms string) {
			for _, pair := range [...][2]string{{"IMAGE", name}, {"PIXEL", pixel}, {"#", coords}, {"GRADIENT", "float" + dims}} {
				forms = strings.ReplaceAll(forms, pair[0], pair[1])
			}
			families = append(families, family{names: names, forms: forms})
		}
		query := func(names, result string) { add(names, result, "PIXEL(IMAGE); PIXEL(write_only IMAGE)") }

		pixels := map[string]string{"f": "float4", "i": "int4", "ui": "uint4", "h": "half4"}
		if shape.Depth {
			pixels = map[string]string{"f": "float"}
		}
		for suffix, pixel := range pixels {
			if shape.Multisampled {
				add("read_image"+suffix, pixel, "PIXEL(IMAGE,int#,int)")
				continue
			}
			add("read_image"+suffix, pixel, "PIXEL(IMAGE,int#)")
			add("write_image"+suffix, pixel, "void(write_only IMAGE,int#,PIXEL)")
			if !shape.Buffer {
				add("read_image"+suffix, pixel, `PIXEL(IMAGE,sampler_t,int#); PIXEL(IMAGE,sampler_t,float#);
					PIXEL(IMAGE,sampler_t,float#,float); PIXEL(IMAGE,sampler_t,float#,GRADIENT,GRADIENT)`)
				add("write_image"+suffix, pixel, "void(write_only IMAGE,int#,int,PIXEL)")
			}
		}
		query(prefixed("get_image_", "width channel_data_type channel_order num_mip_levels"), "int")
		if shape.Dims > 1 {
			query("get_image_height", "int")
			query("get_image_dim", "int"+dims)
		}
		if shape.Dims == 3 {
			query("get_image_depth", "int")
		}
		if shape.Layered {
			query("get_image_array_size", "size_t")
		}
		if shape.Multisampled {
			query("get_image_num_samples", "int")
		}
	}
	return families
}

package builtin

import (
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc/types"
)

// TestEveryOverloadResolvesToItself also finds a misspelt type in the tables.
func TestEveryOverloadResolvesToItself(t *testing.T) {
	for _, name := range Names() {
		for _, overload := range index()[name]() {
			if overload.Result == nil || slices.Contains(overload.Params, nil) {
				t.Fatalf("%s has an unknown type", name)
			}
			got, err := Resolve(name, overload.Params)
			if err != nil || !types.Identical(got.Result, overload.Result) || !slices.EqualFunc(got.Params, overload.Params, types.Identical) {
				t.Errorf("%s%v resolves to %v, %v", name, overload, got, err)
			}
		}
	}
}

// resolveCall takes a call with types for arguments, such as "pow(float,int)".
func resolveCall(call string) (*Func, error) {
	name, list, _ := strings.Cut(strings.TrimSuffix(call, ")"), "(")
	var args []*types.Type
	for arg := range strings.SplitSeq(list, ",") {
		args = append(args, parseType(arg, types.Void, 1))
	}
	return Resolve(name, args)
}

func TestDescription(t *testing.T) {
	for call, want := range map[string]Func{
		"clamp(int,int,int)":                                   {Op: Clamp},
		"native_sin(float)":                                    {Op: "sin", Variant: Native},
		"fast_normalize(float3)":                               {Op: Normalize, Variant: Fast},
		"convert_uchar_sat_rtp(float)":                         {Op: Convert, Saturate: true, Rounding: ToPositive},
		"as_float(int)":                                        {Op: Reinterpret},
		"as_ulong(global int*)":                                {Op: Reinterpret, Class: Other},
		"vload4(int,global int*)":                              {Op: "vload", Class: VectorLoad, Width: 4},
		"vstorea_half3_rtz(float3,int,global half*)":           {Op: "vstore", Class: VectorStore, Width: 3, Half: true, Aligned: true, Rounding: ToZero},
		"atom_add(global long*,long)":                          {Op: AtomicAdd, Class: Atomic},
		"atomic_exchange(global atomic_int*,int)":              {Op: AtomicXchg, Class: Atomic},
		"atomic_fetch_or_explicit(global atomic_int*,int,int)": {Op: AtomicOr, Class: Atomic},
		"work_group_barrier(int)":                              {Op: "barrier", Class: Barrier},
		"work_group_scan_inclusive_add(int)":                   {Op: "work_group_scan_inclusive_add", Class: Collective, Scan: true},
		"intel_sub_group_shuffle(int,int)":                     {Op: "intel_sub_group_shuffle", Class: SubGroup},
		"get_local_id(int)":                                    {Op: GetLocalID, Class: WorkItem, Query: true},
		"get_image_width(image2d_t)":                           {Op: GetImageWidth, Query: true},
		"read_imageui(image2d_array_t,int4)":                   {Op: "read_image", Class: ImageRead},
		"mem_fence(int)":                                       {Op: MemFence, Class: Other},
	} {
		got, err := resolveCall(call)
		if err != nil {
			t.Fatal(err)
		}
		want.Name, want.Signature = got.Name, got.Signature
		if !reflect.DeepEqual(*got, want) {
			t.Errorf("%s is %+v, want %+v", call, *got, want)
		}
	}
}

func TestOrderAndScopeArguments(t *testing.T) {
	for call, want := range map[string][2]int{
		"atomic_add(global int*,int)":                                                    {-1, -1},
		"atomic_load_explicit(global atomic_int*,int)":                                   {1, -1},
		"atomic_store_explicit(global atomic_int*,int,int,int)":                          {2, 3},
		"atomic_compare_exchange_weak_explicit(global atomic_int*,int*,int,int,int,int)": {3, 5},
		"atomic_work_item_fence(int,int,int)":                                            {1, 2},
		"work_group_barrier(int,int)":                                                    {-1, 1},
	} {
		f, err := resolveCall(call)
		if err != nil {
			t.Fatal(err)
		}
		if got := [2]int{f.OrderArg(), f.ScopeArg()}; got != want {
			t.Errorf("%s has its order and scope at %v, want %v", call, got, want)
		}
	}
}

// TestEveryNamedOperationExists finds a misspelt constant or key.
func TestEveryNamedOperationExists(t *testing.T) {
	known := map[Op]bool{Convert: true, Reinterpret: true, "vload": true, "vstore": true}
	for _, name := range Names() {
		op, _ := operation(name)
		known[op] = true
	}
	source, err := os.ReadFile("op.go")
	if err != nil {
		t.Fatal(err)
	}
	named := slices.Collect(maps.Keys(classes))
	for _, match := range regexp.MustCompile(`Op = "(\w+)"`).FindAllSubmatch(source, -1) {
		named = append(named, Op(match[1]))
	}
	for _, op := range named {
		if !known[op] && !Exists(string(op)) {
			t.Errorf("no function has the operation %s", op)
		}
	}
}

func TestResolve(t *testing.T) {
	for call, want := range map[string]string{
		"pow(float,int)":          "float(float, float)",
		"max(char,short)":         "int(int, int)",
		"max(uchar,uchar)":        "uchar(uchar, uchar)",
		"max(float4,int)":         "float4(float4, float)",
		"pow(float4,float)":       "float4(float4, float4)",
		"clamp(float,int,int)":    "float(float, float, float)",
		"min(uint,long)":          "long(long, long)",
		"sqrt(int)":               "float(float)",
		"abs(char4)":              "uchar4(char4)",
		"isnan(double)":           "int(double)",
		"isnan(double2)":          "long2(double2)",
		"upsample(short,ushort)":  "int(short, ushort)",
		"shuffle(float2,uint8)":   "float8(float2, uint8)",
		"get_global_id(int)":      "size_t(uint)",
		"convert_int4_sat(half4)": "int4(half4)",
		"as_float4(int3)":         "float4(int3)",

		"printf(const char*,char,float,uchar2)":                 "int(const char *, int, float, uchar2)",
		"vload4(int,global const short*)":                       "short4(size_t, global const short *)",
		"vstore_half2_rtz(double2,int,local half*)":             "void(double2, size_t, local half *)",
		"vload_half(int,global ushort*)":                        "float(size_t, global const half *)",
		"atomic_add(local uint*,int)":                           "uint(local uint *, uint)",
		"atomic_min(local int*,ulong)":                          "int(local int *, int)",
		"atomic_fetch_add(global atomic_long*,int)":             "long(global atomic_long *, long)",
		"read_imagef(image2d_depth_t,int,float2)":               "float(image2d_depth_t, sampler_t, float2)",
		"write_imageui(write_only image3d_t,int4,int)":          "void(write_only image3d_t, int4, uint4)",
		"to_local(int*)":                                        "local int *(int *)",
		"async_work_group_copy(local int*,global int*,int,int)": "event_t(local int *, global int *, size_t, event_t)",

		"max(int4,uint4)": "", "sin(float,float)": "", "convert_int4(float2)": "", "as_int(short)": "",
		"write_imagef(image2d_t,int2,float4)": "", "async_work_group_copy(local int*,local int*,int,int)": "",
	} {
		got := ""
		if signature, err := resolveCall(call); err == nil {
			var params []string
			for _, param := range signature.Params {
				params = append(params, param.String())
			}
			got = signature.Result.String() + "(" + strings.Join(params, ", ") + ")"
		}
		if got != want {
			t.Errorf("%s is %q, want %q", call, got, want)
		}
	}
}

func TestNamesThatOnlyLookBuiltIn(t *testing.T) {
	for _, name := range strings.Fields(`convert_float_sat convert_bool convert_size_t convert_image2d_t as_void as_memory_order
		as_atomic_int vload vload5 vloada4 vload4_rte vload_half_rte vloadptr_t vstore`) {
		if Exists(name) {
			t.Errorf("%s exists", name)
		}
	}
}

func TestConstant(t *testing.T) {
	for name, want := range map[string]int64{
		"memory_order_seq_cst": 5, "CLK_IMAGE_MEM_FENCE": 4, "CLK_ADDRESS_REPEAT": 6, "CLK_FILTER_LINEAR": 0x20,
		"CLK_RGBA": 0x10B5, "CLK_FLOAT": 0x10DE, "CLK_INVALID_QUEUE": -102,
	} {
		if c := Constant(name); c == nil || int64(c.Bits) != want {
			t.Errorf("%s is %v, want %d", name, c, want)
		}
	}
}

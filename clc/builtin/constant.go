package builtin

import (
	"strings"
	"sync"

	"github.com/cldbg/cldbg/clc/types"
)

// Const is the type and the value, which is clang's, of a named constant.
type Const struct {
	Type *types.Type
	Bits uint64
}

// Constant returns a named constant such as memory_order_relaxed or CLK_LOCAL_MEM_FENCE, or nil.
func Constant(name string) *Const { return constants()[name] }

var constants = sync.OnceValue(func() map[string]*Const {
	all := make(map[string]*Const, 96)
	// add numbers the names from first in steps of step; "-" skips a number.
	add := func(typeName, prefix string, first, step int64, names string) {
		for i, name := range strings.Fields(names) {
			if name != "-" {
				all[prefix+name] = &Const{types.Lookup(typeName), uint64(first + int64(i)*step)}
			}
		}
	}
	add("memory_order", "memory_order_", 0, 1, "relaxed - acquire release acq_rel seq_cst")
	add("memory_scope", "memory_scope_", 0, 1, "work_item work_group device all_svm_devices sub_group")
	add("memory_scope", "memory_scope_", 3, 1, "all_devices")
	add("int", "CLK_", 1, 1, "LOCAL_MEM_FENCE GLOBAL_MEM_FENCE - IMAGE_MEM_FENCE")
	add("int", "CLK_ADDRESS_", 0, 2, "NONE CLAMP_TO_EDGE CLAMP REPEAT MIRRORED_REPEAT")
	add("int", "CLK_NORMALIZED_COORDS_", 0, 1, "FALSE TRUE")
	add("int", "CLK_FILTER_", 0x10, 0x10, "NEAREST LINEAR")
	add("int", "CLK_", 0x10B0, 1, `R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx DEPTH DEPTH_STENCIL
		sRGB sRGBx sRGBA sBGRA ABGR`)
	add("int", "CLK_", 0x10D0, 1, `SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555
		UNORM_INT_101010 SIGNED_INT8 SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32 HALF_FLOAT FLOAT
		UNORM_INT24 UNORM_INT_101010_2`)
	add("int", "CL_", 0, 1, "COMPLETE RUNNING SUBMITTED QUEUED")
	add("int", "CLK_ENQUEUE_FLAGS_", 0, 1, "NO_WAIT WAIT_KERNEL WAIT_WORK_GROUP")
	add("int", "CLK_", 0, 1, "SUCCESS PROFILING_COMMAND_EXEC_TIME")
	add("int", "CLK_", -100, -1, "EVENT_ALLOCATION_FAILURE ENQUEUE_FAILURE INVALID_QUEUE")
	add("int", "CLK_", -160, -1, "INVALID_NDRANGE DEVICE_QUEUE_FULL")
	add("int", "CLK_", -5, -46, "OUT_OF_RESOURCES INVALID_ARG_SIZE")
	add("int", "CLK_", -57, 0, "INVALID_EVENT_WAIT_LIST")
	return all
})

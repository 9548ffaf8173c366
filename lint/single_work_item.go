package lint

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
)

var singleWorkItemBarrier = Rule{
	Kind:     "single-work-item-barrier",
	Doc:      "The kernel has a barrier but never asks which work-item it is.",
	inKernel: singleWorkItem,
}

// firstNDRangeVersion is the first compiler version in which a barrier makes a kernel an NDRange.
const firstNDRangeVersion = 1701

// singleWorkItem flags a kernel with a barrier and no call of an id function.
// Like clang-tidy's altera-single-work-item-barrier, it does not look into helpers.
func singleWorkItem(kernel *kernel) []diag.Finding {
	problem := "so the Intel FPGA compiler builds it as a single work-item"
	advice := "a single work-item has nobody to wait for, and this barrier may be an error"
	if kernel.program.options.AOCVersion >= firstNDRangeVersion {
		if slices.Max(kernel.Required[:]) > 1 {
			return nil
		}
		problem = "so it could be a single work-item, but its barrier makes the Intel FPGA compiler build an NDRange"
		advice = "this barrier forces the NDRange; for a single work-item, use mem_fence"
	}
	var barriers []diag.Note
	for call := range each[*ir.Builtin](kernel.function) {
		switch {
		case call.Op.Is(builtin.GetGlobalID, builtin.GetLocalID, builtin.GetGroupID, builtin.GetLocalLinearID):
			return nil
		case call.Class == builtin.Barrier:
			barriers = append(barriers, diag.Note{Pos: call.At, Message: advice})
		}
	}
	if barriers == nil {
		return nil
	}
	return []diag.Finding{{
		Function: kernel.Name,
		Pos:      kernel.Pos,
		Message:  fmt.Sprintf("kernel %s calls no work-item id function, %s", kernel.Name, problem),
		Related:  barriers,
	}}
}

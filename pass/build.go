package pass

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/cl"
)

// A recipe says how the driver is to build a program.
type recipe struct {
	unoptimized bool
	safe        bool // the user's own text is built as probes always are
	strict      bool // nothing is fused, and no fast-math option applies
}

var (
	allowsFusing    = regexp.MustCompile(`(?m)^([ \t]*#pragma\s+(?:OPENCL|STDC)\s+FP_CONTRACT)\s+\w+`)
	fastMathOptions = []string{
		"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations", "-cl-finite-math-only", "-cl-mad-enable", "-cl-no-signed-zeros", "-cl-denorms-are-zero",
	}
)

// source returns what the driver is given.
func (job *run) source() string {
	source := job.program.Source
	if l := job.launch; l.HasUnequalGroups() {
		source = cl.UnequalPrelude(l.Global, l.Local, l.Offset) + source
	}
	if !job.recipe.strict {
		return source
	}
	return "#pragma OPENCL FP_CONTRACT OFF\n" + allowsFusing.ReplaceAllString(source, "$1 OFF")
}

// options returns the user's build options, changed for the recipe and for generated code,
// which is OpenCL C 1.2 at least, and whose warnings are not the user's.
func (job *run) options() string {
	options := slices.DeleteFunc(strings.Fields(job.launch.DeviceOptions()), func(option string) bool {
		return slices.Contains([]string{"-Werror", "-cl-std=CL1.0", "-cl-std=CL1.1"}, option) || job.recipe.strict && slices.Contains(fastMathOptions, option)
	})
	unoptimized := job.recipe.unoptimized || job.program.Unoptimized
	if unoptimized {
		options = append(options, "-cl-opt-disable")
	}
	if unoptimized || job.recipe.safe || job.plan.Recorder != nil {
		options = append(options, cl.SafeBuild)
	}
	if job.program.Brief {
		options = append(options, cl.QuickBuild)
	}
	return strings.Join(append(options, "-w"), " ")
}

// The OpenCL errors by which a device may refuse a kernel that takes too much.
const (
	outOfResources   cl.Code = -5
	outOfHostMemory  cl.Code = -6 // NVIDIA's word for too much private memory
	invalidGroupSize cl.Code = -54
)

// mayBeTooLarge reports whether a leaner build might not fail in this way. Compilers report their limits as any other error.
func mayBeTooLarge(err error) bool {
	_, rejected := errors.AsType[*cl.BuildError](err)
	return rejected || errors.Is(err, outOfResources) || errors.Is(err, outOfHostMemory) || errors.Is(err, invalidGroupSize)
}

// breaksDown reports whether a kernel was started and did not come to its end.
func breaksDown(err error) bool {
	crash, crashed := errors.AsType[*cl.CrashError](err)
	failed, refused := errors.AsType[*cl.Error](err)
	return crashed && crash.InDriver() || refused && failed.Running || errors.Is(err, ErrTimeout)
}

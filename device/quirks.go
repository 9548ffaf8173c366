package device

import (
	_ "embed"
	"strings"
)

// A Quirk is a way in which a driver needs special treatment. Each has one row in the table below, which says what it is.
type Quirk uint8

// The quirks.
const (
	SharedCounters Quirk = iota
	SkippedBarriers
	EscapedVariables
	OptimizedLockstep
	SplitBackEdges
	SlowInlining
	FewRegisters
	HostMemory
	CompilesAtLaunch
	SlowFirstBuild
	CompilesWhileRunning
	VectorizesItems
	FusesStatements
)

// A row says how to tell that a driver has a quirk: by a kernel of the self-test that it gets wrong, or else by who it is.
type row struct {
	test        string
	is          func(Identity) bool
	miscompiles bool // correct kernels with barriers can give wrong results
}

var table = [...]row{
	// What a loop computes alike in every work-item is kept once for the group, although they leave it at different times.
	SharedCounters: {test: "shared_counters", miscompiles: true},
	// After a barrier that the group may skip, all work-items take the first one's branch.
	SkippedBarriers: {test: "skipped_barriers", miscompiles: true},
	// A variable that is not named after a barrier is kept once for the group, although pointers still reach it.
	EscapedVariables: {test: "escaped_variables", miscompiles: true},
	// Lockstep code gives wrong values or crashes, unless the optimiser is off. No small kernel is known to show it.
	OptimizedLockstep: {is: isIntelCPU, miscompiles: true},
	// A loop with a barrier is miscompiled if some work-items get a back edge of their own.
	SplitBackEdges: {is: isNoGPU},
	// Inlining many probes takes longer than the calls would.
	SlowInlining: {is: isNoGPU},
	// The compiler leaves enough registers for a large group only if it is told the size.
	FewRegisters: {is: isGPU},
	// Buffers lie in the worker's own memory, where a kernel without guards can reach the driver.
	HostMemory: {is: isCPU},
	// A kernel is compiled again for its group size when it is launched, and once more for a binary, while all else waits.
	CompilesAtLaunch: {is: isPoCL},
	// The first build loads all the built-ins, which takes twice as long as a build.
	SlowFirstBuild: {is: isPoCL},
	// The last stage of compiling, which can take minutes, cannot be told from the kernel's run.
	CompilesWhileRunning: {is: isLLVMpipe},
	// A group is a loop over its work-items, which one atomic keeps from being vectorised, even if it never runs.
	VectorizesItems: {is: isCPU},
	// A product is fused with additions in later statements, unless it has another use.
	FusesStatements: {is: isGPU},
}

// Identity is what OpenCL says that a device is.
type Identity struct {
	Platform string
	Type     string // "gpu", "cpu", "accelerator" or "custom"
}

func isGPU(id Identity) bool      { return id.Type == "gpu" }
func isNoGPU(id Identity) bool    { return !isGPU(id) }
func isCPU(id Identity) bool      { return id.Type == "cpu" }
func isPoCL(id Identity) bool     { return id.Platform == "Portable Computing Language" }
func isLLVMpipe(id Identity) bool { return isCPU(id) && id.Platform == "rusticl" }
func isIntelCPU(id Identity) bool { return isCPU(id) && strings.HasPrefix(id.Platform, "Intel") }

// Quirks is a set of quirks.
type Quirks uint32

// Has reports whether q is in the set.
func (s Quirks) Has(q Quirk) bool { return s&(1<<q) != 0 }

// With returns the set with more quirks in it.
func (s Quirks) With(more ...Quirk) Quirks {
	for _, q := range more {
		s |= 1 << q
	}
	return s
}

// Miscompiles reports whether a driver with these quirks is known to get some correct kernels with barriers wrong.
func (s Quirks) Miscompiles() bool {
	for q, r := range table {
		if r.miscompiles && s.Has(Quirk(q)) {
			return true
		}
	}
	return false
}

// Quirks returns those that need no self-test.
func (id Identity) Quirks() (found Quirks) {
	for q, r := range table {
		if r.is != nil && r.is(id) {
			found = found.With(Quirk(q))
		}
	}
	return found
}

// SelfTestSource holds the kernels of the self-test, and says how they are launched.
//
//go:embed selftest.cl
var SelfTestSource string

// SelfTest returns the quirks whose kernels do not pass.
func SelfTest(passes func(kernel string) (bool, error)) (found Quirks, err error) {
	for q, r := range table {
		if r.test == "" {
			continue
		}
		passed, err := passes(r.test)
		if err != nil {
			return 0, err
		}
		if !passed {
			found = found.With(Quirk(q))
		}
	}
	return found, nil
}

// Package device says what a device can do, and where its driver needs special treatment.
// No other package decides anything by a driver's name or a device's type.
package device

// A Profile is all that the rewriter knows of a device.
type Profile struct {
	Quirks
	EmulatesHalf  bool // it lacks cl_khr_fp16
	Double        bool
	Atomics64     bool
	LocalMemory   uint64 // in bytes, as the next two
	MaxAlloc      uint64
	MaxParameters uint64 // or 0 for no limit
}

// Profiles returns some typical devices by name, for tests that have none.
func Profiles() map[string]Profile {
	pocl, gpu := Identity{"Portable Computing Language", "cpu"}.Quirks(), Identity{Type: "gpu"}.Quirks()
	usual := func(quirks Quirks, emulatesHalf bool, localMemory, maxParameters uint64) Profile {
		return Profile{quirks, emulatesHalf, true, true, localMemory, 1 << 30, maxParameters}
	}
	return map[string]Profile{
		"pocl3":   usual(pocl.With(SharedCounters, SkippedBarriers), true, 512<<10, 1024),
		"pocl7":   usual(pocl.With(SharedCounters, SkippedBarriers, EscapedVariables), true, 512<<10, 1024),
		"intel":   usual(Identity{"Intel(R) OpenCL", "cpu"}.Quirks(), false, 256<<10, 3840),
		"nvidia":  usual(gpu, true, 48<<10, 4352),
		"amd":     usual(gpu, false, 64<<10, 1024),
		"rusticl": {Quirks: Identity{"rusticl", "cpu"}.Quirks(), EmulatesHalf: true, LocalMemory: 32 << 10, MaxAlloc: 1 << 30, MaxParameters: 4096},
	}
}

package instrument

import (
	"testing"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// These tests need no device. What the probes find on one is tested in package pass.

func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

// rewrite applies a plan to the kernel in a file, for an ordinary device.
func rewrite(t testing.TB, path string, flags launch.Flags, plan Plan) *Program {
	t.Helper()
	const localMemory, maxAlloc = 48 << 10, 1 << 30
	request := must(launch.Load(path, flags))(t)
	program := must(clc.Compile(request.Input(nil)))(t)
	limits := launch.Limits{MaxGroupSize: 1024, MaxItemSizes: [3]uint64{1024, 1024, 64}, LocalMemory: localMemory, MaxAlloc: maxAlloc}
	plan.Launch = must(request.Resolve(program, limits))(t)
	plan.Device = device.Profile{Quirks: device.Identity{Type: "cpu"}.Quirks(), Double: true, Atomics64: true, LocalMemory: localMemory, MaxAlloc: maxAlloc}
	return must(Rewrite(must(record.NewTable(program.Unit, plan.Launch.Kernel))(t), plan))(t)
}

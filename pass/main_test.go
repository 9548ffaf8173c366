package pass

import (
	"os"
	"testing"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
)

func TestMain(m *testing.M) {
	cl.RunWorkerIfAsked()
	os.Exit(m.Run())
}

func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func open(t testing.TB, client *cl.Client, path string, flags launch.Flags) *Runner {
	t.Helper()
	return must(Open(t.Context(), client, must(launch.Load(path, flags))(t), Options{}))(t)
}

// eachKernel runs a subtest for each kernel of a file.
func eachKernel(t *testing.T, path string, test func(*testing.T, *Runner)) {
	client := devicetest.Connect(t)
	request := must(launch.Load(path, launch.Flags{}))(t)
	for _, kernel := range must(Compile(t.Context(), client, request.Source))(t).Unit.Kernels() {
		t.Run(kernel.Name, func(t *testing.T) { test(t, open(t, client, path, launch.Flags{Kernel: kernel.Name})) })
	}
}

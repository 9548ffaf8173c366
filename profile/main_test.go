package profile_test

import (
	"os"
	"testing"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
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

func open(t *testing.T, client *cl.Client, path string, flags launch.Flags) *pass.Runner {
	t.Helper()
	return must(pass.Open(t.Context(), client, must(launch.Load(path, flags))(t), pass.Options{}))(t)
}

func profilerOf(t *testing.T, r *pass.Runner) pass.Profiler {
	t.Helper()
	return must(pass.NewProfiler(r, must(r.Survey(t.Context()))(t)))(t)
}

package kernelgen_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/kernelgen"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
)

var (
	plain   = flag.Bool("plain", true, "also compare the rewritten kernel without probes, which takes a third build")
	kernels = flag.Uint64("kernels", 3, "how many kernels to run with and without probes")
)

const outArg = 2

func TestMain(m *testing.M) {
	cl.RunWorkerIfAsked()
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// save writes k where "go test -artifacts" keeps it, and returns the path of its .sim file.
func save(t *testing.T, k kernelgen.Kernel) string {
	dir := t.ArtifactDir()
	must(t, os.WriteFile(filepath.Join(dir, "k.cl"), []byte(k.Source()), 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "k.sim"), []byte(k.Sim("k.cl")), 0o644))
	return filepath.Join(dir, "k.sim")
}

func open(t *testing.T, client *cl.Client, path string) *pass.Runner {
	request, err := launch.Load(path, launch.Flags{})
	must(t, err)
	runner, err := pass.Open(t.Context(), client, request, pass.Options{Timeout: request.Timeout})
	must(t, err)
	return runner
}

// runRaw gives the driver the source as it was generated, and returns the output.
func runRaw(t *testing.T, client *cl.Client, l *launch.Launch, options string) []byte {
	job := cl.Job{Source: l.Main.Text, Options: options, Kernel: l.Kernel.Name, Dims: l.Dims, Global: l.Global, Local: l.Local}
	for _, a := range l.Args {
		arg := cl.Arg{Value: a.Value}
		if a.Memory != nil {
			arg.Memory = &cl.Memory{Size: a.Size, Data: a.Bytes()}
		}
		job.Args = append(job.Args, arg)
	}
	_, err := client.Run(t.Context(), job)
	if err != nil {
		t.Skipf("the driver fails on the kernel itself: %v", err)
	}
	out, err := client.Read(t.Context(), job.Args[outArg].Memory, 0, l.Args[outArg].Size)
	must(t, err)
	return out
}

func TestProbesChangeNothing(t *testing.T) {
	forEachSeed(t, *kernels, func(t *testing.T, client *cl.Client, k kernelgen.Kernel) verdict {
		result := compare(t, client, k)
		// A guard splits a block, after which a driver may fuse other operations across statements.
		if result == failed && compare(t, client, k.Unfused()) != failed {
			result = unfused
		}
		if result == failed {
			t.Error("the output differs from that of the source as written")
		}
		return result
	})
}

// compare runs k as it is written and as it is rewritten.
func compare(t *testing.T, client *cl.Client, k kernelgen.Kernel) verdict {
	runner, result := open(t, client, save(t, k)), passed
	want := runRaw(t, client, runner.Launch(), "")
	judge := func(name string) {
		got, err := runner.Output(t.Context(), outArg)
		must(t, err)
		switch {
		case result == failed || bytes.Equal(got, want):
		case bytes.Equal(got, runRaw(t, client, runner.Launch(), "-cl-opt-disable")):
			result = unoptimised
		default:
			t.Logf("%s differs", name)
			result = failed
		}
	}
	if *plain {
		_, err := runner.Plain(t.Context())
		must(t, err)
		judge("Plain")
	}
	report, err := runner.Survey(t.Context())
	must(t, err)
	judge("Survey")
	for _, f := range report.Findings {
		// If only the unoptimised source agrees with the probes, the driver does get the source wrong.
		if f.Kind != diag.Miscompile || result != unoptimised {
			t.Errorf("false finding: %s: %s: %s", f.Pos, f.Kind, f.Message)
		}
	}
	return result
}

package pass

import (
	"bytes"
	"errors"
	"path/filepath"
	"testing"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// A correct kernel has no findings, and gives the same bytes under every pass as its own text does.
func TestProbesAreTransparent(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/correct/*.cl"))(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			eachKernel(t, path, checkTransparent)
		})
	}
}

func TestBenchKernelsAreTransparent(t *testing.T) {
	client := devicetest.Connect(t)
	// Uneven inputs, since constant ones would hide a change in rounding.
	matrices := []string{"a[4096]=i*0.37f", "b[4096]=1/(i+1.0f)", "c[4096]", "n=64"}
	for name, flags := range map[string]launch.Flags{
		"saxpy":      {Global: "4096", Local: "256", Args: []string{"x[4096]=i*0.37f", "y[4096]=1/(i+1.0f)", "a=3.3f", "n=4000"}},
		"matmul":     {Global: "64,64", Local: "16,16", Args: matrices},
		"tiled":      {Global: "64,64", Local: "16,16", Args: matrices},
		"mandelbrot": {Global: "128,128", Local: "16,16", Args: []string{"out[16384]", "n=128", "limit=256"}},
	} {
		t.Run(name, func(t *testing.T) { checkTransparent(t, open(t, client, "../testdata/bench/"+name+".cl", flags)) })
	}
}

func checkTransparent(t *testing.T, r *Runner) {
	ctx, want := t.Context(), original(t, r)
	compare := func(pass string) {
		for arg, data := range want {
			if got := must(r.Output(ctx, arg))(t); !bytes.Equal(got, data) {
				t.Errorf("%s changes %s:\n got %x\nwant %x", pass, r.Table.Kernel.Params[arg].Name, got[:min(len(got), 64)], data[:min(len(data), 64)])
			}
		}
	}
	must(r.Plain(ctx))(t)
	compare("Plain")
	for _, f := range must(r.Survey(ctx))(t).Findings {
		t.Errorf("false %s at %s: %s", f.Kind, f.Pos, text(f))
	}
	compare("Survey")
	if err := r.TraceAll(ctx); err != nil {
		t.Fatal(err)
	}
	compare("Trace")

	window := must(r.Trace(ctx, r.Launch().Items()-1, record.Position{}))(t)
	var e record.Event
	depth := 1
	for at := 0; at < window.Len(); {
		at = window.Decode(at, &e)
		depth += map[record.EventKind]int{record.Call: 1, record.Return: -1}[e.Kind]
	}
	if !window.Last || window.Cut || depth != 0 {
		t.Errorf("the last work-item's history is not whole: last %t, cut %t, %d calls open", window.Last, window.Cut, depth)
	}
}

// original runs the user's own text, and returns each buffer that it leaves.
func original(t *testing.T, r *Runner) map[int][]byte {
	l, b := r.Launch(), r.resources
	job := cl.Job{Source: l.Main.Text, Options: l.DeviceOptions(), Kernel: l.Kernel.Name, Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset}
	for _, arg := range l.Args {
		job.Args = append(job.Args, b.argument(arg, true))
	}
	_, err := b.client.Run(t.Context(), job)
	if crash, crashed := errors.AsType[*cl.CrashError](err); crashed && crash.Building {
		t.Skip("there is nothing to compare with: ", err) // PoCL 7.1, on one kernel
	}
	must(job, err)(t)
	outputs := map[int][]byte{}
	for i, arg := range l.Args {
		if arg.Memory != nil {
			outputs[i] = must(b.client.Read(t.Context(), b.memory(arg), arg.Offset, arg.Size))(t)
		}
	}
	return outputs
}

package pass

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
)

const miscompiled = "testdata/miscompiled.cl"

func allOnes(out []byte) bool {
	return !slices.ContainsFunc(asWords(out)[:16], func(word uint32) bool { return word != 1 })
}

// Every pass computes the right values, and miscompile is reported exactly where the driver gets the user's text wrong.
func checkVerified(t *testing.T, r *Runner) {
	ctx := t.Context()
	findings := must(r.Survey(ctx))(t).Findings
	if out := must(r.Output(ctx, 0))(t); !allOnes(out) {
		t.Errorf("the survey leaves %v", asWords(out)[:16])
	}
	if err := r.TraceAll(ctx); err != nil || !allOnes(must(r.Output(ctx, 0))(t)) {
		t.Errorf("the trace is wrong (%v)", err)
	}
	out := asWords(must(r.RealOutput(ctx, 0))(t))[:16]
	wrong := slices.IndexFunc(out, func(word uint32) bool { return word != 1 })
	if wrong < 0 && len(findings) == 0 {
		return
	}
	if wrong < 0 || len(findings) != 1 || findings[0].Kind != diag.Miscompile || findings[0].Severity != diag.SeverityError {
		t.Fatalf("the user's text leaves %v, and the findings are %v", out, findings)
	}
	f := findings[0]
	if line := f.Pos.File.Line(int(f.Pos.Line)); f.Last.Linear != uint64(wrong) || !strings.Contains(line, "=") || !strings.Contains(f.Message, "should be 1") {
		t.Errorf("element %d is the first wrong one, but the finding is in work-item %d at %q: %s", wrong, f.Last.Linear, line, f.Message)
	}
}

func TestVerdictsAreVerified(t *testing.T) {
	t.Parallel()
	eachKernel(t, miscompiled, checkVerified)
}

// A driver may have faults that the self-test does not know.
func TestTheCrossCheckNeedsNoSelfTest(t *testing.T) {
	t.Parallel()
	client := devicetest.Connect(t)
	for _, kernel := range []string{"counter_in_helper", "branch_after_histogram"} {
		r := open(t, client, miscompiled, launch.Flags{Kernel: kernel})
		r.options.skipsSelfTest = true
		t.Run(kernel, func(t *testing.T) { checkVerified(t, r) })
	}
}

func TestSelfTestKnowsPoCL(t *testing.T) {
	t.Parallel()
	client := devicetest.Connect(t)
	d := must(client.Device(t.Context()))(t)
	want, known := device.Profiles()[map[string]string{"3.1": "pocl3", "7.1": "pocl7"}[d.DriverVersion[:min(len(d.DriverVersion), 3)]]]
	if !known || !d.Quirks().Has(device.CompilesAtLaunch) {
		t.Skip("the faults of this driver are not known")
	}
	tested := must(device.SelfTest(func(kernel string) (bool, error) { return passes(t.Context(), client, kernel) }))(t)
	if got := tested | d.Quirks(); got != want.Quirks {
		t.Errorf("got the quirks %b, want %b", got, want.Quirks)
	}
}

func TestFreedomIsNoMiscompile(t *testing.T) {
	t.Parallel()
	const path = "testdata/free.cl"
	silent := func(t *testing.T, r *Runner) {
		for _, f := range must(r.Survey(t.Context()))(t).Findings {
			t.Errorf("false %s: %s", f.Kind, text(f))
		}
	}
	eachKernel(t, path, silent)
	client := devicetest.Connect(t)
	for _, kernel := range []string{"chaos", "cancelling_sum"} {
		silent(t, open(t, client, path, launch.Flags{Kernel: kernel, Options: []string{"-cl-fast-relaxed-math"}}))
	}
}

// A build of the Trace that computes something else is replaced before any of it is shown.
func TestAWrongTraceIsReplaced(t *testing.T) {
	t.Parallel()
	r := open(t, devicetest.Connect(t), "../testdata/bench/hash.cl", launch.Flags{Global: "256", Local: "64"})
	must(r.Survey(t.Context()))(t)
	job := must(r.rewrite(t.Context(), instrument.Plan{Recorder: recorder.Trace{}}))(t)
	if again := must(r.vouch(t.Context(), &job))(t); again {
		t.Fatal("the right build is refused")
	}
	broken := *job.program
	broken.Source = strings.Replace(broken.Source, "  cldbg_begin(c);", "  cldbg_begin(c); if (c->item == 3) return;", 1)
	job.program = &broken
	if again := must(r.vouch(t.Context(), &job))(t); !again || !r.recipe.unoptimized {
		t.Error("a build that skips a work-item is trusted")
	}
}

func TestDifferencesIgnoreOnlyWhatHasNoValue(t *testing.T) {
	floats := func(xs ...float64) (data []byte) {
		for _, x := range xs {
			data = append(data, value.FromFloat(types.Scalar(types.Float), x).Bytes...)
		}
		return data
	}
	arg := launch.Arg{Kind: launch.Buffer, Param: &ir.Var{Name: "v", Type: types.PointerTo(types.VectorOf(types.Float, 3))}}
	want := floats(1, math.NaN(), 0, 9, 1, 2, 3, 9)
	if d := firstDifference(arg, want, floats(1+0x1p-22, -math.NaN(), math.Copysign(0, -1), 8, 1, 2, 3, 7)); d != nil {
		t.Errorf("%s differs", d.name)
	}
	for _, wrong := range []float64{2.001, math.Inf(1), math.NaN()} {
		if d := firstDifference(arg, want, floats(1, math.NaN(), 0, 9, 1, wrong, 3, 9)); d == nil || d.name != "v[1].y" || d.Offset != 20 {
			t.Errorf("for %g, got %+v", wrong, d)
		}
	}
}

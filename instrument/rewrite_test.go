package instrument

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

var update = flag.Bool("update", false, "rewrite the snapshots")

func plans() map[string]Plan {
	return map[string]Plan{"plain": {}, "survey": {Recorder: recorder.Survey{}}, "trace": {Recorder: recorder.Trace{}}, "query": {Recorder: recorder.Stops{}}}
}

// Each testdata/snapshots/NAME.cl has a NAME.PASS.txt for each pass: its functions, without the probes' own source.
func TestSnapshots(t *testing.T) {
	orphans := map[string]bool{}
	for _, path := range must(filepath.Glob("testdata/snapshots/*.txt"))(t) {
		orphans[path] = true
	}
	for _, kernel := range must(filepath.Glob("testdata/snapshots/*.cl"))(t) {
		for name, plan := range plans() {
			got, path := functionsOf(rewrite(t, kernel, launch.Flags{}, plan)), strings.TrimSuffix(kernel, "cl")+name+".txt"
			if delete(orphans, path); *update {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if got != string(must(os.ReadFile(path))(t)) {
				t.Errorf("%s has changed; run go test ./instrument -update, and read the diff", path)
			}
		}
	}
	for path := range orphans {
		t.Errorf("%s belongs to no kernel", path)
	}
}

func TestEqualProofsGiveEqualSource(t *testing.T) {
	for name, plan := range plans() {
		source := func(global, n, size string) string {
			flags := launch.Flags{Global: global, Local: "16", Args: []string{"n=" + n, "data[" + size + "]"}}
			return rewrite(t, "testdata/sizes.cl", flags, plan).Source
		}
		if source("64", "60", "60") != source("4096", "1000", "5000") {
			t.Errorf("%s is built again for another size", name)
		}
	}
}

func TestThresholdsNeedNoBuild(t *testing.T) {
	base := rewrite(t, "testdata/sizes.cl", launch.Flags{Global: "16", Args: []string{"n=16", "data[16]"}}, Plan{})
	ask := func(threshold uint64) *Program {
		integer, plan := ir.Typed{T: types.Scalar(types.Int)}, Plan{Launch: base.Launch}
		n := &ir.Load{Typed: integer, X: &ir.VarRef{Typed: integer, Var: base.Table.Kernel.Params[1]}}
		plan.Recorder = recorder.Stops{Conditions: []record.Stop{{Point: base.Table.Points[0], Cond: &ir.Binary{Typed: integer, Op: "==", X: n, Y: &ir.Const{Typed: integer, Bits: threshold}}}}}
		return must(Rewrite(base.Table, plan))(t)
	}
	if a, b := ask(5), ask(6); a.Source != b.Source || string(a.Params(record.Settings{})) == string(b.Params(record.Settings{})) {
		t.Error("n == 5 and n == 6 must differ in their parameters only")
	}
}

func functionsOf(p *Program) string { return p.Source[strings.Index(p.Source, "#line "):] }

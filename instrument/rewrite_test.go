package instrument

import (
	"sync"
	"testing"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

func plans() map[string]Plan {
	return map[string]Plan{"plain": {}, "survey": {Recorder: recorder.Survey{}}, "trace": {Recorder: recorder.Trace{}}, "query": {Recorder: recorder.Stops{}}}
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

// Builders have a kernel rewritten while its first build is under way. The race detector shows what they must not share.
func TestAKernelCanBeRewrittenInManyWaysAtOnce(t *testing.T) {
	base := rewrite(t, "testdata/everything.cl", launch.Flags{}, Plan{})
	sources, all := sync.Map{}, sync.WaitGroup{}
	rewritten := func(plan Plan) string {
		plan.Launch, plan.Device = base.Launch, device.Profiles()["nvidia"]
		program, err := Rewrite(base.Table, plan)
		if err != nil {
			return err.Error()
		}
		return program.Source
	}
	for name, plan := range plans() {
		all.Go(func() { sources.Store(name, rewritten(plan)) })
	}
	all.Wait()
	for name, plan := range plans() {
		if got, _ := sources.Load(name); got != rewritten(plan) {
			t.Errorf("%s differs when it is rewritten beside others", name)
		}
	}
}

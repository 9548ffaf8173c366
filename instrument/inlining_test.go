package instrument

import (
	"regexp"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/launch"
)

// A GPU's compiler fuses floats across statements and calls, so there they must stay in one piece.
func TestOnlyACPUBuildsFloatsFromCalls(t *testing.T) {
	flags := launch.Flags{Kernel: "without_barriers", Global: "32", Args: []string{"in[64]", "out[64]"}}
	base := rewrite(t, "../pass/testdata/correct/large.cl", flags, Plan{})
	for profile, isCPU := range map[string]bool{"pocl3": true, "nvidia": false, "amd": false} {
		for name, plan := range plans() {
			plan.Launch, plan.Device = base.Launch, device.Profiles()[profile]
			source := must(Rewrite(base.Table, plan))(t).Source
			apart := strings.Contains(source, "CLDBG_OUTLINED void") || strings.Contains(source, "CLDBG_COLD float scaled")
			if want := isCPU && plan.Recorder != nil; apart != want {
				t.Errorf("%s on %s: built from calls is %t", name, profile, apart)
			}
		}
	}
}

// It also follows a product through private memory, so a routine must not hide such an access.
func TestOnAGPUNoRoutineReachesPrivateFloats(t *testing.T) {
	flags := launch.Flags{Kernel: "between_barriers"}
	base := rewrite(t, "../pass/testdata/correct/large.cl", flags, Plan{})
	reaches := regexp.MustCompile(`CLDBG_COLD float cldbg_routine\d+\(CLDBG_C, (float \*|struct)`)
	for profile, isCPU := range map[string]bool{"pocl3": true, "nvidia": false} {
		plan := Plan{Recorder: recorder.Trace{}, Launch: base.Launch, Device: device.Profiles()[profile]}
		source := must(Rewrite(base.Table, plan))(t).Source
		if !strings.Contains(source, "cldbg_routine") || reaches.MatchString(source) != isCPU {
			t.Errorf("on %s, the wrong accesses are routines", profile)
		}
	}
}

package instrument

import (
	"strings"
	"testing"

	"github.com/cldbg/cldbg/device"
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
			apart := strings.Contains(source, "CLDBG_OUTLINED void") || strings.Contains(source, "CLDBG_COLD float")
			if want := isCPU && plan.Recorder != nil; apart != want {
				t.Errorf("%s on %s: built from calls is %t", name, profile, apart)
			}
		}
	}
}

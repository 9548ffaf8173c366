package pass

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
)

// unequalIDs returns what testdata/unequal.cl leaves, by the specification.
func unequalIDs() (data []byte) {
	for y := range 3 {
		for x := range 5 {
			width, height := []int{4, 1}[x/4], []int{2, 1}[y/2]
			for _, n := range []int{7 + x + 100*(1+y), x/4 + 100*(y/2), x%4 + y%2*width, width + 100*height, 204, 705, width * height, 0} {
				data = binary.LittleEndian.AppendUint32(data, uint32(n))
			}
		}
	}
	return data
}

func TestUnequalGroupsHaveTheirOwnSizes(t *testing.T) {
	t.Parallel()
	client, request := devicetest.Connect(t), must(launch.Load("testdata/unequal.cl", launch.Flags{}))(t)
	for _, options := range []Options{{}, {watchdog: time.Hour}} {
		r := must(Open(t.Context(), client, request, options))(t)
		if found := must(r.Survey(t.Context()))(t).Findings; len(found) > 0 {
			t.Errorf("the survey finds %v", found)
		}
		probed := must(r.Output(t.Context(), 0))(t)
		plain := must(r.RealOutput(t.Context(), 0))(t)
		if want := unequalIDs(); !slices.Equal(probed, want) || !slices.Equal(plain, want) {
			t.Errorf("with probes %v,\nwithout %v,\nwant %v", probed, plain, want)
		}
	}
}

func TestUnequalGroupsNeedOpenCL2(t *testing.T) {
	client := devicetest.Connect(t)
	for _, option := range []string{"-cl-std=CL1.2", "-cl-uniform-work-group-size"} {
		request := must(launch.Load("testdata/faults/unequal.cl", launch.Flags{Kernel: "divided", Options: []string{option}}))(t)
		if _, err := Open(t.Context(), client, request, Options{}); err == nil || !strings.Contains(err.Error(), "does not divide") {
			t.Errorf("under %s: %v", option, err)
		}
	}
}

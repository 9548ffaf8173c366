package profile_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/profile"
)

func wantFigures(t *testing.T, p *profile.Profile, want map[string]uint64) {
	t.Helper()
	got := figuresOf(p)
	for name, n := range want {
		if got[name+"\n"] != n {
			t.Errorf("%s is %d, not %d", name, got[name+"\n"], n)
		}
	}
}

func TestLargeLaunchesAndLongLoops(t *testing.T) {
	client := devicetest.Connect(t)
	for _, c := range []struct {
		name          string
		items, rounds uint64
		estimated     bool
	}{
		{"the largest that is exact", profile.ExactItems, 0, false},
		{"more groups than one log holds", profile.ExactItems, 40, false},
		{"a group that is longer than one log", 128, 50_000, false},
		{"a sample", 1 << 19, 0, true},
		{"a sample that runs alone", 1 << 19, 100, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			n, warps, odd := c.items, c.items/32, c.items-70
			r := open(t, client, "testdata/sizes.cl", launch.Flags{
				Kernel: "uneven", Global: fmt.Sprintf("128,%d,%d", min(n/128, 4), max(n/512, 1)), Local: "64,1,1",
				Args: []string{"in[32768]=1", fmt.Sprintf("out[%d]", n), fmt.Sprint("rounds=", c.rounds), fmt.Sprint("odd_one=", odd)},
			})
			p := must(profilerOf(t, r).Profile(t.Context(), 32))(t)
			iterations, looping := n*c.rounds+n/4*6, n
			if c.rounds == 0 {
				looping = n / 4 * 3
			}
			wantFigures(t, p, map[string]uint64{
				"6 global read transactions": n, "6 global read ideal": 4 * warps,
				"7 taken": iterations, "7 evaluations": warps * (c.rounds + 4), "7 divergent": warps * 3,
				"8 executions": iterations, "8 work-items": looping,
				"9 taken": 1, "9 divergent": 1, "10 work-items": 1, "10 global read transactions": 1,
				"12 has a statement": 1, "12 executions": 0, "13 global write transactions": 4 * warps,
				"least steps": 8 + 3*c.rounds, "most steps": 8 + 3*(c.rounds+3), "in read": 4 * (n + 1),
			})
			if says := strings.Contains(p.Text(), "estimated from a sample"); p.Estimated != c.estimated || says != c.estimated {
				t.Errorf("estimated is %v, and the report is\n%s", p.Estimated, p.Text())
			}
		})
	}
}

func TestFaultyKernels(t *testing.T) {
	client := devicetest.Connect(t)
	faulty := func(wait string) *pass.Runner {
		return open(t, client, "testdata/sizes.cl", launch.Flags{Kernel: "faulty", Global: "2048", Local: "32", Args: []string{"out[64]", wait}})
	}
	p := must(profilerOf(t, faulty("wait=0")).Profile(t.Context(), 32))(t)
	wantFigures(t, p, map[string]uint64{"22 global write count": 2048, "22 global write transactions": 2048})
	if text := p.Text(); p.Kernels[0].Timed != 0 || !strings.Contains(text, "has faults") || !strings.Contains(text, "2048 atomics fall on out[0]") {
		t.Errorf("it ran without guards, or the report is wrong:\n%s", text)
	}
	if b := p.Branches[1]; b.Construct != profile.Conditional || b.Taken != 16 || b.Divergent != 1 || b.Worst.Lanes[16].Text != "not taken" {
		t.Errorf("the ?: is %+v", b)
	}
	endless := faulty("wait=1")
	if _, err := pass.NewProfiler(endless, must(endless.Survey(t.Context()))(t)); !errors.Is(err, pass.ErrEndless) {
		t.Errorf("an endless kernel gives %v", err)
	}
}

func TestSumsKeepDifferentTextsApart(t *testing.T) {
	launchOf := func(text string, executions uint64) *profile.Profile {
		file := diag.TextFile("/k.cl", text)
		return &profile.Profile{
			Lines:    []profile.Line{{Pos: diag.Pos{File: file, Line: 1, Col: 1}, Executions: executions}},
			Branches: []profile.Branch{{Pos: diag.Pos{File: file, Line: 2, Col: 3}, Taken: executions}},
		}
	}
	var sum profile.Profile
	for _, p := range []*profile.Profile{launchOf("a", 1), launchOf("b", 0), launchOf("a", 4)} {
		sum.Add(p)
	}
	const want = "TN: SF:/k.cl FNF:0 FNH:0 BRDA:1,0,0,5 BRDA:1,0,1,0 BRF:2 BRH:1 DA:1,5 LF:1 LH:1 end_of_record " +
		"TN: SF:/k.cl#2 FNF:0 FNH:0 BRDA:1,0,0,- BRDA:1,0,1,- BRF:2 BRH:0 DA:1,0 LF:1 LH:0 end_of_record"
	if got := must(profile.LCOV(&sum))(t); !slices.Equal(strings.Fields(got), strings.Fields(want)) {
		t.Errorf("got\n%s", got)
	}
}

func TestWarpsOfUnequalGroups(t *testing.T) {
	l := &launch.Launch{Dims: 2, Global: [3]uint64{20, 11, 1}, Local: [3]uint64{8, 5, 1}}
	var warps uint64
	var items []uint64
	for group := range l.GroupCount() {
		lanes := profile.ItemsOf(l, group)
		warps, items = warps+uint64(len(lanes)+15)/16, append(items, lanes...)
		for lane, item := range lanes {
			if l.GroupOf(item) != group || l.LaneOf(item) != uint64(lane) {
				t.Fatalf("work-item %d is not lane %d of group %d", item, lane, group)
			}
		}
	}
	if got := profile.WarpsOf(l, 16); got != warps || len(items) != 220 {
		t.Errorf("%d warps, not %d, of %d work-items", got, warps, len(items))
	}
}

func TestShort(t *testing.T) {
	for n, want := range map[uint64]string{0: "0", 999: "999", 1000: "1k", 1536: "1.5k", 999_600: "1M", 123_456_789: "123M"} {
		if got := profile.Short(n); got != want {
			t.Errorf("%d is %q, not %q", n, got, want)
		}
	}
}

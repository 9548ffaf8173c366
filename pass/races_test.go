package pass

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// The shape of testdata/scripted.cl's script.
const (
	scriptItems    = 96
	scriptPhases   = 3
	phaseAccesses  = 4 * scriptItems
	scriptElements = 8 // few, so that work-items meet
)

// randomScript gives each element, in each phase, to one work-item or to all readers. Then it adds one access anywhere.
func randomScript(random *rand.Rand) (script []byte) {
	for range scriptPhases {
		owners := random.Perm(scriptItems)[:random.IntN(scriptElements)]
		crowd := []int{2, 40, phaseAccesses}[random.IntN(3)]
		for i := range phaseAccesses {
			op := 0
			if own := slices.Index(owners, i%scriptItems); own >= 0 {
				op = (own + 1) * (random.IntN(3) - 1)
			} else if random.IntN(phaseAccesses) < crowd {
				op = 1 + len(owners) + random.IntN(scriptElements-len(owners))
			}
			script = append(script, byte(op))
		}
	}
	script[random.IntN(len(script))] = byte(random.IntN(2*scriptElements+1) - scriptElements)
	return script
}

func scriptRaces(script []byte) bool {
	for phase := range slices.Chunk(script, phaseAccesses) {
		for i, write := range phase {
			for j, other := range phase {
				if int8(write) < 0 && (other == write || other == -write) && i%scriptItems != j%scriptItems {
					return true
				}
			}
		}
	}
	return false
}

// The quick survey and the detailed one watch memory in different ways, and both must be right.
func TestRacesAreFoundExactly(t *testing.T) {
	for _, kernel := range []string{"scripted", "scripted_buffer"} {
		t.Run(kernel, func(t *testing.T) { checkScripts(t, kernel) })
	}
}

func checkScripts(t *testing.T, kernel string) {
	t.Parallel()
	client, random, path := devicetest.Connect(t), rand.New(rand.NewPCG(1, 1)), filepath.Join(t.TempDir(), "script.bin")
	verdicts := map[bool]int{}
	for round := range 200 {
		script := randomScript(random)
		if err := os.WriteFile(path, script, 0o600); err != nil {
			t.Fatal(err)
		}
		r, want := open(t, client, "testdata/scripted.cl", launch.Flags{Kernel: kernel, Args: []string{"script=@" + path}}), scriptRaces(script)
		suspected := must(r.surveyor().surveyOnce(t.Context(), recipe{}, 0, firstBudget))(t).Suspects != 0
		found := must(r.surveyor().surveyOnce(t.Context(), recipe{}, record.SuspectFault, firstBudget))(t).Has(diag.DataRace)
		if suspected != want || found != want {
			t.Errorf("script %d: a race is %t, but suspected is %t and found is %t", round, want, suspected, found)
		}
		verdicts[want]++
	}
	if min(verdicts[true], verdicts[false]) < 40 {
		t.Errorf("the scripts are one-sided: %v", verdicts)
	}
}

// surveyText returns the findings of a kernel with a buffer of 256 elements, in two work-items.
func surveyText(t *testing.T, body string) []diag.Finding {
	path := filepath.Join(t.TempDir(), "k.cl")
	text := "kernel void k(global int *a) {\nint i = get_global_id(0);\n" + body + "}\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	r := open(t, devicetest.Connect(t), path, launch.Flags{Global: "2", Local: "2", Args: []string{"a[256]"}})
	return must(r.Survey(t.Context()))(t).Findings
}

// One run finds the other access of 64 races, and a work-item remembers 64 uninitialised variables.
func TestManyFaultsAreAllNamed(t *testing.T) {
	t.Parallel()
	const count = 70
	for line, want := range map[string]string{
		"a[%[1]d] = i;\n":                          "and work-item",
		"int v%[1]d; a[2 * %[1]d + i] = v%[1]d;\n": "depends on v",
	} {
		var body strings.Builder
		for n := range count {
			fmt.Fprintf(&body, line, n)
		}
		list := surveyText(t, body.String())
		named := slices.DeleteFunc(slices.Clone(list), func(f diag.Finding) bool { return !strings.Contains(f.Message, want) })
		if len(list) != count || len(named) != count {
			t.Errorf("%q: %d findings, of which %d say %q; want %d", line, len(list), len(named), want, count)
		}
	}
}

// Each element gets another pair of values. With a hash of 18 bits, some of these pairs would pass for equal.
func TestDifferentValuesNeverAgree(t *testing.T) {
	t.Parallel()
	const pairs = 1 << 20
	r := open(t, devicetest.Connect(t), "testdata/pairs.cl", launch.Flags{Global: fmt.Sprint(2 * pairs), Local: "64", Args: []string{fmt.Sprintf("out[%d]", pairs)}})
	list := must(r.Survey(t.Context()))(t).Findings
	if len(list) != 1 || list[0].WorkItems != pairs {
		t.Errorf("want one race in %d work-items, got %+v", pairs, list)
	}
}

// Most devices have 64-bit atomics, so the probes are told that this one lacks them.
func TestRacesNeedNoWideAtomics(t *testing.T) {
	t.Parallel()
	client := devicetest.Connect(t)
	for kernel, want := range map[string]int{"overlapping": 4, "changed_before_another_group": 1, "one_bug_one_race": 1} {
		v := open(t, client, "testdata/faults/stores.cl", launch.Flags{Kernel: kernel}).surveyor()
		job := must(v.rewrite(t.Context(), instrument.Plan{Recorder: recorder.Survey{}, Detail: record.SuspectFault}))(t)
		job.plan.Device.Atomics64 = false
		job.program, job.settings.Budget = must(instrument.Rewrite(v.Table, job.plan))(t), firstBudget
		s := &surveyed{job: &job}
		err := v.execute(t.Context(), &job, func(done finished) (err error) {
			s.Summary, err = job.program.Summarize(done.out)
			return err
		})
		if err == nil {
			err = v.explain(t.Context(), job, s.Summary)
		}
		if err != nil {
			t.Fatal(err)
		}
		list := findings.Of(s.Summary)
		if len(list) != want || slices.ContainsFunc(list, func(f diag.Finding) bool { return !strings.Contains(f.Message, "and work-item") }) {
			t.Errorf("%s: want %d races with both their accesses, got %+v", kernel, want, list)
		}
	}
}

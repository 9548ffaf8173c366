package pass

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/launch"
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

// The quick survey and the detailed one watch local memory in different ways, and both must be right.
func TestLocalRacesAreFoundExactly(t *testing.T) {
	t.Parallel()
	client, random, path := connect(t), rand.New(rand.NewPCG(1, 1)), filepath.Join(t.TempDir(), "script.bin")
	verdicts := map[bool]int{}
	for round := range 200 {
		script := randomScript(random)
		if err := os.WriteFile(path, script, 0o600); err != nil {
			t.Fatal(err)
		}
		r, want := open(t, client, "testdata/scripted.cl", launch.Flags{Args: []string{"script=@" + path}}), scriptRaces(script)
		suspected := must(r.surveyOnce(t.Context(), recipe{}, 0, firstBudget))(t).Suspects != 0
		found := must(r.surveyOnce(t.Context(), recipe{}, instrument.SuspectFault, firstBudget))(t).HasRaces()
		if suspected != want || found != want {
			t.Errorf("script %d: a race is %t, but suspected is %t and found is %t", round, want, suspected, found)
		}
		verdicts[want]++
	}
	if min(verdicts[true], verdicts[false]) < 40 {
		t.Errorf("the scripts are one-sided: %v", verdicts)
	}
}

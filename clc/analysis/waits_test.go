package analysis_test

import (
	"testing"

	"github.com/cldbg/cldbg/clc/analysis"
)

func TestOnlyAnAtomicsResultCanBeWaitedFor(t *testing.T) {
	for body, want := range map[string]int{
		"if (atomic_inc(a) == 3) b[g] = 1;":                       1,
		"tile[0] = atomic_inc(a); if (tile[0]) b[g] = 1;":         1,
		"atomic_inc(a); if (*a == 3) b[g] = 1;":                   0,
		"atomic_inc(a); if (*(volatile global int *)a) b[g] = 1;": 1,
	} {
		if facts, _ := analyse(t, "", body); len(analysis.Waits(facts)) != want {
			t.Errorf("%s has %d waits, want %d", body, len(analysis.Waits(facts)), want)
		}
	}
}

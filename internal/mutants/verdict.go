package main

import (
	"slices"

	"github.com/cldbg/cldbg/diag"
)

// reference is Oclgrind's verdict on a program.
type reference struct {
	Kinds      []diag.Kind `json:"kinds,omitempty"`       // in the order of their first reports
	RacingRead bool        `json:"racing_read,omitempty"` // a read is in a race, so its value is open
	RacingCopy bool        `json:"racing_copy,omitempty"` // an asynchronous copy is in a race
}

// roots returns the kinds that may be the fault from which Oclgrind's other reports follow.
func (r reference) roots() []diag.Kind {
	if len(r.Kinds) == 0 {
		return nil
	}
	kinds := r.Kinds
	// A value is also unset if it was read before a racing write, or past a barrier that diverged.
	unordered := r.RacingRead || slices.Contains(kinds, diag.BarrierDivergence)
	if kinds[0] == diag.Uninitialized && unordered {
		kinds = kinds[1:]
	}
	roots := []diag.Kind{kinds[0]}
	// Oclgrind reports a race only at the next barrier or the end, after what it caused.
	if r.RacingRead && kinds[0] != diag.DataRace {
		roots = append(roots, diag.DataRace)
	}
	if r.RacingCopy && slices.Contains(roots, diag.DataRace) {
		roots = append(roots, diag.AsyncCopy) // cldbg's name for that race
	}
	return roots
}

// outcome is how cldbg's verdict on a mutant compares with Oclgrind's.
type outcome string

const (
	bothClean    outcome = "clean"
	sameRoot     outcome = "faulty"
	miscompiled  outcome = "miscompile"
	unchecked    outcome = "unchecked"
	disagreement outcome = "DISAGREE"
)

func outcomes() []outcome {
	return []outcome{bothClean, sameRoot, miscompiled, unchecked, disagreement}
}

// result is cldbg's verdict on a mutant, on one driver.
type result struct {
	mutant
	Driver   string      `json:"driver"`
	Kinds    []diag.Kind `json:"kinds,omitempty"` // sorted
	Findings []string    `json:"findings,omitempty"`
	Error    string      `json:"error,omitempty"`
}

// faults returns the kinds that say something about the kernel itself.
func (r result) faults() []diag.Kind {
	return slices.DeleteFunc(slices.Clone(r.Kinds), func(k diag.Kind) bool { return k == diag.Miscompile || k == diag.Unchecked })
}

func (r result) outcome() outcome {
	faults, roots := r.faults(), r.Oclgrind.roots()
	// Oclgrind may first report what an unset index, or a barrier that diverges, has led to.
	planted := map[string]diag.Kind{"drop-initialiser": diag.Uninitialized, "move-barrier": diag.BarrierDivergence}[r.Mutation]
	if slices.Contains(r.Oclgrind.Kinds, planted) {
		roots = append(roots, planted)
	}
	switch {
	case r.Error != "":
		return disagreement
	case slices.ContainsFunc(roots, func(k diag.Kind) bool { return slices.Contains(faults, k) }):
		return sameRoot
	case len(faults) > 0:
		return disagreement
	case slices.Contains(r.Kinds, diag.Unchecked):
		return unchecked
	case len(roots) > 0:
		return disagreement
	case slices.Contains(r.Kinds, diag.Miscompile):
		return miscompiled
	}
	return bothClean
}

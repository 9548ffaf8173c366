package symbolic

import (
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
)

// maxGlobalAccesses is how many to one buffer are held against each other.
const maxGlobalAccesses = 256

// races finds the accesses to shared memory that may race.
type races struct {
	proof  *Proof
	all    []*access
	global map[analysis.Target][]*access
}

func (r *races) open(at *path, a *access) {
	a.serial, r.all = len(r.all), append(r.all, a)
	at.open = append(slices.Clip(at.open), a)
	at.spend(4 * len(at.open))
	a.beside = at.open
}

func (r *races) noteLocal(at *path, a *access) {
	r.open(at, a)
	contended := r.proof.contended
	for _, other := range a.beside {
		if mayConflict(a, other, analysis.GroupScope) && (!contended[a.node] || !contended[other.node]) && overlap(a, other, true) {
			contended[a.node], contended[other.node], r.proof.racy[a.target] = true, true, true
		}
	}
}

// noteGlobal keeps an access for compareGlobal, which can run out of effort without spoiling the rest of the proof.
func (r *races) noteGlobal(at *path, a *access) {
	if len(r.global[a.target]) == maxGlobalAccesses {
		r.proof.racy[a.target] = true
		return
	}
	r.open(at, a)
	r.global[a.target] = append(r.global[a.target], a)
}

// compareGlobal holds the accesses to each of some targets against each other. Each may take half of the effort that is left.
func (r *races) compareGlobal(targets []analysis.Target, budget *effort) {
	for _, t := range targets {
		if budget.isSpent() {
			return
		}
		all, kept := r.global[t], budget.left/2
		budget.left -= kept
		for i := 0; i < len(all) && !r.proof.racy[t]; i++ {
			if racesWithEarlier(all[i], all[:i+1]) || budget.isSpent() {
				r.proof.racy[t] = true
			}
		}
		budget.left = max(budget.left, 0) + kept
	}
}

func racesWithEarlier(a *access, earlier []*access) bool {
	a.spend(4 * (len(a.beside) + len(earlier)))
	return slices.ContainsFunc(a.beside, func(other *access) bool { return mayConflict(a, other, analysis.GroupScope) && overlap(a, other, true) }) ||
		slices.ContainsFunc(earlier, func(other *access) bool {
			return mayConflict(a, other, analysis.DeviceScope) && overlap(a, other, false)
		})
}

// mayConflict reports whether two accesses would race if work-items that share a scope made them to the same byte.
func mayConflict(a, b *access, shared analysis.Scope) bool {
	isAtomic := func(a *access) bool { return a.use&atomically != 0 && analysis.Reaches(a.node.(*ir.Builtin), shared) }
	return (a.use|b.use)&writing != 0 && a.target == b.target && !a.bytes.intersect(b.bytes).isEmpty() && (a.size != b.size || !isAtomic(a) || !isAtomic(b))
}

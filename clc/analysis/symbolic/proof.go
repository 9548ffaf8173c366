package symbolic

import (
	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
)

// Proof is what holds in every work-item of a launch. The zero Proof says nothing.
type Proof struct {
	// Values bounds the integer expressions, and each lane of some vectors. It leaves out those that never run, and those that it cannot bound.
	Values map[ir.Expr]analysis.Range

	complete bool
	tests    map[ir.Expr]outcomes // of each condition that runs
	loops    map[*ir.Loop]loopFacts
	inside   map[ir.Node]bool // for each access that runs

	contended, early map[ir.Node]bool // accesses to local memory
	racy, readUnset  map[analysis.Target]bool
}

// outcomes is what a condition may do. It divides a group if it holds for some and fails for others at the same time.
type outcomes struct{ holds, fails, divides bool }

// loopFacts is what is known of all the times that a loop runs.
type loopFacts struct {
	trips     int64
	unbounded bool // trips does not hold
	unrolled  bool // it was followed to its end, as if no fuel could run out
	metered   bool // it was followed as if it could end at any test
}

// MaxUnmetered is the most iterations that a loop may make without spending fuel.
const MaxUnmetered = 1 << 20

// Agreed reports whether a whole group always takes the same side of a condition.
func (p Proof) Agreed(cond ir.Expr) bool {
	seen, runs := p.tests[cond]
	return runs && !seen.divides
}

// Outcome returns that of a condition which always has the same.
func (p Proof) Outcome(cond ir.Expr) (holds, always bool) {
	seen := p.tests[cond]
	return seen.holds, seen.holds != seen.fails
}

// Trips returns the most iterations that a loop makes, if that is known.
func (p Proof) Trips(loop *ir.Loop) (int64, bool) {
	facts, runs := p.loops[loop]
	return facts.trips, runs && !facts.unbounded
}

// MustFinish reports whether the proof holds only if nothing cuts a loop short. With all loops in it,
// such a loop makes at most MaxUnmetered iterations that spend no fuel.
func (p Proof) MustFinish(loop *ir.Loop) bool { return p.loops[loop].unrolled }

// Inside reports whether every access that a node makes lies inside its object, and no member confines it.
func (p Proof) Inside(n ir.Node) bool { return p.inside[n] }

// Contended reports whether an access that a node makes to local memory may race. The other access is then contended too.
func (p Proof) Contended(n ir.Node) bool { return !p.complete || p.contended[n] }

// Early reports whether a node may read local memory that nobody has written.
func (p Proof) Early(n ir.Node) bool { return !p.complete || p.early[n] }

// MayRace reports whether accesses to local memory, or to a buffer that no other argument shares, may race.
func (p Proof) MayRace(t analysis.Target) bool { return !p.complete || p.racy[t] }

// MayReadUnset reports whether a local or private variable that is not a register may be read before it is written.
func (p Proof) MayReadUnset(t analysis.Target) bool { return !p.complete || p.readUnset[t] }

// Launch is a kernel with one launch's ranges and arguments.
type Launch struct {
	Facts  *analysis.Facts
	Ranges *analysis.Ranges
	Shape  analysis.Shape
	SizeOf func(analysis.Target) uint64
}

// maxLanes is the largest group that is followed.
const maxLanes = 1 << 13

// Prove runs a launch symbolically.
func Prove(l Launch) Proof {
	lanes, items := 1.0, 1.0
	for d, size := range l.Shape.Local {
		lanes, items = lanes*float64(size), items*float64(size)*float64(l.Shape.Groups[d])
	}
	if lanes > maxLanes || items > maxWide || l.Shape.Remainder != [3]uint64{} {
		return Proof{}
	}
	budget := effortFor(items)
	if !canFollow(l.Facts, budget) {
		return Proof{}
	}
	// Each run may teach the next: that a loop must spend fuel, so that it may be cut short every time, or how to cut the ids.
	metered, digits := map[*ir.Loop]bool{}, map[digit]bool{}
	var best Proof
	for {
		knownLoops, knownDigits := len(metered), len(digits)
		proof := execute(l, budget, metered, digits)
		if budget.isSpent() {
			return best
		}
		for loop, facts := range proof.loops {
			if facts.unrolled && facts.metered {
				metered[loop] = true
			}
		}
		if len(metered) > knownLoops {
			continue
		}
		if !best.complete || len(proof.racy) < len(best.racy) {
			best = *proof
		}
		if len(best.racy) == 0 || len(digits) == knownDigits {
			return best
		}
	}
}

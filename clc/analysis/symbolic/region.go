package symbolic

import (
	"slices"
)

// laneSet is some of a group's work-items, by their linear local ids in rising order. It never changes.
type laneSet []int

func (s laneSet) has(lane int) bool {
	_, found := slices.BinarySearch(s, lane)
	return found
}

func (s laneSet) where(keep func(lane int) bool) laneSet {
	kept := make(laneSet, 0, len(s))
	for _, lane := range s {
		if keep(lane) {
			kept = append(kept, lane)
		}
	}
	return kept
}

// merge returns the elements of two lists that rise by a key, each once.
func merge[S ~[]T, T any](a, b S, key func(T) int) S {
	both := make(S, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch first, second := key(a[0]), key(b[0]); {
		case first < second:
			both, a = append(both, a[0]), a[1:]
		case first > second:
			both, b = append(both, b[0]), b[1:]
		default:
			a = a[1:]
		}
	}
	return slices.Clip(append(append(both, a...), b...))
}

func (s laneSet) union(other laneSet) laneSet {
	return merge(s, other, func(lane int) int { return lane })
}

// A constraint bounds a sum of unknowns, which has no base.
type constraint struct {
	sum    linear
	bounds interval
}

// A region is the values that the unknowns may have at some point: those of some lanes, under the tests that led there.
type region struct {
	*unknowns
	active      laneSet
	constraints []*constraint // a later one on the same sum is the narrower
}

func (r region) isEmpty() bool { return len(r.active) == 0 }

// constrained returns the part of r in which a form lies within some bounds.
func (r region) constrained(l linear, bounds interval) region {
	now := r.bound(l)
	if l.isByLane() || bounds.holds(now) { // the lanes say it already
		return r
	}
	c := &constraint{linear{terms: l.terms}, bounds.intersect(now).minus(point(l.base))}
	if !bounds.intersect(now).isEmpty() {
		r.constraints = append(slices.Clip(r.constraints), c)
	}
	return r
}

// joined returns a region that holds two which have come from one.
func (r region) joined(other region) region {
	r.spend(len(r.active) + len(other.active))
	r.active, r.constraints = r.active.union(other.active), r.constraints[:commonPrefix(r.constraints, other.constraints)]
	return r
}

func commonPrefix[T comparable](a, b []T) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// bound returns the least and the greatest value of a form. It also tries the form as
// multiples of the constrained sums plus the rest, since tests such as id < n are on sums.
func (r region) bound(l linear) interval {
	bounds := r.boundTerms(l)
	if l.isByLane() || len(r.constraints) == 0 {
		return bounds
	}
	for _, whole := range []bool{true, false} {
		// Bounds that cross mean code that never runs.
		if narrower := bounds.intersect(r.eliminate(l, whole)); !narrower.isEmpty() {
			bounds = narrower
		}
	}
	return bounds
}

// eliminate bounds a form by taking constrained sums out of it, from its first term on. If whole, it takes only
// those that it holds whole. Otherwise it prefers those that bring in other unknowns, such as a quotient.
func (r region) eliminate(l linear, whole bool) interval {
	rest, sum := l, point(0)
	for i := 0; i < len(rest.terms); {
		c, factor := r.leading(rest, rest.terms[i], whole)
		if c == nil {
			i++
			continue
		}
		rest, sum = rest.add(-factor, c.sum), sum.plus(c.bounds.times(factor))
		if !rest.canScale(1) {
			return everything
		}
	}
	if rest.equals(l) {
		return everything
	}
	return sum.plus(r.boundTerms(rest))
}

// leading returns a constraint on several unknowns whose first is that of a term of l, and the factor that cancels the term.
// It prefers the one that cancels the most terms, and then the latest.
func (r region) leading(l linear, first term, whole bool) (best *constraint, factor int64) {
	r.spend(4 * len(r.constraints))
	most := 0
	for _, c := range r.constraints {
		lead, length := c.sum.terms[0], len(c.sum.terms)
		if length == 1 || lead.unknown != first.unknown || first.weight%lead.weight != 0 || !c.sum.canScale(first.weight/lead.weight) {
			continue
		}
		multiple, cancelled := first.weight/lead.weight, 0
		for _, t := range c.sum.terms {
			if l.weightOf(t.unknown) == multiple*t.weight {
				cancelled++
			}
		}
		if cancelled >= most && whole == (cancelled == length) {
			best, factor, most = c, multiple, cancelled
		}
	}
	if best == nil && !whole {
		return r.leading(l, first, true)
	}
	return best, factor
}

// boundTerms bounds a form term by term, except that it is exact in what the lanes decide.
func (r region) boundTerms(l linear) interval {
	sum, tables := r.boundBeyondLanes(l), point(l.base)
	whole := len(r.active) == r.lanes
	for _, t := range l.terms {
		if t.isByLane() {
			whole, tables = whole && t.isLocalID, tables.plus(interval{0, t.max}.times(t.weight))
		}
	}
	if whole || tables.lo == tables.hi || r.isEmpty() {
		return sum.plus(tables)
	}
	r.spend(len(r.active) * len(l.terms))
	tables = emptyInterval
	for _, lane := range r.active {
		tables = tables.hull(point(l.inLane(lane)))
	}
	return sum.plus(tables)
}

// boundBeyondLanes bounds what inLane leaves out of a form.
func (r region) boundBeyondLanes(l linear) (sum interval) {
	for _, t := range l.terms {
		if !t.isByLane() {
			sum = sum.plus(r.boundUnknown(t.unknown).times(t.weight))
		}
	}
	return sum
}

func (r region) boundUnknown(u *unknown) interval {
	r.spend(len(r.constraints))
	bounds := interval{0, u.max}
	for _, c := range r.constraints {
		if only := c.sum.terms[0]; len(c.sum.terms) == 1 && only.unknown == u {
			if narrower := bounds.intersect(c.bounds.over(only.weight)); !narrower.isEmpty() {
				bounds = narrower
			}
		}
	}
	return bounds
}

// lanesWhere returns the part of r in whose lanes some value of a form, within its bounds, passes a test.
func (r region) lanesWhere(l linear, may func(interval) bool) region {
	if !may(r.bound(l)) {
		r.active = nil
	} else if slices.ContainsFunc(l.terms, term.isByLane) {
		const laneEffort = 8
		r.spend(len(r.active) * laneEffort)
		rest := r.boundBeyondLanes(l)
		r.active = r.active.where(func(lane int) bool { return may(rest.plus(point(l.inLane(lane)))) })
	}
	return r
}

// everything holds the value of any form.
var everything = interval{-4 * maxMagnitude, 4 * maxMagnitude}

// whereAtMost returns the part of r in which x <= y.
func (r region) whereAtMost(x, y linear) region {
	difference := x.minus(y)
	r = r.lanesWhere(difference, func(d interval) bool { return d.lo <= 0 })
	if r.isEmpty() {
		return r
	}
	if len(difference.terms) == 1 {
		return r.constrained(difference, interval{everything.lo, 0})
	}
	if !x.isByLane() {
		r = r.constrained(x, interval{everything.lo, r.bound(y).hi})
	}
	if !y.isByLane() {
		r = r.constrained(y, interval{r.bound(x).lo, everything.hi})
	}
	return r
}

// whereLess returns the part of r in which x < y.
func (r region) whereLess(x, y linear) region { return r.whereAtMost(x.plus(constant(1)), y) }

// whereUnequal returns the part of r in which x != y.
func (r region) whereUnequal(x, y linear) region {
	d := x.minus(y)
	switch bounds := r.bound(d); {
	case bounds.lo == 0:
		return r.whereLess(y, x)
	case bounds.hi == 0:
		return r.whereLess(x, y)
	}
	return r.lanesWhere(d, func(d interval) bool { return d != point(0) })
}

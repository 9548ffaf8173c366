package symbolic

import (
	"math"
	"slices"
)

// An unknown is a number from 0 to max. Each work-item has its own value of it.
type unknown struct {
	serial int
	max    int64
	byLane []int64 // its value in each work-item of a group, if nothing else decides it

	isLocalID bool
	digit     digit // of a group id, or zero
}

// A digit is part of a group's id in one dimension. Most ids are a single digit, whose unit is 1.
type digit struct {
	dimension int
	unit      int64
}

func (u *unknown) isGroupID() bool { return u.digit.unit != 0 }
func (u *unknown) isID() bool      { return u.isLocalID || u.isGroupID() }

type term struct {
	*unknown
	weight int64
}

// linear is a number plus a weighted sum of unknowns, which are in the order of their making. It never changes.
type linear struct {
	base  int64
	terms []term
}

// maxMagnitude keeps all sums and products of forms exact.
const maxMagnitude = 1 << 44

func constant(n int64) linear { return linear{base: n} }

func (l linear) isConstant() bool { return len(l.terms) == 0 }

func (l linear) equals(other linear) bool {
	return l.base == other.base && slices.Equal(l.terms, other.terms)
}

// magnitude bounds the absolute value of l and of each of its parts.
func (l linear) magnitude() float64 {
	sum := math.Abs(float64(l.base))
	for _, t := range l.terms {
		sum += math.Abs(float64(t.weight)) * float64(max(t.max, 1))
	}
	return sum
}

// canScale reports whether l times a factor is still small enough to compute with.
func (l linear) canScale(factor int64) bool {
	return l.magnitude()*math.Abs(float64(factor)) <= maxMagnitude
}

// add returns l + factor * other.
func (l linear) add(factor int64, other linear) linear {
	sum := linear{base: l.base + factor*other.base, terms: l.terms}
	if factor == 0 || other.isConstant() {
		return sum
	}
	own := l.terms
	sum.terms = make([]term, 0, len(own)+len(other.terms))
	for _, t := range other.terms {
		for len(own) > 0 && own[0].serial < t.serial {
			sum.terms, own = append(sum.terms, own[0]), own[1:]
		}
		t.weight *= factor
		if len(own) > 0 && own[0].serial == t.serial {
			t.weight, own = t.weight+own[0].weight, own[1:]
		}
		if t.weight != 0 {
			sum.terms = append(sum.terms, t)
		}
	}
	sum.terms = append(sum.terms, own...)
	return sum
}

func (l linear) plus(other linear) linear  { return l.add(1, other) }
func (l linear) minus(other linear) linear { return l.add(-1, other) }
func (l linear) times(factor int64) linear { return linear{}.add(factor, l) }

func (l linear) weightOf(u *unknown) int64 {
	if i := slices.IndexFunc(l.terms, func(t term) bool { return t.unknown == u }); i >= 0 {
		return l.terms[i].weight
	}
	return 0
}

// partition returns the base with the terms that keep accepts, and the other terms.
func (l linear) partition(keep func(term) bool) (kept, rest linear) {
	kept.base = l.base
	for _, t := range l.terms {
		if keep(t) {
			kept.terms = append(kept.terms, t)
		} else {
			rest.terms = append(rest.terms, t)
		}
	}
	return kept, rest
}

func (t term) isByLane() bool { return t.byLane != nil }

// isByLane reports whether a work-item's place in its group alone decides l.
func (l linear) isByLane() bool {
	return !slices.ContainsFunc(l.terms, func(t term) bool { return !t.isByLane() })
}

// inLane returns the part of l that a work-item's place in its group decides.
func (l linear) inLane(lane int) int64 {
	sum := l.base
	for _, t := range l.terms {
		if t.isByLane() {
			sum += t.weight * t.byLane[lane]
		}
	}
	return sum
}

package symbolic

import (
	"cmp"
	"slices"
)

// overlap reports whether two work-items, of one group or else of two, may touch the same byte, one by each access.
func overlap(a, b *access, sameGroup bool) bool {
	if !a.known || !b.known {
		return true
	}
	first, second := aligned(a, b)
	own, rest := first.partition(term.isByLane)
	others, otherRest := second.partition(term.isByLane)
	// If the groups' ids only shift both alike, each pair of lanes can be tried.
	inLanes := func(shift int64) bool { return spotsOverlap(a, b, shift+own.base-a.base-others.base+b.base, sameGroup) }
	if !rest.equals(otherRest) || slices.ContainsFunc(rest.terms, func(t term) bool { return !t.isGroupID() }) {
		inLanes = func(int64) bool { return true }
	} else if sameGroup {
		return inLanes(0)
	}
	q := newEquation(half{a.region, first, a.size}, half{b.region, second, b.size}, sameGroup)
	q.confirms = inLanes
	return q.isSolvable()
}

// aligned returns the offsets of two accesses. Where a test has left one a single value of a group's id, it gets the other's weight for it.
func aligned(a, b *access) (first, second linear) {
	first, second = a.linear, b.linear
	for _, id := range a.ids {
		gap := second.weightOf(id) - first.weightOf(id)
		if gap == 0 || !id.isGroupID() {
			continue
		}
		if bounds := a.boundUnknown(id); bounds.lo == bounds.hi {
			first = first.add(gap, linear{-bounds.lo, []term{{id, 1}}})
		} else if bounds := b.boundUnknown(id); bounds.lo == bounds.hi {
			second = second.add(-gap, linear{-bounds.lo, []term{{id, 1}}})
		}
	}
	return first, second
}

// A spot is where one lane's access begins, apart from what the lane does not decide.
type spot struct {
	offset int64
	lane   int
}

// spots returns them all, by rising offset.
func (a *access) spots() []spot {
	if a.sorted == nil {
		const laneEffort = 16
		a.spend(len(a.active) * laneEffort)
		a.sorted = make([]spot, len(a.active))
		for i, lane := range a.active {
			a.sorted[i] = spot{a.inLane(lane), lane}
		}
		slices.SortFunc(a.sorted, func(p, q spot) int { return cmp.Compare(p.offset, q.offset) })
	}
	return a.sorted
}

// spotsOverlap tries each lane of a, moved by some bytes, against each of b.
func spotsOverlap(a, b *access, shift int64, sameGroup bool) bool {
	others := b.spots()
	a.spend(2 * (len(a.active) + len(others)))
	for _, own := range a.spots() {
		own.offset += shift
		for len(others) > 0 && others[0].offset+b.size <= own.offset {
			others = others[1:]
		}
		for _, other := range others {
			if other.offset >= own.offset+a.size {
				break
			}
			if !sameGroup || other.lane != own.lane {
				return true
			}
		}
	}
	return false
}

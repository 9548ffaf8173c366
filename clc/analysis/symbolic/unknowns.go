package symbolic

import (
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
)

// unknowns makes the unknowns of one run.
type unknowns struct {
	*effort
	lanes        int // the size of a group
	local, group [3]linear
	ids          []*unknown // all that those are made of
	wanted       map[digit]bool
	count        int
	quotients    []quotient
}

type quotient struct {
	dividend, result linear
	divisor          int64
	bounds           interval
}

// newUnknowns makes the ids. It cuts those of the group into the wanted digits, as far as they go together.
func newUnknowns(shape analysis.Shape, wanted map[digit]bool, budget *effort) *unknowns {
	u := &unknowns{effort: budget, lanes: int(shape.Local[0] * shape.Local[1] * shape.Local[2]), wanted: wanted}
	stride := 1
	for d, size := range shape.Local {
		u.local[d] = u.anyOf(interval{0, int64(size) - 1})
		for _, t := range u.local[d].terms {
			t.isLocalID, t.byLane, u.ids = true, make([]int64, u.lanes), append(u.ids, t.unknown)
			for lane := range t.byLane {
				t.byLane[lane] = int64(lane / stride % int(size))
			}
		}
		stride *= int(size)
	}
	for d, groups := range shape.Groups {
		units, unit := []int64{int64(groups)}, int64(1)
		for cut := range wanted {
			if cut.dimension == d {
				units = append(units, cut.unit)
			}
		}
		slices.Sort(units)
		for _, next := range units {
			if next > unit && next%unit == 0 {
				part := u.anyOf(interval{0, next/unit - 1})
				part.terms[0].digit, u.ids = digit{d, unit}, append(u.ids, part.terms[0].unknown)
				u.group[d], unit = u.group[d].add(unit, part), next
			}
		}
	}
	return u
}

// wantDigits asks that another run cut the group ids in a form, so that dividing it by a number leaves it linear.
func (u *unknowns) wantDigits(l linear, divisor int64) {
	for _, t := range l.terms {
		if radix := divisor / abs(t.weight); t.isGroupID() && divisor%t.weight == 0 && radix <= t.max && (t.max+1)%radix == 0 {
			u.wanted[digit{t.digit.dimension, t.digit.unit * radix}] = true
		}
	}
}

// anyOf returns a number of which only its bounds are known.
func (u *unknowns) anyOf(bounds interval) linear {
	if bounds.lo >= bounds.hi {
		return constant(bounds.lo)
	}
	u.count++
	return linear{bounds.lo, []term{{&unknown{serial: u.count, max: bounds.hi - bounds.lo}, 1}}}
}

// tabulate returns a number that is given for each of some lanes, unless one of them is too large.
func (u *unknowns) tabulate(lanes laneSet, at func(lane int) int64) (linear, bool) {
	const laneEffort = 8
	u.spend(u.lanes * laneEffort)
	table, bounds := make([]int64, u.lanes), emptyInterval
	for _, lane := range lanes {
		table[lane] = at(lane)
		bounds = bounds.hull(point(table[lane]))
	}
	if bounds.isEmpty() || bounds.lo < -maxMagnitude || bounds.hi > maxMagnitude {
		return linear{}, false
	}
	l := u.anyOf(bounds)
	if !l.isConstant() {
		for _, lane := range lanes {
			table[lane] -= bounds.lo
		}
		l.terms[0].byLane = table
	}
	return l, true
}

// quotientOf gives the same division the same unknown, so that i / n * n + i % n is i again.
func (u *unknowns) quotientOf(dividend linear, divisor int64, bounds interval) linear {
	u.spend(len(u.quotients))
	for _, q := range u.quotients {
		if q.divisor == divisor && q.bounds == bounds && q.dividend.equals(dividend) {
			return q.result
		}
	}
	result := u.anyOf(bounds)
	u.quotients = append(u.quotients, quotient{dividend, result, divisor, bounds})
	return result
}

package symbolic

import (
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
)

// A value is an integer, or a pointer as an offset into its target.
// An integer is only congruent to its form, modulo the size of its type, so that sums may wrap on the way.
type value struct {
	linear
	known  bool
	target analysis.Target // or nil; it may be known although the offset is not

	components []value // instead, of a vector
}

func (v value) equals(other value) bool {
	return v.target == other.target && v.known == other.known && v.linear.equals(other.linear) && slices.EqualFunc(v.components, other.components, value.equals)
}

func number(l linear) value {
	if !l.canScale(1) {
		return value{}
	}
	return value{linear: l, known: true}
}

// maxWide is the greatest 64-bit integer that is followed.
const maxWide = 1 << 40

// rangeOf returns the values of an integer type that are followed.
func rangeOf(t *types.Type) interval {
	switch least, greatest := values.Limits(t.Kind); {
	case t.Kind == types.Bool:
		return interval{0, 1}
	case t.Size() < 8:
		return interval{int64(least), int64(greatest)}
	case t.Kind.IsSigned():
		return interval{-maxWide, maxWide}
	}
	return interval{0, maxWide}
}

// narrowOffsets are those that a pointer of 32 bits can have. With any other it wraps, and may be inside its object again.
var narrowOffsets = interval{math.MinInt32, math.MaxInt32}

// either returns a value that is x in one part of a region, and y in the other.
func either(both region, x value, first region, y value, second region) (v value) {
	if x.equals(y) {
		return x
	}
	if x.target != y.target || len(x.components) != len(y.components) {
		return value{}
	}
	for i := range x.components {
		v.components = append(v.components, either(both, x.components[i], first, y.components[i], second))
	}
	apart := len(both.active) == len(first.active)+len(second.active)
	switch difference := y.minus(x.linear); {
	case !x.known || !y.known:
	case apart && difference.isByLane():
		own, rest := x.partition(term.isByLane)
		table, ok := both.tabulate(both.active, func(lane int) int64 {
			if first.active.has(lane) {
				return own.inLane(lane)
			}
			return own.inLane(lane) + difference.inLane(lane)
		})
		if ok {
			v = number(table.plus(rest))
		}
	default:
		// The hull of the two forms is congruent to either value, even if they do not fit their type.
		v = number(both.anyOf(first.bound(x.linear).hull(second.bound(y.linear))))
	}
	v.target = x.target
	return v
}

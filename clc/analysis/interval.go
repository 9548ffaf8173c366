package analysis

import (
	"math"
	"math/bits"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Range holds every value that an integer expression takes in a launch.
type Range struct {
	Min, Max int64

	// If affine, the value is base plus each of the local ids and group ids times its weight.
	affine  bool
	base    int64
	weights [axes]int64
}

// The ids are three local ones, then three of the group.
const (
	localAxes = 3
	axes      = 6
)

// rangeLimit keeps sums and products of bounds exact.
const (
	rangeBits  = 40
	rangeLimit = 1 << rangeBits
)

func exactly(n int64) Range { return Range{Min: n, Max: n, affine: true, base: n} }

func typeRange(t *types.Type) (Range, bool) {
	size := int64(1) << min(8*t.Size(), rangeBits+1)
	if t.Kind.IsSigned() {
		return Range{Min: -size / 2, Max: size/2 - 1}, t.Size() < 8
	}
	return Range{Max: size - 1}, t.Size() < 8
}

// alike reports whether two values are equal in every work-item.
func (a Range) alike(b Range) bool {
	return a.affine && b.affine && a.base == b.base && a.weights == b.weights
}

func (a Range) fits(t *types.Type) bool {
	all, _ := typeRange(t)
	if t.Kind == types.Bool {
		all.Max = 1
	}
	return a.Min >= all.Min && a.Max <= min(all.Max, rangeLimit)
}

// Combine bounds the result of an operator, before it wraps. A product that is too large to follow fits no type.
func (a Range) Combine(op ir.Op, b Range) (Range, bool) {
	shift := a.Min >= 0 && b.Min == b.Max && b.Min >= 0 && b.Min < 32
	switch {
	case op == "+":
		return a.plus(b), true
	case op == "-":
		return a.plus(b.times(exactly(-1))), true
	case op == "*":
		return a.times(b), true
	case op == "<<" && shift:
		return a.times(exactly(1 << b.Min)), true
	case op == ">>" && shift:
		return a.over(exactly(1 << b.Min)), true
	case op == "/" && a.Min >= 0 && b.Min > 0:
		return a.over(b), true
	case op == "%" && a.Min >= 0 && b.Min > 0:
		return Range{Max: min(a.Max, b.Max-1)}, true
	case (op.Divides() || op == ">>" && b.Max < 32) && b.Min > 0: // none of which moves a number away from zero
		return Range{Min: min(a.Min, 0), Max: max(a.Max, 0)}, true
	case (op == "^" || op == "|") && a.Min >= 0 && b.Min >= 0:
		return Range{Max: 1<<bits.Len64(uint64(a.Max|b.Max)) - 1}, true
	}
	return Range{}, false
}

func (a Range) over(b Range) Range {
	if least, most := a.Min/b.Max, a.Max/b.Min; least != most {
		return Range{Min: least, Max: most}
	}
	return exactly(a.Min / b.Max)
}

func (a Range) plus(b Range) Range {
	sum := Range{Min: a.Min + b.Min, Max: a.Max + b.Max, affine: a.affine && b.affine, base: a.base + b.base}
	for i := range sum.weights {
		sum.weights[i] = a.weights[i] + b.weights[i]
	}
	return sum
}

func (a Range) times(b Range) Range {
	if a.Min == a.Max {
		a, b = b, a
	}
	if math.Abs(float64(max(a.Max, -a.Min))*float64(max(b.Max, -b.Min))) > 4*rangeLimit {
		return Range{Min: -4 * rangeLimit, Max: 4 * rangeLimit}
	}
	corners := []int64{a.Min * b.Min, a.Min * b.Max, a.Max * b.Min, a.Max * b.Max}
	product := Range{Min: slices.Min(corners), Max: slices.Max(corners), affine: a.affine && b.Min == b.Max, base: a.base * b.Min}
	for i := range product.weights {
		product.weights[i] = a.weights[i] * b.Min
	}
	return product
}

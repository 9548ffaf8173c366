// Package compare compares values and buffers by their types, and names the patterns among the elements that differ.
package compare

import (
	"fmt"
	"math"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

// Tolerance is how far apart two floats may be: by |got - want| <= Abs + Rel*|want| as in NumPy's allclose,
// or by ULPs units in the last place. Integers must be equal, and NaN equals NaN.
type Tolerance struct {
	Rel, Abs float64
	ULPs     uint64
}

func (t Tolerance) String() string {
	bound := fmt.Sprintf("--rtol %g --atol %g", t.Rel, t.Abs)
	switch ulps := diag.Count(t.ULPs, "ULP"); {
	case t.Rel == 0 && t.Abs == 0:
		return ulps
	case t.ULPs > 0:
		return bound + " or " + ulps
	}
	return bound
}

// Unrelated is the distance between numbers that cannot be counted in units in the last place.
const Unrelated = math.MaxUint64

// number is a scalar with its bits as package value has them.
type number struct {
	kind types.Kind
	bits uint64
}

func numberOf(v value.Value) number { return number{v.Type.Kind, v.Bits()} }

func (n number) float() float64 {
	if n.kind == types.Float {
		return float64(math.Float32frombits(uint32(n.bits)))
	}
	return value.ToFloat(n.kind, n.bits)
}

func (n number) isNegative() bool { return n.kind.IsSigned() && int64(n.bits) < 0 }

func (t Tolerance) accepts(got, want number) bool {
	if got.kind.IsFloat() || want.kind.IsFloat() {
		if t.near(got.float(), want.float()) {
			return true
		}
	}
	far := distance(got, want)
	return far != Unrelated && far <= t.ULPs
}

func (t Tolerance) near(got, want float64) bool {
	return math.Abs(got-want) <= t.Abs+t.Rel*math.Abs(want) && math.Abs(want) <= math.MaxFloat64
}

// distance returns the units in the last place between two numbers. Floats of two types count in the narrower one's.
func distance(a, b number) uint64 {
	if !a.kind.IsFloat() && !b.kind.IsFloat() {
		if a.bits == b.bits && a.isNegative() == b.isNegative() {
			return 0
		}
		return Unrelated
	}
	x, y := a.float(), b.float()
	switch {
	case x == y || math.IsNaN(x) && math.IsNaN(y):
		return 0
	case !a.kind.IsFloat() || !b.kind.IsFloat() || !isFinite(x) || !isFinite(y):
		return Unrelated
	}
	narrower := min(a.kind, b.kind)
	p, q := value.Converter(a.kind, narrower)(a.bits), value.Converter(b.kind, narrower)(b.bits)
	sign := value.SignBit(narrower)
	sizeP, sizeQ := p&(sign-1), q&(sign-1)
	if p&sign != q&sign {
		return max(sizeP+sizeQ, 1)
	}
	return max(max(sizeP, sizeQ)-min(sizeP, sizeQ), 1)
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// absoluteError returns how far apart two unequal numbers are. It is infinite if either is not finite.
func absoluteError(a, b number) float64 {
	if !a.kind.IsFloat() && !b.kind.IsFloat() && a.isNegative() == b.isNegative() {
		return float64(max(a.bits, b.bits) - min(a.bits, b.bits)) // a double would lose the last digits of a long
	}
	if gap := math.Abs(a.float() - b.float()); !math.IsNaN(gap) {
		return gap
	}
	return math.Inf(1)
}

// Values reports whether two values agree, and the most units in the last place between their numbers.
// Numbers of different types are compared by value. What is not known on both sides agrees.
func (t Tolerance) Values(got, want value.Value) (agree bool, ulps uint64) {
	if got.Len() > 0 && got.Type.Kind != types.Union && got.Len() == want.Len() {
		agree = true
		for i := range got.Len() {
			partAgrees, far := t.Values(got.At(i), want.At(i))
			agree, ulps = agree && partAgrees, max(ulps, far)
		}
		return agree, ulps
	}
	switch kind := got.Type.Kind; {
	case got.State() != value.Known || want.State() != value.Known || kind >= types.Image:
		return true, 0
	case isNumber(got.Type) && isNumber(want.Type):
		return t.accepts(numberOf(got), numberOf(want)), distance(numberOf(got), numberOf(want))
	case kind != want.Type.Kind:
	case got.Same(want), kind == types.Pointer && elementsInto(got) == elementsInto(want): // two runs may number their objects differently
		return true, 0
	}
	return false, Unrelated
}

func isNumber(t *types.Type) bool { return t.Kind >= types.Bool && t.Kind <= types.Double }

// elementsInto returns how many of its own elements a pointer lies into its object, since two runs may give them different types.
func elementsInto(pointer value.Value) float64 {
	return float64(pointer.Pointer().Offset) / float64(max(pointer.Type.Elem.Size(), 1))
}

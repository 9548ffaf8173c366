package explain

import (
	"math"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// unrelated is the distance between values that differ in more than the last places of floats.
const unrelated = math.MaxUint64

// distance returns the most ULPs between the floats in two values, or unrelated if anything else differs.
// Numbers of different types are compared by value. What is not known on both sides does not differ.
func distance(a, b value.Value) (far uint64) {
	if a.Len() > 0 && a.Type.Kind != types.Union && a.Len() == b.Len() {
		for i := range a.Len() {
			far = max(far, distance(a.At(i), b.At(i)))
		}
		return far
	}
	switch kind := a.Type.Kind; {
	case a.State() != value.Known || b.State() != value.Known || kind >= types.Image || inspect.IsNaN(a) && inspect.IsNaN(b):
		return 0
	case kind != b.Type.Kind && a.Len()+b.Len() == 0 && a.Type.IsNumeric() && b.Type.IsNumeric():
		return mixedDistance(a, b)
	case kind == b.Type.Kind && a.Same(b):
		return 0
	case kind == types.Pointer && b.Type.Kind == kind && elementsInto(a) == elementsInto(b):
		return 0 // the sides may number their objects differently
	case !kind.IsFloat() || b.Type.Kind != kind || inspect.IsNaN(a) || inspect.IsNaN(b):
		return unrelated
	}
	sign := value.SignBit(a.Type.Kind)
	x, y := a.Bits()&(sign-1), b.Bits()&(sign-1)
	if a.Bits()&sign != b.Bits()&sign {
		return x + y
	}
	return max(x, y) - min(x, y)
}

// mixedDistance is distance for numbers of two types. Floats count in the narrower one's ULPs, and any difference as at least one.
func mixedDistance(a, b value.Value) uint64 {
	if a.Type.Size() > b.Type.Size() {
		a, b = b, a
	}
	aFloat, bFloat := a.Type.Kind.IsFloat(), b.Type.Kind.IsFloat()
	switch {
	case a.Float() == b.Float() && (aFloat || bFloat || a.Int() == b.Int()):
		return 0
	case aFloat && bFloat:
		return max(distance(a, b.Convert(a.Type)), 1)
	}
	return unrelated
}

// elementsInto returns how many of its own elements a pointer lies into its object, since the sides may give them different types.
func elementsInto(pointer value.Value) float64 {
	return float64(pointer.Pointer().Offset) / float64(max(pointer.Type.Elem.Size(), 1))
}

package types

import "fmt"

// Identical reports whether values of a and b have the same type. It ignores
// their own qualifiers and space, typedef names, and whether an integer is an
// enumeration. What pointers point to must also agree in qualifiers and space.
func Identical(a, b *Type) bool {
	if a == b {
		return true
	}
	if a.Kind != b.Kind || a.Atomic != b.Atomic {
		return false
	}
	switch a.Kind {
	case Vector, Array:
		return a.Len == b.Len && Identical(a.Elem, b.Elem)
	case Pointer:
		x, y := a.Elem, b.Elem
		return x.Space == y.Space && x.Const == y.Const && x.Volatile == y.Volatile && Identical(x, y)
	case Struct, Union:
		return a.Record == b.Record
	case Image:
		return a.Builtin == b.Builtin && a.Access == b.Access
	case Opaque:
		return a.Builtin == b.Builtin
	}
	return true
}

// Size returns the size in bytes of a scalar kind.
func (k Kind) Size() int { return Scalar(k).Size() }

// Signed returns the signed integer kind that is as wide as the scalar kind k.
func (k Kind) Signed() Kind {
	return [...]Kind{1: Char, 2: Short, 4: Int, 8: Long}[k.Size()]
}

// Unsigned returns the unsigned integer kind that is as wide as the scalar kind k.
func (k Kind) Unsigned() Kind { return k.Signed() + 1 }

// Promote applies the integer promotions: a scalar narrower than int becomes
// int, and an enumeration its integer type. The result is unqualified.
func Promote(t *Type) *Type {
	switch {
	case t.Kind >= Bool && t.Kind < Int:
		return Scalar(Int)
	case t.Kind.IsInteger() && (t.Enum != nil || t.Atomic):
		return Scalar(t.Kind)
	}
	return t.Unqualified()
}

// Arithmetic returns the type that the usual arithmetic conversions give both
// operands. An integer beside a vector takes the vector's type even if it
// Outranks the lanes, so that "print v + 1" works for a char4.
func Arithmetic(a, b *Type) (*Type, error) {
	switch {
	case !a.IsNumeric() || !b.IsNumeric():
		return nil, fmt.Errorf("%s and %s are not both numbers", a.Unqualified(), b.Unqualified())
	case a.Kind == Vector && b.Kind == Vector:
		if !Identical(a, b) {
			return nil, fmt.Errorf("vectors of different types, %s and %s, do not mix", a.Unqualified(), b.Unqualified())
		}
		return a.Unqualified(), nil
	case b.Kind == Vector:
		return Arithmetic(b, a)
	case a.Kind == Vector:
		if b.Kind.IsFloat() && a.Elem.Kind.IsInteger() {
			return nil, fmt.Errorf("%s does not convert to the lanes of %s", b.Unqualified(), a.Unqualified())
		}
		return a.Unqualified(), nil
	}
	// With these sizes, the order of the kinds is the order of conversion.
	a, b = Promote(a), Promote(b)
	if b.Kind > a.Kind {
		return b, nil
	}
	return a, nil
}

// Outranks reports whether a scalar has a greater rank than a vector's lanes,
// which the specification forbids for the operands of one operator.
func Outranks(scalar, vector *Type) bool { return scalar.Kind > vector.Lane().Kind }

// Fit says how well an argument converts to a parameter, for choosing among overloads.
type Fit int

// The fits, best first, as clang orders them.
const (
	Exact Fit = iota
	Promotion
	Conversion
	Widening // of a scalar to a vector
	Doubtful // clang warns and goes on, as between unrelated pointers
	Impossible
)

// Truth returns the type of a comparison or logical operator on operands of type t:
// int for a scalar, and for a vector the signed integers as wide as its lanes.
func Truth(t *Type) *Type {
	if t.Kind != Vector {
		return Scalar(Int)
	}
	return VectorOf(t.Elem.Kind.Signed(), t.Len)
}

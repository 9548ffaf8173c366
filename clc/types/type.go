// Package types describes the types of OpenCL C and their layout in memory.
package types

import "github.com/cldbg/cldbg/diag"

// Kind is the class of a type.
type Kind uint8

// The kinds. size_t and its kin are Long or ULong with a Name; an enumeration
// is Int or UInt with an Enum; an atomic type is its value's kind with Atomic.
const (
	Void Kind = iota
	Bool
	Char
	UChar
	Short
	UShort
	Int
	UInt
	Long
	ULong
	Half
	Float
	Double
	Vector
	Pointer
	Array
	Struct
	Union
	Image
	Sampler
	Opaque // event_t, queue_t and the like
)

// Space is an address space.
type Space uint8

// The address spaces.
const (
	Private Space = iota
	Global
	Constant
	Local
	Generic
)

// Access is an image's access qualifier.
type Access uint8

// The access qualifiers.
const (
	ReadOnly Access = iota
	WriteOnly
	ReadWrite
)

// Type is an OpenCL C type with its qualifiers. It is never changed once made.
// An array's qualifiers and space are also those of its elements.
type Type struct {
	Kind     Kind
	Space    Space // where an object of this type lives; a pointer's target has Elem.Space
	Access   Access
	Const    bool
	Volatile bool
	Restrict bool // of a pointer; it is only a promise, and is neither spelled nor compared
	Atomic   bool
	Shape    ImageShape

	Elem   *Type   // of a vector, pointer or array
	Len    int     // lanes or elements; -1 for an array of unknown length
	Record *Record // of a struct or union
	Enum   *Enum

	Builtin string // the language's own name where Kind does not give it: size_t, image2d_t, event_t, atomic_int
	Name    string // the typedef that the user wrote, or ""
	Aligned int    // from an aligned attribute on a typedef, or 0

	formats *PointerFormats // of a pointer
}

// ImageShape is how the pixels of an image type are arranged.
type ImageShape struct {
	Dims         uint8 // 1, 2 or 3, without the layers
	Layered      bool  // an array of images
	Buffer       bool
	Depth        bool
	Multisampled bool
}

// Record is the body of a struct or union. Two are the same type only if they are the same Record.
type Record struct {
	Tag         string
	Pos         diag.Pos
	Union       bool
	Complete    bool
	Packed      bool
	Fields      []*Field
	Size, Align int
}

// Field is a member of a record. An anonymous struct or union has no Name.
type Field struct {
	Name    string
	Pos     diag.Pos
	Type    *Type
	Offset  int
	Packed  bool
	Aligned int // from an attribute, or 0
}

// Enum is the body of an enumeration.
type Enum struct {
	Tag     string
	Members []EnumMember
}

// EnumMember is one named constant.
type EnumMember struct {
	Name  string
	Value int64
}

// Scalar returns the unqualified type of a kind from Void to Double.
func Scalar(k Kind) *Type { return &scalars[k] }

var scalars = func() (all [Double + 1]Type) {
	for k := range all {
		all[k].Kind = Kind(k)
	}
	return all
}()

// VectorOf returns the vector of n lanes of kind k, or the scalar if n is 1.
func VectorOf(k Kind, n int) *Type {
	switch {
	case n == 1:
		return Scalar(k)
	case n < len(vectors[k]):
		return &vectors[k][n]
	}
	return &Type{Kind: Vector, Elem: Scalar(k), Len: n}
}

var vectors = func() (all [Double + 1][17]Type) {
	for k := range all {
		for n := range all[k] {
			all[k][n] = Type{Kind: Vector, Elem: Scalar(Kind(k)), Len: n}
		}
	}
	return all
}()

// ArrayOf returns the type of n elements.
func ArrayOf(elem *Type, n int) *Type {
	return &Type{Kind: Array, Elem: elem, Len: n, Space: elem.Space, Const: elem.Const, Volatile: elem.Volatile}
}

// In returns t as the type of an object in the given space.
func (t *Type) In(space Space) *Type {
	if t.Space == space {
		return t
	}
	moved := *t
	moved.Space = space
	if t.Kind == Array {
		moved.Elem = t.Elem.In(space)
	}
	return &moved
}

// Unqualified returns the type of the value that an object of type t holds.
func (t *Type) Unqualified() *Type {
	if t.Space == Private && !t.Const && !t.Volatile {
		return t
	}
	plain := *t
	plain.Space, plain.Const, plain.Volatile = Private, false, false
	if t.Kind == Array {
		plain.Elem = t.Elem.Unqualified()
	}
	if t.IsNumeric() {
		if shared := VectorOf(t.Lane().Kind, t.Lanes()); *shared == plain {
			return shared
		}
	}
	return new(plain)
}

// IsInteger reports whether k is bool or an integer.
func (k Kind) IsInteger() bool { return k >= Bool && k <= ULong }

// IsFloat reports whether k is half, float or double.
func (k Kind) IsFloat() bool { return k >= Half && k <= Double }

// IsSigned reports whether k is a signed integer.
func (k Kind) IsSigned() bool { return k == Char || k == Short || k == Int || k == Long }

// IsNumeric reports whether t is an integer, a float or a vector.
func (t *Type) IsNumeric() bool { return t.Kind >= Bool && t.Kind <= Vector }

// IsAggregate reports whether t is an array, struct or union.
func (t *Type) IsAggregate() bool { return t.Kind >= Array && t.Kind <= Union }

// Lane returns the type of one lane of a vector, and any other type itself.
func (t *Type) Lane() *Type {
	if t.Kind == Vector {
		return t.Elem
	}
	return t
}

// Lanes returns the width of a vector, and 1 for any other type.
func (t *Type) Lanes() int {
	if t.Kind == Vector {
		return t.Len
	}
	return 1
}

// Size returns sizeof(t). Three lanes take the room of four.
func (t *Type) Size() int {
	switch t.Kind {
	case Void, Bool, Char, UChar:
		return 1
	case Short, UShort, Half:
		return 2
	case Int, UInt, Float:
		return 4
	case Vector:
		return t.Elem.Size() * (t.Len + t.Len&1)
	case Array:
		return t.Elem.Size() * max(t.Len, 0)
	case Struct, Union:
		return t.Record.Size
	case Pointer:
		return t.Format().Size
	default:
		return PointerSize
	}
}

// Align returns the alignment of t in bytes.
func (t *Type) Align() int {
	switch {
	case t.Aligned != 0:
		return t.Aligned
	case t.Kind == Array:
		return t.Elem.Align()
	case t.Record != nil:
		return max(t.Record.Align, 1)
	}
	return t.Size()
}

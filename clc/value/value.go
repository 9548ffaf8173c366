// Package value holds typed values as the device stores them, computes with
// them as the OpenCL specification says, and prints them as GDB does.
//
// Scalars also travel as "bits": an integer extended to 64 bits by its sign, or
// a float's own encoding, or Pointer.Bits whatever the pointer's size.
package value

import (
	"encoding/binary"
	"slices"

	"github.com/cldbg/cldbg/clc/types"
)

// Value is a value of any type, in little-endian device bytes. Copies of a
// Value, and its parts, share their bytes.
type Value struct {
	Type    *types.Type
	Bytes   []byte
	Unset   []byte // nil, or one per byte: not zero where it is uninitialised
	Unknown []byte // nil, or one per byte: not zero where the device has a value that we do not know
}

// State says how far a value can be trusted. The greater of two is the worse.
type State uint8

// The states.
const (
	Known State = iota
	Unknown
	Unset
)

// New returns the value of type t that bytes hold. It keeps the slice.
func New(t *types.Type, bytes []byte) Value { return Value{Type: t, Bytes: bytes} }

// Zero returns a value of type t whose bytes are all zero.
func Zero(t *types.Type) Value { return New(t, make([]byte, t.Size())) }

// Missing returns a value of type t whose bytes are all in the given state.
func Missing(t *types.Type, state State) Value {
	v := Zero(t)
	v.Mark(0, len(v.Bytes), state)
	return v
}

// FromBits returns a scalar, pointer or opaque value.
func FromBits(t *types.Type, bits uint64) Value {
	v := Zero(t)
	PutBits(v.Bytes, storedBits(t, bits))
	return v
}

// FromInt returns n converted to the scalar type t.
func FromInt(t *types.Type, n int64) Value {
	return FromBits(t, Converter(types.Long, t.Kind)(uint64(n)))
}

// FromFloat returns x converted to the scalar type t.
func FromFloat(t *types.Type, x float64) Value {
	return FromBits(t, Converter(types.Double, t.Kind)(FloatBits(types.Double, x)))
}

// PutBits stores the low bytes of bits in dst, whose length is a scalar's size.
func PutBits(dst []byte, bits uint64) {
	switch len(dst) {
	case 1:
		dst[0] = byte(bits)
	case 2:
		binary.LittleEndian.PutUint16(dst, uint16(bits))
	case 4:
		binary.LittleEndian.PutUint32(dst, uint32(bits))
	default:
		binary.LittleEndian.PutUint64(dst, bits)
	}
}

// PutLanes is PutBits for many lanes of one size, which lie stride bytes apart.
func PutLanes(dst []byte, size, stride int, lanes []uint64) {
	if size == 4 { // by far the commonest
		for i, bits := range lanes {
			binary.LittleEndian.PutUint32(dst[i*stride:], uint32(bits))
		}
		return
	}
	for i, bits := range lanes {
		PutBits(dst[i*stride:][:size], bits)
	}
}

// Bits returns the bits of a scalar, pointer or opaque value.
func (v Value) Bits() uint64 {
	var word [8]byte
	copy(word[:], v.Bytes)
	stored := binary.LittleEndian.Uint64(word[:])
	if v.Type.Kind == types.Pointer {
		return pointerBits(v.Type, stored)
	}
	return Wrap(v.Type.Kind, stored)
}

// Int returns a scalar converted to long.
func (v Value) Int() int64 { return int64(Converter(v.Type.Kind, types.Long)(v.Bits())) }

// Float returns a scalar converted to double.
func (v Value) Float() float64 { return ToFloat(v.Type.Kind, v.Bits()) }

// IsTrue reports whether a scalar or pointer differs from zero.
func (v Value) IsTrue() bool { return IsTrue(v.Type.Kind, v.Bits()) }

// State returns the worst state of any byte of v, padding aside.
func (v Value) State() State {
	worst := Known
	switch {
	case !anySet(v.Unset) && !anySet(v.Unknown):
		worst = unknownUnless(v.Type.Kind != types.Pointer || v.Bits() != UnknownPointer)
	case v.Type.Kind == types.Vector || v.Type.IsAggregate():
		for i := 0; i < v.Len() && worst < Unset; i++ {
			worst = max(worst, v.At(i).State())
		}
	case anySet(v.Unset):
		worst = Unset
	default:
		worst = Unknown
	}
	return worst
}

func anySet(mask []byte) bool { return slices.ContainsFunc(mask, func(b byte) bool { return b != 0 }) }

// Len returns the number of lanes, elements or fields, and 0 for any other value.
func (v Value) Len() int {
	if v.Type.Record != nil {
		return len(v.Type.Record.Fields)
	}
	return max(v.Type.Len, 0)
}

// At returns lane, element or field i.
func (v Value) At(i int) Value {
	t, offset := Part(v.Type, i)
	return v.Slice(offset, t)
}

// Part returns the type and byte offset of lane, element or field i of t.
func Part(t *types.Type, i int) (*types.Type, int) {
	if t.Record != nil {
		return t.Record.Fields[i].Type, t.Record.Fields[i].Offset
	}
	return t.Elem, i * t.Elem.Size()
}

// Lane returns lane i of a vector, which is unset if there is none. A scalar stands for every lane.
func (v Value) Lane(i int) Value {
	switch {
	case v.Type.Kind != types.Vector:
		return v
	case i >= v.Type.Len:
		return Missing(v.Type.Elem, Unset)
	}
	return v.At(i)
}

// Slice returns the value of type t that starts at a byte offset in v.
func (v Value) Slice(offset int, t *types.Type) Value {
	end := offset + t.Size()
	part := Value{Type: t, Bytes: v.Bytes[offset:end:end]}
	if v.Unset != nil {
		part.Unset = v.Unset[offset:end:end]
	}
	if v.Unknown != nil {
		part.Unknown = v.Unknown[offset:end:end]
	}
	return part
}

// Clone returns a copy of v that shares nothing with it.
func (v Value) Clone() Value {
	return Value{v.Type, slices.Clone(v.Bytes), slices.Clone(v.Unset), slices.Clone(v.Unknown)}
}

// Put copies part, with its states, to a byte offset in v.
func (v *Value) Put(offset int, part Value) {
	copy(v.Bytes[offset:], part.Bytes)
	put := func(mask *[]byte, from []byte) {
		if from != nil {
			copy(v.mask(mask)[offset:], from)
		} else if *mask != nil {
			clear((*mask)[offset : offset+len(part.Bytes)])
		}
	}
	put(&v.Unset, part.Unset)
	put(&v.Unknown, part.Unknown)
}

// Mark adds a state to size bytes of v.
func (v *Value) Mark(offset, size int, state State) {
	if state == Known {
		return
	}
	mask := &v.Unset
	if state == Unknown {
		mask = &v.Unknown
	}
	marked := v.mask(mask)[offset : offset+size]
	for i := range marked {
		marked[i] = 1
	}
}

func (v *Value) mask(mask *[]byte) []byte {
	if *mask == nil {
		*mask = make([]byte, len(v.Bytes))
	}
	return *mask
}

// Build returns the scalar or vector of type t whose lanes lane gives.
func Build(t *types.Type, lane func(i int) (bits uint64, state State)) Value {
	v, size := Zero(t), t.Lane().Size()
	for i := range t.Lanes() {
		bits, state := lane(i)
		PutBits(v.Bytes[i*size:(i+1)*size], storedBits(t, bits))
		v.Mark(i*size, size, state)
	}
	return v
}

package value

import "github.com/cldbg/cldbg/clc/types"

// Pointer is a pointer as an object and an offset: the device's addresses are
// never known. The null pointer is zero, and one that was made from an integer has Object 0.
type Pointer struct {
	Object int
	Offset int64 // in bytes; may lie outside the object
}

// How many low bits of a packed pointer hold the offset, in 8 bytes and in 4.
const (
	OffsetBits       = 44
	NarrowOffsetBits = 19
)

// MaxObject is the greatest number that an object can have.
const MaxObject = 1<<(64-OffsetBits) - 1

// In 4 bytes, the object numbers below NarrowObjects stand for themselves. The
// rest stand for those up to MaxObject, which an evaluation gives to its temporaries.
const (
	NarrowObjects   = maxNarrowObject - 255
	maxNarrowObject = 1<<(32-NarrowOffsetBits) - 1
)

// The bits of a pointer that is not null, and whose object and offset are unknown or do not fit.
const (
	UnknownPointer       = 1 << (OffsetBits - 1)
	UnknownNarrowPointer = 1 << (NarrowOffsetBits - 1)
)

// DecodePointer reads a pointer's 8 bytes.
func DecodePointer(bits uint64) Pointer {
	return Pointer{Object: int(bits >> OffsetBits), Offset: signExtend(bits, OffsetBits)}
}

func signExtend(bits uint64, width int) int64 { return int64(bits<<(64-width)) >> (64 - width) }

// Bits is the inverse of DecodePointer.
func (p Pointer) Bits() uint64 {
	return uint64(p.Object)<<OffsetBits | uint64(p.Offset)&(1<<OffsetBits-1)
}

// Add returns p moved by a number of bytes.
func (p Pointer) Add(bytes int64) Pointer { return Pointer{p.Object, p.Offset + bytes} }

// Fits reports whether Bits can hold p's offset.
func (p Pointer) Fits() bool { return DecodePointer(p.Bits()) == p }

// Pointer returns the value of a pointer.
func (v Value) Pointer() Pointer { return DecodePointer(v.Bits()) }

// Address returns a pointer as the ulong that the device holds. That of an object is unknown.
func (v Value) Address() Value {
	if v.State() == Known && !v.IsTrue() {
		return FromBits(types.Scalar(types.ULong), v.Type.Format().Null)
	}
	return v.Convert(types.Scalar(types.ULong))
}

// pointerBits returns the bits of the pointer of type t whose bytes are stored.
func pointerBits(t *types.Type, stored uint64) uint64 {
	switch format := t.Format(); {
	case stored == format.Null: // in a union or an input, whose bytes are the device's own
		return 0
	case format.Size < types.PointerSize:
		return widen(stored)
	}
	return stored
}

// storedBits returns what the bytes of a scalar or pointer of type t hold.
func storedBits(t *types.Type, bits uint64) uint64 {
	if t.Kind == types.Pointer && t.Size() < types.PointerSize {
		return narrow(bits)
	}
	return bits
}

// narrow packs a pointer's bits into 4 bytes, as cldbg_narrow does on the device.
func narrow(bits uint64) uint64 {
	p := DecodePointer(bits)
	packed := uint64(p.Object&maxNarrowObject)<<NarrowOffsetBits | uint64(p.Offset)&(1<<NarrowOffsetBits-1)
	if widen(packed) != bits {
		return UnknownNarrowPointer
	}
	return packed
}

func widen(packed uint64) uint64 {
	if packed == UnknownNarrowPointer {
		return UnknownPointer
	}
	p := Pointer{Object: int(packed >> NarrowOffsetBits), Offset: signExtend(packed, NarrowOffsetBits)}
	if p.Object >= NarrowObjects {
		p.Object += MaxObject - maxNarrowObject
	}
	return p.Bits()
}

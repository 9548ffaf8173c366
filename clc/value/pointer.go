package value

// Pointer is a pointer as an object and an offset: the device's addresses are
// never known. The null pointer is zero, and a pointer into no known object has Object 0.
type Pointer struct {
	Object int
	Offset int64 // in bytes; may lie outside the object
}

// OffsetBits is how many low bits of a packed pointer hold the offset.
const OffsetBits = 44

// MaxObject is the greatest number that an object can have.
const MaxObject = 1<<(64-OffsetBits) - 1

// DecodePointer reads a pointer's 8 bytes.
func DecodePointer(bits uint64) Pointer {
	return Pointer{Object: int(bits >> OffsetBits), Offset: int64(bits<<(64-OffsetBits)) >> (64 - OffsetBits)}
}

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

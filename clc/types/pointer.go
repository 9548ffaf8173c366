package types

// PointerSize is the size of the widest pointer, of size_t and of a handle: devices have 64-bit addresses.
const PointerSize = 8

// PointerFormat is how a device holds a pointer into one address space.
type PointerFormat struct {
	Size  int    // 4 or 8
	Wraps bool   // arithmetic on it is modulo 2³², whatever its size
	Null  uint64 // the null pointer as an integer; where that is not 0, an object can lie at address 0
}

// IsFlat reports whether such pointers are plain 64-bit addresses, rather than small offsets into a space of their own.
func (f PointerFormat) IsFlat() bool { return f == flat }

var flat = PointerFormat{Size: PointerSize}

// PointerFormats holds a device's format for each Space. Nil means that all are flat.
type PointerFormats [Generic + 1]PointerFormat

// In returns the format of a pointer into a space.
func (f *PointerFormats) In(space Space) PointerFormat {
	if f == nil {
		return flat
	}
	return f[space]
}

// PointerTo returns the type of the device's pointer to elem.
func (f *PointerFormats) PointerTo(elem *Type) *Type {
	return &Type{Kind: Pointer, Elem: elem, formats: f}
}

// PointerTo returns the type of a flat pointer to elem, which serves where the device's layout does not matter.
func PointerTo(elem *Type) *Type { return &Type{Kind: Pointer, Elem: elem} }

// Retargeted returns the type of a pointer to elem on the same device as the pointer t.
func (t *Type) Retargeted(elem *Type) *Type { return t.formats.PointerTo(elem) }

// Format returns how the device holds the pointer t.
func (t *Type) Format() PointerFormat { return t.formats.In(t.Elem.Space) }

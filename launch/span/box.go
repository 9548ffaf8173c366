package span

// Box is the bytes that a transfer or an image covers: Slices of Rows of Width bytes each.
// They are numbered from 0 in that order, so byte i of a copy's source goes to byte i of its target.
type Box struct {
	Offset     uint64 `json:"offset,omitempty"`
	Width      uint64 `json:"width"`
	Rows       uint64 `json:"rows"`
	Slices     uint64 `json:"slices"`
	RowPitch   uint64 `json:"row_pitch,omitempty"`
	SlicePitch uint64 `json:"slice_pitch,omitempty"`
}

// Line returns the box of size bytes from an offset on.
func Line(offset, size uint64) Box { return Box{Offset: offset, Width: size, Rows: 1, Slices: 1} }

// Rect returns the box of OpenCL's rectangular transfers. Both x are in bytes, and a zero pitch means no gap.
func Rect(origin, region [3]uint64, rowPitch, slicePitch uint64) Box {
	if rowPitch == 0 {
		rowPitch = region[0]
	}
	if slicePitch == 0 {
		slicePitch = region[1] * rowPitch
	}
	b := Box{origin[0] + origin[1]*rowPitch + origin[2]*slicePitch, region[0], region[1], region[2], rowPitch, slicePitch}
	if b.Hull().Len() == b.Len() {
		return Line(b.Offset, b.Len())
	}
	return b
}

// Len returns the number of bytes.
func (b Box) Len() uint64 { return b.Width * b.Rows * b.Slices }

// At returns the offset of byte i.
func (b Box) At(i uint64) uint64 {
	row := i / b.Width
	return b.Offset + row/b.Rows*b.SlicePitch + row%b.Rows*b.RowPitch + i%b.Width
}

// Hull returns the smallest span that holds the box.
func (b Box) Hull() Span {
	if b.Len() == 0 {
		return Span{b.Offset, b.Offset}
	}
	return Span{b.Offset, b.At(b.Len()-1) + 1}
}

// Set returns the offsets of all its bytes.
func (b Box) Set() Set { return b.Place(Of(0, b.Len())) }

// Place returns the offsets of the bytes with some numbers.
func (b Box) Place(numbers Set) Set {
	var parts []Span
	for _, s := range numbers.Intersect(Of(0, b.Len())) {
		for i := s.Start; i < s.End; {
			n := min(b.Width-i%b.Width, s.End-i)
			parts = append(parts, Span{b.At(i), b.At(i) + n})
			i += n
		}
	}
	return Gather(parts)
}

// Numbers is the inverse of Place. It leaves out the offsets that are not in the box.
func (b Box) Numbers(offsets Set) (numbers Set) {
	for first := uint64(0); first < b.Len() && len(offsets) > 0; first += b.Width {
		for _, s := range offsets.Intersect(Of(b.At(first), b.Width)).Moved(b.At(first), first) {
			numbers = numbers.Append(s)
		}
	}
	return numbers
}

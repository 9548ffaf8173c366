package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/types"
)

const maxHeader = 1 << 20

// Array is the contents of a .npy file, in C order and little-endian.
type Array struct {
	Shape []uint64
	Data  []byte
	dtype dtype
}

// Is reports whether data starts as a .npy file does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Decode reads a .npy file. The array takes over data.
func Decode(data []byte) (*Array, error) {
	text, body, err := split(data)
	if err != nil {
		return nil, err
	}
	header, err := parseHeader(text)
	if err != nil {
		return nil, err
	}
	a := &Array{Data: body}
	if a.dtype, err = parseDescr(header["descr"]); err != nil {
		return nil, err
	}
	var count uint64
	if a.Shape, count, err = parseShape(header["shape"]); err != nil {
		return nil, err
	}
	if count == 0 || len(a.dtype.scalars) == 0 {
		return nil, errors.New("the array is empty")
	}
	if len(body)%a.dtype.size != 0 || uint64(len(body)/a.dtype.size) != count {
		return nil, fmt.Errorf("the file has %d bytes of data, but its header promises %d elements of %d bytes", len(body), count, a.dtype.size)
	}
	a.swapBytes()
	if header["fortran_order"] == true {
		a.transpose()
	}
	return a, nil
}

func split(data []byte) (header string, body []byte, err error) {
	if !Is(data) || len(data) < len(magic)+6 {
		return "", nil, errors.New("this is not a .npy file")
	}
	version, rest := data[len(magic)], data[len(magic)+2:]
	var size uint32
	switch version {
	case 1:
		size, rest = uint32(binary.LittleEndian.Uint16(rest)), rest[2:]
	case 2, 3:
		size, rest = binary.LittleEndian.Uint32(rest), rest[4:]
	default:
		return "", nil, fmt.Errorf(".npy version %d is unknown", version)
	}
	if size > maxHeader || int(size) > len(rest) {
		return "", nil, errHeader
	}
	return string(rest[:size]), rest[size:], nil
}

func (a *Array) swapBytes() {
	for _, s := range a.dtype.scalars {
		for at := s.offset; s.big && at < len(a.Data); at += a.dtype.size {
			slices.Reverse(a.Data[at : at+s.kind.Size()])
		}
	}
}

// transpose turns Fortran order, where the first axis is fastest, into C order.
func (a *Array) transpose() {
	size := uint64(a.dtype.size)
	ordered := make([]byte, len(a.Data))
	for from := range uint64(len(a.Data)) / size {
		to, rest := uint64(0), from
		for _, extent := range a.Shape {
			to, rest = to*extent+rest%extent, rest/extent
		}
		copy(ordered[to*size:], a.Data[from*size:(from+1)*size])
	}
	a.Data = ordered
}

// Kind returns the kind of the elements, or Void if they are not single numbers.
func (a *Array) Kind() types.Kind {
	if s := a.dtype.scalars; len(s) == 1 && s[0].kind.Size() == a.dtype.size {
		return s[0].kind
	}
	return types.Void
}

// As returns the array as elements of type t.
func (a *Array) As(t *types.Type) ([]byte, error) {
	if t.Kind == types.Vector && t.Len == 3 && len(a.Shape) > 1 && a.Shape[len(a.Shape)-1] == 4 {
		t = types.VectorOf(t.Elem.Kind, 4) // the file has the padding too
	}
	if t.Record != nil && a.Kind() == types.UChar && len(a.Data)%t.Size() == 0 {
		return a.Data, nil
	}
	target, err := layoutOf(t)
	if err != nil {
		return nil, err
	}
	from, to := a.dtype.scalars, target.scalars
	count := len(a.Data) / a.dtype.size * len(from)
	for i := 0; i < count && i < len(from)*len(to); i++ {
		have, want := from[i%len(from)].kind, to[i%len(to)].kind
		if have != want && (have != types.Bool || want.Size() != 1) {
			return nil, fmt.Errorf("the file holds %s where %s needs %s", name(have), t, name(want))
		}
	}
	if len(to) == 0 || count%len(to) != 0 {
		return nil, fmt.Errorf("the file's %d numbers are not a whole number of %s, which has %d", count, t, len(to))
	}
	if a.dtype.dense() && target.dense() {
		return a.Data, nil
	}
	data := make([]byte, count/len(to)*target.size)
	for i := range count {
		size := to[i%len(to)].kind.Size()
		copy(data[target.offset(i):][:size], a.Data[a.dtype.offset(i):])
	}
	return data, nil
}

// offset returns where scalar i of an array of such elements lies.
func (d dtype) offset(i int) int {
	return i/len(d.scalars)*d.size + d.scalars[i%len(d.scalars)].offset
}

// dense reports whether the element has no padding.
func (d dtype) dense() bool {
	used := 0
	for _, s := range d.scalars {
		used += s.kind.Size()
	}
	return used == d.size
}

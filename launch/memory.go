package launch

import (
	"bytes"
	"io"
	"math/bits"

	"github.com/cldbg/cldbg/launch/span"
)

// Memory is an allocation's contents before the launch: Data, or Fill repeated, or else what ReadAt
// computes, so that a large input is held only by the device. Fill's length is a power of two up to 128 that divides Size.
type Memory struct {
	Size          uint64
	Data, Fill    []byte
	Uninitialized bool     // the contents are zeros that the kernel must not rely on
	Unwritten     span.Set // the bytes that the program never wrote, whatever they hold

	// Keep, if set, says that Data is only lent. It returns the same bytes for good. See Recording.Keep.
	Keep func() []byte

	elemSize uint64
	compute  func(dst []byte, first uint64) // stores whole elements, from an index on
}

// Checksums are those of an argument's whole Memory, as a program's launch found it and, if it may write there, as it left it.
type Checksums struct{ Before, After string }

// Computed reports whether only ReadAt gives the contents.
func (m *Memory) Computed() bool { return m.compute != nil }

// ReadAt implements io.ReaderAt.
func (m *Memory) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 || uint64(offset) > m.Size {
		return 0, io.EOF
	}
	from := uint64(offset)
	part := p[:min(uint64(len(p)), m.Size-from)]
	switch {
	case m.Fill != nil:
		cycle(part, m.Fill, from)
	case m.compute == nil:
		copy(part, m.Data[from:])
	case from%m.elemSize == 0 && uint64(len(part))%m.elemSize == 0:
		m.compute(part, from/m.elemSize)
	default:
		whole := make([]byte, roundUp(from%m.elemSize+uint64(len(part)), m.elemSize))
		m.compute(whole, from/m.elemSize)
		copy(part, whole[from%m.elemSize:])
	}
	if len(part) < len(p) {
		return len(part), io.EOF
	}
	return len(part), nil
}

func (m *Memory) bytes() []byte { return Arg{Memory: m, Size: m.Size}.Bytes() }

// cycle fills dst with what an endless repetition of unit has from an offset on.
func cycle(dst, unit []byte, offset uint64) {
	phase := offset % uint64(len(unit))
	done := copy(dst, unit[phase:])
	done += copy(dst[done:], unit[:phase])
	for done < len(dst) {
		done += copy(dst[done:], dst[:done])
	}
}

// maxHeld is the size up to which computed contents are kept, since the debugger reads them again and again.
const maxHeld = 1 << 20

func computedMemory(size, elemSize uint64, compute func(dst []byte, first uint64)) *Memory {
	if size > maxHeld {
		return &Memory{Size: size, elemSize: elemSize, compute: compute}
	}
	data := make([]byte, size)
	compute(data, 0)
	return dataMemory(data)
}

func dataMemory(data []byte) *Memory { return &Memory{Size: uint64(len(data)), Data: data} }

func zeroMemory(size uint64) *Memory { return &Memory{Size: size, Fill: []byte{0}} }

// repeat returns size bytes of unit after unit, as a Fill if it can be one.
func repeat(unit []byte, size uint64) (*Memory, error) {
	n := uint64(len(unit))
	switch {
	case n >= size:
		return dataMemory(unit[:size]), nil
	case isZero(unit):
		return zeroMemory(size), nil
	case isFill(n, size):
		return &Memory{Size: size, Fill: unit}, nil
	case size > MaxComputed:
		return nil, errTooMuchData
	}
	return computedMemory(size, 1, func(dst []byte, first uint64) { cycle(dst, unit, first) }), nil
}

// isFill reports whether clEnqueueFillBuffer takes a pattern of n bytes for this size.
func isFill(n, size uint64) bool { return bits.OnesCount64(n) == 1 && n <= 128 && size%n == 0 }

func isZero(data []byte) bool { return bytes.Count(data, []byte{0}) == len(data) }

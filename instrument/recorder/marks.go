package recorder

import (
	"math/bits"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

// Marks is some cells of the buffer or image that the span of Writers lies in, such as its wrong elements.
type Marks struct {
	CellSize int64    // in an image each pixel is one byte
	Cells    []uint32 // a bit for each, from the start of the span's object
	At       diag.Pos // if valid, only the stores here count

	outAt int
}

// Alone reports whether a run's output shows that just one store in the source wrote marked cells.
func (m *Marks) Alone(out record.Reader) (bool, error) {
	words, err := out.Words(m.outAt, 2)
	return err == nil && words.At(0) == ^words.At(1), err
}

// attach gives the probes the marks, of which there may be none. The span begins at an offset in its object.
func (m *Marks) attach(r *lower.Runtime, offset int64) {
	m.outAt = r.Output("MARKED", 2)
	r.Setting("SPAN_OFFSET", func(record.Settings) uint64 { return uint64(offset) })
	r.Setting("CELL_SIZE", func(record.Settings) uint64 { return uint64(m.CellSize) })
	r.Setting("CELL_SHIFT", func(record.Settings) uint64 { return uint64(bits.TrailingZeros64(uint64(m.CellSize))) })
	r.List = func(record.Settings) []uint64 {
		list := make([]uint64, (len(m.Cells)+1)/2)
		for i, word := range m.Cells {
			list[i/2] |= uint64(word) << (i % 2 * 32)
		}
		return list
	}
	r.Include(source("marks"), "")
}

// counts returns 1 if the stores at a position are to be held against the marks, and else 0.
func (m *Marks) counts(pos diag.Pos) uint64 {
	if m.Cells != nil && (!m.At.IsValid() || m.At == pos) {
		return 1
	}
	return 0
}

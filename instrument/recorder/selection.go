package recorder

import (
	"math/bits"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

// Selection is some cells of the buffer or image that the span of Writers lies in, such as its wrong elements.
type Selection struct {
	CellSize int64    // in an image each pixel is one byte
	Cells    []uint32 // a bit for each, from the start of the span's object
	At       diag.Pos // if valid, only the stores here count

	outAt int
}

// Alone reports whether a run's output shows that just one store in the source wrote selected cells.
func (s *Selection) Alone(out record.Reader) (bool, error) {
	words, err := out.Words(s.outAt, 2)
	return err == nil && words.At(0) == ^words.At(1), err
}

// attach gives the probes the selection, which may be empty. The span begins at an offset in its object.
func (s *Selection) attach(r *lower.Runtime, offset int64) {
	s.outAt = r.Output("SELECTED", 2)
	r.Setting("SPAN_OFFSET", func(record.Settings) uint64 { return uint64(offset) })
	r.Setting("CELL_SIZE", func(record.Settings) uint64 { return uint64(s.CellSize) })
	r.Setting("CELL_SHIFT", func(record.Settings) uint64 { return uint64(bits.TrailingZeros64(uint64(s.CellSize))) })
	r.List = func(record.Settings) []uint64 {
		list := make([]uint64, (len(s.Cells)+1)/2)
		for i, word := range s.Cells {
			list[i/2] |= uint64(word) << (i % 2 * 32)
		}
		return list
	}
	r.Include(source("selection"), "")
}

// counts returns 1 if the stores at a position are to be held against the selection, and else 0.
func (s *Selection) counts(pos diag.Pos) uint64 {
	if s.Cells != nil && (!s.At.IsValid() || s.At == pos) {
		return 1
	}
	return 0
}

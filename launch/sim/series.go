package sim

import (
	"encoding/binary"
	"math"
	"strings"
	"sync"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

// Series is the values of a range, made when they are asked for. Like Oclgrind it adds
// the step again and again, rounding each time, so it keeps marks to start from.
type Series struct {
	kind types.Kind
	step uint64

	mu    sync.Mutex
	marks []uint64 // the value at each multiple of markGap that has been reached
}

const markGap = 4096

// parseRange reads range=START:STEP:END, which must give count values.
func (a Arg) parseRange(k types.Kind, count uint64) (*Series, error) {
	words := strings.Split(a.series, ":")
	if len(words) != 3 {
		return nil, diag.Errorf(a.Pos, "expected range=START:STEP:END")
	}
	var bounds [3]uint64
	for i, word := range words {
		var err error
		if bounds[i], err = a.parse(word, k); err != nil {
			return nil, diag.Errorf(a.Pos, "range: %v", err)
		}
	}
	next, step, end := bounds[0], bounds[1], bounds[2]
	steps := float64(int64(end-next)) / float64(int64(step))
	if k.IsFloat() {
		steps = (value.ToFloat(k, end) - value.ToFloat(k, next)) / value.ToFloat(k, step)
	}
	if off := math.Abs(steps + 1 - float64(count)); math.IsNaN(off) || off > 1e-6*float64(count) && k.IsFloat() || off > 0 && !k.IsFloat() {
		return nil, diag.Errorf(a.Pos, "range=%s does not give the %d values of type %s that size=%d takes", a.series, count, k, a.Size)
	}
	return &Series{kind: k, step: step, marks: []uint64{next}}, nil
}

// Fill stores in dst the values from the index first on. It is safe for concurrent use.
func (s *Series) Fill(dst []byte, first uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	size, mark := uint64(s.kind.Size()), min(first/markGap, uint64(len(s.marks)-1))
	index, next := mark*markGap, s.marks[mark]
	passed := make([]byte, min(first-index, markGap)*size)
	for len(dst) > 0 {
		part := dst[:min(uint64(len(dst)), (markGap-index%markGap)*size)]
		if index < first {
			part = passed[:min(first-index, markGap)*size]
		} else {
			dst = dst[len(part):]
		}
		index, next = index+uint64(len(part))/size, s.run(part, next)
		if index == uint64(len(s.marks))*markGap {
			s.marks = append(s.marks, next)
		}
	}
}

// run fills dst, starting with next, and returns the value after. The usual kinds have their own loops, as a buffer may hold millions.
func (s *Series) run(dst []byte, next uint64) uint64 {
	switch k, step := s.kind, s.step; {
	case k == types.Float:
		x, dx := math.Float32frombits(uint32(next)), math.Float32frombits(uint32(step))
		for ; len(dst) >= 4; dst, x = dst[4:], x+dx {
			binary.LittleEndian.PutUint32(dst, math.Float32bits(x))
		}
		next = uint64(math.Float32bits(x))
	case k == types.Int || k == types.UInt:
		for ; len(dst) >= 4; dst, next = dst[4:], next+step {
			binary.LittleEndian.PutUint32(dst, uint32(next))
		}
	case k.IsFloat():
		for width := k.Size(); len(dst) > 0; dst = dst[width:] {
			value.PutBits(dst[:width], next)
			next = value.FloatBits(k, value.ToFloat(k, next)+value.ToFloat(k, step))
		}
	default:
		for width := k.Size(); len(dst) > 0; dst, next = dst[width:], next+step {
			value.PutBits(dst[:width], next)
		}
	}
	return next
}

package sim

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

// Repeats reports whether Contents gives one element that fills the argument.
func (a Arg) Repeats() bool { return a.fill != "" || a.NoInit }

// Contents returns the argument's bytes, with values of kind k. Its errors are *diag.Error.
func (a Arg) Contents(k types.Kind) ([]byte, error) {
	size := uint64(k.Size())
	if a.Size%size != 0 {
		return nil, diag.Errorf(a.Pos, "size=%d is not a whole number of %s", a.Size, k)
	}
	s := a.values
	if !a.Repeats() && a.series == "" {
		return a.list(k, a.Size/size)
	}
	if s.atValue() {
		return nil, diag.Errorf(s.pos, "values follow a header that has fill, range or noinit")
	}
	var bits uint64
	var err error
	if a.series != "" {
		return a.count(k, a.Size/size)
	} else if !a.NoInit {
		if bits, err = a.parse(a.fill, k); err != nil {
			return nil, diag.Errorf(a.Pos, "fill: %v", err)
		}
	}
	return appendBits(nil, bits, k), nil
}

func (a Arg) list(k types.Kind, count uint64) ([]byte, error) {
	var data []byte
	s, found := a.values, uint64(0)
	for ; s.atValue(); found++ {
		bits, err := a.parse(s.next(), k)
		if err != nil {
			return nil, diag.Errorf(s.pos, "%v", err)
		}
		if found < count {
			data = appendBits(data, bits, k)
		}
	}
	if found != count {
		return nil, diag.Errorf(a.Pos, "size=%d takes %d values of type %s, but %d follow", a.Size, count, k, found)
	}
	return data, nil
}

// count expands range=START:STEP:END. Like Oclgrind it adds STEP again and again, rounding each time.
func (a Arg) count(k types.Kind, count uint64) ([]byte, error) {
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
	return series(k, next, step, a.Size), nil
}

// series fills size bytes with values of kind k. The usual widths have their own loops, as a buffer may hold millions.
func series(k types.Kind, next, step, size uint64) []byte {
	data := make([]byte, size)
	switch {
	case k == types.Float:
		x, dx := math.Float32frombits(uint32(next)), math.Float32frombits(uint32(step))
		for rest := data; len(rest) >= 4; rest, x = rest[4:], x+dx {
			binary.LittleEndian.PutUint32(rest, math.Float32bits(x))
		}
	case k == types.Int || k == types.UInt:
		for rest := data; len(rest) >= 4; rest, next = rest[4:], next+step {
			binary.LittleEndian.PutUint32(rest, uint32(next))
		}
	case k.IsFloat():
		for width, rest := k.Size(), data; len(rest) > 0; rest = rest[width:] {
			value.PutBits(rest[:width], next)
			next = value.FloatBits(k, value.ToFloat(k, next)+value.ToFloat(k, step))
		}
	default:
		for width, rest := k.Size(), data; len(rest) > 0; rest, next = rest[width:], next+step {
			value.PutBits(rest[:width], next)
		}
	}
	return data
}

// parse returns a value's bits; an integer's are extended to 64.
func (a Arg) parse(word string, k types.Kind) (uint64, error) {
	if k.IsFloat() {
		if v, err := strconv.ParseFloat(word, max(8*k.Size(), 32)); err == nil {
			return value.FloatBits(k, v), nil
		}
	} else if bits, ok := a.parseInteger(word, k); ok {
		return bits, nil
	}
	return 0, fmt.Errorf("%.40q is not a value of type %s", word, k)
}

// parseInteger lets a negative value wrap in an unsigned type, as C++ streams do.
func (a Arg) parseInteger(word string, k types.Kind) (uint64, bool) {
	digits, negative := strings.CutPrefix(strings.TrimPrefix(word, "+"), "-")
	base, width := 10, 8*k.Size()
	if a.Hex {
		base, digits = 16, strings.TrimPrefix(strings.ToLower(digits), "0x")
	}
	n, err := strconv.ParseUint(digits, base, width)
	bounded := k.IsSigned() && !a.Hex
	if negative {
		return -n, err == nil && (!bounded || n <= 1<<(width-1))
	}
	return n, err == nil && (!bounded || n < 1<<(width-1))
}

func appendBits(data []byte, bits uint64, k types.Kind) []byte {
	return binary.LittleEndian.AppendUint64(data, bits)[:len(data)+k.Size()]
}

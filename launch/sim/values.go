package sim

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

// Repeats reports whether Contents gives one element that fills the argument.
func (a Arg) Repeats() bool { return a.fill != "" || a.NoInit }

// Contents returns the argument's bytes, with values of kind k: for a range a Series, and otherwise data. Its errors are *diag.Error.
func (a Arg) Contents(k types.Kind) (data []byte, series *Series, err error) {
	size, s := uint64(k.Size()), a.values
	var bits uint64
	switch {
	case a.Size%size != 0:
		return nil, nil, diag.Errorf(a.Pos, "size=%d is not a whole number of %s", a.Size, k)
	case !a.Repeats() && a.series == "":
		data, err = a.list(k, a.Size/size)
		return data, nil, err
	case s.atValue():
		return nil, nil, diag.Errorf(s.pos, "values follow a header that has fill, range or noinit")
	case a.series != "":
		series, err = a.parseRange(k, a.Size/size)
		return nil, series, err
	case !a.NoInit:
		if bits, err = a.parse(a.fill, k); err != nil {
			return nil, nil, diag.Errorf(a.Pos, "fill: %v", err)
		}
	}
	return appendBits(nil, bits, k), nil, nil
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

package piglit

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/x448/float16"
)

// element is a scalar or vector type. It shares no code with cldbg's own values, which are under test.
type element struct {
	size, lanes   int // size is one lane's
	float, signed bool
}

func newElement(scalar string, lanes int) (element, error) {
	e := element{lanes: lanes, signed: !strings.HasPrefix(scalar, "u")}
	e.size = map[string]int{"char": 1, "short": 2, "int": 4, "long": 8}[strings.TrimPrefix(scalar, "u")]
	if e.size == 0 {
		e.size, e.float = map[string]int{"half": 2, "float": 4, "double": 8}[scalar], true
	}
	if e.size == 0 || lanes < 1 || lanes > 16 {
		return e, fmt.Errorf("unknown type %s with %d lanes", scalar, lanes)
	}
	return e, nil
}

// stride returns the lanes that an element takes in memory.
func (e element) stride() int {
	if e.lanes == 3 {
		return 4
	}
	return e.lanes
}

// encode returns length elements, repeating words as needed.
func (e element) encode(words []string, length int) ([]byte, error) {
	var data []byte
	for i := range length * e.lanes {
		bits, err := e.parse(words[i%len(words)])
		if err != nil {
			return nil, err
		}
		data = append(data, binary.LittleEndian.AppendUint64(nil, bits)[:e.size]...)
		if e.lanes == 3 && i%3 == 2 {
			data = append(data, make([]byte, e.size)...)
		}
	}
	return data, nil
}

func (e element) parse(word string) (uint64, error) {
	digits := strings.ToLower(strings.TrimLeft(word, "+-"))
	if !e.float {
		bits, err := strconv.ParseUint(digits, 0, 64)
		if word[0] == '-' {
			bits = -bits
		}
		return bits, err
	}
	if strings.HasPrefix(digits, "0x") && !strings.Contains(digits, "p") {
		digits += "p0"
	}
	x, err := strconv.ParseFloat(digits, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, err
	}
	if word[0] == '-' {
		x = -x
	}
	switch e.size {
	case 2:
		return uint64(float16.Fromfloat32(float32(x)).Bits()), nil
	case 4:
		return uint64(math.Float32bits(float32(x))), nil
	}
	return math.Float64bits(x), nil
}

// bits reads the lane that data starts with.
func (e element) bits(data []byte) uint64 {
	var word [8]byte
	copy(word[:], data[:e.size])
	return binary.LittleEndian.Uint64(word[:])
}

func (e element) toFloat(bits uint64) float64 {
	switch e.size {
	case 2:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (e element) isNaN(bits uint64) bool { return e.float && math.IsNaN(e.toFloat(bits)) }

// rank maps values to integers in the same order, with neighbours one apart.
func (e element) rank(bits uint64) uint64 {
	sign := uint64(1) << (8*e.size - 1)
	switch {
	case e.float && bits&sign != 0:
		return sign - bits&^sign
	case e.signed:
		return bits ^ sign
	}
	return bits
}

// bitForBit is the tolerance that even tells 0 from -0.
const bitForBit = -1

func (e element) compare(got, want []byte, tolerance float64, inULPs bool) error {
	if len(got) != len(want) {
		return fmt.Errorf("%d bytes, want %d", len(got), len(want))
	}
	for lane := range len(want) / e.size {
		x, y := e.bits(got[lane*e.size:]), e.bits(want[lane*e.size:])
		if x == y || lane%e.stride() >= e.lanes || e.isNaN(x) && e.isNaN(y) {
			continue
		}
		distance := float64(max(e.rank(x), e.rank(y)) - min(e.rank(x), e.rank(y)))
		if e.float && !inULPs {
			distance = math.Abs(e.toFloat(x) - e.toFloat(y))
		}
		if e.isNaN(x) || e.isNaN(y) || distance > tolerance {
			return fmt.Errorf("lane %d is %#x, want %#x", lane, x, y)
		}
	}
	return nil
}

package value

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
)

// scalar prints anything that has no parts.
func (f Format) scalar(v Value) string {
	if state := v.State(); state != Known {
		return state.String()
	}
	k, x := v.Type.Kind, v.Bits()
	switch {
	case !v.Type.IsNumeric():
		return f.reference(v)
	case f.Letter != 0:
		return lettered(f.Letter, k, x)
	case v.Type.Enum != nil:
		return enumerator(v.Type.Enum, int64(x))
	case k == types.Bool && x <= 1:
		return strconv.FormatBool(x == 1)
	case isCharacter(v.Type):
		return lettered('c', k, x)
	}
	return number(k, x)
}

// reference prints a pointer or a handle. No letter applies, since its bits are not the device's.
func (f Format) reference(v Value) string {
	if f.Describe != nil {
		if text := f.Describe(v); text != "" {
			return text
		}
	}
	switch p := v.Pointer(); {
	case v.Type.Kind != types.Pointer:
		return "<" + v.Type.Unqualified().Resolved().String() + ">"
	case p.Object == 0:
		return fmt.Sprintf("%#x", uint64(p.Offset))
	}
	return "<pointer>"
}

func number(k types.Kind, x uint64) string {
	switch {
	case k.IsFloat():
		return floatText(k, x)
	case k.IsSigned():
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatUint(x, 10)
}

// lettered shows the bits of a float in bases 2, 8 and 16, and its whole part in decimal.
func lettered(letter byte, k types.Kind, x uint64) string {
	raw := Wrap(k.Unsigned(), x)
	switch letter {
	case 'x', 'a':
		return fmt.Sprintf("%#x", raw)
	case 'z':
		return fmt.Sprintf("0x%0*x", 2*k.Size(), raw)
	case 'o':
		return fmt.Sprintf("%#o", raw)
	case 't':
		return strconv.FormatUint(raw, 2)
	case 'f':
		return number(k, x)
	}
	if k.IsFloat() {
		whole, inRange := toInteger(types.Long, math.Trunc(ToFloat(k, x)))
		if !inRange {
			return floatText(k, x)
		}
		k, x = types.Long, whole
	}
	switch letter {
	case 'c':
		if k.IsSigned() {
			return fmt.Sprintf("%d '%s'", int8(x), escape(byte(x), '\''))
		}
		return fmt.Sprintf("%d '%s'", byte(x), escape(byte(x), '\''))
	case 'u':
		k = k.Unsigned()
	default:
		k = k.Signed()
	}
	return number(k, Wrap(k, x))
}

// floatText uses the fewest digits that read back the same, and an exponent where C's %g would.
func floatText(k types.Kind, x uint64) string {
	f, sign := ToFloat(k, x), ""
	if x&SignBit(k) != 0 {
		sign = "-"
	}
	mantissa, plainBelow := 52, 1e17
	switch k {
	case types.Half:
		mantissa = 10
	case types.Float:
		mantissa, plainBelow = 23, 1e9
	}
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return fmt.Sprintf("%snan(%#x)", sign, x&(1<<mantissa-1))
	case math.IsInf(f, 0):
		return sign + "inf"
	case size < plainBelow && f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 0, 64)
	}
	f = shortest(k, x)
	if size := math.Abs(f); size < 1e-4 || size >= plainBelow {
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// shortest returns the double with the fewest decimal digits that rounds to x.
func shortest(k types.Kind, x uint64) float64 {
	f := ToFloat(k, x)
	if k == types.Double {
		return f
	}
	for digits := 0; ; digits++ {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'e', digits, 64), 64) // our own text always parses
		if FloatBits(k, short) == x {
			return short
		}
	}
}

// enumerator names n, or the flags in it if every member is a single bit.
func enumerator(enum *types.Enum, n int64) string {
	flags := n > 0
	for _, m := range enum.Members {
		if m.Value == n {
			return m.Name
		}
		flags = flags && bits.OnesCount64(uint64(m.Value)) <= 1
	}
	if !flags {
		return strconv.FormatInt(n, 10)
	}
	var names []string
	for _, m := range enum.Members {
		if n&m.Value != 0 {
			names, n = append(names, m.Name), n&^m.Value
		}
	}
	if n != 0 {
		names = append(names, fmt.Sprintf("unknown: %#x", n))
	}
	return "(" + strings.Join(names, " | ") + ")"
}

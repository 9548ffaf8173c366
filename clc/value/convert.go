package value

import (
	"math"
	"math/big"

	"github.com/x448/float16"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/types"
)

// Wrap cuts bits to the width of kind k, and extends them again.
func Wrap(k types.Kind, bits uint64) uint64 { return widthOf(k).wrap(bits) }

// width is the bits that a kind has, and among them the sign bit of a signed integer.
type width struct{ all, sign uint64 }

func widthOf(k types.Kind) width {
	switch k {
	case types.Char:
		return width{math.MaxUint8, 1 << 7}
	case types.Bool, types.UChar:
		return width{math.MaxUint8, 0}
	case types.Short:
		return width{math.MaxUint16, 1 << 15}
	case types.UShort, types.Half:
		return width{math.MaxUint16, 0}
	case types.Int:
		return width{math.MaxUint32, 1 << 31}
	case types.UInt, types.Float:
		return width{math.MaxUint32, 0}
	}
	return width{math.MaxUint64, 0}
}

// wrap has no branch. Negating the sign bit sets all the bits above it.
func (w width) wrap(bits uint64) uint64 { return bits&w.all | -(bits & w.sign) }

// SignBit returns the mask of the top bit of kind k.
func SignBit(k types.Kind) uint64 { return 1 << (8*k.Size() - 1) }

// IsTrue reports whether a scalar or pointer differs from zero.
func IsTrue(k types.Kind, bits uint64) bool {
	if k.IsFloat() {
		return bits&^SignBit(k) != 0
	}
	return bits != 0
}

// ToFloat returns a scalar as the nearest double.
func ToFloat(k types.Kind, bits uint64) float64 {
	switch k {
	case types.Half:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case types.Float:
		return float64(math.Float32frombits(uint32(bits)))
	case types.Double:
		return math.Float64frombits(bits)
	case types.ULong:
		return float64(bits)
	}
	return float64(int64(bits))
}

// FloatBits returns the float of kind k that is nearest to x.
func FloatBits(k types.Kind, x float64) uint64 {
	switch k {
	case types.Float:
		return uint64(math.Float32bits(float32(x)))
	case types.Half:
		// Rounding to an odd float first keeps the two roundings from adding up.
		near := float32(x)
		bits := math.Float32bits(near)
		if math.Abs(float64(near)) > math.Abs(x) {
			bits--
		}
		if float64(near) != x {
			bits |= 1
		}
		return uint64(float16.Fromfloat32(math.Float32frombits(bits)).Bits())
	}
	return math.Float64bits(x)
}

// ToBig returns an integer of kind k.
func ToBig(k types.Kind, bits uint64) *big.Int {
	if k.IsSigned() {
		return big.NewInt(int64(bits))
	}
	return new(big.Int).SetUint64(bits)
}

// Limits returns the bits of the least and the greatest integer of kind k.
func Limits(k types.Kind) (least, greatest uint64) {
	if k.IsSigned() {
		return -SignBit(k), SignBit(k) - 1
	}
	return 0, Wrap(k, math.MaxUint64)
}

// Saturate returns the integer of kind k that is nearest to n.
func Saturate(k types.Kind, n *big.Int) uint64 {
	switch least, greatest := Limits(k); {
	case n.Cmp(ToBig(k, least)) < 0:
		return least
	case n.Cmp(ToBig(k, greatest)) > 0:
		return greatest
	case n.Sign() < 0:
		return uint64(n.Int64())
	}
	return n.Uint64()
}

// Converter returns the function that casts between two scalar kinds. A float
// that no integer of the kind can hold saturates.
func Converter(from, to types.Kind) func(bits uint64) uint64 {
	switch {
	case from == to:
		return func(x uint64) uint64 { return x }
	case to == types.Bool:
		return func(x uint64) uint64 { return boolBits(IsTrue(from, x)) }
	case from == types.ULong && to == types.Float:
		return func(x uint64) uint64 { return uint64(math.Float32bits(float32(x))) }
	case from.IsInteger() && to == types.Float:
		return longToSingle
	case to.IsFloat():
		return func(x uint64) uint64 { return FloatBits(to, ToFloat(from, x)) }
	case from.IsFloat():
		return func(x uint64) uint64 {
			bits, _ := toInteger(to, math.Trunc(ToFloat(from, x)))
			return bits
		}
	}
	return func(x uint64) uint64 { return Wrap(to, x) }
}

func longToSingle(x uint64) uint64 { return uint64(math.Float32bits(float32(int64(x)))) }

// LanesConverter is Converter for many lanes at once, in place. The commonest casts make no call for a lane.
func LanesConverter(from, to types.Kind) func(lanes []uint64) {
	switch {
	case from.IsInteger() && from != types.ULong && to == types.Float:
		return func(lanes []uint64) { mapInPlace(lanes, longToSingle) }
	case from.IsInteger() && to.IsInteger() && to != types.Bool:
		width := widthOf(to)
		return func(lanes []uint64) { mapInPlace(lanes, func(x uint64) uint64 { return width.wrap(x) }) }
	}
	convert := Converter(from, to)
	return func(lanes []uint64) { mapInPlace(lanes, convert) }
}

func mapInPlace(lanes []uint64, f func(uint64) uint64) {
	for i, x := range lanes {
		lanes[i] = f(x)
	}
}

// toInteger saturates the whole number x, and reports whether it was in range.
func toInteger(k types.Kind, x float64) (uint64, bool) {
	least, greatest := Limits(k)
	switch {
	case math.IsNaN(x):
		return 0, false
	case x < ToFloat(k, least):
		return least, false
	case x >= float64(greatest/2+1)*2:
		return greatest, false
	case x < 0:
		return uint64(int64(x)), true
	}
	return uint64(x), true
}

// ConvertLane converts one lane as the convert_ function c does. It reports
// false where the specification leaves the result to the device.
func ConvertLane(c builtin.Conversion, from types.Kind, x uint64) (uint64, bool) {
	switch to := c.To.Lane().Kind; {
	case to == types.Bool:
	case to.IsFloat():
		return roundFloat(from, to, x, c.Rounding), true
	case from.IsFloat():
		round := [...]func(float64) float64{math.Trunc, math.RoundToEven, math.Trunc, math.Ceil, math.Floor}[c.Rounding]
		bits, inRange := toInteger(to, round(ToFloat(from, x)))
		return bits, inRange || c.Saturate
	case c.Saturate:
		return Saturate(to, ToBig(from, x)), true
	}
	return Converter(from, c.To.Lane().Kind)(x), true
}

// roundFloat takes the nearest float, and its neighbour if that lies on the wrong side.
func roundFloat(from, to types.Kind, x uint64, mode builtin.Rounding) uint64 {
	near, approximate := Converter(from, to)(x), ToFloat(from, x)
	if mode <= builtin.ToNearest || math.IsNaN(approximate) {
		return near
	}
	exact := big.NewFloat(approximate)
	if from.IsInteger() {
		exact = new(big.Float).SetInt(ToBig(from, x))
	}
	excess := big.NewFloat(ToFloat(to, near)).Cmp(exact) * exact.Sign() // of the magnitude
	outwards := mode == builtin.ToPositive && approximate > 0 || mode == builtin.ToNegative && approximate < 0
	switch {
	case outwards && excess < 0:
		return near + 1
	case !outwards && excess > 0:
		return near - 1
	}
	return near
}

// ConvertAs applies a convert_ or as_ function. A scalar fills every lane of a converted vector.
func (v Value) ConvertAs(c builtin.Conversion) Value {
	if c.Reinterpret {
		return v.reinterpret(c.To)
	}
	return Build(c.To, func(i int) (uint64, State) {
		lane := v.Lane(i)
		bits, defined := ConvertLane(c, lane.Type.Kind, lane.Bits())
		return bits, max(lane.State(), unknownUnless(defined))
	})
}

func (v Value) reinterpret(to *types.Type) Value {
	if v.Type.Kind == types.Pointer {
		v = v.Address()
	}
	result := v.Clone().Slice(0, to)
	if v.Type.Lanes() == 3 {
		size := v.Type.Elem.Size()
		result.Mark(3*size, size, Unknown)
	}
	return result
}

// Convert casts v to type t. The address of an object is unknown as an integer.
func (v Value) Convert(t *types.Type) Value {
	from := v.Type
	switch {
	case t.Kind == types.Void:
		return Zero(t)
	case from.IsNumeric() && t.IsNumeric():
		return v.ConvertAs(builtin.Conversion{To: t})
	case from.Kind == types.Pointer && t.Kind == types.Pointer:
		return Build(t, func(int) (uint64, State) { return v.Bits(), v.State() })
	case from.Kind == t.Kind:
		return v.Slice(0, t)
	}
	bits, known := v.Bits(), true
	switch {
	case t.Kind == types.Bool:
		bits = boolBits(bits != 0)
	case from.Kind == types.Pointer:
		bits, known = uint64(v.Pointer().Offset), v.Pointer().Object == 0
	case t.Kind == types.Pointer && bits == t.Format().Null:
		bits = 0
	case t.Kind == types.Pointer:
		p := Pointer{Offset: int64(bits)}
		bits, known = p.Bits(), p.Fits()
	}
	return Build(t, func(int) (uint64, State) { return bits, max(v.State(), unknownUnless(known)) })
}

func unknownUnless(known bool) State {
	if known {
		return Known
	}
	return Unknown
}

func boolBits(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

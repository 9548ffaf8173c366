package value

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// ErrDivisionByZero is the error of an integer / or % by zero.
var ErrDivisionByZero = errors.New("division by zero")

// Divides reports whether op on lanes of kind k fails when its right operand is zero.
func Divides(op ir.Op, k types.Kind) bool { return k.IsInteger() && (op == "/" || op == "%") }

// TrueBits returns "true" as an operator on type t gives it: 1 for a scalar, and -1 in a vector's lanes.
func TrueBits(t *types.Type) uint64 {
	if t.Kind == types.Vector {
		return math.MaxUint64
	}
	return 1
}

// Unary applies + - ~ or ! to x, giving a value of type t.
func Unary(op ir.Op, t *types.Type, x Value) Value {
	apply := UnaryLane(op, x.Type)
	return Build(t, func(i int) (uint64, State) {
		lane := x.Lane(i)
		return apply(lane.Bits()), lane.State()
	})
}

// UnaryLane returns what + - ~ or ! does to one lane of type t.
func UnaryLane(op ir.Op, t *types.Type) func(x uint64) uint64 {
	switch k := t.Lane().Kind; {
	case op == "!":
		return func(x uint64) uint64 { return boolBits(!IsTrue(k, x)) * TrueBits(t) }
	case op == "~":
		return func(x uint64) uint64 { return Wrap(k, ^x) }
	case op == "-" && k.IsFloat():
		return func(x uint64) uint64 { return x ^ SignBit(k) }
	case op == "-":
		return func(x uint64) uint64 { return Wrap(k, -x) }
	}
	return func(x uint64) uint64 { return x }
}

// Binary applies an operator to operands that are converted as an ir.Binary's
// are, giving a value of type t.
func Binary(op ir.Op, t *types.Type, x, y Value) (Value, error) {
	if x.Type.Kind == types.Pointer {
		return pointerBinary(op, t, x, y), nil
	}
	apply := BinaryLane(op, x.Type)
	if apply == nil {
		return Value{}, fmt.Errorf("%s does not apply to %s", op, x.Type)
	}
	var err error
	result := Build(t, func(i int) (uint64, State) {
		a, b := x.Lane(i), y.Lane(i)
		if Divides(op, a.Type.Kind) && b.Bits() == 0 {
			if b.State() == Known {
				err = ErrDivisionByZero
			}
			return 0, b.State()
		}
		return apply(a.Bits(), b.Bits()), max(a.State(), b.State())
	})
	return result, err
}

// BinaryLane returns what op does to one lane of operands of type t, or nil if
// it does not apply. Where op Divides, the caller must rule out zero.
func BinaryLane(op ir.Op, t *types.Type) func(x, y uint64) uint64 {
	apply := BinaryLanes(op, t)
	if apply == nil {
		return nil
	}
	return func(x, y uint64) uint64 {
		operands := []uint64{x, y}
		apply(operands[:1], operands[1:])
		return operands[0]
	}
}

// Operator works on many lanes at once, and leaves its results in xs.
type Operator func(xs, ys []uint64)

// zip is inlined together with f, so that each Operator is a loop that makes no call.
func zip(xs, ys []uint64, f func(x, y uint64) uint64) {
	for i, y := range ys[:len(xs)] {
		xs[i] = f(xs[i], y)
	}
}

// BinaryLanes is BinaryLane for many lanes at once.
func BinaryLanes(op ir.Op, t *types.Type) Operator {
	k, truth := t.Lane().Kind, TrueBits(t)
	switch op {
	case "&&":
		return func(xs, ys []uint64) {
			zip(xs, ys, func(x, y uint64) uint64 { return boolBits(IsTrue(k, x) && IsTrue(k, y)) * truth })
		}
	case "||":
		return func(xs, ys []uint64) {
			zip(xs, ys, func(x, y uint64) uint64 { return boolBits(IsTrue(k, x) || IsTrue(k, y)) * truth })
		}
	}
	holds, compares := relations[op]
	if compares && k.IsInteger() && k != types.ULong {
		return func(xs, ys []uint64) {
			zip(xs, ys, func(x, y uint64) uint64 { return boolBits(holds[compareLongs(x, y)]) * truth })
		}
	}
	if compares {
		return func(xs, ys []uint64) {
			zip(xs, ys, func(x, y uint64) uint64 { return boolBits(holds[Compare(k, x, y)]) * truth })
		}
	}
	switch k {
	case types.Float:
		return singleOperator(op)
	case types.Half, types.Double:
		return floatOperator(op, k)
	}
	return integerOperator(op, k)
}

// Order is the outcome of a comparison.
type Order uint8

// The orders. Only a NaN is Unordered.
const (
	Less Order = iota
	Equal
	Greater
	Unordered
)

// Compare orders two scalars of kind k.
func Compare(k types.Kind, x, y uint64) Order {
	switch {
	case k.IsFloat():
		a, b := ToFloat(k, x), ToFloat(k, y)
		if math.IsNaN(a) || math.IsNaN(b) {
			return Unordered
		}
		return Order(cmp.Compare(a, b) + 1)
	case k.IsSigned():
		return compareLongs(x, y)
	}
	return Order(cmp.Compare(x, y) + 1)
}

func compareLongs(x, y uint64) Order {
	switch {
	case int64(x) < int64(y):
		return Less
	case x == y:
		return Equal
	}
	return Greater
}

// relations says for each Order whether a comparison holds.
var relations = map[ir.Op][4]bool{
	"==": {Equal: true},
	"!=": {Less: true, Greater: true, Unordered: true},
	"<":  {Less: true},
	"<=": {Less: true, Equal: true},
	">":  {Greater: true},
	">=": {Greater: true, Equal: true},
}

// Compares reports whether op is a comparison.
func Compares(op ir.Op) bool { return relations[op] != [4]bool{} }

func single(bits uint64) float32 { return math.Float32frombits(uint32(bits)) }

// singleOperator spares floats, of which whole buffers are computed, the way through double.
// If it were inlined itself, its loops would make calls again.
//
//go:noinline
func singleOperator(op ir.Op) Operator {
	switch op {
	case "+":
		return func(xs, ys []uint64) {
			zip(xs, ys, func(x, y uint64) uint64 { return uint64(math.Float32bits(single(x) + single(y))) })
		}
	case "-":
		return func(xs, ys []uint64) {
			zip(xs, ys, func(x, y uint64) uint64 { return uint64(math.Float32bits(single(x) - single(y))) })
		}
	case "*":
		return func(xs, ys []uint64) {
			zip(xs, ys, func(x, y uint64) uint64 { return uint64(math.Float32bits(single(x) * single(y))) })
		}
	case "/":
		return func(xs, ys []uint64) {
			zip(xs, ys, func(x, y uint64) uint64 { return uint64(math.Float32bits(single(x) / single(y))) })
		}
	}
	return nil
}

// floatOperator computes in double, which is wide enough that rounding again to half is exact.
func floatOperator(op ir.Op, k types.Kind) Operator {
	switch op {
	case "+":
		return func(xs, ys []uint64) {
			zip(xs, ys, func(x, y uint64) uint64 { return FloatBits(k, ToFloat(k, x)+ToFloat(k, y)) })
		}
	case "-":
		return func(xs, ys []uint64) {
			zip(xs, ys, func(x, y uint64) uint64 { return FloatBits(k, ToFloat(k, x)-ToFloat(k, y)) })
		}
	case "*":
		return func(xs, ys []uint64) {
			zip(xs, ys, func(x, y uint64) uint64 { return FloatBits(k, ToFloat(k, x)*ToFloat(k, y)) })
		}
	case "/":
		return func(xs, ys []uint64) {
			zip(xs, ys, func(x, y uint64) uint64 { return FloatBits(k, ToFloat(k, x)/ToFloat(k, y)) })
		}
	}
	return nil
}

func integerOperator(op ir.Op, k types.Kind) Operator {
	width := widthOf(k)
	count := uint64(8*k.Size() - 1) // a shift uses only these bits of its count
	switch signed := k.IsSigned(); {
	case op == "+":
		return func(xs, ys []uint64) { zip(xs, ys, func(x, y uint64) uint64 { return width.wrap(x + y) }) }
	case op == "-":
		return func(xs, ys []uint64) { zip(xs, ys, func(x, y uint64) uint64 { return width.wrap(x - y) }) }
	case op == "*":
		return func(xs, ys []uint64) { zip(xs, ys, func(x, y uint64) uint64 { return width.wrap(x * y) }) }
	case op == "&":
		return func(xs, ys []uint64) { zip(xs, ys, func(x, y uint64) uint64 { return x & y }) }
	case op == "|":
		return func(xs, ys []uint64) { zip(xs, ys, func(x, y uint64) uint64 { return x | y }) }
	case op == "^":
		return func(xs, ys []uint64) { zip(xs, ys, func(x, y uint64) uint64 { return x ^ y }) }
	case op == "<<":
		return func(xs, ys []uint64) { zip(xs, ys, func(x, y uint64) uint64 { return width.wrap(x << (y & count)) }) }
	case op == ">>" && signed:
		return func(xs, ys []uint64) {
			zip(xs, ys, func(x, y uint64) uint64 { return uint64(int64(x) >> (y & count)) })
		}
	case op == ">>":
		return func(xs, ys []uint64) { zip(xs, ys, func(x, y uint64) uint64 { return x >> (y & count) }) }
	case op == "/" || op == "%":
		return divider(k, op == "%")
	}
	return nil
}

// divider multiplies small numbers by the divisor's reciprocal, as a compiler does for a constant.
func divider(k types.Kind, remainder bool) Operator {
	width, signed := widthOf(k), k.IsSigned()
	return func(xs, ys []uint64) {
		var divisor, reciprocal uint64
		for i, y := range ys[:len(xs)] {
			x := xs[i]
			var quotient uint64
			switch {
			case x|y <= math.MaxUint32 && y > 1:
				if y != divisor {
					divisor, reciprocal = y, math.MaxUint64/y+1
				}
				quotient, _ = bits.Mul64(x, reciprocal)
			case signed:
				quotient = uint64(int64(x) / int64(y))
			default:
				quotient = x / y
			}
			xs[i] = width.wrap(quotient)
			if remainder {
				xs[i] = x - quotient*y
			}
		}
	}
}

// pointerBinary moves, subtracts or compares pointers. How two objects lie
// relative to each other is unknown.
func pointerBinary(op ir.Op, t *types.Type, x, y Value) Value {
	p, size := x.Pointer(), int64(max(x.Type.Elem.Size(), 1))
	var bits uint64
	var known bool
	switch q := y.Pointer(); {
	case t.Kind == types.Pointer:
		steps := y.Int()
		if op == "-" {
			steps = -steps
		}
		p = p.Add(steps * size)
		bits, known = p.Bits(), p.Fits() && steps*size/size == steps
	case op == "-":
		bits, known = uint64((p.Offset-q.Offset)/size), p.Object == q.Object
	case op == "==" || op == "!=":
		bits, known = boolBits((p == q) == (op == "==")), true
	default:
		bits = boolBits(relations[op][Compare(types.Long, uint64(p.Offset), uint64(q.Offset))])
		known = p.Object == q.Object
	}
	return Build(t, func(int) (uint64, State) { return bits, max(x.State(), y.State(), unknownUnless(known)) })
}

// Select takes each lane from then where cond holds, and else from otherwise.
// A vector's lane holds if its top bit is set.
func Select(cond, then, otherwise Value) Value {
	return Build(then.Type, func(i int) (uint64, State) {
		test, chosen := cond.Lane(i), otherwise.Lane(i)
		holds := test.IsTrue()
		if cond.Type.Kind == types.Vector {
			holds = test.Bits()&SignBit(test.Type.Kind) != 0
		}
		if holds {
			chosen = then.Lane(i)
		}
		return chosen.Bits(), max(test.State(), chosen.State())
	})
}

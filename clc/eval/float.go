package eval

import (
	"math"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

func infinity(k types.Kind) uint64 { return value.FloatBits(k, math.Inf(1)) }

func quietNaN(k types.Kind) uint64 { return infinity(k) | infinity(k)>>1 }

// realFunc is a function of up to three floats, computed in double.
type realFunc func(x, y, z float64) float64

func unary(f func(float64) float64) realFunc { return func(x, _, _ float64) float64 { return f(x) } }

func binary(f func(x, y float64) float64) realFunc {
	return func(x, y, _ float64) float64 { return f(x, y) }
}

// lane returns f for floats of kind k, or nil if f is.
func (f realFunc) lane(k types.Kind) laneFunc {
	if f == nil {
		return nil
	}
	return func(x, y, z uint64) uint64 {
		return value.FloatBits(k, f(value.ToFloat(k, x), value.ToFloat(k, y), value.ToFloat(k, z)))
	}
}

// floatLane is exactLane for a first argument of the float kind k.
func floatLane(op builtin.Op, k types.Kind, result *types.Type) laneFunc {
	sign := value.SignBit(k)
	if test := floatTest(op, k); test != nil {
		return func(x, y, _ uint64) uint64 { return boolBits(test(x, y)) * value.TrueBits(result) }
	}
	switch op {
	case "fabs":
		return func(x, _, _ uint64) uint64 { return x &^ sign }
	case "copysign":
		return func(x, y, _ uint64) uint64 { return x&^sign | y&sign }
	case "nextafter":
		return func(x, y, _ uint64) uint64 { return nextAfter(k, x, y) }
	case "ldexp":
		return func(x, n, _ uint64) uint64 { return value.FloatBits(k, math.Ldexp(value.ToFloat(k, x), int(int32(n)))) }
	case "fma":
		return either[realFunc](k == types.Double, math.FMA, narrowFMA).lane(k)
	}
	return exactReal(op).lane(k)
}

func floatTest(op builtin.Op, k types.Kind) func(x, y uint64) bool {
	sign, inf := value.SignBit(k), infinity(k)
	compare := func(operator ir.Op) func(x, y uint64) bool {
		holds := value.BinaryLane(operator, types.Scalar(k))
		return func(x, y uint64) bool { return holds(x, y) != 0 }
	}
	switch op {
	case "isequal":
		return compare("==")
	case "isnotequal":
		return compare("!=")
	case "isgreater":
		return compare(">")
	case "isgreaterequal":
		return compare(">=")
	case "isless":
		return compare("<")
	case "islessequal":
		return compare("<=")
	case "islessgreater":
		return func(x, y uint64) bool {
			order := value.Compare(k, x, y)
			return order == value.Less || order == value.Greater
		}
	case "isordered", "isunordered":
		return func(x, y uint64) bool { return (value.Compare(k, x, y) == value.Unordered) == (op == "isunordered") }
	case "isfinite":
		return func(x, _ uint64) bool { return x&inf != inf }
	case "isinf":
		return func(x, _ uint64) bool { return x&^sign == inf }
	case "isnan":
		return func(x, _ uint64) bool { return x&^sign > inf }
	case "isnormal":
		return func(x, _ uint64) bool { return x&inf != inf && x&inf != 0 }
	case "signbit":
		return func(x, _ uint64) bool { return x&sign != 0 }
	}
	return nil
}

func exactReal(op builtin.Op) realFunc {
	switch op {
	case "ceil":
		return unary(math.Ceil)
	case "floor":
		return unary(math.Floor)
	case "trunc":
		return unary(math.Trunc)
	case "rint":
		return unary(math.RoundToEven)
	case "round":
		return unary(math.Round)
	case "logb":
		return unary(math.Logb)
	case "fmod":
		return binary(math.Mod)
	case "remainder":
		return binary(math.Remainder)
	case "fdim":
		return binary(func(x, y float64) float64 { return either(x <= y, 0, x-y) })
	case "fmin", builtin.Min:
		return binary(fmin)
	case "fmax", builtin.Max:
		return binary(fmax)
	case "maxmag", "minmag":
		return binary(func(x, y float64) float64 { return byMagnitude(op == "maxmag", x, y) })
	case builtin.Clamp:
		return func(x, low, high float64) float64 { return fmin(fmax(x, low), high) }
	case "step":
		return binary(func(edge, x float64) float64 { return either(x < edge, 0.0, 1) })
	case "sign":
		return unary(func(x float64) float64 {
			return either(math.IsNaN(x), 0, either(x == 0, x, math.Copysign(1, x)))
		})
	}
	return nil
}

func fmin(x, y float64) float64 { return either(y < x || math.IsNaN(x), y, x) }

func fmax(x, y float64) float64 { return either(x < y || math.IsNaN(x), y, x) }

func byMagnitude(greater bool, x, y float64) float64 {
	switch a, b := math.Abs(x), math.Abs(y); {
	case a > b:
		return either(greater, x, y)
	case b > a:
		return either(greater, y, x)
	}
	return either(greater, fmax(x, y), fmin(x, y))
}

// narrowFMA is fma for floats and halves. Their product is exact in double, and
// the sum is rounded to odd, so that the caller's rounding is the only one that counts.
func narrowFMA(x, y, z float64) float64 {
	product := float64(x * y)
	sum := product + z
	taken := sum - product
	lost := (product - (sum - taken)) + (z - taken)
	if lost == 0 || math.IsNaN(lost) || math.Float64bits(sum)&1 != 0 {
		return sum
	}
	return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
}

func nextAfter(k types.Kind, x, y uint64) uint64 {
	sign := value.SignBit(k)
	switch order := value.Compare(k, x, y); {
	case order == value.Unordered:
		return quietNaN(k)
	case order == value.Equal:
		return y
	case x&^sign == 0:
		return y&sign | 1
	case (order == value.Less) == (x&sign == 0):
		return x + 1
	}
	return x - 1
}

// partLanes returns what fract, modf or frexp returns, and what it stores.
func partLanes(op builtin.Op, k types.Kind) [2]laneFunc {
	switch op {
	case builtin.Fract:
		belowOne := value.ToFloat(k, value.FloatBits(k, 1)-1)
		return [2]laneFunc{unary(func(x float64) float64 {
			return either(x == 0 || math.IsInf(x, 0), math.Copysign(0, x), min(x-math.Floor(x), belowOne))
		}).lane(k), unary(math.Floor).lane(k)}
	case builtin.Modf:
		return [2]laneFunc{unary(func(x float64) float64 {
			return math.Copysign(either(math.IsInf(x, 0), 0, x-math.Trunc(x)), x)
		}).lane(k), unary(math.Trunc).lane(k)}
	}
	return [2]laneFunc{
		unary(func(x float64) float64 {
			fraction, _ := math.Frexp(x)
			return fraction
		}).lane(k),
		func(x, _, _ uint64) uint64 {
			_, exponent := math.Frexp(value.ToFloat(k, x))
			return uint64(exponent)
		},
	}
}

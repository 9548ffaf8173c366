package eval

import (
	"math"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

// approximate returns the host's way to compute a function whose last bits are
// the device's choice, or nil if there is none.
func approximate(op builtin.Op, t *types.Type, args []value.Value) func() value.Value {
	if f := approximateLane(op, t); f != nil {
		return func() value.Value { return mapLanes(f, t, args) }
	}
	f := geometric(op)
	if f == nil || !t.Lane().Kind.IsFloat() {
		return nil
	}
	return func() value.Value {
		var vectors [2][4]float64
		for i, arg := range args {
			for lane := range arg.Type.Lanes() {
				vectors[i][lane] = arg.Lane(lane).Float()
			}
		}
		lanes := f(vectors[0], vectors[1])
		return value.Build(t, func(i int) (uint64, value.State) { return value.FloatBits(t.Lane().Kind, lanes[i]), value.Known })
	}
}

func approximateLane(op builtin.Op, result *types.Type) laneFunc {
	k := result.Lane().Kind
	switch op {
	case builtin.Mul24, builtin.Mad24:
		return func(x, y, z uint64) uint64 { return value.Wrap(k, x*y+z) }
	case "pown", "rootn":
		return func(x, n, _ uint64) uint64 {
			base, power := value.ToFloat(k, x), float64(int32(n))
			if op == "pown" {
				return value.FloatBits(k, math.Pow(base, power))
			}
			if n&1 == 0 {
				return value.FloatBits(k, either(n == 0, math.NaN(), math.Pow(base, 1/power)))
			}
			return value.FloatBits(k, math.Copysign(math.Pow(math.Abs(base), 1/power), base))
		}
	}
	if !k.IsFloat() {
		return nil
	}
	if f, ok := elementary[op]; ok {
		return unary(f).lane(k)
	}
	return compound[op].lane(k)
}

var elementary = map[builtin.Op]func(float64) float64{
	"acos": math.Acos, "acosh": math.Acosh, "asin": math.Asin, "asinh": math.Asinh, "atan": math.Atan, "atanh": math.Atanh,
	"cbrt": math.Cbrt, "cos": math.Cos, "cosh": math.Cosh, "erf": math.Erf, "erfc": math.Erfc, "exp": math.Exp,
	"exp2": math.Exp2, "expm1": math.Expm1, "log": math.Log, "log2": math.Log2, "log10": math.Log10, "log1p": math.Log1p,
	"sin": math.Sin, "sinh": math.Sinh, "sqrt": math.Sqrt, "tan": math.Tan, "tanh": math.Tanh, "tgamma": math.Gamma,

	"acospi":  func(x float64) float64 { return math.Acos(x) / math.Pi },
	"asinpi":  func(x float64) float64 { return math.Asin(x) / math.Pi },
	"atanpi":  func(x float64) float64 { return math.Atan(x) / math.Pi },
	"sinpi":   sinPi,
	"cospi":   func(x float64) float64 { return sinPi(0.5 - math.Abs(math.Remainder(x, 2))) },
	"tanpi":   func(x float64) float64 { return sinPi(x) / sinPi(0.5-math.Abs(math.Remainder(x, 2))) },
	"exp10":   func(x float64) float64 { return math.Pow(10, x) },
	"rsqrt":   func(x float64) float64 { return 1 / math.Sqrt(x) },
	"recip":   func(x float64) float64 { return 1 / x },
	"degrees": func(x float64) float64 { return x * (180 / math.Pi) },
	"radians": func(x float64) float64 { return x * (math.Pi / 180) },
	"lgamma": func(x float64) float64 {
		magnitude, _ := math.Lgamma(x)
		return magnitude
	},
}

var compound = map[builtin.Op]realFunc{
	"atan2":   binary(math.Atan2),
	"hypot":   binary(math.Hypot),
	"pow":     binary(math.Pow),
	"atan2pi": func(y, x, _ float64) float64 { return math.Atan2(y, x) / math.Pi },
	"powr":    func(x, y, _ float64) float64 { return either(x < 0, math.NaN(), math.Pow(x, y)) },
	"divide":  func(x, y, _ float64) float64 { return x / y },
	"mad":     math.FMA,
	"mix":     func(x, y, a float64) float64 { return math.FMA(y-x, a, x) },
	"smoothstep": func(low, high, x float64) float64 {
		t := fmin(fmax((x-low)/(high-low), 0), 1)
		return t * t * (3 - 2*t)
	},
}

// sinPi reduces its argument first, so that whole numbers give exactly zero.
func sinPi(x float64) float64 {
	x = math.Remainder(x, 2)
	return math.Copysign(math.Sin(math.Pi*min(math.Abs(x), 1-math.Abs(x))), x)
}

// geometric returns a function of one or two vectors, whose missing lanes are zero.
func geometric(op builtin.Op) func(p, q [4]float64) [4]float64 {
	length := func(p [4]float64) float64 { return math.Hypot(math.Hypot(p[0], p[1]), math.Hypot(p[2], p[3])) }
	switch op {
	case "dot":
		return func(p, q [4]float64) [4]float64 { return [4]float64{p[0]*q[0] + p[1]*q[1] + p[2]*q[2] + p[3]*q[3]} }
	case builtin.Cross:
		return func(p, q [4]float64) [4]float64 {
			return [4]float64{p[1]*q[2] - p[2]*q[1], p[2]*q[0] - p[0]*q[2], p[0]*q[1] - p[1]*q[0]}
		}
	case "length", "distance":
		return func(p, q [4]float64) [4]float64 {
			return [4]float64{length([4]float64{p[0] - q[0], p[1] - q[1], p[2] - q[2], p[3] - q[3]})}
		}
	case builtin.Normalize:
		return func(p, _ [4]float64) [4]float64 {
			if n := length(p); n != 0 {
				return [4]float64{p[0] / n, p[1] / n, p[2] / n, p[3] / n}
			}
			return p
		}
	}
	return nil
}

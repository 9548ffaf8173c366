package eval

import (
	"math/big"
	"math/bits"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

// exactLane returns the function with this operation and these types, if it works
// lane by lane and the specification fixes its result. Otherwise it returns nil.
func exactLane(op builtin.Op, result *types.Type, params []*types.Type) laneFunc {
	if f := compilerLane(op, result, params); f != nil {
		return f
	}
	if len(params) == 0 || !params[0].IsNumeric() {
		return nil
	}
	k := params[0].Lane().Kind
	less := func(x, y uint64) bool { return value.Compare(k, x, y) == value.Less }
	switch {
	case op == builtin.Bitselect:
		return func(x, y, z uint64) uint64 { return x&^z | y&z }
	case op == "nan":
		return constantLane(quietNaN(result.Lane().Kind))
	case k.IsFloat():
		return floatLane(op, k, result)
	case op == builtin.Min:
		return func(x, y, _ uint64) uint64 { return either(less(y, x), y, x) }
	case op == builtin.Max:
		return func(x, y, _ uint64) uint64 { return either(less(x, y), y, x) }
	case op == builtin.Clamp:
		return func(x, y, z uint64) uint64 {
			x = either(less(x, y), y, x)
			return either(less(z, x), z, x)
		}
	case op == "abs":
		return func(x, _, _ uint64) uint64 { return either(less(x, 0), -x, x) }
	case op == "abs_diff":
		return func(x, y, _ uint64) uint64 { return either(less(x, y), y-x, x-y) }
	}
	if f := bitLane(op, k); f != nil {
		return f
	}
	return wideLane(op, k)
}

func either[T any](cond bool, then, otherwise T) T {
	if cond {
		return then
	}
	return otherwise
}

func constantLane(bits uint64) laneFunc { return func(_, _, _ uint64) uint64 { return bits } }

func bitLane(op builtin.Op, k types.Kind) laneFunc {
	width := uint64(8 * k.Size())
	_, mask := value.Limits(k.Unsigned())
	half := value.BinaryLane(">>", types.Scalar(k))
	switch op {
	case "clz":
		return func(x, _, _ uint64) uint64 { return width - uint64(bits.Len64(x&mask)) }
	case "ctz":
		return func(x, _, _ uint64) uint64 { return min(uint64(bits.TrailingZeros64(x)), width) }
	case "popcount":
		return func(x, _, _ uint64) uint64 { return uint64(bits.OnesCount64(x & mask)) }
	case "bit_reverse":
		return func(x, _, _ uint64) uint64 { return value.Wrap(k, bits.Reverse64(x)>>(64-width)) }
	case "rotate":
		return func(x, y, _ uint64) uint64 { return value.Wrap(k, x<<(y%width)|(x&mask)>>(width-y%width)) }
	case "upsample":
		return func(x, y, _ uint64) uint64 { return x<<width | y }
	case "hadd":
		return func(x, y, _ uint64) uint64 { return half(x, 1) + half(y, 1) + x&y&1 }
	case "rhadd":
		return func(x, y, _ uint64) uint64 { return half(x, 1) + half(y, 1) + (x|y)&1 }
	}
	return nil
}

// wideLane returns a function whose intermediate result may not fit 64 bits.
func wideLane(op builtin.Op, k types.Kind) laneFunc {
	saturated := func(apply func(z, x, y *big.Int) *big.Int) laneFunc {
		return func(x, y, z uint64) uint64 {
			n := apply(new(big.Int), value.ToBig(k, x), value.ToBig(k, y))
			return value.Saturate(k, n.Add(n, value.ToBig(k, z)))
		}
	}
	switch op {
	case "add_sat":
		return saturated((*big.Int).Add)
	case "sub_sat":
		return saturated((*big.Int).Sub)
	case "mad_sat":
		return saturated((*big.Int).Mul)
	case "mul_hi", "mad_hi":
		high := saturated(func(z, x, y *big.Int) *big.Int { return z.Rsh(z.Mul(x, y), uint(8*k.Size())) })
		return func(x, y, z uint64) uint64 { return value.Wrap(k, high(x, y, 0)+z) }
	}
	return nil
}

// compilerLane returns those of clang's functions that constants are made of.
func compilerLane(op builtin.Op, result *types.Type, params []*types.Type) laneFunc {
	switch op {
	case "__builtin_inf", "__builtin_inff", "__builtin_huge_val", "__builtin_huge_valf":
		return constantLane(infinity(result.Kind))
	case "__builtin_nan", "__builtin_nanf":
		return constantLane(quietNaN(result.Kind))
	case "__builtin_bswap16", "__builtin_bswap32", "__builtin_bswap64":
		return func(x, _, _ uint64) uint64 { return bits.ReverseBytes64(x) >> (64 - 8*result.Size()) }
	case "__builtin_fabs", "__builtin_fabsf":
		return exactLane("fabs", result, params)
	case "__builtin_clz", "__builtin_clzl", "__builtin_clzll":
		return bitLane("clz", params[0].Kind)
	case "__builtin_ctz", "__builtin_ctzl", "__builtin_ctzll":
		return bitLane("ctz", params[0].Kind)
	case "__builtin_popcount", "__builtin_popcountl", "__builtin_popcountll":
		return bitLane("popcount", params[0].Kind)
	}
	return nil
}

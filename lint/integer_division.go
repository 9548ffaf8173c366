package lint

import (
	"math"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

var integerDivision = Rule{
	Kind:       "integer-division",
	Doc:        "A quotient of integers loses its fraction, and is then used as a floating-point number.",
	BesideRun:  true,
	inFunction: integerDivisions,
}

func integerDivisions(fn *function) (findings []diag.Finding) {
	var remainders map[string]bool
	for division, at := range each[*ir.Binary](fn) {
		if division.Op != "/" || !division.T.Lane().Kind.IsInteger() {
			continue
		}
		float, cast := floatMadeOf(division, at)
		if float == nil {
			continue
		}
		if remainders == nil {
			remainders = dividendsOfRemainders(fn)
		}
		if remainders[ir.Text(division.X)] || !losesFraction(division, cast) {
			continue
		}
		fix := "(" + float.Lane().Kind.String() + ")" + operand(division.X) + " / " + operand(division.Y)
		if division.T.Kind == types.Vector {
			convert := "convert_" + types.VectorOf(float.Lane().Kind, division.T.Len).String()
			fix = convert + "(" + ir.Text(division.X) + ") / " + operand(division.Y)
			if unconverted(division.Y).Type().Kind == types.Vector {
				fix = convert + "(" + ir.Text(division.X) + ") / " + convert + "(" + ir.Text(division.Y) + ")"
			}
		}
		findings = append(findings, fn.warn(division.At, "`%s` divides integers, so the fraction is lost before it becomes a %s; write `%s`",
			ir.Text(division), float.Lane().Kind, fix))
	}
	return findings
}

// floatMadeOf returns the floating-point type that a quotient becomes, perhaps once it is negated or scaled
// by a constant, or nil. cast says that the user asked for that, and did not go on to round it up or to nearest.
func floatMadeOf(division *ir.Binary, at cursor) (float *types.Type, cast bool) {
	for at = at.up(); ; at = at.up() {
		switch n := at.node().(type) {
		case *ir.Convert:
			if n.T.Kind.IsFloat() {
				return n.T, n.Explicit && !isRounded(at)
			}
			if n.Explicit {
				return nil, false
			}
		case *ir.Builtin:
			if n.Op == builtin.Convert && n.T.Lane().Kind.IsFloat() {
				return n.T, !isRounded(at)
			}
			return nil, false
		case *ir.Unary:
			if n.Op != "-" {
				return nil, false
			}
		case *ir.Binary:
			factor, scales := constant(n.Y)
			if n.Op != "*" || !scales || isConstant(division.Y, factor) { // x / 8 * 8 rounds down on purpose
				return nil, false
			}
		default:
			return nil, false
		}
	}
}

func isRounded(at cursor) bool {
	call, ok := at.user().node().(*ir.Builtin)
	return ok && call.Op.Is("ceil", "round", "rint")
}

// dividendsOfRemainders lists what the function also takes a remainder of, as when it splits an index into row and column.
func dividendsOfRemainders(fn *function) map[string]bool {
	dividends := map[string]bool{}
	for b := range each[*ir.Binary](fn) {
		if b.Op == "%" || b.Op == "&" {
			dividends[ir.Text(b.X)] = true
		}
	}
	return dividends
}

// losesFraction reports whether a division can have a fraction that its author seems to want.
func losesFraction(division *ir.Binary, cast bool) bool {
	dividend, knownDividend := constant(division.X)
	divisor, knownDivisor := constant(division.Y)
	switch {
	case knownDividend && knownDivisor:
		isMiddle := divisor == 2 && math.Abs(dividend) > 1 && !isLiteral(division.X)
		return divisor != 0 && math.Mod(dividend, divisor) != 0 && !isMiddle && (!cast || math.Abs(dividend) < math.Abs(divisor))
	case cast, divisor == 1, divisor == 2: // half of a size is the index of its middle
		return false
	}
	return !roundsUp(division)
}

// roundsUp reports whether the dividend is a sum that holds the divisor, as in (n + size - 1) / size.
func roundsUp(division *ir.Binary) bool {
	sum := binary(unconverted(division.X), "+", "-")
	if sum == nil {
		return false
	}
	divisor, known := constant(division.Y)
	if sum.Op == "+" && known && isConstant(sum.Y, divisor-1) {
		return true
	}
	inner := binary(unconverted(sum.X), "+")
	return sum.Op == "-" && isConstant(sum.Y, 1) && inner != nil && ir.Text(inner.Y) == ir.Text(division.Y)
}

// isLiteral reports whether e is a number in the user's text, rather than a macro or a calculation.
func isLiteral(e ir.Expr) bool {
	number, ok := unconverted(e).(*ir.Const)
	return ok && macroAt(number.At) == ""
}

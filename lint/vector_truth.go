package lint

import (
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

var vectorTruth = Rule{
	Kind:       "vector-truth",
	Doc:        "A comparison of vectors is used as if true were 1, but it is -1.",
	BesideRun:  true,
	inFunction: vectorTruths,
}

func vectorTruths(fn *function) (findings []diag.Finding) {
	var differences map[string]bool
	isBorrow := func(test ir.Expr) bool {
		if differences == nil {
			differences = differencesIn(fn)
		}
		b := comparison(test)
		return b != nil && (differences[difference(b.X, b.Y)] || differences[difference(b.Y, b.X)])
	}
	for e, at := range each[ir.Expr](fn) {
		op, x, y := ir.Operator(e)
		if op != "+" && op != "-" && op != "*" && op != "==" && op != "!=" && op != ">" {
			continue
		}
		test, other, isRight := vectorTest(fn, y), x, true
		if test == nil {
			test, other, isRight = vectorTest(fn, x), y, false
		}
		if test == nil {
			continue
		}
		fix := ""
		switch factor, known := constant(other); op {
		case "+":
			if factor != 1 && !isNegated(at) && !isBorrow(test) { // 1 + test is its opposite
				fix = "subtract it to add 1"
			}
		case "-":
			if isRight && factor == 1 {
				fix = "add it to 1 to get its opposite"
			}
		case "*":
			if factor >= 0 && !isNegated(at) && !isConjunction(fn, other) {
				fix = "negate it, or use select"
			}
		case "==", "!=":
			if factor == 1 {
				fix = "compare it with 0"
			}
		case ">":
			if !isRight && known && factor == 0 {
				fix = "test it with != 0"
			}
		}
		if fix != "" {
			findings = append(findings, fn.warn(e.Pos(), "`%s` is -1 where it holds, not 1, since it tests vectors; %s", ir.Text(test), fix))
		}
	}
	return findings
}

// vectorTest returns the test of vectors whose result e is, or nil.
func vectorTest(fn *function, e ir.Expr) ir.Expr {
	isVector := e.Type().Kind == types.Vector
	switch n := e.(type) {
	case *ir.Binary:
		if isVector && (comparison(n) != nil || binary(n, "&&", "||") != nil) {
			return n
		}
	case *ir.Unary:
		if isVector && n.Op == "!" {
			return n
		}
	case *ir.Convert:
		return vectorTest(fn, n.X)
	case *ir.Swizzle:
		return vectorTest(fn, n.X)
	case *ir.Builtin:
		if n.Op == builtin.Convert && !n.Saturate || n.Op == builtin.Reinterpret && n.T.Lane().Kind.IsInteger() {
			return vectorTest(fn, n.Args[0])
		}
		if isVector && n.Op.Is("isequal", "isnotequal", "isgreater", "isgreaterequal", "isless", "islessequal", "islessgreater",
			"isfinite", "isinf", "isnan", "isnormal", "isordered", "isunordered", "signbit") {
			return n
		}
	case *ir.Load:
		if v := variableOf(n.X); v != nil && v.Type.Kind == types.Vector && fn.definition(n) != nil {
			return vectorTest(fn, v.Init)
		}
	}
	return nil
}

// isConjunction reports whether e is a test or a product of tests. To multiply it by another means "and".
func isConjunction(fn *function, e ir.Expr) bool {
	if product := binary(e, "*"); product != nil {
		return isConjunction(fn, product.X) && isConjunction(fn, product.Y)
	}
	return vectorTest(fn, e) != nil
}

// isNegated reports whether a sum or product is subtracted, negated or stripped of its sign, which shows that its author knows.
func isNegated(at cursor) bool {
	for {
		below := at.node()
		at = at.up()
		switch n := at.node().(type) {
		case *ir.Convert:
		case *ir.Unary:
			return n.Op == "-"
		case *ir.Builtin:
			return n.Op.Is("abs", "fabs")
		case *ir.Assign:
			return n.Op == "-"
		case *ir.Binary:
			if n.Op != "+" && n.Op != "*" {
				bound, _ := constant(n.Y)
				return n.Op == "-" && n.Y == below || comparison(n) != nil && bound <= 0
			}
		default:
			return false
		}
	}
}

// differencesIn lists the function's subtractions of vectors. Adding a comparison of the same operands takes the borrow.
func differencesIn(fn *function) map[string]bool {
	differences := map[string]bool{}
	for e := range each[ir.Expr](fn) {
		if op, x, y := ir.Operator(e); op == "-" && e.Type().Kind == types.Vector {
			differences[difference(x, y)] = true
		}
	}
	return differences
}

func difference(x, y ir.Expr) string { return operand(x) + " - " + operand(y) }

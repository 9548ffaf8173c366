package lint

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

var doubleLiteral = Rule{
	Kind:       "double-literal",
	Doc:        "A literal without the suffix f makes a kernel that has no doubles compute in double.",
	BesideRun:  true,
	inFunction: doubleLiterals,
	exempts:    meansDouble,
}

// floatIntegers is where float stops holding every integer.
const floatIntegers = 1 << 24

func meansDouble(k *kernel) bool {
	enables := func(pragma string) bool {
		words := strings.Fields(strings.ReplaceAll(pragma, ":", " "))
		return slices.Contains(words, "enable") && (slices.Contains(words, "cl_khr_fp64") || slices.Contains(words, "cl_amd_fp64"))
	}
	return slices.ContainsFunc(k.program.unit.Pragmas, enables) || slices.ContainsFunc(k.reached, func(fn *function) bool { return fn.namesDouble })
}

// namesDouble reports whether a function has a double that no literal brought in.
func namesDouble(fn *function) bool {
	if holdsDouble(fn.Result) || slices.ContainsFunc(slices.Concat(fn.Params, fn.Locals), func(v *ir.Var) bool { return holdsDouble(v.Type) }) {
		return true
	}
	return slices.ContainsFunc(fn.nodes, func(n ir.Node) bool {
		switch n := n.(type) {
		case *ir.Load:
			return holdsDouble(n.T)
		case *ir.Assign:
			return holdsDouble(n.T)
		case *ir.VectorLit:
			return holdsDouble(n.T)
		case *ir.Convert:
			return n.Explicit && holdsDouble(n.T)
		case *ir.Builtin:
			return holdsDouble(n.T) && !slices.ContainsFunc(n.Params, holdsDouble)
		}
		return false
	})
}

func holdsDouble(t *types.Type) bool {
	for t.Elem != nil {
		t = t.Elem
	}
	return t.Kind == types.Double
}

// doubleLiterals flags the first literal of each line that widens a calculation.
func doubleLiterals(fn *function) (findings []diag.Finding) {
	flagged := map[diag.Pos]bool{}
	for literal, at := range each[*ir.Const](fn) {
		line := diag.Pos{File: literal.At.File, Line: literal.At.Line}
		if literal.T.Kind != types.Double || flagged[line] || !widens(literal, at) {
			continue
		}
		flagged[line] = true
		const problem = "is a double, so this is computed in double, which is slow or missing on many devices"
		switch macro := macroAt(literal.At); {
		case macro == "":
			findings = append(findings, fn.warn(literal.At, "`%s` %s; write `%sf`", literal.Text, problem, strings.TrimRight(literal.Text, "lL")))
		case strings.HasPrefix(macro, "M_"):
			findings = append(findings, fn.warn(literal.At, "`%s` %s; write `%[1]s_F`", macro, problem))
		default:
			findings = append(findings, fn.warn(literal.At, "`%s` in `%s` %s; write `%[1]sf` there", literal.Text, macro, problem))
		}
	}
	return findings
}

// widens reports whether a literal, or the constant that it is part of, meets a narrower value at run time.
func widens(literal *ir.Const, at cursor) bool {
	x := math.Float64frombits(literal.Bits)
	if x > math.MaxFloat32 || x != 0 && float32(x) == 0 {
		return false // only a double can hold it
	}
	var below ir.Expr = literal
	for at = at.up(); ; at = at.up() {
		var operands []ir.Expr
		switch n := at.node().(type) {
		case *ir.Unary, *ir.Cond: // choosing a value computes nothing
		case *ir.Assign:
			return n.Op != "" && n.Via.Kind == types.Double
		case *ir.Binary:
			bound, known := constant(below)
			if n.Op.Precedence() <= ir.Op("&&").Precedence() || comparison(n) != nil && known && float64(float32(bound)) == bound {
				return false // compilers compare in float where that gives the same answer
			}
			operands = []ir.Expr{n.X, n.Y}
		case *ir.Builtin:
			if n.T.Kind != types.Double {
				return false
			}
			operands = n.Args
		default:
			return false
		}
		for _, other := range operands {
			if other == below {
				continue
			}
			if _, known := constant(other); !known {
				return unconverted(other).Type().Kind.IsFloat() || x < floatIntegers
			}
		}
		below = at.node().(ir.Expr)
		if below.Type().Kind != types.Double {
			return false
		}
	}
}

var leadingName = regexp.MustCompile(`^[A-Za-z_]\w*`)

// macroAt returns the name that the user's text has where a number stands, or "".
func macroAt(pos diag.Pos) string {
	line := []rune(pos.File.Line(int(pos.Line)))
	return leadingName.FindString(string(line[min(max(int(pos.Col)-1, 0), len(line)):]))
}

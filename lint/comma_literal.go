package lint

import (
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

var commaLiteral = Rule{
	Kind:       "comma-literal",
	Doc:        "A list in parentheses lacks its vector type, so only its last value counts.",
	BesideRun:  true,
	inFunction: commaLiterals,
}

func commaLiterals(fn *function) (findings []diag.Finding) {
	for list, at := range each[*ir.Binary](fn) {
		if list.Op != "," || binary(at.up().node(), ",") != nil {
			continue
		}
		parts := commaParts(list)
		dropped, last := parts[:len(parts)-1], ir.Text(parts[len(parts)-1])
		if slices.ContainsFunc(dropped, isForEffect) {
			continue
		}
		if vector := vectorMadeOf(at); vector != nil {
			findings = append(findings, fn.warn(parts[0].Pos(), "`(%[1]s)` is a comma expression, so every lane gets `%[2]s`; write `(%[3]s)(%[1]s)`",
				ir.Text(list), last, types.VectorOf(vector.Elem.Kind, vector.Len)))
		} else if index, ok := at.user().node().(*ir.Index); ok && unconverted(index.Index) == list {
			subscripts := make([]string, len(parts))
			for i, part := range parts {
				subscripts[i] = ir.Text(part)
			}
			findings = append(findings, fn.warn(parts[0].Pos(), "`%s` is a comma expression, so the index is just `%s`; write `[%s]`, or compute one index",
				ir.Text(list), last, strings.Join(subscripts, "][")))
		}
	}
	return findings
}

func commaParts(e ir.Expr) []ir.Expr {
	if list := binary(e, ","); list != nil {
		return append(commaParts(list.X), list.Y)
	}
	return []ir.Expr{e}
}

// isForEffect reports whether an operand of a comma is plainly not there for its value.
func isForEffect(e ir.Expr) bool {
	_, assigns := e.(*ir.Assign)
	return assigns || e.Type().Kind == types.Void
}

// vectorMadeOf returns the vector type to which a scalar is widened, or nil.
func vectorMadeOf(scalar cursor) *types.Type {
	for at := scalar.up(); ; at = at.up() {
		switch n := at.node().(type) {
		case *ir.Convert:
			if n.T.Kind == types.Vector {
				return n.T
			}
		case *ir.Unary:
		default:
			return nil
		}
	}
}

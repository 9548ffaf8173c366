package instrument

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// mayTrap reports whether an operation on t is an integer division that needs a guard.
func (g *generator) mayTrap(op ir.Op, t *types.Type, divisor ir.Expr) bool {
	if !g.probing || g.static || op != "/" && op != "%" || !t.Lane().Kind.IsInteger() {
		return false
	}
	if splat, ok := divisor.(*ir.Convert); ok && t.Kind == types.Vector && splat.X.Type().Kind != types.Vector {
		divisor = splat.X
	}
	r, known := g.ranges.Of(divisor)
	return !known || r.Min <= 0 && r.Max >= -1
}

// safeDivisor reports a zero divisor, and replaces with 1 each one that would trap.
func (g *generator) safeDivisor(node ir.Expr, op ir.Op, t *types.Type, dividend string, divisor value, source ir.Expr) value {
	g.use(divisor.unset, source, "the divisor")
	safe := g.snapshot(divisor, t)
	id := g.site(diag.DivisionByZero, node, "", func(detail) description {
		what := map[ir.Op]string{"/": "division", "%": "remainder of a division"}[op]
		if t.Kind == types.Vector {
			return description{message: fmt.Sprintf("%s by zero: a lane of %s is 0", what, ir.Text(source))}
		}
		return description{message: fmt.Sprintf("%s by zero: %s is 0", what, ir.Text(source))}
	})
	g.amend(id, func(s *site) { s.depends = []ir.Expr{source} })
	zero, lane := fmt.Sprintf("(%s == %s)", safe.code, g.zero(t).code), t.Lane()
	traps := zero
	if lane.Kind.IsSigned() {
		traps = fmt.Sprintf("(%s | ((%s == (%[3]s)(-1)) & (%s == (%[3]s)((%[5]s)(1ul << %d)))))",
			zero, safe.code, g.names.spell(t), dividend, g.names.spell(lane), 8*lane.Size()-1)
	}
	if t.Kind == types.Vector {
		zero = "any" + zero
	}
	g.emit("if (%s) %s", zero, fault(id, g.hushers(source), spoiledQuotient, "0", "0"))
	g.emit("%[1]s = %[2]s ? (%[3]s)(1) : %[1]s;", safe.code, traps, g.names.spell(t))
	return safe
}

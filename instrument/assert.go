package instrument

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

const maxOperands = 16

// operand is a part of an assert's condition whose value is reported.
type operand struct {
	expr  ir.Expr
	bit   int // in seen, which says what was evaluated and, above maxOperands, what was unset
	seen  string
	lanes []string // helpers that hold its bits
}

func (g *generator) assert(e *ir.Assert) {
	var operands []*operand
	id := g.site(diag.Assert, e, "", func(d detail) description {
		return description{message: "Assertion `" + e.Text + "` failed.", operands: g.describeOperands(operands, d)}
	})
	seen, words := "0", 0
	if id != silentSite && (g.detailed() || g.plan.Pass == Trace) {
		seen = g.helper("ulong")
		g.emit("%s = 0;", seen)
		for i, part := range operandsOf(e.Cond, nil) {
			o := &operand{expr: part, bit: i, seen: seen}
			for range part.Type().Lanes() {
				o.lanes = append(o.lanes, g.helper("ulong"))
			}
			operands, words, g.captures[part] = append(operands, o), words+len(o.lanes), o
		}
		g.sites[id].operands = words
	}
	g.nest(fmt.Sprintf("if (!(%s))", g.condition(e.Cond)), func() {
		if g.probing {
			g.emit("cldbg_fault(c, %d, %d, 0, %s, 0, %d);", id, g.hushers(e.Cond), seen, words)
		}
		for _, o := range operands {
			for _, lane := range o.lanes {
				g.emit("cldbg_operand(c, %s >> %d & 1 ? %s : 0);", seen, o.bit, lane)
			}
		}
		if e.Returns {
			g.jump(target{})
		}
	})
}

func isComparison(op ir.Op) bool {
	return slices.Contains([]ir.Op{"==", "!=", "<", "<=", ">", ">="}, op)
}

// operandsOf adds to found the parts of a condition that comparisons and logic join.
func operandsOf(e ir.Expr, found []ir.Expr) []ir.Expr {
	switch e := e.(type) {
	case *ir.Binary:
		if e.Op == "&&" || e.Op == "||" || isComparison(e.Op) {
			return operandsOf(e.Y, operandsOf(e.X, found))
		}
	case *ir.Unary:
		if e.Op == "!" {
			return operandsOf(e.X, found)
		}
	case *ir.Convert:
		if !e.Explicit {
			return operandsOf(e.X, found)
		}
	case *ir.Builtin:
		if slices.Contains([]string{"all", "any", "isnan", "isinf", "isfinite", "isnormal"}, e.Name) {
			return operandsOf(e.Args[0], found)
		}
	case *ir.Addr:
		if _, isString := e.X.(*ir.String); isString {
			return found
		}
	}
	if t := e.Type(); isConstant(e) || len(found) == maxOperands || !t.IsNumeric() && t.Kind != types.Pointer {
		return found
	}
	return append(found, e)
}

func (g *generator) capture(o *operand, v value) value {
	t := o.expr.Type()
	v = g.bind(v, t)
	for i, lane := range laneCodes(v.code, t) {
		bits := g.bitsOf(lane, t.Lane())
		if t.Kind == types.Pointer {
			bits = g.packPointer(v, t)
		}
		g.emit("%s = %s;", o.lanes[i], bits)
	}
	g.emit("%s |= (%s ? %#xul : 1ul) << %d;", o.seen, cmp.Or(v.unset, "0"), 1<<maxOperands|1, o.bit)
	return v
}

func (p *Program) describeOperands(operands []*operand, d detail) (described []diag.Operand) {
	words := d.operands
	for _, o := range operands {
		lanes, t, text := words[:len(o.lanes)], o.expr.Type(), ir.Text(o.expr)
		words = words[len(lanes):]
		if d.a>>o.bit&1 == 0 || slices.ContainsFunc(described, func(known diag.Operand) bool { return known.Text == text }) {
			continue
		}
		shown := "<uninitialized>"
		if d.a>>(o.bit+maxOperands)&1 == 0 {
			shown = p.formatLanes(t, lanes)
		}
		described = append(described, diag.Operand{Text: text, Value: shown})
	}
	return described
}

func (p *Program) formatLanes(t *types.Type, lanes []uint64) string {
	if t.Kind != types.Pointer {
		return values.Build(t, func(i int) (uint64, values.State) { return lanes[i], values.Known }).String()
	}
	switch pointer := values.DecodePointer(lanes[0]); {
	case lanes[0] == 0:
		return "NULL"
	case pointer.Object == 0:
		return "<unknown>"
	default:
		return "&" + elementName(p.object(uint64(pointer.Object)), pointer.Offset)
	}
}

package check

import (
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

var assert = Check{
	Name: "assert", Kinds: []diag.Kind{diag.Assert},
	Doc: "An assert whose condition is false, with the values on each side of its comparisons.",
	Attach: func(k *lower.Kernel) {
		a := assertCheck{k, map[ir.Expr]*operand{}}
		k.On.Assert.Do(a.begin)
		k.On.Evaluated.Do(a.capture)
	},
}

const maxOperands = 16

// operand is a part of an assert's condition whose value is reported.
type operand struct {
	expr  ir.Expr
	bit   int // in seen, which says what was evaluated and, above maxOperands, what was unset
	seen  string
	lanes []string // the variables that hold its bits
}

type assertCheck struct {
	*lower.Kernel
	operands map[ir.Expr]*operand
}

func (c assertCheck) begin(a *lower.Assertion) {
	var operands []*operand
	s := c.Faults.Site(nil, record.Site{Kind: diag.Assert, Node: a.Assert, Describe: func(f record.Failure) record.Description {
		return record.Description{Message: "Assertion `" + a.Text + "` failed.", Operands: c.describe(operands, f)}
	}})
	seen, words := "0", 0
	if s.ID != record.Silent && c.Reporting == lower.Describes {
		seen = c.C.Set("ulong", "0")
		for i, part := range operandsOf(a.Cond, nil) {
			o := &operand{expr: part, bit: i, seen: seen}
			for range part.Type().Lanes() {
				o.lanes = append(o.lanes, c.C.Scratch("ulong"))
			}
			operands, words, c.operands[part] = append(operands, o), words+len(o.lanes), o
		}
	}
	s.Operands = words
	a.Failed.Do(func() {
		c.C.Line("cldbg_fault(c, %d, %d, 0, %s, 0, %d);", s.ID, c.Faults.Suppressors(a.Cond), seen, words)
		for _, o := range operands {
			for _, lane := range o.lanes {
				c.C.Line("cldbg_operand(c, %s >> %d & 1 ? %s : 0);", seen, o.bit, lane)
			}
		}
	})
}

// operandsOf adds to found the parts of a condition that comparisons and logic join.
func operandsOf(e ir.Expr, found []ir.Expr) []ir.Expr {
	switch e := e.(type) {
	case *ir.Binary:
		if e.Op == "&&" || e.Op == "||" || e.Op.Compares() {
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
		if e.Op.Is(builtin.All, builtin.Any, "isnan", "isinf", "isfinite", "isnormal") {
			return operandsOf(e.Args[0], found)
		}
	case *ir.Addr:
		if _, isString := e.X.(*ir.String); isString {
			return found
		}
	}
	if t := e.Type(); ir.IsConstant(e) || len(found) == maxOperands || !t.IsNumeric() && !types.IsPointer(t) {
		return found
	}
	return append(found, e)
}

func (c assertCheck) capture(e *lower.Evaluation) {
	o := c.operands[e.Expr]
	if o == nil {
		return
	}
	t := e.Expr.Type()
	e.Value = c.Values.Bind(e.Value, t)
	for i, lane := range emit.Lanes(e.Value.Code, t) {
		bits := emit.Bits(lane, t.Lane())
		if types.IsPointer(t) {
			bits, _ = c.Objects.Pack(e.Value, t)
		}
		c.C.Line("%s = %s;", o.lanes[i], bits)
	}
	c.C.Line("%s |= (%s ? %#xul : 1ul) << %d;", o.seen, e.Value.Mask(), 1<<maxOperands|1, o.bit)
}

func (c assertCheck) describe(operands []*operand, f record.Failure) (described []diag.Operand) {
	words := f.Operands
	for _, o := range operands {
		lanes, text := words[:len(o.lanes)], ir.Text(o.expr)
		words = words[len(lanes):]
		if f.A&(1<<o.bit) == 0 || slices.ContainsFunc(described, func(known diag.Operand) bool { return known.Text == text }) {
			continue
		}
		shown := "<uninitialized>"
		if f.A&(1<<(o.bit+maxOperands)) == 0 {
			shown = findings.Value(c.Legend, o.expr.Type(), lanes)
		}
		described = append(described, diag.Operand{Text: text, Value: shown})
	}
	return described
}

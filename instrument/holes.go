package instrument

import (
	"cmp"
	"fmt"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// The generator's half of device/holes.cl.

const allHoles = "~0ul"

func (g *generator) hasHoles(t *types.Type) bool { return g.bitwise && t.Kind.IsInteger() }

// holesOf returns the unset bits of one lane of an integer, widened as its value would be.
func (g *generator) holesOf(v value, t *types.Type, lane int) string {
	if v.unset == "" {
		return "0ul"
	}
	return fmt.Sprintf("(ulong)(%s)(%s >> %d & 1 ? %s : 0)", g.names.spell(t.Lane()), v.unset, lane, cmp.Or(v.holes, allHoles))
}

// withHoles gives v, an integer, the holes that a formula has for each lane. Lanes that have none are set after all.
func (g *generator) withHoles(v value, t *types.Type, formula func(lane int) string) value {
	unset, lanes := g.keep("uint", v.unset), "0"
	for lane := range t.Lanes() {
		holes := g.keep("ulong", formula(lane))
		if lanes += fmt.Sprintf(" | (uint)((%s)%s != 0) << %d", g.names.spell(t.Lane()), holes, lane); t.Kind != types.Vector {
			v.holes = holes
		}
	}
	v.unset = g.keep("uint", fmt.Sprintf("cldbg_lanes(%s, %s)", unset, lanes))
	return v
}

// masking notes an operation that may drop unset bits, and reports whether this plan follows them.
func (g *generator) masking() bool {
	g.masks = true
	return g.bitwise
}

// operator is a binary operator with its operands, and the type that it computes in.
type operator struct {
	op     ir.Op
	via    *types.Type
	x, y   *value
	xt, yt *types.Type
}

// followsOperator reports whether the result's holes can be told, and if so binds the operands for operatorHoles.
func (g *generator) followsOperator(o operator) (follows bool) {
	if o.x.unset+o.y.unset == "" || !o.xt.Lane().Kind.IsInteger() || !o.yt.Lane().Kind.IsInteger() {
		return false
	}
	switch scalar := o.via.Kind != types.Vector; o.op {
	case "&", "|":
		follows = g.masking()
	case "<<", ">>":
		follows = scalar && g.masking()
	case "^", "+", "-", "*":
		follows = scalar && g.bitwise
	}
	if follows {
		*o.x, *o.y = g.bind(*o.x, o.xt), g.bind(*o.y, o.yt)
	}
	return follows
}

func (g *generator) operatorHoles(o operator, result value, t *types.Type) value {
	return g.withHoles(result, t, func(lane int) string {
		x, y := "(ulong)"+laneCodes(o.x.code, o.xt)[lane], "(ulong)"+laneCodes(o.y.code, o.yt)[lane]
		xHoles, yHoles := g.holesOf(*o.x, o.xt, lane), g.holesOf(*o.y, o.yt, lane)
		switch o.op {
		case "&":
			return fmt.Sprintf("cldbg_and_holes(%s, %s, %s, %s)", x, xHoles, y, yHoles)
		case "|":
			return fmt.Sprintf("cldbg_and_holes(~%s, %s, ~%s, %s)", x, xHoles, y, yHoles)
		case "*":
			return fmt.Sprintf("cldbg_product_holes(%s, %s, %s, %s)", x, xHoles, y, yHoles)
		case "+", "-":
			return fmt.Sprintf("cldbg_carried(%s | %s)", xHoles, yHoles)
		case "^":
			return fmt.Sprintf("(%s | %s)", xHoles, yHoles)
		}
		return fmt.Sprintf("(%s ? %s : (ulong)((%s)%s %s %s))", yHoles, allHoles, g.names.spell(o.via), xHoles, o.op, o.y.code)
	})
}

// convertHoles follows v's holes into the same number of another type.
func (g *generator) convertHoles(v, converted value, from, to *types.Type) value {
	if v.unset == "" || !from.Kind.IsInteger() || !to.Kind.IsInteger() || to.Kind == types.Bool {
		return converted
	}
	if to.Size() < from.Size() && g.masking() || g.bitwise {
		return g.withHoles(converted, to, func(int) string { return g.holesOf(v, from, 0) })
	}
	return converted
}

// builtinHoles follows holes through the built-ins that only move bits.
func (g *generator) builtinHoles(e *ir.Builtin, args []value, result value) value {
	t := e.Type()
	switch {
	case result.unset == "" || !t.Lane().Kind.IsInteger():
	case e.Name == "bitselect" && g.masking():
		selector := g.bind(args[2], t)
		return g.withHoles(result, t, func(lane int) string {
			return fmt.Sprintf("(bitselect(%s, %s, (ulong)%s) | %s)",
				g.holesOf(args[0], t, lane), g.holesOf(args[1], t, lane), laneCodes(selector.code, t)[lane], g.holesOf(selector, t, lane))
		})
	case e.Name == "as_"+t.Kind.String() || e.Name == "convert_"+t.Kind.String():
		return g.convertHoles(args[0], result, e.Args[0].Type(), t)
	}
	return result
}

func (g *generator) loadHoles(p place, into value) {
	if p.marked && into.holes != "" {
		g.emit("%s = cldbg_load_holes(c, %s, %s, %d);", into.holes, p.object, p.where(), p.size())
	}
}

func (g *generator) storeHoles(p place, v value) {
	if p.marked && p.register == nil && v.holes != "" && g.hasHoles(p.t) {
		g.emit("if (%s) cldbg_store_holes(c, %s, %s, %d, %s);", v.unset, p.object, p.where(), p.size(), v.holes)
	}
}

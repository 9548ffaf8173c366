package symbolic

import (
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
)

// function returns a component of the result of a built-in that only computes.
func (c calculator) function(e *ir.Builtin, args []value, component int) value {
	t := e.Type().Lane()
	if e.Op == builtin.Convert && !e.Saturate {
		from := e.Args[0].Type()
		return c.convert(args[0].component(from, component), from.Lane(), t)
	}
	if !isInteger(t) || !e.Op.Is(builtin.Min, builtin.Max, builtin.Clamp, builtin.Mul24, builtin.Mad24) {
		return value{}
	}
	forms, bounds := make([]linear, len(args)), make([]interval, len(args))
	for i, arg := range args {
		l, ok := c.exact(arg.component(e.Args[i].Type(), component), e.Args[i].Type().Lane())
		if !ok {
			return value{}
		}
		forms[i], bounds[i] = l, c.here.bound(l)
	}
	const maxFactor = 1<<23 - 1
	factors := interval{-maxFactor, maxFactor}
	switch {
	case e.Op == builtin.Min:
		return number(c.lesser(forms[0], forms[1]))
	case e.Op == builtin.Max:
		return number(c.greater(forms[0], forms[1]))
	case e.Op == builtin.Clamp && bounds[1].hi <= bounds[2].lo:
		return number(c.lesser(c.greater(forms[0], forms[1]), forms[2]))
	case e.Op == builtin.Clamp || !factors.holds(bounds[0]) || !factors.holds(bounds[1]):
		return value{}
	}
	product := c.binary("*", t, number(forms[0]), t, number(forms[1]), t)
	if e.Op == builtin.Mad24 && c.fits(product, t) {
		product = ring("+", t, product, number(forms[2]))
	}
	if !c.fits(product, t) { // the device decides what it then is
		return value{}
	}
	return product
}

// maxConstraints is how many a path may have before those of min and max are left out, since each makes bounds slower.
const maxConstraints = 8

func (c calculator) lesser(a, b linear) linear {
	switch difference := c.here.bound(a.minus(b)); {
	case difference.hi <= 0:
		return a
	case difference.lo >= 0:
		return b
	}
	if v := c.byLane(number(a), number(b), func(a, b uint64) uint64 { return uint64(min(int64(a), int64(b))) }); v.known {
		return v.linear
	}
	first, second := c.here.bound(a), c.here.bound(b)
	least := c.here.anyOf(interval{min(first.lo, second.lo), min(first.hi, second.hi)})
	for _, operand := range []linear{a, b} {
		// As in the end of a group's share: min(start + share, n).
		if !operand.isConstant() && !slices.ContainsFunc(operand.terms, func(t term) bool { return !t.isID() }) && len(c.here.constraints) < maxConstraints {
			*c.here = c.here.constrained(least.minus(operand), interval{everything.lo, 0})
		}
	}
	return least
}

func (c calculator) greater(a, b linear) linear { return c.lesser(a.times(-1), b.times(-1)).times(-1) }

package symbolic

import (
	"math/bits"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
)

// A calculator computes with values, given the tests that led to some point. What it learns of a new unknown it adds to those.
type calculator struct{ here *region }

func strideOf(pointer *types.Type) int64 { return int64(pointer.Elem.Size()) }

// anything returns an integer that may have any value of its type.
func (c calculator) anything(t *types.Type) value {
	if t.Size() == 8 || t.Kind == types.Bool { // whose byte in memory may be more than 1
		return value{}
	}
	return number(c.here.anyOf(rangeOf(t)))
}

// orAnything makes an unknown of each integer in a value of which nothing is known, so that tests can bound it.
func (c calculator) orAnything(v value, t *types.Type) value {
	return byComponent(t, func(i int) value {
		if part := v.component(t, i); part.known || !isInteger(t.Lane()) {
			return part
		}
		return c.anything(t.Lane())
	})
}

// fits reports whether an integer is its form itself, and not just congruent to it.
func (c calculator) fits(v value, t *types.Type) bool {
	if !v.known || !isInteger(t) {
		return false
	}
	all := rangeOf(t)
	return all.lo < 0 && v.magnitude() <= float64(all.hi) || all.holds(c.here.bound(v.linear))
}

// exact returns a form that equals an integer.
func (c calculator) exact(v value, t *types.Type) (linear, bool) {
	if c.fits(v, t) {
		return v.linear, true
	}
	if !isInteger(t) {
		return linear{}, false
	}
	if wrapped := c.byLane(v, v, func(bits, _ uint64) uint64 { return values.Wrap(t.Kind, bits) }); c.fits(wrapped, t) {
		return wrapped.linear, true
	}
	v = c.anything(t)
	return v.linear, v.known
}

// byLane applies a function in each lane, if that decides both operands.
func (c calculator) byLane(a, b value, apply func(a, b uint64) uint64) value {
	if !a.known || !b.known || !a.isByLane() || !b.isByLane() {
		return value{}
	}
	at := func(lane int) int64 { return int64(apply(uint64(a.inLane(lane)), uint64(b.inLane(lane)))) }
	if a.isConstant() && b.isConstant() {
		return number(constant(at(0)))
	}
	table, ok := c.here.tabulate(c.here.active, at)
	return value{linear: table, known: ok}
}

func (c calculator) convert(v value, from, to *types.Type) value {
	switch {
	case types.IsPointer(from) && types.IsPointer(to):
		return v
	case to.Kind == types.Vector:
		return byComponent(to, func(i int) value { return c.convert(v.component(from, i), from.Lane(), to.Elem) })
	case !isInteger(from) || !isInteger(to):
		return value{}
	case to.Size() <= from.Size() && to.Kind != types.Bool:
		return v
	}
	l, ok := c.exact(v, from)
	switch {
	case !ok:
		return value{}
	case to.Kind != types.Bool || c.fits(number(l), to):
		return number(l)
	}
	return c.byLane(number(l), number(l), func(bits, _ uint64) uint64 { return min(bits, 1) })
}

func unary(op ir.Op, t *types.Type, v value) value {
	switch {
	case !v.known || !isInteger(t) || op == "!":
		return value{}
	case op == "-":
		return number(v.times(-1))
	case op == "~":
		return number(constant(-1).minus(v.linear))
	}
	return v
}

// advance moves a pointer by an index, of some type, times a stride.
func (c calculator) advance(pointer, index value, t *types.Type, stride int64) value {
	var moved value
	if i, ok := c.exact(index, t); ok && pointer.known && stride != 0 && i.canScale(stride) {
		moved = number(pointer.add(stride, i))
	}
	moved.target = pointer.target
	return moved
}

// operate applies an operator other than a test of scalars. Its result has the type t.
func (c calculator) operate(op ir.Op, t *types.Type, a value, left *types.Type, b value, right *types.Type) value {
	switch {
	case op == ",":
		return b
	case op.Compares() || op == "&&" || op == "||":
		return value{}
	}
	return byComponent(t, func(i int) value {
		return c.binary(op, t.Lane(), a.component(left, i), left.Lane(), b.component(right, i), right.Lane())
	})
}

func (c calculator) binary(op ir.Op, t *types.Type, a value, left *types.Type, b value, right *types.Type) value {
	switch {
	case types.IsPointer(t) && op == "+":
		return c.advance(a, b, right, strideOf(t))
	case types.IsPointer(t):
		return c.advance(a, b, right, -strideOf(t))
	case !isInteger(t) || !isInteger(left) || !isInteger(right):
		return value{}
	}
	if v := ring(op, t, a, b); v.known {
		return v
	}
	if isBitwise(op) && a.known && a.isConstant() {
		a, b = b, a
	}
	first, ok1 := c.exact(a, left)
	second, ok2 := c.exact(b, right)
	if !ok2 {
		return value{}
	}
	divisors := c.here.bound(second)
	switch {
	case op.Divides() && (divisors.has(0) || divisors.has(-1)): // which a probe may replace
		return value{}
	case ok1 && first.isByLane() && second.isByLane():
		return c.byLane(number(first), number(second), values.BinaryLane(op, t))
	case ok1 && second.isConstant():
		if v := c.divide(op, t, first, second.base); v.known {
			return v
		}
		if isBitwise(op) && !slices.ContainsFunc(first.terms, func(t term) bool { return !t.isID() && !t.isByLane() }) {
			if v := c.mask(op, t, first, second.base); v.known {
				return v
			}
		}
	}
	switch {
	case op == "&" && divisors.lo >= 0:
		return number(c.here.anyOf(interval{0, divisors.hi}))
	case op == "%" && divisors.lo > 0 && !t.Kind.IsSigned() && !ok1:
		return number(c.here.anyOf(interval{0, divisors.hi - 1}))
	case !ok1:
		return value{}
	}
	// Beyond what is followed, a product's bounds are only a token.
	if bounds, ok := c.here.bound(first).asRange().Combine(op, divisors.asRange()); ok && rangeOf(t).holds(intervalOf(bounds)) {
		return number(c.here.anyOf(intervalOf(bounds)))
	}
	return value{}
}

// ring applies the operators that keep forms linear, and keep them congruent even if they wrap.
func ring(op ir.Op, t *types.Type, a, b value) value {
	if op == "*" && a.isConstant() {
		a, b = b, a
	}
	switch {
	case !a.known || !b.known:
	case op == "+":
		return number(a.plus(b.linear))
	case op == "-":
		return number(a.minus(b.linear))
	case op == "*" && b.isConstant() && a.canScale(b.base):
		return number(a.times(b.base))
	case op == "<<" && b.isConstant() && isShiftCount(b.base, t) && a.canScale(1<<b.base):
		return number(a.times(1 << b.base))
	}
	return value{}
}

func isBitwise(op ir.Op) bool { return op == "&" || op == "|" || op == "^" }

func isShiftCount(n int64, t *types.Type) bool { return n >= 0 && n < 32 && n < int64(8*t.Size()) }

// divide applies a division or a remainder by a constant, or a shift or a mask that is one, to a number that is not negative.
func (c calculator) divide(op ir.Op, t *types.Type, dividend linear, divisor int64) value {
	switch {
	case op == ">>" && isShiftCount(divisor, t):
		op, divisor = "/", 1<<divisor
	case op == "&" && bits.OnesCount64(uint64(divisor+1)) == 1:
		op, divisor = "%", divisor+1
	}
	bounds := c.here.bound(dividend)
	if !op.Divides() || divisor <= 0 || bounds.lo < 0 {
		return value{}
	}
	rest, multiples := dividend.partition(func(t term) bool { return t.weight%divisor != 0 })
	var result linear
	parts := c.here.bound(rest)
	switch least := floorDiv(parts.lo, divisor); {
	case !rest.canScale(1):
		return value{}
	case least == floorDiv(parts.hi, divisor):
		result = constant(least)
	case rest.isByLane():
		result = c.byLane(number(rest), number(rest), func(n, _ uint64) uint64 { return uint64(floorDiv(int64(n), divisor)) }).linear
	case op == "%" && !slices.ContainsFunc(dividend.terms, term.isID): // data, from which no index is put together again
		return number(c.here.anyOf(interval{0, min(divisor-1, bounds.hi)}))
	default:
		c.here.wantDigits(rest, divisor)
		result, multiples = c.here.quotientOf(dividend, divisor, interval{bounds.lo / divisor, bounds.hi / divisor}), linear{}
	}
	for _, t := range multiples.terms {
		result = result.plus(linear{terms: []term{{t.unknown, t.weight / divisor}}})
	}
	if op == "/" {
		return number(result)
	}
	if !result.canScale(divisor) {
		return value{}
	}
	remainder := dividend.add(-divisor, result)
	*c.here = c.here.constrained(remainder, interval{0, divisor - 1})
	return number(remainder)
}

// mask applies &, | or ^ to a sum of ids and a constant whose ones, or zeros, lie side by side.
func (c calculator) mask(op ir.Op, t *types.Type, ids linear, bitmap int64) value {
	run := bitmap
	if bitmap < 0 {
		run = ^bitmap
	}
	lowest := run & -run
	if run == 0 || bits.OnesCount64(uint64(run+lowest)) != 1 {
		return value{}
	}
	under := c.divide("/", t, ids, lowest)
	if under.known {
		under = c.divide("%", t, under.linear, run/lowest+1)
	}
	if !under.known || !under.canScale(lowest) {
		return value{}
	}
	common := under.times(lowest)
	if bitmap < 0 {
		common = ids.minus(common)
	}
	switch op {
	case "|":
		return number(ids.plus(constant(bitmap)).minus(common))
	case "^":
		return number(ids.plus(constant(bitmap)).add(-2, common))
	}
	return number(common)
}

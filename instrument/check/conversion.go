package check

import (
	"fmt"
	"math"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/instrument/lower"
)

var conversion = Check{
	Name: "conversion", Kinds: []diag.Kind{diag.Conversion},
	Doc:    "A float that is NaN or out of range becomes an integer without _sat, or a finite number becomes an infinite half.",
	Attach: attachConversion,
}

type conversionCheck struct {
	*lower.Kernel
	tests bool
}

// A narrowing is a conversion that some numbers do not survive.
type narrowing struct {
	source   ir.Expr // the expression that is converted, or a compound assignment
	from, to *types.Type
	rounding builtin.Rounding
}

func attachConversion(k *lower.Kernel) {
	c := &conversionCheck{Kernel: k}
	c.tests = watches(k, diag.Conversion, func(e ir.Expr) bool { return c.narrowingOf(e) != nil })
	k.On.Operate.Do(func(o *lower.Operation) {
		if n := c.narrowingOf(o.Node); n != nil && !k.C.Static {
			c.convert(o, n)
		}
	})
	k.On.Narrow.Do(func(h *lower.Halves) {
		if n := c.narrowingOf(h.Node); n != nil && c.tests {
			h.Value.Unset = lower.Join(h.Value.Unset, c.testHalf(h.Node.(ir.Expr), n, h.Value.Code, h.Value))
		}
	})
}

// narrowingOf returns the conversion that a node makes, unless it cannot fail.
func (c *conversionCheck) narrowingOf(node ir.Node) *narrowing {
	var n narrowing
	switch e := node.(type) {
	case *ir.Convert:
		n = narrowing{source: e.X, from: e.X.Type(), to: e.Type()}
	case *ir.Assign:
		if e.Op == "" {
			return nil
		}
		n = narrowing{source: e, from: e.Via, to: e.X.Type()}
	case *ir.Builtin:
		if e.Op == builtin.Convert && !e.Saturate {
			n = narrowing{e.Args[0], e.Args[0].Type(), e.Type(), e.Rounding}
		} else if e.Class == builtin.VectorStore && e.Half {
			n = narrowing{e.Args[0], e.Args[0].Type(), types.VectorOf(types.Half, e.Width), e.Rounding}
		} else {
			return nil
		}
	default:
		return nil
	}
	n.from, n.to = n.from.Unqualified(), n.to.Unqualified()
	toInteger := types.IsFloat(n.from) && n.to.Lane().Kind.IsInteger() && n.to.Kind != types.Bool
	toHalf := types.IsHalf(n.to) && !types.IsHalf(n.from) && n.rounding != builtin.ToZero && !c.Ranges.Within(n.source, -maxHalf, maxHalf)
	if !toInteger && !toHalf {
		return nil
	}
	return &n
}

const maxHalf = 65504

func (c *conversionCheck) convert(o *lower.Operation, n *narrowing) {
	if types.IsHalf(n.to) && !c.tests {
		return
	}
	var source string
	if o.Op == "" {
		source = bind(c.Kernel, o, 0).Code
	} else { // still one expression, so that it fuses as before
		source = c.C.Hold(n.from, fmt.Sprintf("(%s %s %s)", c.C.Cast(o.Operands[0].Code, n.from), o.Op, o.Operands[1].Code))
	}
	if types.IsHalf(n.to) {
		o.Unset = lower.Join(o.Unset, c.testHalf(o.Node, n, source, o.Operands...))
		if o.Op != "" && types.IsFloat(n.from) {
			o.Instead = c.C.Cast(source, n.to)
		}
		return
	}
	float, t := c.asFloat(source, n.from)
	bits := c.C.Hold(bitsOf(t), opaque(c.Kernel, c.C.Reinterpret(float, bitsOf(t))))
	o.Instead = c.toInteger(o.Node, c.C.Reinterpret(bits, t), n)
	if !c.tests {
		return
	}
	limit, round := math.Ldexp(1, widthOf(n.to)), rounder(n.rounding)
	least := 0.0
	if isSigned(n.to) {
		least, limit = -limit/2, limit/2
	}
	above := leastMagnitude(t, func(x float64) bool { return round(x) >= limit })
	below := leastMagnitude(t, func(x float64) bool { return round(-x) < least })
	// Tests of the bits cannot be dropped by options that assume finite numbers, and they catch each NaN too.
	signed := types.Truth(bitsOf(t))
	if t.Kind == types.Double {
		signed = types.Scalar(types.Long)
	}
	h := c.hazard(o.Node, n, float, t, o.Operands)
	h.bad = fmt.Sprintf("(%s >= %s) | (%s >= %s)", c.C.Reinterpret(bits, signed), c.number(above, signed), bits, c.number(signOf(t)|below, bitsOf(t)))
	h.describe = func(v []values.Value) string {
		return fmt.Sprintf("%s is %s, which does not fit in %s", ir.Text(n.source), v[0], n.to.Lane().Kind)
	}
	o.Unset = lower.Join(o.Unset, h.test(c.Kernel))
}

// toInteger converts to a small type through a 32-bit one, as devices do. A compiler could else take any upper bits to be clear.
func (c *conversionCheck) toInteger(node ir.Expr, float string, n *narrowing) string {
	wide := n.to
	if widthOf(wide) < 32 && isSigned(wide) {
		wide = types.VectorOf(types.Int, wide.Lanes())
	} else if widthOf(wide) < 32 {
		wide = types.VectorOf(types.UInt, wide.Lanes())
	}
	if _, isCall := node.(*ir.Builtin); !isCall {
		return c.C.Cast(c.C.Cast(float, wide), n.to)
	}
	return c.C.Convert(emit.Call("convert_"+c.C.Spell(wide)+n.rounding.Suffix(), float), n.to)
}

// testHalf tests a number that becomes a half, and returns the result's mask.
func (c *conversionCheck) testHalf(node ir.Expr, n *narrowing, source string, operands ...lower.Value) string {
	float, t := c.asFloat(source, n.from)
	const halfway = 65520 // to where the next half would be
	first := leastMagnitude(t, func(x float64) bool { return x >= halfway || x > maxHalf && n.rounding > builtin.ToZero })
	infinity := leastMagnitude(t, func(x float64) bool { return math.IsInf(x, 0) })
	u := bitsOf(t)
	bits := c.C.Reinterpret(float, u)
	switch n.rounding {
	case builtin.ToPositive:
	case builtin.ToNegative:
		bits = fmt.Sprintf("(%s ^ %s)", bits, c.number(signOf(t), u))
	default:
		bits = fmt.Sprintf("(%s & %s)", bits, c.number(signOf(t)-1, u))
	}
	h := c.hazard(node, n, float, t, operands)
	h.bad = fmt.Sprintf("%s - %s < %s", bits, c.number(first, u), c.number(infinity-first, u))
	h.describe = func(v []values.Value) string {
		return fmt.Sprintf("%s is %s, which becomes infinite as a half", ir.Text(n.source), v[0])
	}
	return h.test(c.Kernel)
}

func (c *conversionCheck) hazard(node ir.Expr, n *narrowing, float string, t *types.Type, operands []lower.Value) hazard {
	return hazard{
		kind: diag.Conversion, node: node, tested: t, lanes: t.Lanes(), operands: operands, depends: []ir.Expr{n.source}, shown: []shown{{n.source, float, t}},
	}
}

// asFloat returns a number as floats, unless it is of doubles. That is exact for all that is near a limit.
func (c *conversionCheck) asFloat(code string, t *types.Type) (string, *types.Type) {
	if kind := t.Lane().Kind; kind == types.Float || kind == types.Double {
		return code, types.VectorOf(kind, t.Lanes())
	}
	floats := types.VectorOf(types.Float, t.Lanes())
	return c.C.Hold(floats, c.C.Convert(code, floats)), floats
}

func (c *conversionCheck) number(n uint64, t *types.Type) string {
	return c.C.Cast(fmt.Sprintf("%#xul", n), t.Lane())
}

// bitsOf returns the unsigned type that holds the bits of floats or doubles.
func bitsOf(t *types.Type) *types.Type {
	if t.Lane().Kind == types.Double {
		return types.VectorOf(types.ULong, t.Lanes())
	}
	return types.VectorOf(types.UInt, t.Lanes())
}

func signOf(t *types.Type) uint64 { return 1 << (widthOf(t) - 1) }

func rounder(mode builtin.Rounding) func(float64) float64 {
	switch mode {
	case builtin.ToNearest:
		return math.RoundToEven
	case builtin.ToPositive:
		return math.Ceil
	case builtin.ToNegative:
		return math.Floor
	}
	return math.Trunc
}

// leastMagnitude returns the bits of the least positive float or double that is too large, as infinity must be.
func leastMagnitude(t *types.Type, tooLarge func(float64) bool) uint64 {
	decode, high := math.Float64frombits, math.Float64bits(math.Inf(1))
	if t.Lane().Kind == types.Float {
		decode = func(bits uint64) float64 { return float64(math.Float32frombits(uint32(bits))) }
		high = uint64(math.Float32bits(float32(math.Inf(1))))
	}
	for low := uint64(0); low < high; {
		if middle := low + (high-low)/2; tooLarge(decode(middle)) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return high
}

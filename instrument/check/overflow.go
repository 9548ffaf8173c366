package check

import (
	"fmt"
	"math/big"
	"sync"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/instrument/lower"
)

var overflow = Check{
	Name: "overflow", Kinds: []diag.Kind{diag.Overflow},
	Doc:    "A signed operation whose result does not fit its type, or a factor of mul24 or mad24 that has more than 24 bits.",
	Attach: attachOverflow,
}

type overflowCheck struct {
	*lower.Kernel
	tests     bool
	scrambled func() *analysis.Flow
	resigned  func() map[ir.Expr]bool
}

func attachOverflow(k *lower.Kernel) {
	c := &overflowCheck{Kernel: k, scrambled: sync.OnceValue(func() *analysis.Flow { return k.Facts.Scrambled(k.Ranges) })}
	c.resigned = sync.OnceValue(func() map[ir.Expr]bool { return resignedMagnitudes(k.Facts) })
	c.tests = watches(k, diag.Overflow, c.mayOverflow)
	k.On.Operate.Do(func(o *lower.Operation) {
		if k.C.Static || !c.mayOverflow(o.Node) {
			return
		}
		switch e := o.Node.(type) {
		case *ir.Builtin:
			if e.Op == "abs" {
				c.magnitude(o)
			} else {
				c.product24(o, e)
			}
		case *ir.Unary:
			c.negation(o)
		default:
			c.operator(o)
		}
	})
}

func isSigned(t *types.Type) bool { return t.Lane().Kind.IsSigned() }

func unsignedOf(t *types.Type) *types.Type {
	return types.VectorOf(t.Lane().Kind.Unsigned(), t.Lanes())
}

func widthOf(t *types.Type) int { return 8 * t.Lane().Size() }

// mayOverflow reports whether e is an operation that can overflow, and whose operands' ranges do not rule that out.
func (c *overflowCheck) mayOverflow(e ir.Expr) bool {
	exceeds := func(t *types.Type, op ir.Op, operands ...ir.Expr) bool {
		return isSigned(t) && (op == "+" || op == "-" || op == "*" || op.Divides()) && !c.Ranges.Fits(t, op, operands...)
	}
	switch e := e.(type) {
	case *ir.Unary:
		return e.Op == "-" && exceeds(e.Type(), e.Op, e.X)
	case *ir.Binary:
		return !types.IsPointer(e.X.Type()) && exceeds(e.Type(), e.Op, e.X, e.Y)
	case *ir.Assign:
		return e.Op != "" && !types.IsPointer(e.X.Type()) && exceeds(e.Via, e.Op, e.X, e.Y) && !c.Ranges.Settled(e)
	case *ir.Builtin:
		if e.Op == "abs" {
			return exceeds(e.Args[0].Type(), "-", e.Args[0]) && c.resigned()[e]
		}
		if e.Op.Is(builtin.Mul24, builtin.Mad24) {
			least, most := factorRange(e.Type())
			return !c.Ranges.Within(e.Args[0], least, most) || !c.Ranges.Within(e.Args[1], least, most) || exceeds(e.Type(), "*", e.Args...)
		}
	}
	return false
}

func factorRange(t *types.Type) (least, most int64) {
	if isSigned(t) {
		return -1 << 23, 1<<23 - 1
	}
	return 0, 1<<24 - 1
}

// wrapped computes in the unsigned type, which gives the device's own bits and leaves the optimiser nothing to assume.
func (c *overflowCheck) wrapped(t *types.Type, x string, op ir.Op, y string) string {
	u := unsignedOf(t)
	return c.C.Reinterpret(fmt.Sprintf("%s %s %s", c.C.Reinterpret(x, u), op, c.C.Reinterpret(y, u)), t)
}

// failed returns the test of whether x op y has overflowed into a result.
func (c *overflowCheck) failed(t *types.Type, x string, op ir.Op, y, result string) string {
	switch zero := c.C.Zero(t); {
	case op == "+":
		return fmt.Sprintf("((%[1]s ^ %[3]s) & (%[2]s ^ %[3]s)) < %[4]s", x, y, result, zero)
	case op == "-":
		return fmt.Sprintf("((%[1]s ^ %[2]s) & (%[1]s ^ %[3]s)) < %[4]s", x, y, result, zero)
	case t.Kind == types.Int:
		return fmt.Sprintf("(long)%s * %s != %s", x, y, result)
	}
	return fmt.Sprintf("mul_hi(%s, %s) != %s >> %d", x, y, result, widthOf(t)-1)
}

// isLeast returns the test of whether a number is the least of its signed type.
func isLeast(k *lower.Kernel, code string, t *types.Type) string {
	return fmt.Sprintf("(%s == %s)", code, k.C.Cast(k.C.Cast(fmt.Sprintf("(1ul << %d)", widthOf(t)-1), t.Lane()), t))
}

func (c *overflowCheck) report(o *lower.Operation, h hazard) {
	h.meant = follows(c.Kernel) && c.scrambled().Carries(o.Node)
	o.Unset = lower.Join(o.Unset, h.test(c.Kernel))
}

func overflowed(e ir.Expr, t *types.Type, detail string) string {
	return fmt.Sprintf("%s overflows %s: %s", ir.Text(e), t.Lane().Kind, detail)
}

func (c *overflowCheck) operator(o *lower.Operation) {
	t := o.Via.Unqualified()
	if !c.tests {
		if !o.Op.Divides() { // which the check of divisions guards
			o.Instead = c.C.Cast(c.wrapped(t, c.C.Cast(o.Operands[0].Code, t), o.Op, o.Operands[1].Code), o.Type)
		}
		return
	}
	h := hazardOf(c.Kernel, diag.Overflow, o, 0, 1)
	x, y := c.C.Cast(o.Operands[0].Code, t), o.Operands[1].Code
	h.describe = func(v []values.Value) string {
		return overflowed(o.Node, t, fmt.Sprintf("%d %s %d is %s", v[0].Int(), o.Op, v[1].Int(), exactly(v[0].Int(), o.Op, v[1].Int())))
	}
	if o.Op.Divides() {
		h.bad = overflowsDivision(c.Kernel, x, y, t)
		h.describe = func(v []values.Value) string {
			return overflowed(o.Node, t, fmt.Sprintf("%d / -1 is %s", v[0].Int(), exactly(0, "-", v[0].Int())))
		}
	} else {
		result := c.C.Hold(t, c.wrapped(t, x, o.Op, y))
		o.Instead, h.bad = c.C.Cast(result, o.Type), c.failed(t, x, o.Op, y, result)
	}
	c.report(o, h)
}

func exactly(x int64, op ir.Op, y int64) *big.Int {
	a, b := big.NewInt(x), big.NewInt(y)
	switch op {
	case "+":
		return a.Add(a, b)
	case "-":
		return a.Sub(a, b)
	}
	return a.Mul(a, b)
}

func (c *overflowCheck) negation(o *lower.Operation) {
	if c.tests {
		h := hazardOf(c.Kernel, diag.Overflow, o, 0)
		h.bad = isLeast(c.Kernel, o.Operands[0].Code, o.Type)
		h.describe = func(v []values.Value) string {
			return overflowed(o.Node, o.Type, fmt.Sprintf("-(%d) is %s", v[0].Int(), exactly(0, "-", v[0].Int())))
		}
		c.report(o, h)
	}
	o.Instead = c.wrapped(o.Type, c.C.Zero(o.Type), "-", o.Operands[0].Code)
}

// resignedMagnitudes returns the calls of abs whose result goes straight back into the signed type. abs itself is right, since its result is unsigned.
func resignedMagnitudes(facts *analysis.Facts) map[ir.Expr]bool {
	found := map[ir.Expr]bool{}
	for _, fn := range facts.Funcs {
		if fn.Body == nil {
			continue
		}
		ir.Walk(fn.Body, func(n ir.Node) bool {
			if cast, ok := n.(*ir.Convert); ok && cast.Type().Kind.IsSigned() {
				call, isCall := cast.X.(*ir.Builtin)
				found[cast.X] = isCall && call.Op == "abs" && call.Args[0].Type().Kind == cast.Type().Kind
			}
			return true
		})
	}
	return found
}

func (c *overflowCheck) magnitude(o *lower.Operation) {
	h, t := hazardOf(c.Kernel, diag.Overflow, o, 0), o.Exprs[0].Type().Unqualified()
	x := o.Operands[0].Code
	o.Instead = c.C.Cast(fmt.Sprintf("(%[1]s < 0 ? %s : %[1]s)", x, c.wrapped(t, c.C.Zero(t), "-", x)), o.Type)
	if c.tests {
		h.bad = isLeast(c.Kernel, x, t)
		h.describe = func(v []values.Value) string {
			return overflowed(o.Node, t, fmt.Sprintf("it is %s", exactly(0, "-", v[0].Int())))
		}
		c.report(o, h)
	}
}

// product24 leaves the product to the device, which alone knows what it makes of wide factors.
func (c *overflowCheck) product24(o *lower.Operation, call *ir.Builtin) {
	t, u := o.Type, unsignedOf(o.Type)
	if !c.tests && !isSigned(t) {
		return
	}
	h := hazardOf(c.Kernel, diag.Overflow, o, []int{0, 1, 2}[:len(o.Operands)]...)
	x, y := o.Operands[0].Code, o.Operands[1].Code
	least, most := factorRange(t)
	offset := func(factor string) string { return fmt.Sprintf("(%s + %du)", c.C.Reinterpret(factor, u), -least) }
	h.bad = fmt.Sprintf("((%s | %s) > %du)", offset(x), offset(y), most-least)
	if isSigned(t) {
		// A driver may write it as x * y, and assume that this fits. The second factor is hidden from it.
		result := c.C.Hold(t, emit.Call(string(builtin.Mul24), x, c.C.Reinterpret(opaque(c.Kernel, c.C.Reinterpret(y, u)), t)))
		h.bad += fmt.Sprintf(" | (%s)", c.failed(t, x, "*", y, c.wrapped(t, x, "*", y)))
		if call.Op == builtin.Mad24 {
			product, z := result, o.Operands[2].Code
			result = c.C.Hold(t, c.wrapped(t, product, "+", z))
			h.bad += fmt.Sprintf(" | (%s)", c.failed(t, product, "+", z, result))
		}
		o.Instead = result
	}
	h.describe = func(v []values.Value) string {
		for i, factor := range v[:2] {
			if n := factor.Int(); n < least || n > most {
				return fmt.Sprintf("%s takes factors of 24 bits, and %s is %d", call.Name, ir.Text(call.Args[i]), n)
			}
		}
		text, exact := fmt.Sprintf("%d * %d", v[0].Int(), v[1].Int()), v[0].Int()*v[1].Int()
		if len(v) == 3 && exact == int64(int32(exact)) {
			text, exact = fmt.Sprintf("%s + %d", text, v[2].Int()), exact+v[2].Int()
		}
		return overflowed(call, t, fmt.Sprintf("%s is %d", text, exact))
	}
	if c.tests {
		c.report(o, h)
	}
}

// opaque returns the same bits of an unsigned integer, but so that the compiler cannot fold what is computed from them.
func opaque(k *lower.Kernel, bits string) string {
	return fmt.Sprintf("(%s ^ %s)", bits, k.Runtime.Zero())
}

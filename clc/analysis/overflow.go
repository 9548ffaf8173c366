package analysis

import (
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// OfLanes bounds every lane of an integer or a vector of them.
func (r *Ranges) OfLanes(e ir.Expr) (Range, bool) {
	t := e.Type()
	if t.Kind != types.Vector || !t.Elem.Kind.IsInteger() {
		return r.Of(e)
	}
	if proven, ok := r.proven[e]; ok {
		return proven, true
	}
	if splat, ok := e.(*ir.Convert); ok && splat.X.Type().Kind != types.Vector {
		return r.Of(splat.X)
	}
	if literal, ok := e.(*ir.VectorLit); ok {
		if all, known := r.anyOf(literal.Parts); known {
			return all, true
		}
	}
	return typeRange(t.Elem)
}

// Within reports whether every lane of an integer is known to lie between two bounds.
func (r *Ranges) Within(e ir.Expr, least, most int64) bool {
	found, known := r.OfLanes(e)
	return known && found.Min >= least && found.Max <= most
}

// Fits reports whether -x, x op y, or x * y + z, by the number of operands, is known to fit a signed type.
func (r *Ranges) Fits(t *types.Type, op ir.Op, operands ...ir.Expr) bool {
	limit := math.Ldexp(1, 8*t.Lane().Size()-1)
	// Floats are exact near the limit of an int, and rounding can only bring a number up to that of a long.
	bounds := make([][2]float64, len(operands))
	for i, e := range operands {
		bounds[i] = [2]float64{-limit, limit}
		if found, known := r.OfLanes(e); known {
			bounds[i] = [2]float64{float64(found.Min), float64(found.Max)}
		}
	}
	x, y := bounds[0], bounds[len(bounds)-1]
	var least, most float64
	switch {
	case len(operands) == 1:
		least, most = -x[1], -x[0]
	case op == "+":
		least, most = x[0]+y[0], x[1]+y[1]
	case op == "-":
		least, most = x[0]-y[1], x[1]-y[0]
	case op.Divides():
		return x[0] > -limit || y[0] > -1 || y[1] < -1
	default:
		factor := bounds[1]
		corners := []float64{x[0] * factor[0], x[0] * factor[1], x[1] * factor[0], x[1] * factor[1]}
		least, most = slices.Min(corners), slices.Max(corners)
		if len(operands) == 3 {
			least, most = min(least, least+y[0]), max(most, most+y[1])
		}
	}
	return least > -limit-1 && most < limit
}

// Settled reports whether an assignment steps a loop's counter, and the loop's test keeps it from overflowing.
func (r *Ranges) Settled(step *ir.Assign) bool {
	loop := r.steps[step]
	if loop == nil {
		return false
	}
	if _, _, counted := r.counted(loop); counted && loop.Post == step {
		return true
	}
	ref, _ := step.X.(*ir.VarRef)
	if ref == nil || loop.TestsLast || !r.facts.InRegister(ref.Var) || r.jumpy[ref.Var.Func] || ref.Var.Type.Kind != step.Via.Kind {
		return false
	}
	writes := 0
	for _, part := range []ir.Node{loop.Cond, loop.Body, loop.Post} {
		ir.Walk(part, func(n ir.Node) bool {
			eachWrite(n, nil, func(w write) {
				if named(w.to) == ref.Var {
					writes++
				}
			})
			return true
		})
	}
	return writes == 1 && r.leavesRoom(loop.Cond, ref.Var, step)
}

// leavesRoom reports whether a step of v fits its type whenever a condition holds.
func (r *Ranges) leavesRoom(cond ir.Expr, v *ir.Var, step *ir.Assign) bool {
	test, _ := cond.(*ir.Binary)
	if test != nil && test.Op == "&&" {
		return r.leavesRoom(test.X, v, step) || r.leavesRoom(test.Y, v, step)
	}
	if test == nil || loadedVar(test.X) != v || step.Op != "+" && step.Op != "-" || !slices.Contains(towards[test.Op], step.Op) {
		return false
	}
	strict := test.Op == "<" || test.Op == ">"
	return strict && r.Within(step.Y, 0, 1) || r.Within(step.Y, 0, rangeLimit) && r.Fits(v.Type, step.Op, test.Y, step.Y)
}

// Scrambled follows the values of hashes and random generators, whose arithmetic is meant to wrap.
func (f *Facts) Scrambled(r *Ranges) *Flow {
	feedback := map[ir.Expr]bool{}
	f.walk(func(n ir.Node, _ *ir.Func) {
		if assign, ok := n.(*ir.Assign); ok {
			feedback[assign] = r.feedsBack(assign)
		}
	})
	return f.newFlow(nil, f.In(types.Private), func(e ir.Expr) bool { return feedback[e] || r.scrambles(e) }).solve()
}

// scrambles reports whether e is a rotation, an exclusive or with a shift, or a product with a large odd constant.
func (r *Ranges) scrambles(e ir.Expr) bool {
	const large = 1 << 16
	switch op, x, y := ir.Operator(e); op {
	case "^":
		return isShift(x) || isShift(y)
	case "*":
		return slices.ContainsFunc([]ir.Expr{x, y}, func(factor ir.Expr) bool {
			n := r.oddConstant(factor)
			return n > large && !isPowerOfTwo(n+1) && !isPowerOfTwo(n-1) // INT_MAX mixes nothing
		})
	}
	call, ok := e.(*ir.Builtin)
	return ok && call.Op == "rotate"
}

// feedsBack reports whether an assignment is one such as h = 31 * h + c or h += h << 10.
func (r *Ranges) feedsBack(assign *ir.Assign) bool {
	const least = 31
	isState := func(e ir.Expr) bool { return ir.Text(e) == ir.Text(assign.X) }
	return ir.Has(assign, func(e ir.Expr) bool {
		switch op, x, y := ir.Operator(e); op {
		case "*":
			return r.oddConstant(y) >= least && isState(x) || r.oddConstant(x) >= least && isState(y)
		case "+", "-":
			return slices.ContainsFunc([][2]ir.Expr{{x, y}, {y, x}}, func(terms [2]ir.Expr) bool {
				inner, shifted, _ := ir.Operator(terms[0])
				return inner == "<<" && isState(shifted) && isState(terms[1])
			})
		}
		return false
	})
}

// oddConstant returns the magnitude of an odd number that the source gives, or 0.
func (r *Ranges) oddConstant(e ir.Expr) uint64 {
	switch e := r.definition(e).(type) {
	case *ir.Unary:
		return r.oddConstant(e.X)
	case *ir.Const:
		if n := int64(e.Bits); e.Type().Kind.IsInteger() && n%2 != 0 {
			return uint64(max(n, -n))
		}
	}
	return 0
}

// definition looks through conversions, and through variables that keep their initialiser.
func (r *Ranges) definition(e ir.Expr) ir.Expr {
	const depth = 8 // a variable may name itself
	for range depth {
		if converted, ok := e.(*ir.Convert); ok {
			e = converted.X
		} else if v := loadedVar(e); v != nil && v.Init != nil && (v.Static || r.fixed(v)) {
			e = v.Init
		}
	}
	return e
}

func isPowerOfTwo(n uint64) bool { return n&(n-1) == 0 }

func isShift(e ir.Expr) bool {
	op, _, _ := ir.Operator(e)
	return op == "<<" || op == ">>"
}

// Rotations returns the shifts of the idiom x << n | x >> (32 - n), which is right for any n because OpenCL masks the counts.
func (r *Ranges) Rotations() map[ir.Expr]bool {
	found := map[ir.Expr]bool{}
	r.facts.walk(func(n ir.Node, _ *ir.Func) {
		or, ok := n.(*ir.Binary)
		if !ok || or.Op != "|" {
			return
		}
		a, b := r.definition(or.X), r.definition(or.Y)
		if !isShift(a) || !isShift(b) {
			return
		}
		first, x, m := ir.Operator(a)
		second, y, k := ir.Operator(b)
		width := int64(8 * a.Type().Lane().Size())
		if first != second && ir.Text(x) == ir.Text(y) && (r.complements(m, k, width) || r.complements(k, m, width)) {
			found[a], found[b] = true, true
		}
	})
	return found
}

// complements reports whether a is -b, or a multiple of a width less b. Either may be masked to that width.
func (r *Ranges) complements(a, b ir.Expr, width int64) bool {
	unmasked := func(e ir.Expr) ir.Expr {
		e = r.definition(e)
		if op, x, y := ir.Operator(e); op == "&" && r.Within(y, width-1, width-1) || op == "%" && r.Within(y, width, width) {
			return r.definition(x)
		}
		return e
	}
	isB := func(e ir.Expr) bool { return ir.Text(unmasked(e)) == ir.Text(unmasked(b)) }
	switch a := unmasked(a).(type) {
	case *ir.Unary:
		return a.Op == "-" && isB(a.X)
	case *ir.Binary:
		whole, known := r.OfLanes(a.X)
		return a.Op == "-" && known && whole.Min == whole.Max && whole.Min%width == 0 && isB(a.Y)
	}
	return false
}

// product24 bounds a mul24 or mad24 whose factors have no more than 24 bits.
func product24(call *ir.Builtin, args []Range) (Range, bool) {
	const limit = 1 << 23
	product := args[0].times(args[1])
	if call.Op == builtin.Mad24 {
		product = product.plus(args[2])
	}
	return product, max(args[0].Max, args[1].Max) < limit && min(args[0].Min, args[1].Min) >= -limit
}

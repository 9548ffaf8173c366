package analysis

import (
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
)

// Most kernels guard their accesses with a test such as id < n. Under it, the
// sum of ids that it tests is known to be narrower, and so is each index built from that sum.

// guard bounds a weighted sum of the ids.
type guard struct {
	weights  [axes]int64
	min, max int64
}

// findGuards notes the guards in force at each expression of n.
func (r *Ranges) findGuards(n ir.Node, known []guard) {
	if e, ok := n.(ir.Expr); ok && len(known) > 0 {
		r.guards[e] = known
	}
	arms := func(cond ir.Expr, then, otherwise ir.Node) {
		r.findGuards(cond, known)
		r.findGuards(then, r.assume(known, cond, true))
		r.findGuards(otherwise, r.assume(known, cond, false))
	}
	switch n := n.(type) {
	case *ir.If:
		arms(n.Cond, n.Then, n.Else)
	case *ir.Cond:
		arms(n.Cond, n.Then, n.Else)
	case *ir.Binary:
		r.findGuards(n.X, known)
		if n.Op == "&&" || n.Op == "||" {
			known = r.assume(known, n.X, n.Op == "&&")
		}
		r.findGuards(n.Y, known)
	case *ir.Block:
		r.guardStatements(n.List, known)
	default:
		ir.Children(n, func(child ir.Node) { r.findGuards(child, known) })
	}
}

// guardStatements also learns from the tests by which work-items leave early.
func (r *Ranges) guardStatements(list []ir.Stmt, onEntry []guard) {
	known := onEntry
	for _, s := range list {
		if _, isCase := s.(*ir.Case); isCase {
			known = onEntry
		}
		r.findGuards(s, known)
		if branch, ok := s.(*ir.If); ok && leaves(branch.Then) {
			known = r.assume(known, branch.Cond, false)
		}
	}
}

// leaves reports whether s always ends with a jump or a return.
func leaves(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Return, *ir.Jump:
		return true
	case *ir.Block:
		return len(s.List) > 0 && leaves(s.List[len(s.List)-1])
	}
	return false
}

// assume returns known with what follows from a condition's outcome. That of a vector tells nothing.
func (r *Ranges) assume(known []guard, cond ir.Expr, holds bool) []guard {
	if not, ok := cond.(*ir.Unary); ok && not.Op == "!" {
		return r.assume(known, not.X, !holds)
	}
	test, ok := cond.(*ir.Binary)
	if !ok || !test.Type().Kind.IsInteger() {
		return known
	}
	low, high, strict := test.X, test.Y, test.Op == "<" || test.Op == ">"
	switch test.Op {
	case "&&", "||":
		if holds != (test.Op == "&&") {
			return known
		}
		return r.assume(r.assume(known, test.X, holds), test.Y, holds)
	case ">", ">=":
		low, high = high, low
	case "<", "<=":
	default:
		return known
	}
	if !holds {
		low, high, strict = high, low, !strict
	}
	a, ok1 := r.Of(low)
	b, ok2 := r.Of(high)
	if !ok1 || !ok2 {
		return known
	}
	var gap int64
	if strict {
		gap = 1
	}
	return with(with(known, a, a.Min, b.Max-gap), b, a.Min+gap, b.Max)
}

// with returns known and the guard that a value lies between two bounds, if that is news.
func with(known []guard, value Range, least, most int64) []guard {
	if !value.affine || least <= value.Min && most >= value.Max {
		return known
	}
	g := guard{value.weights, max(least, value.Min) - value.base, min(most, value.Max) - value.base}
	known = slices.Clone(known)
	if i := slices.IndexFunc(known, func(other guard) bool { return other.weights == g.weights }); i >= 0 {
		g.min, g.max = max(g.min, known[i].min), min(g.max, known[i].max)
		known = slices.Delete(known, i, i+1)
	}
	return append(known, g)
}

// narrowed bounds an affine value anew, as multiples of the guarded sums plus the ids that are left.
func (r *Ranges) narrowed(value Range, known []guard) Range {
	if !value.affine || len(known) == 0 {
		return value
	}
	rest, sum := value.weights, exactly(value.base)
	for _, g := range known {
		if factor, ok := g.factorIn(rest); ok && g.min <= g.max {
			sum = sum.plus(Range{Min: g.min, Max: g.max}.times(exactly(factor)))
			for axis := range rest {
				rest[axis] -= factor * g.weights[axis]
			}
		}
	}
	for axis, extent := range r.extents() {
		sum = sum.plus(Range{Max: extent - 1}.times(exactly(rest[axis])))
	}
	// Bounds that cross mean code that never runs.
	if least, most := max(value.Min, sum.Min), min(value.Max, sum.Max); least <= most {
		value.Min, value.Max = least, most
	}
	return value
}

// factorIn returns how many times weights hold the guard's, if that is the same whole number on each of its axes.
func (g guard) factorIn(weights [axes]int64) (factor int64, ok bool) {
	for axis, weight := range g.weights {
		if weight == 0 {
			continue
		}
		if !ok {
			factor, ok = weights[axis]/weight, true
		}
		if weights[axis] != factor*weight {
			return 0, false
		}
	}
	return factor, ok
}

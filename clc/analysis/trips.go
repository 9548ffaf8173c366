package analysis

import (
	"math/bits"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
)

func (r *Ranges) findCounters(n ir.Node, fn *ir.Func, open map[*ir.Var]*ir.Loop) {
	switch n := n.(type) {
	case *ir.Label:
		r.jumpy[fn] = true
	case *ir.Switch:
		r.jumpy[fn] = r.jumpy[fn] || !IsPlainSwitch(n)
	case *ir.VarRef:
		if loop := open[n.Var]; loop != nil {
			r.counters[n] = loop
		}
	}
	loop, _ := n.(*ir.Loop)
	if loop != nil {
		for _, step := range EveryRound(loop) {
			r.steps[step] = loop
		}
	}
	ir.Children(n, func(child ir.Node) {
		if loop != nil && child == loop.Body {
			if v := r.counterOf(loop); v != nil {
				open[v] = loop
				defer delete(open, v)
			}
		}
		r.findCounters(child, fn, open)
	})
}

// IsPlainSwitch reports whether no case of a switch jumps into another statement, or past a declaration.
func IsPlainSwitch(s *ir.Switch) bool {
	cases, list := 0, []ir.Stmt{s.Body}
	if body, ok := s.Body.(*ir.Block); ok {
		list = body.List
	}
	for _, stmt := range list {
		for c, ok := stmt.(*ir.Case); ok; c, ok = c.Body.(*ir.Case) {
			cases++
		}
	}
	return cases == len(s.Cases) && len(Bypassed(s)) == 0
}

// towards holds, for each test of a counter, the steps that can bring it to its limit.
var towards = map[ir.Op][]ir.Op{"<": {"+", "*", "<<"}, "<=": {"+", "*", "<<"}, ">": {"-", "/", ">>"}, ">=": {"-", "/", ">>"}}

// counterOf returns k in "for (T k = …; k < …; k += …)" or "…; k > …; k /= …" and their kin, if nothing else changes it.
func (r *Ranges) counterOf(loop *ir.Loop) *ir.Var {
	decl, _ := loop.Init.(*ir.Decl)
	test, _ := loop.Cond.(*ir.Binary)
	step, _ := loop.Post.(*ir.Assign)
	if decl == nil || test == nil || step == nil || !slices.Contains(towards[test.Op], step.Op) {
		return nil
	}
	ref, _ := step.X.(*ir.VarRef)
	if ref == nil || !slices.Contains(decl.Vars, ref.Var) || ref.Var.Init == nil || r.writes[ref.Var] != 1 ||
		!r.facts.InRegister(ref.Var) || !test.X.Type().Kind.IsInteger() {
		return nil
	}
	tested := test.X
	if widened, ok := tested.(*ir.Convert); ok && !widened.Explicit {
		tested = widened.X
	}
	if loadedVar(tested) != ref.Var {
		return nil
	}
	return ref.Var
}

// counted bounds a loop's counter in its body, and its number of iterations.
func (r *Ranges) counted(loop *ir.Loop) (counter Range, trips int64, ok bool) {
	v := r.counterOf(loop)
	if v == nil || r.jumpy[v.Func] {
		return counter, 0, false
	}
	test, step := loop.Cond.(*ir.Binary), loop.Post.(*ir.Assign)
	first, ok1 := r.Of(v.Init)
	limit, ok2 := r.Of(test.Y)
	by, ok3 := r.Of(step.Y)
	if !ok1 || !ok2 || !ok3 {
		return counter, 0, false
	}
	if test.Op == "<" || test.Op == ">" {
		limit.Min, limit.Max = limit.Min+1, limit.Max-1 // only the end that the counter moves towards is used
	}
	counter = Range{Min: first.Min, Max: max(limit.Max, first.Min)}
	if test.Op == ">" || test.Op == ">=" {
		counter = Range{Min: min(limit.Min, first.Max), Max: first.Max}
	}
	after, ok := counter.Combine(step.Op, by)
	tested := Range{Min: min(after.Min, first.Min), Max: max(after.Max, first.Max)}
	if !ok || !tested.fits(v.Type) || !tested.fits(test.X.Type()) {
		return counter, 0, false
	}
	trips, ok = stepsAcross(counter, step.Op, by.Min)
	return counter, trips, ok
}

// stepsAcross bounds how many values of a range a counter takes, if each step is by at least least.
func stepsAcross(counter Range, op ir.Op, least int64) (int64, bool) {
	switch {
	case least < 1:
		return 0, false
	case op == "+" || op == "-":
		return (counter.Max-counter.Min)/least + 1, true
	case counter.Min < 1 || least == 1 && (op == "*" || op == "/"):
		return 0, false
	}
	return int64(bits.Len64(uint64(counter.Max / counter.Min))), true
}

// Trips returns the most iterations that a loop can make, if that is known.
func (r *Ranges) Trips(loop *ir.Loop) (int64, bool) {
	if _, trips, ok := r.counted(loop); ok {
		return trips, true
	}
	for _, step := range EveryRound(loop) {
		if trips, ok := r.limited(loop.Cond, step); ok {
			return trips, true
		}
	}
	return 0, false
}

// EveryRound returns the assignments that no iteration of a loop can go on without.
func EveryRound(loop *ir.Loop) (steps []*ir.Assign) {
	steps = assignmentsOf(loop.Post)
	body, _ := loop.Body.(*ir.Block)
	continues := body == nil
	ir.Walk(loop.Body, func(n ir.Node) bool {
		jump, ok := n.(*ir.Jump)
		continues = continues || ok && jump.Continue && jump.Target == loop
		return !continues
	})
	if continues {
		return steps
	}
	for _, s := range body.List {
		if s, ok := s.(*ir.ExprStmt); ok {
			steps = append(steps, assignmentsOf(s.X)...)
		}
	}
	return steps
}

// assignmentsOf returns the assignments in a list such as i++, p += n.
func assignmentsOf(e ir.Expr) []*ir.Assign {
	if list, ok := e.(*ir.Binary); ok && list.Op == "," {
		return append(assignmentsOf(list.X), assignmentsOf(list.Y)...)
	}
	if assign, ok := e.(*ir.Assign); ok {
		return []*ir.Assign{assign}
	}
	return nil
}

// limited bounds the iterations of a loop whose condition includes "k < limit", where step is the only change to k.
func (r *Ranges) limited(cond ir.Expr, step *ir.Assign) (int64, bool) {
	test, _ := cond.(*ir.Binary)
	if test != nil && test.Op == "&&" {
		if trips, ok := r.limited(test.X, step); ok {
			return trips, true
		}
		return r.limited(test.Y, step)
	}
	ref, _ := step.X.(*ir.VarRef)
	if test == nil || test.Op != "<" || ref == nil || step.Op != "+" || loadedVar(test.X) != ref.Var {
		return 0, false
	}
	v := ref.Var
	if v.Init == nil || r.writes[v] != 1 || !r.facts.InRegister(v) || r.jumpy[v.Func] {
		return 0, false
	}
	first, ok1 := r.Of(v.Init)
	limit, ok2 := r.Of(test.Y)
	by, ok3 := r.Of(step.Y)
	if !ok1 || !ok2 || !ok3 || by.Min < 1 || !(Range{Min: first.Min, Max: max(limit.Max, first.Max) + 2*by.Max}).fits(v.Type) {
		return 0, false
	}
	return max(limit.Max-first.Min, 0)/by.Min + 2, true
}

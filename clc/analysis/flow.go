package analysis

import (
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Flow follows one property of values, such as being uninitialised, from its
// sources through assignments, calls and memory.
type Flow struct {
	facts   *Facts
	source  func(ir.Expr) bool
	immune  func(ir.Expr) bool // whatever it is computed from; may be nil
	holders Set                // the only targets that can hold the property
	ignored write              // which does not pass it on
	marked  Set
	results map[*ir.Func]bool
}

func (f *Facts) newFlow(start, holders Set, source func(ir.Expr) bool) *Flow {
	return &Flow{facts: f, source: source, holders: holders, marked: append(slices.Clone(start), f.empty()[len(start):]...), results: map[*ir.Func]bool{}}
}

// Marked returns the targets that may hold such a value.
func (fl *Flow) Marked() Set { return fl.marked }

// Returns reports whether fn may return such a value.
func (fl *Flow) Returns(fn *ir.Func) bool { return fl.results[fn] }

// Carries reports whether e may be such a value, or be computed from one.
func (fl *Flow) Carries(e ir.Expr) bool {
	found := false
	ir.Walk(e, func(n ir.Node) bool {
		if x, ok := n.(ir.Expr); ok && !found {
			if fl.immune != nil && fl.immune(x) {
				return false
			}
			found = fl.reads(x) || fl.source != nil && fl.source(x)
		}
		return !found
	})
	return found
}

func (fl *Flow) reads(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Load:
		return fl.facts.reaches(e.X, fl.marked)
	case *ir.Assign:
		return e.Op != "" && fl.facts.reaches(e.X, fl.marked)
	case *ir.Call:
		return fl.results[e.Func]
	case *ir.Builtin:
		for _, arg := range e.Args {
			if arg.Type().Kind == types.Pointer && fl.facts.Pointees(arg).Overlaps(fl.marked) {
				return true
			}
		}
	}
	return false
}

// apply marks w's destination if its value has the property, or if forced, and reports any change.
func (fl *Flow) apply(w write, forced bool) bool {
	if fn, ok := w.to.(*ir.Func); ok {
		if fl.results[fn] || !forced && !fl.Carries(w.from) {
			return false
		}
		fl.results[fn] = true
		return true
	}
	if v := named(w.to); v != nil {
		marks := fl.facts.Has(fl.holders, v) && !fl.facts.Has(fl.marked, v) && (forced || fl.Carries(w.from))
		if marks {
			fl.marked.include(fl.facts.index[v])
		}
		return marks
	}
	to := fl.facts.destination(w).within(fl.holders)
	if fl.marked.covers(to) || !forced && !fl.Carries(w.from) {
		return false
	}
	fl.marked = fl.marked.union(to)
	return true
}

func (fl *Flow) solve() *Flow {
	for changed := true; changed; {
		changed = false
		for _, w := range fl.facts.writes {
			changed = w != fl.ignored && fl.apply(w, false) || changed
		}
	}
	return fl
}

// Spoilable follows the values that a failed check would replace: what is
// loaded from a computed address, and the results of integer division.
func (f *Facts) Spoilable() *Flow { return f.newFlow(nil, f.all(), f.replaceable).solve() }

// Spoiling follows those values into branches too, together with the uninitialised ones of unset, which may be nil.
func (f *Facts) Spoiling(unset *Flow) *Uniformity {
	return f.Influence(nil, func(e ir.Expr) bool { return f.replaceable(e) || unset != nil && unset.reads(e) }, nil)
}

func (f *Facts) replaceable(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Load:
		return !f.isRegister(e.X)
	case *ir.Assign:
		return e.Op != "" && !f.isRegister(e.X) || divides(e.Op, e.Y)
	case *ir.Binary:
		return divides(e.Op, e.Y)
	case *ir.Builtin:
		class := e.Class
		return class == builtin.VectorLoad || class == builtin.Atomic || class == builtin.ImageRead
	}
	return false
}

func divides(op ir.Op, divisor ir.Expr) bool {
	_, constant := divisor.(*ir.Const)
	return (op == "/" || op == "%") && divisor.Type().Lane().Kind.IsInteger() && !constant
}

// Following follows the results of some operations through private memory.
func (f *Facts) Following(source func(ir.Expr) bool) *Flow {
	return f.newFlow(nil, f.In(types.Private), source).solve()
}

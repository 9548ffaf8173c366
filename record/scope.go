package record

import (
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Variable returns the variable that a name means at the point, or nil.
func (p *Point) Variable(name string) *ir.Var {
	for entry := p.Scope; entry != nil; entry = entry.Outer {
		if entry.Name == name {
			return entry.Var
		}
	}
	return nil
}

// Namesake returns what stands for a variable of the point's function there, or nil.
// Two loops may each have an i and call the same function, in which FUNCTION::i means either.
func (p *Point) Namesake(v *ir.Var) *ir.Var {
	if v.Param {
		return v
	}
	if found := p.Variable(v.Name); found != nil && found.Func == v.Func && !found.Static && types.Identical(found.Type, v.Type) {
		return found
	}
	return nil
}

// IsCallers reports whether v is a private variable of one of the kernel's functions other than fn.
func (t *Table) IsCallers(v *ir.Var, fn *ir.Func) bool {
	return v.Func != fn && !v.Static && v.Type.Space == types.Private && slices.Contains(t.Funcs, v.Func)
}

// CallsTo returns the calls that lead to a function, directly or through others.
func (t *Table) CallsTo(fn *ir.Func) (calls []*Point) {
	for callees := []*ir.Func{fn}; len(callees) > 0; callees = callees[1:] {
		for _, p := range t.Points {
			if p.Kind == CallPoint && p.Callee == callees[0] && !slices.Contains(calls, p) {
				calls, callees = append(calls, p), append(callees, p.Func)
			}
		}
	}
	return calls
}

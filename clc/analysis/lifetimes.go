package analysis

import (
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Outlived returns the private objects that a pointer may outlive: through a variable or a result, and through memory or an integer.
func Outlived(f *Facts) (byName, loosely Set) {
	byName = f.empty()
	for _, fn := range f.Funcs {
		if fn.Body == nil {
			continue
		}
		own := f.Select(func(t Target) bool { return SpaceOf(t) == types.Private && f.owner(t) == fn })
		byName = byName.union(f.held[fn].within(own))
		ir.Walk(fn.Body, func(n ir.Node) bool {
			inner := slices.DeleteFunc(Ending(n), f.InRegister)
			if len(inner) == 0 || n == fn.Body {
				return true
			}
			for entry := n.(ir.Stmt).Info().Scope; entry != nil; entry = entry.Outer {
				for _, v := range inner {
					if entry.Var != nil && f.Has(f.held[entry.Var], v) {
						byName.include(f.index[v])
					}
				}
			}
			return true
		})
	}
	lasting := slices.Concat(f.Kernel.Params, Ending(f.Kernel.Body))
	return byName, f.escaped.within(f.Select(func(t Target) bool {
		v, isVar := t.(*ir.Var)
		return SpaceOf(t) == types.Private && f.owner(t) != nil && (!isVar || !slices.Contains(lasting, v))
	}))
}

// Owner returns the function whose call ends a variable or a literal, or nil.
func Owner(f *Facts, t Target) *ir.Func { return f.owner(t) }

func (r *reachable) owner(t Target) *ir.Func {
	if v, ok := t.(*ir.Var); ok && !v.Static {
		return v.Func
	}
	return r.literals[t]
}

// Ending returns the private variables whose life ends with a block or a loop, or when a jump is taken.
func Ending(n ir.Node) []*ir.Var {
	switch n := n.(type) {
	case *ir.Block:
		return declaredSince(n.End.Scope, n.Scope)
	case *ir.Loop:
		return declaredSince(n.Inner, n.Scope)
	case *ir.Jump:
		switch target := n.Target.(type) {
		case *ir.Loop:
			return declaredSince(n.Scope, target.Inner)
		case *ir.Switch:
			return declaredSince(n.Scope, target.Scope)
		}
	}
	return nil
}

// declaredSince returns the private variables that a scope holds beyond those of an outer one, whose first entry may be a copy.
func declaredSince(inner, outer *ir.Scope) (vars []*ir.Var) {
	for entry := inner; entry != nil && (outer == nil || *entry != *outer); entry = entry.Outer {
		if v := entry.Var; v != nil && v.Func != nil && !v.Param && !v.Static && v.Type.Space == types.Private {
			vars = append(vars, v)
		}
	}
	return vars
}

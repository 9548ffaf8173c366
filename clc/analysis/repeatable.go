package analysis

import (
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Unrepeatable returns the targets that two correct builds of a kernel without races may leave
// different, rounding apart: through the order of atomics, addresses, the size of sub-groups, or padding.
func Unrepeatable(f *Facts) Set {
	unused, atomic := discarded(f), f.atomicTargets()
	return f.Influence(orderedByAtomics(f).union(strayPadding(f)), func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Load:
			return e.X.Type().Volatile && f.reaches(e.X, atomic)
		case *ir.Builtin:
			class := e.Class
			return class == builtin.SubGroup || class == builtin.Other && e.Type().Kind != types.Void || class == builtin.Atomic && !unused[e]
		case *ir.Call:
			return e.Func.Body == nil
		case *ir.Convert:
			return e.X.Type().Kind == types.Pointer && e.Type().Kind != types.Pointer && e.Type().Kind != types.Bool
		}
		return false
	}, nil).flow.Marked()
}

// orderedByAtomics returns the targets whose final value depends on which atomic comes first.
func orderedByAtomics(f *Facts) (ordered Set) {
	// Atomics of one family commute with each other.
	type family struct {
		op   builtin.Op
		kind types.Kind
	}
	byFamily := map[family]Set{}
	for _, a := range f.Accesses {
		if !a.Atomic || !a.Writes {
			continue
		}
		op := a.Node.(*ir.Builtin).Op
		if op.Is(builtin.AtomicSub, builtin.AtomicInc, builtin.AtomicDec) {
			op = builtin.AtomicAdd
		}
		if op.Is(builtin.AtomicAdd, builtin.AtomicMin, builtin.AtomicMax, builtin.AtomicAnd, builtin.AtomicOr, builtin.AtomicXor) && !a.Type.Kind.IsFloat() {
			key := family{op, a.Type.Kind}
			byFamily[key] = byFamily[key].union(a.Targets)
		} else {
			ordered = ordered.union(a.Targets)
		}
	}
	var seen Set
	for _, targets := range byFamily {
		ordered = ordered.union(targets.within(seen))
		seen = seen.union(targets)
	}
	return ordered
}

// strayPadding returns the targets in which bytes without a value may be taken for part of one.
func strayPadding(f *Facts) Set {
	var stray Set
	for _, a := range f.Accesses {
		if !a.Writes || !hasPadding(a.Type) {
			continue
		}
		for target := range f.Each(a.Targets) {
			if !holdsType(elementType(target), a.Type) {
				stray = stray.union(f.Only(target))
			}
		}
	}
	return stray
}

func elementType(t Target) *types.Type {
	switch t := t.(type) {
	case Buffer:
		if t.Param.Type.Kind == types.Pointer {
			return t.Param.Type.Elem
		}
		return t.Param.Type
	case *ir.Var:
		return t.Type
	}
	return t.(ir.Expr).Type()
}

func hasPadding(t *types.Type) bool { return t.IsAggregate() || t.Lanes() == 3 }

// holdsType reports whether part is t, or one of its members or elements outside any union.
func holdsType(t, part *types.Type) bool {
	switch {
	case t.Kind == part.Kind && t.Record == part.Record && t.Len == part.Len && t.Size() == part.Size():
		return true
	case t.Kind == types.Array:
		return holdsType(t.Elem, part)
	case t.Kind == types.Struct:
		return slices.ContainsFunc(t.Record.Fields, func(field *types.Field) bool { return holdsType(field.Type, part) })
	}
	return false
}

// Rounded returns the targets that depend on floating-point arithmetic, which a compiler may fuse.
func Rounded(f *Facts) Set {
	return f.Influence(nil, func(e ir.Expr) bool { return !ir.IsLvalue(e) && e.Type().Lane().Kind.IsFloat() }, nil).flow.Marked()
}

// Approximated returns the targets that depend on an operation for which the specification allows
// several results, so that even without fusing two builds may differ.
func Approximated(f *Facts) Set {
	return f.Influence(nil, func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Binary:
			return e.Op == "/" && e.Type().Lane().Kind.IsFloat()
		case *ir.Assign:
			return e.Op == "/" && e.Via.Lane().Kind.IsFloat()
		case *ir.Builtin:
			return e.Type().Lane().Kind.IsFloat() && !e.Op.CorrectlyRounded()
		}
		return false
	}, nil).flow.Marked()
}

// discarded returns the expressions whose value is not used.
func discarded(f *Facts) map[ir.Node]bool {
	unused := map[ir.Node]bool{}
	f.walk(func(n ir.Node, _ *ir.Func) {
		if s, ok := n.(*ir.ExprStmt); ok {
			unused[s.X] = true
		} else if cast, ok := n.(*ir.Convert); ok && cast.Type().Kind == types.Void {
			unused[cast.X] = true
		}
	})
	return unused
}

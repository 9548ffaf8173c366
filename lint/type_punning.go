package lint

// Compilers assume that accesses of unlike types touch different memory, and reorder them. Characters and
// vectors are exempt from that assumption, and so are the signed and unsigned forms of one integer.

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

var typePunning = Rule{
	Kind:       "type-punning",
	Doc:        "An object is used through a pointer to another type, which the optimiser may take for other memory.",
	BesideRun:  true,
	inFunction: typePuns,
}

// pun is a cast of a pointer to an unlike type.
type pun struct {
	cast     *ir.Convert
	at       cursor
	from     *types.Type
	variable *ir.VarRef // the object, or the pointer to it
	declared bool       // it is the object
}

func typePuns(fn *function) (findings []diag.Finding) {
	var puns []pun
	punned := map[*ir.VarRef]bool{}
	for cast, at := range each[*ir.Convert](fn) {
		if p, ok := punOf(cast, at); ok {
			puns, punned[p.variable] = append(puns, p), true
		}
	}
	if len(puns) == 0 {
		return nil
	}
	uses := ownUses(fn, punned)
	for _, p := range puns {
		v := p.variable.Var
		own, through := uses[v], accessThrough(p.at)
		if p.declared && (v.Init != nil || v.Param) {
			own.writes = true
		}
		conflicts := own.writes && (through.reads || through.writes) || own.reads && through.writes
		if !conflicts || !p.declared && (own.escapes || through.escapes) {
			continue
		}
		from, to := innermost(p.from).Unqualified(), innermost(p.cast.T.Elem).Unqualified()
		fix := "use a union of the two types"
		if from.IsNumeric() && to.IsNumeric() && from.Kind.Size() == to.Kind.Size() {
			fix = fmt.Sprintf("use `as_%s()` on the value", to.Kind)
		} else if !p.declared {
			fix = "use one type, with vloadn or vstoren and as_type for the other"
		}
		findings = append(findings, fn.warn(p.cast.At, "`%s` is used both as %s and, through this cast, as %s, and the optimiser may reorder the two; %s", v.Name, from, to, fix))
	}
	return findings
}

func punOf(cast *ir.Convert, at cursor) (p pun, ok bool) {
	if cast.T.Kind != types.Pointer || cast.T.Elem.Volatile {
		return p, false
	}
	source := cast.X
	for source.Type().Kind == types.Pointer && aliasesAll(source.Type().Elem) { // as in (uint *)(void *)key
		inner, isCast := source.(*ir.Convert)
		if !isCast {
			return p, false
		}
		source = inner.X
	}
	if source.Type().Kind != types.Pointer || mayAlias(source.Type().Elem, cast.T.Elem) {
		return p, false
	}
	p = pun{cast: cast, at: at, from: source.Type().Elem}
	p.variable, p.declared = origin(source)
	return p, p.variable != nil
}

// origin returns the variable that a pointer points into, or else the one that it was read from. It is nil for a union's member.
func origin(e ir.Expr) (ref *ir.VarRef, declared bool) {
	switch e := e.(type) {
	case *ir.VarRef:
		return e, true
	case *ir.Load:
		ref, _ = e.X.(*ir.VarRef)
		return ref, false
	case *ir.Addr:
		return origin(e.X)
	case *ir.Index:
		return origin(e.X)
	case *ir.Deref:
		return origin(e.X)
	case *ir.Binary:
		return origin(e.X)
	case *ir.Member:
		if e.X.Type().Kind != types.Union {
			return origin(e.X)
		}
	}
	return nil, false
}

// access is what is done with some memory.
type access struct {
	reads, writes bool
	escapes       bool // its address is kept or passed on, so that it may be read or written
}

// accessThrough follows a pointer or an lvalue upwards, to what is done with the memory.
func accessThrough(at cursor) access {
	for {
		below := at.node().(ir.Expr)
		isPointer := below.Type().Kind == types.Pointer
		at = at.up()
		switch n := at.node().(type) {
		case *ir.Index, *ir.Deref, *ir.Member, *ir.Addr, *ir.Swizzle:
		case *ir.Load:
			if !isPointer {
				return access{reads: true}
			}
		case *ir.Binary:
			if n.T.Kind != types.Pointer {
				return access{}
			}
		case *ir.Convert:
			if n.Explicit || n.T.Kind != types.Pointer {
				return access{}
			}
		case *ir.Assign:
			if n.X == below {
				return access{reads: n.Op != "" && !isPointer, writes: !isPointer}
			}
			return escape(below)
		case *ir.Call, *ir.Decl:
			return escape(below)
		default: // among them the built-ins, such as atomics, which compilers do not reorder by type
			return access{}
		}
	}
}

func escape(pointer ir.Expr) access {
	t := pointer.Type()
	return access{reads: true, writes: t.Kind == types.Pointer && !t.Elem.Const, escapes: true}
}

// ownUses sums up, for each variable with a pun, how its memory is used under its own type.
func ownUses(fn *function, punned map[*ir.VarRef]bool) map[*ir.Var]access {
	uses := map[*ir.Var]access{}
	for ref := range punned {
		uses[ref.Var] = access{}
	}
	for ref, at := range each[*ir.VarRef](fn) {
		if sum, wanted := uses[ref.Var]; wanted && !punned[ref] {
			a := accessThrough(at)
			uses[ref.Var] = access{sum.reads || a.reads, sum.writes || a.writes, sum.escapes || a.escapes}
		}
	}
	return uses
}

func innermost(t *types.Type) *types.Type {
	for t.Kind == types.Array {
		t = t.Elem
	}
	return t
}

func aliasesAll(t *types.Type) bool {
	t = innermost(t)
	return t.Atomic || slices.Contains([]types.Kind{types.Void, types.Char, types.UChar, types.Vector, types.Union}, t.Kind)
}

// mayAlias reports whether a compiler must assume that objects of two types can overlap.
func mayAlias(a, b *types.Type) bool {
	a, b = innermost(a), innermost(b)
	switch {
	case aliasesAll(a) || aliasesAll(b):
		return true
	case a.Kind == types.Struct:
		return slices.ContainsFunc(a.Record.Fields, func(f *types.Field) bool { return mayAlias(f.Type, b) })
	case b.Kind == types.Struct:
		return mayAlias(b, a)
	case a.Kind.IsInteger() && b.Kind.IsInteger():
		return a.Kind.Size() == b.Kind.Size()
	}
	return a.Kind == b.Kind
}

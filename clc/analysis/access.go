package analysis

import (
	"math/bits"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Access is a place in the code that reads or writes memory other than a register.
type Access struct {
	Node          ir.Node // the load, assignment or call
	Targets       Set
	Func          *ir.Func // nil in an initialiser or a debugger's expression
	Lvalue        ir.Expr  // nil where a built-in makes the access
	Pixel         ir.Expr  // in an image: its coordinates
	Type          *types.Type
	Grain         int // a power of two that divides both its size and its offset
	Reads, Writes bool
	Atomic        bool
}

// accessList is all the accesses of a kernel.
type accessList struct {
	Accesses        []Access
	written, recast Set
	code            *pointsTo
}

// Written returns the targets that some statement may store to.
func (l *accessList) Written() Set { return l.written }

// Recast returns the targets that may be reached through a pointer cast to a more aligned type.
func (l *accessList) Recast() Set { return l.recast }

// AccessedBy returns the targets that some nodes may read or write.
func (l *accessList) AccessedBy(nodes map[ir.Node]bool) Set {
	targets := l.code.empty()
	for _, a := range l.Accesses {
		if nodes[a.Node] {
			targets = targets.union(a.Targets)
		}
	}
	return targets.within(l.code.all())
}

// KeepsHalves reports whether a built-in such as vstore_half may store halves to private or local memory.
func (l *accessList) KeepsHalves() bool {
	return slices.ContainsFunc(l.Accesses, func(a Access) bool {
		return a.Writes && a.Type.Kind == types.Half && a.Type.Space != types.Global
	})
}

func collectAccesses(code *pointsTo, changed []Target) accessList {
	l := accessList{code: code}
	l.written = code.empty()
	for _, w := range code.writes {
		if v := named(w.to); v == nil {
			l.written = l.written.union(code.destination(w))
		} else if !v.Static || w.to != v {
			l.written.include(code.index[v])
		}
	}
	for _, t := range changed {
		l.written = l.written.union(code.Only(t))
	}
	code.walk(func(n ir.Node, fn *ir.Func) {
		switch n := n.(type) {
		case *ir.Load:
			l.noteLvalue(Access{Node: n, Func: fn, Lvalue: n.X, Reads: true})
		case *ir.Assign:
			l.noteLvalue(Access{Node: n, Func: fn, Lvalue: n.X, Reads: n.Op != "", Writes: true})
		case *ir.Builtin:
			l.noteBuiltin(n, fn)
		}
	})
	return l
}

func (l *accessList) noteLvalue(a Access) {
	if l.code.isRegister(a.Lvalue) {
		return
	}
	a.Targets, a.Type, a.Grain = l.code.Storage(a.Lvalue), a.Lvalue.Type(), grainOf(a.Lvalue)
	l.note(a)
}

func (l *accessList) noteBuiltin(call *ir.Builtin, fn *ir.Func) {
	class := call.Class
	if class == builtin.Printf || class == builtin.Prefetch || class == builtin.ToSpace {
		return
	}
	// A sampler can only be used on an image that the kernel does not write.
	if (class == builtin.ImageRead || class == builtin.ImageWrite) && call.Args[1].Type().Kind != types.Sampler {
		l.note(Access{
			Node: call, Targets: l.code.Pointees(call.Args[0]), Func: fn, Pixel: call.Args[1], Type: types.Scalar(types.UChar), Grain: 1,
			Reads: class == builtin.ImageRead, Writes: class == builtin.ImageWrite,
		})
	}
	for i, arg := range call.Args {
		if t := arg.Type(); t.Kind == types.Pointer {
			atomic := class == builtin.Atomic && i == 0 && call.Op != builtin.AtomicInit
			l.note(Access{
				Targets: l.code.Pointees(arg), Func: fn, Type: t.Elem, Grain: typeGrain(t.Elem),
				Node: call, Reads: class != builtin.VectorStore && class != builtin.TwoResults, Writes: writesThrough(call, i),
				Atomic: atomic,
			})
		}
	}
}

func (l *accessList) note(a Access) {
	l.Accesses = append(l.Accesses, a)
	if a.Targets.Recast() {
		l.recast = l.recast.union(a.Targets)
	}
}

// commonGrain returns the largest power of two that divides both a and b.
func commonGrain(a, b int) int { return 1 << bits.TrailingZeros(uint(a|b)) }

func typeGrain(t *types.Type) int { return commonGrain(t.Size(), t.Align()) }

func grainOf(lvalue ir.Expr) int {
	grain := typeGrain(lvalue.Type())
	switch e := lvalue.(type) {
	case *ir.Swizzle:
		return min(e.Type().Lane().Size(), grainOf(e.X))
	case *ir.Member:
		return commonGrain(commonGrain(grain, grainOf(e.X)), e.Field.Offset)
	case *ir.Index:
		if e.X.Type().Kind != types.Pointer {
			return min(grain, grainOf(e.X))
		}
	}
	return grain
}

func (l *accessList) atomicTargets() (targets Set) {
	for _, a := range l.Accesses {
		if a.Atomic {
			targets = targets.union(a.Targets)
		}
	}
	return targets
}

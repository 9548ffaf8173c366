package analysis

import (
	"slices"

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

// Written returns the targets that some statement may store to.
func (f *Facts) Written() Set { return f.written }

// Recast returns the targets that may be reached through a pointer cast to a more aligned type.
func (f *Facts) Recast() Set { return f.recast }

// AccessedBy returns the targets that some nodes may read or write.
func (f *Facts) AccessedBy(nodes map[ir.Node]bool) Set {
	targets := f.empty()
	for _, a := range f.Accesses {
		if nodes[a.Node] {
			targets = targets.union(a.Targets)
		}
	}
	return targets.within(f.all())
}

// KeepsHalves reports whether a built-in such as vstore_half may store halves to private or local memory.
func (f *Facts) KeepsHalves() bool {
	return slices.ContainsFunc(f.Accesses, func(a Access) bool {
		return a.Writes && a.Type.Kind == types.Half && a.Type.Space != types.Global
	})
}

func (f *Facts) collectAccesses(changed []Target) {
	f.written = f.empty()
	for _, w := range f.writes {
		if v := named(w.to); v == nil {
			f.written = f.written.union(f.destination(w))
		} else if !v.Static || w.to != v {
			f.written.include(f.index[v])
		}
	}
	for _, t := range changed {
		f.written = f.written.union(f.Only(t))
	}
	f.walk(func(n ir.Node, fn *ir.Func) {
		switch n := n.(type) {
		case *ir.Load:
			f.noteLvalue(Access{Node: n, Func: fn, Lvalue: n.X, Reads: true})
		case *ir.Assign:
			f.noteLvalue(Access{Node: n, Func: fn, Lvalue: n.X, Reads: n.Op != "", Writes: true})
		case *ir.Builtin:
			f.noteBuiltin(n, fn)
		}
	})
}

func (f *Facts) noteLvalue(a Access) {
	if f.isRegister(a.Lvalue) {
		return
	}
	a.Targets, a.Type, a.Grain = f.Storage(a.Lvalue), a.Lvalue.Type(), grainOf(a.Lvalue)
	f.note(a)
}

func (f *Facts) noteBuiltin(call *ir.Builtin, fn *ir.Func) {
	class := Classify(call)
	if class == Printf || class == Prefetch || class == ToSpace {
		return
	}
	// A sampler can only be used on an image that the kernel does not write.
	if (class == ImageRead || class == ImageWrite) && call.Args[1].Type().Kind != types.Sampler {
		f.note(Access{
			Node: call, Targets: f.Pointees(call.Args[0]), Func: fn, Pixel: call.Args[1], Type: types.Scalar(types.UChar), Grain: 1,
			Reads: class == ImageRead, Writes: class == ImageWrite,
		})
	}
	for i, arg := range call.Args {
		if t := arg.Type(); t.Kind == types.Pointer {
			atomic := class == Atomic && i == 0 && AtomicOperation(call) != "init"
			f.note(Access{
				Targets: f.Pointees(arg), Func: fn, Type: t.Elem, Grain: typeGrain(t.Elem),
				Node: call, Reads: class != VectorStore && class != TwoResults, Writes: writesThrough(call, i),
				Atomic: atomic,
			})
		}
	}
}

func (f *Facts) note(a Access) {
	f.Accesses = append(f.Accesses, a)
	if a.Targets.Recast() {
		f.recast = f.recast.union(a.Targets)
	}
}

func typeGrain(t *types.Type) int {
	both := t.Size() | t.Align()
	return both & -both
}

func grainOf(lvalue ir.Expr) int {
	grain := typeGrain(lvalue.Type())
	switch e := lvalue.(type) {
	case *ir.Swizzle:
		return min(e.Type().Lane().Size(), grainOf(e.X))
	case *ir.Member:
		both := grain | e.Field.Offset | grainOf(e.X)
		return both & -both
	case *ir.Index:
		if e.X.Type().Kind != types.Pointer {
			return min(grain, grainOf(e.X))
		}
	}
	return grain
}

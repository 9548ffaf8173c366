// Package analysis settles what can be known of a kernel without running it:
// what it reaches, where its pointers may point, which values may be
// uninitialised, and which branches every work-item takes together.
//
// Every answer errs towards "may", and none depends on the order of statements
// unless it says so.
package analysis

import (
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Extras is what the debugger adds to a kernel.
type Extras struct {
	Exprs    []ir.Expr // evaluated somewhere in it
	Changed  []Target  // behind its back
	Pointees []Target  // of the pointers that it puts there
}

// Facts is what is known of one kernel and all that it reaches.
type Facts struct {
	Kernel   *ir.Func
	Funcs    []*ir.Func // each before its callers
	Statics  []*ir.Var  // each after those that its initialiser names
	Targets  []Target   // in a fixed order
	Accesses []Access

	roots     []root
	index     map[Target]int
	addressed map[*ir.Var]bool
	classes   map[Class]bool
	writes    []write

	held     map[any]Set // what a pointer variable or a function's result may point to
	escaped  Set
	recast   Set
	written  Set
	bySpace  map[types.Space]Set
	meetings map[ir.Node]bool
}

// root is a function's body, or with no function an initialiser or a debugger's expression.
type root struct {
	node ir.Node
	fn   *ir.Func
}

// Of analyses a kernel.
func Of(kernel *ir.Func, extras Extras) *Facts {
	f := &Facts{
		Kernel:    kernel,
		index:     map[Target]int{},
		addressed: map[*ir.Var]bool{},
		classes:   map[Class]bool{},
		held:      map[any]Set{},
		bySpace:   map[types.Space]Set{},
		meetings:  map[ir.Node]bool{},
	}
	for _, p := range kernel.Params {
		if Refers(p.Type) {
			f.add(Buffer{p})
			f.held[p] = f.Only(Buffer{p})
		}
	}
	seen := map[*ir.Func]bool{}
	f.reachFunc(kernel, seen)
	for _, e := range extras.Exprs {
		f.reach(e, nil, seen)
	}
	for _, t := range slices.Concat(extras.Changed, extras.Pointees) {
		if v, ok := t.(*ir.Var); ok {
			f.reachVar(v, seen)
			f.addressed[v] = true
		}
	}
	for _, t := range extras.Pointees {
		f.escaped = f.escaped.union(f.Only(t))
	}
	f.solvePointers()
	f.collectAccesses(extras.Changed)
	return f
}

// Refers reports whether a value of type t stands for some object: a pointer, an image or a sampler.
func Refers(t *types.Type) bool {
	return t.Kind == types.Pointer || t.Kind == types.Image || t.Kind == types.Sampler
}

// InRegister reports whether v is a private scalar, vector or pointer that only its name can reach.
func (f *Facts) InRegister(v *ir.Var) bool {
	if v.Type.Kind == types.Image || v.Type.Kind == types.Sampler {
		return true
	}
	return v.Type.Space == types.Private && !v.Static && !v.Type.IsAggregate() && !f.addressed[v]
}

// isRegister reports whether an lvalue is part of such a variable.
func (f *Facts) isRegister(lvalue ir.Expr) bool {
	v := named(lvalue)
	return v != nil && f.InRegister(v)
}

// Calls reports whether any built-in of the class is called.
func (f *Facts) Calls(class Class) bool { return f.classes[class] }

// Meets reports whether running n, a node or a *ir.Func, may call for the whole group to meet.
func (f *Facts) Meets(n ir.Node) bool { return f.meetings[n] }

func (f *Facts) reachFunc(fn *ir.Func, seen map[*ir.Func]bool) {
	if seen[fn] {
		return
	}
	seen[fn] = true
	for _, v := range slices.Concat(fn.Params, fn.Locals) {
		f.reachVar(v, seen)
	}
	if fn.Body != nil {
		f.reach(fn.Body, fn, seen)
		f.meetings[fn] = f.meetings[fn.Body]
	} else {
		f.meetings[fn] = mayMeet(fn, f.Kernel.Body.Scope, map[*ir.Func]bool{})
	}
	f.Funcs = append(f.Funcs, fn)
}

func (f *Facts) reachVar(v *ir.Var, seen map[*ir.Func]bool) {
	if !f.add(v) || !v.Static {
		return
	}
	if v.Init != nil {
		f.reach(v.Init, nil, seen)
		f.writes = append(f.writes, write{to: v, from: v.Init})
	}
	f.Statics = append(f.Statics, v)
}

// reach notes all that node, which belongs to fn, names and writes.
func (f *Facts) reach(node ir.Node, fn *ir.Func, seen map[*ir.Func]bool) {
	f.roots = append(f.roots, root{node, fn})
	var visit func(n ir.Node) bool
	visit = func(n ir.Node) (meets bool) {
		ir.Children(n, func(child ir.Node) { meets = visit(child) || meets })
		switch n := n.(type) {
		case *ir.VarRef:
			f.reachVar(n.Var, seen)
		case *ir.String, *ir.Compound:
			f.add(n)
		case *ir.Addr:
			f.expose(n.X)
		case *ir.Lane:
			f.expose(n.X)
		case *ir.Repeat:
			f.expose(n.X)
		case *ir.Call:
			f.reachFunc(n.Func, seen)
			meets = meets || f.meetings[n.Func]
		case *ir.Builtin:
			class := Classify(n)
			f.classes[class] = true
			meets = meets || class.Meets()
		}
		eachWrite(n, fn, func(w write) { f.writes = append(f.writes, w) })
		if meets {
			f.meetings[n] = true
		}
		return meets
	}
	visit(node)
}

func (f *Facts) expose(lvalue ir.Expr) {
	if v := named(lvalue); v != nil {
		f.addressed[v] = true
	}
}

// Root strips the members, lanes and array elements from e, down to the
// variable, literal, dereference or value that they are part of.
func Root(e ir.Expr) ir.Expr {
	for {
		switch part := e.(type) {
		case *ir.Member:
			e = part.X
		case *ir.Swizzle:
			e = part.X
		case *ir.Lane:
			e = part.X
		case *ir.Repeat:
			e = part.X
		case *ir.Index:
			if part.X.Type().Kind == types.Pointer {
				return e
			}
			e = part.X
		default:
			return e
		}
	}
}

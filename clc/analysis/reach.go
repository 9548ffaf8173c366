package analysis

import (
	"slices"
	"sync"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// reachable is the code and the variables that a kernel can reach, with the calls and writes that they make.
type reachable struct {
	targetTable
	Kernel  *ir.Func
	Funcs   []*ir.Func // each before its callers
	Statics []*ir.Var  // each after those that its initialiser names

	roots     []root
	addressed map[*ir.Var]bool
	classes   map[builtin.Class]bool
	meetings  map[ir.Node]bool
	writes    []write
	literals  map[Target]*ir.Func // the function that holds each
}

func reachableFrom(kernel *ir.Func, extras Extras) *reachable {
	r := &reachable{
		targetTable: targetTable{index: map[Target]int{}, bySpace: &sync.Map{}},
		Kernel:      kernel, addressed: map[*ir.Var]bool{}, classes: map[builtin.Class]bool{}, meetings: map[ir.Node]bool{},
		literals: map[Target]*ir.Func{},
	}
	for _, p := range kernel.Params {
		if Refers(p.Type) {
			r.add(Buffer{p})
		}
	}
	seen := map[*ir.Func]bool{}
	r.reachFunc(kernel, seen)
	for _, e := range extras.Exprs {
		r.reach(e, nil, seen)
	}
	for _, t := range slices.Concat(extras.Changed, extras.Pointees) {
		if v, ok := t.(*ir.Var); ok {
			r.reachVar(v, seen)
			r.addressed[v] = true
		}
	}
	return r
}

// root is a function's body, or with no function an initialiser or a debugger's expression.
type root struct {
	node ir.Node
	fn   *ir.Func
}

// InRegister reports whether v is a private scalar, vector or pointer that only its name can reach.
func (r *reachable) InRegister(v *ir.Var) bool {
	if v.Type.Kind == types.Image || v.Type.Kind == types.Sampler {
		return true
	}
	return v.Type.Space == types.Private && !v.Static && !v.Type.IsAggregate() && !r.addressed[v]
}

// isRegister reports whether an lvalue is part of such a variable.
func (r *reachable) isRegister(lvalue ir.Expr) bool {
	v := named(lvalue)
	return v != nil && r.InRegister(v)
}

// Calls reports whether any built-in of the class is called.
func (r *reachable) Calls(class builtin.Class) bool { return r.classes[class] }

// Meets reports whether running n, a node or a *ir.Func, may call for the whole group to meet.
func (r *reachable) Meets(n ir.Node) bool { return r.meetings[n] }

func (r *reachable) reachFunc(fn *ir.Func, seen map[*ir.Func]bool) {
	if seen[fn] {
		return
	}
	seen[fn] = true
	for _, v := range slices.Concat(fn.Params, fn.Locals) {
		r.reachVar(v, seen)
	}
	if fn.Body != nil {
		r.reach(fn.Body, fn, seen)
		r.meetings[fn] = r.meetings[fn.Body]
	} else {
		r.meetings[fn] = mayMeet(fn, r.Kernel.Body.Scope, map[*ir.Func]bool{})
	}
	r.Funcs = append(r.Funcs, fn)
}

func (r *reachable) reachVar(v *ir.Var, seen map[*ir.Func]bool) {
	if !r.add(v) || !v.Static {
		return
	}
	if v.Init != nil {
		r.reach(v.Init, nil, seen)
		r.writes = append(r.writes, write{to: v, from: v.Init})
	}
	r.Statics = append(r.Statics, v)
}

// reach notes all that node, which belongs to fn, names and writes.
func (r *reachable) reach(node ir.Node, fn *ir.Func, seen map[*ir.Func]bool) {
	r.roots = append(r.roots, root{node, fn})
	var visit func(n ir.Node) bool
	visit = func(n ir.Node) (meets bool) {
		ir.Children(n, func(child ir.Node) { meets = visit(child) || meets })
		switch n := n.(type) {
		case *ir.VarRef:
			r.reachVar(n.Var, seen)
		case *ir.String:
			r.add(n)
		case *ir.Compound:
			r.add(n)
			r.literals[n] = fn
		case *ir.Addr:
			r.expose(n.X)
		case *ir.Lane:
			r.expose(n.X)
		case *ir.Repeat:
			r.expose(n.X)
		case *ir.Call:
			r.reachFunc(n.Func, seen)
			meets = meets || r.meetings[n.Func]
		case *ir.Builtin:
			class := n.Class
			r.classes[class] = true
			meets = meets || class.Meets()
		}
		eachWrite(n, fn, func(w write) { r.writes = append(r.writes, w) })
		if meets {
			r.meetings[n] = true
		}
		return meets
	}
	visit(node)
}

func (r *reachable) expose(lvalue ir.Expr) {
	if v := named(lvalue); v != nil {
		r.addressed[v] = true
	}
}

func (r *reachable) walk(visit func(ir.Node, *ir.Func)) {
	for _, root := range r.roots {
		ir.Walk(root.node, func(n ir.Node) bool {
			visit(n, root.fn)
			return true
		})
	}
}

func (r *reachable) hasCall(match func(*ir.Builtin) bool) (found bool) {
	r.walk(func(n ir.Node, _ *ir.Func) {
		call, ok := n.(*ir.Builtin)
		found = found || ok && match(call)
	})
	return found
}

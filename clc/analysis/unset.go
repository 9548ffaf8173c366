package analysis

import (
	"iter"
	"maps"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Unset follows uninitialised values. They begin in the returned sources: the
// private variables that may be read before they are set, and the given shared memory.
// One that is not a register counts only if it is among the doubtful.
func (f *Facts) Unset(shared, doubtful Set) (flow *Flow, sources Set) {
	early, filled := map[*ir.Var]bool{}, map[*ir.Var]bool{}
	for _, root := range f.roots {
		if root.fn != nil {
			(&assignments{early: early, unset: map[*ir.Var]bool{}}).visit(root.node)
			maps.Copy(filled, filledArrays(f, root.node))
			continue
		}
		// The debugger's expressions may run at any time.
		ir.Walk(root.node, func(n ir.Node) bool {
			if ref, ok := n.(*ir.VarRef); ok && ref.Var.Init == nil {
				early[ref.Var] = true
				delete(filled, ref.Var)
			}
			return true
		})
	}
	sources = f.Select(func(t Target) bool {
		v, ok := t.(*ir.Var)
		if !ok || v.Param || v.Static || v.Type.Space != types.Private || v.Type.Kind >= types.Image {
			return false
		}
		if f.InRegister(v) {
			return early[v]
		}
		return f.Has(doubtful, v) && !filled[v] && (early[v] || v.Init == nil)
	})
	sources = sources.union(shared)
	flow = f.newFlow(sources, f.In(types.Private).union(shared), nil)
	for _, fn := range f.Funcs {
		flow.results[fn] = MayLackResult(fn)
	}
	return flow.solve(), sources
}

// Bypassed returns the variables whose scope a goto or a switch enters past their declaration.
func Bypassed(n ir.Node) (vars []*ir.Var) {
	var targets []ir.Stmt
	switch n := n.(type) {
	case *ir.Jump:
		if label, ok := n.Target.(*ir.Label); ok {
			targets = append(targets, label)
		}
	case *ir.Switch:
		for _, c := range n.Cases {
			targets = append(targets, c)
		}
	}
	if len(targets) == 0 {
		return nil
	}
	met := map[*ir.Var]bool{}
	for v := range privateVariables(n.(ir.Stmt).Info().Scope) {
		met[v] = true
	}
	for _, target := range targets {
		for v := range privateVariables(target.Info().Scope) {
			if met[v] {
				break
			}
			vars, met[v] = append(vars, v), true
		}
	}
	return vars
}

// privateVariables yields those of a function's variables that a scope holds, latest first.
func privateVariables(scope *ir.Scope) iter.Seq[*ir.Var] {
	return func(yield func(*ir.Var) bool) {
		for entry := scope; entry != nil; entry = entry.Outer {
			v := entry.Var
			if v != nil && (v.Param || v.Func == nil || !v.Static && v.Type.Space == types.Private && !yield(v)) {
				return
			}
		}
	}
}

// NeverSet reports whether whatever is stored to t is computed from t itself, as in a sum that lacks its zero.
func NeverSet(f *Facts, t Target) bool {
	itself := f.newFlow(f.Only(t), nil, nil)
	return !slices.ContainsFunc(f.writes, func(w write) bool {
		if w.to == t || !f.Has(f.destination(w), t) {
			return w.to == t // its initialiser
		}
		switch from := w.from.(type) {
		case *ir.Assign:
			return from.Op == "" && !itself.Carries(from.Y)
		case *ir.Builtin:
			return from.Class != builtin.Atomic || from.Op.Overwrites()
		}
		return true
	})
}

// MayLackResult reports whether a function with a result may reach its closing brace.
func MayLackResult(fn *ir.Func) bool {
	return fn.Body != nil && fn.Result.Kind != types.Void && !returns(fn.Body)
}

func returns(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Return:
		return true
	case *ir.Block:
		return len(s.List) > 0 && returns(s.List[len(s.List)-1])
	case *ir.If:
		return returns(s.Then) && returns(s.Else)
	}
	return false
}

// assignments walks a function in order, knowing which variables may still have no value.
type assignments struct {
	early map[*ir.Var]bool // read while they may have none
	unset map[*ir.Var]bool
	bare  []*ir.Var // all declared so far without an initialiser
}

// maybe visits code that may not run, and so sets nothing for certain.
func (a *assignments) maybe(nodes ...ir.Node) (after map[*ir.Var]bool) {
	before := maps.Clone(a.unset)
	for _, n := range nodes {
		if n != nil {
			a.visit(n)
		}
	}
	after, a.unset = a.unset, before
	return after
}

func (a *assignments) visit(n ir.Node) {
	for _, v := range Bypassed(n) {
		a.early[v] = true
	}
	switch n := n.(type) {
	case *ir.Decl:
		for _, v := range n.Vars {
			a.unset[v] = true
			if v.Init == nil {
				a.bare = append(a.bare, v)
				continue
			}
			a.visit(v.Init)
			delete(a.unset, v)
		}
	case *ir.Load:
		a.visit(n.X)
		a.read(n.X)
	case *ir.Assign:
		a.visit(n.Y)
		a.visit(n.X)
		if n.Op != "" {
			a.read(n.X)
		} else if ref, ok := n.X.(*ir.VarRef); ok {
			delete(a.unset, ref.Var)
		}
	case *ir.If:
		a.either(n.Cond, n.Then, n.Else)
	case *ir.Cond:
		a.either(n.Cond, n.Then, n.Else)
	case *ir.Binary:
		a.visit(n.X)
		if n.Op == "&&" || n.Op == "||" {
			a.maybe(n.Y)
		} else {
			a.visit(n.Y)
		}
	case *ir.Loop:
		if n.Init != nil {
			a.visit(n.Init)
		}
		a.maybe(n.Cond)
		a.maybe(n.Body)
		a.maybe(n.Post)
	case *ir.Switch:
		a.visit(n.Tag)
		a.maybe(n.Body)
	case *ir.Case, *ir.Label:
		// A jump may arrive here past any assignment.
		for _, v := range a.bare {
			a.unset[v] = true
		}
		ir.Children(n, a.visit)
	default:
		ir.Children(n, a.visit)
	}
}

func (a *assignments) either(cond, then, otherwise ir.Node) {
	a.visit(cond)
	first := a.maybe(then)
	a.unset = a.maybe(otherwise)
	maps.Copy(a.unset, first)
}

func (a *assignments) read(lvalue ir.Expr) {
	if v := named(lvalue); a.unset[v] {
		a.early[v] = true
	}
}

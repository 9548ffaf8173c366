package analysis

import (
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Each pointer variable and function result has one set of targets. Pointers in
// memory and in integers share a single set, the escaped targets.

// Pointees returns what a pointer, image or sampler may refer to.
func (f *Facts) Pointees(e ir.Expr) Set {
	switch e := e.(type) {
	case *ir.Addr:
		if Confinement(e.X) != nil {
			return f.Storage(e.X).with(confinedBit)
		}
		return f.Storage(e.X)
	case *ir.Load:
		return f.heldIn(e.X)
	case *ir.Assign:
		if e.Op == "" {
			return f.Pointees(e.Y)
		}
		return f.heldIn(e.X)
	case *ir.Binary:
		if e.Op == "," {
			return f.Pointees(e.Y)
		}
		return f.Pointees(e.X)
	case *ir.Cond:
		return f.Pointees(e.Then).union(f.Pointees(e.Else))
	case *ir.StmtExpr:
		return f.Pointees(e.Result)
	case *ir.Call:
		if e.Func.Body != nil {
			return f.held[e.Func]
		}
	case *ir.Convert:
		return f.converted(e)
	case *ir.Builtin:
		if Classify(e) == ToSpace {
			return f.Pointees(e.Args[0])
		}
	}
	return f.loose(e.Type())
}

func (f *Facts) converted(e *ir.Convert) Set {
	from, to := e.X.Type(), e.Type()
	switch {
	case to.Kind != types.Pointer:
		if Refers(from) {
			return f.Pointees(e.X)
		}
		return nil
	case from.Kind != types.Pointer:
		if c, ok := e.X.(*ir.Const); ok && c.Bits == 0 {
			return nil
		}
		return f.loose(to)
	case to.Elem.Align() > from.Elem.Align():
		return f.Pointees(e.X).with(recastBit)
	}
	return f.Pointees(e.X)
}

func (f *Facts) heldIn(lvalue ir.Expr) Set {
	if ref, ok := lvalue.(*ir.VarRef); ok && f.InRegister(ref.Var) {
		return f.held[ref.Var]
	}
	return f.loose(lvalue.Type())
}

func (f *Facts) loose(t *types.Type) Set {
	if t.Kind != types.Pointer {
		return nil
	}
	return f.escaped.within(f.In(t.Elem.Space)).with(looseBit).with(recastBit)
}

// Held returns what a variable in a register may refer to.
func (f *Facts) Held(v *ir.Var) Set { return f.held[v] }

// Escaped returns the targets that a loose pointer may belong to.
func (f *Facts) Escaped() Set { return f.escaped }

// Storage returns the targets that an lvalue may be part of.
func (f *Facts) Storage(lvalue ir.Expr) Set {
	switch root := Root(lvalue).(type) {
	case *ir.VarRef:
		return f.Only(root.Var)
	case *ir.String, *ir.Compound:
		return f.Only(root)
	case *ir.Deref:
		return f.Pointees(root.X)
	case *ir.Index:
		return f.Pointees(root.X)
	}
	return nil
}

func (f *Facts) solvePointers() {
	flows := f.pointerFlows()
	// Callers were reached last, and their arguments feed everything else.
	slices.Reverse(flows)
	for changed := true; changed; {
		changed = false
		for _, flow := range flows {
			from := f.Pointees(flow.from)
			if flow.to == nil {
				changed = changed || !f.escaped.covers(from)
				f.escaped = f.escaped.union(from)
			} else if !f.held[flow.to].covers(from) {
				f.held[flow.to], changed = f.held[flow.to].union(from), true
			}
		}
	}
}

// pointerFlows lists where pointers go: to a register, to a result, or with no destination, out of sight.
func (f *Facts) pointerFlows() []write {
	var flows []write
	escape := func(e ir.Expr) {
		if e.Type().Kind == types.Pointer {
			flows = append(flows, write{from: e})
		}
	}
	for _, w := range f.writes {
		if ref, ok := w.to.(*ir.VarRef); ok {
			w.to = ref.Var
		}
		v, isVar := w.to.(*ir.Var)
		_, isResult := w.to.(*ir.Func)
		if Refers(w.from.Type()) && (isResult || isVar && f.InRegister(v)) {
			flows = append(flows, w)
		} else {
			escape(w.from)
		}
	}
	for _, p := range f.Kernel.Params {
		if Refers(p.Type) && !f.InRegister(p) {
			f.escaped = f.escaped.union(f.held[p])
		}
	}
	f.walk(func(n ir.Node, _ *ir.Func) {
		switch n := n.(type) {
		case *ir.Convert:
			if k := n.Type().Kind; k.IsInteger() && k != types.Bool {
				escape(n.X)
			}
		case *ir.InitList:
			for _, elem := range n.Elems {
				escape(elem.Value)
			}
		case *ir.Asm:
			for _, in := range n.Inputs {
				escape(in.X)
			}
		case *ir.Call:
			if n.Func.Body == nil {
				for _, arg := range n.Args {
					escape(arg)
				}
			}
		}
	})
	return flows
}

func (f *Facts) walk(visit func(ir.Node, *ir.Func)) {
	for _, root := range f.roots {
		ir.Walk(root.node, func(n ir.Node) bool {
			visit(n, root.fn)
			return true
		})
	}
}

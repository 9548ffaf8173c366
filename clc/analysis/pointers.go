package analysis

import (
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// pointsTo says where pointers may point. Each pointer variable and function result has one
// set of targets. Pointers in memory and in integers share a single set, the escaped targets.
type pointsTo struct {
	*reachable
	held    map[any]Set // by variable or function
	escaped Set
}

func solvePointers(code *reachable, escaped []Target) *pointsTo {
	pt := &pointsTo{reachable: code, held: map[any]Set{}}
	for _, p := range code.Kernel.Params {
		if Refers(p.Type) {
			pt.held[p] = code.Only(Buffer{p})
		}
	}
	for _, t := range escaped {
		pt.escaped = pt.escaped.union(code.Only(t))
	}
	pt.solve()
	return pt
}

// Refers reports whether a value of type t stands for some object: a pointer, an image or a sampler.
func Refers(t *types.Type) bool {
	return t.Kind == types.Pointer || t.Kind == types.Image || t.Kind == types.Sampler
}

// Pointees returns what a pointer, image or sampler may refer to.
func (pt *pointsTo) Pointees(e ir.Expr) Set {
	switch e := e.(type) {
	case *ir.Addr:
		if Confinement(e.X) != nil {
			return pt.Storage(e.X).with(confinedBit)
		}
		return pt.Storage(e.X)
	case *ir.Load:
		return pt.heldIn(e.X)
	case *ir.Assign:
		if e.Op == "" {
			return pt.Pointees(e.Y)
		}
		return pt.heldIn(e.X)
	case *ir.Binary:
		if e.Op == "," {
			return pt.Pointees(e.Y)
		}
		return pt.Pointees(e.X)
	case *ir.Cond:
		return pt.Pointees(e.Then).union(pt.Pointees(e.Else))
	case *ir.StmtExpr:
		return pt.Pointees(e.Result)
	case *ir.Call:
		if e.Func.Body != nil {
			return pt.held[e.Func]
		}
	case *ir.Convert:
		return pt.converted(e)
	case *ir.Builtin:
		if e.Class == builtin.ToSpace {
			return pt.Pointees(e.Args[0])
		}
	}
	return pt.loose(e.Type())
}

func (pt *pointsTo) converted(e *ir.Convert) Set {
	from, to := e.X.Type(), e.Type()
	switch {
	case to.Kind != types.Pointer:
		if Refers(from) {
			return pt.Pointees(e.X)
		}
		return nil
	case from.Kind != types.Pointer:
		if c, ok := e.X.(*ir.Const); ok && c.Bits == 0 {
			return nil
		}
		return pt.loose(to)
	case to.Elem.Align() > from.Elem.Align():
		return pt.Pointees(e.X).with(recastBit)
	}
	return pt.Pointees(e.X)
}

func (pt *pointsTo) heldIn(lvalue ir.Expr) Set {
	if ref, ok := lvalue.(*ir.VarRef); ok && pt.InRegister(ref.Var) {
		return pt.held[ref.Var]
	}
	return pt.loose(lvalue.Type())
}

func (pt *pointsTo) loose(t *types.Type) Set {
	if t.Kind != types.Pointer {
		return nil
	}
	return pt.escaped.within(pt.In(t.Elem.Space)).with(looseBit).with(recastBit)
}

// Held returns what a variable in a register may refer to.
func (pt *pointsTo) Held(v *ir.Var) Set { return pt.held[v] }

// Escaped returns the targets that a loose pointer may belong to.
func (pt *pointsTo) Escaped() Set { return pt.escaped }

// Storage returns the targets that an lvalue may be part of.
func (pt *pointsTo) Storage(lvalue ir.Expr) Set {
	switch root := Root(lvalue).(type) {
	case *ir.VarRef:
		return pt.Only(root.Var)
	case *ir.String, *ir.Compound:
		return pt.Only(root)
	case *ir.Deref:
		return pt.Pointees(root.X)
	case *ir.Index:
		return pt.Pointees(root.X)
	}
	return nil
}

func (pt *pointsTo) solve() {
	flows := pt.pointerFlows()
	// Callers were reached last, and their arguments feed everything else.
	slices.Reverse(flows)
	for changed := true; changed; {
		changed = false
		for _, flow := range flows {
			from := pt.Pointees(flow.from)
			if flow.to == nil {
				changed = changed || !pt.escaped.covers(from)
				pt.escaped = pt.escaped.union(from)
			} else if !pt.held[flow.to].covers(from) {
				pt.held[flow.to], changed = pt.held[flow.to].union(from), true
			}
		}
	}
}

// pointerFlows lists where pointers go: to a register, to a result, or with no destination, out of sight.
func (pt *pointsTo) pointerFlows() []write {
	var flows []write
	escape := func(e ir.Expr) {
		if e.Type().Kind == types.Pointer {
			flows = append(flows, write{from: e})
		}
	}
	for _, w := range pt.writes {
		if ref, ok := w.to.(*ir.VarRef); ok {
			w.to = ref.Var
		}
		v, isVar := w.to.(*ir.Var)
		_, isResult := w.to.(*ir.Func)
		if Refers(w.from.Type()) && (isResult || isVar && pt.InRegister(v)) {
			flows = append(flows, w)
		} else {
			escape(w.from)
		}
	}
	for _, p := range pt.Kernel.Params {
		if Refers(p.Type) && !pt.InRegister(p) {
			pt.escaped = pt.escaped.union(pt.held[p])
		}
	}
	pt.walk(func(n ir.Node, _ *ir.Func) {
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

// destination returns the targets that w may change.
func (pt *pointsTo) destination(w write) Set {
	switch to := w.to.(type) {
	case *ir.Var:
		return pt.Only(to)
	case through:
		return pt.Pointees(to.pointer)
	case ir.Expr:
		return pt.Storage(to)
	}
	return nil
}

// reaches reports whether a destination or an lvalue may be part of any target in s.
func (pt *pointsTo) reaches(to any, s Set) bool {
	if v := named(to); v != nil {
		return pt.Has(s, v)
	}
	return pt.destination(write{to: to}).Overlaps(s)
}

package lower

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/record"
)

// declare runs a variable's declaration.
func (w *walker) declare(v *ir.Var) {
	if v.Static || v.Type.Space != types.Private {
		return
	}
	w.piece(func() { w.On.Declare.Raise(Declaration{w.Table.ObjectOf(v), v}) })
	w.vars.unset(v)
	switch p := w.memory.variable(v); {
	case v.Init == nil:
	case v.Type.Kind == types.Sampler: // which has no variable on the device
		w.On.Store.Raise(Access{p, v, record.Writes, w.expr(v.Init)})
	default:
		w.initialize(p, v.Init, v)
	}
}

func (w *walker) compound(e *ir.Compound) Place {
	o := w.Table.ObjectOf(e)
	if w.C.Static {
		return Place{Code: w.C.Cast(w.constant(e.Init), o.Type), Type: o.Type}
	}
	w.vars.declare(e)
	w.objects.register(e)
	w.On.Declare.Raise(Declaration{o, e})
	w.initialize(w.memory.whole(o), e.Init, e)
	return w.memory.whole(o)
}

// initialize gives a private object its first value: the constants of a list at once, then the rest in order.
func (w *walker) initialize(p Place, init ir.Expr, node ir.Node) {
	_, isList := init.(*ir.InitList)
	if !isList && p.Type.Kind != types.Array {
		w.memory.Store(p, w.expr(init), node)
		return
	}
	w.C.Line("{ struct _all { %s; } _all = {%s}; *(__private struct _all *)&%s = _all; }",
		w.C.Declare(p.Type.Unqualified(), "all"), w.constant(init), p.Code)
	// A compiler may fill a constant list with zeros even where null has other bits. That must not befall a list
	// which only we made constant, so its nulls are stored one by one.
	storesNulls := p.Type.Contains(hasNonzeroNull) && !isConstantList(init)
	if storesNulls {
		w.C.EachScalar(p.Code, p.Type, hasNonzeroNull, func(pointer emit.Leaf, inUnion bool) {
			if !inUnion {
				w.C.Line("%s = 0;", pointer.Code)
			}
		})
	}
	w.memory.stored(w.memory.located(p), Value{Code: p.Code}, node)
	w.initializeRest(p, init, node, storesNulls)
}

func hasNonzeroNull(t *types.Type) bool { return types.IsPointer(t) && t.Format().Null != 0 }

func (w *walker) initializeRest(p Place, init ir.Expr, node ir.Node, storesNulls bool) {
	list, isList := init.(*ir.InitList)
	if !isList {
		if !ir.IsConstant(init) || storesNulls && hasNonzeroNull(p.Type) {
			w.memory.Store(p, w.expr(init), node)
		}
		return
	}
	for _, elem := range list.Elems {
		if p.Type.Kind == types.Array {
			w.initializeRest(p.part(fmt.Sprintf("[%d]", elem.Index), p.Type.Elem, elem.Index*p.Type.Elem.Size()), elem.Value, node, storesNulls)
		} else {
			w.initializeRest(p.field(p.Type.Record.Fields[elem.Index]), elem.Value, node, storesNulls)
		}
	}
}

// constant prints an initialiser. Inside a function it leaves out the parts that are not constant.
func (w *walker) constant(init ir.Expr) string {
	switch init := init.(type) {
	case *ir.String:
		return emit.Quote(init.Value)
	case *ir.Load:
		if literal, ok := init.X.(*ir.Compound); ok {
			return w.constant(literal.Init)
		}
	case *ir.InitList:
		var parts []string
		for _, elem := range init.Elems {
			if _, nested := elem.Value.(*ir.InitList); !w.C.Static && !nested && !ir.IsConstant(elem.Value) {
				continue
			}
			designator := ""
			if r := init.Type().Record; r != nil {
				designator = "." + emit.FieldName(r.Fields[elem.Index]) + " = "
			} else if elem.Index != len(parts) {
				designator = fmt.Sprintf("[%d] = ", elem.Index)
			}
			parts = append(parts, designator+w.constant(elem.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return w.static(init)
}

// static prints a constant expression.
func (w *walker) static(e ir.Expr) string {
	defer func(was bool) { w.C.Static = was }(w.C.Static)
	w.C.Static = true
	return w.expr(e).Code
}

func isConstantList(init ir.Expr) bool {
	list, isList := init.(*ir.InitList)
	if !isList {
		return ir.IsConstant(init)
	}
	for _, elem := range list.Elems {
		if !isConstantList(elem.Value) {
			return false
		}
	}
	return true
}

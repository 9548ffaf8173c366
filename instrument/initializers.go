package instrument

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// declare runs a variable's declaration.
func (g *generator) declare(v *ir.Var) {
	if v.Static || v.Type.Space != types.Private {
		return
	}
	o := g.table.objects[v]
	g.recordEvent(&record{kind: Declare, node: v, pos: v.Pos, object: o})
	g.unsetAll(o)
	switch {
	case v.Init == nil:
	case v.Type.Kind == types.Sampler:
		g.recordAccess(Store, g.variable(v), g.expr(v.Init), v)
	default:
		g.initialize(g.variable(v), v.Init, v)
	}
}

// initialize gives a private object its first value: the constants of a list at once, then the rest in order.
func (g *generator) initialize(p place, init ir.Expr, node ir.Node) {
	_, isList := init.(*ir.InitList)
	if !isList && p.t.Kind != types.Array {
		g.store(p, g.expr(init), node)
		return
	}
	g.emit("{ struct _all { %s; } _all = {%s}; *(__private struct _all *)&%s = _all; }",
		g.names.declare(p.t.Unqualified(), "all"), g.constant(init), p.code)
	// A compiler may fill a constant list with zeros even where null has other bits. That must not befall a list
	// which only we made constant, so its nulls are stored one by one.
	storesNulls := contains(p.t, hasNonzeroNull) && !isConstantList(init)
	if storesNulls {
		g.eachScalar(p.code, p.t, hasNonzeroNull, func(pointer leaf, inUnion bool) {
			if !inUnion {
				g.emit("%s = 0;", pointer.path)
			}
		})
	}
	g.stored(g.located(p), value{code: p.code}, node)
	g.initializeRest(p, init, node, storesNulls)
}

func hasNonzeroNull(t *types.Type) bool { return isPointer(t) && t.Format().Null != 0 }

func (g *generator) initializeRest(p place, init ir.Expr, node ir.Node, storesNulls bool) {
	list, isList := init.(*ir.InitList)
	if !isList {
		if !isConstant(init) || storesNulls && hasNonzeroNull(p.t) {
			g.store(p, g.expr(init), node)
		}
		return
	}
	for _, elem := range list.Elems {
		if p.t.Kind == types.Array {
			g.initializeRest(p.part(fmt.Sprintf("[%d]", elem.Index), p.t.Elem, elem.Index*p.t.Elem.Size()), elem.Value, node, storesNulls)
		} else {
			g.initializeRest(p.field(p.t.Record.Fields[elem.Index]), elem.Value, node, storesNulls)
		}
	}
}

// constant prints an initialiser. Inside a function it leaves out the parts that are not constant.
func (g *generator) constant(init ir.Expr) string {
	switch init := init.(type) {
	case *ir.String:
		return quote(init.Value)
	case *ir.Load:
		if literal, ok := init.X.(*ir.Compound); ok {
			return g.constant(literal.Init)
		}
	case *ir.InitList:
		var parts []string
		for _, elem := range init.Elems {
			if _, nested := elem.Value.(*ir.InitList); !g.static && !nested && !isConstant(elem.Value) {
				continue
			}
			designator := ""
			if r := init.Type().Record; r != nil {
				designator = "." + fieldName(r.Fields[elem.Index]) + " = "
			} else if elem.Index != len(parts) {
				designator = fmt.Sprintf("[%d] = ", elem.Index)
			}
			parts = append(parts, designator+g.constant(elem.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return g.staticCode(init)
}

// staticCode prints a constant expression.
func (g *generator) staticCode(e ir.Expr) string {
	defer func(was bool) { g.static = was }(g.static)
	g.static = true
	return g.expr(e).code
}

func isConstantList(init ir.Expr) bool {
	list, isList := init.(*ir.InitList)
	if !isList {
		return isConstant(init)
	}
	for _, elem := range list.Elems {
		if !isConstantList(elem.Value) {
			return false
		}
	}
	return true
}

func isConstant(e ir.Expr) bool {
	constant := true
	ir.Walk(e, func(n ir.Node) bool {
		switch n := n.(type) {
		case *ir.Const, *ir.String, *ir.Unary, *ir.VectorLit, *ir.Convert:
		case *ir.Binary:
			constant = constant && n.Op != "/" && n.Op != "%"
		default:
			constant = false
		}
		return constant
	})
	return constant
}

package clc_test

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// auditor holds a tree to the promises in package ir's comments.
type auditor struct {
	broken []string
	seen   map[ir.Node]bool
	fn     *ir.Func
	at     diag.Pos
}

// audit returns the promises that unit breaks.
func audit(unit *ir.Unit) []string {
	a := &auditor{seen: map[ir.Node]bool{}}
	for _, v := range unit.Globals {
		a.need(v.Static && v.Func == nil && v.Type.Space != types.Private, "a global is static")
		a.variable(v)
		ir.Walk(v.Init, a.visit)
	}
	for _, a.fn = range unit.Funcs {
		a.need((a.fn.Body == nil) == (a.fn.Err != nil) && (a.fn.Err == nil || a.fn.Text != ""), "a function has a body or a reason")
		for _, param := range a.fn.Params {
			a.need(param.Param && param.Func == a.fn && param.Type.Kind != types.Array, "a parameter is its function's")
		}
		if a.fn.Body != nil {
			ir.Walk(a.fn.Body, a.visit)
		}
	}
	return a.broken
}

func (a *auditor) need(holds bool, promise string) {
	if !holds {
		a.broken = append(a.broken, fmt.Sprintf("%s: %s", a.at, promise))
	}
}

func (a *auditor) visit(n ir.Node) bool {
	a.need(!a.seen[n], "no node is shared")
	a.seen[n] = true
	if s, ok := n.(ir.Stmt); ok {
		a.at = s.Info().Pos
		a.need(s.Info().Scope != nil, "a statement has a scope")
		a.stmt(s)
	} else {
		e := n.(ir.Expr)
		a.at = e.Pos()
		t := e.Type()
		a.need(ir.IsLvalue(e) || t.Space == types.Private && !t.Const && !t.Volatile, "a value has no qualifiers")
		a.expr(e, t)
	}
	a.need(a.at.IsValid(), "a node has a position")
	return true
}

// value checks that e, if there is one, has been loaded and has the type t, if that is given.
func (a *auditor) value(e ir.Expr, t *types.Type) {
	if e != nil {
		a.need(!ir.IsLvalue(e), "an operand is loaded")
		a.need(t == nil || types.Identical(e.Type(), t), "an operand is converted")
	}
}

func (a *auditor) condition(e ir.Expr) {
	a.value(e, nil)
	a.need(e == nil || e.Type().Kind == types.Pointer || e.Type().IsNumeric() && e.Type().Lanes() == 1, "a condition is a scalar")
}

func (a *auditor) initial(e ir.Expr, t *types.Type) {
	if text, ok := e.(*ir.String); ok {
		a.need(t.Kind == types.Array && len(text.Value) <= t.Len, "a string fits its array")
	} else {
		a.value(e, t)
	}
}

func (a *auditor) variable(v *ir.Var) {
	a.initial(v.Init, v.Type)
	a.need(v.Type.Space != types.Generic && (v.Static || v.Type.Space != types.Constant), "a variable's space is right")
}

func (a *auditor) stmt(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.Decl:
		for _, v := range s.Vars {
			a.need(v.Func == a.fn && slices.Contains(a.fn.Locals, v), "a variable is among the locals")
			a.variable(v)
		}
	case *ir.ExprStmt:
		a.value(s.X, nil)
	case *ir.If:
		a.condition(s.Cond)
	case *ir.Loop:
		a.condition(s.Cond)
		a.value(s.Post, nil)
		a.need(s.Inner != nil && s.Body != nil, "a loop has a body and a scope")
	case *ir.Switch:
		a.value(s.Tag, types.Promote(s.Tag.Type()))
	case *ir.Jump:
		_, toLabel := s.Target.(*ir.Label)
		a.need(toLabel || a.seen[s.Target], "a jump has a target")
	case *ir.Return:
		a.value(s.X, a.fn.Result)
	}
}

func (a *auditor) expr(e ir.Expr, t *types.Type) {
	switch e := e.(type) {
	case *ir.Load:
		a.need(ir.IsLvalue(e.X) && t.Kind != types.Array && t.Kind == e.X.Type().Kind, "a load reads an object")
	case *ir.Addr:
		a.need(ir.IsLvalue(e.X) && t.Elem.Space == e.X.Type().Space, "an address is an object's")
		a.need(!e.Decay || e.X.Type().Kind == types.Array, "only arrays decay")
	case *ir.Deref:
		a.value(e.X, types.PointerTo(t))
	case *ir.Index:
		a.value(e.Index, nil)
		if e.X.Type().Kind != types.Array {
			a.value(e.X, types.PointerTo(t))
		}
	case *ir.Member:
		a.need(slices.Contains(e.X.Type().Record.Fields, e.Field) && t.Space == e.X.Type().Space, "a member is its record's")
	case *ir.Swizzle:
		a.need(len(e.Lanes) == t.Lanes() && t.Space == e.X.Type().Space, "a swizzle has its lanes")
	case *ir.Compound:
		a.initial(e.Init, t)
	case *ir.Convert:
		a.value(e.X, nil)
		a.need(t.Kind != types.Vector || types.Identical(e.X.Type().Lane(), t.Elem), "a vector is made from its lane's type")
	case *ir.Unary:
		if a.value(e.X, nil); e.Op != "!" {
			a.value(e.X, types.Promote(t))
		}
	case *ir.Binary:
		a.value(e.X, nil)
		a.operands(e.Op, e.X.Type(), e.Y)
	case *ir.Assign:
		a.need(ir.IsLvalue(e.X), "an assignment has an object")
		a.operands(e.Op, e.Via, e.Y)
	case *ir.Cond:
		a.value(e.Cond, nil)
		a.value(e.Then, t)
		a.value(e.Else, t)
	case *ir.Call:
		for i, arg := range e.Args {
			a.value(arg, e.Func.Params[i].Type)
		}
	case *ir.Builtin:
		for _, arg := range e.Args {
			a.value(arg, nil)
		}
	case *ir.Assert:
		a.condition(e.Cond)
	case *ir.VectorLit:
		lanes := 0
		for _, part := range e.Parts {
			a.value(part, types.VectorOf(t.Elem.Kind, part.Type().Lanes()))
			lanes += part.Type().Lanes()
		}
		a.need(lanes == t.Len, "a vector literal fills every lane")
	case *ir.InitList:
		for i, elem := range e.Elems {
			a.need(i == 0 || elem.Index > e.Elems[i-1].Index, "indexes rise")
			if t.Record != nil {
				a.initial(elem.Value, t.Record.Fields[elem.Index].Type)
			} else {
				a.need(elem.Index < t.Len, "an element is inside its array")
				a.initial(elem.Value, t.Elem)
			}
		}
	case *ir.StmtExpr:
		a.value(e.Result, t)
	}
}

func (a *auditor) operands(op ir.Op, left *types.Type, y ir.Expr) {
	switch {
	case op == ",", (op == "&&" || op == "||") && left.Kind != types.Vector:
		a.value(y, nil)
	case op == "<<", op == ">>":
		a.value(y, types.Promote(y.Type()))
	case (op == "+" || op == "-") && left.Kind == types.Pointer && y.Type().Kind.IsInteger():
		a.value(y, nil)
	default:
		a.value(y, left)
	}
}

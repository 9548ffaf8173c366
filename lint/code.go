package lint

// The code as rules see it. Each function is read once, however many kernels call it.

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
)

type program struct {
	unit      *ir.Unit
	options   Options
	functions map[*ir.Func]*function
}

func newProgram(unit *ir.Unit, options Options) *program {
	return &program{unit: unit, options: options, functions: map[*ir.Func]*function{}}
}

// kernel is a kernel, or a function that none calls, with all that it reaches.
type kernel struct {
	*function
	program *program
	reached []*function // itself first
	divided func() []dividedCall
}

func (p *program) kernel(root *ir.Func) *kernel {
	k := &kernel{function: p.function(root), program: p}
	k.divided = dividedCallsOf(k)
	k.reached = []*function{k.function}
	seen := map[*ir.Func]bool{root: true}
	for i := 0; i < len(k.reached); i++ {
		for _, callee := range k.reached[i].callees {
			if !seen[callee] {
				seen[callee] = true
				k.reached = append(k.reached, p.function(callee))
			}
		}
	}
	return k
}

// function is a function's body, indexed.
type function struct {
	*ir.Func
	nodes   []ir.Node // in source order
	parents []int32   // for each node, the index of the one above it, or -1
	callees []*ir.Func
	changed map[*ir.Var]bool // assigned, or exposed by its address

	meets       bool // it makes a call that a whole group must make
	namesDouble bool
}

func (p *program) function(source *ir.Func) *function {
	if fn := p.functions[source]; fn != nil {
		return fn
	}
	fn := &function{Func: source, changed: map[*ir.Var]bool{}}
	p.functions[source] = fn
	if source.Body != nil {
		fn.index(source.Body, -1)
	}
	fn.namesDouble = namesDouble(fn)
	return fn
}

func (fn *function) index(n ir.Node, parent int32) {
	own := int32(len(fn.nodes))
	fn.nodes, fn.parents = append(fn.nodes, n), append(fn.parents, parent)
	switch n := n.(type) {
	case *ir.Call:
		fn.callees = append(fn.callees, n.Func)
	case *ir.Builtin:
		fn.meets = fn.meets || n.Class.Meets()
	case *ir.Assign:
		fn.changed[variableOf(n.X)] = true
	case *ir.Addr:
		fn.changed[variableOf(n.X)] = true
	}
	ir.Children(n, func(child ir.Node) { fn.index(child, own) })
}

// cursor is a node in its function, from which a rule can look upwards.
type cursor struct {
	fn    *function
	index int32
}

func (c cursor) node() ir.Node { return c.fn.nodes[c.index] }

// up returns the node above an expression, which at the least is its statement.
func (c cursor) up() cursor { return cursor{c.fn, c.fn.parents[c.index]} }

// user returns the first node above an expression that is no implicit conversion.
func (c cursor) user() cursor {
	for {
		c = c.up()
		if conversion, ok := c.node().(*ir.Convert); !ok || conversion.Explicit {
			return c
		}
	}
}

// each yields the function's nodes of type T, in order.
func each[T ir.Node](fn *function) func(yield func(T, cursor) bool) {
	return func(yield func(T, cursor) bool) {
		for i, n := range fn.nodes {
			if node, ok := n.(T); ok && !yield(node, cursor{fn, int32(i)}) {
				return
			}
		}
	}
}

func (fn *function) warn(pos diag.Pos, format string, args ...any) diag.Finding {
	return diag.Finding{Function: fn.Name, Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// definition returns the initialiser of the variable that e reads, if it keeps that value, or else nil.
func (fn *function) definition(e ir.Expr) ir.Expr {
	load, ok := e.(*ir.Load)
	if !ok {
		return nil
	}
	v := variableOf(load.X)
	if v == nil || v.Func != fn.Func || fn.changed[v] || v.Init == nil || mentions(v.Init, v) {
		return nil
	}
	return v.Init
}

func mentions(e ir.Expr, v *ir.Var) (found bool) {
	ir.Walk(e, func(n ir.Node) bool {
		ref, ok := n.(*ir.VarRef)
		found = found || ok && ref.Var == v
		return !found
	})
	return found
}

// variableOf returns the variable that an lvalue is, or is some lanes of, or else nil.
func variableOf(lvalue ir.Expr) *ir.Var {
	switch e := lvalue.(type) {
	case *ir.VarRef:
		return e.Var
	case *ir.Swizzle:
		return variableOf(e.X)
	case *ir.Lane:
		return variableOf(e.X)
	}
	return nil
}

// unconverted returns e without its implicit conversions.
func unconverted(e ir.Expr) ir.Expr {
	for {
		conversion, ok := e.(*ir.Convert)
		if !ok || conversion.Explicit {
			return e
		}
		e = conversion.X
	}
}

// binary returns n if it is one of these operations, or else nil.
func binary(n ir.Node, ops ...ir.Op) *ir.Binary {
	if b, ok := n.(*ir.Binary); ok && slices.Contains(ops, b.Op) {
		return b
	}
	return nil
}

func comparison(n ir.Node) *ir.Binary { return binary(n, "<", ">", "<=", ">=", "==", "!=") }

// constant returns the value of a constant number, or of the first lane of a constant vector.
func constant(e ir.Expr) (x float64, ok bool) {
	if !e.Type().IsNumeric() {
		return 0, false
	}
	v, err := eval.Eval(e, eval.Constants{})
	switch {
	case err != nil:
		return 0, false
	case v.Type.Lane().Kind.IsFloat():
		return v.Lane(0).Float(), true
	}
	return float64(v.Lane(0).Int()), true
}

func isConstant(e ir.Expr, want float64) bool {
	x, ok := constant(e)
	return ok && x == want
}

// operand spells e so that it can stand beside any operator.
func operand(e ir.Expr) string {
	switch unconverted(e).(type) {
	case *ir.Binary, *ir.Cond, *ir.Assign:
		return "(" + ir.Text(e) + ")"
	}
	return ir.Text(e)
}

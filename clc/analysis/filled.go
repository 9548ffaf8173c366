package analysis

import (
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// filledArrays returns the arrays in which nothing can find an element unset: a loop or a row of statements
// stores each element before anything else can reach it, and no jump passes those stores.
func filledArrays(f *Facts, body ir.Node) map[*ir.Var]bool {
	if ir.Has(body, func(*ir.Label) bool { return true }) {
		return nil
	}
	w := &filling{
		facts: f, filled: map[*ir.Var]bool{}, bypassed: map[*ir.Var]bool{},
		waiting: map[*ir.Var]*ir.Block{}, parent: map[ir.Node]*ir.Block{}, set: map[*ir.Var]map[uint64]bool{},
	}
	ir.Walk(body, w.visit)
	for v := range w.set {
		w.filled[v] = w.filled[v] || w.waiting[v] != nil // its other elements are never reached
	}
	return w.filled
}

// filling walks a function in order. Each array waits, in the block that declares it, until something may reach an unset element.
type filling struct {
	facts            *Facts
	filled, bypassed map[*ir.Var]bool
	waiting          map[*ir.Var]*ir.Block
	parent           map[ir.Node]*ir.Block
	set              map[*ir.Var]map[uint64]bool // the elements that statements have stored for certain
}

// isCertain reports whether a statement runs before all that follows it in a waiting array's life.
func (w *filling) isCertain(s ir.Stmt, v *ir.Var) bool {
	return w.waiting[v] != nil && w.waiting[v] == w.parent[s] && !w.bypassed[v]
}

func (w *filling) visit(n ir.Node) bool {
	for _, v := range Bypassed(n) {
		w.bypassed[v] = true
	}
	switch n := n.(type) {
	case *ir.Block:
		for _, s := range n.List {
			w.parent[s] = n
		}
	case *ir.Decl:
		for _, v := range n.Vars {
			w.waiting[v] = w.parent[n]
		}
	case *ir.Loop:
		for _, v := range filledBy(w.facts, n) {
			w.filled[v] = w.filled[v] || w.isCertain(n, v)
		}
	case *ir.ExprStmt:
		element, value := plainStore(n)
		if v, at := constantElement(element); v != nil {
			ir.Walk(value, w.visit)
			w.store(n, v, at)
			return false
		}
	case *ir.Load:
		element, _ := n.X.(*ir.Index)
		v, at := constantElement(element)
		return !w.set[v][at]
	case *ir.VarRef:
		delete(w.waiting, n.Var)
	}
	return true
}

func (w *filling) store(s ir.Stmt, v *ir.Var, at uint64) {
	if !w.isCertain(s, v) {
		return
	}
	if w.set[v] == nil {
		w.set[v] = map[uint64]bool{}
	}
	w.set[v][at] = true
	w.filled[v] = w.filled[v] || len(w.set[v]) == v.Type.Len
}

// constantElement returns a and N of "a[N]", where N is a literal and inside the array; or else nil.
func constantElement(e *ir.Index) (array *ir.Var, at uint64) {
	if e == nil {
		return nil, 0
	}
	ref, isNamed := e.X.(*ir.VarRef)
	at, isLiteral := smallLiteral(e.Index)
	if !isNamed || !isLiteral || ref.Var.Type.Kind != types.Array || at >= uint64(ref.Var.Type.Len) {
		return nil, 0
	}
	return ref.Var, at
}

// plainStore returns both sides of the statement "…[…] = …;", or nil.
func plainStore(s ir.Stmt) (element *ir.Index, value ir.Expr) {
	stmt, _ := s.(*ir.ExprStmt)
	if stmt == nil {
		return nil, nil
	}
	assign, _ := stmt.X.(*ir.Assign)
	if assign == nil || assign.Op != "" {
		return nil, nil
	}
	element, _ = assign.X.(*ir.Index)
	return element, assign.Y
}

// filledBy returns each array a of N elements in "for (T i = 0; i < N; i++) { …; a[i] = …; … }", if the loop names it nowhere else.
func filledBy(f *Facts, loop *ir.Loop) (arrays []*ir.Var) {
	counter, count := countsFromZero(f, loop)
	if counter == nil {
		return nil
	}
	mentions := map[*ir.Var]int{}
	strays := ir.Has(loop.Body, func(n ir.Node) bool {
		switch n := n.(type) {
		case *ir.VarRef:
			mentions[n.Var]++
		case *ir.Assign:
			return named(n.X) == counter
		case *ir.Jump, *ir.Case, *ir.Asm:
			return true
		}
		return false
	})
	if strays {
		return nil
	}
	list := []ir.Stmt{loop.Body}
	if block, ok := loop.Body.(*ir.Block); ok {
		list = block.List
	}
	for _, s := range list {
		v := arraySetAt(s, counter)
		if v != nil && v.Type.Kind == types.Array && uint64(v.Type.Len) == count && mentions[v] == 1 {
			arrays = append(arrays, v)
		}
	}
	return arrays
}

// countsFromZero returns i and N of "for (T i = 0; i < N; i++)", where N is a literal.
func countsFromZero(f *Facts, loop *ir.Loop) (counter *ir.Var, count uint64) {
	decl, _ := loop.Init.(*ir.Decl)
	test, _ := loop.Cond.(*ir.Binary)
	step, _ := loop.Post.(*ir.Assign)
	if decl == nil || len(decl.Vars) != 1 || test == nil || test.Op != "<" || step == nil || step.Op != "+" {
		return nil, 0
	}
	v := decl.Vars[0]
	first, ok1 := smallLiteral(v.Init)
	limit, ok2 := smallLiteral(test.Y)
	by, ok3 := smallLiteral(step.Y)
	if !ok1 || !ok2 || !ok3 || first != 0 || by != 1 || !isWideInteger(v.Type) || !f.InRegister(v) || loadedVar(test.X) != v || named(step.X) != v {
		return nil, 0
	}
	return v, limit
}

func isWideInteger(t *types.Type) bool {
	return slices.Contains([]types.Kind{types.Int, types.UInt, types.Long, types.ULong}, t.Kind)
}

// smallLiteral returns the value of an integer literal that every conversion among int and wider types keeps.
func smallLiteral(e ir.Expr) (value uint64, ok bool) {
	switch e := e.(type) {
	case *ir.Convert:
		value, ok = smallLiteral(e.X)
		return value, ok && isWideInteger(e.Type())
	case *ir.Const:
		return e.Bits, isWideInteger(e.Type()) && !e.Builtin && e.Bits <= math.MaxInt32
	}
	return 0, false
}

// arraySetAt returns a in the statement "a[index] = …;", or nil.
func arraySetAt(s ir.Stmt, index *ir.Var) *ir.Var {
	element, _ := plainStore(s)
	if element == nil || loadedVar(element.Index) != index {
		return nil
	}
	if ref, ok := element.X.(*ir.VarRef); ok {
		return ref.Var
	}
	return nil
}

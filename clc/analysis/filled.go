package analysis

import (
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// filledArrays returns the arrays that a loop fills before anything else names them, and that no jump can find unfilled.
func filledArrays(f *Facts, body ir.Node) map[*ir.Var]bool {
	filled, bypassed := map[*ir.Var]bool{}, map[*ir.Var]bool{}
	if ir.Has(body, func(*ir.Label) bool { return true }) {
		return filled
	}
	// Each array waits, in the block that declares it, for the first statement that names it.
	waiting := map[*ir.Var]*ir.Block{}
	parent := map[ir.Node]*ir.Block{}
	ir.Walk(body, func(n ir.Node) bool {
		for _, v := range Bypassed(n) {
			bypassed[v] = true
		}
		switch n := n.(type) {
		case *ir.Block:
			for _, s := range n.List {
				parent[s] = n
			}
		case *ir.Decl:
			for _, v := range n.Vars {
				waiting[v] = parent[n]
			}
		case *ir.Loop:
			for _, v := range filledBy(f, n) {
				if waiting[v] != nil && waiting[v] == parent[n] && !bypassed[v] {
					filled[v] = true
				}
			}
		case *ir.VarRef:
			delete(waiting, n.Var)
		}
		return true
	})
	return filled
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
	stmt, _ := s.(*ir.ExprStmt)
	if stmt == nil {
		return nil
	}
	assign, _ := stmt.X.(*ir.Assign)
	if assign == nil || assign.Op != "" {
		return nil
	}
	element, _ := assign.X.(*ir.Index)
	if element == nil || loadedVar(element.Index) != index {
		return nil
	}
	if ref, ok := element.X.(*ir.VarRef); ok {
		return ref.Var
	}
	return nil
}

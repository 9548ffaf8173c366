package analysis

import (
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Products knows the floats that come straight from a multiplication, which a compiler may fuse with a later addition.
// It is sure of each: a variable counts only if all that is ever stored in it does.
type Products struct {
	sources map[any][]ir.Expr // of each register, and of each function's result
	known   map[any]bool
}

// FindProducts looks through the functions that a kernel reaches.
func FindProducts(f *Facts) *Products {
	p := &Products{sources: map[any][]ir.Expr{}, known: map[any]bool{}}
	add := func(to any, source ir.Expr) { p.sources[to] = append(p.sources[to], source) }
	for _, fn := range slices.DeleteFunc(slices.Clone(f.Funcs), func(fn *ir.Func) bool { return fn.Body == nil }) {
		for _, v := range slices.Concat(fn.Params, fn.Locals) {
			if !f.InRegister(v) || v.Param && fn == f.Kernel {
				p.known[v] = false
			} else if v.Init != nil {
				add(v, v.Init)
			}
		}
		ir.Walk(fn.Body, func(n ir.Node) bool {
			switch n := n.(type) {
			case *ir.Assign:
				if v := named(n.X); v != nil {
					add(v, n)
				}
			case *ir.Asm:
				for _, out := range n.Outputs {
					p.known[named(out.X)] = false
				}
			case *ir.Call:
				for i, param := range n.Func.Params {
					add(param, n.Args[i])
				}
			case *ir.Return:
				add(fn, n.X)
			}
			return true
		})
	}
	return p
}

// Is reports whether an expression's value is a product.
func (p *Products) Is(e ir.Expr) bool {
	if e == nil || !slices.Contains([]types.Kind{types.Float, types.Double}, e.Type().Lane().Kind) {
		return false
	}
	switch e := e.(type) {
	case *ir.Binary:
		return e.Op == "*"
	case *ir.Assign:
		_, isWhole := e.X.(*ir.VarRef)
		return isWhole && (e.Op == "*" || e.Op == "" && p.Is(e.Y))
	case *ir.Unary:
		return p.Is(e.X)
	case *ir.Convert:
		return e.X.Type().Lane().Kind == e.Type().Lane().Kind && p.Is(e.X)
	case *ir.Call:
		return p.Returns(e.Func)
	}
	v := loadedVar(e)
	return v != nil && p.Holds(v)
}

// Holds reports whether a variable only ever holds products.
func (p *Products) Holds(v *ir.Var) bool { return p.only(v) }

// Returns reports whether a function only returns products.
func (p *Products) Returns(fn *ir.Func) bool { return p.only(fn) }

// AreKept reports whether any product is stored in a variable, passed or returned.
func (p *Products) AreKept() bool {
	for _, sources := range p.sources {
		if slices.ContainsFunc(sources, p.Is) {
			return true
		}
	}
	return false
}

func (p *Products) only(holder any) bool {
	if _, seen := p.known[holder]; !seen {
		p.known[holder] = false // if it depends on itself
		sources := p.sources[holder]
		p.known[holder] = len(sources) > 0 && !slices.ContainsFunc(sources, func(e ir.Expr) bool { return !p.Is(e) })
	}
	return p.known[holder]
}

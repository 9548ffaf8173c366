package lower

// PoCL inlines a function with a barrier, and then takes time that grows with the square of its branches.
// So in a large kernel, the runs of statements between barriers become functions of their own.

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
)

// Sizes of a stretch, in nodes with every call inlined.
const (
	shortestStretch = 1 << 6
	longestStretch  = 1 << 13 // so that the time to build grows no faster than the kernel
)

// stretcher cuts one function into stretches.
type stretcher struct {
	*inlining
	vars   *variables
	name   string // of the function
	count  int
	inside bool
}

// newStretcher returns nil for a function that stays whole.
func newStretcher(in *inlining, vars *variables, fn *ir.Func, name string) *stretcher {
	if in == nil || !in.outlined || !in.Facts.Meets(fn) && in.nodes[fn] < 2*longestStretch || ir.Has(fn.Body, func(*ir.Pragma) bool { return true }) {
		return nil
	}
	return &stretcher{inlining: in, vars: vars, name: name}
}

// write writes a list of statements, of which spread are those that the whole group passes through.
func (s *stretcher) write(list []ir.Stmt, spread map[ir.Node]bool, stmt func(ir.Stmt)) {
	writeAll := func(list []ir.Stmt) {
		for _, each := range list {
			stmt(each)
		}
	}
	if s == nil || s.inside {
		writeAll(list)
		return
	}
	for len(list) > 0 {
		length, size := 0, 0.0
		for length < len(list) && size < longestStretch && !spread[list[length]] && s.canMove(list[length]) {
			size += s.sizeOf(list[length])
			length++
		}
		run := list[:max(length, 1)]
		list = list[len(run):]
		if size < shortestStretch {
			writeAll(run)
			continue
		}
		s.count++
		s.inside = true
		s.C.Stretch(fmt.Sprintf("%s_%d", s.name, s.count), s.registersOf(run), func() { writeAll(run) })
		s.inside = false
	}
}

// canMove reports whether a statement has no barrier, and no jump enters or leaves it.
func (s *stretcher) canMove(stmt ir.Stmt) bool {
	within := map[ir.Node]bool{}
	return !s.Facts.Meets(stmt) && !ir.Has(stmt, func(n ir.Node) bool {
		switch n := n.(type) {
		case *ir.Loop:
			within[n] = true
		case *ir.Switch:
			within[n] = true
			for _, c := range n.Cases {
				within[c] = true
			}
		case *ir.Case:
			return !within[n]
		case *ir.Jump:
			return !within[n.Target]
		case *ir.Label, *ir.Return, *ir.Asm:
			return true
		}
		return false
	})
}

// registersOf names the registers that statements declare, and their companions.
func (s *stretcher) registersOf(list []ir.Stmt) (names []string) {
	for _, stmt := range list {
		ir.Walk(stmt, func(n ir.Node) bool {
			if decl, ok := n.(*ir.Decl); ok {
				for _, v := range slices.DeleteFunc(slices.Clone(decl.Vars), func(v *ir.Var) bool { return !s.Facts.InRegister(v) }) {
					names = append(names, s.vars.held(v).names()...)
				}
			}
			return true
		})
	}
	return names
}

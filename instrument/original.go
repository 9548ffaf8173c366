package instrument

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
)

// Original returns the user's own text as a program. Its asserts are evaluated and cannot fail.
func Original(program *clc.Program, table *Table, l *launch.Launch) *Program {
	var b strings.Builder
	for _, name := range []string{"assert", "assert_r", "assert_r0"} {
		if !program.Defines(name) {
			fmt.Fprintf(&b, "#define %s(c) ((void)(c))\n", name)
		}
	}
	b.WriteString(program.Text(func(fn *ir.Func) bool { return slices.Contains(table.Funcs, fn) }))
	return &Program{Source: b.String(), Kernel: table.Kernel.Name, plan: Plan{Pass: Plain, Launch: l}, table: table}
}

// Freedom is how far two correct builds may differ in a buffer.
type Freedom uint8

// The degrees of freedom.
const (
	Exact        Freedom = iota
	Rounded              // by what is fused, and by fast-math options
	Approximated         // and by functions that need not be rounded correctly
	Unrepeatable         // in any way, as by the order of atomics
)

// Freedoms returns the freedom of each argument that the kernel may write.
func (t *Table) Freedoms() map[int]Freedom {
	freedoms := map[int]Freedom{}
	for freedom, targets := range []analysis.Set{
		Exact: t.facts.Written(), Rounded: analysis.Rounded(t.facts), Approximated: analysis.Approximated(t.facts), Unrepeatable: analysis.Unrepeatable(t.facts),
	} {
		for target := range t.facts.Each(targets) {
			if o := t.objects[target]; o.Arg >= 0 && o.Written {
				freedoms[o.Arg] = Freedom(freedom)
			}
		}
	}
	return freedoms
}

// FirstStore returns the function and the place of the first store that may reach an object, or else the kernel's.
func (t *Table) FirstStore(o *Object) (*ir.Func, diag.Pos) {
	for _, a := range t.facts.Accesses {
		if a.Writes && a.Func != nil && t.facts.Has(a.Targets, o.target) {
			return a.Func, positionOf(a.Node, a.Func.Pos)
		}
	}
	return t.Kernel, t.Kernel.Pos
}

// Waits reports whether a work-item may wait for another through an atomic.
func (t *Table) Waits() bool { return len(analysis.Waits(t.facts)) > 0 }

// FunctionOf returns the function that makes an access, or else the kernel.
func (t *Table) FunctionOf(access ir.Node) *ir.Func {
	for _, a := range t.facts.Accesses {
		if a.Node == access && a.Func != nil {
			return a.Func
		}
	}
	return t.Kernel
}

// ComputesFloats reports whether rounding can have a say in what the kernel does.
func (t *Table) ComputesFloats() bool { return !analysis.Rounded(t.facts).IsEmpty() }

// Unchecked returns the warning that something about the whole kernel was not checked.
func (t *Table) Unchecked(what string) diag.Finding {
	return (&Program{table: t}).Unchecked(t.Kernel.Pos, what)
}

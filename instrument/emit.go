package instrument

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// function is the state of the function being printed. All its variables and
// temporaries are declared at its top, so no jump can pass a declaration.
type function struct {
	fn           *ir.Func
	static       bool // printing a constant initialiser, which can hold no statements
	pos          diag.Pos
	declarations []string
	body         []line
	serial       int
	result       value
	labels       map[target]string
	placed       map[ir.Node]bool // labels printed so far
	depth        int              // of a Place, within this function
	stepwise     stepwise
	returns      []*record
}

// emit prints a statement that only an active work-item runs.
func (g *generator) emit(format string, args ...any) {
	g.openGuard()
	g.raw(format, args...)
}

func (g *generator) raw(format string, args ...any) {
	g.body = append(g.body, line{fmt.Sprintf(format, args...), g.pos})
}

// nest prints body in braces after a head such as "if (x)".
func (g *generator) nest(head string, body func()) {
	g.emit("%s {", head)
	body()
	g.raw("}")
}

// aside returns the lines that body prints, instead of printing them.
func (g *generator) aside(body func()) []line {
	g.openGuard()
	before := g.body
	g.body = nil
	body()
	lines := g.body
	g.body = before
	return lines
}

func (g *generator) fresh(prefix string) string {
	g.serial++
	return fmt.Sprintf("_%s%d", prefix, g.serial)
}

func (g *generator) declareTemp(declaration, zero string) {
	// A waiting work-item passes its temporaries to calls, and the compiler may assume that arguments are defined.
	if g.stepwise.on {
		declaration += zero
	}
	g.declarations = append(g.declarations, declaration+";")
}

func (g *generator) temp(t *types.Type) string {
	name := g.fresh("t")
	g.declareTemp(g.names.declare(t.Unqualified(), name), g.zeroed(t))
	return name
}

// zeroed returns an initialiser of zeros, if t can have one.
func (g *generator) zeroed(t *types.Type) string {
	switch {
	case !g.isData(t) || hasAtomics(t):
		return ""
	case t.IsAggregate():
		return " = {}"
	}
	return " = 0"
}

// helper declares a temporary of a type that only probes use.
func (g *generator) helper(typeName string) string {
	name := g.fresh("t")
	g.declareTemp(typeName+" "+name, " = {0}")
	return name
}

package instrument

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
)

// site is a check in the code that can fail.
type site struct {
	id       int
	kind     diag.Kind
	node     ir.Node
	pos      diag.Pos
	fn       *ir.Func
	operands int // 64-bit words after the two that every fault has
	describe func(detail) description

	access  int            // of a check on memory
	size    int            // of a refused access, whose packed pointer is then the fault's second word
	targets analysis.Set   // whose size it checks
	depends []ir.Expr      // what decides it, if not all of node
	scope   analysis.Scope // of an atomic that may race
	absent  *site          // of a barrier: where the work-items that did not arrive are counted
	hidden  bool           // counted for another site's sake
}

// detail is what the device recorded of one failure.
type detail struct {
	item     uint64
	a, b     uint64
	operands []uint64
}

// description is a failure in words.
type description struct {
	message   string
	related   []diag.Note
	operands  []diag.Operand
	cause     any  // failures with the same cause, if not nil, are one bug
	underruns bool // the access is before its object, so that no size would help
}

type siteKey struct {
	node ir.Node
	kind diag.Kind
	role any
}

// site returns the number of a check, or silentSite if it is not to be reported.
// role tells apart the checks of one kind that a node has.
func (g *generator) site(kind diag.Kind, node ir.Node, role any, describe func(detail) description) int {
	pos := positionOf(node, g.pos)
	// The other access of a race is only known later, and either may be the one that is allowed.
	if g.plan.Pass == Query || !g.plan.checks(kind) || kind != diag.DataRace && g.allowed.Allows(kind, pos) {
		return silentSite
	}
	key := siteKey{node, kind, role}
	if g.siteIndex[key] == nil {
		g.siteIndex[key] = &site{id: len(g.sites), kind: kind, node: node, pos: pos, fn: g.fn, describe: describe}
		g.sites = append(g.sites, g.siteIndex[key])
	}
	return g.siteIndex[key].id
}

// amend changes a site that is not silent.
func (g *generator) amend(id int, change func(*site)) {
	if id != silentSite {
		change(g.sites[id])
	}
}

func positionOf(node ir.Node, fallback diag.Pos) diag.Pos {
	switch node := node.(type) {
	case *ir.Assign:
		if node.Op != "/" && node.Op != "%" {
			return node.X.Pos()
		}
		return node.Pos()
	case ir.Expr:
		return node.Pos()
	case ir.Stmt:
		return node.Info().Pos
	case *ir.Var:
		return node.Pos
	}
	return fallback
}

// hushers returns the earlier faults that may be the real cause of one that depends on exprs.
func (g *generator) hushers(exprs ...ir.Expr) (mask int) {
	for _, e := range exprs {
		if e != nil && g.spoilable.Carries(e) {
			mask |= spoiledAny
		} else if e != nil && g.unset != nil && g.unset.Carries(e) {
			mask |= spoiledUnset
		}
	}
	return mask
}

// unspoilable reports whether no earlier fault can have a say in whether a node runs, or in an expression of it.
func (g *generator) unspoilable(node ir.Node, e ir.Expr) bool {
	return g.spoiling != nil && g.spoiling.Divider(node) == nil && !g.spoiling.Varies(e)
}

// skip notes something that the checks cannot see into.
func (g *generator) skip(pos diag.Pos, what string) {
	note := diag.Note{Pos: pos, Message: what}
	if g.probing && !g.allowed.Allows(diag.Unchecked, pos) && !slices.Contains(g.unchecked, note) {
		g.unchecked = append(g.unchecked, note)
	}
}

// spot numbers a position for a fault's payload, from 1.
func (g *generator) spot(pos diag.Pos) int {
	g.spots = append(g.spots, pos)
	return len(g.spots)
}

// notesAt returns a note at a numbered spot, if there is such a spot.
func (p *Program) notesAt(spot uint64, message string) []diag.Note {
	if spot == 0 || spot > uint64(len(p.spots)) {
		return nil
	}
	return []diag.Note{{Pos: p.spots[spot-1], Message: message}}
}

func fault(id, hushedBy, spoils int, a, b string) string {
	return fmt.Sprintf("cldbg_fault(c, %d, %d, %d, %s, %s, 0);", id, hushedBy, spoils, a, b)
}

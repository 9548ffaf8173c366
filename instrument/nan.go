package instrument

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// The generator's half of device/nan.cl.

// maxNaNLeaves bounds the code that looks into a stored aggregate.
const maxNaNLeaves = 256

func (g *generator) watchesNaNs() bool { return g.plan.Pass == Survey && g.plan.checks(diag.NaN) }

func (g *generator) tagsNaNs() bool { return g.watchesNaNs() && g.plan.Detail&SuspectNaN != 0 }

// maxHalfOrigin is the most that the payload of a half's NaN has room for.
const maxHalfOrigin = 510

func isFloat(t *types.Type) bool { return t.Lane().Kind.IsFloat() }

// forNaNs binds an operand, if tagNaN will look at it again.
func (g *generator) forNaNs(v value, t *types.Type) value {
	if g.tagsNaNs() && isFloat(t) {
		return g.bind(v, t)
	}
	return v
}

// originOf returns the origin of a scalar of t's kind.
func originOf(code string, t *types.Type) string {
	if isHalf(t) {
		code = fmt.Sprintf("__builtin_astype(%s, ushort)", code)
	}
	return fmt.Sprintf("cldbg_origin_%s(%s)", t.Lane().Kind, code)
}

// retag gives a variable of t's kind another origin.
func (g *generator) retag(name string, t *types.Type, origin string) {
	if isHalf(t) {
		g.emit("%s = %s;", name, g.reinterpret(fmt.Sprintf("cldbg_tag_half(__builtin_astype(%s, ushort), %s)", name, origin), t.Lane()))
	} else {
		g.emit("%[1]s = cldbg_tag_%[2]s(%[1]s, %[3]s);", name, t.Lane().Kind, origin)
	}
}

// disown clears the payload of halves that come from outside, where it is too short not to look like an origin by chance.
func (g *generator) disown(name string, t *types.Type, space types.Space) {
	if g.tagsNaNs() && isHalf(t) && (space == types.Global || space == types.Constant) {
		for _, lane := range laneCodes(name, t) {
			g.retag(lane, t, "min("+originOf(lane, t)+", 1u)")
		}
	}
}

// tagNaN gives each NaN in the result of e the origin of its operands, or if they are numbers, e's own site.
func (g *generator) tagNaN(e ir.Expr, result value, exprs []ir.Expr, operands []value) value {
	t := e.Type()
	if !g.tagsNaNs() || g.static || !isFloat(t) {
		return result
	}
	var inputs []ir.Expr
	var lanes [][]string
	for i, x := range exprs {
		if isFloat(x.Type()) {
			inputs, lanes = append(inputs, x), append(lanes, laneCodes(operands[i].code, x.Type()))
		}
	}
	id := silentSite
	if len(inputs) > 0 {
		id = g.site(diag.NaN, e, "", func(d detail) description { return g.describeNaN(e, inputs, d) })
	}
	if id == silentSite {
		return result
	}
	g.sites[id].operands, g.sites[id].pos = 2, e.Pos()
	maker := len(g.nanSites)
	if g.nanSites = append(g.nanSites, fmt.Sprint(id)); isHalf(t) && maker+2 > maxHalfOrigin {
		g.skip(g.table.Kernel.Pos, "NaNs of type half: the kernel has too many operations to tell which made them")
	}
	result = g.snapshot(result, t)
	for lane, code := range laneCodes(result.code, t) {
		own, origin, shown := originOf(code, t), "0u", []string{"0", "0"}
		for i, input := range inputs {
			if isHalf(t) && !isHalf(input.Type()) {
				own = "min(" + own + ", 1u)" // what is left of a wider payload means nothing
			}
			sources := lanes[i]
			if len(sources) == t.Lanes() && !mixesLanes(e) {
				sources = sources[lane : lane+1]
			}
			for _, source := range sources {
				origin = fmt.Sprintf("max(%s, %s)", origin, originOf(source, input.Type()))
			}
			if i < len(shown) {
				shown[i] = g.bitsOf(sources[0], input.Type().Lane())
			}
		}
		g.retag(code, t, fmt.Sprintf("cldbg_inherit(c, %s, %s, %d, %s)", own, origin, maker, strings.Join(shown, ", ")))
	}
	return result
}

func mixesLanes(e ir.Expr) bool {
	call, ok := e.(*ir.Builtin)
	return ok && (call.Name == "cross" || strings.HasSuffix(call.Name, "normalize") || strings.HasPrefix(call.Name, "shuffle"))
}

func (p *Program) describeNaN(e ir.Expr, inputs []ir.Expr, d detail) description {
	message := ir.Text(e) + " makes a NaN"
	var shown []string
	for i, input := range inputs {
		if d.b != 0 && len(inputs) <= 2 && !mixesLanes(e) && input.Type().Lanes() <= e.Type().Lanes() {
			shown = append(shown, p.formatLanes(input.Type().Lane(), d.operands[i:]))
		}
	}
	if len(shown) == len(inputs) {
		message += " from " + strings.Join(shown, " and ")
	}
	return description{message: message, related: p.notesAt(d.a, "it is stored to global memory here")}
}

// watchNaN looks for NaNs in a value that is stored to global memory.
func (g *generator) watchNaN(p place, v value, node ir.Node) {
	if !g.watchesNaNs() || !contains(p.t, isFloat) {
		return
	}
	if assign, ok := node.(*ir.Assign); ok && assign.Op == "" && isConstant(assign.Y) {
		return
	}
	g.inSpace(p, types.Global, func() { g.storeNaN(v.code, p.t, node) })
}

func (g *generator) storeNaN(code string, t *types.Type, node ir.Node) {
	spot, count := g.spot(positionOf(node, g.pos)), 0
	eachLeaf(t, leaf{path: code}, func(l leaf) bool {
		if isFloat(l.t) {
			for _, lane := range laneCodes(l.path, l.t) {
				g.emit("cldbg_store_nan(c, %s, %d);", originOf(lane, l.t), spot)
			}
		}
		count++
		return count < maxNaNLeaves
	})
}

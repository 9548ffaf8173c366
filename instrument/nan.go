package instrument

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// The generator's half of device/nan.cl.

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
	if !g.tagsNaNs() || space != types.Global && space != types.Constant {
		return
	}
	g.eachScalar(name, t, isHalf, func(part leaf, inUnion bool) {
		for _, lane := range laneCodes(part.path, part.t) {
			if !inUnion {
				g.retag(lane, part.t, "min("+originOf(lane, part.t)+", 1u)")
			}
		}
	})
}

// narrowOrigins gives the halves that vstore_half keeps in private or local memory the origins of its operand.
func (g *generator) narrowOrigins(bits string, p place, operand string, t *types.Type) {
	if !g.tagsNaNs() || p.space == types.Global {
		return
	}
	sources := laneCodes(operand, t)
	for i, lane := range laneCodes(bits, p.t) {
		g.emit("%[1]s = cldbg_tag_half(%[1]s, %[2]s);", lane, originOf(sources[i], t))
	}
}

// widenOrigins gives them back to the result of vload_half.
func (g *generator) widenOrigins(result string, t *types.Type, bits string, p place) {
	if !g.tagsNaNs() || p.space == types.Constant {
		return
	}
	sources := laneCodes(bits, p.t)
	for i, lane := range laneCodes(result, t) {
		g.retag(lane, t, fmt.Sprintf("cldbg_space(%s) == CLDBG_GLOBAL ? 0 : cldbg_origin_half(%s)", p.object, sources[i]))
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
	g.nanSites = append(g.nanSites, fmt.Sprint(id))
	if maker+2 > maxHalfOrigin && (g.table.computesHalf || g.facts.KeepsHalves()) {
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
		g.retag(code, t, fmt.Sprintf("cldbg_inherit(c, %s, %s, %d, %t, %s)", own, origin, maker, !g.unspoilable(e, e), strings.Join(shown, ", ")))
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
	if !g.watchesNaNs() {
		return
	}
	if assign, ok := node.(*ir.Assign); ok && assign.Op == "" && isConstant(assign.Y) {
		return
	}
	if contains(p.t, isFloat) {
		g.inSpace(p, types.Global, func() { g.storeNaN(v.code, p.t, node) })
	} else if float := g.punnedAs(p); float != nil {
		g.inSpace(p, types.Global, func() { g.storeBitsNaN(v.code, p.t, float, node) })
	}
}

// watchAtomicNaN looks at the operand that an atomic has stored, or added.
func (g *generator) watchAtomicNaN(p place, e *ir.Builtin, args []value, result value) {
	if !g.watchesNaNs() {
		return
	}
	operand, stored := 1, "true"
	switch operation := strings.TrimPrefix(analysis.AtomicOperation(e), "fetch_"); {
	case operation == "cmpxchg":
		operand, stored = 2, result.code+" == "+args[1].code
	case analysis.Compares(e):
		operand, stored = 2, result.code
	case operation == "max":
		stored = result.code + " < " + args[1].code
	case operation == "min":
		stored = result.code + " > " + args[1].code
	case !analysis.HasOperand(e) || !analysis.Overwrites(e) && !isFloat(p.t):
		return
	}
	float := g.punnedAs(p)
	if isFloat(p.t) {
		float = p.t
	} else if float == nil {
		float = floatBehind(e.Args[operand])
	}
	if float != nil && !isConstant(e.Args[operand]) {
		g.inSpace(p, types.Global, func() {
			g.nest("if ("+stored+")", func() { g.storeBitsNaN(args[operand].code, p.t, float, e) })
		})
	}
}

// punnedAs returns the type of the floats that a place of integers may overlay, or nil.
func (g *generator) punnedAs(p place) *types.Type {
	for target := range g.facts.Each(p.targets) {
		o := g.table.objects[target]
		if o.Space != types.Global || o.Type == nil {
			continue
		}
		// A struct's own integers overlay nothing, unless in a union.
		declared := contains(o.Type, func(t *types.Type) bool { return t.Lane().Kind == p.t.Lane().Kind })
		if p.member != "" && declared && !contains(o.Type, isUnion) {
			continue
		}
		if float := floatIn(o.Type, p.size()); float != nil && !hasPointers(p.t) {
			return float
		}
	}
	return nil
}

// floatBehind returns the type of the float whose bits an integer is, through as_uint or a union, or nil.
func floatBehind(e ir.Expr) *types.Type {
	switch e := e.(type) {
	case *ir.Convert:
		if e.X.Type().Kind.IsInteger() {
			return floatBehind(e.X)
		}
	case *ir.Builtin:
		if analysis.Reinterprets(e) {
			return floatIn(e.Args[0].Type(), e.Type().Size())
		}
	case *ir.Load:
		if member, ok := e.X.(*ir.Member); ok && member.X.Type().Kind == types.Union {
			return floatIn(member.X.Type(), e.Type().Size())
		}
	}
	return nil
}

// floatIn returns double or float, if t has one and a size is a multiple of it. A half's payload is too short to tell from data.
func floatIn(t *types.Type, size int) *types.Type {
	parts := typesIn(t)
	for _, kind := range []types.Kind{types.Double, types.Float} {
		float := types.Scalar(kind)
		if size%float.Size() == 0 && slices.ContainsFunc(parts, func(part *types.Type) bool { return part.Lane().Kind == kind }) {
			return float
		}
	}
	return nil
}

// storeBitsNaN takes a value for floats. Integers that only look like a NaN lack an origin, and so are never reported.
func (g *generator) storeBitsNaN(code string, t, float *types.Type, node ir.Node) {
	count := t.Size() / float.Size()
	if t.Kind == types.Vector {
		count = t.Len * t.Elem.Size() / float.Size()
	}
	floats := types.ArrayOf(float, count)
	name := g.temp(floats)
	g.emit("cldbg_copy((__private uchar *)%s, %s, %d);", name, g.bytesOf(code, t), floats.Size())
	g.storeNaN(name, floats, node)
}

func (g *generator) storeNaN(code string, t *types.Type, node ir.Node) {
	spot := g.spot(positionOf(node, g.pos))
	g.eachScalar(code, t, isFloat, func(part leaf, inUnion bool) {
		if inUnion && isHalf(part.t) {
			return // other data would too often look like an origin
		}
		for _, lane := range laneCodes(part.path, part.t) {
			g.emit("cldbg_store_nan(c, %s, %d);", originOf(lane, part.t), spot)
		}
	})
}

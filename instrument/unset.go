package instrument

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// The generator's half of device/unset.cl.

func join(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	if a == b {
		return a
	}
	return "cldbg_join(" + a + ", " + b + ")"
}

// spread carries unset lanes to a type of another width, where any makes all unset.
func spread(unset string, from, to *types.Type) string {
	if unset == "" || from.Lanes() == to.Lanes() {
		return unset
	}
	return fmt.Sprintf("cldbg_spread(%s, %d)", unset, to.Lanes())
}

// pickUnset returns the unset lanes of a value whose i-th lane is lane from[i] of another.
func (g *generator) pickUnset(unset string, from []string) string {
	if unset = g.keep("uint", unset); unset == "" {
		return ""
	}
	bits := make([]string, len(from))
	for i, lane := range from {
		bits[i] = fmt.Sprintf("(%s >> %s & 1) << %d", unset, lane, i)
	}
	return fmt.Sprintf("cldbg_lanes(%s, %s)", unset, strings.Join(bits, " | "))
}

// selectUnset returns a selector's code, and the unset lanes of what it selects.
func (g *generator) selectUnset(cond value, t *types.Type, then, otherwise value) (code, unset string) {
	if then.unset+otherwise.unset == "" {
		return cond.code, cond.unset
	}
	cond = g.bind(cond, t)
	chosen := []string{"(" + cond.code + " != 0)"}
	if t.Kind == types.Vector {
		chosen = laneCodes(cond.code, t)
		for i, lane := range chosen {
			chosen[i] = fmt.Sprintf("(uint)((ulong)%s >> %d & 1) << %d", lane, 8*t.Elem.Size()-1, i)
		}
	}
	mask, unset := g.keep("uint", strings.Join(chosen, " | ")), cond.unset
	for i, arm := range []value{then, otherwise} {
		if kept := g.keep("uint", arm.unset); kept != "" {
			unset = join(unset, fmt.Sprintf("cldbg_lanes(%[1]s, %[1]s & 0xffff & %s%s)", kept, []string{"", "~"}[i], mask))
		}
	}
	return cond.code, unset
}

func (g *generator) isMarked(t analysis.Target) bool {
	return g.unset != nil && !g.static && g.shadows[g.table.objects[t].ID].marked
}

// unsetOf names what accompanies a register or a parameter.
func (g *generator) unsetOf(v *ir.Var) string {
	if !g.isMarked(v) {
		return ""
	}
	return g.nameOf(v) + "_unset"
}

func (g *generator) allUnset(o *Object) string {
	if origin := g.shadows[o.ID].origin; origin != 0 {
		return fmt.Sprintf("%#x", origin<<16|(1<<o.Type.Lanes()-1))
	}
	return "0"
}

func (g *generator) declareMarks(t analysis.Target) {
	if v, isVar := t.(*ir.Var); g.unset == nil || isVar && g.facts.InRegister(v) {
		return
	}
	if s := g.shadows[g.table.objects[t].ID]; s.marked || s.hasMarks {
		g.declarations = append(g.declarations, fmt.Sprintf("uchar %s_marks[%d] = {0};", g.nameOf(t), g.markBytes(g.table.objects[t])))
	}
}

// unsetAll marks a variable as it comes into being.
func (g *generator) unsetAll(o *Object) {
	switch {
	case !g.isMarked(o.target) || g.shadows[o.ID].origin == 0:
	case g.facts.InRegister(o.Var):
		held := g.passedWith(o.Var)
		g.assignValue(value{unset: held.unset, holes: held.holes}, value{unset: g.allUnset(o)}, o.Type)
	default:
		if g.bitwise {
			g.emit("cldbg_fill(%s_marks, 0, %d);", g.nameOf(o.Var), g.markBytes(o))
		}
		g.emit("cldbg_fill(%s_marks, %d, %d);", g.nameOf(o.Var), g.shadows[o.ID].origin, g.markCount(o))
	}
}

func (g *generator) unsetBypassed(jump ir.Stmt) {
	for _, v := range analysis.Bypassed(jump) {
		g.unsetAll(g.table.objects[v])
	}
}

// unsetResult marks the result of a function that has come to its closing brace.
func (g *generator) unsetResult() {
	switch t := g.fn.Result; {
	case g.result.unset == "" || !analysis.MayLackResult(g.fn):
	case t.IsAggregate():
		g.emit("cldbg_fill(%s, %d, %d);", g.result.unset, noResult, t.Size())
	default:
		g.emit("%s = %#x;", g.result.unset, noResult<<16|(1<<t.Lanes()-1))
	}
}

// describeNoResult points to the functions that may lack a result, since all of them share one origin.
func (g *generator) describeNoResult(what string) description {
	var name string
	var ends []diag.Note
	for _, fn := range g.facts.Funcs {
		if analysis.MayLackResult(fn) {
			ends = append(ends, diag.Note{Pos: fn.Body.End.Pos, Message: fn.Name + " can end here, with no return"})
			name = fn.Name + ", which"
		}
	}
	if len(ends) != 1 {
		name = "a function that"
	}
	return description{message: what + " depends on " + name + " ended without returning a value", related: ends, cause: noResult}
}

// soleMark names the one mark of a private scalar, or returns "". Such accesses
// are most of a large kernel, and a call for each would take minutes to build.
func (g *generator) soleMark(p place) string {
	size, found := p.size(), false
	if !p.marked || p.register != nil || p.space != types.Private || p.t.IsAggregate() || p.t.Lanes() > 1 || g.bitwise {
		return ""
	}
	for t := range g.facts.Each(p.targets) {
		if s := g.shadows[g.table.objects[t].ID]; s.markGrain != size || !s.marked && !s.hasMarks {
			return ""
		}
		found = true
	}
	switch {
	case !found:
		return ""
	case p.named != nil:
		return fmt.Sprintf("%s_marks[%s / %d]", g.nameOf(p.named.target), p.where(), size)
	}
	return fmt.Sprintf("((__private uchar *)%s.shadow)[%s / %d]", p.object, p.where(), size)
}

func (g *generator) loadMarks(p place, into value) {
	switch mark := g.soleMark(p); {
	case !p.marked:
	case mark != "":
		g.emit("%s = CLDBG_UNSET_OF(%s);", into.unset, mark)
	case p.t.IsAggregate():
		g.emit("cldbg_load_marks(c, %s, %s, %d, %s);", p.object, p.where(), p.size(), into.unset)
	default:
		g.bulkyProbes++
		g.emit("%s = cldbg_load_unset(c, %s, %s, %d, %d);", into.unset, p.object, p.where(), p.t.Lanes(), p.t.Lane().Size())
		g.loadHoles(p, into)
	}
}

func (g *generator) storeMarks(p place, v value) {
	switch mark := g.soleMark(p); {
	case !p.marked:
	case mark != "":
		g.emit("%s = %s >> 16;", mark, cmp.Or(v.unset, "0"))
	case p.register != nil:
		if held := g.unsetOf(p.register); p.t.Lanes() != p.register.Type.Lanes() {
			lane := p.at / p.t.Size()
			g.emit("%[1]s = cldbg_join(cldbg_lanes(%[1]s, %[1]s & %#[2]x), cldbg_lanes(%[3]s, %[3]s ? %#[4]x : 0));",
				held, 0xffff&^(1<<lane), cmp.Or(g.keep("uint", v.unset), "0"), 1<<lane)
		}
	case p.t.IsAggregate():
		g.emit("cldbg_store_marks(c, %s, %s, %d, %s);", p.object, p.where(), p.size(), cmp.Or(v.unset, "0"))
	default:
		g.bulkyProbes++
		g.emit("cldbg_store_unset(c, %s, %s, %d, %d, %s);", p.object, p.where(), p.t.Lanes(), p.t.Lane().Size(), cmp.Or(v.unset, "0"))
		g.storeHoles(p, v)
	}
}

// storeUnset follows a stored value into marked memory, and reports it in global memory.
func (g *generator) storeUnset(p place, v value, node ir.Node) {
	g.storeMarks(p, v)
	if v.unset == "" || p.space == types.Private {
		return
	}
	unset := v.unset
	if p.t.IsAggregate() {
		unset = g.unsetInAggregate(v.unset, p.t)
	}
	g.inSpace(p, types.Global, func() { g.use(unset, node, "the value stored to global memory") })
	if !g.localMarks && g.plan.Pass == Survey {
		g.inSpace(p, types.Local, func() { g.emit("c->suspects |= %s ? CLDBG_SUSPECT_UNSET : 0;", unset) })
	}
}

// inSpace prints body for the case that a place lies in a space.
func (g *generator) inSpace(p place, space types.Space, body func()) {
	switch p.space {
	case space:
		body()
	case types.Generic:
		g.nest(fmt.Sprintf("if (cldbg_space(%s) == %d)", p.object, space), body)
	}
}

// unsetInAggregate looks for a mark outside padding.
func (g *generator) unsetInAggregate(marks string, t *types.Type) string {
	unset := g.helper("uint")
	g.emit("%s = 0;", unset)
	g.eachSpan(t, func(offset string, size int) {
		g.emit("%[1]s = cldbg_join(%[1]s, cldbg_any_mark(%[2]s + %[3]s, %[4]d));", unset, marks, offset, size)
	})
	return unset
}

// use reports unset lanes in a value that matters.
func (g *generator) use(unset string, node ir.Node, what string) {
	if unset == "" {
		return
	}
	id := g.site(diag.Uninitialized, node, what, func(d detail) description {
		origin := int(d.a >> 16)
		if origin == noResult {
			return g.describeNoResult(what)
		}
		if origin == 0 || origin > len(g.origins) || origin == maxOrigins {
			return description{message: what + " is uninitialized"}
		}
		o := g.origins[origin-1]
		return description{message: fmt.Sprintf("%s depends on %s, which is uninitialized", what, o.Name), related: []diag.Note{o.declaredHere()}, cause: o}
	})
	g.emit("cldbg_use(c, %d, %s);", id, unset)
}

// resultUnset returns the unset lanes of a built-in's result. It may rebind args.
func (g *generator) resultUnset(e *ir.Builtin, args []value) (unset string) {
	t := e.Type()
	for i, arg := range args {
		from := e.Args[i].Type()
		switch {
		case arg.unset == "" || from.IsAggregate():
		case e.Name == "select":
			args[2].code, unset = g.selectUnset(args[2], e.Args[2].Type(), args[1], args[0])
			return unset
		case strings.HasPrefix(e.Name, "shuffle"):
			return g.shuffleUnset(e, args)
		case analysis.Reinterprets(e) && from.Lanes() != t.Lanes():
			return g.reinterpretUnset(arg.unset, from, t)
		case e.Name == "cross":
			unset = join(unset, g.anyOf(arg.unset, 7, 3))
		case strings.HasSuffix(e.Name, "normalize"):
			unset = join(unset, g.anyOf(arg.unset, 0xffff, t.Lanes()))
		default:
			unset = join(unset, spread(arg.unset, from, t))
		}
	}
	return unset
}

// anyOf makes count lanes unset if any in mask is.
func (g *generator) anyOf(unset string, mask, count int) string {
	return fmt.Sprintf("cldbg_spread(cldbg_lanes(%[1]s, %[1]s & %#x), %d)", g.keep("uint", unset), mask, count)
}

func (g *generator) reinterpretUnset(unset string, from, to *types.Type) (result string) {
	unset = g.keep("uint", unset)
	bits := make([]string, to.Lanes())
	for i := range bits {
		first, last := i*to.Lane().Size()/from.Lane().Size(), ((i+1)*to.Lane().Size()-1)/from.Lane().Size()
		bits[i] = fmt.Sprintf("(uint)((%s & %#x) != 0) << %d", unset, 1<<(last+1)-1<<first, i)
	}
	return fmt.Sprintf("cldbg_lanes(%s, %s)", unset, strings.Join(bits, " | "))
}

func (g *generator) shuffleUnset(e *ir.Builtin, args []value) (unset string) {
	last, count := len(args)-1, e.Args[0].Type().Lanes()
	args[last] = g.bind(args[last], e.Args[last].Type())
	for source, arg := range args[:last] {
		kept := g.keep("uint", arg.unset)
		if kept == "" {
			continue
		}
		bits := laneCodes(args[last].code, e.Args[last].Type())
		for i, lane := range bits {
			bits[i] = fmt.Sprintf("((%s & 0xffffu) << %d >> (uint)(%s & %d) & 1) << %d", kept, source*count, lane, last*count-1, i)
		}
		unset = join(unset, fmt.Sprintf("cldbg_lanes(%s, %s)", kept, strings.Join(bits, " | ")))
	}
	return join(unset, args[last].unset)
}

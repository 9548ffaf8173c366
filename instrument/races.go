package instrument

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/diag"
)

// The generator's half of device/races.cl.

// sharedAccess is an access as the shadow sees it.
type sharedAccess struct {
	kind   int // with its flags
	atomic bool
	scope  analysis.Scope // of an atomic

	// What stores must have in common to agree. If whole, it is not laid out as the memory is.
	stored string
	t      *types.Type
	whole  bool
}

// race notes an access in the shadow of shared memory.
func (g *generator) race(p place, node ir.Node, a sharedAccess) {
	g.noteAcquire(p, node)
	if !p.targets.Overlaps(g.racy) {
		return
	}
	if p.space == types.Local && len(g.plan.Edits) == 0 && !g.phases.Contended(node) {
		if a.kind == accessWrite || g.phases.Early(node) {
			g.bulkyProbes += g.unrolled(p)
			g.emit("cldbg_touch(c, %s, %s, %d, %t);", p.object, p.where(), p.size(), a.kind == accessWrite)
		}
		return
	}
	shown := a.kind
	switch {
	case a.atomic:
		shown = accessAtomic
	case a.kind == accessRead && g.peeks[node]:
		a.kind = accessPeek
	case isAsyncCopy(node):
		a.kind |= accessCopy
	}
	g.checkInFlight(p, node, shown, a.kind)
	if p.targets.Overlaps(g.facts.In(types.Local)) && (a.atomic || a.kind == accessPeek || g.storesAlike(node)) {
		g.exactLocals = true
	}
	if g.unspoilable(node, p.expr) {
		a.kind |= accessUnspoilable
	}
	id := g.site(diag.DataRace, node, shown, nil)
	g.amend(id, func(s *site) { s.access, s.scope, s.operands, s.depends = shown, a.scope, 1, []ir.Expr{p.expr} })
	g.bulkyProbes += max(g.unrolled(p), 1)
	bytes, width := "0", 0
	if a.stored != "" {
		bytes = g.bytesOf(a.stored, a.t)
	}
	if a.whole {
		width = a.t.Size()
	}
	g.emit("cldbg_race(c, %d, %s, %s, %d, %d, %s, %d);", id, p.object, p.where(), p.size(), a.kind, bytes, width)
}

// atomicAccess describes an atomic. Two agree if they have one size, and each lies in the other's scope.
func (g *generator) atomicAccess(e *ir.Builtin, size int, writes bool) sharedAccess {
	a := sharedAccess{kind: accessPeek, atomic: true, scope: g.scopeOf(e)}
	if writes {
		a.kind, a.stored, a.t, a.whole = accessAtomic, fmt.Sprint(size), types.Scalar(types.UInt), true
	}
	switch {
	case a.scope == analysis.ItemScope && writes:
		a.kind, a.stored = accessWrite, "~c->item"
	case a.scope == analysis.ItemScope:
		a.kind = accessRead
	case a.scope == analysis.SubGroupScope && writes:
		a.stored += " | (get_sub_group_id() + 1) << 8"
	}
	if a.scope < analysis.DeviceScope {
		a.kind |= accessGroupScope
	}
	return a
}

// scopeOf returns the scope of an atomic, fence or barrier. One that is only known at run time is taken to be wide enough.
func (g *generator) scopeOf(e *ir.Builtin) analysis.Scope {
	scope, known := analysis.ScopeOf(e)
	if !known && !g.racy.IsEmpty() {
		g.skip(e.Pos(), "the scope of "+e.Name+", which is not a constant")
	}
	return scope
}

// paddingByte stands for the padding of every stored value. Other data is unlikely to hold it.
const paddingByte = 0xa7

// bytesOf returns a pointer to a value's bytes, with its padding made alike.
func (g *generator) bytesOf(code string, t *types.Type) string {
	const pointer = "(__private uchar *)&"
	if !t.IsAggregate() && t.Lanes() != 3 {
		name := g.temp(t)
		g.emit("%s = %s;", name, code)
		return pointer + name
	}
	// Each part is read under its own type, since rusticl reads a struct's bytes wrongly.
	bytes := pointer + g.temp(types.ArrayOf(types.Scalar(types.UInt), t.Size()/4+1))
	g.emit("cldbg_fill(%s, %#x, %d);", bytes, paddingByte, t.Size())
	g.eachScalar(code, t, func(*types.Type) bool { return true }, func(part leaf, _ bool) {
		lane := part.t.Lane()
		for i, code := range laneCodes(part.path, part.t) {
			g.emit("cldbg_put_bytes(%s + %d%s, %s, %d);", bytes, part.offset+i*lane.Size(), part.strides, g.bitsOf(code, lane), lane.Size())
		}
	})
	return bytes
}

// storesAlike reports whether a whole group may store one value, as to a flag.
func (g *generator) storesAlike(node ir.Node) bool {
	store, ok := node.(*ir.Assign)
	return ok && store.Op == "" && (g.uniform == nil || !g.uniform.Varies(store.Y))
}

// stampsLocals reports whether races in local memory are suspected by stamps, which cost far less than race words.
func (g *generator) stampsLocals() bool {
	const maxLanes = 1 << 13
	return !g.detailed() && !g.exactLocals && g.areaIsLocal && !g.facts.Calls(analysis.AsyncCopy) && g.plan.Launch.GroupSize() <= maxLanes
}

// unrolled returns how many copies of a probe a CPU's compiler makes: one for each race word of the place.
// On a GPU they do not count, since calls would move the context out of registers.
func (g *generator) unrolled(p place) (grains int) {
	if !g.plan.Device.Has(device.SlowInlining) {
		return 0
	}
	for t := range g.facts.Each(p.targets) {
		grains = max(grains, p.size()/g.shadows[g.table.objects[t].ID].raceGrain)
	}
	return grains
}

func isAsyncCopy(node ir.Node) bool {
	call, ok := node.(*ir.Builtin)
	return ok && analysis.Classify(call) == analysis.AsyncCopy
}

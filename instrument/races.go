package instrument

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

// The generator's half of device/races.cl.

// race notes an access in the shadow of shared memory. A write gives its value and that value's type.
func (g *generator) race(p place, node ir.Node, access int, stored string, t *types.Type) {
	if g.noteAcquire(p, node); !p.targets.Overlaps(g.racy) {
		return
	}
	if p.space == types.Local && len(g.plan.Edits) == 0 && !g.phases.Contended(node) {
		if access == accessWrite || g.phases.Early(node) {
			g.bulkyProbes += g.unrolled(p)
			g.emit("cldbg_touch(c, %s, %s, %d, %t);", p.object, p.where(), p.size(), access == accessWrite)
		}
		return
	}
	g.checkInFlight(p, node, access)
	if p.targets.Overlaps(g.facts.In(types.Local)) && (access == accessAtomic || g.storesAlike(node)) {
		g.exactLocals = true
	}
	id := g.site(diag.DataRace, node, access, nil)
	g.amend(id, func(s *site) { s.access, s.depends = access, []ir.Expr{p.expr} })
	g.bulkyProbes += max(g.unrolled(p), 1)
	hash := "0"
	if access == accessWrite {
		hash = g.hashOf(stored, t)
	}
	g.emit("cldbg_race(c, %d, %s, %s, %d, %d, %s, %t);", id, p.object, p.where(), p.size(), access, hash, isAsyncCopy(node))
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
	if g.plan.Device.GPU {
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

func (g *generator) hashOf(code string, t *types.Type) string {
	hash, count := "0", 0
	whole := eachLeaf(t, leaf{path: code}, func(l leaf) bool {
		for _, lane := range laneCodes(l.path, l.t) {
			hash = fmt.Sprintf("cldbg_mix(%s, %s)", hash, g.bitsOf(lane, l.t.Lane()))
			count++
		}
		return count <= 64 && l.t.Kind != types.Union
	})
	if !whole {
		return fmt.Sprintf("cldbg_mix_bytes((__private const uchar *)&%s, %d)", code, t.Size())
	}
	return hash
}

// readKind counts as atomic the reads that programs pair with atomics: volatile
// ones, and the first guess of a compare-and-swap loop.
func (g *generator) readKind(p place) int {
	if !p.targets.Overlaps(g.racy) {
		return accessRead
	}
	paired := slices.ContainsFunc(g.facts.Accesses, func(a analysis.Access) bool {
		return (a.Swaps && a.Func == g.fn || a.Atomic && p.t.Volatile) && a.Targets.Overlaps(p.targets)
	})
	if paired {
		return accessAtomic
	}
	return accessRead
}

// race is one access of a race, and once it is known, the other.
type race struct {
	site, other *site
	detail      detail
	otherItem   uint64
}

func (p *Program) racer(item uint64, s *site) uint64 {
	l := p.plan.Launch
	id := l.WorkItem(item)
	lane := linear(id.Local, l.Local)
	if isAsyncCopy(s.node) {
		lane = l.GroupSize()
	}
	return linear(id.Group, l.Groups())<<p.laneBits() | lane
}

func linear(id, size [3]uint64) uint64 { return (id[2]*size[1]+id[1])*size[0] + id[0] }

// watch returns what cldbg_explain needs to find the other access.
func (p *Program) watch(r *race) []uint64 {
	at := values.DecodePointer(r.detail.a)
	o := p.object(uint64(at.Object))
	s := p.shadows[o.ID]
	grain := s.words + uint64(at.Offset)/uint64(max(s.raceGrain, 1))
	if o.Space == types.Local {
		grain |= 1 << 63
	}
	return []uint64{grain, p.racer(r.detail.item, r.site), r.detail.b}
}

func (p *Program) describeRace(r *race) (diag.Kind, description) {
	at := values.DecodePointer(r.detail.a)
	o := p.object(uint64(at.Object))
	name, l := elementName(o, at.Offset), p.plan.Launch
	if o.Arg >= 0 && o.Type.Kind == types.Image {
		name = p.pixelName(o, uint64(at.Offset))
	}
	who := func(s *site, item uint64) string {
		if isAsyncCopy(s.node) {
			return "an asynchronous copy"
		}
		return "work-item " + diag.FormatID(l.WorkItem(item).Global, l.Dims)
	}
	does := map[int]string{accessRead: "reads", accessWrite: "writes", accessAtomic: "atomically accesses"}
	first := fmt.Sprintf("%s %s %s", who(r.site, r.detail.item), does[r.site.access], name)
	kind := diag.DataRace
	if isAsyncCopy(r.site.node) || r.other != nil && isAsyncCopy(r.other.node) {
		kind = diag.AsyncCopy
	}
	if r.other == nil {
		return kind, description{message: first + ", in a race with another work-item", related: []diag.Note{o.declaredHere()}}
	}
	second := fmt.Sprintf("%s %s it", who(r.other, r.otherItem), does[r.other.access])
	why := "with no barrier between them"
	switch {
	case l.WorkItem(r.otherItem).Group != l.WorkItem(r.detail.item).Group:
		why = "in another group, which no barrier can order"
	case kind == diag.AsyncCopy:
		why = "with no barrier or wait_group_events between them"
	case p.table.facts.Calls(analysis.Barrier):
		why = fmt.Sprintf("with no barrier on %s memory between them", o.Space)
	}
	return kind, description{
		message: fmt.Sprintf("%s and %s, %s", first, second, why),
		related: []diag.Note{{Pos: r.other.pos, Message: second + " here"}},
	}
}

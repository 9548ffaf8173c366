package symbolic

import (
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// A place is an address, and the bytes from there that an lvalue names.
type place struct {
	value
	size    int64    // of all that an access moves
	used    interval // those of its bytes that count, which are fewer in a swizzle
	partial bool     // a store may leave some of those as they are, or be refused
	picks   bool     // it is a swizzle
}

func (p place) picked(e *ir.Swizzle) place {
	first, last := slices.Min(e.Lanes), slices.Max(e.Lanes)
	if p.picks || last >= e.X.Type().Len {
		p.partial = true
	} else {
		size := int64(e.Type().Lane().Size())
		p.used = interval{int64(first) * size, int64(last+1)*size - 1}
		p.partial = p.partial || len(slices.Compact(slices.Sorted(slices.Values(e.Lanes)))) <= last-first
	}
	p.picks = true
	return p
}

// use is what an access does.
type use uint8

const (
	reading use = 1 << iota
	writing
	atomically
)

// An access is one that some work-items of every group may make.
type access struct {
	region
	serial int
	node   ir.Node
	use    use
	value            // the address of its first byte
	size   int64     // in bytes
	bytes  interval  // all that it may touch
	beside []*access // those that no barrier keeps apart from it, itself included
	sorted []spot    // see spots
}

// memory follows the accesses of one run.
type memory struct {
	Launch
	proof     *Proof
	constants map[analysis.Target][]byte
	races     *races
}

func newMemory(l Launch, proof *Proof) *memory {
	for _, a := range l.Facts.Accesses {
		if a.Pixel != nil { // whose coordinates are not compared
			for image := range l.Facts.Each(a.Targets) {
				proof.racy[image] = true
			}
		}
	}
	return &memory{Launch: l, proof: proof, constants: constantsOf(l), races: &races{proof: proof, global: map[analysis.Target][]*access{}}}
}

// tiledAccesses returns those to memory whose every byte is followed.
func (m *memory) tiledAccesses() map[ir.Node]bool {
	exact := m.Facts.Select(func(t analysis.Target) bool { return m.startsUnset(t) || m.constants[t] != nil && !t.(*ir.Var).Param })
	tiled := map[ir.Node]bool{}
	for _, a := range m.Facts.Accesses {
		tiled[a.Node] = tiled[a.Node] || a.Targets.Overlaps(exact)
	}
	return tiled
}

func (m *memory) startsUnset(t analysis.Target) bool {
	if v, ok := t.(*ir.Var); ok && v.Type.Space == types.Private {
		return !v.Param && !v.Static && !m.Facts.InRegister(v) && v.Init == nil
	}
	return analysis.SpaceOf(t) == types.Local
}

// declare starts a new life of a private variable.
func (m *memory) declare(at *path, v *ir.Var) {
	if v.Init != nil { // which may read it, and is left to package analysis
		m.proof.readUnset[v] = true
	} else if at.written.bytes[v] != nil {
		at.written = at.written.with(v, nil)
	}
}

// meet passes a barrier. If only some of the group come to it, the probes stop them all.
func meet(at *path, barrier *ir.Builtin) {
	if len(at.active) < at.lanes {
		at.giveUp()
	}
	fences, err := eval.Int(barrier.Args[0])
	orders := map[types.Space]bool{
		types.Local:  err == nil && fences&analysis.LocalFence != 0,
		types.Global: err == nil && fences&analysis.GlobalFence != 0 && analysis.Reaches(barrier, analysis.GroupScope),
	}
	if orders[types.Local] {
		at.written = at.written.published(at.effort)
	}
	at.spend(4 * len(at.open))
	at.open = slices.DeleteFunc(slices.Clone(at.open), func(a *access) bool { return orders[analysis.SpaceOf(a.target)] })
}

// access follows what a node does to a place, which lies in one of some targets.
func (m *memory) access(at *path, node ir.Node, targets analysis.Set, p place, how use) {
	inside := p.known && p.target != nil && !targets.Confined() && (interval{0, m.roomIn(p.target) - p.size}).holds(at.bound(p.linear))
	always, seen := m.proof.inside[node]
	m.proof.inside[node] = inside && (always || !seen)

	all := []analysis.Target{p.target}
	if p.target == nil {
		all, p.known = slices.Collect(m.Facts.Each(targets)), false
	}
	for _, t := range all {
		at.spend(nodeEffort)
		a := &access{region: at.region, node: node, use: how, value: p.value, size: p.used.hi - p.used.lo + 1, bytes: interval{0, int64(m.SizeOf(t)) - 1}}
		a.target, a.base = t, a.base+p.used.lo
		if a.known { // the rest is refused
			a.bytes = a.bytes.intersect(at.bound(a.linear).plus(interval{0, a.size - 1}))
		}
		if m.startsUnset(t) {
			m.followBytes(at, a, inside && !p.partial && !targets.Recast())
		}
		if space := analysis.SpaceOf(t); space == types.Local {
			m.races.noteLocal(at, a)
		} else if space == types.Global && m.Facts.Has(m.Facts.Written(), t) {
			m.races.noteGlobal(at, a)
		}
	}
}

// roomIn returns how many bytes a target is sure to have.
func (m *memory) roomIn(t analysis.Target) int64 {
	if buffer, ok := t.(analysis.Buffer); ok {
		return m.Shape.Sizes[buffer.Param]
	}
	return int64(m.SizeOf(t))
}

// maxFollowedBytes is how far into an object writes are noted.
const maxFollowedBytes = 1 << 20

// followBytes notes whether an access may read what was not written, and what it writes if it is sure to be made whole.
func (m *memory) followBytes(at *path, a *access, whole bool) {
	if a.use&reading != 0 && !m.proof.early[a.node] && !isWritten(at.written, a) {
		m.proof.early[a.node] = true
	}
	if m.proof.early[a.node] {
		m.proof.readUnset[a.target] = true
	}
	switch bytes := at.written.bytes[a.target]; {
	case a.use&writing == 0 || !whole || a.bytes.hi >= maxFollowedBytes || bytes.holds(a.bytes):
	case a.isByLane() && analysis.SpaceOf(a.target) == types.Local:
		at.written.own = append(slices.Clip(at.written.own), &ownWrite{a.target, a.linear, a.size, a.active})
	case a.isConstant():
		at.spend(len(bytes) + len(at.written.bytes)*nodeEffort + int(a.size))
		bytes = slices.Clone(bytes)
		bytes.add(a.base, a.size)
		at.written = at.written.with(a.target, bytes)
	}
}

package symbolic

import (
	"maps"
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
)

// A value is an integer, or a pointer as an offset into its target.
// An integer is only congruent to its form, modulo the size of its type, so that sums may wrap on the way.
type value struct {
	linear
	known  bool
	target analysis.Target // or nil; it may be known although the offset is not

	components []value // instead, of a vector
}

func (v value) equals(other value) bool {
	return v.target == other.target && v.known == other.known && v.linear.equals(other.linear) && slices.EqualFunc(v.components, other.components, value.equals)
}

func number(l linear) value {
	if !l.canScale(1) {
		return value{}
	}
	return value{linear: l, known: true}
}

// A slot holds a value for a while: a *ir.Var, a *ir.Func for its result, or the expression whose arms give it.
type slot any

// A path is all the ways in which work-items may have come to some point.
type path struct {
	region
	slots   map[slot]value // one that is missing may hold anything
	ranks   map[slot]int   // by when each was first filled, on any path
	written written
	// open is the accesses to shared memory that may have been made since the last barrier on it, in order.
	// A path that all have jumped from keeps them, since those who went another way may run beside them.
	open []*access
}

// within returns a copy of p for a part of its region. If that is empty, nobody comes this way.
func (p path) within(r region) path {
	if r.isEmpty() {
		return path{region: r}
	}
	const slotEffort = 16
	p.spend(nodeEffort + len(p.slots)*slotEffort)
	p.region, p.slots = r, maps.Clone(p.slots)
	return p
}

// divided uses up p, and returns it for two parts of its region.
func (p path) divided(first, second region) (path, path) {
	if first.isEmpty() {
		p.region = second
		return path{region: first}, p
	}
	other := p.within(second)
	p.region = first
	return p, other
}

func (p path) fork() path { return p.within(p.region) }

// left returns what remains of p once all have jumped from it.
func (p path) left() path { return path{region: region{unknowns: p.unknowns}, open: p.open} }

func (p *path) hold(s slot, v value) {
	if p.isEmpty() {
		return
	}
	p.slots[s] = v
	if _, ranked := p.ranks[s]; !ranked {
		p.ranks[s] = len(p.ranks)
	}
}

// take empties a slot, and returns what it held.
func (p *path) take(s slot) value {
	v := p.slots[s]
	delete(p.slots, s)
	return v
}

// beside makes the accesses of other work-items concurrent with what follows on p.
func (p *path) beside(others []*access) {
	if len(others) > commonPrefix(p.open, others) {
		p.spend(len(p.open) + len(others))
		p.open = merge(p.open, others, func(a *access) int { return a.serial })
	}
}

// join returns the path of those who came by either of two, which are used up.
func join(a, b path) path {
	if a.isEmpty() {
		a, b = b, a
	}
	if a.isSpent() {
		return a
	}
	a.beside(b.open)
	if b.isEmpty() {
		return a
	}
	both := a.joined(b.region)
	var differing []slot
	for s, first := range a.slots {
		if second, ok := b.slots[s]; !ok {
			delete(a.slots, s)
		} else if !first.equals(second) {
			differing = append(differing, s)
		}
	}
	// The order of new unknowns can decide what is proved, and equal launches must give equal source.
	slices.SortFunc(differing, func(s, t slot) int { return a.ranks[s] - a.ranks[t] })
	for _, s := range differing {
		a.slots[s] = either(both, a.slots[s], a.region, b.slots[s], b.region)
	}
	a.written = a.written.joined(a.region, b.written, b.region)
	a.region = both
	return a
}

// either returns a value that is x in one part of a region, and y in the other.
func either(both region, x value, first region, y value, second region) (v value) {
	if x.equals(y) {
		return x
	}
	if x.target != y.target || len(x.components) != len(y.components) {
		return value{}
	}
	for i := range x.components {
		v.components = append(v.components, either(both, x.components[i], first, y.components[i], second))
	}
	apart := len(both.active) == len(first.active)+len(second.active)
	switch difference := y.minus(x.linear); {
	case !x.known || !y.known:
	case apart && difference.isByLane():
		own, rest := x.partition(term.isByLane)
		table, ok := both.tabulate(both.active, func(lane int) int64 {
			if first.active.has(lane) {
				return own.inLane(lane)
			}
			return own.inLane(lane) + difference.inLane(lane)
		})
		if ok {
			v = number(table.plus(rest))
		}
	default:
		// The hull of the two forms is congruent to either value, even if they do not fit their type.
		v = number(both.anyOf(first.bound(x.linear).hull(second.bound(y.linear))))
	}
	v.target = x.target
	return v
}

// written is the local and private memory that is sure to have been written. It never changes.
type written struct {
	bytes map[analysis.Target]byteSet // for every work-item on the path
	own   []*ownWrite                 // of local memory, since the last barrier
}

// An ownWrite is one that some lanes have made, if they came by the path. The others know of it after a barrier.
type ownWrite struct {
	target analysis.Target
	offset linear // which the lane decides
	size   int64
	lanes  laneSet
}

func (w written) with(t analysis.Target, bytes byteSet) written {
	all := map[analysis.Target]byteSet{}
	maps.Copy(all, w.bytes)
	all[t], w.bytes = bytes, all
	return w
}

// published returns what is written once the whole group has met.
func (w written) published(e *effort) written {
	for _, own := range w.own {
		bytes := slices.Clone(w.bytes[own.target])
		e.spend(len(bytes) + len(own.lanes)*int(own.size))
		if e.isSpent() {
			break
		}
		for _, lane := range own.lanes {
			bytes.add(own.offset.inLane(lane), own.size)
		}
		w = w.with(own.target, bytes)
	}
	w.own = nil
	return w
}

// joined returns what is written for each lane on whichever of two paths it may have taken.
func (w written) joined(here region, other written, there region) written {
	common := commonPrefix(w.own, other.own)
	both := written{bytes: map[analysis.Target]byteSet{}, own: slices.Clip(w.own[:common])}
	for t, bytes := range w.bytes {
		here.spend(len(bytes))
		both.bytes[t] = bytes.intersect(other.bytes[t])
	}
	keep := func(writes, rivals []*ownWrite, own, rival laneSet) {
		for _, write := range writes {
			const laneEffort = 16
			here.spend(len(rivals) + len(write.lanes)*laneEffort)
			var again laneSet
			for _, r := range rivals {
				if r.target == write.target && r.size == write.size && r.offset.equals(write.offset) {
					again = again.union(r.lanes)
				}
			}
			kept := *write
			kept.lanes = write.lanes.where(func(lane int) bool { return own.has(lane) && (!rival.has(lane) || again.has(lane)) })
			if len(kept.lanes) > 0 {
				both.own = append(both.own, &kept)
			}
		}
	}
	keep(w.own[common:], other.own[common:], here.active, there.active)
	keep(other.own[common:], nil, there.active, here.active)
	return both
}

// byteSet is some bytes of an object, as a bitmap.
type byteSet []uint64

func (s *byteSet) add(first, size int64) {
	for int64(len(*s))*64 < first+size {
		*s = append(*s, 0)
	}
	for at := first; at < first+size; at++ {
		(*s)[at/64] |= 1 << (at % 64)
	}
}

// holds reports whether s has all the bytes of an interval, none of which is negative.
func (s byteSet) holds(bytes interval) bool {
	for at := bytes.lo; at <= bytes.hi; at++ {
		if at/64 >= int64(len(s)) || s[at/64]>>(at%64)&1 == 0 {
			return false
		}
		if s[at/64] == ^uint64(0) {
			at |= 63
		}
	}
	return true
}

func (s byteSet) intersect(other byteSet) byteSet {
	both := slices.Clone(s[:min(len(s), len(other))])
	for i := range both {
		both[i] &= other[i]
	}
	return both
}

package symbolic

import (
	"maps"
	"slices"
)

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

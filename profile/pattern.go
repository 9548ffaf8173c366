package profile

// rowBytes is a row of banks, and some whole sectors. An access costs the same if all its lanes move by this much.
const rowBytes = banks * bankBytes

// A pattern is the lanes of a site's latest visit, with their events relative to the first. Loops repeat it, so its cost is kept.
type pattern struct {
	lanes     []active
	target    int
	stride    int64
	hasStride bool
	costs     []traffic // by the first lane's offset within a row; zero until measured, and empty until the pattern repeats
}

// measure is meter.measure. It leaves the pattern of the visit.
func (p *pattern) measure(m *meter, site *Memory, here []active) (cost traffic, ok bool) {
	if !p.matches(here) {
		p.lanes, p.target, p.costs = p.lanes[:0], here[0].event.target(), p.costs[:0]
		for _, a := range here {
			p.lanes = append(p.lanes, active{a.lane, a.event - here[0].event})
		}
		p.stride, p.hasStride = strideOf(here)
		return m.measure(site, here)
	}
	if len(p.costs) == 0 {
		p.costs = append(p.costs, make([]traffic, rowBytes)...)
	}
	known := &p.costs[here[0].event%rowBytes]
	if known.transactions == 0 {
		*known, ok = m.measure(site, here)
		return *known, ok
	}
	return *known, true
}

// matches reports whether a visit has the pattern. One that strays before its object has none, since its offsets wrap.
func (p *pattern) matches(here []active) bool {
	if len(here) != len(p.lanes) {
		return false
	}
	var all Event
	for i, a := range here {
		if p.lanes[i] != (active{a.lane, a.event - here[0].event}) {
			return false
		}
		all |= a.event
	}
	return here[0].event.target() == p.target && all.value() >= 0
}

// strideOf returns the distance that more than half of the neighbours have, if there is one. It is Boyer and Moore's vote.
func strideOf(here []active) (stride int64, found bool) {
	// Lanes that take no part still count, so a[i] has a stride of one element whoever runs it.
	distance := func(i int) int64 {
		bytes, lanes := here[i].event.value()-here[i-1].event.value(), int64(here[i].lane-here[i-1].lane)
		if lanes > 1 && bytes%lanes == 0 {
			return bytes / lanes
		}
		return bytes
	}
	lead := 0
	for i := 1; i < len(here); i++ {
		switch d := distance(i); {
		case lead == 0:
			stride, lead = d, 1
		case d == stride:
			lead++
		default:
			lead--
		}
	}
	votes := 0
	for i := 1; i < len(here); i++ {
		if distance(i) == stride {
			votes++
		}
	}
	return stride, 2*votes >= len(here)
}

package profile

import (
	"math/bits"
	"slices"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// The model of memory.
const (
	sectorBytes = 32
	banks       = 32
	bankBytes   = 4
)

// traffic is what some requests cost.
type traffic struct{ transactions, ideal, collisions uint64 }

func (t *traffic) add(more traffic) {
	t.transactions += more.transactions
	t.ideal += more.ideal
	t.collisions += more.collisions
}

func (t traffic) waste() uint64 { return t.transactions - t.ideal + t.collisions }

// A meter measures requests. It gives each allocation addresses of its own, which start at a sector and at bank 0.
type meter struct {
	bases  []uint64 // by object
	starts []uint64
}

func newMeter(l *record.Legend) meter {
	const spacing = 4 << OffsetBits
	m := meter{bases: make([]uint64, len(l.Table.Objects))}
	allocations := map[*launch.Memory]uint64{}
	for _, o := range l.Table.Objects {
		m.bases[o.ID] = uint64(o.ID+1) * spacing
		if o.Arg < 0 || l.Launch.Args[o.Arg].Memory == nil {
			continue
		}
		arg := l.Launch.Args[o.Arg]
		if allocations[arg.Memory] == 0 {
			allocations[arg.Memory] = m.bases[o.ID]
		}
		m.bases[o.ID] = allocations[arg.Memory] + arg.Offset
	}
	return m
}

func (m *meter) address(site *Memory, e Event) uint64 {
	return m.bases[site.Targets[e.target()].Object.ID] + uint64(e.value())
}

// unit returns the sector or the bank of an access's first byte. Sectors count from the start of the buffer.
func (m *meter) unit(site *Memory, e Event) int64 {
	address := m.address(site, e) + uint64(site.Parts[0].Offset)
	if site.Space == types.Local {
		return int64(address / bankBytes % banks)
	}
	return int64(address/sectorBytes - m.bases[site.Targets[e.target()].Object.ID]/sectorBytes)
}

// measure returns the cost of one warp's request, if its events name targets that the site has.
func (m *meter) measure(site *Memory, here []active) (cost traffic, ok bool) {
	starts := m.starts[:0]
	for _, a := range here {
		if a.event.target() >= len(site.Targets) {
			return cost, false
		}
		// All parts of a swizzle have one size.
		for _, part := range site.Parts {
			starts = append(starts, m.address(site, a.event)+uint64(part.Offset))
		}
	}
	m.starts = starts
	if !slices.IsSorted(starts) {
		slices.Sort(starts)
	}
	distinct := slices.Compact(starts)
	if site.Kind&record.Atomically != 0 {
		cost.collisions = uint64(len(starts) - len(distinct))
	}
	size := uint64(site.Parts[0].Size)
	bytes := cover(distinct, size, 1, nil)
	if site.Space != types.Local {
		cost.transactions, cost.ideal = cover(distinct, size, sectorBytes, nil), ceilDiv(bytes, sectorBytes)
		return cost, true
	}
	var words [banks]uint64
	cover(distinct, size, bankBytes, &words)
	cost.transactions, cost.ideal = slices.Max(words[:]), ceilDiv(bytes, banks*bankBytes)
	return cost, true
}

// cover counts the units that hold any of the size bytes from each start, in rising order, and if asked those in each bank.
// The unit is a power of two.
func cover(starts []uint64, size, unit uint64, inBank *[banks]uint64) (units uint64) {
	shift := bits.TrailingZeros64(unit)
	var covered uint64 // the end of those counted so far
	for _, start := range starts {
		first, end := max(start>>shift, covered), (start+size+unit-1)>>shift
		units += end - first
		covered = end
		for word := first; inBank != nil && word < end; word++ {
			inBank[word%banks]++
		}
	}
	return units
}

func ceilDiv(n, unit uint64) uint64 { return (n + unit - 1) / unit }

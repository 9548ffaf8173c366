package profile

import (
	"math/rand/v2"

	"github.com/cldbg/cldbg/launch"
)

const (
	// ExactItems is the size up to which all of a launch's warps are examined.
	ExactItems = 1 << 16
	// ExactEvents is the most events that they may have for that.
	ExactEvents = 1 << 30

	sampleEvents = 1 << 20
	leastSampled = 4 // groups
	mostSampled  = 256
)

// Sample returns the groups whose warps are to be examined, in rising order, given the events of the whole launch.
// If not all, it is one from each of some equal runs, at a place that depends on nothing but the launch.
func Sample(l *launch.Launch, events uint64) []uint64 {
	groups := l.GroupCount()
	count := groups
	if l.Items() > ExactItems || events > ExactEvents {
		affordable := uint64(float64(groups) * sampleEvents / float64(max(events, 1)))
		count = min(max(min(affordable, mostSampled, ExactItems/l.GroupSize()), leastSampled), groups)
	}
	random := rand.NewPCG(groups, count)
	sample := make([]uint64, count)
	for i := range count {
		first, end := i*groups/count, (i+1)*groups/count
		sample[i] = first + random.Uint64()%(end-first)
	}
	return sample
}

// GroupID returns the ids of the group with this rank.
func GroupID(l *launch.Launch, group uint64) [3]uint64 {
	groups := l.Groups()
	return [3]uint64{group % groups[0], group / groups[0] % groups[1], group / groups[0] / groups[1]}
}

// ItemsOf returns the linear ids of a group's work-items, by linear local id.
func ItemsOf(l *launch.Launch, group uint64) (items []uint64) {
	id := GroupID(l, group)
	size := l.LocalSizeOf(id)
	for lane := range size[0] * size[1] * size[2] {
		global := [3]uint64{lane % size[0], lane / size[0] % size[1], lane / size[0] / size[1]}
		for d := range global {
			global[d] += l.Offset[d] + id[d]*l.Local[d]
		}
		items = append(items, l.Linear(global))
	}
	return items
}

// WarpsOf returns how many warps a launch has. The last of a group may have fewer lanes.
func WarpsOf(l *launch.Launch, warp int) (warps uint64) {
	// Only the last group of each dimension may differ from the first.
	groups := l.Groups()
	for corner := range 8 {
		var id [3]uint64
		alike := uint64(1)
		for d := range id {
			if corner>>d&1 != 0 {
				id[d] = groups[d] - 1
			} else {
				alike *= groups[d] - 1
			}
		}
		size := l.LocalSizeOf(id)
		warps += alike * ceilDiv(size[0]*size[1]*size[2], uint64(warp))
	}
	return warps
}

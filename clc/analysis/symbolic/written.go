package symbolic

import (
	"maps"
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
)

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

// isWritten reports whether all that an access may read is sure to have been written.
func isWritten(w written, a *access) bool {
	bytes := w.bytes[a.target]
	a.spend(len(bytes))
	if bytes.holds(a.bytes) {
		return true
	}
	if !a.known || !a.isByLane() {
		return false
	}
	const laneEffort = 16
	return !slices.ContainsFunc(a.active, func(lane int) bool {
		a.spend(laneEffort * (1 + len(w.own)))
		read := interval{0, a.size - 1}.plus(point(a.inLane(lane))).intersect(a.bytes)
		return !bytes.holds(read) && !slices.ContainsFunc(w.own, func(own *ownWrite) bool {
			return own.target == a.target && own.lanes.has(lane) && interval{0, own.size - 1}.plus(point(own.offset.inLane(lane))).holds(read)
		})
	})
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

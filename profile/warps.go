package profile

// Lanes are put side by side as a GPU without a stack would run them: those whose next event has the least site go
// first. Sites are numbered in the order of execution, and the end of each iteration is one. So lanes wait for each
// other after a branch, at the end of an iteration and after a call, and meet exactly when their places are equal.

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/cldbg/cldbg/record"
)

// Stream is what is left of one work-item's events.
type Stream struct {
	Item        uint64
	Done, Total uint64  // how many have been compared, and how many there are
	Events      []Event // the next ones
}

// Warps sums up the visits of warps to each site.
type Warps struct {
	layout *Layout
	sites  []visits // by ID
	meter  meter
	events [][]Event
}

// visits is what was seen at one site.
type visits struct {
	requests, lanes uint64
	divergent       uint64
	traffic
	strides  map[int64]uint64 // the requests that had each
	compared uint64           // the requests with neighbours
	words    map[Event]uint64 // the atomics on each

	example
	latest pattern
}

// example is the worst visit.
type example struct {
	worst []active
	cost  traffic  // of the worst
	items []uint64 // of its warp
	event uint64
}

// active is a lane that takes part in a visit.
type active struct {
	lane  int
	event Event
}

// NewWarps returns an empty sum.
func NewWarps(l *Layout) *Warps {
	return &Warps{layout: l, sites: make([]visits, len(l.Sites)), meter: newMeter(l.Legend)}
}

// AddAll is Add for many warps, on every core. The sum is the same however many there are.
func (w *Warps) AddAll(warps [][]Stream) error {
	const mostParts = 16
	parts := make([]*Warps, min(len(warps), mostParts))
	errs := make([]error, len(parts))
	var all sync.WaitGroup
	for i := range parts {
		parts[i] = NewWarps(w.layout)
		all.Go(func() {
			for _, lanes := range warps[len(warps)*i/len(parts) : len(warps)*(i+1)/len(parts)] {
				errs[i] = cmp.Or(errs[i], parts[i].Add(lanes))
			}
		})
	}
	all.Wait()
	for _, part := range parts {
		for id := range w.sites {
			w.sites[id].merge(&part.sites[id])
		}
	}
	return cmp.Or(errs...)
}

// merge adds the visits of later warps.
func (v *visits) merge(later *visits) {
	v.requests += later.requests
	v.lanes += later.lanes
	v.divergent += later.divergent
	v.compared += later.compared
	v.add(later.traffic)
	tallyAll(&v.strides, later.strides)
	tallyAll(&v.words, later.words)
	if later.worst != nil && (v.worst == nil || later.cost.waste() > v.cost.waste()) {
		v.example = later.example
	}
}

// Add compares the lanes of one warp until they have ended, or until one's next event is yet to be logged.
func (w *Warps) Add(lanes []Stream) error {
	here := make([]active, 0, len(lanes))
	for {
		least, waiting := MaxSites, 0
		for i := range lanes {
			lane := &lanes[i]
			if len(lane.Events) == 0 {
				if lane.Done < lane.Total {
					return nil
				}
				continue
			}
			waiting++
			event := lane.Events[0]
			if event.site() < least {
				least, here = event.site(), here[:0]
			}
			if event.site() == least {
				here = append(here, active{i, event})
			}
		}
		if least == MaxSites {
			return nil
		}
		count, ok := w.visitTogether(here, lanes, len(here) == waiting)
		if !ok {
			return record.ErrRecords
		}
		for _, a := range here {
			lane := &lanes[a.lane]
			lane.Events = lane.Events[count:]
			lane.Done += uint64(count)
		}
	}
}

// visitTogether makes the visit of some lanes. If no others wait for them, it goes on for as long as they stay together.
// It returns how many visits that were, and whether the events make sense.
func (w *Warps) visitTogether(here []active, lanes []Stream, alone bool) (count int, ok bool) {
	events, most := w.events[:0], len(lanes[here[0].lane].Events)
	for _, a := range here {
		events, most = append(events, lanes[a.lane].Events), min(most, len(lanes[a.lane].Events))
	}
	w.events = events
	if !alone {
		most = 1
	}
	for ; count < most; count++ {
		first, differences := events[0][count], Event(0)
		for i, own := range events {
			here[i].event = own[count]
			differences |= own[count] ^ first
		}
		if differences.site() != 0 {
			break
		}
		if first.site() >= len(w.sites) || !w.visit(w.layout.Sites[first.site()], here, differences == 0, visitor{lanes, uint64(count)}) {
			return count, false
		}
	}
	return count, true
}

// visitor is a warp, and how many events its lanes are past those that are done.
type visitor struct {
	lanes []Stream
	ahead uint64
}

// visit reports whether the events make sense. alike says that they are all the same.
func (w *Warps) visit(s *Site, here []active, alike bool, by visitor) (ok bool) {
	v := &w.sites[s.ID]
	v.requests++
	v.lanes += uint64(len(here))
	switch {
	case s.Test != nil:
		noArm := func(a active) bool { return uint64(a.event.value()) >= uint64(len(s.Test.Arms)) }
		if noArm(here[0]) || !alike && slices.ContainsFunc(here, noArm) {
			return false
		}
		if !alike {
			v.divergent++
		}
		if !alike && v.worst == nil {
			v.keep(here, by)
		}
	case s.Memory != nil:
		cost, ok := v.latest.measure(&w.meter, s.Memory, here)
		if !ok {
			return false
		}
		v.add(cost)
		if len(here) > 1 {
			v.compared++
		}
		if v.latest.hasStride {
			tally(&v.strides, v.latest.stride, 1)
		}
		if s.Memory.Kind&record.Atomically != 0 {
			v.noteWords(here)
		}
		if v.worst == nil || cost.waste() > v.cost.waste() {
			v.cost = cost
			v.keep(here, by)
		}
	}
	return true
}

func (v *visits) keep(here []active, by visitor) {
	v.worst, v.items, v.event = append(v.worst[:0], here...), v.items[:0], by.lanes[here[0].lane].Done+by.ahead
	for _, lane := range by.lanes {
		v.items = append(v.items, lane.Item)
	}
}

// maxKeys bounds the strides and the words that are told apart at one site.
const maxKeys = 1 << 16

func tally[K comparable](counts *map[K]uint64, key K, count uint64) {
	if *counts == nil {
		*counts = map[K]uint64{}
	}
	if len(*counts) < maxKeys || (*counts)[key] > 0 {
		(*counts)[key] += count
	}
}

func tallyAll[K int64 | Event](counts *map[K]uint64, more map[K]uint64) {
	for _, key := range slices.Sorted(maps.Keys(more)) { // so that the same keys find room in every run
		tally(counts, key, more[key])
	}
}

func (v *visits) noteWords(here []active) {
	for _, a := range here {
		tally(&v.words, a.event, 1)
	}
}

// commonest returns the key with the highest count, and of several the least.
func commonest[K int64 | Event](counts map[K]uint64) (key K, count uint64) {
	for k, n := range counts {
		if n > count || n == count && k < key {
			key, count = k, n
		}
	}
	return key, count
}

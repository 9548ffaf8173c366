package profile

// Lanes are put side by side as a GPU without a stack would run them: those whose next event has the least site go
// first. Sites are numbered in the order of execution, and the end of each iteration is one. So lanes wait for each
// other after a branch, at the end of an iteration and after a call, and meet exactly when their places are equal.

import (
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
}

// visits is what was seen at one site.
type visits struct {
	requests, lanes uint64
	divergent       uint64
	traffic
	strides  map[int64]uint64 // the requests that had each
	compared uint64           // the requests with neighbours
	words    map[Event]uint64 // the atomics on each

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

// Add compares the lanes of one warp until they have ended, or until one's next event is yet to be logged.
func (w *Warps) Add(lanes []Stream) error {
	here := make([]active, 0, len(lanes))
	for {
		least := MaxSites
		for i := range lanes {
			lane := &lanes[i]
			if len(lane.Events) == 0 {
				if lane.Done < lane.Total {
					return nil
				}
				continue
			}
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
		if least >= len(w.sites) || !w.visit(w.layout.Sites[least], here, lanes) {
			return record.ErrRecords
		}
		for _, a := range here {
			lane := &lanes[a.lane]
			lane.Events = lane.Events[1:]
			lane.Done++
		}
	}
}

// visit reports whether the events make sense.
func (w *Warps) visit(s *Site, here []active, lanes []Stream) (ok bool) {
	v := &w.sites[s.ID]
	v.requests++
	v.lanes += uint64(len(here))
	switch {
	case s.Test != nil:
		divides := false
		for _, a := range here {
			if uint64(a.event.value()) >= uint64(len(s.Test.Arms)) {
				return false
			}
			divides = divides || a.event != here[0].event
		}
		if divides {
			v.divergent++
		}
		if divides && v.worst == nil {
			v.keep(here, lanes)
		}
	case s.Memory != nil:
		cost, ok := w.meter.measure(s.Memory, here)
		if !ok {
			return false
		}
		v.add(cost)
		v.noteStride(here)
		if s.Memory.Kind&record.Atomically != 0 {
			v.noteWords(here)
		}
		if v.worst == nil || cost.waste() > v.cost.waste() {
			v.cost = cost
			v.keep(here, lanes)
		}
	}
	return true
}

func (v *visits) keep(here []active, lanes []Stream) {
	v.worst, v.items, v.event = append(v.worst[:0], here...), v.items[:0], lanes[here[0].lane].Done
	for _, lane := range lanes {
		v.items = append(v.items, lane.Item)
	}
}

// maxKeys bounds the strides and the words that are told apart at one site.
const maxKeys = 1 << 16

func tally[K comparable](counts *map[K]uint64, key K) {
	if *counts == nil {
		*counts = map[K]uint64{}
	}
	if len(*counts) < maxKeys || (*counts)[key] > 0 {
		(*counts)[key]++
	}
}

// noteStride counts the distance that more than half of the neighbours have, if there is one. It is Boyer and Moore's vote.
func (v *visits) noteStride(here []active) {
	if len(here) < 2 {
		return
	}
	// Lanes that take no part still count, so a[i] has a stride of one element whoever runs it.
	distance := func(i int) int64 {
		bytes, lanes := here[i].event.value()-here[i-1].event.value(), int64(here[i].lane-here[i-1].lane)
		if lanes > 1 && bytes%lanes == 0 {
			return bytes / lanes
		}
		return bytes
	}
	var stride int64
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
	v.compared++
	if 2*votes >= len(here) {
		tally(&v.strides, stride)
	}
}

func (v *visits) noteWords(here []active) {
	for _, a := range here {
		tally(&v.words, a.event)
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

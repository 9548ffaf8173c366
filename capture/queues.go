package capture

import (
	"maps"
	"slices"

	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch"
)

// A queue is one of the program's.
type queue struct {
	id         int
	context    word
	deviceID   word
	device     launch.Device
	outOfOrder bool

	lanes   []history.Stamp // the last command of each; an in-order queue has one
	barrier completion      // what every later command waits for
	all     completion      // of the commands so far
}

// A completion is what has happened once an event is complete.
type completion struct {
	clock history.Clock
	gates []*userEvent // that were open, and that it waits for
}

// A userEvent is completed by the host, which may know of other commands by then.
type userEvent struct{ open bool }

func (c completion) with(other completion) completion {
	if len(c.gates)+len(other.gates) == 0 {
		return completion{clock: c.clock.With(other.clock)}
	}
	gates := slices.DeleteFunc(slices.Concat(c.gates, other.gates), func(e *userEvent) bool { return !e.open })
	var distinct []*userEvent
	for _, gate := range gates {
		if !slices.Contains(distinct, gate) {
			distinct = append(distinct, gate)
		}
	}
	return completion{c.clock.With(other.clock), distinct}
}

// A schedule works out which of one process's commands are ordered.
type schedule struct {
	ids     *counters
	devices devices
	queues  map[word]*queue
	events  map[word]completion
	users   map[word]*userEvent // those that are open
	seen    history.Clock       // by any of the host's threads

	// blind says that commands may be given, or ordered, by functions that the layer does not see.
	blind bool
}

func newSchedule(ids *counters) *schedule {
	return &schedule{ids: ids, devices: devices{}, queues: map[word]*queue{}, events: map[word]completion{}, users: map[word]*userEvent{}}
}

// queue returns a queue. Of one that was not seen being made, t is asked if there is one.
func (s *schedule) queue(t *thread, handle word) *queue {
	const context, device, properties, outOfOrder = 0x1090, 0x1091, 0x1093, 1
	q := s.queues[handle]
	if q == nil {
		q = &queue{id: s.ids.queues.next()}
		s.queues[handle] = q
	}
	if q.context == 0 && t != nil {
		q.context, q.deviceID = t.info(getQueueInfo, handle, context), t.info(getQueueInfo, handle, device)
		q.device, q.outOfOrder = s.devices.of(t, q.deviceID), t.info(getQueueInfo, handle, properties)&outOfOrder != 0
	}
	return q
}

// awaited returns what a command on q with a list of events waits for.
func (s *schedule) awaited(q *queue, waits []word) completion {
	start := q.barrier.with(completion{})
	for _, event := range waits {
		done, known := s.events[event]
		if !known {
			done.gates = []*userEvent{{open: true}} // it may stand for anything
		}
		start = start.with(done)
	}
	return start
}

// preview returns the order that a command would have, without a place of its own.
func (s *schedule) preview(q *queue, waits []word) history.Order {
	start := s.awaited(q, waits)
	return history.Order{After: start.clock, Seen: s.seen, Gated: len(start.gates) > 0 || s.blind}
}

// enqueue gives a command that the driver has taken its place.
func (s *schedule) enqueue(r *report) (*queue, history.Order) {
	q, waits := s.queue(r.thread, r.args[0]), r.waits()
	start := s.awaited(q, waits)
	isBarrier := r.slot == enqueueBarrier || r.slot == enqueueBarrierWithList || r.slot == enqueueWait
	isMarker := r.slot == enqueueMarker || r.slot == enqueueMarkerWithList
	if len(waits) == 0 && (isBarrier || isMarker) {
		start = start.with(q.all)
	}
	order := history.Order{After: start.clock, Seen: s.seen, Gated: len(start.gates) > 0 || s.blind}
	lane := slices.IndexFunc(q.lanes, order.Follows)
	if lane < 0 {
		lane, q.lanes = len(q.lanes), append(q.lanes, history.Stamp{Lane: s.ids.lanes.next()})
	}
	q.lanes[lane].Step++
	order.Stamp = q.lanes[lane]
	done := completion{order.Done(), start.gates}
	q.all = q.all.with(done)
	if isBarrier || !q.outOfOrder {
		q.barrier = done
	}
	if r.event != 0 {
		s.events[r.event] = done
	}
	if r.blocks() {
		s.seen = s.seen.With(done.clock)
	}
	return q, order
}

// learn notes a call that tells the host of complete commands, or that concerns a user event.
func (s *schedule) learn(r *report) {
	switch r.slot {
	case createUserEvent:
		s.users[r.result] = &userEvent{open: true}
		s.events[r.result] = completion{gates: []*userEvent{s.users[r.result]}}
	case setUserEvent:
		if e := s.users[r.args[0]]; e != nil {
			e.open = false
			delete(s.users, r.args[0])
		}
	case finish:
		s.seen = s.seen.With(s.queue(nil, r.args[0]).all.clock)
	case eventComplete:
		s.seen = s.seen.With(s.events[r.event].clock)
	case waitForEvents:
		seen := history.Clock{}
		maps.Copy(seen, s.seen)
		for _, event := range r.waits() {
			for lane, step := range s.events[event].clock {
				seen[lane] = max(seen[lane], step)
			}
		}
		s.seen = seen
	}
}

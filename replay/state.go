package replay

import (
	"cmp"
	"context"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/record"
)

// Frame is one call that has not returned.
type Frame struct {
	Func   *ir.Func
	Serial uint64        // tells this call from every other in the history
	Point  *record.Point // its current step
	Step   uint64        // the index of that step
	First  bool          // that step is the call's first
	Call   *record.Point // the call that it waits for; nil in the innermost frame
}

// State is a work-item just before one of its steps, or after the last.
type State struct {
	Step      uint64  // how many steps it has taken
	Clock     uint64  // rises with each event, and is the same whichever way the state was reached
	Barriers  uint32  // how many it has passed
	Frames    []Frame // the kernel first
	LineStart bool    // the step is the first of a run on one source line in its frame
	Ended     bool

	history    *History
	track      *track
	before     uint64 // the words before the window
	memory     [2]tree
	iterations []uint32
	started    bool   // a step has been reached
	window, at int    // of the next event
	owner      uint64 // of the memory nodes that no other state shares
	work       int    // since the last mark, in about the time of a word of record
	copied     int    // bytes of memory nodes made since the last mark
	event      record.Event
}

// A Visitor is shown each event just before s applies it. For a store by
// another work-item, shared is not nil. It may Clone s, but only to read it.
type Visitor func(s *State, e *record.Event, shared *record.SharedStore)

// Clone returns a copy that moves on its own. It takes constant time, whatever the size of memory.
func (s *State) Clone() *State {
	c := *s
	c.Frames, c.iterations = slices.Clone(s.Frames), slices.Clone(s.iterations)
	c.event = record.Event{}
	s.owner, c.owner = s.history.newOwner(), s.history.newOwner()
	return &c
}

// Top returns the innermost frame.
func (s *State) Top() *Frame { return &s.Frames[len(s.Frames)-1] }

// Point returns the step that is about to run, or the last one if the work-item has ended.
func (s *State) Point() *record.Point { return s.Top().Point }

// Place returns the step with its calls and loop iterations.
func (s *State) Place() record.Place { return s.AppendPlace(nil) }

// AppendPlace is Place, into memory that the caller can reuse.
func (s *State) AppendPlace(place record.Place) record.Place {
	for i := range s.Frames {
		point := cmp.Or(s.Frames[i].Call, s.Frames[i].Point)
		for _, loop := range point.Loops {
			place = append(place, uint32(loop.ID), s.Iteration(loop))
		}
		place = append(place, uint32(point.ID))
	}
	return place
}

// Iteration returns the latest iteration of a loop, which may have ended.
func (s *State) Iteration(loop *record.Point) uint32 {
	return s.iterations[s.history.layout.loops[loop.ID]]
}

// Advance runs one step. visit may be nil. After an error s must not be used again.
func (s *State) Advance(ctx context.Context, visit Visitor) error {
	for !s.Ended {
		w, err := s.track.window(ctx, s.window)
		if err != nil {
			return err
		}
		if !s.run(w, visit) {
			continue
		}
		if s.Step%pollInterval == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		// A step's faults come after it, perhaps in the next window.
		return s.track.record(ctx, s.Step+1)
	}
	return nil
}

// word returns how many words of the history come before the next event.
func (s *State) word() uint64 { return s.before + uint64(s.at) }

// clockAt leaves room after each word, for the stores that others share at a barrier.
func clockAt(word uint64) uint64 { return word * record.SharedWords }

// pollInterval is how many steps may pass before a cancellation is noticed.
const pollInterval = 1 << 10

// run applies events of w until it arrives at a step, which it reports, or the window ends.
func (s *State) run(w *recorded, visit Visitor) (arrived bool) {
	e := &s.event
	for s.at < w.Len() {
		next := w.Decode(s.at, e)
		if visit != nil {
			visit(s, e, nil)
		}
		s.work += next - s.at
		s.at = next
		s.Clock = clockAt(s.word())
		if e.Kind == record.Step {
			s.arrive(e.Point)
			return true
		}
		s.apply(w, e, visit)
	}
	if w.head.Last {
		s.end()
	} else {
		s.window, s.before, s.at = s.window+1, s.word(), 0
	}
	return false
}

func (s *State) apply(w *recorded, e *record.Event, visit Visitor) {
	switch e.Kind {
	case record.Call:
		s.Top().Call = e.Point
		s.Frames = append(s.Frames, Frame{Func: e.Point.Callee, Serial: s.Clock})
	case record.Return:
		if len(s.Frames) > 1 {
			s.Frames = s.Frames[:len(s.Frames)-1]
			s.Top().Call = nil
		}
	case record.LoopStart:
		s.iterations[s.history.layout.loops[e.Point.ID]] = 0
	case record.LoopNext:
		s.iterations[s.history.layout.loops[e.Point.ID]]++
	case record.Declare, record.Load, record.Store, record.Clobber:
		s.remember(e)
	case record.Barrier:
		s.share(storesIn(w.head, s.Barriers), visit)
		s.Barriers++
	}
}

// nextStep returns the number that the next Step event gets.
func (s *State) nextStep() uint64 {
	if !s.started {
		return 0
	}
	return s.Step + 1
}

func (s *State) arrive(point *record.Point) {
	s.Step = s.nextStep()
	top := s.Top()
	s.LineStart = top.Point == nil || top.Point.Pos.Line != point.Pos.Line || top.Point.Pos.File != point.Pos.File
	top.Point, top.Step, top.First = point, s.Step, top.Point == nil
	if !s.started || s.work >= markInterval {
		s.started = true
		s.track.mark(s)
	}
}

// end keeps the frames, so that variables can still be read, except for one that was cut short before its first step.
func (s *State) end() {
	for len(s.Frames) > 1 && s.Point() == nil {
		s.Frames = s.Frames[:len(s.Frames)-1]
	}
	s.Top().Call = nil
	s.Step++
	s.Ended, s.LineStart = true, true
}

// Statement returns the step that the event now being visited belongs to. It is
// not the latest step once a call has returned, or while parameters are set.
func (s *State) Statement() uint64 {
	if top := s.Top(); top.Point != nil || len(s.Frames) == 1 {
		return top.Step
	}
	return s.Frames[len(s.Frames)-2].Step
}

// RunTo advances s to a step, or to the end if that comes first.
func (s *State) RunTo(ctx context.Context, step uint64, visit Visitor) error {
	for s.Step < step && !s.Ended {
		if err := s.Advance(ctx, visit); err != nil {
			return err
		}
	}
	return nil
}

package replay

// A shortcut enters a history at a place, from the state that the device's kept events give.

import (
	"context"
	"slices"
	"sort"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/record"
)

// RunUp returns a state a little before s. A shortcut to its place has some steps to go back through.
// It is a loop's test if there is one, since a shortcut begins with an iteration, and must know the barriers before that.
func (s *State) RunUp(ctx context.Context) (*State, error) {
	mark := s.track.marks[max(s.track.marksThrough(s.Step)-2, 0)]
	for at := mark.Clone(); at.Step < s.Step; {
		if p := at.Point(); len(p.Loops) > 0 && p == s.history.layout.Table.Point(p.Loops[len(p.Loops)-1].Node, record.TestPoint) {
			return at, nil
		}
		if err := at.Advance(ctx, nil); err != nil {
			return nil, err
		}
	}
	return mark.Clone(), nil
}

// Recorded reports whether Seek needs no run to get to a place.
func (h *History) Recorded(place record.Place) bool {
	t := h.trackTo(place)
	if t.frontier.Ended || len(t.marks) == 0 {
		return t.frontier.Ended
	}
	// The frontier may be inside a call that has had no step yet.
	return reaches(place)(t.marks[len(t.marks)-1]) || t.frontier.Point() != nil && reaches(place)(t.frontier)
}

// SkipTo records the history from a place on, so that Seek and At do not have to record what comes before.
// barriers is the most that are passed by then. After record.ErrNoShortcut the history is as good as before.
func (h *History) SkipTo(ctx context.Context, place record.Place, barriers uint32) error {
	cut, err := h.tracer.Skip(ctx, h.Item, place, barriers)
	if err != nil {
		return err
	}
	// Faults and output are not kept. If they came early, the first window has them.
	if cut.Remarks > h.noted {
		err = h.tracks[0].record(ctx, 1)
	}
	if err != nil {
		return err
	}
	if cut.Remarks > h.noted {
		return record.ErrNoShortcut
	}
	t, err := h.open(cut)
	if err != nil {
		return err
	}
	t.place = slices.Clone(place)
	if err := t.record(ctx, cut.Steps); err != nil {
		return err
	}
	h.Trim()
	h.tracks = append(h.tracks, t)
	return nil
}

// SkipsAlike reports whether a shortcut to a state that was traced gives the same state. They come from different builds.
func (h *History) SkipsAlike(ctx context.Context, traced *State) (bool, error) {
	apart := New(h.layout, h.tracer, h.Item, h.edits, h.progress)
	cut, err := h.tracer.Skip(ctx, h.Item, traced.Place(), traced.Barriers)
	if err != nil {
		return false, err
	}
	t, err := apart.open(cut)
	if err == nil {
		err = t.record(ctx, cut.Steps)
	}
	if err != nil {
		return false, err
	}
	if t.frontier.Step <= traced.Step {
		return false, nil
	}
	skipped := t.marks[0].Clone()
	if err := skipped.RunTo(ctx, traced.Step, nil); err != nil {
		return false, err
	}
	own, err := traced.track.window(ctx, traced.window)
	if err != nil {
		return false, err
	}
	here := own.head.PositionAt(traced.word())
	return skipped.Step == traced.Step && skipped.word() == here.Word && cut.Passes(here) && skipped.holdsTheSame(traced), nil
}

// holdsTheSame compares private variables, since vectors and aggregates are not hashed.
func (s *State) holdsTheSame(other *State) bool {
	layout := s.history.layout
	return !slices.ContainsFunc(layout.Table.Objects[1:], func(o *record.Object) bool {
		return layout.regions[o.ID].memory == privateMemory && !s.value(o, o.Type).Same(other.value(o, o.Type))
	})
}

// value returns an object as a type, by which its padding can be passed over. Only what was stored or loaded is known.
func (s *State) value(o *record.Object, t *types.Type) value.Value {
	b := s.Read(Extent{o, 0, int64(t.Size())})
	v := value.New(t, b.Data)
	for i, status := range b.Status {
		if status != Known {
			v.Mark(i, 1, value.Unknown)
		}
	}
	return v
}

// open returns a track whose frontier is at the start of a shortcut, and tells the index of all before it.
func (h *History) open(cut *record.Shortcut) (*track, error) {
	var first record.Event
	if cut.Len() > 0 {
		cut.Decode(0, &first)
	}
	if cut.Len() == 0 || first.Kind != record.Step && first.Kind != record.Call {
		return nil, record.ErrNoShortcut
	}
	t := h.newTrack()
	t.start, t.opening = cut.From, &recorded{cut.Window, cut.Window}
	s := t.frontier
	s.Frames = framesOf(cut.Own, first.Point.Func, h.layout.Table.Kernel)
	if s.Frames == nil {
		return nil, record.ErrRecords
	}
	others := cut.Others
	shareBefore := func(barriers uint32) {
		for len(others) > 0 && others[0].Before < barriers {
			count := sort.Search(len(others), func(i int) bool { return others[i].Before > others[0].Before })
			s.share(others[:count], nil)
			others = others[count:]
		}
	}
	for i := range cut.Own {
		e := &cut.Own[i]
		shareBefore(e.Barriers)
		if e.Kind == record.LoopStart {
			s.iterations[h.layout.loops[e.Point.ID]] = e.Iteration
		} else if e.Kind == record.Load || Writes(&e.Event) {
			s.remember(&e.Event)
		}
	}
	shareBefore(cut.From.Barriers)
	s.Step, s.Barriers, s.before, s.Clock = cut.Steps-1, cut.From.Barriers, cut.From.Word, clockAt(cut.From.Word)
	s.started, s.work = true, markInterval // so that its first step is a mark
	h.noteSkipped(cut)
	return t, nil
}

// framesOf returns the calls that are open when a step or a call in a function comes next, or nil if the events lack one.
func framesOf(kept []record.KeptEvent, fn, kernel *ir.Func) (frames []Frame) {
	frame := Frame{Func: fn}
	for _, e := range slices.Backward(kept) {
		switch {
		case e.Kind == record.Step && e.Point.Func == frame.Func && frame.Point == nil:
			frame.Point, frame.Step, frame.First = e.Point, e.Steps-1, e.Steps == 1
		case e.Kind == record.Call && e.Point.Callee == frame.Func:
			frame.Serial, frame.First = clockAt(e.End), frame.Point != nil && frame.Step == e.Steps
			frames, frame = append(frames, frame), Frame{Func: e.Point.Func, Call: e.Point}
		}
	}
	if frame.Func != kernel {
		return nil
	}
	frames = append(frames, frame)
	slices.Reverse(frames)
	return frames
}

package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// Position is a state and the history that it came from. After an assignment, or
// once the survey has grown a buffer, it is behind the launch's latest run.
type Position struct {
	History *History
	At      *replay.State
	Frame   int // the selected one; 0 is the innermost
	// Between shows the cursor still in the caller, although at is the first step of a call.
	// It is where finish ends when the statement has another call to make, as in f(f(x)).
	Between bool
}

// Frames returns the calls that the user sees, the kernel first.
func (c Position) Frames() []replay.Frame {
	if c.Between {
		return c.At.Frames[:len(c.At.Frames)-1]
	}
	return c.At.Frames
}

// Selected returns the frame at a level, counted from the innermost.
func (c Position) Selected(level int) (*replay.Frame, error) {
	frames := c.Frames()
	if level < 0 || level >= len(frames) {
		return nil, fmt.Errorf("no frame at level %d", level)
	}
	return &frames[len(frames)-1-level], nil
}

// Current returns the selected frame.
func (c Position) Current() *replay.Frame { return &c.At.Frames[c.Depth()-1] }

// Depth counts the frames from the kernel's to the selected one.
func (c Position) Depth() int { return len(c.Frames()) - c.Frame }

// Place returns the place of the selected frame's statement.
func (c Position) Place() record.Place {
	place := c.At.Place()
	end := 0
	for _, f := range c.At.Frames[:c.Depth()] {
		end += 2*len(f.Point.Loops) + 1
	}
	return append(place[:min(end, len(place))-1], uint32(c.Current().Point.ID))
}

// SamePlace returns a work-item's state at the cursor's place, and whether it gets there.
func (c Position) SamePlace(ctx context.Context, item uint64) (at *replay.State, exact bool, err error) {
	if item == c.History.Item {
		return c.At, true, nil
	}
	place := c.At.Place()
	earlier, err := c.History.EarlierVisits(ctx, place, c.At.Top().Step)
	if err != nil {
		return nil, false, err
	}
	h := c.History.Run.History(item)
	if err := h.Run.Shortcuts.Follow(ctx, c, h); err != nil {
		return nil, false, err
	}
	at, exact, err = h.SeekPlace(ctx, place)
	for ; earlier > 0 && exact && err == nil; earlier-- {
		at, exact, err = h.Forward(ctx, at, nil, isAt(place))
	}
	return at, exact, err
}

// Activation is one run of a function: the frame at an index, from the kernel's.
type Activation struct {
	Depth  int
	Serial uint64
}

// Holds reports whether a state is in the call, or in one made from it.
func (c Activation) Holds(at *replay.State) bool {
	return len(at.Frames) > c.Depth && at.Frames[c.Depth].Serial == c.Serial
}

// EarlierVisits counts how often a place has been reached before a step, which takes a loop made with goto.
func (h *History) EarlierVisits(ctx context.Context, place record.Place, step uint64) (visits uint64, err error) {
	if !h.Run.HasGoto() {
		return 0, nil
	}
	here := isAt(place)
	_, _, err = h.Scan(ctx, nil, func(at *replay.State) bool {
		if at.Step < step && here(at) {
			visits++
		}
		return at.Step >= step
	})
	return visits, err
}

func isAt(target record.Place) func(*replay.State) bool {
	var place record.Place
	return func(at *replay.State) bool {
		place = at.AppendPlace(place[:0])
		return !at.Ended && slices.Equal(place, target)
	}
}

// SeekPlace returns a work-item's state at a place or, if it never gets there, the first one past it.
func (h *History) SeekPlace(ctx context.Context, target record.Place) (at *replay.State, exact bool, err error) {
	var place record.Place
	order := func(at *replay.State) int {
		place = at.AppendPlace(place[:0])
		return slices.Compare(place, target)
	}
	if !h.Run.HasGoto() {
		at, err = h.Seek(ctx, target)
		return at, err == nil && !at.Ended && order(at) == 0, err
	}
	// A goto can lead back, so places are in no order.
	var past *replay.State
	arrive := func(at *replay.State) bool {
		if past == nil && order(at) > 0 {
			past = at.Clone()
		}
		return !at.Ended && order(at) == 0
	}
	at, exact, err = h.Scan(ctx, nil, arrive)
	if !exact && past != nil {
		at = past
	}
	return at, exact, err
}

// HasGoto reports whether a place that has been passed might still be reached.
func (r *Run) HasGoto() bool {
	return slices.ContainsFunc(r.Runner.Table.Points, func(p *record.Point) bool {
		jump, ok := p.Node.(*ir.Jump)
		if ok {
			_, ok = jump.Target.(*ir.Label)
		}
		return ok
	})
}

// LastShared returns a work-item's step at the last place before the cursor that both reach. past is what SamePlace found instead.
// Branches that they took differently and then came back together from do not count.
func (c Position) LastShared(ctx context.Context, item uint64, past *replay.State) (step uint64, err error) {
	other, found := c.History.Run.History(item), false
	near, err := other.Run.Shortcuts.nearParting(ctx, c, other, past)
	if near != nil {
		step, found, err = c.lastSharedFrom(ctx, other, near)
	}
	if !found && err == nil {
		step, _, err = c.lastSharedFrom(ctx, other, nil)
	}
	if err != nil {
		return 0, err
	}
	at, err := other.At(ctx, step)
	if err != nil {
		return 0, err
	}
	return Deciding(at).Step, nil
}

func (c Position) lastSharedFrom(ctx context.Context, other *History, from record.Place) (step uint64, found bool, err error) {
	a, errA := c.History.Seek(ctx, from)
	b, errB := other.Seek(ctx, from)
	err = cmp.Or(errA, errB)
	var placeA, placeB record.Place
	cursor, ordered := c.At.Place(), !other.Run.HasGoto()
	for err == nil && a.Step < c.At.Step && !b.Ended {
		placeA, placeB = a.AppendPlace(placeA[:0]), b.AppendPlace(placeB[:0])
		if ordered && slices.Compare(placeB, cursor) > 0 {
			break
		}
		order := slices.Compare(placeA, placeB)
		if order == 0 {
			step, found = b.Step, true
		}
		if order <= 0 {
			err = a.Advance(ctx, nil)
		}
		if order >= 0 && err == nil {
			err = b.Advance(ctx, nil)
		}
	}
	return step, found, err
}

// Deciding returns the frame whose statement chooses the step after at. From a
// closing brace that is the caller, which may have been in the middle of a condition.
func Deciding(at *replay.State) *replay.Frame {
	top := len(at.Frames) - 1
	if f := &at.Frames[top]; top > 0 && f.Point.Node == ir.Node(f.Func.Body) {
		top--
	}
	return &at.Frames[top]
}

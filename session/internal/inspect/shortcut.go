package inspect

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// Shortcuts decides when a work-item of a run is entered by a shortcut. What is shown is the same either way.
type Shortcuts struct {
	run   *Run
	trust trust
	built atomic.Bool // or it is being built
}

// trust is what is known of the build that shortcuts come from.
type trust uint8

const (
	untried trust = iota
	trusted
	distrusted
)

// suit reports whether tracing up to a state a few times takes longer than the build for shortcuts,
// whether places are in order, and whether the survey has found that runs repeat each other.
func (s *Shortcuts) suit(at *replay.State) bool {
	const stepsForEachPoint = 2000
	r := s.run
	deep := at.Step > 3*LongHistory+stepsForEachPoint*uint64(len(r.Runner.Table.Points))
	return deep && s.trust != distrusted && r.Report() != nil && !r.Outdated() && len(r.races) == 0 && !r.HasGoto()
}

// Preparation returns what makes their build ahead of its use, which needs no turn of the session, or nil if that is not called for.
func (s *Shortcuts) Preparation(cursor *replay.State) func() {
	if s.built.Load() || !s.suit(cursor) {
		return nil
	}
	return func() {
		if !s.built.Swap(true) {
			_, _ = s.run.Runner.Skip(context.Background(), 0, nil, 0) // whoever takes a shortcut meets the error again
		}
	}
}

// Follow takes another history to shortly before the place of the cursor.
func (s *Shortcuts) Follow(ctx context.Context, cursor Position, other *History) error {
	if !s.suit(cursor.At) || other.Recorded(cursor.At.Place()) {
		return nil
	}
	runUp, err := cursor.At.RunUp(ctx)
	if err != nil {
		return err
	}
	if s.trust == untried {
		s.built.Store(true)
		alike, err := cursor.History.SkipsAlike(ctx, runUp)
		if unlessNoShortcut(err) != nil {
			return err
		}
		s.trust = distrusted
		if alike {
			s.trust = trusted
		}
	}
	if s.trust != trusted {
		return nil
	}
	return unlessNoShortcut(other.SkipTo(ctx, runUp.Place(), runUp.Barriers))
}

// nearParting takes the cursor's history and another, which has gone past the cursor's place, to shortly before they may have parted.
// It returns that place, or nil.
func (s *Shortcuts) nearParting(ctx context.Context, cursor Position, other *History, past *replay.State) (record.Place, error) {
	if s.trust != trusted || !s.suit(past) {
		return nil, nil
	}
	place := lastSharedIteration(cursor.At, past)
	if place == nil {
		runUp, err := cursor.At.RunUp(ctx)
		if err != nil {
			return nil, err
		}
		place = runUp.Place()
	}
	for _, h := range []*History{cursor.History, other} {
		if h.Recorded(place) {
			continue
		}
		if err := h.SkipTo(ctx, place, past.Barriers); err != nil {
			return nil, unlessNoShortcut(err)
		}
	}
	return place, nil
}

// lastSharedIteration returns the other's last whole iteration of the outermost loop that it left sooner, or nil.
func lastSharedIteration(at, other *replay.State) (place record.Place) {
	for _, frame := range at.Frames {
		point := cmp.Or(frame.Call, frame.Point)
		for _, loop := range point.Loops {
			if last := other.Iteration(loop); last < at.Iteration(loop) {
				return append(place, uint32(loop.ID), max(last, 1)-1)
			}
			place = append(place, uint32(loop.ID), at.Iteration(loop))
		}
		place = append(place, uint32(point.ID))
	}
	return nil
}

func unlessNoShortcut(err error) error {
	if errors.Is(err, record.ErrNoShortcut) {
		return nil
	}
	return err
}

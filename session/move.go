package session

import (
	"context"
	"errors"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/replay"
)

// A goal says whether a motion ends at a state.
type goal func(*replay.State) bool

// moving runs f, which moves the cursor, and completes the Stop that it returns.
func (s *Session) moving(ctx context.Context, f func() (*Stop, error)) (*Stop, error) {
	return change(ctx, s, func() (*Stop, error) {
		from, selected := s.cursor, s.current().Serial
		stop, err := f()
		if err != nil {
			return nil, err
		}
		stop.Cursor = s.where()
		stop.NewItem = from.history.Item != s.history.Item
		stop.NewFrame = stop.NewItem || selected != s.at.Top().Serial
		if !stop.NewItem && stop.Output == "" {
			stop.Output = s.history.Output(from.at.Step, s.at.Step)
		}
		if s.at.Ended && s.history.Cut() {
			s.news.note("%s was stopped here; it did not run to its end.", s.run.itemName(s.history.Item))
		}
		s.frame, s.previous = 0, nil
		if from.of.runner.Table == s.run.runner.Table {
			s.previous = from.at
		}
		s.news.noteOnce(s.run.runner.Notes())
		stop.Notes = s.Notes()
		return stop, nil
	})
}

// Move makes a motion count times, or until something else stops it.
func (s *Session) Move(ctx context.Context, motion Motion, direction Direction, count int) (*Stop, error) {
	return s.moving(ctx, func() (stop *Stop, err error) {
		if err := s.sync(ctx); err != nil {
			return nil, err
		}
		for range max(count, 1) {
			if stop, err = s.move(ctx, motion, direction); err != nil {
				return nil, err
			}
			s.frame = 0
			if stop.Reason >= StartOfItem || motion != Continue && stop.Reason != Stepped && stop.Reason != Returned {
				break
			}
		}
		return stop, nil
	})
}

func (s *Session) move(ctx context.Context, motion Motion, direction Direction) (*Stop, error) {
	frames := s.at.Frames
	// outside reports that a state is in one of the first n frames of the cursor, and not in a call made from them.
	outside := func(at *replay.State, n int) bool {
		depth := len(at.Frames)
		return depth <= n && at.Top().Serial == frames[depth-1].Serial
	}
	switch motion {
	case StepOne:
		return s.travel(ctx, direction, func(*replay.State) bool { return true }, nil)
	case Step:
		return s.travel(ctx, direction, func(at *replay.State) bool { return at.LineStart }, nil)
	case Next:
		return s.travel(ctx, direction, func(at *replay.State) bool { return at.LineStart && outside(at, len(frames)) }, nil)
	case Until:
		if direction == Backward {
			return nil, errors.New("until only moves forward")
		}
		from := s.at.Point()
		return s.travel(ctx, Forward, func(at *replay.State) bool {
			return at.LineStart && outside(at, len(frames)) && (len(at.Frames) < len(frames) || isPast(at.Point(), from))
		}, nil)
	case Finish:
		return s.finish(ctx, direction)
	}
	return s.resume(ctx, direction)
}

// isPast reports whether until may stop at a step. From the increment of a for
// loop, which runs last although it is written first, that is the end of the loop.
func isPast(point, from *instrument.Point) bool {
	if n := len(from.Loops); n > 0 {
		if loop, ok := from.Loops[n-1].Node.(*ir.Loop); ok && !loop.TestsLast && (from.Node == ir.Node(loop.Cond) || from.Node == ir.Node(loop.Post)) {
			return !slices.Contains(point.Loops, from.Loops[n-1])
		}
	}
	return point.ID > from.ID
}

func (s *Session) finish(ctx context.Context, direction Direction) (*Stop, error) {
	depth := len(s.at.Frames) - s.frame
	if depth == 1 {
		return nil, errors.New(`"finish" not meaningful in the outermost frame`)
	}
	callee := s.current()
	left := func(at *replay.State) bool { return len(at.Frames) < depth }
	if direction == Backward {
		return s.travel(ctx, Backward, left, nil)
	}
	var result *datum
	stop, err := s.travel(ctx, Forward, left, func(at *replay.State, e *instrument.Event, _ *instrument.SharedStore) {
		if e.Kind == instrument.Return && at.Top().Serial == callee.Serial && callee.Func.Result.Kind != types.Void && len(e.Value) > 0 {
			d := eventDatum(e, callee.Func.Result)
			result = &d
		}
	})
	if err != nil {
		return nil, err
	}
	if stop.Reason == Stepped {
		stop.Reason = Returned
	}
	if result != nil {
		printed := s.record(*result, 0)
		stop.Returned = &printed
	}
	return stop, nil
}

// Advance runs to a location (LINE, FILE:LINE or FUNCTION), or until the selected frame returns.
// It serves both "advance LOC" and "until LOC", which differ only under recursion.
func (s *Session) Advance(ctx context.Context, location string) (*Stop, error) {
	return s.moving(ctx, func() (*Stop, error) {
		site, err := s.resolve(location, "")
		if err != nil {
			return nil, err
		}
		if err := s.sync(ctx); err != nil {
			return nil, err
		}
		depth := len(s.at.Frames) - s.frame
		return s.travel(ctx, Forward, func(at *replay.State) bool { return site.holds(at) || len(at.Frames) < depth }, nil)
	})
}

// Start forgets assignments and goes to the first statement of work-item 0.
func (s *Session) Start(ctx context.Context) (*Stop, error) {
	return s.moving(ctx, func() (*Stop, error) {
		s.forgetEdits()
		return s.land(ctx, 0, 0)
	})
}

// Goto moves to a step of a work-item, or to its end if it has fewer.
func (s *Session) Goto(ctx context.Context, item, step uint64) (*Stop, error) {
	return s.moving(ctx, func() (*Stop, error) {
		if err := s.checkItem(item); err != nil {
			return nil, err
		}
		return s.land(ctx, item, step)
	})
}

// land jumps to a step, and reports any findings there.
func (s *Session) land(ctx context.Context, item, step uint64) (*Stop, error) {
	if err := s.jump(ctx, item, step); err != nil {
		return nil, err
	}
	if s.at.Ended {
		return &Stop{Reason: EndOfItem}, nil
	}
	if err := s.findSites(ctx, s.history); err != nil {
		return nil, err
	}
	return &Stop{Findings: s.hitsAt(s.history, s.at.Step)}, nil
}

package session

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// A goal says whether a motion ends at a state.
type goal func(*replay.State) bool

// activation is one run of a function: the frame at an index, from the kernel's.
type activation struct {
	depth  int
	serial uint64
}

// holds reports whether a state is in the call, or in one made from it.
func (c activation) holds(at *replay.State) bool {
	return len(at.Frames) > c.depth && at.Frames[c.depth].Serial == c.serial
}

// moving runs f, which moves the cursor, and completes the Stop that it returns.
func (s *Session) moving(ctx context.Context, f func() (*Stop, error)) (*Stop, error) {
	return change(ctx, s, func() (*Stop, error) {
		from, selected := s.cursor, s.current().Serial
		stop, err := f()
		if err != nil {
			return nil, err
		}
		s.frame, s.previous = 0, nil
		stop.Cursor = s.where()
		stop.NewItem = from.history.Item != s.history.Item
		stop.NewFrame = stop.NewItem || selected != s.current().Serial
		stop.Output = s.outputSince(from, stop)
		if s.at.Ended && s.history.Cut() {
			s.news.note("%s was stopped here; it did not run to its end.", s.run.itemName(s.history.Item))
		}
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
		if motion == Continue && count > 1 {
			if count, err = s.ignoreHere(ctx, count); err != nil {
				return nil, err
			}
		}
		var output strings.Builder
		for range max(count, 1) {
			from := s.cursor
			if stop, err = s.move(ctx, motion, direction); err != nil {
				return nil, err
			}
			output.WriteString(s.outputSince(from, stop))
			s.frame = 0
			if stop.Reason >= StartOfItem || len(stop.Expired) > 0 || motion != Continue && stop.Reason != Stepped && stop.Reason != Returned {
				break
			}
		}
		stop.Output = output.String()
		return stop, nil
	})
}

// outputSince returns what the kernel printed on the way to a stop.
func (s *Session) outputSince(from cursor, stop *Stop) string {
	if stop.Output != "" || from.history.Item != s.history.Item {
		return stop.Output
	}
	return s.history.Output(from.at.Step, s.at.Step)
}

// ignoreHere gives the count of continue GDB's meaning: the breakpoints at the cursor pass over
// count-1 hits, while others still stop. It returns how often to continue, which elsewhere is count.
func (s *Session) ignoreHere(ctx context.Context, count int) (int, error) {
	t, err := s.stopsIn(ctx, s.history)
	if err != nil || s.between {
		return count, err
	}
	ids := t.breakpointsAt(ctx, s.at)
	for _, id := range ids {
		b, _ := s.breakpoint(id)
		b.Ignore = count - 1
	}
	if len(ids) > 0 {
		count = 1
	}
	return count, t.err
}

func (s *Session) move(ctx context.Context, motion Motion, direction Direction) (*Stop, error) {
	frames := s.frames()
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
		from := frames[len(frames)-1].Point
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
func isPast(point, from *record.Point) bool {
	if n := len(from.Loops); n > 0 {
		if loop, ok := from.Loops[n-1].Node.(*ir.Loop); ok && !loop.TestsLast && (from.Node == ir.Node(loop.Cond) || from.Node == ir.Node(loop.Post)) {
			return !slices.Contains(point.Loops, from.Loops[n-1])
		}
	}
	return point.ID > from.ID
}

func (s *Session) finish(ctx context.Context, direction Direction) (*Stop, error) {
	depth := s.depth()
	if depth == 1 {
		return nil, errors.New(`"finish" not meaningful in the outermost frame`)
	}
	callee := s.current()
	if direction == Backward {
		return s.travel(ctx, Backward, func(at *replay.State) bool { return len(at.Frames) < depth }, nil)
	}
	left := func(at *replay.State) bool { return !activation{depth - 1, callee.Serial}.holds(at) }
	var result *datum
	stop, err := s.travel(ctx, Forward, left, func(at *replay.State, e *record.Event, _ *record.SharedStore) {
		if e.Kind == record.Return && at.Top().Serial == callee.Serial && callee.Func.Result.Kind != types.Void && len(e.Value) > 0 {
			d := eventDatum(e, callee.Func.Result)
			result = &d
		}
	})
	if err != nil {
		return nil, err
	}
	if stop.Reason == Stepped && left(s.at) {
		stop.Reason, s.between = Returned, len(s.at.Frames) == depth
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
		selected := activation{s.depth() - 1, s.current().Serial}
		stop, err := s.travel(ctx, Forward, func(at *replay.State) bool { return site.holds(at) || !selected.holds(at) }, nil)
		if err == nil && stop.Reason == Stepped && !site.holds(s.at) && !selected.holds(s.at) {
			s.between = len(s.at.Frames) > selected.depth
		}
		return stop, err
	})
}

// Start forgets assignments and goes to the first statement of work-item 0.
func (s *Session) Start(ctx context.Context) (*Stop, error) {
	return s.moving(ctx, func() (*Stop, error) {
		s.restart()
		return s.land(ctx, 0, 0)
	})
}

// restart forgets what belongs to the run so far: assignments, and watchpoints on the variables of a call.
func (s *Session) restart() {
	s.forgetEdits()
	s.breakpoints = slices.DeleteFunc(s.breakpoints, func(b breakpoint) bool {
		if b.within != nil {
			s.news.note("Watchpoint %d is deleted, since its call of %s is over.", b.ID, b.within.Name)
		}
		return b.within != nil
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
	// Looking for sites may repeat the survey, which going from work-item to work-item should not wait for.
	if s.run.maySite(s.at.Point()) {
		if err := s.findSites(ctx, s.history); err != nil {
			return nil, err
		}
	}
	return &Stop{Findings: s.hitsAt(s.history, s.at.Step)}, nil
}

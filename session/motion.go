package session

import (
	"context"
	"errors"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// A goal says whether a motion ends at a state.
type goal func(*replay.State) bool

// outputSince returns what the kernel printed on the way to a stop.
func (n *navigator) outputSince(from inspect.Position, stop *Stop) string {
	if stop.Output != "" || from.History.Item != n.cursor.History.Item || from.History.Run.Runner.Table != n.run.Runner.Table {
		return stop.Output
	}
	return n.cursor.History.Output(from.At.Step, n.cursor.At.Step)
}

// ignoreHere gives the count of continue GDB's meaning: the breakpoints at the cursor pass over
// count-1 hits, while others still stop. It returns how often to continue, which elsewhere is count.
func (n *navigator) ignoreHere(ctx context.Context, count int) (int, error) {
	t, err := n.trigger(ctx)
	if err != nil || n.cursor.Between {
		return count, err
	}
	ids := t.BreakpointsAt(ctx, n.cursor.At)
	for _, id := range ids {
		b, _ := n.breakpoints.Find(id)
		b.Ignore = count - 1
	}
	if len(ids) > 0 {
		count = 1
	}
	return count, t.Err
}

func (n *navigator) move(ctx context.Context, motion Motion, direction Direction) (*Stop, error) {
	frames := n.cursor.Frames()
	// outside reports that a state is in one of the first count frames of the cursor, and not in a call made from them.
	outside := func(at *replay.State, count int) bool {
		depth := len(at.Frames)
		return depth <= count && at.Top().Serial == frames[depth-1].Serial
	}
	switch motion {
	case StepOne:
		return n.travel(ctx, direction, func(*replay.State) bool { return true }, nil)
	case Step:
		return n.travel(ctx, direction, func(at *replay.State) bool { return at.LineStart }, nil)
	case Next:
		return n.travel(ctx, direction, func(at *replay.State) bool { return at.LineStart && outside(at, len(frames)) }, nil)
	case Until:
		if direction == Backward {
			return nil, errors.New("until only moves forward")
		}
		from := frames[len(frames)-1].Point
		return n.travel(ctx, Forward, func(at *replay.State) bool {
			return at.LineStart && outside(at, len(frames)) && (len(at.Frames) < len(frames) || isPast(at.Point(), from))
		}, nil)
	case Finish:
		return n.finish(ctx, direction)
	}
	return n.resume(ctx, direction)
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

func (n *navigator) finish(ctx context.Context, direction Direction) (*Stop, error) {
	depth := n.cursor.Depth()
	if depth == 1 {
		return nil, errors.New(`"finish" not meaningful in the outermost frame`)
	}
	callee := n.cursor.Current()
	if direction == Backward {
		return n.travel(ctx, Backward, func(at *replay.State) bool { return len(at.Frames) < depth }, nil)
	}
	left := func(at *replay.State) bool {
		return !inspect.Activation{Depth: depth - 1, Serial: callee.Serial}.Holds(at)
	}
	var result *inspect.Datum
	stop, err := n.travel(ctx, Forward, left, func(at *replay.State, e *record.Event, _ *record.SharedStore) {
		if e.Kind == record.Return && at.Top().Serial == callee.Serial && callee.Func.Result.Kind != types.Void && len(e.Value) > 0 {
			d := inspect.EventDatum(e, callee.Func.Result)
			result = &d
		}
	})
	if err != nil {
		return nil, err
	}
	if stop.Reason == Stepped && left(n.cursor.At) {
		stop.Reason, n.cursor.Between = Returned, len(n.cursor.At.Frames) == depth
	}
	if result != nil {
		printed := n.evaluator().Remember(*result, 0)
		stop.Returned = &printed
	}
	return stop, nil
}

// Package session is the debugger. It holds the cursor, breakpoints and findings,
// chooses passes and caches them. It returns data and never prints.
//
// # Concurrency
//
// Every method may be called from any goroutine. View, Progress and Notes never block.
// The others take turns, and may wait for the device, so a user interface calls
// them off its event loop. Survey and Across wait for the device without
// holding the turn, so stepping within a recorded work-item goes on meanwhile.
// When a call fails, because its context was cancelled or the driver crashed,
// the cursor and the breakpoints are as they were, and the session still works.
// Slow work is announced to pass.Options.Progress, from any goroutine.
package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/replay"
)

// Session debugs one launch.
type Session struct {
	client  *cl.Client
	options pass.Options
	turn    turn
	view    atomic.Pointer[View]
	news    news

	// The rest belongs to whoever has the turn.
	state
	values     []datum          // the value history
	named      map[string]datum // convenience variables
	examined   examination
	limits     PrintLimits
	savedPlace *savedCursor // from a .cldbg, until Opening uses it
}

// state is everything that a failed call must leave as it was.
type state struct {
	base *pass.Runner // with no assignments
	run  *run
	cursor
	previous    *replay.State // where the latest move began
	frame       int           // the selected one; 0 is the innermost
	epoch       uint64
	breakpoints []breakpoint
	displays    []display
	lastBreak   int
	lastDisplay int
}

// cursor is a state and the history that it came from. After an assignment, or
// once the survey has grown a buffer, it is behind the session's run until sync.
type cursor struct {
	of      *run
	history *history
	at      *replay.State
	// between shows the cursor still in the caller, although at is the first step of a call.
	// It is where finish ends when the statement has another call to make, as in f(f(x)).
	between bool
}

// frames returns the calls that the user sees, the kernel first.
func (c cursor) frames() []replay.Frame {
	if c.between {
		return c.at.Frames[:len(c.at.Frames)-1]
	}
	return c.at.Frames
}

// turn is a lock whose wait can be cancelled.
type turn chan struct{}

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) release() { <-t }

// Open compiles the launch and puts the cursor at the first statement of work-item 0. It runs no survey.
func Open(ctx context.Context, client *cl.Client, request *launch.Request, options pass.Options) (*Session, error) {
	s := &Session{client: client, options: options, turn: make(turn, 1), named: map[string]datum{}}
	s.news.forward = options.Progress
	s.options.Progress = s.news.progress
	runner, err := pass.Open(ctx, client, request, s.options)
	if err != nil {
		return nil, err
	}
	return change(ctx, s, func() (*Session, error) {
		s.adopt(runner)
		s.addMarkers()
		if err := s.jump(ctx, 0, 0); err != nil {
			return nil, err
		}
		return s, s.restore(request.State)
	})
}

// adopt makes runner the launch that is debugged.
func (s *Session) adopt(runner *pass.Runner) {
	s.base, s.previous = runner, nil
	s.setRun(newRun(runner, nil, s.news.progress))
}

func (s *Session) setRun(r *run) {
	s.run, r.limits = r, &s.limits
	s.epoch++
}

// look runs f in turn. f may fill caches, but changes nothing that a View shows.
func look[T any](ctx context.Context, s *Session, f func() (T, error)) (T, error) {
	return inTurn(ctx, s, false, f)
}

// change runs f in turn and publishes the outcome.
func change[T any](ctx context.Context, s *Session, f func() (T, error)) (T, error) {
	return inTurn(ctx, s, true, f)
}

// update is change for work that needs no device and has no result.
func (s *Session) update(f func() error) error {
	_, err := change(context.Background(), s, func() (struct{}, error) { return struct{}{}, f() })
	return err
}

func inTurn[T any](ctx context.Context, s *Session, publish bool, f func() (T, error)) (result T, err error) {
	if err := s.turn.take(ctx); err != nil {
		return result, err
	}
	defer s.turn.release()
	defer s.news.busy()()
	before := s.state
	before.breakpoints, before.displays = slices.Clone(s.breakpoints), slices.Clone(s.displays)
	got, err := f()
	switch {
	case err == nil:
		result = got
	case errors.Is(err, pass.ErrDiverged) && before.at != nil:
		s.state = before
		err, publish = s.replaceTrace(ctx), true
	default:
		s.state, publish = before, false
	}
	if publish {
		s.publish(ctx)
	}
	return result, err
}

// replaceTrace gives up the recorded histories, which the device would not repeat, and says so in an error.
func (s *Session) replaceTrace(ctx context.Context) error {
	s.run.histories = nil
	h := s.run.history(s.history.Item)
	at, err := h.At(ctx, 0)
	if err != nil {
		return err
	}
	// Only the first window is sure to come from one run.
	if recorded, complete := h.Steps(); complete || recorded > 0 {
		if !complete {
			recorded--
		}
		if at, err = h.At(ctx, min(s.at.Step, recorded)); err != nil {
			return err
		}
	}
	s.cursor, s.run.focused, s.previous, s.frame = cursor{of: s.run, history: h, at: at}, h, nil, 0
	s.epoch++
	return fmt.Errorf("%w; the trace was replaced by a new run, and the cursor is at step %d of it", pass.ErrDiverged, at.Step)
}

// jump puts the cursor at a step of a work-item.
func (s *Session) jump(ctx context.Context, item, step uint64) error {
	h := s.run.history(item)
	at, err := h.At(ctx, step)
	if err == nil {
		s.cursor, s.run.focused = cursor{of: s.run, history: h, at: at}, h
	}
	return err
}

// sync replays the launch if it has changed since the cursor's history was recorded.
func (s *Session) sync(ctx context.Context) error {
	if s.followSurvey(); s.of == s.run {
		return nil
	}
	from := s.cursor
	err := s.jump(ctx, s.history.Item, s.at.Step)
	s.between = from.between && len(s.at.Frames) == len(from.at.Frames)
	return err
}

func (s *Session) followSurvey() {
	if s.run.outdated() {
		s.setRun(s.run.renewed())
	}
}

// selected returns the frame at a level, counted from the innermost.
func (s *Session) selected(level int) (*replay.Frame, error) {
	frames := s.frames()
	if level < 0 || level >= len(frames) {
		return nil, fmt.Errorf("no frame at level %d", level)
	}
	return &frames[len(frames)-1-level], nil
}

func (s *Session) current() *replay.Frame { return &s.at.Frames[s.depth()-1] }

// depth counts the frames from the kernel's to the selected one.
func (s *Session) depth() int { return len(s.frames()) - s.frame }

func (s *Session) scope() *ir.Scope { return s.run.names(s.current().Point).scope }

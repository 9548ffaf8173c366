// Package session is the debugger. It returns data and never prints.
//
// This package keeps the cursor and moves it. The rest is done under internal, by packages that are given one
// position in one run and cannot move it: inspect (expressions and memory), breaks, across and explain.
// Package launches opens the launches of a program.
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
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session/internal/across"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// Session debugs one launch, or the launches of a program one at a time. Its methods take the turn and hand the work to the navigator or to a package under internal.
type Session struct {
	turn inspect.Turn
	view atomic.Pointer[View]
	news news

	// The rest belongs to whoever has the turn.
	navigator
	displays    []Display // without their values
	lastDisplay int
	fields      across.Cache
	counts      *across.Profiler // of the latest run that was profiled
	idle        *time.Timer      // starts work that may be of use later, unless another call comes first
	savedPlace  *savedCursor     // from a .cldbg, until Opening uses it
}

// Open compiles the launch and puts the cursor at the first statement of work-item 0. It runs no survey.
func Open(ctx context.Context, client *cl.Client, request *launch.Request, options pass.Options) (*Session, error) {
	s := newSession(client, options)
	runner, err := pass.Open(ctx, client, request, s.env.Options)
	if err != nil {
		return nil, err
	}
	return change(ctx, s, func() (*Session, error) {
		s.adopt(runner)
		for _, marker := range s.locator().Markers() {
			s.breakpoints.Add(marker)
		}
		if err := s.jump(ctx, 0, 0); err != nil {
			return nil, err
		}
		return s, restoreState(s, request.State)
	})
}

func newSession(client *cl.Client, options pass.Options) *Session {
	s := &Session{turn: make(inspect.Turn, 1)}
	s.news.forward, options.Progress = options.Progress, s.news.progress
	s.env = &inspect.Environment{Client: client, Options: options, Note: s.news.note, Named: map[string]inspect.Datum{}}
	return s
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
	if err := s.turn.Take(ctx); err != nil {
		return result, err
	}
	defer s.turn.Release()
	defer s.news.busy()()
	defer s.whenIdle()()
	before, client := s.navigator, s.env.Client
	before.breakpoints, before.parked = s.breakpoints.Clone(), s.parked.Clone()
	got, err := f()
	switch {
	case err == nil:
		result = got
	case errors.Is(err, pass.ErrDiverged) && before.cursor.At != nil:
		s.navigator, s.env.Client = before, client
		err, publish = s.replaceTrace(ctx), true
	default:
		s.navigator, s.env.Client, publish = before, client, false
	}
	if publish {
		s.publish(ctx)
	}
	return result, err
}

// whenIdle puts off the work for an idle moment, and returns what plans it again.
func (s *Session) whenIdle() (plan func()) {
	const lull = 50 * time.Millisecond // a script does not pause for this long
	if s.idle != nil {
		s.idle.Stop()
	}
	return func() {
		if s.cursor.At == nil {
			return
		}
		if prepare := s.run.Shortcuts.Preparation(s.cursor.At); prepare != nil {
			s.idle = time.AfterFunc(lull, prepare)
		}
	}
}

// ask runs f in turn, once the cursor's history is up to date. If final, the whole launch is surveyed first.
func ask[T any](ctx context.Context, s *Session, final bool, f func(inspect.Evaluator) (T, error)) (T, error) {
	return look(ctx, s, func() (none T, err error) {
		if final {
			_, err = s.survey(ctx)
		} else {
			err = s.sync(ctx)
		}
		if err != nil {
			return none, err
		}
		return f(s.evaluator())
	})
}

// View returns the state after the latest call that finished. It never blocks.
func (s *Session) View() *View { return s.view.Load() }

func (s *Session) publish(ctx context.Context) {
	s.news.noteOnce(s.run.Runner.Notes())
	v := &View{
		Epoch: s.epoch, Edition: s.edition, Launch: s.run.Launch, Files: s.run.Runner.Program.Unit.Files, Unit: s.run.Runner.Program.Unit,
		Cursor: s.where(), Place: fmt.Sprint(s.cursor.Place()), Frame: s.cursor.Frame, Altered: len(s.run.Edits) > 0,
	}
	if s.run.HasGoto() {
		v.Place += fmt.Sprint(s.cursor.History.Item, s.cursor.Current().Step) // it may be visited more than once
	}
	v.Steps, v.Complete = s.cursor.History.Steps()
	for level := range s.cursor.Frames() {
		v.Frames = append(v.Frames, s.describeFrame(level))
	}
	v.Args, v.Locals = v.Frames[s.cursor.Frame].Args, s.evaluator().Variables(s.cursor.Current(), false)
	for _, d := range s.displays {
		v.Displays = append(v.Displays, s.showDisplay(ctx, d))
	}
	for _, b := range s.breakpoints.All {
		v.Breakpoints = append(v.Breakpoints, b.Describe(s.run))
	}
	if report := s.run.Report(); report != nil {
		v.Surveyed, v.Findings, v.Failed = true, report.Findings, report.Failed
		v.Mismatches = report.Mismatches
	}
	if s.program != nil {
		s.describeProgram(v)
	}
	s.view.Store(v)
}

func (s *Session) describeFrame(level int) Frame {
	f, _ := s.cursor.Selected(level)
	return Frame{Level: level, Function: f.Func.Name, Pos: position(f), Args: s.evaluator().Variables(f, true)}
}

// Progress returns the slow work under way, or "". It never blocks.
func (s *Session) Progress() string {
	s.news.mu.Lock()
	defer s.news.mu.Unlock()
	return s.news.what
}

// Notes returns what the user has not been told yet, once. Stop.Notes drains the same queue.
func (s *Session) Notes() []string {
	s.news.mu.Lock()
	defer s.news.mu.Unlock()
	notes := s.news.pending
	s.news.pending = nil
	return notes
}

// Save writes the launch with the breakpoints, displays and cursor to a .cldbg file.
func (s *Session) Save(path string) error {
	_, err := look(context.Background(), s, func() (struct{}, error) {
		if len(s.run.Edits) > 0 {
			s.news.note("Assignments to variables are not saved.")
		}
		data, err := json.MarshalIndent(savedState(s), "", "  ")
		if err == nil {
			err = s.run.Runner.Launch().Save(path, data)
		}
		return struct{}{}, err
	})
	return err
}

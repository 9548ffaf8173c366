// Package dap lets editors debug kernels through the Debug Adapter Protocol.
// Work-items are threads, and findings are exceptions.
//
// Requests are served one at a time, in order. Pause and disconnect also act as they
// arrive, by cancelling the request in progress, and threads is answered at once,
// since an editor needs a thread before it can ask to pause.
package dap

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/google/go-dap"

	"github.com/cldbg/cldbg/command"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// maxPending is how many requests may wait behind a slow one before reading pauses.
const maxPending = 1024

// server is the state of one connection.
type server struct {
	editor

	loader  Loader
	release func(context.Context) // frees what the session uses
	session *session.Session
	console *command.Interpreter
	config  configuration

	sources     *sourceMap
	threads     threadList // outlives a restart
	values      *variableView
	breakpoints *breakpointSet

	afterAnswer func(context.Context) // what the current request does once it is answered

	running sync.Mutex // guards cancel
	cancel  context.CancelFunc
}

// Serve answers an editor until it disconnects, in ends, or lifetime is cancelled.
func Serve(lifetime context.Context, in io.Reader, out io.Writer, loader Loader) error {
	ctx, end := context.WithCancelCause(lifetime)
	defer end(nil)
	s := &server{editor: editor{sender: sender{out: out}}, loader: loader}
	s.threads.listed.Store(&[]dap.Thread{})
	defer s.close(lifetime)

	requests := make(chan request, maxPending)
	go func() {
		err := s.receive(ctx, bufio.NewReader(in), requests)
		if err != nil {
			end(err)
		}
	}()
	for s.failure() == nil {
		select {
		case r := <-requests:
			s.serve(ctx, r)
			if r.Command == "disconnect" {
				return s.failure()
			}
		case <-ctx.Done():
			if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
				return fmt.Errorf("reading from the editor: %w", err)
			}
			return nil
		}
	}
	return s.failure()
}

func (s *server) receive(ctx context.Context, in *bufio.Reader, requests chan<- request) error {
	for {
		r, err := readRequest(in)
		if err != nil {
			return err
		}
		switch r.Command {
		case "threads":
			s.respond(r, dap.ThreadsResponseBody{Threads: *s.threads.listed.Load()}, "")
			continue
		case "pause", "disconnect":
			s.interrupt()
		}
		select {
		case requests <- r:
		case <-ctx.Done():
			return nil
		}
		if r.Command == "disconnect" {
			return nil
		}
	}
}

func (s *server) interrupt() {
	s.running.Lock()
	defer s.running.Unlock()
	if s.cancel != nil {
		s.cancel()
	}
}

func (s *server) serve(ctx context.Context, r request) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.running.Lock()
	s.cancel = cancel
	s.running.Unlock()
	defer s.endProgress()

	s.afterAnswer = nil
	body, err := s.dispatch(ctx, r)
	if err != nil {
		s.respond(r, nil, s.describe(err))
		return
	}
	s.respond(r, body, "")
	if s.afterAnswer != nil {
		s.afterAnswer(ctx)
	}
}

type handler func(ctx context.Context, arguments json.RawMessage) (body any, err error)

// typed makes a handler of a function that takes its arguments decoded.
func typed[A any](f func(context.Context, A) (any, error)) handler {
	return func(ctx context.Context, encoded json.RawMessage) (any, error) {
		var arguments A
		if len(encoded) > 0 {
			if err := json.Unmarshal(encoded, &arguments); err != nil {
				return nil, fmt.Errorf("bad arguments: %w", err)
			}
		}
		return f(ctx, arguments)
	}
}

func acknowledge(context.Context, json.RawMessage) (any, error) { return nil, nil }

// assigner serves a request that changes a value.
func (s *server) assigner(assign handler) handler {
	return func(ctx context.Context, arguments json.RawMessage) (any, error) {
		s.afterAnswer = s.invalidate
		return assign(ctx, arguments)
	}
}

func (s *server) dispatch(ctx context.Context, r request) (any, error) {
	atAnyTime := map[string]handler{
		"initialize":              typed(s.initialize),
		"launch":                  typed(s.launch),
		"setExceptionBreakpoints": acknowledge,
		"pause":                   acknowledge,
		"disconnect":              acknowledge,
	}
	onceLaunched := map[string]handler{
		"configurationDone":      s.begin,
		"restart":                typed(s.restart),
		"setBreakpoints":         typed(s.breakpoints.setBreakpoints),
		"setFunctionBreakpoints": typed(s.breakpoints.setFunctionBreakpoints),
		"dataBreakpointInfo":     typed(s.breakpoints.dataBreakpointInfo),
		"setDataBreakpoints":     typed(s.breakpoints.setDataBreakpoints),
		"continue":               s.mover(session.Continue, session.Forward),
		"next":                   s.mover(session.Next, session.Forward),
		"stepIn":                 s.mover(session.Step, session.Forward),
		"stepOut":                s.mover(session.Finish, session.Forward),
		"stepBack":               s.mover(session.Next, session.Backward),
		"reverseContinue":        s.mover(session.Continue, session.Backward),
		"exceptionInfo":          s.exceptionInfo,
		"stackTrace":             typed(s.threads.stackTrace),
		"source":                 typed(s.sources.sourceText),
		"scopes":                 typed(s.values.scopes),
		"variables":              typed(s.values.variables),
		"evaluate":               typed(s.evaluate),
		"setVariable":            s.assigner(typed(s.values.setVariable)),
		"setExpression":          s.assigner(typed(s.values.setExpression)),
		"completions":            typed(s.completions),
	}
	switch {
	case atAnyTime[r.Command] != nil:
		return atAnyTime[r.Command](ctx, r.Arguments)
	case onceLaunched[r.Command] == nil:
		return nil, fmt.Errorf("the request %q is not supported", r.Command)
	case s.session == nil:
		return nil, errors.New("no kernel has been launched")
	}
	return onceLaunched[r.Command](ctx, r.Arguments)
}

func (s *server) close(ctx context.Context) {
	if s.release != nil {
		s.release(ctx)
	}
}

// describe words an error for the editor. What the user typed is not repeated, as it stands beside the answer.
func (s *server) describe(err error) string {
	switch {
	case errors.Is(err, context.Canceled):
		return "Interrupted."
	case s.console != nil:
		return strings.TrimSpace(s.console.Describe(err))
	}
	return strings.TrimSpace(diag.Printer{}.Error(err))
}

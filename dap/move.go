package dap

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/go-dap"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// mover serves a request that moves a thread. All of them take a thread id.
func (s *server) mover(motion session.Motion, direction session.Direction) handler {
	return typed(func(_ context.Context, args dap.ContinueArguments) (any, error) {
		item, err := s.threads.ids.get("thread", args.ThreadId)
		if err != nil {
			return nil, err
		}
		s.moveAfterAnswer(func(ctx context.Context) (*session.Stop, error) {
			if err := s.threads.enter(ctx, frame{item: item}); err != nil {
				return nil, err
			}
			return s.session.Move(ctx, motion, direction, 1)
		})
		return dap.ContinueResponseBody{AllThreadsContinued: true}, nil
	})
}

// moveAfterAnswer makes a move once the request is answered. The editor then
// waits for a stop, so a move that fails ends in one too.
func (s *server) moveAfterAnswer(move func(context.Context) (*session.Stop, error)) {
	s.afterAnswer = func(ctx context.Context) {
		stop, err := move(ctx)
		if err == nil {
			s.announce(stop, explain(stop))
			return
		}
		if !errors.Is(err, context.Canceled) {
			s.say("stderr", s.describe(err)+"\n")
		}
		s.announce(&session.Stop{Cursor: s.session.View().Cursor}, dap.StoppedEventBody{Reason: "pause", Description: s.describe(err)})
	}
}

func (s *server) announce(stop *session.Stop, why dap.StoppedEventBody) {
	s.threads.stop, s.threads.frames, s.values.containers = stop, handles[frame]{}, handles[container]{}
	s.say("stdout", stop.Output)
	for _, note := range append(s.session.Notes(), stop.Notes...) {
		s.say("console", note+"\n")
	}
	for _, b := range stop.Expired {
		s.say("console", b.Name+" has gone out of scope, and is no longer watched.\n")
		s.event("breakpoint", dap.BreakpointEventBody{Reason: "removed", Breakpoint: dap.Breakpoint{Id: b.ID}})
	}
	if stop.Returned != nil {
		s.say("console", "Value returned: "+stop.Returned.Text+"\n")
	}
	if why.Reason == "step" && why.Description != "" {
		s.say("console", why.Description+"\n")
	}
	view := s.session.View()
	if view.Program != nil && stop.NewLaunch {
		s.say("console", "[Switching to "+view.Program.Title()+"]\n")
	}
	if view.Altered {
		why.Description = cmp.Or(why.Description, "Paused on "+why.Reason) + " (in an altered run)"
	}
	s.endProgress()
	s.threads.listThreads()
	why.ThreadId, why.AllThreadsStopped = s.threads.ids.id(stop.Cursor.Item.Linear), true
	s.event("stopped", why)
}

// explain says why the cursor stopped. The launch never terminates, since the user can step back from its end.
func explain(stop *session.Stop) dap.StoppedEventBody {
	switch {
	case len(stop.Findings) > 0:
		f := stop.Findings[0].Finding
		return dap.StoppedEventBody{Reason: "exception", Description: string(f.Kind), Text: diag.CleanLine(f.Message)}
	case stop.Watch != nil:
		w := stop.Watch
		return dap.StoppedEventBody{
			Reason: "data breakpoint", HitBreakpointIds: []int{w.Breakpoint.ID},
			Description: w.Breakpoint.Name + " changed from " + w.Old.Text + " to " + w.New.Text,
		}
	case len(stop.Breakpoints) > 0:
		why := dap.StoppedEventBody{Reason: "breakpoint"}
		for _, b := range stop.Breakpoints {
			why.HitBreakpointIds = append(why.HitBreakpointIds, b.ID)
		}
		return why
	}
	if stop.Cursor.Step == 0 && stop.Cursor.Item.Linear == 0 && stop.Reason == session.Stepped {
		return dap.StoppedEventBody{Reason: "entry"}
	}
	return dap.StoppedEventBody{Reason: "step", Description: map[session.Reason]string{
		session.StartOfItem:   "This is the first step of the work-item.",
		session.EndOfItem:     "The work-item has finished.",
		session.StartOfLaunch: "There is no earlier stop.",
		session.EndOfLaunch:   "There is no later stop.",
	}[stop.Reason]}
}

func (s *server) exceptionInfo(context.Context, json.RawMessage) (any, error) {
	if s.threads.stop == nil || len(s.threads.stop.Findings) == 0 {
		return nil, errors.New("the work-item is not stopped at a finding")
	}
	var reports strings.Builder
	for _, hit := range s.threads.stop.Findings {
		reports.WriteString(s.report(hit.Finding))
	}
	f := s.threads.stop.Findings[0].Finding
	return dap.ExceptionInfoResponseBody{
		ExceptionId: string(f.Kind), Description: diag.CleanLine(f.Message), BreakMode: "always",
		Details: &dap.ExceptionDetails{StackTrace: reports.String()},
	}, nil
}

func (s *server) report(f diag.Finding) string {
	view := s.session.View()
	text := diag.Printer{Dims: view.DimsOf(f.Launch)}.Finding(f, "")
	if view.Program != nil && f.Launch != 0 {
		return fmt.Sprintf("In launch %d:\n%s", f.Launch, text)
	}
	return text
}

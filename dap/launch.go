package dap

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/alecthomas/kong"
	"github.com/google/go-dap"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/command"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session"
)

// editor is what the editor says of itself. The protocol counts from 1 unless told otherwise.
type editor struct {
	LinesStartAt1             *bool
	ColumnsStartAt1           *bool
	SupportsProgressReporting bool
	SupportsInvalidatedEvent  bool
}

// shift returns what to take from a number that counts from 1 to get the editor's.
func shift(startsAt1 *bool) int {
	if startsAt1 != nil && !*startsAt1 {
		return 1
	}
	return 0
}

// configuration is the editor's launch configuration.
type configuration struct {
	Program     string   // a .cl, .sim or .cldbg file
	Args        []string // launch flags
	Cwd         string
	StopOnEntry bool
}

func (s *server) initialize(_ context.Context, e editor) (any, error) {
	s.editor = e
	return dap.Capabilities{
		SupportsConfigurationDoneRequest:  true,
		SupportsFunctionBreakpoints:       true,
		SupportsConditionalBreakpoints:    true,
		SupportsHitConditionalBreakpoints: true,
		SupportsDataBreakpoints:           true,
		SupportsEvaluateForHovers:         true,
		SupportsStepBack:                  true,
		SupportsSetVariable:               true,
		SupportsSetExpression:             true,
		SupportsCompletionsRequest:        true,
		SupportsRestartRequest:            true,
		SupportsExceptionInfoRequest:      true,
	}, nil
}

func (s *server) launch(ctx context.Context, config configuration) (any, error) {
	switch {
	case s.session != nil:
		return nil, errors.New("a kernel has already been launched")
	case config.Program == "":
		return nil, errors.New(`the launch configuration needs a "program": a .cl source, a .sim launch or a saved .cldbg`)
	case config.Cwd != "":
		if err := os.Chdir(config.Cwd); err != nil {
			return nil, err
		}
	}
	var flags launch.Flags
	if _, err := kong.Must(&flags, kong.NoDefaultHelp(), kong.WithHyphenPrefixedParameters(true)).Parse(config.Args); err != nil {
		return nil, fmt.Errorf(`"args": %w`, err)
	}
	request, err := launch.Load(config.Program, flags)
	if err != nil {
		return nil, err
	}
	s.close()
	s.client = cl.Connect(cl.Config{Device: flags.Device, Remote: flags.Remote})
	opened, err := session.Open(ctx, s.client, request, pass.Options{Timeout: request.Timeout, Progress: s.showProgress})
	if err != nil {
		return nil, err
	}
	s.session, s.console, s.config = opened, command.New(opened), config
	s.console.Brief = true
	s.afterAnswer = func(context.Context) { s.event("initialized", nil) }
	return nil, nil
}

func (s *server) begin(context.Context, json.RawMessage) (any, error) {
	s.moveAfterAnswer(s.open)
	return nil, nil
}

func (s *server) restart(ctx context.Context, _ json.RawMessage) (any, error) {
	if _, err := s.session.Reload(ctx); err != nil {
		return nil, err
	}
	s.moveAfterAnswer(func(ctx context.Context) (*session.Stop, error) {
		if _, err := s.session.Start(ctx); err != nil { // forgets assignments
			return nil, err
		}
		return s.open(ctx)
	})
	return nil, nil
}

// open reports the findings and goes to the first stop. With no breakpoints, that is where "cldbg FILE" opens.
func (s *server) open(ctx context.Context) (*session.Stop, error) {
	findings, err := s.session.Survey(ctx)
	if err != nil {
		return nil, err
	}
	if l := s.session.View().Launch; l.Guessed() {
		s.say("console", "Assumed: "+l.AssumedFlags()+"\n")
	}
	for _, f := range findings {
		s.event("output", dap.OutputEventBody{
			Category: "stderr", Output: s.report(f), Source: s.source(f.Pos.File), Line: s.line(f.Pos), Column: s.column(f.Pos),
		})
	}
	if s.config.StopOnEntry {
		return s.session.Start(ctx)
	}
	for _, ids := range s.owned {
		if len(ids) > 0 {
			return s.session.Run(ctx)
		}
	}
	return s.session.Opening(ctx)
}

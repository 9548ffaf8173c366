package dap

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/alecthomas/kong"
	"github.com/google/go-dap"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/command"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session"
)

// configuration is the editor's launch configuration.
type configuration struct {
	Program     string   // a .cl, .sim or .cldbg file, or a folder that "cldbg record" wrote
	Command     []string // in its place, a host program with its arguments
	Args        []string // launch flags
	Cwd         string
	StopOnEntry bool
	NoDebug     bool // only report the findings
}

func (s *server) initialize(_ context.Context, c capabilities) (any, error) {
	s.capabilities = c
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
	if s.session != nil {
		return nil, errors.New("a kernel has already been launched")
	}
	return nil, s.load(ctx, config)
}

// restart starts afresh, with the configuration as it is now. The editor then sets its
// breakpoints again, at the lines that they have in the edited source.
func (s *server) restart(ctx context.Context, args struct{ Arguments *configuration }) (any, error) {
	return nil, s.load(ctx, *cmp.Or(args.Arguments, &s.config))
}

// load opens a launch in place of any earlier one, which stays if it fails.
func (s *server) load(ctx context.Context, config configuration) error {
	switch {
	case config.Program == "" && len(config.Command) == 0:
		return errors.New(`the launch configuration needs a "program": a .cl source, a .sim launch, a saved .cldbg or a recorded folder; or a host's "command"`)
	case config.Cwd != "":
		if err := os.Chdir(config.Cwd); err != nil {
			return err
		}
		config.Cwd = "" // a relative one must not be followed again by a restart
	}
	var opened *session.Session
	var release func(context.Context)
	var err error
	if config.isProgram() {
		opened, release, err = openProgram(ctx, &s.editor, s.loader, config)
	} else {
		opened, release, err = openLaunch(ctx, &s.editor, config)
	}
	if err != nil {
		return err
	}
	s.close(ctx)
	s.release, s.session, s.console, s.config = release, opened, command.New(opened), config
	s.console.Brief = true
	s.sources = &sourceMap{editor: &s.editor, session: opened, saved: filepath.Ext(config.Program) == ".cldbg"}
	s.threads.session, s.threads.sources, s.threads.stop = opened, s.sources, nil
	s.values = &variableView{session: opened, threads: &s.threads}
	s.breakpoints = &breakpointSet{session: opened, sources: s.sources, values: s.values, describe: s.describe, owned: map[string][]int{}}
	s.threads.listThreads()
	s.afterAnswer = func(context.Context) { s.event("initialized", nil) }
	return nil
}

func openLaunch(ctx context.Context, e *editor, config configuration) (*session.Session, func(context.Context), error) {
	var flags launch.Flags
	if _, err := kong.Must(&flags, kong.NoDefaultHelp(), kong.WithHyphenPrefixedParameters(true)).Parse(config.Args); err != nil {
		return nil, nil, fmt.Errorf(`"args": %w`, err)
	}
	request, err := launch.Load(config.Program, flags)
	if err != nil {
		return nil, nil, err
	}
	client := cl.Connect(cl.Config{Device: flags.Device, Remote: flags.Remote, KeepBinaries: true, Interactive: true})
	client, note := client.Reconnect(ctx, cl.Identity(request.Device()))
	if note != "" {
		e.say("console", "note: "+note+"\n")
	}
	opened, err := session.Open(ctx, client, request, pass.Options{Timeout: request.Timeout, Progress: e.showProgress})
	if err != nil {
		return nil, nil, errors.Join(err, client.Close())
	}
	return opened, client.Finish, nil
}

func (s *server) begin(context.Context, json.RawMessage) (any, error) {
	if s.config.NoDebug {
		s.afterAnswer = s.checkOnly
	} else {
		s.moveAfterAnswer(s.open)
	}
	return nil, nil
}

func (s *server) checkOnly(ctx context.Context) {
	if findings, err := s.reportFindings(ctx); err != nil {
		s.say("stderr", s.describe(err)+"\n")
	} else {
		s.say("console", diag.Count(len(findings), "finding")+".\n")
	}
	s.endProgress()
	s.event("terminated", nil)
}

// findingOutput is the body of an output event.
type findingOutput struct {
	Category string `json:"category"`
	Output   string `json:"output"`
	place
}

func (s *server) reportFindings(ctx context.Context) ([]diag.Finding, error) {
	findings, err := s.session.SurveyProgram(ctx)
	if err != nil {
		return nil, err
	}
	if l := s.session.View().Launch; l.Guessed() {
		s.say("console", "Assumed: "+l.AssumedFlags()+"\n")
	}
	for _, f := range findings {
		s.event("output", findingOutput{"stderr", s.report(f), s.sources.place(f.Pos)})
	}
	return findings, nil
}

// open reports the findings and goes to the first stop. With no breakpoints, that is where "cldbg FILE" opens.
func (s *server) open(ctx context.Context) (*session.Stop, error) {
	if _, err := s.reportFindings(ctx); err != nil {
		return nil, err
	}
	if s.config.StopOnEntry {
		return s.session.Start(ctx)
	}
	for _, ids := range s.breakpoints.owned {
		if len(ids) > 0 {
			return s.session.Run(ctx)
		}
	}
	return s.session.Opening(ctx)
}

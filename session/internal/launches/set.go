// Package launches opens the launches of a program as the debugger comes to them, and keeps only the latest few.
// It gathers their findings, and follows a value from one launch into those before it.
package launches

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// How many launches stay open, with their memory, and how many compiled sources are kept.
const (
	openKept   = 4
	buildsKept = 32
)

// Config says which program to debug.
type Config struct {
	History *history.Program

	// First, Last and Flags.Kernel select the launches that are checked and stopped in; a zero sets no limit.
	// The other Flags change those launches. Any launch that was saved can still be visited.
	First, Last uint64
	Flags       launch.Flags

	// Connect returns the device on which to replay a launch that the program made on another.
	Connect func(ctx context.Context, used launch.Device) *cl.Client
}

// Selects reports whether the user asked for a launch.
func (c Config) Selects(l *history.Launch) bool {
	return l.Selected && l.Number >= c.First && (c.Last == 0 || l.Number <= c.Last) && (c.Flags.Kernel == "" || l.Kernel == c.Flags.Kernel)
}

// Saved returns the selected launches that can be opened, in order. It is an error if there is none.
func (c Config) Saved() (numbers []uint64, err error) {
	for _, command := range c.History.Launches() {
		if l := command.Launch; c.Selects(l) && l.File != "" {
			numbers = append(numbers, l.Number)
		}
	}
	if len(numbers) == 0 {
		return nil, &diag.Error{
			Message: "none of the launches that were saved is selected",
			Hint:    "--launch counts the launches of all kernels, from 1; --kernel takes a kernel's whole name",
		}
	}
	return numbers, nil
}

// Request reads a launch.
func (c Config) Request(number uint64) (*launch.Request, error) {
	return c.History.Request(number, c.flagsOf(number))
}

func (c Config) flagsOf(number uint64) launch.Flags {
	if command := c.History.Launch(number); command != nil && c.Selects(command.Launch) {
		return c.Flags
	}
	return launch.Flags{Timeout: c.Flags.Timeout}
}

// Opened is a launch that is ready to run.
type Opened struct {
	Number uint64
	Client *cl.Client
	Run    *inspect.Run
}

// Code tells kernels apart. Launches with the same one have the same statements.
type Code struct {
	build  int
	kernel string
}

// Summary is what stays known of a launch once it has been opened.
type Summary struct {
	Code     Code
	Dims     int
	Surveyed bool
	Findings int
	Stops    bool // some work-item has a finding
}

type build struct {
	id      int
	client  *cl.Client
	options []string
	program *clc.Program
}

// A Set is a program's launches. It is for one goroutine at a time.
type Set struct {
	Config
	Numbers  []uint64 // as Saved gives them
	Findings Findings

	env       *inspect.Environment
	open      []Opened // latest used last
	builds    []build  // likewise
	lastBuild int
	summaries map[uint64]Summary
	failed    map[uint64]bool
}

// New returns the launches of a program, of which none is open yet.
func New(config Config, env *inspect.Environment) (*Set, error) {
	saved, err := config.Saved()
	if err != nil {
		return nil, err
	}
	return &Set{
		Config: config, Numbers: saved, Findings: Findings{host: hostFindings(config)},
		env: env, summaries: map[uint64]Summary{}, failed: map[uint64]bool{},
	}, nil
}

// Summaries returns the summary of each launch that has been opened. The caller must not change it.
func (s *Set) Summaries() map[uint64]Summary { return s.summaries }

// Open returns a launch, which may not have been surveyed.
func (s *Set) Open(ctx context.Context, number uint64) (Opened, error) {
	if i := slices.IndexFunc(s.open, func(o Opened) bool { return o.Number == number }); i >= 0 {
		opened := s.open[i]
		s.open = append(slices.Delete(s.open, i, i+1), opened)
		return opened, nil
	}
	s.open = slices.Delete(s.open, 0, max(len(s.open)-openKept+1, 0))
	request, err := s.Request(number)
	if err != nil {
		return Opened{}, err
	}
	client := s.Connect(ctx, request.Device())
	built, err := s.compile(ctx, client, request.Source)
	if err != nil {
		return Opened{}, err
	}
	device, err := client.Device(ctx)
	if err != nil {
		return Opened{}, err
	}
	l, err := request.Resolve(built.program, pass.Limits(device))
	if err != nil {
		return Opened{}, err
	}
	options := s.env.Options
	options.Progress = func(what string) { s.env.Options.Progress(fmt.Sprintf("launch %d: %s", number, what)) }
	runner, err := pass.New(client, built.program, l, options)
	if err != nil {
		return Opened{}, err
	}
	opened := Opened{number, client, inspect.NewRun(runner, nil, options.Progress)}
	opened.Run.Limits = &s.env.Limits
	s.open = append(s.open, opened)
	summary := s.summaries[number]
	summary.Code, summary.Dims = Code{built.id, l.Kernel.Name}, l.Dims
	s.summaries[number] = summary
	return opened, nil
}

// compile runs the front end once for all the launches of a build.
func (s *Set) compile(ctx context.Context, client *cl.Client, source launch.Source) (build, error) {
	differs := func(f *diag.File) bool {
		data, err := source.ReadFile(f.Name)
		return err != nil || string(data) != f.Text
	}
	for i, b := range s.builds {
		files := b.program.Unit.Files
		if b.client == client && slices.Equal(b.options, source.Options) && files[0].Name == source.Main.Name && !slices.ContainsFunc(files, differs) {
			s.builds = append(slices.Delete(s.builds, i, i+1), b)
			return b, nil
		}
	}
	program, err := pass.Compile(ctx, client, source)
	if err != nil {
		return build{}, err
	}
	s.lastBuild++
	b := build{s.lastBuild, client, source.Options, program}
	s.builds = append(slices.Delete(s.builds, 0, max(len(s.builds)-buildsKept+1, 0)), b)
	return b, nil
}

// Surveyed opens a launch and surveys it, which adds to the program's findings.
func (s *Set) Surveyed(ctx context.Context, number uint64) (Opened, error) {
	opened, err := s.Open(ctx, number)
	if err != nil {
		return opened, err
	}
	report, err := opened.Run.Surveyed(ctx)
	if err != nil {
		return opened, err
	}
	if opened.Run.Outdated() {
		opened.Run = opened.Run.Renewed()
		opened.Run.Limits = &s.env.Limits
		s.open[len(s.open)-1] = opened
	}
	summary := s.summaries[number]
	if !summary.Surveyed {
		summary.Surveyed, summary.Findings = true, len(report.Findings)
		summary.Stops = slices.ContainsFunc(report.Findings, func(f diag.Finding) bool { return len(f.Occurrences) > 0 })
		s.summaries[number] = summary
		s.Findings.add(number, s.Explain(number, opened.Run.Launch, report.Findings))
	}
	return opened, nil
}

// Explain completes a launch's findings from the history.
func (s *Set) Explain(number uint64, replayed *launch.Launch, findings []diag.Finding) []diag.Finding {
	explained := make([]diag.Finding, len(findings))
	for i, f := range findings {
		explained[i] = s.History.Launch(number).Launch.Explain(f, replayed)
	}
	return explained
}

// Check surveys a launch unless that has been done. One that cannot be surveyed becomes a finding,
// so that it does not keep the user from the others; its Summary then says that it is not Surveyed.
func (s *Set) Check(ctx context.Context, number uint64) (Summary, error) {
	if s.summaries[number].Surveyed || s.failed[number] || s.History.Launch(number).Launch.File == "" {
		return s.summaries[number], nil
	}
	_, err := s.Surveyed(ctx, number)
	if err != nil && ctx.Err() == nil && !errors.Is(err, context.Canceled) {
		s.failed[number] = true
		s.Findings.add(number, []diag.Finding{unchecked(s.History.Launch(number).Launch, err.Error())})
		err = nil
	}
	return s.summaries[number], err
}

// First opens the first selected launch that can be opened, or returns why the very first cannot.
func (s *Set) First(ctx context.Context) (Opened, error) {
	var failure error
	for _, number := range s.Numbers {
		opened, err := s.Open(ctx, number)
		if err == nil || inspect.IsDeviceFailure(err) {
			return opened, err
		}
		failure = cmp.Or(failure, err)
	}
	return Opened{}, failure
}

// FirstFaulty surveys the launches in order, and returns the first that has a finding or that one
// of the host's is about. It returns 0 if there is none.
func (s *Set) FirstFaulty(ctx context.Context) (uint64, error) {
	for i, number := range s.Numbers {
		summary, err := s.Check(ctx, number)
		if err != nil {
			return 0, err
		}
		if i == len(s.Numbers)-1 {
			s.Findings.Complete()
		}
		if summary.Stops || summary.Surveyed && s.Findings.hostIsAtFault {
			return number, nil
		}
	}
	return 0, nil
}

// Beyond returns the selected launches after one, or else before it, nearest first.
// Those that were not saved are among them, so that Check can say so.
func (s *Set) Beyond(number uint64, backward bool) (numbers []uint64) {
	for _, c := range s.History.Launches() {
		if l := c.Launch; s.Selects(l) && l.Number != number && backward == (l.Number < number) {
			numbers = append(numbers, l.Number)
		}
	}
	if backward {
		slices.Reverse(numbers)
	}
	return numbers
}

// Kernels calls try with one launch of each kernel, until it returns true or an error.
func (s *Set) Kernels(ctx context.Context, try func(*inspect.Run) (bool, error)) (bool, error) {
	// Launches of one name are mostly of one build, so the first of each name is opened before the others.
	var firsts, others []uint64
	named := map[string]bool{}
	for _, number := range s.Numbers {
		if kernel := s.History.Launch(number).Launch.Kernel; named[kernel] {
			others = append(others, number)
		} else {
			firsts, named[kernel] = append(firsts, number), true
		}
	}
	tried := map[Code]bool{}
	for _, number := range append(firsts, others...) {
		if summary, known := s.summaries[number]; known && tried[summary.Code] {
			continue
		}
		opened, err := s.Open(ctx, number)
		if inspect.IsDeviceFailure(err) {
			return false, err
		}
		if err != nil || tried[s.summaries[number].Code] {
			continue
		}
		tried[s.summaries[number].Code] = true
		if found, err := try(opened.Run); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

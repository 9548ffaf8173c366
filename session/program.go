package session

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session/internal/breaks"
	"github.com/cldbg/cldbg/session/internal/inspect"
	"github.com/cldbg/cldbg/session/internal/launches"
)

// ProgramConfig says which program to debug.
type ProgramConfig = launches.Config

// ErrNoProgram is the answer to a question about other launches, when only one is debugged.
var ErrNoProgram = errors.New(`there is only this launch; "cldbg -- PROGRAM" and "cldbg DIR" debug all those of a program`)

// Program is the part of a View that is about the program. It never changes.
type Program struct {
	History *history.Program
	Current uint64 // the cursor's launch

	opened map[uint64]launches.Summary
}

// Title names the cursor's launch, as in "launch 3 (blur)".
func (p *Program) Title() string { return p.History.Launch(p.Current).Title() }

// Findings returns how many findings a launch has, if it has been surveyed.
func (p *Program) Findings(launch uint64) (count int, surveyed bool) {
	return p.opened[launch].Findings, p.opened[launch].Surveyed
}

// OpenProgram is Open for all the launches of a program. It puts the cursor in the first that is selected.
func OpenProgram(ctx context.Context, config ProgramConfig, options pass.Options) (*Session, error) {
	s := newSession(nil, options)
	program, err := launches.New(config, s.env)
	if err != nil {
		return nil, err
	}
	first, err := program.First(ctx)
	if err != nil {
		return nil, err
	}
	return change(ctx, s, func() (*Session, error) {
		s.program = program
		s.enterRun(first, first.Run.Runner)
		return s, s.jump(ctx, 0, 0)
	})
}

// describeProgram completes a view with what lies beyond the cursor's launch.
func (s *Session) describeProgram(v *View) {
	v.Program = &Program{History: s.program.History, Current: s.launch, opened: maps.Clone(s.program.Summaries())}
	v.Findings, _ = s.findings()
	for _, b := range s.parked.All {
		v.Breakpoints = append(v.Breakpoints, b.DescribeParked())
	}
	slices.SortFunc(v.Breakpoints, func(a, b Breakpoint) int { return a.ID - b.ID })
}

// GotoLaunch moves to the first statement of a program's launch.
func (s *Session) GotoLaunch(ctx context.Context, number uint64) (*Stop, error) {
	return s.moving(ctx, func() (*Stop, error) {
		if s.program == nil {
			return nil, ErrNoProgram
		}
		if err := s.enterLaunch(ctx, number); err != nil {
			return nil, err
		}
		return s.land(ctx, 0, 0)
	})
}

// GotoMoment is Goto in whichever launch the moment is.
func (s *Session) GotoMoment(ctx context.Context, m Moment) (*Stop, error) {
	return s.moving(ctx, func() (*Stop, error) {
		if s.program != nil && m.Launch != 0 {
			if err := s.enterLaunch(ctx, m.Launch); err != nil {
				return nil, err
			}
		}
		if err := s.run.CheckItem(m.Item.Linear); err != nil {
			return nil, err
		}
		return s.land(ctx, m.Item.Linear, m.Step)
	})
}

// SurveyProgram is Survey for every selected launch. It returns each finding as its first launch has it.
// Other calls get their turn between two launches.
func (s *Session) SurveyProgram(ctx context.Context) ([]diag.Finding, error) {
	own, err := s.Survey(ctx)
	if err != nil || s.View().Program == nil {
		return own, err
	}
	saved, err := look(ctx, s, func() ([]uint64, error) { return s.program.Numbers, nil })
	for _, number := range saved {
		if _, surveyed := s.View().Program.Findings(number); !surveyed && err == nil {
			_, err = change(ctx, s, func() (launches.Summary, error) { return s.program.Check(ctx, number) })
		}
	}
	if err != nil {
		return nil, err
	}
	return change(ctx, s, func() ([]diag.Finding, error) {
		s.program.Findings.Complete()
		all, _ := s.findings()
		copy(all, s.program.Findings.All())
		return all, nil
	})
}

// enterFirstFaulty enters the program's first launch with a finding, if there is one.
func (s *Session) enterFirstFaulty(ctx context.Context) error {
	if s.program == nil {
		return nil
	}
	number, err := s.program.FirstFaulty(ctx)
	if number == 0 {
		return err
	}
	return s.enterAtStart(ctx, number)
}

// enterFirst enters the program's first selected launch that can be replayed.
func (s *Session) enterFirst(ctx context.Context) error {
	if s.program == nil {
		return nil
	}
	for _, number := range s.program.Numbers {
		summary, err := s.program.Check(ctx, number)
		if err != nil {
			return err
		}
		if summary.Surveyed {
			return s.enterAtStart(ctx, number)
		}
	}
	return nil
}

func (s *Session) enterAtStart(ctx context.Context, number uint64) error {
	if err := s.enterLaunch(ctx, number); err != nil {
		return err
	}
	return s.jump(ctx, 0, 0)
}

// enterFinding enters the first launch that has finding n, or with stay remains in one that has it too.
// It returns the finding's number within the launch, or 0 for one of the host's.
func (s *Session) enterFinding(ctx context.Context, n int, stay bool) (int, error) {
	all, numbers := s.findings()
	known := n >= 1 && n <= len(all)
	switch {
	case s.program == nil && known:
		return n, nil
	case s.program == nil:
		return 0, fmt.Errorf("no finding number %d; the launch has %s", n, diag.Count(len(all), "finding"))
	case !known:
		return 0, fmt.Errorf("no finding number %d; the program has %s", n, diag.Count(len(all), "finding"))
	}
	f := all[n-1]
	if first := s.program.Findings.All(); n <= len(first) && (!stay || !slices.Contains(numbers, n)) {
		f = first[n-1]
	}
	if s.program.History.Launch(f.Launch) == nil {
		return 0, nil
	}
	if summary, err := s.program.Check(ctx, f.Launch); err != nil || !summary.Surveyed {
		if err == nil {
			s.news.note("Launch %d cannot be replayed, so the cursor stays in launch %d.", f.Launch, s.launch)
		}
		return 0, err
	}
	if err := s.enterLaunch(ctx, f.Launch); err != nil {
		return 0, err
	}
	_, numbers = s.findings()
	return slices.Index(numbers, n) + 1, nil
}

// inOtherKernels calls try with a locator for each kernel of the program, until it returns true or an error.
func (s *Session) inOtherKernels(ctx context.Context, try func(breaks.Locator) (bool, error)) (bool, error) {
	if s.program == nil {
		return false, nil
	}
	return s.program.Kernels(ctx, func(r *inspect.Run) (bool, error) {
		return try(breaks.NewLocator(inspect.Evaluator{Position: s.cursor, Run: r, Env: s.env}))
	})
}

// breakElsewhere sets a breakpoint at a location that the cursor's kernel does not have, or returns missing.
func (s *Session) breakElsewhere(ctx context.Context, location, condition string, temporary bool, missing error) (b Breakpoint, err error) {
	pos, function, err := s.locator().Locate(location)
	located := err == nil
	if located && function == "" {
		location = fmt.Sprintf("%s:%d", pos.File.Name, pos.Line)
	}
	found, err := s.inOtherKernels(ctx, func(l breaks.Locator) (found bool, err error) {
		b, found, err = s.parked.AddAt(&s.breakpoints, l, location, condition, temporary)
		return found, err
	})
	if !found && err == nil {
		err = missing
		if s.program != nil && located {
			err = fmt.Errorf("%w, and no other launch reaches it", missing)
		}
	}
	return b, err
}

// followInputs goes on with a chain of a launch, or with 0 of the cursor's, where it ends at that launch's inputs.
func (s *Session) followInputs(ctx context.Context, launch uint64, chain []Link) ([]Link, error) {
	switch {
	case s.program == nil:
		return chain, nil
	case launch == 0 || launch == s.launch:
		return s.program.Follow(ctx, s.launch, s.run, chain)
	}
	return s.program.Follow(ctx, launch, nil, chain)
}

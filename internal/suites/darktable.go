package main

import (
	"fmt"
	"path/filepath"

	"github.com/cldbg/cldbg/internal/suites/programs"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session"
)

const (
	opensAndSteps = "opens with no launch flags and steps"
	surveyEnds    = "is checked to the end"
)

// darktableTests has one test for each kernel of each program that darktable builds.
func darktableTests(dir string) ([]test, error) {
	all, err := programs.Darktable(dir)
	if err != nil {
		return nil, err
	}
	var tests []test
	for _, p := range all {
		unit, err := p.Compile()
		if err != nil {
			return nil, err
		}
		for _, kernel := range unit.Kernels() {
			p.Flags.Kernel = kernel.Name
			tests = append(tests, test{
				name:     filepath.Base(p.Path) + "/" + kernel.Name,
				request:  fromFile(p.Path, p.Flags),
				measures: []string{opensAndSteps, surveyEnds},
				run:      runDarktable,
			})
		}
	}
	return tests, nil
}

func runDarktable(t *trial) error {
	s, err := t.openSession()
	if err != nil {
		return err
	}
	t.report(opensAndSteps, stepAround(t, s))
	_, err = s.Opening(t.ctx)
	t.report(surveyEnds, err)
	return nil
}

func (t *trial) openSession() (*session.Session, error) {
	request, err := t.request()
	if err != nil {
		return nil, err
	}
	return session.Open(t.ctx, t.client, request, pass.Options{Timeout: request.Timeout})
}

// stepAround steps into the kernel, looking at the variables, and then back to the start.
func stepAround(t *trial, s *session.Session) error {
	const steps = 100
	for range steps {
		if _, _, err := s.Variables(0); err != nil {
			return err
		}
		if _, err := s.Move(t.ctx, session.Step, session.Forward, 1); err != nil {
			return err
		}
		if s.View().Cursor.Ended {
			break
		}
	}
	reached := s.View().Cursor.Step
	if _, err := s.Move(t.ctx, session.Step, session.Backward, 1); err != nil {
		return err
	}
	if back := s.View().Cursor.Step; back >= reached {
		return fmt.Errorf("stepping reached step %d, and stepping back step %d", reached, back)
	}
	return nil
}

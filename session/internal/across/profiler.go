package across

import (
	"context"
	"errors"

	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/profile"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// Profiler counts one run, and keeps the answers. It needs no turn of the session.
type Profiler struct {
	run    *inspect.Run
	passes pass.Profiler

	turn    inspect.Turn
	profile *profile.Profile
	steps   *Field
}

// NewProfiler returns the profiler of a run that has been surveyed.
func NewProfiler(run *inspect.Run) (*Profiler, error) {
	passes, err := pass.NewProfiler(run.Runner, run.Report())
	if err != nil {
		return nil, err
	}
	return &Profiler{run: run, passes: passes, turn: make(inspect.Turn, 1)}, nil
}

// Serves reports whether p, which may be nil, is the profiler of a run.
func (p *Profiler) Serves(run *inspect.Run) bool { return p != nil && p.run == run }

// once returns what is kept, after computing it if that is nil.
func once[T any](ctx context.Context, turn inspect.Turn, kept **T, compute func() (*T, error)) (_ *T, err error) {
	if err := turn.Take(ctx); err != nil {
		return nil, err
	}
	defer turn.Release()
	if *kept == nil {
		*kept, err = compute()
	}
	return *kept, err
}

// Profile returns the counts of each line.
func (p *Profiler) Profile(ctx context.Context) (*profile.Profile, error) {
	return once(ctx, p.turn, &p.profile, func() (*profile.Profile, error) { return p.passes.Profile(ctx, profile.DefaultWarp) })
}

// Steps returns the number of steps of each work-item.
func (p *Profiler) Steps(ctx context.Context) (*Field, error) {
	return once(ctx, p.turn, &p.steps, func() (*Field, error) {
		sample, err := p.passes.Steps(ctx)
		if err != nil {
			return nil, err
		}
		return newField("steps", p.run.Launch, sample), nil
	})
}

// StepOf returns the step in which a visit's first work-item makes it.
func (p *Profiler) StepOf(ctx context.Context, v *profile.Visit) (uint64, error) {
	if v == nil {
		return 0, errors.New("no warp was seen there")
	}
	if err := p.run.CheckItem(v.Item); err != nil {
		return 0, err
	}
	return p.passes.StepOf(ctx, v)
}

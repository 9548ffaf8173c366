package session

import (
	"context"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/compare"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session/internal/explain"
)

// What Diff answers.
//
//nolint:revive // each type is described where it is made
type (
	Difference = explain.Difference
	DiffResult = explain.DiffResult
)

// Diff finds the first statement and work-item where two runs of a launch differ by more than a tolerance, and compares their outputs.
func Diff(ctx context.Context, a, b *pass.Runner, tolerance compare.Tolerance) (DiffResult, error) {
	return explain.Diff(ctx, a, b, tolerance)
}

// DiffVersions is Diff for another version of a kernel, which is given the same launch on the client's device.
func DiffVersions(ctx context.Context, old *pass.Runner, client *cl.Client, edited *launch.Request, options pass.Options, tolerance compare.Tolerance) (DiffResult, error) {
	program, err := pass.Compile(ctx, client, edited.Source)
	if err == nil {
		_, _, err = launch.OfVersion(old.Launch(), edited, program) // so that other parameters are refused before any run
	}
	if err != nil {
		return DiffResult{}, err
	}
	open := func(settled *launch.Launch) (*pass.Runner, []int, error) {
		l, args, err := launch.OfVersion(settled, edited, program)
		if err != nil {
			return nil, nil, err
		}
		runner, err := pass.New(client, program, l, options)
		return runner, args, err
	}
	return explain.DiffVersions(ctx, old, open, tolerance)
}

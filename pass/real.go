package pass

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
)

// A RealLaunch is a program's own run of a launch. If it agrees with the survey, no other build is needed.
type RealLaunch struct {
	// Outputs waits for it, and returns the arguments that it may have written, or nil if it does not end.
	Outputs func(context.Context) map[int][]byte

	// Departure is set by a survey if the outputs are wrong although no replay's are. That is a
	// miscompile only if nothing else wrote the launch's memory meanwhile, which the caller must know.
	Departure *diag.Finding
}

func (made *RealLaunch) verify(ctx context.Context, v *verifier, s *surveyed) (*surveyed, error) {
	const patience, slowdown = 10 * time.Second, 30
	r := v.runner
	limited, cancel := context.WithTimeout(ctx, min(patience+slowdown*s.elapsed, r.options.Timeout))
	defer cancel()
	got := made.Outputs(limited)
	for arg := range v.comparer.freedoms {
		if got[arg] == nil {
			return v.crossCheck(ctx, s)
		}
	}
	found, err := compareWith(ctx, v.comparer, s, got)
	if found == nil || err != nil {
		return s, err
	}
	if s, err = v.crossCheck(ctx, s); err != nil || !v.isSound(s) || !r.options.selects(diag.Miscompile) {
		return s, err
	}
	if found, err = compareWith(ctx, v.comparer, s, got); found == nil || err != nil || found.freedom != record.Exact {
		return s, err
	}
	f, err := v.miscompile(ctx, &departure{difference: found}, v.fragile)
	f.Message = fmt.Sprintf("%s is %s after the program's own launch, and should be %s", found.name, found.Got, found.Want)
	if err == nil && !r.Program.Unit.Allowances().Allows(diag.Miscompile, f.Pos) {
		made.Departure = &f
	}
	return s, err
}

// compareWith returns where some outputs differ from a survey's by more than a last digit, or nil. It prefers the buffer with the least freedom.
func compareWith(ctx context.Context, c *comparer, s *surveyed, got map[int][]byte) (*difference, error) {
	want, err := s.outputs(ctx, c)
	if err != nil {
		return nil, err
	}
	args := slices.Sorted(maps.Keys(c.freedoms))
	slices.SortStableFunc(args, func(a, b int) int { return int(c.freedoms[a]) - int(c.freedoms[b]) })
	for _, arg := range args {
		if want.digests[arg] == cl.Checksum(got[arg]) {
			continue
		}
		data, err := c.executor.read(ctx, want.job, arg)
		if err != nil {
			return nil, err
		}
		if d := firstDifference(want.job.launch.Args[arg], data, got[arg]); d != nil {
			d.arg, d.freedom = arg, c.freedoms[arg]
			return d, nil
		}
	}
	return nil, nil
}

package pass

import (
	"context"
	"errors"

	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/record"
)

// Use is what a launch does with one argument.
type Use struct {
	recorder.Use
	Varies bool // another run may write other bytes, as the order of atomics decides
}

// Footprint returns the bytes that a launch reads and writes, by argument.
func Footprint(ctx context.Context, r *Runner) (map[int]Use, error) {
	if !r.Table.SeesAllAccesses() {
		return nil, errors.New("some of the kernel's code has no probes")
	}
	var footprint recorder.Footprint
	job, err := r.rewrite(ctx, instrument.Plan{Recorder: footprint})
	if err != nil {
		return nil, err
	}
	brief := *job.program // most run once, for all the launches of a pattern
	brief.Brief, job.program = true, &brief
	r.options.Progress("finding the bytes that it uses")
	var found map[int]recorder.Use
	job.settings = record.Settings{Budget: firstBudget, GiveUp: true}
	for err == nil && found == nil {
		err = r.execute(ctx, &job, func(done finished) error {
			summary, err := job.program.Summarize(done.out)
			switch {
			case err != nil:
			case !summary.Dry:
				found, err = footprint.Uses(job.program, job.launch, done.bulk)
			case job.settings.Budget == maxBudget:
				err = ErrTimeout
			default:
				job.settings.Budget = nextBudget(job.settings.Budget, done.elapsed, r.options.Timeout)
			}
			return err
		})
	}
	uses, freedoms := map[int]Use{}, r.Table.Freedoms()
	for arg, use := range found {
		uses[arg] = Use{use, freedoms[arg] == record.Unrepeatable}
	}
	return uses, err
}

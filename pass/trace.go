package pass

import (
	"context"

	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/instrument/check"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/record"
)

// ErrDiverged means that a work-item's past differs from the run that a Position came from.
var ErrDiverged = record.ErrDiverged

// traceBudget is enough for most kernels, and keeps the history of an endless loop short enough to look through.
const traceBudget = 1 << 16

// Trace records one window of a work-item's history.
func (r *Runner) Trace(ctx context.Context, item uint64, from record.Position) (*record.Window, error) {
	window, _, err := r.trace(ctx, record.Settings{Item: item, From: from, Reach: max(r.Table.ReachWith(r.edits), r.known().reach)})
	return window, err
}

// TraceAll runs the Trace build over the whole launch, so that Output gives what it computes.
func (r *Runner) TraceAll(ctx context.Context) error {
	_, job, err := r.trace(ctx, record.Settings{Reach: record.WholeLaunch})
	r.keep(job)
	return err
}

func (r *Runner) trace(ctx context.Context, settings record.Settings) (window *record.Window, _ *run, err error) {
	known := r.known()
	job, err := r.rewrite(ctx, instrument.Plan{Recorder: recorder.Trace{}, Detail: known.detail()})
	if err != nil {
		return nil, nil, err
	}
	job.settings = settings
	job.settings.Budget = traceBudget
	hopeless := known.endless && !known.proven
	stuck := hopeless && known.failed.Has(settings.Item)
	// A work-item that runs alone is stopped by the end of its window.
	if settings.Reach == record.OwnItem && !stuck {
		job.settings.Budget = maxBudget
	}
	again, err := r.vouch(ctx, &job)
	if err != nil {
		return nil, nil, err
	}
	job.recipe.unoptimized = job.recipe.unoptimized || again
	for {
		err := r.execute(ctx, &job, func(done finished) (err error) {
			window, err = job.program.ReadWindow(job.settings, done.out, done.bulk, hopeless)
			return err
		})
		if err != nil {
			return nil, nil, err
		}
		if !window.Starved && (!window.Dry || stuck) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.traced = &job
			return window, &job, nil
		}
		r.options.Progress("recording a long history")
		job.settings.Budget = min(job.settings.Budget*16, maxBudget)
	}
}

// detail returns what other passes need to agree with the survey: to stop the loops that it proved endless, and on what is unset.
func (l learned) detail() (detail record.Suspects) {
	if l.endless {
		detail |= check.SuspectLoop
	}
	if l.undefined {
		detail |= check.SuspectResult
	}
	if l.bitwise {
		detail |= check.SuspectBits
	}
	return detail
}

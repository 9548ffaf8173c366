package pass

import (
	"context"
	"errors"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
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

// Skip records a short window of a work-item's history, from shortly before a place, without tracing what comes before.
// It has passed at most so many barriers by then, and a run is saved if that is exact. The error is record.ErrNoShortcut if only a Trace will do.
func (r *Runner) Skip(ctx context.Context, item uint64, place record.Place, barriers uint32) (cut *record.Shortcut, err error) {
	known := r.known()
	if !r.maySkip(known) {
		return nil, record.ErrNoShortcut
	}
	job, err := r.rewrite(ctx, instrument.Plan{Recorder: recorder.Skip{}, Detail: known.detail()})
	if err != nil {
		return nil, errors.Join(record.ErrNoShortcut, err)
	}
	job.settings = record.Settings{Item: item, Place: place, From: record.Position{Barriers: barriers}, Reach: r.Table.Reach(), Budget: maxBudget}
	if job.settings.Reach == record.OwnGroup {
		job.settings.Budget = budgetFor(place)
	}
	for guessed := true; ; {
		err := r.execute(ctx, &job, func(done finished) (err error) {
			cut, err = record.ReadShortcut(job.program.Legend, job.settings, done.out, done.bulk)
			return err
		})
		switch {
		case err != nil && ctx.Err() == nil: // a Trace may still work, or will say what is wrong
			return nil, errors.Join(record.ErrNoShortcut, err)
		case err != nil:
			return nil, err
		case cut.Window == nil && guessed && cut.From.Barriers < barriers: // more could mean that the place was missed
			job.settings.From.Barriers, guessed = cut.From.Barriers, false
		case cut.Window != nil && !cut.Dry && !cut.Starved:
			return cut, nil
		case cut.Window == nil || job.settings.Budget == maxBudget:
			return nil, record.ErrNoShortcut
		default:
			job.settings.Budget = min(job.settings.Budget*16, maxBudget)
		}
	}
}

// maySkip reports whether a work-item's state follows from the latest event about each thing, and is the same in every run.
func (r *Runner) maySkip(known learned) bool {
	if slices.ContainsFunc(r.Table.Points, isEnteredByCase) {
		return false
	}
	if len(r.edits) > 0 || known.endless || known.undefined || max(r.Table.Reach(), known.reach) == record.WholeLaunch {
		return false
	}
	if r.Table.HasBarriers() {
		return !r.Table.Facts.Calls(builtin.Atomic)
	}
	return r.Table.Reach() == record.OwnItem
}

// isEnteredByCase reports whether a point is a loop that a switch around it jumps into, past the start that a Skip counts from.
func isEnteredByCase(p *record.Point) bool {
	own := map[*ir.Case]bool{}
	return p.Kind == record.LoopPoint && ir.Has(p.Node, func(n ir.Node) bool {
		if inner, ok := n.(*ir.Switch); ok {
			for _, c := range inner.Cases {
				own[c] = true
			}
		}
		c, ok := n.(*ir.Case)
		return ok && !own[c]
	})
}

// budgetFor guesses what a group needs to get past a place. It runs on after its window is full, so the budget is what stops it.
func budgetFor(place record.Place) int64 {
	budget := int64(2 * traceBudget)
	for _, component := range place {
		budget += int64(component)
	}
	return budget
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

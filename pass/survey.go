package pass

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument"
)

const (
	firstBudget = 1 << 24
	maxBudget   = 1 << 60
	maxGrowth   = 64
	// After a pass this long that still runs dry, it is worth a build to try to prove the loop endless.
	patience = 200 * time.Millisecond
)

// Report is the result of a survey.
type Report struct {
	Findings []diag.Finding
	Failed   ItemSet // the work-items with any finding

	job *run // that found them
}

// surveyed is one run of a survey.
type surveyed struct {
	*instrument.Summary
	job     *run
	elapsed time.Duration
	failed  ItemSet
}

// Survey checks every work-item. A quick build settles a correct kernel in one
// run; anything that it suspects is then looked into by a detailed one.
func (r *Runner) Survey(ctx context.Context) (*Report, error) {
	var detail instrument.Suspects
	var blamed *surveyed // names the loops that ran dry, in case more time does not end them
	budget, limit := max(r.known().budget, firstBudget), r.options.Timeout
	for {
		s, err := r.surveyOnce(ctx, detail, budget)
		if errors.Is(err, ErrTimeout) && r.checks(diag.EndlessLoop) {
			return r.blame(ctx, blamed, detail, err)
		}
		if err != nil {
			return nil, err
		}
		if r.grow(s.Wanted) {
			blamed = nil
			continue
		}
		wanted := detail | s.Suspects&^instrument.SuspectSmall
		switch {
		case wanted != detail:
			detail = wanted
		case !s.Dry:
			return r.report(ctx, s)
		case blamed == nil && detail&instrument.SuspectLoop == 0:
			if brief := min(patience, limit/8); s.elapsed < brief && budget < maxBudget {
				budget = nextBudget(budget, s.elapsed, 2*brief)
			} else {
				detail |= instrument.SuspectLoop
			}
		case budget == maxBudget:
			return r.blame(ctx, cmp.Or(blamed, s), detail, ErrTimeout)
		default:
			if detail != 0 {
				blamed = s
			}
			// Proofs slow a loop down, so they stay only if they stopped one.
			detail = detail&^instrument.SuspectLoop | s.Suspects&instrument.SuspectLoop
			budget = nextBudget(budget, s.elapsed, limit*5/4)
		}
	}
}

// blame reports the loops that were still running when a pass timed out. If none is long, the launch is just too large.
func (r *Runner) blame(ctx context.Context, s *surveyed, detail instrument.Suspects, timeout error) (*Report, error) {
	if s == nil {
		var err error
		if s, err = r.surveyOnce(ctx, detail|instrument.SuspectLoop, traceBudget); err != nil {
			return nil, err
		}
	}
	if !s.Has(diag.EndlessLoop) {
		return nil, timeout
	}
	return r.report(ctx, s)
}

func (r *Runner) checks(kind diag.Kind) bool {
	return r.options.Checks == nil || slices.Contains(r.options.Checks, kind)
}

// nextBudget returns a larger budget, aimed at a run of the given length.
func nextBudget(budget int64, elapsed, aim time.Duration) int64 {
	return int64(min(float64(budget)*min(max(float64(aim)/float64(elapsed), 2), maxGrowth), maxBudget))
}

func (r *Runner) surveyOnce(ctx context.Context, detail instrument.Suspects, budget int64) (*surveyed, error) {
	job, err := r.rewrite(ctx, instrument.Plan{Pass: instrument.Survey, Detail: detail})
	if err != nil {
		return nil, err
	}
	job.settings = instrument.Settings{Budget: budget, GiveUp: true}
	switch items := diag.Count(job.launch.Items(), "work-item"); {
	case budget > firstBudget:
		r.options.Progress(fmt.Sprintf("waiting up to %s for a long loop", r.options.Timeout))
	case detail != 0:
		r.options.Progress("locating faults in " + items)
	default:
		r.options.Progress("checking " + items)
	}
	s := &surveyed{job: &job}
	err = r.execute(ctx, &job, func(done finished) (err error) {
		s.elapsed = done.elapsed
		if s.Summary, err = job.program.Summarize(done.out); err == nil && detail != 0 {
			s.failed, err = readItems(done.items, job.launch.Items())
		}
		return err
	})
	// Tagged NaNs are not what the kernel computes.
	if err == nil && detail&instrument.SuspectNaN == 0 {
		r.keep(&job)
	}
	return s, err
}

// grow gives assumed arguments the room that they were found to need, and reports whether any changed.
func (r *Runner) grow(wanted map[int]uint64) (grew bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, arg := range slices.Sorted(maps.Keys(wanted)) {
		if larger, ok := r.launch.Grow(arg, wanted[arg]); ok {
			r.launch, grew = larger, true
		}
	}
	return grew
}

func (r *Runner) report(ctx context.Context, s *surveyed) (*Report, error) {
	if err := r.explain(ctx, *s.job, s.Summary); err != nil {
		return nil, err
	}
	findings := s.Findings()
	if len(findings) > 0 {
		r.bench.client.Hurry() // the kernel will be edited before its binaries could repay the wait
	}
	for i, f := range findings {
		if f.Kind == diag.EndlessLoop && s.Dry {
			findings[i].Message += fmt.Sprintf(" (--timeout is %s; later work-items were not checked)", r.options.Timeout)
		}
	}
	endless := s.Dry || s.Has(diag.EndlessLoop)
	r.mu.Lock()
	r.learned = learned{budget: s.job.settings.Budget, reach: s.Reach(), endless: endless, proven: endless && !s.Dry, failed: s.failed}
	r.learned.bitwise = s.Suspects&instrument.SuspectBits != 0
	r.mu.Unlock()
	return &Report{Findings: findings, Failed: s.failed, job: s.job}, nil
}

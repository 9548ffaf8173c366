package pass

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/instrument/check"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/record"
)

const (
	firstBudget = 1 << 24
	maxBudget   = 1 << 60
	maxGrowth   = 64

	watchedBudget    = 1 << 18         // the first, where a watchdog ends long launches
	shortestWatchdog = 2 * time.Second // that of Windows
	// After a pass this long that still runs dry, it is worth a build to try to prove the loop endless.
	patience = 200 * time.Millisecond
)

// surveyed is one run of a survey.
type surveyed struct {
	*record.Summary
	job     *run
	elapsed time.Duration
	failed  ItemSet
	longest time.Duration // of the launches that it was split into

	timedOut bool
	findings []diag.Finding
	untagged *run // the latest run of the same build in which NaNs were left as they are
	digests  *outputs
}

func (s *surveyed) add(f diag.Finding) { s.findings = append(s.findings, f) }

func (s *surveyed) isUnoptimized() bool {
	return s.job.recipe.unoptimized || s.job.program.Unoptimized
}

// isRepeatable reports whether the checks have ruled out all that would let two runs with probes give different outputs.
func (s *surveyed) isRepeatable() bool {
	unsettles := func(f diag.Finding) bool {
		return !slices.Contains([]diag.Kind{diag.Assert, diag.OutOfBounds, diag.Misaligned, diag.AccessMode, diag.DivisionByZero, diag.NaN, diag.Overflow, diag.Shift, diag.Miscompile}, f.Kind)
	}
	checked := s.job.plan.Checks == nil || !slices.ContainsFunc(repeatability, func(kind diag.Kind) bool { return !slices.Contains(s.job.plan.Checks, kind) })
	return checked && !s.Dry && !s.Has(diag.DataRace) && s.job.plan.Detail&check.SuspectOrder == 0 && !slices.ContainsFunc(s.findings, unsettles)
}

// outputs sums up what the survey left.
func (s *surveyed) outputs(ctx context.Context, c *comparer) (outputs, error) {
	if s.digests == nil {
		o, err := c.outputsOf(ctx, s.untagged)
		if err != nil {
			return o, err
		}
		s.digests = &o
	}
	return *s.digests, nil
}

// A surveyor runs surveys of one launch.
type surveyor struct {
	*executor
	budget int64 // that an earlier survey needed
}

// firstDetail returns what a launch's first survey looks into. Where it can describe faults for nothing, that saves a build.
func firstDetail(x *executor, d device.Profile) record.Suspects {
	if x.shape == nil && lower.DescribesCheaply(x.Table, x.Launch(), d) {
		return record.SuspectFault
	}
	return 0
}

// investigate runs a survey until its answer is complete. A quick build settles a correct
// kernel in one run; anything that it suspects is then looked into by a detailed one.
func (v surveyor) investigate(ctx context.Context, how recipe, detail record.Suspects) (*surveyed, error) {
	s, err := v.narrowDown(ctx, how, detail)
	if err == nil {
		err = v.explain(ctx, *s.job, s.Summary)
	}
	if err == nil && s.Suspects&check.SuspectResult != 0 {
		err = v.followResults(ctx, s)
	}
	if err != nil {
		return nil, err
	}
	s.findings = findings.Of(s.Summary)
	s.untagged = s.job
	if s.job.plan.Detail&check.SuspectNaN != 0 {
		untagged, err := v.rewrite(ctx, instrument.Plan{Recorder: recorder.Survey{}})
		untagged.recipe, untagged.settings = how, s.job.settings
		s.untagged = &untagged
		return s, err
	}
	return s, nil
}

func (v surveyor) narrowDown(ctx context.Context, how recipe, detail record.Suspects) (*surveyed, error) {
	d, err := v.resources.client.Device(ctx)
	if err != nil {
		return nil, err
	}
	watchdog := v.options.watchdogOf(d)
	var blamed *surveyed // names the loops that ran dry, in case more time does not end them
	budget, limit := max(v.budget, firstBudget), v.options.Timeout
	if watchdog != 0 {
		budget = max(v.budget, watchedBudget)
	}
	for {
		s, err := v.surveyOnce(ctx, how, detail, budget)
		if errors.Is(err, ErrTimeout) && v.options.selects(diag.EndlessLoop) {
			return v.blame(ctx, how, blamed, detail, err)
		}
		if err != nil {
			return nil, err
		}
		if v.grow(s.Wanted) {
			blamed = nil
			continue
		}
		wanted := detail | s.Suspects&^(check.SuspectSmall|check.SuspectResult|record.SuspectAltered)
		switch {
		case wanted != detail:
			detail = wanted
		case !s.Dry:
			return s, nil
		case watchdog != 0 && s.longest > watchdog/4 && detail&check.SuspectLoop != 0:
			return s, nil
		case blamed == nil && detail&check.SuspectLoop == 0:
			if brief := min(patience, limit/8); s.elapsed < brief && (watchdog == 0 || s.longest < watchdog/8) && budget < maxBudget {
				budget = min(nextBudget(budget, s.elapsed, 2*brief), s.watchedLimit(watchdog))
			} else {
				detail |= check.SuspectLoop
			}
		case budget == maxBudget:
			return v.blame(ctx, how, cmp.Or(blamed, s), detail, ErrTimeout)
		default:
			if detail != 0 {
				blamed = s
			}
			// Proofs slow a loop down, so they stay only if they stopped one.
			if watchdog == 0 {
				detail = detail&^check.SuspectLoop | s.Suspects&check.SuspectLoop
			}
			budget = min(nextBudget(budget, s.elapsed, limit*5/4), s.watchedLimit(watchdog))
		}
	}
}

// blame reports the loops that were still running when a pass timed out. If none is long, the launch is just too large.
func (v surveyor) blame(ctx context.Context, how recipe, s *surveyed, detail record.Suspects, timeout error) (*surveyed, error) {
	if s == nil {
		var err error
		if s, err = v.surveyOnce(ctx, how, detail|check.SuspectLoop, traceBudget); err != nil {
			return nil, err
		}
	}
	if !s.Has(diag.EndlessLoop) {
		return nil, timeout
	}
	s.timedOut = true
	return s, nil
}

// watchedLimit returns the largest budget with which a launch should still take only half of a watchdog's time.
func (s *surveyed) watchedLimit(watchdog time.Duration) int64 {
	if watchdog == 0 {
		return maxBudget
	}
	return nextBudget(s.job.settings.Budget, s.longest, watchdog/2)
}

// nextBudget returns a larger budget, aimed at a run of the given length.
func nextBudget(budget int64, elapsed, aim time.Duration) int64 {
	return int64(min(float64(budget)*min(max(float64(aim)/float64(elapsed), 2), maxGrowth), maxBudget))
}

func (v surveyor) surveyOnce(ctx context.Context, how recipe, detail record.Suspects, budget int64) (*surveyed, error) {
	job, err := v.rewrite(ctx, instrument.Plan{Recorder: recorder.Survey{}, Detail: detail})
	if err != nil {
		return nil, err
	}
	job.recipe, job.settings = how, record.Settings{Budget: budget, GiveUp: true}
	switch items := diag.Count(job.launch.Items(), "work-item"); {
	case budget > firstBudget:
		v.options.Progress(fmt.Sprintf("waiting up to %s for a long loop", v.options.Timeout))
	case detail != 0 && detail != firstDetail(v.executor, job.plan.Device):
		v.options.Progress("locating faults in " + items)
	default:
		v.options.Progress("checking " + items)
	}
	s := &surveyed{job: &job}
	err = v.execute(ctx, &job, func(done finished) (err error) {
		s.elapsed, s.longest = done.elapsed, max(done.Longest, time.Microsecond)
		if s.Summary, err = job.program.Summarize(done.out); err == nil && detail != 0 {
			s.failed, err = readItems(done.items, job.launch.Items())
		}
		return err
	})
	return s, err
}

// explain repeats the job that gave a summary, to find the other access of its races.
func (v surveyor) explain(ctx context.Context, job run, s *record.Summary) error {
	job.settings.Explain = s
	for s.Unexplained() {
		v.options.Progress("finding the other side of each race")
		if err := v.execute(ctx, &job, func(done finished) error { return s.Inquiry.Read(done.out) }); err != nil {
			return err
		}
	}
	return nil
}

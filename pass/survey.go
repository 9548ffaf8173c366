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

	watchedBudget    = 1 << 18         // the first, where a watchdog ends long launches
	shortestWatchdog = 2 * time.Second // that of Windows
	// After a pass this long that still runs dry, it is worth a build to try to prove the loop endless.
	patience = 200 * time.Millisecond
)

// Report is the result of a survey.
type Report struct {
	Findings []diag.Finding
	Failed   ItemSet // the work-items with any finding

	Unoptimized bool // the optimiser is not to be trusted with this kernel, so earlier answers may be wrong

	job *run // that found them
}

// surveyed is one run of a survey.
type surveyed struct {
	*instrument.Summary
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
		return !slices.Contains([]diag.Kind{diag.Assert, diag.OutOfBounds, diag.Misaligned, diag.AccessMode, diag.DivisionByZero, diag.NaN, diag.Miscompile}, f.Kind)
	}
	checked := s.job.plan.Checks == nil || !slices.ContainsFunc(repeatability, func(kind diag.Kind) bool { return !slices.Contains(s.job.plan.Checks, kind) })
	return checked && !s.Dry && !s.HasRaces() && s.job.plan.Detail&instrument.SuspectOrder == 0 && !slices.ContainsFunc(s.findings, unsettles)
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

// Survey checks every work-item, and verifies the verdict.
func (r *Runner) Survey(ctx context.Context) (*Report, error) {
	r.mu.Lock()
	how := r.recipe
	r.mu.Unlock()
	s, err := r.investigate(ctx, how, 0)
	if breaksDown(err) && !errors.Is(err, ErrTimeout) && !how.unoptimized {
		// Probes guard every access, so a crash is the driver's doing.
		if second, failure := r.investigate(ctx, recipe{unoptimized: true}, 0); failure == nil {
			r.distrustOptimizer()
			s, err = second, nil
		}
	}
	if err != nil {
		return nil, err
	}
	r.learn(s, nil)
	v := &verifier{runner: r, comparer: newComparer(r), fragile: r.Table.MayHaveBarriers() && s.job.plan.Device.Miscompiles()}
	if s, err = v.verify(ctx, s); err != nil {
		return nil, err
	}
	var base *baseline
	if s.isRepeatable() && len(v.comparer.freedoms) > 0 {
		base = &baseline{survey: s, comparer: v.comparer, fragile: v.fragile, vouched: map[*instrument.Program]bool{}}
	}
	r.learn(s, base)
	return r.report(ctx, s)
}

// investigate runs a survey until its answer is complete. A quick build settles a correct
// kernel in one run; anything that it suspects is then looked into by a detailed one.
func (r *Runner) investigate(ctx context.Context, how recipe, detail instrument.Suspects) (*surveyed, error) {
	s, err := r.narrowDown(ctx, how, detail)
	if err == nil {
		err = r.explain(ctx, *s.job, s.Summary)
	}
	if err != nil {
		return nil, err
	}
	s.findings = s.Findings()
	if s.untagged = s.job; s.job.plan.Detail&instrument.SuspectNaN != 0 {
		untagged, err := r.rewrite(ctx, instrument.Plan{Pass: instrument.Survey})
		untagged.recipe, untagged.settings = how, s.job.settings
		s.untagged = &untagged
		return s, err
	}
	return s, nil
}

func (r *Runner) narrowDown(ctx context.Context, how recipe, detail instrument.Suspects) (*surveyed, error) {
	watchdog, err := r.watchdog(ctx)
	if err != nil {
		return nil, err
	}
	var blamed *surveyed // names the loops that ran dry, in case more time does not end them
	budget, limit := max(r.known().budget, firstBudget), r.options.Timeout
	if watchdog != 0 {
		budget = max(r.known().budget, watchedBudget)
	}
	for {
		s, err := r.surveyOnce(ctx, how, detail, budget)
		if errors.Is(err, ErrTimeout) && r.options.selects(diag.EndlessLoop) {
			return r.blame(ctx, how, blamed, detail, err)
		}
		if err != nil {
			return nil, err
		}
		if r.grow(s.Wanted) {
			blamed = nil
			continue
		}
		wanted := detail | s.Suspects&^(instrument.SuspectSmall|instrument.SuspectAltered)
		switch {
		case wanted != detail:
			detail = wanted
		case !s.Dry:
			return s, nil
		case watchdog != 0 && s.longest > watchdog/4 && detail&instrument.SuspectLoop != 0:
			return s, nil
		case blamed == nil && detail&instrument.SuspectLoop == 0:
			if brief := min(patience, limit/8); s.elapsed < brief && (watchdog == 0 || s.longest < watchdog/8) && budget < maxBudget {
				budget = min(nextBudget(budget, s.elapsed, 2*brief), s.watchedLimit(watchdog))
			} else {
				detail |= instrument.SuspectLoop
			}
		case budget == maxBudget:
			return r.blame(ctx, how, cmp.Or(blamed, s), detail, ErrTimeout)
		default:
			if detail != 0 {
				blamed = s
			}
			// Proofs slow a loop down, so they stay only if they stopped one.
			if watchdog == 0 {
				detail = detail&^instrument.SuspectLoop | s.Suspects&instrument.SuspectLoop
			}
			budget = min(nextBudget(budget, s.elapsed, limit*5/4), s.watchedLimit(watchdog))
		}
	}
}

// blame reports the loops that were still running when a pass timed out. If none is long, the launch is just too large.
func (r *Runner) blame(ctx context.Context, how recipe, s *surveyed, detail instrument.Suspects, timeout error) (*surveyed, error) {
	if s == nil {
		var err error
		if s, err = r.surveyOnce(ctx, how, detail|instrument.SuspectLoop, traceBudget); err != nil {
			return nil, err
		}
	}
	if !s.Has(diag.EndlessLoop) {
		return nil, timeout
	}
	s.timedOut = true
	return s, nil
}

// watchdog returns how long the device lets one launch run, or 0 for any time.
func (r *Runner) watchdog(ctx context.Context) (time.Duration, error) {
	device, err := r.bench.client.Device(ctx)
	if device.Watchdog {
		return cmp.Or(r.options.watchdog, shortestWatchdog), err
	}
	return r.options.watchdog, err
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

func (r *Runner) surveyOnce(ctx context.Context, how recipe, detail instrument.Suspects, budget int64) (*surveyed, error) {
	job, err := r.rewrite(ctx, instrument.Plan{Pass: instrument.Survey, Detail: detail})
	if err != nil {
		return nil, err
	}
	job.recipe, job.settings = how, instrument.Settings{Budget: budget, GiveUp: true}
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
		s.elapsed, s.longest = done.elapsed, max(done.Longest, time.Microsecond)
		if s.Summary, err = job.program.Summarize(done.out); err == nil && detail != 0 {
			s.failed, err = readItems(done.items, job.launch.Items())
		}
		return err
	})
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

// learn keeps what other passes need to know of a survey.
func (r *Runner) learn(s *surveyed, base *baseline) {
	endless := s.Dry || s.Has(diag.EndlessLoop)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.result = s.untagged
	r.learned = learned{
		budget: s.job.settings.Budget, reach: s.Reach(), endless: endless, proven: endless && !s.Dry,
		bitwise: s.Suspects&instrument.SuspectBits != 0, failed: s.failed, baseline: base,
	}
}

const meetsWatchdog = "would soon meet the watchdog of a GPU that may drive a display"

func (r *Runner) report(ctx context.Context, s *surveyed) (*Report, error) {
	findings := slices.DeleteFunc(slices.Clone(s.findings), func(f diag.Finding) bool { return !r.options.selects(f.Kind) })
	if len(findings) > 0 {
		r.bench.client.Hurry() // the kernel will be edited before its binaries could repay the wait
	}
	for i, f := range findings {
		switch {
		case f.Kind != diag.EndlessLoop || !s.Dry:
		case s.timedOut:
			findings[i].Message += fmt.Sprintf(" (--timeout is %s; later work-items were not checked)", r.options.Timeout)
		default:
			findings[i].Kind, findings[i].Severity = diag.Unchecked, diag.SeverityWarning
			findings[i].Message = "not checked: the rest of the launch: this loop " + meetsWatchdog
		}
	}
	if s.Dry && !s.timedOut && !s.Has(diag.EndlessLoop) {
		findings = append(findings, r.Table.Unchecked("the rest of the launch: a loop "+meetsWatchdog))
	}
	if err := r.vouchForTrace(ctx); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return &Report{Findings: findings, Failed: s.failed, Unoptimized: r.recipe.unoptimized, job: s.job}, nil
}

package pass

import (
	"context"
	"sync"
	"time"

	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/instrument/recorder"
	"github.com/cldbg/cldbg/record"
)

// A baseline is a survey whose outputs every other build with probes must repeat, since the optimiser may get any one of them wrong.
type baseline struct {
	survey   *surveyed
	comparer *comparer
	fragile  bool

	mu      sync.Mutex
	vouched map[*instrument.Program]bool
}

// wholeTraceTime is the longest survey after which a Trace is compared over the whole launch, and not over one group.
const wholeTraceTime = 5 * time.Millisecond

// vouch compares the build of a Trace or a Query with the survey's, once. If they differ by more than
// rounding, it switches the optimiser off, and reports that the job must be made and run again.
func (r *Runner) vouch(ctx context.Context, job *run) (again bool, err error) {
	b := r.known().baseline
	if b == nil || job.recipe.unoptimized || job.launch != b.survey.job.launch {
		return false, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.vouched[job.program] {
		return false, nil
	}
	agrees, err := b.agrees(ctx, job)
	if err != nil && !breaksDown(err) {
		return false, err
	}
	b.vouched[job.program] = agrees
	if !agrees {
		r.distrustOptimizer()
	}
	return !agrees, nil
}

func (b *baseline) agrees(ctx context.Context, job *run) (bool, error) {
	want, got := b.survey.untagged, job
	if job.plan.Recorder == (recorder.Trace{}) {
		silent := *job
		silent.settings.From, silent.settings.Budget, silent.settings.Reach = record.Beyond, maxBudget, record.WholeLaunch
		got = &silent
		if b.survey.elapsed > wholeTraceTime && job.settings.Reach != record.WholeLaunch {
			group := *want
			group.settings.OneGroup, group.settings.Item = true, job.settings.Item
			want, silent.settings.Reach = &group, record.OwnGroup
		}
	}
	found, err := b.compare(ctx, want, got)
	if found != nil && found.freedom != record.Exact {
		found, err = b.comparer.compareJobs(ctx, want.strictly(), got.strictly())
	}
	return err == nil && (found == nil || found.freedom == record.Approximated && !b.fragile), err
}

func (b *baseline) compare(ctx context.Context, want, got *run) (*difference, error) {
	if want != b.survey.untagged {
		return b.comparer.compareJobs(ctx, want, got)
	}
	computed, err := b.comparer.outputsOf(ctx, got)
	if err != nil {
		return nil, err
	}
	surveyed, err := b.survey.outputs(ctx, b.comparer)
	if err != nil {
		return nil, err
	}
	return b.comparer.compare(ctx, surveyed, computed)
}

// vouchForTrace looks at the Trace that was shown before there was a survey to compare it with.
func (r *Runner) vouchForTrace(ctx context.Context) error {
	r.mu.Lock()
	job := r.traced
	r.mu.Unlock()
	if job == nil {
		return nil
	}
	_, err := r.vouch(ctx, job)
	return err
}

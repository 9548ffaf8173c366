package pass

import (
	"context"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/instrument/check"
	"github.com/cldbg/cldbg/record"
)

// Report is the result of a survey.
type Report struct {
	Findings []diag.Finding // those of the run, then those of lint
	Failed   ItemSet        // the work-items with any finding

	Mismatches []*Mismatch
	Reached    map[*record.Point]bool // as in record.Summary; nil if the launch was cut short

	Unoptimized bool // the optimiser is not to be trusted with this kernel, so earlier answers may be wrong
	Undefined   bool // bad results of arithmetic were used, which earlier traces do not show

	job *run // that found them
}

// Survey checks every work-item, and verifies the verdict.
func (r *Runner) Survey(ctx context.Context) (*Report, error) {
	profile, err := r.resources.profile(ctx)
	if err != nil {
		return nil, err
	}
	s, err := r.surveyor().investigate(ctx, r.trustedRecipe(), firstDetail(r.executor, profile))
	if err != nil {
		return nil, err
	}
	r.learn(s, nil)
	v := &verifier{runner: r, comparer: newComparer(r.executor), fragile: r.Table.MayHaveBarriers() && s.job.plan.Device.Miscompiles()}
	if s, err = v.verify(ctx, s); err != nil {
		return nil, err
	}
	var base *baseline
	if s.isRepeatable() && len(v.comparer.freedoms) > 0 {
		base = &baseline{survey: s, comparer: v.comparer, fragile: v.fragile, vouched: map[*instrument.Program]bool{}}
	}
	r.learn(s, base)
	report, err := r.report(ctx, s)
	if err != nil {
		return nil, err
	}
	return report, referee{r, report}.judge(ctx, !r.known().endless)
}

// learn keeps what other passes need to know of a survey.
func (r *Runner) learn(s *surveyed, base *baseline) {
	endless := s.Dry || s.Has(diag.EndlessLoop)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.result = s.untagged
	r.learned = learned{
		budget: s.job.settings.Budget, reach: s.Reach, endless: endless, proven: endless && !s.Dry,
		bitwise: s.Suspects&check.SuspectBits != 0, undefined: s.usesBadResults(), failed: s.failed, baseline: base,
	}
}

const meetsWatchdog = "would soon meet the watchdog of a GPU that may drive a display"

func (r *Runner) report(ctx context.Context, s *surveyed) (*Report, error) {
	list := slices.DeleteFunc(slices.Clone(s.findings), func(f diag.Finding) bool { return !r.options.selects(f.Kind) })
	if len(list) > 0 {
		r.resources.client.Hurry() // the kernel will be edited before its binaries could repay the wait
	}
	for i, f := range list {
		switch {
		case f.Kind != diag.EndlessLoop || !s.Dry:
		case s.timedOut:
			list[i].Message += fmt.Sprintf(" (--timeout is %s; later work-items were not checked)", r.options.Timeout)
		default:
			list[i].Kind, list[i].Severity = diag.Unchecked, diag.SeverityWarning
			list[i].Message = "not checked: the rest of the launch: this loop " + meetsWatchdog
		}
	}
	if s.Dry && !s.timedOut && !s.Has(diag.EndlessLoop) {
		list = append(list, findings.Unchecked(r.Table, "the rest of the launch: a loop "+meetsWatchdog))
	}
	for _, f := range r.lints() {
		if r.options.selects(f.Kind) {
			list = append(list, f)
		}
	}
	if err := r.vouchForTrace(ctx); err != nil {
		return nil, err
	}
	report := &Report{Findings: list, Failed: s.failed, Unoptimized: r.trustedRecipe().unoptimized, Undefined: s.usesBadResults(), job: s.job}
	if !s.Dry {
		report.Reached = s.Reached
	}
	return report, nil
}

// FindingsOf repeats the survey that gave a report, and returns the findings as one work-item meets them.
func (r *Runner) FindingsOf(ctx context.Context, report *Report, item uint64) ([]diag.Finding, error) {
	job := *report.job
	job.settings.Only, job.settings.Item = true, item
	r.options.Progress("locating one work-item's faults")
	var s *record.Summary
	err := r.execute(ctx, &job, func(done finished) (err error) {
		s, err = job.program.Summarize(done.out)
		return err
	})
	if err == nil {
		err = r.surveyor().explain(ctx, job, s)
	}
	if err != nil {
		return nil, err
	}
	return findings.Of(s), nil
}

func (r *Runner) surveyor() surveyor { return surveyor{r.executor, r.known().budget} }

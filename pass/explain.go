package pass

import (
	"context"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument"
)

// explain repeats the job that gave a summary, to find the other access of its races.
func (r *Runner) explain(ctx context.Context, job run, s *instrument.Summary) error {
	job.settings.Explain = s
	for s.Unexplained() {
		r.options.Progress("finding the other side of each race")
		if err := r.execute(ctx, &job, func(done finished) error { return s.Explain(done.out) }); err != nil {
			return err
		}
	}
	return nil
}

// FindingsOf repeats the survey that gave a report, and returns the findings as one work-item meets them.
func (r *Runner) FindingsOf(ctx context.Context, report *Report, item uint64) ([]diag.Finding, error) {
	job := *report.job
	job.settings.Only, job.settings.Item = true, item
	r.options.Progress("locating one work-item's faults")
	var s *instrument.Summary
	err := r.execute(ctx, &job, func(done finished) (err error) {
		s, err = job.program.Summarize(done.out)
		return err
	})
	if err == nil {
		err = r.explain(ctx, job, s)
	}
	if err != nil {
		return nil, err
	}
	return s.Findings(), nil
}

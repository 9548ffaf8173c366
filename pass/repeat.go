package pass

// A fault in a program mostly shows in every launch of its kernel. Once it is reported, one run tells that a launch has no other.

import (
	"context"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument/check"
	"github.com/cldbg/cldbg/record"
)

// A precedent is what the latest Survey of a shape found, and the run that found it.
type precedent struct {
	job      *run
	findings []diag.Finding
}

func (p *precedent) has(kind diag.Kind, pos diag.Pos) bool {
	return slices.ContainsFunc(p.findings, func(f diag.Finding) bool { return f.Kind == kind && f.Pos == pos })
}

// SurveyNews is Survey for a launch of a Series, whose caller wants no finding twice. If the launch has only findings
// with the kinds and positions of those that the last one of its shape had, it may return them unexplained.
func SurveyNews(ctx context.Context, r *Runner) (*Report, error) {
	if r.shape == nil {
		return r.Survey(ctx)
	}
	if report := repeats(ctx, r, r.shape.precedent); report != nil {
		return report, nil
	}
	r.shape.precedent = nil
	report, err := r.Survey(ctx)
	if err == nil && setsPrecedent(r, report) {
		r.shape.precedent = &precedent{report.job, slices.Clone(report.Findings)}
	}
	return report, err
}

// setsPrecedent reports whether the run that gave a report would settle another launch with the same failures.
// Finding a race's other access then changes only words, and a build without optimisation has no say; see sameVerdict.
func setsPrecedent(r *Runner, report *Report) bool {
	races := slices.ContainsFunc(report.Findings, func(f diag.Finding) bool { return f.Kind == diag.DataRace })
	detail := report.job.plan.Detail
	return detail != 0 && detail&check.SuspectLoop == 0 && report.Reached != nil && !report.Unoptimized &&
		!r.Launch().Guessed() && !r.Table.Facts.Calls(builtin.AsyncCopy) && (races || !r.Table.MayHaveBarriers())
}

// repeats returns nil unless a launch has faults, and all are those of a precedent.
func repeats(ctx context.Context, r *Runner, p *precedent) *Report {
	if p == nil {
		return nil
	}
	detail := p.job.plan.Detail
	s, err := r.surveyor().surveyOnce(ctx, recipe{}, detail, p.job.settings.Budget)
	if err != nil || s.Dry || len(s.Tallies) == 0 || s.Limits != 0 || s.Suspects&^(detail|record.SuspectAltered) != 0 {
		return nil
	}
	if r.Table.MayHaveBarriers() && !s.Has(diag.DataRace) {
		return nil
	}
	for site := range s.Tallies {
		if !p.has(site.Kind, site.Pos) {
			return nil
		}
	}
	found := findings.Of(s.Summary)
	if len(found) == 0 || slices.ContainsFunc(found, func(f diag.Finding) bool { return !p.has(f.Kind, f.Pos) }) {
		return nil
	}
	return &Report{Findings: found, Failed: s.failed, Reached: s.Reached, job: s.job}
}

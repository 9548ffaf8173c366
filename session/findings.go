package session

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/replay"
)

// Survey finds the launch's faults, once, without moving the cursor. Run, Continue and Opening call it themselves.
func (s *Session) Survey(ctx context.Context) ([]diag.Finding, error) {
	defer s.news.busy()()
	r, err := look(ctx, s, func() (*run, error) { return s.run, nil })
	if err != nil {
		return nil, err
	}
	report, err := r.surveyed(ctx)
	if err != nil {
		return nil, err
	}
	return change(ctx, s, func() ([]diag.Finding, error) { return report.Findings, s.sync(ctx) })
}

// survey is Survey for whoever has the turn.
func (s *Session) survey(ctx context.Context) (*pass.Report, error) {
	report, err := s.run.surveyed(ctx)
	if err != nil {
		return nil, err
	}
	return report, s.sync(ctx)
}

// hitsAt returns the findings that stop a work-item at a step.
func (s *Session) hitsAt(h *history, step uint64) (hits []Hit) {
	faults := h.FaultsAt(step)
	if len(faults) == 0 && len(h.sites) == 0 {
		return nil
	}
	report := s.run.survey.report.Load()
	for _, fault := range faults {
		hit := Hit{Finding: fault.Finding}
		hit.Finding.Kernel = s.run.launch.Kernel.Name
		if report != nil {
			i := slices.IndexFunc(report.Findings, func(f diag.Finding) bool { return f.Kind == fault.Finding.Kind && f.Pos == fault.Finding.Pos })
			if i < 0 {
				continue // it is allowed, or follows from another
			}
			hit = Hit{Number: i + 1, Finding: report.Findings[i]}
			// The survey's message may add a caveat to this work-item's own.
			if listed := hit.Finding.Occurrences; len(listed) == 0 || listed[0].Item.Linear != h.Item || !isFirstAtSite(h, fault) {
				hit.Finding.Message = fault.Finding.Message
			}
			hit.Finding.Occurrences = fault.Finding.Occurrences
		}
		if !slices.ContainsFunc(hits, func(other Hit) bool { return sameSite(other.Finding, hit.Finding) }) {
			hits = append(hits, hit)
		}
	}
	return append(hits, h.sites[step]...)
}

func sameSite(a, b diag.Finding) bool { return a.Kind == b.Kind && a.Pos == b.Pos }

// isFirstAtSite reports whether fault is the work-item's first at its site, which is the one that the survey describes.
func isFirstAtSite(h *history, fault replay.Fault) bool {
	faults := h.Faults()
	return faults[slices.IndexFunc(faults, func(f replay.Fault) bool { return sameSite(f.Finding, fault.Finding) })].Step == fault.Step
}

// firstFinding goes to the earliest finding of a work-item, or returns nil.
func (s *Session) firstFinding(ctx context.Context, item uint64) (*Stop, error) {
	return s.seekFinding(ctx, item, func(Hit) bool { return true })
}

func (s *Session) seekFinding(ctx context.Context, item uint64, wanted func(Hit) bool) (*Stop, error) {
	h := s.run.history(item)
	if _, err := h.At(ctx, 0); err != nil {
		return nil, err
	}
	if err := s.findSites(ctx, h); err != nil {
		return nil, err
	}
	for {
		recorded, complete := h.Steps()
		first := uint64(math.MaxUint64)
		consider := func(step uint64) {
			if step < first && slices.ContainsFunc(s.hitsAt(h, step), wanted) {
				first = step
			}
		}
		for _, fault := range h.Faults() {
			consider(fault.Step)
		}
		for step := range h.sites {
			consider(step)
		}
		if first != math.MaxUint64 {
			stop, err := s.land(ctx, item, first)
			if err == nil {
				stop.Reason = AtFinding
			}
			return stop, err
		}
		if complete {
			return nil, nil
		}
		if _, err := h.At(ctx, recorded); err != nil {
			return nil, err
		}
	}
}

// GotoFinding moves to finding n, counted from 1, in the first work-item that has it.
func (s *Session) GotoFinding(ctx context.Context, n int) (*Stop, error) {
	return s.gotoFinding(ctx, n, func(f diag.Finding) uint64 { return f.Occurrences[0].Item.Linear })
}

// GotoFindingIn moves to finding n in the given work-item.
func (s *Session) GotoFindingIn(ctx context.Context, n int, item uint64) (*Stop, error) {
	return s.gotoFinding(ctx, n, func(diag.Finding) uint64 { return item })
}

func (s *Session) gotoFinding(ctx context.Context, n int, choose func(diag.Finding) uint64) (*Stop, error) {
	return s.moving(ctx, func() (*Stop, error) {
		report, err := s.survey(ctx)
		if err != nil {
			return nil, err
		}
		if n < 1 || n > len(report.Findings) {
			return nil, fmt.Errorf("no finding number %d; the launch has %s", n, diag.Count(len(report.Findings), "finding"))
		}
		f := report.Findings[n-1]
		if len(f.Occurrences) == 0 {
			return nil, fmt.Errorf("finding %d is about the source at %s, not about a work-item", n, f.Pos)
		}
		item := choose(f)
		if err := s.checkItem(item); err != nil {
			return nil, err
		}
		if stop, err := s.seekFinding(ctx, item, func(hit Hit) bool { return hit.Number == n }); stop != nil || err != nil {
			return stop, err
		}
		// A fault that depends on a race or an atomic need not happen in the run that was traced.
		step, reached, err := s.findSite(ctx, s.run.history(item), f)
		if err != nil {
			return nil, err
		}
		if !reached {
			return nil, fmt.Errorf("%s does not reach %s in the run that was recorded", s.run.itemName(item), f.Pos)
		}
		s.news.note("%s does not meet finding %d in the run that was recorded; this is its statement.", s.run.itemName(item), n)
		return s.land(ctx, item, step)
	})
}

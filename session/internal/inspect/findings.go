package inspect

import (
	"context"
	"math"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/replay"
)

// Hit is a finding as the current work-item meets it.
type Hit struct {
	Number  int          // its place in Findings, from 1; 0 if the survey has not listed it
	Finding diag.Finding // with this work-item's message and operands, where the trace has them
}

// HitsAt returns the findings that stop a work-item at a step.
func (h *History) HitsAt(step uint64) (hits []Hit) {
	faults := h.FaultsAt(step)
	if len(faults) == 0 && len(h.Sites) == 0 {
		return nil
	}
	report := h.Run.Report()
	for _, fault := range faults {
		hit := Hit{Finding: fault.Finding}
		hit.Finding.Kernel = h.Run.Launch.Kernel.Name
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
	return append(hits, h.Sites[step]...)
}

func sameSite(a, b diag.Finding) bool { return a.Kind == b.Kind && a.Pos == b.Pos }

// isFirstAtSite reports whether fault is the work-item's first at its site, which is the one that the survey describes.
func isFirstAtSite(h *History, fault replay.Fault) bool {
	faults := h.Faults()
	return faults[slices.IndexFunc(faults, func(f replay.Fault) bool { return sameSite(f.Finding, fault.Finding) })].Step == fault.Step
}

// FirstHit returns the earliest step with a finding that is wanted.
func (h *History) FirstHit(ctx context.Context, wanted func(Hit) bool) (step uint64, found bool, err error) {
	if _, err := h.At(ctx, 0); err != nil {
		return 0, false, err
	}
	if err := h.FindSites(ctx); err != nil {
		return 0, false, err
	}
	for {
		recorded, complete := h.Steps()
		first := uint64(math.MaxUint64)
		consider := func(step uint64) {
			if step < first && slices.ContainsFunc(h.HitsAt(step), wanted) {
				first = step
			}
		}
		for _, fault := range h.Faults() {
			consider(fault.Step)
		}
		for step := range h.Sites {
			consider(step)
		}
		if first != math.MaxUint64 {
			return first, true, nil
		}
		if complete {
			return 0, false, nil
		}
		if _, err := h.At(ctx, recorded); err != nil {
			return 0, false, err
		}
	}
}

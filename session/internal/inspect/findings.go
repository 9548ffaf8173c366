package inspect

import (
	"context"
	"math"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/pass"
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
			if i < 0 || isDiscarded(h, report, report.Findings[i], fault) {
				continue // it is allowed, follows from another, or did no harm
			}
			hit = Hit{Number: i + 1, Finding: report.Findings[i]}
			// The survey's message may add a caveat to this work-item's own.
			if listed := hit.Finding.Occurrences; len(listed) == 0 || listed[0].Item.Linear != h.Item || !isFirstAtSite(h, fault) || !hasOperands(fault, listed[0]) {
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

// isDiscarded reports whether a fault is a bad result that the work-item makes before the one that it uses, if it uses any.
func isDiscarded(h *History, report *pass.Report, f diag.Finding, fault replay.Fault) bool {
	if !slices.Contains(pass.FollowedKinds(), f.Kind) {
		return false
	}
	listed := slices.IndexFunc(f.Occurrences, func(o diag.Occurrence) bool { return o.Item.Linear == h.Item })
	if listed < 0 {
		return !suspectOf(report, f).has(h.Item)
	}
	faults := h.Faults()
	used := slices.IndexFunc(faults, func(other replay.Fault) bool {
		return sameSite(other.Finding, f) && hasOperands(other, f.Occurrences[listed])
	})
	return used >= 0 && fault.Step < faults[used].Step
}

func hasOperands(fault replay.Fault, o diag.Occurrence) bool {
	return slices.Equal(fault.Finding.Occurrences[0].Operands, o.Operands)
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

// suspect is the work-items that may have a finding. The survey lists the first ten and the last; of those
// between, it says only who failed in some way, which may be one that merely follows from another's fault.
type suspect struct {
	failed pass.ItemSet
	listed []uint64 // rising
	gap    bool     // there are more, between the last two
}

func suspectOf(report *pass.Report, f diag.Finding) (s suspect) {
	for _, o := range f.Occurrences {
		s.listed = append(s.listed, o.Item.Linear)
	}
	if unlisted := f.WorkItems - uint64(len(s.listed)); len(s.listed) > 0 && unlisted > 0 {
		s.failed, s.listed, s.gap = report.Failed, append(s.listed, f.Last.Linear), unlisted > 1
	}
	return s
}

// Suspects returns, for each finding, the work-items that may have it.
func Suspects(report *pass.Report) (all []ItemSet) {
	for _, f := range report.Findings {
		all = append(all, suspectOf(report, f))
	}
	return all
}

// inGap reports whether a work-item lies where the survey's list leaves some out.
func (s suspect) inGap(item uint64) bool {
	return s.gap && s.listed[len(s.listed)-2] < item && item < s.listed[len(s.listed)-1]
}

func (s suspect) has(item uint64) bool {
	return slices.Contains(s.listed, item) || s.inGap(item) && s.failed.Has(item)
}

// Next implements itemSet.
func (s suspect) Next(from uint64) (uint64, bool) {
	if s.inGap(from) {
		return s.failed.Next(from)
	}
	if i, _ := slices.BinarySearch(s.listed, from); i < len(s.listed) {
		return s.listed[i], true
	}
	return 0, false
}

// Prev implements itemSet.
func (s suspect) Prev(from uint64) (uint64, bool) {
	if s.inGap(from) {
		return s.failed.Prev(from)
	}
	if i, _ := slices.BinarySearch(s.listed, from+1); i > 0 {
		return s.listed[i-1], true
	}
	return 0, false
}

// ItemSet is work-items that can be gone through in either direction.
type ItemSet interface {
	Next(from uint64) (uint64, bool)
	Prev(from uint64) (uint64, bool)
}

package inspect

import (
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/pass"
)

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

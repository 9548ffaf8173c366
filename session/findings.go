package session

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument"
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

func suspects(report *pass.Report) (all []itemSet) {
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
	for _, i := range h.sites[step] {
		hits = append(hits, Hit{Number: i + 1, Finding: report.Findings[i]})
	}
	return hits
}

func sameSite(a, b diag.Finding) bool { return a.Kind == b.Kind && a.Pos == b.Pos }

// isFirstAtSite reports whether fault is the work-item's first at its site, which is the one that the survey describes.
func isFirstAtSite(h *history, fault replay.Fault) bool {
	faults := h.Faults()
	return faults[slices.IndexFunc(faults, func(f replay.Fault) bool { return sameSite(f.Finding, fault.Finding) })].Step == fault.Step
}

// findSites places the races and NaN origins of a work-item, which only the survey can see, in its history.
func (s *Session) findSites(ctx context.Context, h *history) error {
	report := s.run.survey.report.Load()
	if report == nil || h.sites != nil {
		return nil
	}
	sites := map[uint64][]int{}
	for i, f := range report.Findings {
		if f.Kind != diag.DataRace && f.Kind != diag.NaN || !mayHave(report, f, h) {
			continue
		}
		step, ok, err := s.findSite(ctx, h, f)
		if err != nil {
			return err
		}
		if ok {
			sites[step] = append(sites[step], i)
		}
	}
	h.sites = sites
	return nil
}

// mayHave reports whether a work-item has a finding. The survey lists the first ten and
// the last; one between them has it if it failed for no reason that its trace shows.
func mayHave(report *pass.Report, f diag.Finding, h *history) bool {
	listed := len(f.Occurrences)
	switch {
	case listed == 0 || !report.Failed.Has(h.Item):
		return false
	case f.Last.Linear == h.Item || slices.ContainsFunc(f.Occurrences, func(o diag.Occurrence) bool { return o.Item.Linear == h.Item }):
		return true
	case f.WorkItems <= uint64(listed)+1 || h.Item < f.Occurrences[listed-1].Item.Linear || h.Item > f.Last.Linear:
		return false
	}
	return f.WorkItems == report.Failed.Count() || len(h.Faults()) == 0
}

// findSite returns the step that best fits a finding with no event of its own: the first run of its
// statement that touches the element it names, or makes a NaN; failing that, simply the first.
func (s *Session) findSite(ctx context.Context, h *history, f diag.Finding) (step uint64, ok bool, err error) {
	holders := map[*instrument.Point]bool{}
	holds := func(point *instrument.Point) bool {
		held, known := holders[point]
		if !known && point != nil {
			held = covers(point, f.Pos)
			holders[point] = held
		}
		return held
	}
	best := 0
	consider := func(fit int, at uint64) {
		if fit > best {
			best, step = fit, at
		}
	}
	const runs, touches, fits = 1, 2, 3
	visit := func(at *replay.State, e *instrument.Event, shared *instrument.SharedStore) {
		switch {
		case shared != nil || e.Kind == instrument.Step:
		case f.Kind == diag.NaN:
			// A NaN may be returned from the closing brace, or passed to a call, before it is stored.
			if made := e.Kind == instrument.Store || e.Kind == instrument.Return; made && best > 0 && hasNaN(e) {
				consider(fits, step)
			}
		case e.Object != nil && e.Pos == f.Pos:
			consider(touches, at.Statement())
			if strings.Contains(f.Message, s.run.nameOf(s.run.layout.ExtentOf(e), e.Type)) {
				consider(fits, at.Statement())
			}
		}
	}
	start, err := h.At(ctx, 0)
	if err != nil {
		return 0, false, err
	}
	var first uint64
	arrive := func(at *replay.State) bool {
		if best < fits && !at.Ended && holds(at.Point()) {
			if best == 0 {
				first = at.Step
			}
			if consider(runs, at.Step); f.Kind == diag.NaN {
				step = at.Step
			}
		}
		return best == fits
	}
	arrive(start)
	if _, _, err = h.Forward(ctx, start, visit, arrive); best == runs {
		step = first
	}
	return step, best > 0, err
}

// covers reports whether the code that a step runs includes pos.
func covers(point *instrument.Point, pos diag.Pos) bool {
	found := point.Pos == pos
	ir.Walk(point.Node, func(n ir.Node) bool {
		if e, ok := n.(ir.Expr); ok {
			found = found || e.Pos() == pos
			return !found
		}
		_, block := n.(*ir.Block)
		return n == point.Node && !block
	})
	return found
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

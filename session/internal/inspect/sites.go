package inspect

// Races and NaN origins leave no event in a trace. Only the survey sees them, and it knows no steps, so they are looked for.

import (
	"context"
	"slices"
	"sync"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

func leavesNoEvent(f diag.Finding, l *launch.Launch) bool {
	if f.Kind == diag.Uninitialized { // only a survey follows what a buffer's unwritten bytes reach
		return slices.ContainsFunc(l.Args, func(arg launch.Arg) bool {
			return arg.Memory != nil && slices.ContainsFunc(f.Related, func(n diag.Note) bool { return n.Pos == arg.Param.Pos })
		})
	}
	return f.Kind == diag.DataRace || f.Kind == diag.AsyncCopy || f.Kind == diag.NaN || f.Kind == diag.Miscompile
}

// MaySite reports whether a step has such a finding in some work-item.
func (r *Run) MaySite(point *record.Point) bool {
	report := r.Report()
	return report != nil && slices.ContainsFunc(report.Findings, func(f diag.Finding) bool {
		return (leavesNoEvent(f, r.Launch) || f.Kind == diag.Mismatch) && covers(point, f.Pos)
	})
}

// FindSites places a work-item's races and NaN origins in its history, once there is a survey.
func (h *History) FindSites(ctx context.Context) error {
	report := h.Run.Report()
	if report == nil || h.Sites != nil {
		return nil
	}
	hits, err := h.untracedHits(ctx, report)
	if err != nil {
		return err
	}
	sites := map[uint64][]Hit{}
	for _, hit := range hits {
		step, ok, err := h.FindSite(ctx, hit.Finding)
		if err != nil {
			return err
		}
		if ok {
			sites[step] = append(sites[step], hit)
		}
	}
	if err := addMismatchSites(ctx, h, report, sites); err != nil {
		return err
	}
	h.Sites = sites
	return nil
}

// untracedHits returns the findings of a work-item that its trace does not show, each in its own words.
func (h *History) untracedHits(ctx context.Context, report *pass.Report) (hits []Hit, err error) {
	ownFindings := sync.OnceValues(func() ([]diag.Finding, error) { return h.Run.Runner.FindingsOf(ctx, report, h.Item) })
	for i, f := range report.Findings {
		traced := slices.ContainsFunc(h.Faults(), func(fault replay.Fault) bool { return sameSite(fault.Finding, f) })
		suspect := suspectOf(report, f)
		if traced || !leavesNoEvent(f, h.Run.Launch) || !suspect.has(h.Item) {
			continue
		}
		if h.Item != suspect.listed[0] {
			own, err := ownFindings()
			if err != nil {
				return nil, err
			}
			if j := slices.IndexFunc(own, func(o diag.Finding) bool { return sameSite(o, f) }); j >= 0 {
				f.Message, f.Occurrences = own[j].Message, own[j].Occurrences
			} else if suspect.inGap(h.Item) {
				continue
			} else {
				// Which side of a race between groups comes second, and so notices it, varies from run to run.
				f.Message = "this happened in the survey, though not when it was repeated; the first was: " + f.Message
			}
		}
		hits = append(hits, Hit{Number: i + 1, Finding: f})
	}
	return hits, nil
}

// FindSite returns the step that best fits a finding with no event of its own: the first run of its
// statement that touches the element it names, or makes a NaN; failing that, simply the first.
func (h *History) FindSite(ctx context.Context, f diag.Finding) (step uint64, ok bool, err error) {
	holders := map[*record.Point]bool{}
	holds := func(point *record.Point) bool {
		held, known := holders[point]
		if !known && point != nil {
			held = covers(point, f.Pos)
			holders[point] = held
		}
		return held
	}
	best, readUnset := 0, false
	consider := func(fit int, at uint64) {
		if fit > best {
			best, step = fit, at
		}
	}
	const runs, touches, fits = 1, 2, 3
	visit := func(at *replay.State, e *record.Event, shared *record.SharedStore) {
		switch {
		case shared != nil || e.Kind == record.Step:
		case f.Kind == diag.Uninitialized:
			readUnset = readUnset || e.Kind == record.Load && e.Object != nil && e.Object.Arg >= 0 &&
				slices.Contains(at.Read(h.Run.Layout.ExtentOf(e)).Status, replay.Unset)
			if readUnset && holds(at.Point()) {
				consider(fits, at.Statement())
			}
		case f.Kind == diag.NaN:
			// A NaN may be returned from the closing brace, or passed to a call, before it is stored.
			if made := e.Kind == record.Store || e.Kind == record.Return; made && best > 0 && hasNaN(e) {
				consider(fits, step)
			}
		case e.Object != nil && e.Pos == f.Pos:
			consider(touches, at.Statement())
			if f.Element == h.Run.ElementName(h.Run.Layout.ExtentOf(e), e.Type) {
				consider(fits, at.Statement())
			}
		}
	}
	var first uint64
	arrive := func(at *replay.State) bool {
		if best < fits && !at.Ended && holds(at.Point()) {
			if best == 0 {
				first = at.Step
			}
			consider(runs, at.Step)
			if f.Kind == diag.NaN {
				step = at.Step
			} else if readUnset {
				consider(fits, at.Step)
			}
		}
		return best == fits
	}
	_, _, err = h.Scan(ctx, visit, arrive)
	if best == runs {
		step = first
	}
	return step, best > 0, err
}

// covers reports whether the code that a step runs includes pos.
func covers(point *record.Point, pos diag.Pos) bool {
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

package across

import (
	"context"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// Range is the work-items from First to Last, by linear id.
type Range struct{ First, Last uint64 }

// Cohort is the work-items that are at one spot when the current one is at the cursor's place.
type Cohort struct {
	Pos      diag.Pos // not valid if they have ended
	Function string
	Here     bool // they reach the place; the others are at their first step after it
	Current  bool // the current work-item is one of them
	Count    uint64
	Ranges   []Range // the first MaxRanges
	Omitted  uint64  // how many more ranges there are
}

// MaxRanges bounds Cohort.Ranges.
const MaxRanges = 64

// CohortsAt merges the work-items by where they are when the cursor is at its place.
func CohortsAt(ctx context.Context, ev inspect.Evaluator) ([]Cohort, error) {
	visits, err := ev.History.EarlierVisits(ctx, ev.Place(), ev.Current().Step)
	if err != nil {
		return nil, err
	}
	sample, err := ev.Run.Runner.Across(ctx, ev.Place(), visits, nil)
	if err != nil {
		return nil, err
	}
	return cohorts(sample, ev.Run.Launch.Items(), ev.History.Item), nil
}

func cohorts(sample *pass.Sample, items, current uint64) (all []Cohort) {
	type spot struct {
		point *record.Point
		here  bool
	}
	spotOf := func(item uint64) (at spot) {
		at.point, at.here = sample.At(item)
		return at
	}
	index := map[spot]int{}
	for first := uint64(0); first < items; {
		at, last := spotOf(first), first
		for last+1 < items && spotOf(last+1) == at {
			last++
		}
		if _, seen := index[at]; !seen {
			index[at] = len(all)
			all = append(all, Cohort{Here: at.here})
		}
		c := &all[index[at]]
		if at.point != nil {
			c.Pos, c.Function = at.point.Pos, at.point.Func.Name
		}
		c.Count += last - first + 1
		c.Current = c.Current || first <= current && current <= last
		if len(c.Ranges) < MaxRanges {
			c.Ranges = append(c.Ranges, Range{first, last})
		} else {
			c.Omitted++
		}
		first = last + 1
	}
	return all
}

// Row is one work-item's values at the cursor's place.
type Row struct {
	Item     diag.WorkItem
	Present  bool
	Cells    []string // one per expression
	Doubtful []bool   // for each cell, whether print gives it a caveat
}

// Table evaluates expressions at the cursor's place in a few work-items, from their traces.
func Table(ctx context.Context, ev inspect.Evaluator, exprs []string, items []uint64) (rows []Row, err error) {
	checked := make([]ir.Expr, len(exprs))
	for i, text := range exprs {
		if checked[i], err = ev.CheckPure(text, ev.Scope()); err != nil {
			return nil, err
		}
	}
	for _, item := range items {
		row, err := rowOf(ctx, ev, item, checked)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func rowOf(ctx context.Context, ev inspect.Evaluator, item uint64, exprs []ir.Expr) (row Row, err error) {
	if err := ev.Run.CheckItem(item); err != nil {
		return row, err
	}
	row = Row{Item: ev.Run.Launch.WorkItem(item), Cells: make([]string, len(exprs)), Doubtful: make([]bool, len(exprs))}
	var at *replay.State
	if at, row.Present, err = ev.SamePlace(ctx, item); err != nil || !row.Present {
		return row, err
	}
	for i, e := range exprs {
		v := ev.Here()
		v.Item, v.At = item, at
		d, err := v.Eval(ctx, e)
		if inspect.IsDeviceFailure(err) {
			return row, err
		}
		row.Cells[i] = ev.Run.ShowOrError(d, err).Text
		row.Doubtful[i] = d.Doubt != replay.Certain
	}
	return row, nil
}

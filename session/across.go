package session

import (
	"context"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

type cachedField struct {
	key   string
	field *Field
}

// question is an expression at a place, ready to be put to the device.
type question struct {
	run    *run
	place  record.Place
	visits uint64 // before the one that is meant
	expr   ir.Expr
	key    string
	known  *Field
	item   uint64
	inCall bool  // the selected frame is a caller's
	own    datum // what print gives, if it needs no device
}

func (s *Session) ask(ctx context.Context, text string) (q question, err error) {
	if err := s.sync(ctx); err != nil {
		return q, err
	}
	q.run, q.place = s.run, s.place()
	bound := s.bindValues(text)
	if q.visits, err = s.earlierVisits(ctx, q.place, s.current().Step); err != nil {
		return q, err
	}
	q.key = fmt.Sprintf("%v %d %s", q.place, q.visits, bound)
	if q.known = s.run.cachedField(q.key); q.known != nil || text == "" {
		return q, nil
	}
	if q.expr, err = s.checkForDevice(bound, s.current().Point); err == nil && !q.expr.Type().IsNumeric() {
		err = fmt.Errorf("%s has type %s; across takes a number or a vector", text, q.expr.Type())
	}
	if err == nil {
		// An expression that fails, or that needs the device, still tells how doubtful its operands are.
		q.item, q.inCall = s.history.Item, s.frame > 0
		q.own, _ = s.inFrame(s.current()).offline().eval(ctx, q.expr)
	}
	return q, err
}

// caveat says why a field may differ from what print gives in each work-item.
func (q *question) caveat(field *Field) string {
	reason := "this can depend on the order in which work-items ran"
	if q.inCall {
		reason = "these are the values before the statement made its call"
	}
	// A device may round arithmetic otherwise than print does.
	_, loaded := q.expr.(*ir.Load)
	exact := loaded || ir.IsLvalue(q.expr) || q.own.doubt != replay.Certain
	switch {
	case exact && q.own.Type != nil && q.own.State() == value.Known && field.Text(q.item) != q.own.String():
		return fmt.Sprintf("%s; %s has %s here, and %s at the cursor", reason, q.run.itemName(q.item), field.Text(q.item), q.own)
	case q.own.doubt >= replay.Scheduled:
		return reason
	case q.own.doubt != replay.Certain:
		return "if other work-items write this memory, " + reason
	}
	return ""
}

// Across gives the value of expr at the cursor's place in every work-item. Repeats come from a cache.
func (s *Session) Across(ctx context.Context, expr string) (*Field, error) {
	defer s.news.busy()()
	q, err := look(ctx, s, func() (question, error) {
		if expr == "" {
			return question{}, errNoExpression
		}
		return s.ask(ctx, expr)
	})
	if err != nil || q.known != nil {
		return q.known, err
	}
	sample, err := q.run.runner.Across(ctx, q.place, q.visits, q.expr)
	if err != nil {
		return nil, err
	}
	field := newField(expr, q.run.launch, sample)
	field.Note = q.caveat(field)
	return look(ctx, s, func() (*Field, error) {
		q.run.keepField(q.key, field)
		return field, nil
	})
}

func (r *run) cachedField(key string) *Field {
	i := slices.IndexFunc(r.fields, func(c cachedField) bool { return c.key == key })
	if i < 0 {
		return nil
	}
	cached := r.fields[i]
	r.fields = append(slices.Delete(r.fields, i, i+1), cached)
	return cached.field
}

func (r *run) keepField(key string, field *Field) {
	r.fields = append(r.fields, cachedField{key, field})
	room := int(min(fieldsKept, max(1, fieldsBudget/r.launch.Items())))
	r.fields = slices.Delete(r.fields, 0, max(len(r.fields)-room, 0))
}

// WorkItems merges the work-items by where they are, in order of their first members.
func (s *Session) WorkItems(ctx context.Context) ([]Cohort, error) {
	return look(ctx, s, func() ([]Cohort, error) {
		q, err := s.ask(ctx, "")
		if err != nil {
			return nil, err
		}
		sample, err := s.run.runner.Across(ctx, q.place, q.visits, nil)
		if err != nil {
			return nil, err
		}
		return cohorts(sample, s.run.launch.Items(), s.history.Item), nil
	})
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

// Table evaluates the expressions at the cursor's place in a few work-items, without moving the cursor.
func (s *Session) Table(ctx context.Context, exprs []string, items []uint64) ([]Row, error) {
	return look(ctx, s, func() (rows []Row, err error) {
		if err := s.sync(ctx); err != nil {
			return nil, err
		}
		checked := make([]ir.Expr, len(exprs))
		for i, text := range exprs {
			if checked[i], err = s.checkPure(text, s.scope()); err != nil {
				return nil, err
			}
		}
		for _, item := range items {
			row, err := s.row(ctx, item, checked)
			if err != nil {
				return nil, err
			}
			rows = append(rows, row)
		}
		return rows, nil
	})
}

func (s *Session) row(ctx context.Context, item uint64, exprs []ir.Expr) (row Row, err error) {
	if err := s.checkItem(item); err != nil {
		return row, err
	}
	row = Row{Item: s.run.launch.WorkItem(item), Cells: make([]string, len(exprs)), Doubtful: make([]bool, len(exprs))}
	var at *replay.State
	if at, row.Present, err = s.samePlace(ctx, item); err != nil || !row.Present {
		return row, err
	}
	for i, e := range exprs {
		v := s.inFrame(s.current())
		v.item, v.at = item, at
		d, err := v.eval(ctx, e)
		if isDeviceFailure(err) {
			return row, err
		}
		row.Cells[i] = s.run.showOrError(d, err).Text
		row.Doubtful[i] = d.doubt != replay.Certain
	}
	return row, nil
}

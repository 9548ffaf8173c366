// Package across gives values at one place in many work-items: fields, heat maps, cohorts and tables.
package across

import (
	"context"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// The cache's limits.
const (
	fieldsKept   = 32
	fieldsBudget = 1 << 25 // work-items in all fields together
)

// Cache keeps the latest answers about one run.
type Cache struct {
	run    *inspect.Run
	fields []cachedField // latest used last
}

type cachedField struct {
	key   string
	field *Field
}

// get returns the answer to a question that was asked before, or nil.
func (c *Cache) get(q *Question) *Field {
	i := slices.IndexFunc(c.fields, func(f cachedField) bool { return f.key == q.key })
	if i < 0 || c.run != q.run {
		return nil
	}
	cached := c.fields[i]
	c.fields = append(slices.Delete(c.fields, i, i+1), cached)
	return cached.field
}

// Keep adds an answer, and drops the oldest ones if there is no room.
func (c *Cache) Keep(q *Question, field *Field) {
	if c.run != q.run {
		*c = Cache{run: q.run}
	}
	c.fields = append(c.fields, cachedField{q.key, field})
	room := int(min(fieldsKept, max(1, fieldsBudget/q.run.Launch.Items())))
	c.fields = slices.Delete(c.fields, 0, max(len(c.fields)-room, 0))
}

// Question is an expression at a place, ready to be put to the device.
type Question struct {
	run    *inspect.Run
	place  record.Place
	visits uint64 // before the one that is meant
	expr   ir.Expr
	parts  []ir.Expr
	typ    *types.Type // of the parts together
	text   string
	key    string
	Known  *Field // the answer, if the cache has it
	item   uint64
	inCall bool          // the selected frame is a caller's
	own    inspect.Datum // what print gives, if it needs no device
}

// Prepare makes a question of an expression at the cursor.
func (c *Cache) Prepare(ctx context.Context, ev inspect.Evaluator, text string) (q Question, err error) {
	q.text, q.run, q.place = text, ev.Run, ev.Place()
	bound := ev.Env.BindValues(text)
	if q.visits, err = ev.History.EarlierVisits(ctx, q.place, ev.Current().Step); err != nil {
		return q, err
	}
	if q.expr, err = ev.CheckForDevice(bound, ev.Current().Point); err == nil {
		q.parts, q.typ, err = partsOf(q.expr)
	}
	if err != nil {
		return q, err
	}
	q.key = fmt.Sprintf("%v %d %s %s", q.place, q.visits, bound, q.typ) // the type has the count of a[0]@n
	q.Known = c.get(&q)
	if q.Known == nil {
		// An expression that fails, or that needs the device, still tells how doubtful its operands are.
		q.item, q.inCall = ev.History.Item, ev.Frame > 0
		q.own, _ = ev.Here().Offline().Eval(ctx, q.expr)
		if q.own.Type != nil && !q.typ.IsNumeric() {
			q.own.Value = value.Zero(q.typ)
			for i, part := range q.parts {
				number, _ := ev.Here().Offline().Eval(ctx, part) // the whole has a value
				q.own.Put(i*part.Type().Size(), number.Value)
			}
		}
	}
	return q, nil
}

// Answer puts the question to the device. It needs no turn of the session.
func (q *Question) Answer(ctx context.Context) (*Field, error) {
	sample, err := q.run.Runner.Across(ctx, q.place, q.visits, q.typ, q.parts...)
	if err != nil {
		return nil, err
	}
	field := newField(q.text, q.run.Launch, sample)
	field.Note = q.caveat(field)
	return field, nil
}

// caveat says why a field may differ from what print gives in each work-item.
func (q *Question) caveat(field *Field) string {
	reason := "this can depend on the order in which work-items ran"
	if q.inCall {
		reason = "these are the values before the statement made its call"
	}
	// A device may round arithmetic otherwise than print does.
	_, loaded := q.expr.(*ir.Load)
	exact := loaded || ir.IsLvalue(q.expr) || q.own.Doubt != replay.Certain
	switch {
	case exact && q.own.Type != nil && q.own.State() == value.Known && field.Text(q.item) != q.own.String():
		return fmt.Sprintf("%s; %s has %s here, and %s at the cursor", reason, q.run.ItemName(q.item), field.Text(q.item), q.own)
	case q.own.Doubt >= replay.Scheduled:
		return reason
	case q.own.Doubt != replay.Certain:
		return "if other work-items write this memory, " + reason
	}
	return ""
}

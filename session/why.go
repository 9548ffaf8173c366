package session

// Why grows a tree breadth first. A value in memory is explained by the latest store
// to it, a store by the operands of its expression, and a call by its return statement.

import (
	"context"
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/instrument"
	"github.com/cldbg/cldbg/replay"
)

const (
	maxLinks = 32
	maxParts = 16 // of a value that was stored piece by piece
)

type reason struct {
	operand
	link   Link
	node   ir.Node // that made the store
	parent *reason
	causes []*reason
}

type inquiry struct {
	*run
	ctx       context.Context
	explained map[[2]uint64]bool // by work-item and clock
}

// Why follows the value of expr back through the stores that made it.
func (s *Session) Why(ctx context.Context, expr string) ([]Link, error) {
	return look(ctx, s, func() ([]Link, error) {
		if err := s.sync(ctx); err != nil {
			return nil, err
		}
		root, err := s.subject(ctx, expr)
		if err != nil {
			return nil, err
		}
		q := &inquiry{run: s.run, ctx: ctx, explained: map[[2]uint64]bool{}}
		for queue, links := []*reason{root}, 1; len(queue) > 0; queue = queue[1:] {
			r := queue[0]
			causes, err := q.explain(r)
			if err != nil {
				return nil, err
			}
			if r.parent != nil && links+len(causes) > maxLinks {
				r.link.More = len(causes) > 0
				continue
			}
			for _, cause := range causes {
				r.causes = append(r.causes, &reason{operand: cause, parent: r})
			}
			queue, links = append(queue, r.causes...), links+len(causes)
		}
		return root.flatten(nil, 0), nil
	})
}

// subject returns the root of the tree. An expression that is not in memory has its operands as causes.
func (s *Session) subject(ctx context.Context, text string) (*reason, error) {
	e, err := s.checkPure(text, s.scope())
	if err != nil {
		return nil, err
	}
	v := s.inFrame(s.current())
	root := &reason{operand: operand{name: ir.Text(e), item: v.item, at: s.at}, node: e}
	if !ir.IsLvalue(e) {
		root.value, err = v.eval(ctx, e)
		return root, err
	}
	if root.where, err = v.locate(ctx, e); err != nil {
		return nil, err
	}
	if root.value = root.where.read(s.at); root.where.object.Space == types.Private && slices.Contains(v.unborn, root.where.object.Var) {
		root.value.Value = value.Missing(root.where.typ, value.Unset)
		root.at = nil
	}
	return root, nil
}

func (r *reason) flatten(links []Link, depth int) []Link {
	r.link.Depth = depth
	links = append(links, r.link)
	for _, cause := range r.causes {
		links = cause.flatten(links, depth+1)
	}
	return links
}

// explain fills in a link, and returns its causes.
func (q *inquiry) explain(r *reason) ([]operand, error) {
	r.link = Link{Name: r.name, Value: q.show(r.value, 0)}
	switch {
	case r.at == nil:
		r.link.Origin, r.link.Note = FromNowhere, "its declaration has not run yet"
		return nil, nil
	case r.returned != nil:
		return q.explainReturn(r)
	case r.where.object == nil:
		r.link.Note = "computed from"
		st := &statement{ctx: q.ctx, run: q.run, item: r.item, start: r.at, last: r.at}
		return st.operandsOf(r.node.(ir.Expr)), nil
	case r.where.lanes != nil:
		return q.inParts(r), nil
	}
	x := r.where.extents()[0]
	if !q.layout.Inside(x) {
		r.link.Origin, r.link.Note = FromNowhere, "out of bounds; "+q.bounds(x.Object)
		r.link.Value.Text = "<out of bounds>"
		return nil, nil
	}
	record, err := q.history(r.item).LastWrite(q.ctx, x, r.at)
	if err != nil {
		return nil, err
	}
	if edit := q.editAfter(r, x, record); edit != nil {
		r.link.Origin, r.link.Note = FromEdit, "set in the debugger"
		r.link.Moment = Moment{Item: q.launch.WorkItem(r.item), Step: edit.Step, Pos: edit.Point.Pos, Function: edit.Point.Func.Name}
		return nil, nil
	}
	if record == nil || record.Kind == instrument.Declare {
		q.explainUnwritten(r, x)
		return nil, nil
	}
	if wrote := q.layout.ExtentOf(&record.Event); wrote.Size < x.Size && r.value.Len() > 0 {
		return q.inParts(r), nil
	}
	return q.explainStore(r, x, record)
}

func (q *inquiry) editAfter(r *reason, x replay.Extent, record *replay.Record) (latest *instrument.Edit) {
	for i, edit := range q.edits {
		edited := replay.Extent{Object: edit.Object, Offset: edit.Offset, Size: int64(len(edit.Value))}
		if edit.Item == r.item && edit.Step <= r.at.Step && (record == nil || record.Before.Step < edit.Step) && q.layout.Overlap(x, edited) {
			latest = &q.edits[i]
		}
	}
	return latest
}

func (q *inquiry) explainUnwritten(r *reason, x replay.Extent) {
	o, input := x.Object, newDatum(q.layout.Input(x), r.where.typ)
	switch {
	case r.value.State() == value.Unset:
		r.link.Origin, r.link.Note = FromNowhere, "never set; declared at "+o.Pos.String()
	case o.Arg < 0 && o.Var != nil && o.Var.Param:
		r.link.Origin, r.link.Note = FromInput, "argument of the kernel"
	case input.State() == value.Unset && o.Space == types.Local:
		r.link.Origin, r.link.Note = FromUnknown, "no store to it was seen at a barrier: it is uninitialised, or races"
	case !input.Same(r.value.Value):
		r.link.Origin, r.link.Note = FromUnknown, "stored by another work-item, with no barrier in between"
	case o.Arg < 0:
		r.link.Origin, r.link.Note = FromInput, "constant, defined at "+o.Pos.String()
	default:
		r.link.Origin, r.link.Note = FromInput, "input of the launch"
	}
}

// inParts explains a vector or an aggregate by its lanes, elements or fields.
func (q *inquiry) inParts(r *reason) (parts []operand) {
	r.link.Note, r.link.More = "set in parts", r.value.Len() > maxParts
	for i := range min(r.value.Len(), maxParts) {
		t, offset := value.Part(r.where.typ, i)
		where := location{object: r.where.object, offset: r.where.offset + int64(offset), typ: t}
		if r.where.lanes != nil {
			where.offset = r.where.extents()[i].Offset
		}
		parts = append(parts, operand{
			name: q.nameOf(where.extents()[0], t), value: datum{r.value.At(i), r.value.initial}, item: r.item, at: r.at, where: where,
		})
	}
	return parts
}

func (q *inquiry) explainStore(r *reason, x replay.Extent, record *replay.Record) (causes []operand, err error) {
	item := r.item
	if record.Kind == instrument.Store && record.Object == x.Object && record.Offset == x.Offset && int64(len(record.Value)) == x.Size &&
		r.value.State() == value.Known && !eventDatum(&record.Event, r.where.typ).Same(r.value.Value) {
		r.link.Origin, r.link.Note = FromUnknown, "changed by another work-item after the store at "+record.Pos.String()
		return nil, nil
	}
	if record.Shared {
		seen := record
		if item = seen.Item; item != r.item {
			r.link.Origin = FromOtherItem
		}
		if record, err = q.ownStore(q.ctx, x, seen); err != nil {
			return nil, err
		}
		if record == nil {
			r.link.Origin, r.link.Note = FromUnknown, "stored by "+q.itemName(item)+" at "+seen.Pos.String()+", which it did not repeat when traced"
			return nil, nil
		}
	}
	h := q.history(item)
	if r.node = record.Node; r.repeats() && isBad(r.value.Value) && !record.Shared && item == r.item {
		if record, err = q.turnedBad(h, r, record); err != nil {
			return nil, err
		}
	} else if r.repeats() {
		r.link.Moment, r.link.More = q.moment(item, record.Before), true
		return nil, nil
	}
	r.link.Moment = q.moment(item, record.Before)
	if record.Kind == instrument.Clobber {
		r.link.Note = "what was stored is not recorded"
	}
	exprs := sources(record)
	if v, ok := record.Node.(*ir.Var); ok && v.Param {
		r.link.Origin = FromArgument
	}
	return q.causes(r, h, record.Statement, record.Before.Clock, exprs)
}

// repeats reports whether the same store already explains a link above, as in each round of a loop.
func (r *reason) repeats() bool {
	for above := r.parent; above != nil; above = above.parent {
		if above.node == r.node && above.item == r.item && above.where.offset == r.where.offset {
			return true
		}
	}
	return false
}

func isBad(v value.Value) bool {
	return v.State() == value.Unset || anyScalar(v, func(v value.Value) bool {
		return isNaN(v) || v.Type.Kind.IsFloat() && v.State() == value.Known && math.IsInf(v.Float(), 0)
	})
}

// turnedBad skips the rounds of a loop that only passed a NaN, an infinity or an unset value on, and returns the store that began them.
func (q *inquiry) turnedBad(h *history, r *reason, last *replay.Record) (*replay.Record, error) {
	at, err := h.At(q.ctx, 0)
	if err != nil {
		return nil, err
	}
	x, first, continuing := r.where.extents()[0], last, false
	err = at.RunTo(q.ctx, last.Before.Step+1, func(at *replay.State, e *instrument.Event, shared *instrument.SharedStore) {
		if at.Clock > last.Before.Clock || !replay.Writes(e) || !q.layout.Overlap(x, q.layout.ExtentOf(e)) {
			return
		}
		bad := shared == nil && e.Node == last.Node && e.Kind == instrument.Store && isBad(eventDatum(e, e.Type).Value)
		if bad && !continuing {
			first = replay.NewRecord(at, e, nil)
		}
		continuing = bad
	})
	if first.Before.Clock != last.Before.Clock {
		r.link.Note = "the first such value; later rounds passed it on"
		if q.layout.ExtentOf(&first.Event) == x {
			r.link.Value = q.show(eventDatum(&first.Event, r.where.typ), 0)
		}
	}
	return first, err
}

// ownStore finds, in the history of the work-item that made it, a store that was seen at a barrier.
func (r *run) ownStore(ctx context.Context, x replay.Extent, seen *replay.Record) (record *replay.Record, err error) {
	h := r.history(seen.Item)
	at, err := h.At(ctx, 0)
	if err != nil {
		return nil, err
	}
	_, _, err = h.Forward(ctx, at, func(at *replay.State, e *instrument.Event, shared *instrument.SharedStore) {
		if shared == nil && at.Barriers == seen.Epoch && replay.Writes(e) && e.Pos == seen.Pos && r.layout.Overlap(x, r.layout.ExtentOf(e)) {
			record = replay.NewRecord(at, e, nil)
		}
	}, func(at *replay.State) bool { return at.Barriers > seen.Epoch })
	return record, err
}

// sources returns the expressions that a store took its value from.
func sources(record *replay.Record) []ir.Expr {
	switch node := record.Node.(type) {
	case *ir.Var:
		frames := record.Before.Frames
		if i := slices.Index(node.Func.Params, node); i >= 0 && len(frames) > 1 {
			return frames[len(frames)-2].Call.Node.(*ir.Call).Args[i : i+1]
		}
		return []ir.Expr{node.Init}
	case *ir.Assign:
		if node.Op == "" {
			return []ir.Expr{node.Y}
		}
		return []ir.Expr{&ir.Load{X: node.X}, node.Y}
	case ir.Expr:
		return []ir.Expr{node}
	}
	return nil
}

func (q *inquiry) causes(r *reason, h *history, step, clock uint64, exprs []ir.Expr) ([]operand, error) {
	key := [2]uint64{h.Item, clock}
	if q.explained[key] {
		return nil, nil
	}
	q.explained[key] = true
	st, err := q.replayStatement(q.ctx, h, step, clock)
	if err != nil {
		return nil, err
	}
	if _, compound := r.node.(*ir.Assign); compound && len(exprs) == 2 {
		st.events[exprs[0]] = st.events[r.node]
	}
	return st.operandsOf(exprs...), nil
}

// explainReturn goes back from the end of a call, past its closing brace, to the return statement.
func (q *inquiry) explainReturn(r *reason) ([]operand, error) {
	h, end := q.history(r.item), r.returned.Before
	serial := end.Top().Serial
	at, found, err := h.Backward(q.ctx, end.Step+1, func(at *replay.State) bool {
		_, returns := at.Point().Node.(*ir.Return)
		return at.Top().Serial == serial && (returns || at.Top().First)
	})
	if err != nil {
		return nil, err
	}
	r.link.Origin, r.link.Moment = FromReturn, q.moment(r.item, end)
	ret, ok := at.Point().Node.(*ir.Return)
	if !found || !ok {
		r.link.Note = "the function ended without a return statement"
		return nil, nil
	}
	r.link.Moment = q.moment(r.item, at)
	return q.causes(r, h, at.Step, end.Clock, []ir.Expr{ret.X})
}

// Package explain reads histories to say where a value came from, and where two work-items or two runs part.
package explain

// Why grows a tree breadth first. A value in memory is explained by the latest store
// to it, a store by the operands of its expression, and a call by its return statement.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

const (
	maxLinks = 32
	maxParts = 16 // of a value that was stored piece by piece
)

type reason struct {
	operand
	link   Link
	node   ir.Node       // that made the store
	caller *record.Point // the call that it was made in
	parent *reason
	causes []*reason
}

type inquiry struct {
	*inspect.Run
	ctx       context.Context
	explained map[explanation]bool
}

// explanation is a store; for a list or a plain copy, one part of it.
type explanation struct {
	item, clock uint64
	source      ir.Expr
	offset      int64
}

// Why explains a value, as it is now or as the launch leaves it. An expression that is not in memory has its operands as causes.
func Why(ctx context.Context, ev inspect.Evaluator, text string, final bool) ([]Link, error) {
	e, err := ev.CheckPure(text, ev.Scope())
	if err != nil {
		return nil, err
	}
	v := ev.Here()
	root := &reason{operand: operand{name: ir.Text(e), item: v.Item, at: ev.At, final: final}, node: e}
	if !ir.IsLvalue(e) {
		if root.value, err = v.Eval(ctx, e); err != nil {
			return nil, err
		}
		return grow(ctx, ev.Run, root)
	}
	if root.where, err = v.Locate(ctx, e); err != nil {
		return nil, err
	}
	root.value = root.where.Read(ev.At)
	if root.where.Object.Space == types.Private && slices.Contains(v.Unborn, root.where.Object.Var) {
		root.value.Value = value.Missing(root.where.Type, value.Unset)
		root.at = nil
	}
	return grow(ctx, ev.Run, root)
}

// WhyElement is Why for an element of a buffer.
func WhyElement(ctx context.Context, ev inspect.Evaluator, name string, index int, final bool) ([]Link, error) {
	b, err := ev.Run.Buffer(name)
	if err != nil {
		return nil, err
	}
	where := inspect.Location{Object: b.Object, Offset: int64(index * b.Stride), Type: b.Stored}
	element := operand{name: ev.Run.NameOf(where.Extents()[0], where.Type), value: where.Read(ev.At), item: ev.History.Item, at: ev.At, where: where, final: final}
	return grow(ctx, ev.Run, &reason{operand: element})
}

func grow(ctx context.Context, of *inspect.Run, root *reason) ([]Link, error) {
	q := &inquiry{Run: of, ctx: ctx, explained: map[explanation]bool{}}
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
	if r.final {
		if err := q.findWriter(&r.operand); err != nil {
			return nil, err
		}
	}
	r.link = Link{Name: r.name, Value: q.Show(r.value, 0)}
	switch {
	case r.at == nil:
		r.link.Note = "its declaration has not run yet"
		return nil, nil
	case r.returned != nil:
		return q.explainReturn(r)
	case r.where.Object == nil:
		r.link.Note = "computed by the debugger"
		st := &statement{ctx: q.ctx, run: q.Run, item: r.item, start: r.at, last: r.at}
		return st.operandsOf(r.node.(ir.Expr)), nil
	case r.where.Lanes != nil:
		return q.inParts(r)
	}
	x := r.where.Extents()[0]
	if !q.Layout.Inside(x) {
		r.link.Note = "out of bounds; " + q.Bounds(x.Object)
		r.link.Value.Text = "<out of bounds>"
		st := &statement{ctx: q.ctx, run: q.Run, item: r.item, start: r.at, last: r.at}
		ir.Children(r.node, st.walk) // only the root has a node yet; the others' indexes are their siblings
		return st.operands, nil
	}
	entry, err := q.History(r.item).LastWrite(q.ctx, x, r.at)
	if err != nil {
		return nil, err
	}
	edit := q.FirstStepEdit(r.item, x)
	if entry != nil {
		edit = q.EditOf(&entry.Event)
	}
	var wrote replay.Extent
	switch {
	case entry != nil && entry.Kind != record.Declare:
		wrote = q.Layout.Intersect(x, q.Layout.ExtentOf(&entry.Event))
	case edit != nil:
		wrote = q.Layout.Intersect(x, inspect.EditedBytes(*edit))
	default:
		r.link.Note = q.unwrittenOrigin(r, x)
		return nil, nil
	}
	switch {
	case wrote.Size < x.Size && r.value.Len() > 0 && r.where.Type.Kind != types.Union:
		return q.inParts(r)
	case wrote.Size < x.Size:
		return q.inPieces(r, wrote), nil
	case edit != nil:
		r.link.Note, r.link.Moment = "set in the debugger", q.MomentOf(edit)
		return nil, nil
	}
	return q.explainStore(r, x, entry)
}

// unwrittenOrigin says where a value came from that no store in the history made.
func (q *inquiry) unwrittenOrigin(r *reason, x replay.Extent) string {
	o, input := x.Object, inspect.NewDatum(q.Layout.Input(x), r.where.Type)
	switch {
	case r.value.State() == value.Unset:
		return "never set; declared at " + o.Pos.String()
	case o.Arg < 0 && o.Var != nil && o.Var.Param:
		return "argument of the kernel"
	case input.State() == value.Unset && o.Space == types.Local:
		return "no store to it was seen at a barrier: it is uninitialised, or races"
	case !input.Same(r.value.Value) && r.parent != nil && replay.IsAtomic(r.parent.node):
		return leftByAtomics
	case !input.Same(r.value.Value):
		return "stored by another work-item, with no barrier in between"
	case o.Arg < 0:
		return "constant, defined at " + o.Pos.String()
	case r.value.Doubt != replay.Certain:
		return "input of the launch, unless another work-item has written it"
	}
	return "input of the launch"
}

// inParts explains a vector or an aggregate by its lanes, elements or fields, unless one assignment made them all.
func (q *inquiry) inParts(r *reason) (parts []operand, err error) {
	var first *replay.Record
	together := r.value.Len() <= maxParts
	for i := range min(r.value.Len(), maxParts) {
		t, offset := value.Part(r.where.Type, i)
		where := inspect.Location{Object: r.where.Object, Offset: r.where.Offset + int64(offset), Type: t}
		if r.where.Lanes != nil {
			where.Offset = r.where.Extents()[i].Offset
		}
		parts = append(parts, operand{
			name: q.NameOf(where.Extents()[0], t), value: inspect.Datum{Value: r.value.At(i), Doubt: r.partDoubt(where)}, item: r.item, at: r.at, where: where, final: r.final,
		})
		if x := where.Extents()[0]; together {
			entry, err := q.History(r.item).LastWrite(q.ctx, x, r.at)
			if err != nil {
				return nil, err
			}
			first = cmp.Or(first, entry)
			together = entry != nil && entry.Kind == record.Store && !entry.Shared && !entry.IsEdit() &&
				entry.Node == first.Node && entry.Statement == first.Statement && q.Layout.Intersect(x, q.Layout.ExtentOf(&entry.Event)) == x
		}
	}
	if together {
		return q.explainStore(r, parts[0].where.Extents()[0], first)
	}
	r.link.Note, r.link.More = "set in parts", r.value.Len() > maxParts
	return parts, nil
}

func (r *reason) partDoubt(part inspect.Location) replay.Doubt {
	if r.final {
		return replay.Certain
	}
	return r.at.Doubt(part.Extents()[0])
}

// inPieces explains a number or a union that a store made only some bytes of, in pieces that the store does not divide.
func (q *inquiry) inPieces(r *reason, wrote replay.Extent) (pieces []operand) {
	whole := r.where.Extents()[0]
	size := int64(8)
	for whole.Size%size != 0 || wrote.Size%size != 0 || (wrote.Offset-whole.Offset)%size != 0 {
		size /= 2
	}
	for offset := int64(0); offset < min(whole.Size, maxParts*size); offset += size {
		where := inspect.Location{Object: whole.Object, Offset: whole.Offset + offset}
		where.Type = scalarAt(where.Object, where.Offset, int(size))
		pieces = append(pieces, operand{
			name: q.NameOf(where.Extents()[0], where.Type), value: inspect.Datum{Value: r.value.Slice(int(offset), where.Type), Doubt: r.partDoubt(where)},
			item: r.item, at: r.at, where: where, final: r.final,
		})
	}
	r.link.Note, r.link.More = "set in parts", whole.Size > maxParts*size
	return pieces
}

// scalarAt returns the type of an object's own scalar of a size at an offset, or else the unsigned integer of that size.
func scalarAt(o *record.Object, offset int64, size int) *types.Type {
	unsigned := types.Scalar(map[int]types.Kind{1: types.UChar, 2: types.UShort, 4: types.UInt, 8: types.ULong}[size])
	if _, part, rest := inspect.PathTo(o, offset, unsigned); rest == 0 && part.IsNumeric() && part.Size() == size {
		return part.Unqualified()
	}
	return unsigned
}

// writersTraced is how many of the work-items that store to an element are traced, to find the one whose value stayed.
const writersTraced = 16

// findWriter gives an operand its value after the launch, and moves it to the end of the work-item that left that value.
func (q *inquiry) findWriter(o *operand) error {
	where := o.where
	if where.Object == nil || where.Object.Arg < 0 || where.Object.Space == types.Local || where.Lanes != nil {
		return fmt.Errorf("%s is not an element of a buffer, so it does not outlast the launch", o.name)
	}
	x := where.Extents()[0]
	if !q.Layout.Inside(x) {
		return fmt.Errorf("cannot access %s: %s", o.name, q.Bounds(x.Object))
	}
	left, err := q.Final(q.ctx, x)
	if err != nil {
		return err
	}
	o.value = inspect.NewDatum(left, where.Type)
	writers, err := q.Runner.Writers(q.ctx, record.Span(x))
	if err != nil {
		return err
	}
	// With no writer, any history will do: it shows the input, or an assignment.
	candidates := lastItems(writers, writersTraced)
	if len(candidates) == 0 {
		candidates = []uint64{o.item}
	}
	for _, item := range candidates {
		end, err := q.History(item).At(q.ctx, math.MaxUint64)
		if err != nil {
			return err
		}
		o.item, o.at = item, end
		if where.Read(end).Same(o.value.Value) {
			break
		}
	}
	return nil
}

// lastItems returns up to count members of a set, the highest first.
func lastItems(set inspect.ItemSet, count int) (items []uint64) {
	for item, ok := set.Prev(math.MaxUint64); ok && len(items) < count; item, ok = set.Prev(item - 1) {
		items = append(items, item)
		if item == 0 {
			break
		}
	}
	return items
}

package session

// Why grows a tree breadth first. A value in memory is explained by the latest store
// to it, a store by the operands of its expression, and a call by its return statement.

import (
	"cmp"
	"context"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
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
	*run
	ctx       context.Context
	explained map[explanation]bool
}

// explanation is a store; for a list or a plain copy, one part of it.
type explanation struct {
	item, clock uint64
	source      ir.Expr
	offset      int64
}

// Why follows the value of expr back through the stores that made it.
func (s *Session) Why(ctx context.Context, expr string) ([]Link, error) {
	return s.why(ctx, false, func() (*reason, error) { return s.subject(ctx, expr) })
}

// WhyFinal is Why for part of a buffer as the launch leaves it.
func (s *Session) WhyFinal(ctx context.Context, expr string) ([]Link, error) {
	return s.why(ctx, true, func() (*reason, error) { return s.subject(ctx, expr) })
}

// WhyElement is Why, or WhyFinal, for an element of one of the Buffers.
func (s *Session) WhyElement(ctx context.Context, name string, index int, final bool) ([]Link, error) {
	return s.why(ctx, final, func() (*reason, error) {
		b, err := s.run.buffer(name)
		if err != nil {
			return nil, err
		}
		where := location{object: b.object, offset: int64(index * b.stride), typ: b.stored}
		name := s.run.nameOf(where.extents()[0], where.typ)
		return &reason{operand: operand{name: name, value: where.read(s.at), item: s.history.Item, at: s.at, where: where}}, nil
	})
}

func (s *Session) why(ctx context.Context, final bool, subject func() (*reason, error)) ([]Link, error) {
	return look(ctx, s, func() (_ []Link, err error) {
		if final {
			_, err = s.survey(ctx)
		} else {
			err = s.sync(ctx)
		}
		if err != nil {
			return nil, err
		}
		root, err := subject()
		if err != nil {
			return nil, err
		}
		root.final = final
		return (&inquiry{run: s.run, ctx: ctx, explained: map[explanation]bool{}}).grow(root)
	})
}

func (q *inquiry) grow(root *reason) ([]Link, error) {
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
	if r.final {
		if err := q.findWriter(&r.operand); err != nil {
			return nil, err
		}
	}
	r.link = Link{Name: r.name, Value: q.show(r.value, 0)}
	switch {
	case r.at == nil:
		r.link.Origin, r.link.Note = FromNowhere, "its declaration has not run yet"
		return nil, nil
	case r.returned != nil:
		return q.explainReturn(r)
	case r.where.object == nil:
		r.link.Note = "computed by the debugger"
		st := &statement{ctx: q.ctx, run: q.run, item: r.item, start: r.at, last: r.at}
		return st.operandsOf(r.node.(ir.Expr)), nil
	case r.where.lanes != nil:
		return q.inParts(r)
	}
	x := r.where.extents()[0]
	if !q.layout.Inside(x) {
		r.link.Origin, r.link.Note = FromNowhere, "out of bounds; "+q.bounds(x.Object)
		r.link.Value.Text = "<out of bounds>"
		st := &statement{ctx: q.ctx, run: q.run, item: r.item, start: r.at, last: r.at}
		ir.Children(r.node, st.walk) // only the root has a node yet; the others' indexes are their siblings
		return st.operands, nil
	}
	entry, err := q.history(r.item).LastWrite(q.ctx, x, r.at)
	if err != nil {
		return nil, err
	}
	edit := q.firstStepEdit(r.item, x)
	if entry != nil {
		edit = q.editOf(&entry.Event)
	}
	var wrote replay.Extent
	switch {
	case entry != nil && entry.Kind != record.Declare:
		wrote = q.layout.Intersect(x, q.layout.ExtentOf(&entry.Event))
	case edit != nil:
		wrote = q.layout.Intersect(x, editedBytes(*edit))
	default:
		q.explainUnwritten(r, x)
		return nil, nil
	}
	switch {
	case wrote.Size < x.Size && r.value.Len() > 0 && r.where.typ.Kind != types.Union:
		return q.inParts(r)
	case wrote.Size < x.Size:
		return q.inPieces(r, wrote), nil
	case edit != nil:
		r.link.Origin, r.link.Note, r.link.Moment = FromEdit, "set in the debugger", q.momentOf(edit)
		return nil, nil
	}
	return q.explainStore(r, x, entry)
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
	case !input.Same(r.value.Value) && r.parent != nil && replay.IsAtomic(r.parent.node):
		r.link.Origin, r.link.Note = FromUnknown, leftByAtomics
	case !input.Same(r.value.Value):
		r.link.Origin, r.link.Note = FromUnknown, "stored by another work-item, with no barrier in between"
	case o.Arg < 0:
		r.link.Origin, r.link.Note = FromInput, "constant, defined at "+o.Pos.String()
	case r.value.doubt != replay.Certain:
		r.link.Origin, r.link.Note = FromInput, "input of the launch, unless another work-item has written it"
	default:
		r.link.Origin, r.link.Note = FromInput, "input of the launch"
	}
}

// inParts explains a vector or an aggregate by its lanes, elements or fields, unless one assignment made them all.
func (q *inquiry) inParts(r *reason) (parts []operand, err error) {
	var first *replay.Record
	together := r.value.Len() <= maxParts
	for i := range min(r.value.Len(), maxParts) {
		t, offset := value.Part(r.where.typ, i)
		where := location{object: r.where.object, offset: r.where.offset + int64(offset), typ: t}
		if r.where.lanes != nil {
			where.offset = r.where.extents()[i].Offset
		}
		parts = append(parts, operand{
			name: q.nameOf(where.extents()[0], t), value: datum{r.value.At(i), r.partDoubt(where)}, item: r.item, at: r.at, where: where, final: r.final,
		})
		if x := where.extents()[0]; together {
			entry, err := q.history(r.item).LastWrite(q.ctx, x, r.at)
			if err != nil {
				return nil, err
			}
			first = cmp.Or(first, entry)
			together = entry != nil && entry.Kind == record.Store && !entry.Shared && !entry.IsEdit() &&
				entry.Node == first.Node && entry.Statement == first.Statement && q.layout.Intersect(x, q.layout.ExtentOf(&entry.Event)) == x
		}
	}
	if together {
		return q.explainStore(r, parts[0].where.extents()[0], first)
	}
	r.link.Note, r.link.More = "set in parts", r.value.Len() > maxParts
	return parts, nil
}

func (r *reason) partDoubt(part location) replay.Doubt {
	if r.final {
		return replay.Certain
	}
	return r.at.Doubt(part.extents()[0])
}

// inPieces explains a number or a union that a store made only some bytes of, in pieces that the store does not divide.
func (q *inquiry) inPieces(r *reason, wrote replay.Extent) (pieces []operand) {
	whole := r.where.extents()[0]
	size := int64(8)
	for whole.Size%size != 0 || wrote.Size%size != 0 || (wrote.Offset-whole.Offset)%size != 0 {
		size /= 2
	}
	for offset := int64(0); offset < min(whole.Size, maxParts*size); offset += size {
		where := location{object: whole.Object, offset: whole.Offset + offset}
		where.typ = scalarAt(where.object, where.offset, int(size))
		pieces = append(pieces, operand{
			name: q.nameOf(where.extents()[0], where.typ), value: datum{r.value.Slice(int(offset), where.typ), r.partDoubt(where)},
			item: r.item, at: r.at, where: where, final: r.final,
		})
	}
	r.link.Note, r.link.More = "set in parts", whole.Size > maxParts*size
	return pieces
}

// scalarAt returns the type of an object's own scalar of a size at an offset, or else the unsigned integer of that size.
func scalarAt(o *record.Object, offset int64, size int) *types.Type {
	unsigned := types.Scalar(map[int]types.Kind{1: types.UChar, 2: types.UShort, 4: types.UInt, 8: types.ULong}[size])
	if _, part, rest := pathTo(o, offset, unsigned); rest == 0 && part.IsNumeric() && part.Size() == size {
		return part.Unqualified()
	}
	return unsigned
}

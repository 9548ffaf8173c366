// Package explain reads histories to say where a value came from, and where two work-items or two runs part.
package explain

// Why grows a tree breadth first. A value in memory is explained by the latest store
// to it, a store by the operands of its expression, and a call by its return statement.

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

const (
	maxLinks = 32 // apart from addresses and loop counters
	maxParts = 16 // of a value that was stored piece by piece
)

const launchInput = "input of the launch"

type reason struct {
	operand
	asked     operand // as it was before it was followed into another work-item
	run       *inspect.Run
	link      Link
	node      ir.Node       // that made the store
	writer    uint64        // the work-item that did
	caller    *record.Point // the call that it was made in
	contested string        // why another store may have made the value, if so
	opened    bool          // it is followed although it repeats a link above
	relays    bool          // it is a parameter that was given a variable as it is
	start     *operand      // of a repeat, the value before the first round
	parent    *reason
	causes    []*reason
}

type inquiry struct {
	*inspect.Run
	ctx       context.Context
	unfolded  bool
	counters  map[*ir.Var]bool
	explained map[explanation]bool
	followed  map[storeSite]bool // the stores whose causes the chain shows
	searches  int
}

// Options say what Why explains, and how fully.
type Options struct {
	Final    bool // the value as the launch leaves it
	Unfolded bool // follow addresses and loop counters as well
}

// explanation is a store; for a list or a plain copy, one part of it.
type explanation struct {
	item, clock uint64
	source      ir.Expr
	offset      int64
}

// Why explains a value. An expression that is not in memory has its operands as causes.
// With no text it explains what the current statement stores.
func Why(ctx context.Context, ev inspect.Evaluator, text string, options Options) ([]Link, error) {
	if text == "" {
		return whyStored(ctx, ev, options)
	}
	if where, isPixel, err := inspect.LocatePixel(ctx, ev, text); err != nil {
		return nil, err
	} else if isPixel {
		return whyAt(ctx, ev.Run, ev.History.Item, ev.At, where, options)
	}
	e, err := ev.CheckPure(text, ev.Scope())
	if err != nil {
		return nil, err
	}
	v := ev.Here()
	root := &reason{operand: operand{name: ir.Text(e), item: v.Item, at: ev.At, final: options.Final}, node: e}
	if !ir.IsLvalue(e) {
		if root.value, err = v.Eval(ctx, e); err != nil {
			return nil, err
		}
		return grow(ctx, ev.Run, root, options)
	}
	if root.where, err = v.Locate(ctx, e); err != nil {
		return nil, err
	}
	root.value = root.where.Read(ev.At)
	if root.where.Object.Space == types.Private && slices.Contains(v.Unborn, root.where.Object.Var) {
		root.value.Value = value.Missing(root.where.Type, value.Unset)
		root.at = nil
	}
	return grow(ctx, ev.Run, root, options)
}

// WhyElement is Why for an element of a buffer.
func WhyElement(ctx context.Context, ev inspect.Evaluator, name string, index int, final bool) ([]Link, error) {
	b, err := ev.Run.Buffer(name)
	if err != nil {
		return nil, err
	}
	return whyAt(ctx, ev.Run, ev.History.Item, ev.At, b.Element(index), Options{Final: final})
}

// WhyFinalAt explains some bytes of an argument as a launch leaves them.
func WhyFinalAt(ctx context.Context, run *inspect.Run, where inspect.Location) ([]Link, error) {
	return whyAt(ctx, run, 0, nil, where, Options{Final: true})
}

func whyAt(ctx context.Context, run *inspect.Run, item uint64, at *replay.State, where inspect.Location, options Options) ([]Link, error) {
	element := operand{name: run.NameOf(where.Extents()[0], where.Type), item: item, at: at, where: where, final: options.Final}
	if !options.Final {
		element.value = where.Read(at)
	}
	return grow(ctx, run, &reason{operand: element}, options)
}

// whyStored explains the last store of the current statement, which has yet to run.
func whyStored(ctx context.Context, ev inspect.Evaluator, options Options) ([]Link, error) {
	st, err := replayStatement(ctx, ev.History, ev.Current().Step, math.MaxUint64)
	if err != nil {
		return nil, err
	}
	var last *replay.Record
	for _, events := range st.events {
		for _, e := range events {
			if e.Kind == record.Store && !e.IsEdit() && (last == nil || e.Before.Clock > last.Before.Clock) {
				last = e
			}
		}
	}
	if last == nil || ev.At.Ended {
		return nil, errors.New("this statement stores nothing; name an expression to explain")
	}
	where := inspect.Location{Object: last.Object, Offset: last.Offset, Type: accessType(&last.Event)}
	if last.Object.Type.Kind == types.Image {
		image := ev.Run.DescribeBuffer(last.Object)
		where = image.Element(int(last.Offset))
	}
	return whyAt(ctx, ev.Run, ev.History.Item, st.end, where, options)
}

// Causes returns the links below one that has More.
func Causes(ctx context.Context, link Link) ([]Link, error) {
	r := link.reason
	if r == nil {
		return nil, nil
	}
	chain, err := grow(ctx, r.run, &reason{operand: r.asked, parent: r.parent, opened: true}, Options{})
	if err != nil {
		return nil, err
	}
	for i := range chain {
		chain[i].Depth += link.Depth
	}
	return chain[1:], nil
}

func grow(ctx context.Context, of *inspect.Run, root *reason, options Options) ([]Link, error) {
	q := &inquiry{
		Run: of, ctx: ctx, unfolded: options.Unfolded, counters: loopCounters(of.Runner.Table),
		explained: map[explanation]bool{}, followed: map[storeSite]bool{},
	}
	causes, err := q.explain(root)
	if err != nil {
		return nil, err
	}
	type branch struct {
		*reason
		operands []operand
	}
	for queue, links := []branch{{root, causes}}, 1; len(queue) > 0; queue = queue[1:] {
		r, operands := queue[0].reason, queue[0].operands
		if r != root && links+q.countUnfolded(r, operands) > maxLinks {
			r.link.More = r.link.More || len(operands) > 0
			continue
		}
		for i := 0; i < len(operands); i++ {
			cause, deeper, err := q.explainCause(r, operands[i])
			if err != nil {
				return nil, err
			}
			r.causes = append(r.causes, cause)
			if cause.start != nil && !cause.first {
				cause.start.first = true
				operands = append(operands, *cause.start)
			}
			if cause.link.Fold <= FoldedRepeat {
				links++
			}
			if cause.link.Fold == NotFolded {
				queue = append(queue, branch{cause, deeper})
			} else {
				cause.link.More = cause.link.More || len(deeper) > 0
			}
		}
		slices.SortStableFunc(r.causes, func(a, b *reason) int { return cmp.Compare(a.rank(), b.rank()) })
	}
	return root.flatten(nil, 0), nil
}

// explainCause explains an operand of r. A parameter that was given a variable is passed over, since the call is shown above.
func (q *inquiry) explainCause(r *reason, o operand) (cause *reason, deeper []operand, err error) {
	cause = &reason{operand: o, parent: r}
	cause.link.Fold = q.foldOf(r, o)
	if deeper, err = q.explain(cause); err != nil {
		return nil, nil, err
	}
	if cause.relays && !q.unfolded && cause.link.Fold == NotFolded && len(deeper) == 1 && q.foldOf(r, deeper[0]) == NotFolded {
		return q.explainCause(r, deeper[0])
	}
	if len(deeper) == 0 && !cause.link.More && cause.link.Fold == FoldedRepeat {
		cause.link.Fold = NotFolded
	}
	return cause, deeper, nil
}

// rank orders the causes of one link: data, earlier rounds, what those began with, and then addresses and counters.
func (r *reason) rank() int {
	switch {
	case r.link.Fold > FoldedRepeat:
		return 1 + int(r.link.Fold)
	case r.first:
		return 2
	case r.link.Rounds > 0:
		return 1
	}
	return 0
}

func (r *reason) flatten(links []Link, depth int) []Link {
	r.link.Depth, r.link.reason = depth, r
	if r.first {
		r.link.Note = strings.TrimSuffix("before the first round; "+r.link.Note, "; ")
	}
	links = append(links, r.link)
	for _, cause := range r.causes {
		links = cause.flatten(links, depth+1)
	}
	return links
}

// explain fills in a link, and returns its causes.
func (q *inquiry) explain(r *reason) ([]operand, error) {
	r.asked = r.operand
	if r.final {
		if err := q.findWriter(r); err != nil {
			return nil, err
		}
	}
	r.run, r.link.Name, r.link.Value = q.Run, r.name, q.ShowAt(r.where, r.value)
	switch {
	case r.at == nil:
		r.link.Note = "its declaration has not run yet"
		return nil, nil
	case r.returned != nil:
		return q.explainReturn(r)
	case r.where.Object == nil:
		r.link.Note = "computed by the debugger"
		st := &statement{ctx: q.ctx, run: q.Run, item: r.item, start: r.at, last: r.at, pixels: true}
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
		return q.explainUnwritten(r, x)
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

// explainUnwritten says where a value came from that no store in the history made.
func (q *inquiry) explainUnwritten(r *reason, x replay.Extent) (causes []operand, err error) {
	o, input := x.Object, inspect.NewDatum(q.Layout.Input(x), r.where.Type)
	if o.Arg >= 0 && o.Space != types.Local && (r.value.State() == value.Unset || input.Same(r.value.Value)) {
		r.link.Input = &r.where
	}
	switch {
	case r.value.State() == value.Unset:
		r.link.Note = "never set; declared at " + o.Pos.String()
	case o.Arg < 0 && o.Var != nil && o.Var.Param:
		r.link.Note = "argument of the kernel"
	case input.State() == value.Unset && o.Space == types.Local:
		r.link.Note = "no store to it was seen at a barrier: it is uninitialised, or races"
	case !input.Same(r.value.Value) && r.parent != nil && replay.IsAtomic(r.parent.node):
		r.link.Note = leftByAtomics
	case !input.Same(r.value.Value):
		r.link.Note = "stored by another work-item, with no barrier in between"
		return q.followElsewhere(r, x)
	case o.Arg < 0:
		r.link.Note = "constant, defined at " + o.Pos.String()
	case r.value.Doubt != replay.Certain:
		r.link.Note, err = q.doubtedInput(r, x)
	default:
		r.link.Note = launchInput
	}
	return nil, err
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

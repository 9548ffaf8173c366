package explain

import (
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

const leftByAtomics = "left by the atomic operations of other work-items"

// explainStore fills in a link whose value a store made, here or in another work-item, and returns the store's operands.
func (q *inquiry) explainStore(r *reason, x replay.Extent, entry *replay.Record) (causes []operand, err error) {
	item := r.item
	if r.contested != "" {
		r.link.Note = r.contested
	} else if entry.Kind == record.Store && x.Object.Type.Kind != types.Image && q.Layout.ExtentOf(&entry.Event) == x && len(entry.Value) == len(r.value.Bytes) &&
		contradicts(r.value, inspect.EventDatum(&entry.Event, r.where.Type)) {
		r.link.Note = "changed by another work-item after the store at " + entry.Pos.String()
		if r.parent != nil && replay.IsAtomic(r.parent.node) {
			r.link.Note = leftByAtomics
			return nil, nil
		}
		return q.followElsewhere(r, x)
	}
	if entry.Shared {
		seen := entry
		item = seen.Item
		if entry, err = q.ownStore(x, seen); err != nil {
			return nil, err
		}
		if entry == nil {
			r.link.Note = "stored by " + q.ItemName(item) + " at " + seen.Pos.String() + ", which it did not repeat when traced"
			return nil, nil
		}
	}
	h := q.History(item)
	if frames := entry.Before.Frames; len(frames) > 1 {
		r.caller = frames[len(frames)-2].Call
	}
	r.node, r.writer = entry.Node, item
	above, bad := r.repeated(), isBad(r.value.Value)
	switch {
	case r.opened || r.link.Fold != NotFolded:
	case above == nil:
		if q.followed[r.site()] && !bad && !q.unfolded && !isParameter(r.node) {
			r.link.Fold = FoldedRepeat
		}
	case !above.samePlace(r) && (bad || q.unfolded):
	case bad && !entry.Shared && item == r.item:
		if entry, err = q.turnedBad(h, r, entry); err != nil {
			return nil, err
		}
	default:
		r.link.Moment, r.link.More, r.link.Fold = q.Moment(item, entry.Before), true, FoldedRepeat
		if above.samePlace(r) {
			r.start, err = q.foldRounds(r, entry)
		}
		return nil, err
	}
	r.link.Moment = q.Moment(item, entry.Before)
	if entry.Kind == record.Clobber {
		r.link.Note = "what was stored is not recorded"
	}
	exprs := sources(entry)
	if r.link.Fold == NotFolded {
		q.followed[r.site()] = true
	}
	if len(exprs) == 1 && isParameter(r.node) {
		_, r.relays = exprs[0].(*ir.Load)
	}
	if p, isPart := partStored(exprs, entry, r.where); isPart {
		return q.causesOfPart(r, h, entry, entry.Statement, exprs[0], p)
	}
	return q.causes(r, h, entry, entry.Statement, exprs)
}

// contradicts reports whether two values are both known, and not the same.
func contradicts(a, b inspect.Datum) bool {
	return a.State() == value.Known && b.State() == value.Known && !a.Same(b.Value)
}

// part is the typ that lies at an offset in some value.
type part struct {
	offset int64
	typ    *types.Type
}

// converted returns the same lanes of a value whose lanes have another type, as halves and the floats that they load as.
// It returns false if the part is not made of whole lanes.
func (p part) converted(from, to *types.Type) (part, bool) {
	size := int64(from.Size())
	if from.Size() == to.Size() {
		return p, true
	}
	count := p.typ.Size() / from.Size()
	if p.typ.Kind == types.Vector && p.typ.Elem.Size() == from.Size() {
		count = p.typ.Len
	}
	if p.offset%size != 0 || p.typ.Size()%from.Size() != 0 {
		return p, false
	}
	if count > 1 {
		return part{p.offset / size * int64(to.Size()), types.ArrayOf(to, count)}, true
	}
	return part{p.offset / size * int64(to.Size()), to}, true
}

// causesOfPart is causes for a part of e's value. It leaves out what only the other parts came from.
func (q *inquiry) causesOfPart(r *reason, h *inspect.History, entry *replay.Record, step uint64, e ir.Expr, p part) ([]operand, error) {
	e, p.offset = partOf(e, p.offset, int64(p.typ.Size()))
	causes, err := q.causes(r, h, entry, step, []ir.Expr{e})
	if len(causes) == 0 || !isCopy(e) || p.typ.Size() >= e.Type().Size() || e.Type().Lanes() == 1 && !e.Type().IsAggregate() {
		return causes, err
	}
	whole := true
	if call := builtinOf(e, builtin.VectorLoad); call != nil {
		p, whole = p.converted(call.Type().Lane(), runType(call, 1))
	}
	if whole {
		causes = q.narrowedFirst(causes, e, p)
	}
	return causes, err
}

// narrowedFirst narrows what a copy read to a part of it. A swizzle of shared memory is read as one operand for each lane.
func (q *inquiry) narrowedFirst(causes []operand, e ir.Expr, p part) []operand {
	lanes, size := e.Type().Lanes(), int64(p.typ.Size())
	if e.Type().Kind == types.Vector && causes[0].value.Type.Size() == e.Type().Lane().Size() {
		if lane := int(p.offset / size); len(causes) >= lanes && p.typ.Size() == e.Type().Lane().Size() {
			return append([]operand{causes[lane]}, causes[lanes:]...)
		}
		return causes
	}
	causes[0] = q.narrowed(causes[0], p.offset, p.typ)
	return causes
}

// isCopy reports whether e has the bytes, or the lanes, of its first operand.
func isCopy(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Load:
		return true
	case *ir.Call:
		return e.Func.Body != nil
	}
	return builtinOf(e, builtin.VectorLoad) != nil
}

// partStored returns the part of the value of a store's only source that went to target, if there is just such a part.
func partStored(exprs []ir.Expr, store *replay.Record, target inspect.Location) (p part, ok bool) {
	if len(exprs) != 1 || exprs[0] == nil || target.Lanes != nil || target.Object != store.Object {
		return p, false
	}
	source := exprs[0].Type()
	p, ok = part{target.Offset - store.Offset, target.Type}, true
	switch node := store.Node.(type) {
	case *ir.Var:
		p.offset = target.Offset // a list is stored element by element
	case *ir.Assign:
		if source.Size() != len(store.Value) {
			lane := sourceLane(node, store)
			p.offset += int64(lane * len(store.Value))
			ok = lane >= 0 && target.Type.Size() <= len(store.Value)
		}
	case *ir.Builtin:
		if builtinOf(node, builtin.VectorStore) == nil {
			return p, false
		}
		p, ok = p.converted(runType(node, 1), source.Lane())
	default:
		return p, false
	}
	return p, ok && p.offset >= 0 && p.offset+int64(p.typ.Size()) <= int64(source.Size())
}

// sourceLane returns which lane of its right side an assignment to a swizzle stored in one event, or -1.
func sourceLane(assign *ir.Assign, store *replay.Record) int {
	swizzle, ok := assign.X.(*ir.Swizzle)
	if !ok {
		return -1
	}
	if _, nested := swizzle.X.(*ir.Swizzle); nested {
		return -1
	}
	vector := swizzle.X.Type()
	return slices.Index(swizzle.Lanes, int(store.Offset)%vector.Size()/vector.Lane().Size())
}

// partOf returns the smallest part of a list or vector literal that gives some of its bytes,
// and where they lie in that. It returns nil if the list leaves them zero.
func partOf(e ir.Expr, offset, size int64) (ir.Expr, int64) {
	within := func(start, length int) bool { return int64(start) <= offset && offset+size <= int64(start+length) }
	switch whole := e.(type) {
	case *ir.InitList:
		for _, elem := range whole.Elems {
			if t, start := value.Part(whole.T, elem.Index); within(start, t.Size()) {
				return partOf(elem.Value, offset-int64(start), size)
			} else if int64(start) < offset+size && offset < int64(start+t.Size()) {
				return e, offset
			}
		}
		return nil, 0
	case *ir.VectorLit:
		start := 0
		for _, part := range whole.Parts {
			length := part.Type().Lanes() * whole.T.Elem.Size()
			if within(start, length) {
				return partOf(part, offset-int64(start), size)
			}
			start += length
		}
	}
	return e, offset
}

// narrowed returns the t that lies at an offset in an operand.
func (q *inquiry) narrowed(source operand, offset int64, t *types.Type) operand {
	if offset+int64(t.Size()) > int64(len(source.value.Bytes)) {
		return source
	}
	if source.where.Lanes == nil {
		source.where.Offset, source.where.Type = source.where.Offset+offset, t
	} else if lanes := source.where.Extents(); t.Size() == source.where.Type.Elem.Size() && offset/lanes[0].Size < int64(len(lanes)) {
		source.where = inspect.Location{Object: source.where.Object, Offset: lanes[offset/lanes[0].Size].Offset, Type: t}
	} else {
		return source
	}
	named := source.where.Extents()[0]
	if source.returned != nil {
		named.Object = &record.Object{Name: source.name, Type: source.value.Type, Arg: -1}
	}
	source.name, source.value.Value = q.NameOf(named, t), source.value.Slice(int(offset), t)
	return source
}

func isBad(v value.Value) bool {
	return v.State() == value.Unset || inspect.AnyScalar(v, func(v value.Value) bool {
		return inspect.IsNaN(v) || v.Type.Kind.IsFloat() && v.State() == value.Known && math.IsInf(v.Float(), 0)
	})
}

// turnedBad skips the rounds of a loop that only passed a NaN, an infinity or an unset value on, and returns the store that began them.
func (q *inquiry) turnedBad(h *inspect.History, r *reason, last *replay.Record) (*replay.Record, error) {
	at, err := h.At(q.ctx, 0)
	if err != nil {
		return nil, err
	}
	x, first, continuing := r.where.Extents()[0], last, false
	err = at.RunTo(q.ctx, last.Before.Step+1, func(at *replay.State, e *record.Event, shared *record.SharedStore) {
		if at.Clock > last.Before.Clock || !replay.Writes(e) || !q.Layout.Overlap(x, q.Layout.ExtentOf(e)) {
			return
		}
		bad := shared == nil && e.Node == last.Node && e.Kind == record.Store && isBad(inspect.EventDatum(e, e.Type).Value)
		if bad && !continuing {
			first = replay.NewRecord(at, e, nil)
		}
		continuing = bad
	})
	if first.Before.Clock != last.Before.Clock {
		r.link.Note = "the first such value; later rounds passed it on"
		if q.Layout.ExtentOf(&first.Event) == x {
			r.link.Value = q.Show(inspect.EventDatum(&first.Event, r.where.Type), 0)
		}
	}
	return first, err
}

// ownStore finds, in the history of the work-item that made it, a store that was seen at a barrier.
func (q *inquiry) ownStore(x replay.Extent, seen *replay.Record) (entry *replay.Record, err error) {
	_, _, err = q.History(seen.Item).Scan(q.ctx, func(at *replay.State, e *record.Event, shared *record.SharedStore) {
		if shared == nil && at.Barriers == seen.Epoch && replay.Writes(e) && e.Pos == seen.Pos && q.Layout.Overlap(x, q.Layout.ExtentOf(e)) {
			entry = replay.NewRecord(at, e, nil)
		}
	}, func(at *replay.State) bool { return at.Barriers > seen.Epoch })
	return entry, err
}

// sources returns the expressions that a store took its value from.
func sources(entry *replay.Record) []ir.Expr {
	switch node := entry.Node.(type) {
	case *ir.Var:
		frames := entry.Before.Frames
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
		if call := builtinOf(node, builtin.VectorStore); call != nil {
			return call.Args[:1]
		}
		if call := builtinOf(node, builtin.ImageWrite); call != nil {
			return call.Args[len(call.Args)-1:]
		}
		return []ir.Expr{node}
	}
	return nil
}

// destination returns the expressions that say where a store went.
func destination(node ir.Node) (exprs []ir.Node) {
	switch node := node.(type) {
	case *ir.Assign:
		ir.Children(node.X, func(n ir.Node) { exprs = append(exprs, n) })
	case *ir.Builtin:
		for i, arg := range node.Args {
			if node.Class == builtin.VectorStore && i > 0 || node.Class == builtin.ImageWrite && i == 1 {
				exprs = append(exprs, arg)
			}
		}
	}
	return exprs
}

// causes returns the operands of exprs, which the statement at a step evaluated to make a record. Each is given once.
func (q *inquiry) causes(r *reason, h *inspect.History, entry *replay.Record, step uint64, exprs []ir.Expr) ([]operand, error) {
	st, err := replayStatement(q.ctx, h, step, entry.Before.Clock)
	if err != nil {
		return nil, err
	}
	for i, e := range slices.Backward(st.events[entry.Node]) {
		if e.Kind != record.Store {
			continue
		}
		// An asynchronous copy reads and stores one element after another, while a swizzle is read before its first lane is stored.
		if inspect.IsBuiltin(entry.Node) {
			st.events[entry.Node] = st.events[entry.Node][i+1:]
			break
		}
		st.last = e.Before
	}
	key := explanation{item: h.Item, clock: st.last.Clock}
	if len(exprs) == 1 {
		key.source = exprs[0]
		if isCopy(exprs[0]) {
			key.offset = r.where.Offset
		}
	}
	if q.explained[key] && r.link.Fold == NotFolded && !r.relays {
		r.link.Fold = FoldedRepeat
	}
	q.explained[key] = q.explained[key] || r.link.Fold == NotFolded
	if _, compound := r.node.(*ir.Assign); compound && len(exprs) == 2 {
		st.events[exprs[0]] = st.events[r.node]
	}
	st.pixels = true
	st.operandsOf(exprs...)
	st.addresses(destination(r.node)...)
	return st.operands, nil
}

// explainReturn goes back from the end of a call, past its closing brace, to the return statement.
func (q *inquiry) explainReturn(r *reason) ([]operand, error) {
	h, end := q.History(r.item), r.returned.Before
	serial := end.Top().Serial
	at, found, err := h.Backward(q.ctx, end.Step+1, func(at *replay.State) bool {
		_, returns := at.Point().Node.(*ir.Return)
		return at.Top().Serial == serial && (returns || at.Top().First)
	})
	if err != nil {
		return nil, err
	}
	r.link.Moment = q.Moment(r.item, end)
	ret, ok := at.Point().Node.(*ir.Return)
	if !found || !ok {
		r.link.Note = "the function ended without a return statement"
		return nil, nil
	}
	r.link.Moment = q.Moment(r.item, at)
	return q.causesOfPart(r, h, r.returned, at.Step, ret.X, part{r.where.Offset, r.value.Type})
}

package explain

// Who stores to an element, asked of the device for the whole launch.

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// Writers are the stores to one element in the whole launch, or in local memory those of one group.
type Writers struct {
	Name         string
	List         []Writer // by group, barrier and work-item
	Count, Items uint64   // of all stores and of the work-items that make them, listed or not
	Note         string   // "" or why none is Final
}

// Writer is one store.
type Writer struct {
	inspect.Moment        // just before the statement that stores
	Name           string // the part of the element that it stores
	Value          inspect.Value
	Final          bool // it is the last, in every run
	Note           string
}

// WritersOf lists the stores to an lvalue or a pixel.
func WritersOf(ctx context.Context, ev inspect.Evaluator, text string) (*Writers, error) {
	where, isPixel, err := inspect.LocatePixel(ctx, ev, text)
	if !isPixel {
		var e ir.Expr
		if e, err = ev.CheckPure(text, ev.Scope()); err == nil {
			where, err = ev.Here().Locate(ctx, e)
		}
	}
	if err != nil {
		return nil, err
	}
	return writersAt(ctx, ev, where)
}

// WritersOfElement is WritersOf for an element of a buffer.
func WritersOfElement(ctx context.Context, ev inspect.Evaluator, name string, index int) (*Writers, error) {
	b, err := ev.Run.Buffer(name)
	if err != nil {
		return nil, err
	}
	return writersAt(ctx, ev, b.Element(index))
}

func writersAt(ctx context.Context, ev inspect.Evaluator, where inspect.Location) (*Writers, error) {
	run, x := ev.Run, where.Extents()[0]
	all := &Writers{Name: run.NameOf(x, where.Type)}
	switch {
	case where.Lanes != nil:
		return nil, fmt.Errorf("name one lane or the whole vector, not %s", diag.Count(len(where.Lanes), "lane"))
	case x.Object.Space == types.Private && x.Object.Arg < 0:
		return nil, fmt.Errorf("%s is private to each work-item; name an element of a buffer, or try: history %[1]s", all.Name)
	case !run.Layout.Inside(x):
		return nil, fmt.Errorf("cannot access %s: %s", all.Name, run.Bounds(x.Object))
	}
	stores, err := run.Stores(ctx, x, ev.History.Item)
	if err != nil {
		return nil, err
	}
	all.Count, all.Items = stores.Count, stores.Items
	last, determined := stores.Last()
	if !determined {
		all.Note = undetermined(stores)
	}
	if slices.ContainsFunc(run.Edits, func(e record.Edit) bool { return run.Layout.Overlap(x, inspect.EditedBytes(e)) }) {
		all.Note, determined = "it is also set in the debugger", false
	}
	for i := range stores.List {
		w := describeStore(run, &stores.List[i], where)
		w.Final = determined && last == &stores.List[i]
		all.List = append(all.List, w)
	}
	return all, nil
}

func describeStore(run *inspect.Run, s *record.SpanStore, whole inspect.Location) Writer {
	t := whole.Type
	if s.Size < int64(t.Size()) {
		t = typeOfPart(s)
	}
	w := Writer{
		Moment: inspect.Moment{Item: run.Launch.WorkItem(s.Item), Step: s.Step, Pos: s.Pos, Function: s.Func.Name},
		Name:   run.NameOf(extentOf(s), t),
	}
	if s.Object.Type.Kind == types.Image && s.Type != nil {
		t = s.Type
	}
	w.Value = run.Show(inspect.EventDatum(&s.Event, t), 0)
	if s.Kind == record.Clobber {
		w.Note = "code without probes may have stored to it"
	}
	return w
}

func extentOf(s *record.SpanStore) replay.Extent {
	return replay.Extent{Object: s.Object, Offset: s.Offset, Size: s.Size}
}

// typeOfPart returns a type for the bytes of a store that covers only part of what was asked about.
func typeOfPart(s *record.SpanStore) *types.Type {
	if call := builtinOf(s.Node, builtin.VectorStore); call != nil && s.Size%int64(runType(call, 1).Size()) == 0 {
		return runType(call, int(s.Size)/runType(call, 1).Size())
	}
	if s.Type != nil && int64(s.Type.Size()) == s.Size {
		return s.Type
	}
	return types.ArrayOf(types.Scalar(types.UChar), int(s.Size))
}

// undetermined says why no store is the last in every run.
func undetermined(stores *record.Stores) string {
	plain := slices.ContainsFunc(stores.Latest(), func(s *record.SpanStore) bool { return !isAtomic(s.Node) })
	if plain {
		return "the final writer is not determined: work-items store to it in no fixed order"
	}
	return "the final writer is not determined: work-items update it with atomics"
}

func isAtomic(n ir.Node) bool { return builtinOf(n, builtin.Atomic) != nil }

// findWriter gives a reason its value after the launch, and moves it to the end of the work-item that left that value.
func (q *inquiry) findWriter(r *reason) error {
	where := r.where
	if where.Object == nil || where.Object.Arg < 0 || where.Object.Space == types.Local || where.Lanes != nil {
		return fmt.Errorf("%s is not an element of a buffer, so it does not outlast the launch", r.name)
	}
	x := where.Extents()[0]
	if !q.Layout.Inside(x) {
		return fmt.Errorf("cannot access %s: %s", r.name, q.Bounds(x.Object))
	}
	stores, err := q.Stores(q.ctx, x, r.item)
	if err != nil {
		return err
	}
	left, err := q.Final(q.ctx, x)
	if err != nil {
		return err
	}
	r.value = inspect.NewDatum(left, where.Type)
	// With no writer, any history will do: it shows the input, or an assignment.
	last, determined := stores.Leaving(left.Data)
	if last != nil {
		r.item = last.Item
	}
	if !determined {
		r.contested = undetermined(stores) + "; this is one of " + diag.Count(stores.Count, "store")
	}
	r.at, err = q.History(r.item).At(q.ctx, math.MaxUint64)
	return err
}

// maxSearches bounds the runs that one answer spends on values from other work-items.
const maxSearches = 8

// othersStores returns the stores to x by other work-items, and whether the device was asked.
func (q *inquiry) othersStores(r *reason, x replay.Extent) (others []record.SpanStore, asked bool, err error) {
	if q.searches == maxSearches || x.Object.Space == types.Private && x.Object.Arg < 0 {
		return nil, false, nil
	}
	q.searches++
	stores, err := q.Stores(q.ctx, x, r.item)
	if err != nil {
		return nil, false, err
	}
	return slices.DeleteFunc(slices.Clone(stores.List), func(s record.SpanStore) bool { return s.Item == r.item }), true, nil
}

// followElsewhere explains a value that no barrier has handed over, by the store in another work-item that has that value.
func (q *inquiry) followElsewhere(r *reason, x replay.Extent) ([]operand, error) {
	others, _, err := q.othersStores(r, x)
	others = slices.DeleteFunc(others, func(s record.SpanStore) bool {
		return s.Size != x.Size || len(s.Value) != len(r.value.Bytes) || !value.New(r.value.Type, s.Value).Same(r.value.Value)
	})
	if err != nil || len(others) == 0 {
		return nil, err
	}
	store := &others[len(others)-1]
	h := q.History(store.Item)
	at, err := h.At(q.ctx, store.Step)
	if err != nil {
		return nil, err
	}
	var entry *replay.Record
	_, _, err = h.Forward(q.ctx, at, func(at *replay.State, e *record.Event, shared *record.SharedStore) {
		if entry == nil && shared == nil && replay.Writes(e) && e.Node == store.Node && q.Layout.Overlap(x, q.Layout.ExtentOf(e)) {
			entry = replay.NewRecord(at, e, nil)
		}
	}, func(*replay.State) bool { return entry != nil })
	if err != nil || entry == nil {
		return nil, err
	}
	r.item, r.contested = store.Item, "no barrier lies between that store and the read"
	if len(others) > 1 {
		r.contested += "; it is one of " + diag.Count(len(others), "store") + " of this value"
	}
	return q.explainStore(r, x, entry)
}

// doubtedInput says who else stores to memory that a work-item sees as the input.
func (q *inquiry) doubtedInput(r *reason, x replay.Extent) (string, error) {
	others, asked, err := q.othersStores(r, x)
	switch {
	case !asked:
		return launchInput + ", unless another work-item has written it", err
	case len(others) == 0:
		return launchInput, nil
	}
	return fmt.Sprintf("%s, unless %s has written it; why -final follows that store", launchInput, q.ItemName(others[len(others)-1].Item)), nil
}

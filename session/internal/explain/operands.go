package explain

import (
	"cmp"
	"context"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// An operand is a value that a statement used: one in memory, or the result of a call.
type operand struct {
	name     string
	value    inspect.Datum
	item     uint64
	at       *replay.State    // when it was read
	where    inspect.Location // if it is in memory; of a call, only the offset in its result
	returned *replay.Record   // if a call gave it
	final    bool             // it is meant as the launch leaves it, whoever stored it
	address  bool             // it only says where another is read or stored
	first    bool             // it is what the rounds of a loop began with
}

// statement is one run of a statement, with the events that its own expressions made.
type statement struct {
	ctx      context.Context
	run      *inspect.Run
	item     uint64
	start    *replay.State
	last     *replay.State // just before the event that is being explained
	end      *replay.State // where the replay stopped
	events   map[ir.Node][]*replay.Record
	operands []operand

	pixels    bool // the pixels of an image count as operands
	inAddress bool
}

// replayStatement runs the statement at a step, up to the event at a clock or else to its end.
func replayStatement(ctx context.Context, h *inspect.History, step, until uint64) (*statement, error) {
	at, err := h.At(ctx, step)
	if err != nil {
		return nil, err
	}
	st := &statement{ctx: ctx, run: h.Run, item: h.Item, start: at.Clone(), events: map[ir.Node][]*replay.Record{}}
	st.last = st.start
	depth := len(at.Frames)
	visit := func(at *replay.State, e *record.Event, shared *record.SharedStore) {
		node := e.Node
		switch {
		case at.Clock == until:
			st.last = at.Clone()
			return
		case at.Clock > until || shared != nil:
			return
		case e.Kind == record.Return && len(at.Frames) == depth+1:
			node = at.Frames[depth-1].Call.Node
		case len(at.Frames) != depth || e.Kind != record.Load && e.Kind != record.Store:
			return
		}
		st.events[node] = append(st.events[node], replay.NewRecord(at, e, nil))
	}
	err = at.Advance(ctx, visit)
	// The statement goes on after its calls.
	for err == nil && !at.Ended && at.Clock <= until && len(at.Frames) > depth {
		err = at.Advance(ctx, visit)
	}
	st.end = at
	return st, err
}

// operandsOf returns what some expressions of the statement read, leaving out arms that were not taken.
func (st *statement) operandsOf(exprs ...ir.Expr) []operand {
	// Private reads leave no events. An assignment inside the expression may have changed them since.
	if slices.ContainsFunc(exprs, func(e ir.Expr) bool { return e != nil && inspect.Assigns(e) }) {
		st.last = st.start
	}
	for _, e := range exprs {
		st.walk(e)
	}
	return st.operands
}

func (st *statement) viewpoint() *inspect.Viewpoint {
	return &inspect.Viewpoint{Run: st.run, Item: st.item, At: st.last}
}

func (st *statement) walk(n ir.Node) {
	switch e := n.(type) {
	case nil:
	case *ir.Load:
		st.read(e, e.X)
	case *ir.Assign:
		if e.Op != "" {
			st.read(e, e.X)
		}
		st.walk(e.Y)
	case *ir.Call:
		for _, entry := range st.events[e] {
			st.operands = append(st.operands, operand{
				name: e.Func.Name + "()", value: inspect.EventDatum(&entry.Event, e.T), item: st.item, at: entry.Before, returned: entry,
				address: st.inAddress,
			})
		}
		if e.Func.Body == nil {
			ir.Children(e, st.walk)
		}
	case *ir.Builtin:
		st.builtin(e)
	case *ir.Cond:
		st.walk(e.Cond)
		holds, known := st.truth(e.Cond)
		if holds || !known {
			st.walk(e.Then)
		}
		if !holds {
			st.walk(e.Else)
		}
	case *ir.Binary:
		st.walk(e.X)
		if e.Op == "&&" || e.Op == "||" {
			if holds, known := st.truth(e.X); known && holds == (e.Op == "||") {
				return
			}
		}
		st.walk(e.Y)
	case *ir.StmtExpr:
		st.walk(e.Result)
	default:
		ir.Children(e, st.walk)
	}
}

// builtin adds what a built-in reads, and its arguments.
func (st *statement) builtin(call *ir.Builtin) {
	loaded := st.loads(call)
	if !loaded && call.Class == builtin.VectorLoad {
		st.readRun(call)
	}
	sampled := call.Class == builtin.ImageRead && st.pixels && st.readPixels(call)
	for i, arg := range call.Args {
		switch {
		case sampled && (i == 0 || arg.Type().Kind == types.Sampler):
		case sampled, call.Class == builtin.VectorLoad, loaded && (types.IsPointer(arg.Type()) || call.Class == builtin.AsyncCopy):
			st.addresses(arg)
		default:
			st.walk(arg)
		}
	}
}

// addresses adds operands that only say where others are.
func (st *statement) addresses(nodes ...ir.Node) {
	outer := st.inAddress
	st.inAddress = true
	for _, n := range nodes {
		st.walk(n)
	}
	st.inAddress = outer
}

func (st *statement) truth(e ir.Expr) (holds, known bool) {
	d, err := st.viewpoint().Eval(st.ctx, e)
	known = err == nil && d.Type.Kind != types.Vector && d.State() == value.Known && d.Doubt != replay.MayBeStale
	return known && d.IsTrue(), known
}

// read adds the lvalue that a node reads, and then what its address was computed from.
func (st *statement) read(node ir.Node, lvalue ir.Expr) {
	if !st.loads(node) {
		if where, err := st.viewpoint().Locate(st.ctx, lvalue); err == nil && !st.isLaunchPointer(where) {
			name := ir.Text(lvalue)
			if where.Lanes == nil {
				name = st.run.NameOf(where.Extents()[0], where.Type)
			}
			st.add(operand{name: name, value: where.Read(st.last), item: st.item, at: st.last, where: where})
		}
	}
	ir.Children(lvalue, func(n ir.Node) { st.addresses(n) })
}

// readRun adds the elements that a vload reads, where no event tells of them, as in private memory.
func (st *statement) readRun(call *ir.Builtin) {
	arguments, whole := st.viewpoint(), st.viewpoint()
	for _, arg := range call.Args {
		if _, err := arguments.Eval(st.ctx, arg); err != nil {
			return
		}
	}
	if _, err := whole.Eval(st.ctx, call); err != nil || len(whole.Reads) <= len(arguments.Reads) {
		return
	}
	first := whole.Reads[len(arguments.Reads)]
	where := inspect.Location{Object: first.Object, Offset: first.Offset, Type: runType(call, call.Type().Lanes())}
	st.add(operand{name: st.run.NameOf(first, where.Type), value: where.Read(st.last), item: st.item, at: st.last, where: where})
}

// runType returns the type of the elements that a vload or a vstore moves.
func runType(call *ir.Builtin, count int) *types.Type {
	elem := call.Args[len(call.Args)-1].Type().Elem.Unqualified()
	if count == 1 {
		return elem
	}
	return types.ArrayOf(elem, count)
}

// builtinOf returns a node as a built-in of one class, or nil.
func builtinOf(n ir.Node, class builtin.Class) *ir.Builtin {
	if call, ok := n.(*ir.Builtin); ok && call.Class == class {
		return call
	}
	return nil
}

// accessType returns the type of what an event loads or stores. The record's own has the bits of halves as integers.
func accessType(e *record.Event) *types.Type {
	call := cmp.Or(builtinOf(e.Node, builtin.VectorLoad), builtinOf(e.Node, builtin.VectorStore))
	if call == nil {
		return e.Type
	}
	return runType(call, len(e.Value)/runType(call, 1).Size())
}

// isLaunchPointer reports whether a kernel parameter still points where the launch put it, which explains nothing.
func (st *statement) isLaunchPointer(where inspect.Location) bool {
	buffer := st.run.Runner.Table.Buffer(where.Object.Var)
	return buffer != nil && buffer != where.Object && where.Read(st.last).Pointer() == value.Pointer{Object: buffer.ID}
}

// loads adds the recorded loads of a node, and reports whether it has any.
func (st *statement) loads(node ir.Node) (found bool) {
	for _, entry := range st.events[node] {
		if entry.Kind != record.Load || entry.Object == nil || entry.Type == nil {
			continue
		}
		found = true
		where := inspect.Location{Object: entry.Object, Offset: entry.Offset, Type: accessType(&entry.Event)}
		name := st.run.NameOf(where.Extents()[0], where.Type)
		st.add(operand{name: name, value: inspect.EventDatum(&entry.Event, where.Type), item: st.item, at: entry.Before, where: where})
	}
	return found
}

func (st *statement) add(o operand) {
	o.address = st.inAddress
	if i := slices.IndexFunc(st.operands, func(other operand) bool { return other.name == o.name && other.returned == nil }); i >= 0 {
		st.operands[i].address = st.operands[i].address && o.address
	} else {
		st.operands = append(st.operands, o)
	}
}

// expressionsOf returns what a step evaluates.
func expressionsOf(point *record.Point) (exprs []ir.Expr) {
	if e, ok := point.Node.(ir.Expr); ok {
		return []ir.Expr{e}
	}
	if _, testless := point.Node.(*ir.Loop); !testless {
		ir.Children(point.Node, func(n ir.Node) {
			if e, ok := n.(ir.Expr); ok {
				exprs = append(exprs, e)
			}
		})
	}
	return exprs
}

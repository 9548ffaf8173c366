package explain

// The current statement, term by term. The trace has what the device loaded, stored and returned.
// It has no arithmetic, which would change what the compiler fuses, so that is worked out from those.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// Expression is a statement with the value that each of its parts gets when it runs.
type Expression struct {
	Pos   diag.Pos
	Terms []Term // depth first
}

// Term is one sub-expression. Literals are left out.
type Term struct {
	Depth int
	Text  string
	Value inspect.Value // its Text is "" if there is no value
	Note  string        // "" for what the device recorded, or else where the value is from or why there is none
}

// The notes of terms.
const (
	ByHost       = "host"
	byCall       = "device, called apart"
	notEvaluated = "not evaluated"
	notRecorded  = "not recorded"
)

type dissection struct {
	*statement
	ev     inspect.Evaluator
	now    *replay.State // private memory, as far as the statement has come
	values map[string]inspect.Datum
	terms  []Term
	err    error // of the device
}

// Dissect gives the terms of the selected frame's statement.
func Dissect(ctx context.Context, ev inspect.Evaluator) (*Expression, error) {
	if ev.At.Ended {
		return nil, errors.New("the work-item has ended, so there is no current statement")
	}
	st, err := replayStatement(ctx, ev.History, ev.Current().Step, math.MaxUint64)
	if err != nil {
		return nil, err
	}
	d, point := &dissection{statement: st, ev: ev, now: st.start, values: map[string]inspect.Datum{}}, ev.Current().Point
	if decl, ok := point.Node.(*ir.Decl); ok {
		for _, v := range decl.Vars {
			if v.Init != nil {
				target := &ir.VarRef{Typed: ir.Typed{T: v.Type}, Var: v}
				d.assign(&ir.Assign{Typed: ir.Typed{T: v.Type.Unqualified()}, X: target, Y: v.Init}, v, 0)
			}
		}
	} else {
		for _, e := range expressionsOf(point) {
			d.term(e, 0)
		}
	}
	return &Expression{Pos: point.Pos, Terms: d.terms}, d.err
}

// begin adds the row of an expression, before those of its operands.
func (d *dissection) begin(e ir.Expr, depth int) (row int) {
	text := ir.Text(e)
	if c, ok := e.(*ir.Convert); ok && !c.Explicit {
		text = ir.Text(&ir.Convert{Typed: c.Typed, X: c.X, Explicit: true})
	}
	d.terms = append(d.terms, Term{Depth: depth, Text: diag.CleanLine(text), Value: inspect.Value{Type: e.Type().Unqualified()}})
	return len(d.terms) - 1
}

// finish completes a row, and returns what stands for its value in the expression around it.
func (d *dissection) finish(row int, result inspect.Datum, note string) ir.Expr {
	term := &d.terms[row]
	t := term.Value.Type
	term.Note = note
	if result.Type == nil {
		result.Value = value.Missing(t, value.Unknown)
	} else if t.Kind != types.Void {
		term.Value = d.run.Show(result, 0)
		term.Value.Type = t
	}
	name := fmt.Sprint(row)
	d.values[name] = result
	return &ir.Extern{Typed: ir.Typed{T: t}, Name: name}
}

// term adds the rows of an expression that runs.
func (d *dissection) term(e ir.Expr, depth int) ir.Expr {
	if isLiteral(e) {
		return e
	}
	if ir.IsLvalue(e) { // only its address is worked out
		return ir.Rebuild(e, func(part ir.Expr) ir.Expr {
			if base, ok := part.(*ir.Load); ok && d.isBuffer(base) {
				return part
			}
			return d.term(part, depth)
		})
	}
	if assign, ok := e.(*ir.Assign); ok {
		return d.assign(assign, assign, depth)
	}
	if assert, ok := e.(*ir.Assert); ok {
		return d.term(assert.Cond, depth)
	}
	row := d.begin(e, depth)
	result, note := d.result(e, d.operandsIn(e, depth+1))
	return d.finish(row, result, note)
}

func isLiteral(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Convert:
		return !e.Explicit && (e.Type().Lane().Kind.IsFloat() || !e.X.Type().Lane().Kind.IsFloat()) && isLiteral(e.X)
	case *ir.Addr:
		_, isString := e.X.(*ir.String)
		return isString
	case *ir.Const:
		return true
	}
	return false
}

// isBuffer reports whether a load is of a kernel parameter that points to the start of its buffer.
func (d *dissection) isBuffer(load *ir.Load) bool {
	ref, ok := load.X.(*ir.VarRef)
	if !ok {
		return false
	}
	where, err := d.view().Locate(d.ctx, ref)
	return err == nil && d.isLaunchPointer(where)
}

func (d *dissection) view() *inspect.Viewpoint {
	v := d.ev.Viewpoint(d.now)
	v.Bound = d.values
	return v
}

// operandsIn adds the rows of e's operands, and returns e with their values in their place.
func (d *dissection) operandsIn(e ir.Expr, depth int) ir.Expr {
	if list, ok := e.(*ir.InitList); ok {
		known := &ir.InitList{Typed: list.Typed}
		for _, elem := range list.Elems {
			known.Elems = append(known.Elems, ir.InitElem{Index: elem.Index, Value: d.term(elem.Value, depth)})
		}
		return known
	}
	var first ir.Expr
	return ir.Rebuild(e, func(operand ir.Expr) ir.Expr {
		if first == nil {
			first = d.term(operand, depth)
			return first
		}
		if d.skips(e, operand, first) {
			return d.finish(d.begin(operand, depth), inspect.Datum{}, notEvaluated)
		}
		return d.term(operand, depth)
	})
}

// skips reports whether the value of e's first operand keeps another from being evaluated.
func (d *dissection) skips(e, operand, first ir.Expr) bool {
	var runsIf bool
	if cond, ok := e.(*ir.Cond); ok {
		runsIf = operand == cond.Then
	} else if logic, ok := e.(*ir.Binary); ok && (logic.Op == "&&" || logic.Op == "||") {
		runsIf = logic.Op == "&&"
	} else {
		return false
	}
	test, err := d.view().Eval(d.ctx, first)
	return err == nil && test.Type.Kind != types.Vector && test.State() == value.Known && test.IsTrue() != runsIf
}

// result returns the value of e, given e with the values of its operands.
func (d *dissection) result(e, known ir.Expr) (inspect.Datum, string) {
	switch e := e.(type) {
	case *ir.Load:
		return d.load(e, known)
	case *ir.Call:
		if returns := d.events[e]; len(returns) > 0 && returns[0].Kind == record.Return {
			d.now = returns[0].Before
			return inspect.EventDatum(&returns[0].Event, e.T), ""
		}
		return inspect.Datum{}, notRecorded
	case *ir.Builtin:
		if loaded, ok := d.recorded(e, record.Load, e.T); ok && !e.Half {
			return loaded, ""
		}
		switch {
		case e.T.Kind == types.Void:
			return inspect.Datum{}, ""
		case !slices.Contains([]builtin.Class{builtin.Pure, builtin.WorkItem, builtin.VectorLoad, builtin.TwoResults, builtin.ImageRead}, e.Class):
			return inspect.Datum{}, notRecorded
		case e.Class == builtin.VectorLoad && len(d.events[e]) > 0:
			d.now = after(d.events[e][0])
		}
	case *ir.StmtExpr:
		return inspect.Datum{}, notRecorded
	}
	return d.compute(known)
}

// compute works out a value on the host, except for built-ins whose results only the device knows.
func (d *dissection) compute(known ir.Expr) (inspect.Datum, string) {
	result, err := d.view().Offline().Eval(d.ctx, known)
	note := ByHost
	if errors.Is(err, eval.ErrNotConstant) && inspect.IsBuiltin(known) && d.err == nil {
		result, err = d.view().Eval(d.ctx, known)
		note = byCall
	}
	if inspect.IsDeviceFailure(err) {
		d.err = err
	}
	if err != nil {
		return inspect.Datum{}, diag.CleanLine(err.Error())
	}
	return result, note
}

// load returns what a node read: from the trace, or for a private variable from its latest store.
func (d *dissection) load(node ir.Node, known ir.Expr) (inspect.Datum, string) {
	if loaded, ok := d.recorded(node, record.Load, known.Type().Unqualified()); ok {
		return loaded, ""
	}
	loaded, err := d.view().Eval(d.ctx, known)
	if err != nil {
		return inspect.Datum{}, diag.CleanLine(err.Error())
	}
	return loaded, ""
}

// recorded returns the t that a node's events of one kind make up. A swizzle has one for each lane.
func (d *dissection) recorded(node ir.Node, kind record.EventKind, t *types.Type) (whole inspect.Datum, ok bool) {
	if t.Kind == types.Void {
		return whole, false
	}
	whole.Value = value.Zero(t)
	size := 0
	for _, e := range d.events[node] {
		if e.Kind != kind || e.Type == nil {
			continue
		}
		if size+len(e.Value) > t.Size() {
			return whole, false
		}
		whole.Put(size, inspect.EventDatum(&e.Event, e.Type).Value)
		size += len(e.Value)
	}
	return whole, size == t.Size() || t.Kind == types.Vector && size == t.Len*t.Elem.Size()
}

// assign adds the rows of an assignment or an initialiser, whose events belong to node.
func (d *dissection) assign(e *ir.Assign, node ir.Node, depth int) ir.Expr {
	row, old := d.begin(e, depth), inspect.Datum{}
	source := len(d.terms)
	right := e.Y
	if !e.Step {
		right = d.term(e.Y, depth+1)
	}
	target := len(d.terms)
	if e.Op == "" {
		d.term(e.X, depth+1)
	} else {
		d.begin(e.X, depth+1)
		var note string
		old, note = d.load(node, d.term(e.X, depth+2))
		d.finish(target, old, note)
	}
	stored, ok := d.recorded(node, record.Store, e.T.Unqualified())
	if ok && e.Op == "" && target > source {
		d.finish(source, stored, "")
	}
	// The right side runs first, and reads better second.
	d.terms = slices.Concat(d.terms[:source], d.terms[target:], d.terms[source:target])
	if events := d.events[node]; len(events) > 0 {
		d.now = after(events[len(events)-1])
	}
	switch {
	case !ok && e.Op == "":
		result, note := d.compute(right)
		return d.finish(row, result, note)
	case !ok:
		return d.finish(row, inspect.Datum{}, notRecorded)
	case e.Postfix && depth > 0:
		return d.finish(row, old, "")
	}
	return d.finish(row, stored, "")
}

// after returns memory as it is once an event has loaded or stored its value.
func after(e *replay.Record) *replay.State {
	at := e.Before.Clone()
	if e.Object != nil && inspect.EventDatum(&e.Event, e.Type).State() == value.Known {
		at.Write(e.Object, e.Offset, e.Value)
	}
	return at
}

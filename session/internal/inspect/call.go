package inspect

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// callsKept bounds the cache of calls whose results depend on their arguments alone.
const callsKept = 4096

// Call implements eval.Env.
func (v *Viewpoint) Call(f *ir.Func, args []value.Value) (value.Value, error) {
	if f.Body == nil && f.Err == nil {
		return value.Value{}, fmt.Errorf("%s is declared but not defined", f.Name)
	}
	return v.onDevice(f.Name, f.Pos, args, func(args []ir.Expr) ir.Expr {
		return &ir.Call{Typed: ir.Typed{T: f.Result, At: f.Pos}, Func: f, Args: args}
	})
}

// Builtin implements eval.Env.
func (v *Viewpoint) Builtin(f *builtin.Func, args []value.Value) (value.Value, error) {
	if f.Class.Meets() || f.Class == builtin.SubGroupBarrier || f.Class == builtin.SubGroup && !f.Query {
		return value.Value{}, fmt.Errorf("%s needs the whole group, so it cannot be called from the debugger", f.Name)
	}
	return v.onDevice(f.Name, diag.Pos{}, args, func(args []ir.Expr) ir.Expr {
		return &ir.Builtin{Typed: ir.Typed{T: f.Result, At: v.Run.Launch.Kernel.Pos}, Func: f, Args: args}
	})
}

// outcome is what a call on the device did.
type outcome struct {
	result  Datum
	writes  []write
	output  string
	private bool // it touched nothing of the launch's
}

func (v *Viewpoint) onDevice(name string, defined diag.Pos, args []value.Value, call func([]ir.Expr) ir.Expr) (value.Value, error) {
	if v.env == nil {
		return value.Value{}, eval.ErrNotConstant
	}
	key := fmt.Sprint(name, defined, v.Item)
	for _, arg := range args {
		key += fmt.Sprintf("/%s/%x/%x/%x", arg.Type, arg.Bytes, arg.Unset, arg.Unknown)
	}
	if d, ok := v.Run.calls[key]; ok {
		return d.Clone(), nil
	}
	out, err := v.settle(args, call)
	if err != nil {
		return value.Value{}, fmt.Errorf("calling %s: %w", name, err)
	}
	for _, w := range out.writes {
		if err := v.Write(value.Pointer{Object: w.object.ID, Offset: w.offset}, w.value); err != nil {
			return value.Value{}, err
		}
	}
	if out.output != "" {
		v.Output += diag.Clean(out.output)
	} else if out.private {
		if len(v.Run.calls) >= callsKept {
			clear(v.Run.calls)
		}
		v.Run.calls[key] = out.result
	}
	return out.result.Clone(), nil
}

// settle runs a call. If it was given bytes with no known value, it runs again with others, to see whether they matter.
func (v *Viewpoint) settle(args []value.Value, call func([]ir.Expr) ir.Expr) (*outcome, error) {
	var outcomes []*outcome
	var doubt value.State
	for _, filler := range []byte{0, 0x41} {
		k, err := newCallKernel(v, filler, args, call)
		if err != nil {
			return nil, err
		}
		out, err := k.execute()
		doubt = k.doubtful
		if err != nil || doubt == value.Known {
			return out, err
		}
		outcomes = append(outcomes, out)
	}
	a, b := outcomes[0], outcomes[1]
	if !slices.EqualFunc(a.writes, b.writes, func(x, y write) bool {
		return x.object == y.object && x.offset == y.offset && x.value.Same(y.value)
	}) {
		return nil, fmt.Errorf("what it stores depends on memory that is %s", doubt)
	}
	if !a.result.Same(b.result.Value) {
		a.result.Value = value.Missing(a.result.Type, doubt)
	}
	return a, nil
}

func (k *callKernel) execute() (*outcome, error) {
	from, env := k.from, k.from.env
	unit := *from.Run.Runner.Program.Unit
	unit.Funcs = append(slices.Clip(unit.Funcs), k.kernel)
	debugged := from.Run.Launch
	l := &launch.Launch{
		Source: debugged.Source, Kernel: k.kernel, Args: k.args,
		Dims: debugged.Dims, Global: debugged.Global, Local: debugged.Local, Offset: debugged.Offset,
	}
	runner, err := pass.New(env.Client, &clc.Program{Unit: &unit}, l, env.Options)
	if err != nil {
		return nil, err
	}
	r := NewRun(runner, nil, env.Options.Progress)
	h := r.History(from.Item)
	out := &outcome{private: len(k.copies) == 0, result: Datum{Value: value.Zero(types.Scalar(types.Void))}}
	var refusal error
	at, _, err := h.Scan(from.ctx, func(at *replay.State, e *record.Event, shared *record.SharedStore) {
		if shared == nil && refusal == nil {
			refusal = k.observe(out, at, e)
		}
	}, func(*replay.State) bool { return false })
	if err != nil {
		return nil, err
	}
	if faults := h.Faults(); len(faults) > 0 {
		f := faults[0].Finding
		return nil, fmt.Errorf("%s: %s: %s", f.Pos, f.Kind, f.Message)
	}
	if refusal == nil && h.Cut() {
		refusal = errors.New("it did not run to its end")
	}
	out.output = h.Output(0, at.Step)
	if k.result != nil {
		out.result = Location{Object: runner.Table.Variable(k.result), Type: k.result.Type}.Read(at)
		out.result.Value = k.translated(r, out.result.Value)
	}
	return out, refusal
}

// observe collects what the call does to the launch's memory.
func (k *callKernel) observe(out *outcome, at *replay.State, e *record.Event) error {
	if e.Kind == record.Barrier {
		return errors.New("it waits at a barrier")
	}
	if e.Object == nil || e.Kind == record.Declare || len(at.Frames) == 1 && !IsBuiltin(e.Node) {
		return nil
	}
	o := k.original(e.Object)
	if o == nil || o.Space == types.Constant {
		return nil
	}
	out.private = false
	x := replay.Extent{Object: o, Offset: e.Offset, Size: int64(len(e.Value))}
	switch {
	case e.Kind == record.Clobber, e.Kind == record.Store && o.Type.Kind == types.Image:
		return fmt.Errorf("what it stores in %s cannot be replayed", o.Name)
	case e.Kind == record.Store && holdsPointers(e.Type):
		return fmt.Errorf("it stores a pointer in %s, which cannot be replayed", o.Name)
	case e.Kind == record.Store:
		out.writes = append(out.writes, write{o, e.Offset, EventDatum(e, e.Type).Value})
	case k.copies[o] == nil && !bytes.Equal(k.from.At.Read(x).Data, k.from.Run.Layout.Input(x).Data):
		return fmt.Errorf("it reads %s, which has changed since the launch began", o.Name)
	default:
		k.from.Doubt = max(k.from.Doubt, k.from.At.Doubt(x))
	}
	return nil
}

// IsBuiltin reports whether a node is a call of a built-in function.
func IsBuiltin(n ir.Node) bool {
	_, ok := n.(*ir.Builtin)
	return ok
}

// translated makes a result that is a pointer refer to the session's objects.
func (k *callKernel) translated(r *Run, result value.Value) value.Value {
	if !holdsPointers(result.Type) || result.Type.Kind == types.Pointer && result.Bits() == 0 {
		return result
	}
	if result.Type.Kind == types.Pointer {
		if o, err := r.object(result.Pointer()); err == nil && k.original(o) != nil {
			return value.FromBits(result.Type, value.Pointer{Object: k.original(o).ID, Offset: result.Pointer().Offset}.Bits())
		}
	}
	return value.Missing(result.Type, value.Unknown)
}

package guards

import (
	"errors"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

// maxSteps is how many expressions a work-item may evaluate and still be said to return at once.
const maxSteps = 100

// fate is what becomes of a work-item.
type fate int

const (
	idle fate = iota
	busy
	undecided
	lost // undecided, since a condition needs what lies outside a buffer
)

// These end a run. Any other error of the evaluator leaves it undecided too.
var (
	errBusy      = errors.New("the work-item has begun to work")
	errUndecided = errors.New("the host cannot tell")
	errLost      = errors.New("a guard reads outside a buffer")
)

// workItem runs the start of a kernel. With its memory, it is the eval.Env of its expressions.
type workItem struct {
	*memory
	kernel *Kernel
	id     diag.WorkItem

	code     []ir.Node // what it has evaluated
	tests    uint64
	lastTest diag.Pos
	rounded  bool
}

func (w *workItem) follow(id diag.WorkItem) fate {
	*w = workItem{memory: w.memory, kernel: w.kernel, id: id, code: w.code[:0]}
	w.reset()
	err := (&frame{workItem: w}).call(w.kernel.fn.Body)
	switch {
	case errors.Is(err, errBusy), err == nil && w.tests == 0:
		return busy
	case errors.Is(err, errLost):
		return lost
	case err != nil:
		return undecided
	}
	return idle
}

// step spends one of the work-item's steps on a node.
func (w *workItem) step(n ir.Node) error {
	w.code = append(w.code, n)
	if len(w.code) > maxSteps {
		return errBusy
	}
	return nil
}

// evaluate returns e as the initial value of a t.
func (w *workItem) evaluate(t *types.Type, e ir.Expr) (value.Value, error) {
	if err := w.step(e); err != nil {
		return value.Value{}, err
	}
	effect := w.kernel.effects.of(e)
	switch {
	case effect.works && effect.branches:
		return value.Value{}, errUndecided
	case effect.works:
		return value.Value{}, errBusy
	}
	w.waited = w.waited || effect.meets
	v, err := eval.Initial(t, e, w)
	if err == nil && effect.changes && w.unknown {
		err = errUndecided
	}
	return v, err
}

// test evaluates a condition. It takes && and || apart, so that Census.Tests shows progress within one guard.
func (w *workItem) test(e ir.Expr) (bool, error) {
	switch e := e.(type) {
	case *ir.Binary:
		if isLogical(e) {
			first, err := w.test(e.X)
			if err != nil || first == (e.Op == "||") {
				return first, err
			}
			return w.test(e.Y)
		}
	case *ir.Unary:
		if e.Op == "!" {
			holds, err := w.test(e.X)
			return !holds, err
		}
	}
	v, err := w.decide(e)
	return err == nil && v.IsTrue(), err
}

// decide evaluates what a branch depends on.
func (w *workItem) decide(e ir.Expr) (value.Value, error) {
	v, err := w.evaluate(e.Type(), e)
	if err == nil && v.State() != value.Known {
		err = errUndecided
	}
	if err != nil && !errors.Is(err, errBusy) && w.strayed {
		err = errLost
	}
	w.tests++
	return v, err
}

func (w *workItem) Call(f *ir.Func, args []value.Value) (value.Value, error) {
	if f.Body == nil || len(args) != len(f.Params) {
		return value.Value{}, errUndecided
	}
	for i, param := range f.Params {
		w.set(param, args[i].Clone())
	}
	callee := &frame{workItem: w, result: value.Value{Type: f.Result}}
	if f.Result.Kind != types.Void {
		callee.result = value.Missing(f.Result, value.Unset)
	}
	err := callee.call(f.Body)
	return callee.result, err
}

func (w *workItem) WorkItem(op builtin.Op, d int) (uint64, error) {
	l, id := &w.launch, &w.id
	localSize := func(d int) uint64 { return min(l.Local[d], l.Global[d]-id.Group[d]*l.Local[d]) } // the last group may be smaller
	switch op {
	case builtin.GetGlobalID:
		return id.Global[d], nil
	case builtin.GetLocalID:
		return id.Local[d], nil
	case builtin.GetGroupID:
		return id.Group[d], nil
	case builtin.GetGlobalSize:
		return l.Global[d], nil
	case builtin.GetLocalSize:
		return localSize(d), nil
	case builtin.GetEnqueuedLocalSize:
		return l.Local[d], nil
	case builtin.GetNumGroups:
		return (l.Global[d] + l.Local[d] - 1) / l.Local[d], nil
	case builtin.GetGlobalOffset:
		return l.Offset[d], nil
	case builtin.GetWorkDim:
		return uint64(l.Dims), nil
	case builtin.GetGlobalLinearID:
		return id.Linear, nil
	case builtin.GetLocalLinearID:
		return (id.Local[2]*localSize(1)+id.Local[1])*localSize(0) + id.Local[0], nil
	}
	return 0, errUndecided
}

func (w *workItem) Builtin(f *builtin.Func, args []value.Value) (value.Value, error) {
	result := f.Result
	if result.Kind == types.Void {
		return value.Value{Type: result}, nil
	}
	if len(args) == 0 || args[0].Type.Kind != types.Image {
		w.rounded = true
		return value.Value{}, eval.ErrNoDevice
	}
	axes := w.imageAxes(args[0])
	first, asksSize := map[builtin.Op]int{builtin.GetImageDim: 0, builtin.GetImageWidth: 0, builtin.GetImageHeight: 1, builtin.GetImageDepth: 2}[f.Op]
	if !asksSize || first >= len(axes) {
		return w.missing(result), nil
	}
	return value.Build(result, func(lane int) (uint64, value.State) {
		if first+lane >= len(axes) {
			return 0, value.Known
		}
		return axes[first+lane], value.Known
	}), nil
}

func (w *workItem) Literal(*ir.String) (value.Pointer, bool) { return value.Pointer{}, false }

func (w *workItem) Extern(string) (value.Value, error) { return value.Value{}, errUndecided }

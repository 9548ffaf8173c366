package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// Viewpoint is a work-item at one moment, as expressions see it. It is an eval.Env.
type Viewpoint struct {
	Run    *Run
	env    *Environment // nil if the device and the value history are not to be used
	Item   uint64
	At     *replay.State
	Unborn []*ir.Var        // variables that can be named although their declarations have not run
	Bound  map[string]Datum // values that stand for parts of an expression, by the names of Externs
	// Roaming says that the expression was checked for any call of the innermost function, as a condition is.
	Roaming bool

	ctx    context.Context
	Doubt  replay.Doubt // the greatest about anything that was read
	Output string       // of printf
	Reads  []replay.Extent
	Writes []write // made in at, which is by then a copy
}

type write struct {
	object *record.Object
	offset int64
	value  value.Value
}

// Eval returns the value of a checked expression.
func (v *Viewpoint) Eval(ctx context.Context, e ir.Expr) (Datum, error) {
	v.ctx, v.Doubt = ctx, replay.Certain
	result, err := eval.Eval(e, v)
	return Datum{Value: result, Doubt: v.Doubt}, err
}

// Test evaluates a condition. One that is uninitialised does not hold.
func (v *Viewpoint) Test(ctx context.Context, e ir.Expr) (bool, error) {
	d, err := v.Eval(ctx, e)
	if err == nil && d.State() == value.Unknown {
		err = errors.New("its value was not recorded")
	}
	return err == nil && d.State() == value.Known && d.IsTrue(), err
}

// IsDeviceFailure tells an error that ends a command from one that belongs to an expression.
func IsDeviceFailure(err error) bool {
	return err != nil && (cl.IsDeviceError(err) || errors.Is(err, pass.ErrTimeout) ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded))
}

// Locate returns where an lvalue is.
func (v *Viewpoint) Locate(ctx context.Context, e ir.Expr) (l Location, err error) {
	if !ir.IsLvalue(e) {
		return l, fmt.Errorf("%s is not in memory; name a variable or an element", ir.Text(e))
	}
	l.Type = e.Type()
	for swizzle, ok := e.(*ir.Swizzle); ok && l.Type.Kind == types.Vector; swizzle, ok = e.(*ir.Swizzle) {
		if l.Lanes == nil {
			l.Lanes = slices.Clone(swizzle.Lanes)
		} else {
			for i, lane := range l.Lanes {
				l.Lanes[i] = swizzle.Lanes[min(lane, len(swizzle.Lanes)-1)]
			}
		}
		e = swizzle.X
	}
	v.ctx = ctx
	p, err := eval.Address(e, v)
	if err != nil {
		return l, err
	}
	l.Offset = p.Offset
	l.Object, err = v.Run.object(p)
	return l, err
}

// Variable implements eval.Env.
func (v *Viewpoint) Variable(variable *ir.Var) (_ value.Pointer, err error) {
	if v.Roaming && v.Run.Runner.Table.IsCallers(variable, v.At.Top().Func) {
		if variable, err = namesake(v.At, variable); err != nil {
			return value.Pointer{}, err
		}
	}
	return tableEnv{table: v.Run.Runner.Table}.Variable(variable)
}

// Literal implements eval.Env.
func (v *Viewpoint) Literal(e *ir.String) (value.Pointer, bool) {
	return tableEnv{table: v.Run.Runner.Table}.Literal(e)
}

// Read implements eval.Env.
func (v *Viewpoint) Read(p value.Pointer, t *types.Type) (value.Value, error) {
	x, err := v.Run.extent(p, t)
	if err != nil {
		return value.Value{}, err
	}
	v.Reads = append(v.Reads, x)
	if x.Object.Arg < 0 && x.Object.Space == types.Private && x.Object.Init == nil && slices.Contains(v.Unborn, x.Object.Var) {
		return value.Missing(t, value.Unset), nil
	}
	d := readDatum(v.At, x, t)
	v.Doubt = max(v.Doubt, d.Doubt)
	return d.Value, nil
}

// Write implements eval.Env.
func (v *Viewpoint) Write(p value.Pointer, stored value.Value) error {
	x, err := v.Run.extent(p, stored.Type)
	switch {
	case err != nil:
		return err
	case stored.State() != value.Known:
		return fmt.Errorf("cannot assign a value that is %s", stored.State())
	case x.Object.Arg < 0 && slices.Contains(v.Unborn, x.Object.Var):
		return fmt.Errorf("cannot assign to %s before its declaration has run", x.Object.Name)
	case len(v.Writes) == 0:
		v.At = v.At.Clone()
	}
	v.At.Write(x.Object, x.Offset, stored.Bytes)
	v.Writes = append(v.Writes, write{x.Object, x.Offset, stored.Clone()})
	return nil
}

// Extern implements eval.Env.
func (v *Viewpoint) Extern(name string) (value.Value, error) {
	if d, ok := v.Bound[name]; ok {
		v.Doubt = max(v.Doubt, d.Doubt)
		return d.Clone(), nil
	}
	if v.env == nil {
		return value.Value{}, eval.ErrNotConstant
	}
	d, _ := v.env.extern(name)
	v.Doubt = max(v.Doubt, d.Doubt)
	return d.Clone(), nil
}

// WorkItem implements eval.Env.
func (v *Viewpoint) WorkItem(name builtin.Op, dim int) (uint64, error) {
	l := v.Run.Launch
	item := l.WorkItem(v.Item)
	local := l.LocalSizeOf(item.Group)
	switch name {
	case builtin.GetWorkDim:
		return uint64(l.Dims), nil
	case builtin.GetGlobalLinearID:
		return v.Item, nil
	case builtin.GetLocalLinearID:
		return (item.Local[2]*local[1]+item.Local[1])*local[0] + item.Local[0], nil
	case builtin.GetGlobalID:
		return item.Global[dim], nil
	case builtin.GetLocalID:
		return item.Local[dim], nil
	case builtin.GetGroupID:
		return item.Group[dim], nil
	case builtin.GetGlobalOffset:
		return l.Offset[dim], nil
	case builtin.GetGlobalSize:
		return l.Global[dim], nil
	case builtin.GetLocalSize:
		return local[dim], nil
	case builtin.GetEnqueuedLocalSize:
		return l.Local[dim], nil
	case builtin.GetNumGroups:
		return l.Groups()[dim], nil
	}
	return 0, fmt.Errorf("%s cannot be evaluated", name)
}

// Offline keeps v from using the device and the value history.
func (v *Viewpoint) Offline() *Viewpoint {
	v.env = nil
	return v
}

// tableEnv knows where things are but not what they hold, which is enough for the initialiser of a static variable.
type tableEnv struct {
	eval.Constants
	table *record.Table
}

func (t tableEnv) Variable(v *ir.Var) (value.Pointer, error) {
	if o := t.table.Variable(v); o != nil {
		return value.Pointer{Object: o.ID}, nil
	}
	return value.Pointer{}, fmt.Errorf("%w: the kernel does not use %s", eval.ErrNotConstant, v.Name)
}

func (t tableEnv) Literal(e *ir.String) (value.Pointer, bool) {
	i := slices.IndexFunc(t.table.Objects, func(o *record.Object) bool {
		text, ok := o.Init.(*ir.String)
		return ok && o.Var == nil && text == e
	})
	return value.Pointer{Object: i}, i >= 0
}

// initialBytes returns what a static object holds at first, or nil.
func initialBytes(table *record.Table, o *record.Object) []byte {
	v, err := eval.Initial(o.Type, o.Init, tableEnv{table: table})
	if err != nil || v.State() != value.Known {
		// Without addresses, other constants are computed from their initialisers.
		v, err = eval.Initial(o.Type, o.Init, nil)
	}
	if err != nil || v.State() != value.Known {
		return nil
	}
	return v.Bytes
}

package session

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

// viewpoint is a work-item at one moment, as expressions see it. It is an eval.Env.
type viewpoint struct {
	run     *run
	session *Session // nil if the device and the value history are not to be used
	item    uint64
	at      *replay.State
	unborn  []*ir.Var // variables that can be named although their declarations have not run

	ctx    context.Context
	doubt  replay.Doubt // the greatest about anything that was read
	output string       // of printf
	reads  []replay.Extent
	writes []write // made in at, which is by then a copy
}

type write struct {
	object *record.Object
	offset int64
	value  value.Value
}

func (s *Session) viewpoint(item uint64, at *replay.State) *viewpoint {
	return &viewpoint{run: s.run, session: s, item: item, at: at}
}

// inFrame returns the cursor's viewpoint for names looked up in a frame.
func (s *Session) inFrame(f *replay.Frame) *viewpoint {
	v := s.viewpoint(s.history.Item, s.at)
	v.unborn = s.run.names(f.Point).unborn
	return v
}

func (v *viewpoint) eval(ctx context.Context, e ir.Expr) (datum, error) {
	v.ctx, v.doubt = ctx, replay.Certain
	result, err := eval.Eval(e, v)
	return datum{result, v.doubt}, err
}

// test evaluates a condition. One that is uninitialised does not hold.
func (v *viewpoint) test(ctx context.Context, e ir.Expr) (bool, error) {
	d, err := v.eval(ctx, e)
	if err == nil && d.State() == value.Unknown {
		err = errors.New("its value was not recorded")
	}
	return err == nil && d.State() == value.Known && d.IsTrue(), err
}

// isDeviceFailure tells an error that ends a command from one that belongs to an expression.
func isDeviceFailure(err error) bool {
	return err != nil && (cl.IsDeviceError(err) || errors.Is(err, pass.ErrTimeout) ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded))
}

// location is where an lvalue is.
type location struct {
	object *record.Object
	offset int64
	typ    *types.Type
	lanes  []int // of a swizzle with several; offset is then the whole vector's
}

func (v *viewpoint) locate(ctx context.Context, e ir.Expr) (l location, err error) {
	if !ir.IsLvalue(e) {
		return l, fmt.Errorf("%s is not in memory; name a variable or an element", ir.Text(e))
	}
	l.typ = e.Type()
	for swizzle, ok := e.(*ir.Swizzle); ok && l.typ.Kind == types.Vector; swizzle, ok = e.(*ir.Swizzle) {
		if l.lanes == nil {
			l.lanes = slices.Clone(swizzle.Lanes)
		} else {
			for i, lane := range l.lanes {
				l.lanes[i] = swizzle.Lanes[min(lane, len(swizzle.Lanes)-1)]
			}
		}
		e = swizzle.X
	}
	v.ctx = ctx
	p, err := eval.Address(e, v)
	if err != nil {
		return l, err
	}
	l.offset = p.Offset
	l.object, err = v.run.object(p)
	return l, err
}

func (l location) extents() (all []replay.Extent) {
	if l.lanes == nil {
		return []replay.Extent{{Object: l.object, Offset: l.offset, Size: int64(l.typ.Size())}}
	}
	size := int64(l.typ.Elem.Size())
	for _, lane := range l.lanes {
		all = append(all, replay.Extent{Object: l.object, Offset: l.offset + int64(lane)*size, Size: size})
	}
	return all
}

func (l location) read(at *replay.State) datum {
	if l.lanes == nil {
		return readDatum(at, l.extents()[0], l.typ)
	}
	d := datum{Value: value.Zero(l.typ)}
	for i, x := range l.extents() {
		lane := readDatum(at, x, l.typ.Elem)
		d.Put(i*int(x.Size), lane.Value)
		d.doubt = max(d.doubt, lane.doubt)
	}
	return d
}

// object returns what a pointer points into.
func (r *run) object(p value.Pointer) (*record.Object, error) {
	if objects := r.runner.Table.Objects; p.Object > 0 && p.Object < len(objects) {
		return objects[p.Object], nil
	}
	if p.Object == 0 && p.Offset >= 0 {
		return nil, fmt.Errorf("cannot access memory at address %#x", p.Offset)
	}
	return nil, errors.New("cannot access memory: the pointer is into no known object")
}

func (r *run) extent(p value.Pointer, t *types.Type) (replay.Extent, error) {
	o, err := r.object(p)
	if err != nil {
		return replay.Extent{}, err
	}
	x := replay.Extent{Object: o, Offset: p.Offset, Size: int64(t.Size())}
	if !r.layout.Inside(x) {
		return x, fmt.Errorf("cannot access %s: %s", r.nameOf(x, t), r.bounds(o))
	}
	return x, nil
}

// Variable implements eval.Env.
func (v *viewpoint) Variable(variable *ir.Var) (value.Pointer, error) {
	return tableEnv{table: v.run.runner.Table}.Variable(variable)
}

// Literal implements eval.Env.
func (v *viewpoint) Literal(e *ir.String) (value.Pointer, bool) {
	return tableEnv{table: v.run.runner.Table}.Literal(e)
}

// Read implements eval.Env.
func (v *viewpoint) Read(p value.Pointer, t *types.Type) (value.Value, error) {
	x, err := v.run.extent(p, t)
	if err != nil {
		return value.Value{}, err
	}
	v.reads = append(v.reads, x)
	if x.Object.Arg < 0 && x.Object.Space == types.Private && x.Object.Init == nil && slices.Contains(v.unborn, x.Object.Var) {
		return value.Missing(t, value.Unset), nil
	}
	d := readDatum(v.at, x, t)
	v.doubt = max(v.doubt, d.doubt)
	return d.Value, nil
}

// Write implements eval.Env.
func (v *viewpoint) Write(p value.Pointer, stored value.Value) error {
	x, err := v.run.extent(p, stored.Type)
	switch {
	case err != nil:
		return err
	case stored.State() != value.Known:
		return fmt.Errorf("cannot assign a value that is %s", stored.State())
	case x.Object.Arg < 0 && slices.Contains(v.unborn, x.Object.Var):
		return fmt.Errorf("cannot assign to %s before its declaration has run", x.Object.Name)
	case len(v.writes) == 0:
		v.at = v.at.Clone()
	}
	v.at.Write(x.Object, x.Offset, stored.Bytes)
	v.writes = append(v.writes, write{x.Object, x.Offset, stored.Clone()})
	return nil
}

// Extern implements eval.Env.
func (v *viewpoint) Extern(name string) (value.Value, error) {
	if v.session == nil {
		return value.Value{}, eval.ErrNotConstant
	}
	d, _ := v.session.extern(name)
	v.doubt = max(v.doubt, d.doubt)
	return d.Clone(), nil
}

// WorkItem implements eval.Env.
func (v *viewpoint) WorkItem(name builtin.Op, dim int) (uint64, error) {
	l := v.run.launch
	item := l.WorkItem(v.item)
	switch name {
	case "get_work_dim":
		return uint64(l.Dims), nil
	case "get_global_linear_id":
		return v.item, nil
	case "get_local_linear_id":
		return (item.Local[2]*l.Local[1]+item.Local[1])*l.Local[0] + item.Local[0], nil
	case "get_global_id":
		return item.Global[dim], nil
	case "get_local_id":
		return item.Local[dim], nil
	case "get_group_id":
		return item.Group[dim], nil
	case "get_global_offset":
		return l.Offset[dim], nil
	case "get_global_size":
		return l.Global[dim], nil
	case "get_local_size", "get_enqueued_local_size":
		return l.Local[dim], nil
	case "get_num_groups":
		return l.Groups()[dim], nil
	}
	return 0, fmt.Errorf("%s cannot be evaluated", name)
}

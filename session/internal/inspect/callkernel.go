package inspect

// A call in an expression runs on the device, in a small kernel built as a checked tree:
//
//	kernel void cldbg_call(global uchar *in, /* each buffer or image that an argument refers to */) {
//		if (/* this is the cursor's work-item */) {
//			copy = *(global Copy *)(in + …);  // for each variable that an argument points into
//			T result = f(*(global A *)(in + …), (B *)((uchar *)&copy + …), …);
//		}
//	}
//
// It is traced like any other, so a wrong call is a finding and not a crash. Values
// travel in a buffer, so that calls share a build and the compiler cannot fold them.

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// widestAlignment is that of long16.
const widestAlignment = 128

type callKernel struct {
	from   *Viewpoint
	filler byte // stands in for bytes that have no known value

	kernel   *ir.Func
	args     []launch.Arg
	in       []byte
	outer    []ir.Stmt
	guarded  []ir.Stmt
	copies   map[*record.Object]*ir.Var
	result   *ir.Var
	doubtful value.State // the worst of the bytes that filler stands in for
}

// newCallKernel builds the kernel around the expression that call makes of the arguments.
func newCallKernel(from *Viewpoint, filler byte, args []value.Value, call func([]ir.Expr) ir.Expr) (*callKernel, error) {
	k := &callKernel{from: from, filler: filler, copies: map[*record.Object]*ir.Var{}}
	k.kernel = &ir.Func{Name: "cldbg_call", Pos: from.Run.Launch.Kernel.Pos, Kernel: true, Result: types.Scalar(types.Void)}
	k.param(bytePointer(types.Global), launch.Arg{Kind: launch.Buffer})
	exprs := make([]ir.Expr, len(args))
	for i, arg := range args {
		var err error
		if exprs[i], err = k.argument(arg); err != nil {
			return nil, err
		}
	}
	if e := call(exprs); e.Type().Kind == types.Void {
		k.guarded = append(k.guarded, &ir.ExprStmt{StmtInfo: k.info(), X: e})
	} else {
		k.result = k.local(e.Type().Unqualified())
		k.result.Init = e
		k.guarded = append(k.guarded, &ir.Decl{StmtInfo: k.info(), Vars: []*ir.Var{k.result}})
	}
	guard := &ir.If{StmtInfo: k.info(), Cond: k.isCursor(), Then: k.block(k.guarded)}
	k.kernel.Body = k.block(append(k.outer, guard))
	k.args[0].Size, k.args[0].Memory = uint64(len(k.in)), &launch.Memory{Size: uint64(len(k.in)), Data: k.in}
	return k, nil
}

func bytePointer(space types.Space) *types.Type {
	return types.PointerTo(types.Scalar(types.UChar).In(space))
}

func (k *callKernel) pos() diag.Pos { return k.kernel.Pos }

func (k *callKernel) info() ir.StmtInfo { return ir.StmtInfo{Pos: k.pos()} }

func (k *callKernel) typed(t *types.Type) ir.Typed { return ir.Typed{T: t, At: k.pos()} }

func (k *callKernel) block(list []ir.Stmt) *ir.Block {
	return &ir.Block{StmtInfo: k.info(), List: list, End: k.info()}
}

func (k *callKernel) ref(v *ir.Var) ir.Expr { return &ir.VarRef{Typed: k.typed(v.Type), Var: v} }

func (k *callKernel) load(x ir.Expr) ir.Expr {
	return &ir.Load{Typed: k.typed(x.Type().Unqualified()), X: x}
}

func (k *callKernel) cast(t *types.Type, x ir.Expr) ir.Expr {
	return &ir.Convert{Typed: k.typed(t), X: x, Explicit: true}
}

func (k *callKernel) constant(kind types.Kind, bits uint64) ir.Expr {
	return &ir.Const{Typed: k.typed(types.Scalar(kind)), Bits: bits}
}

func (k *callKernel) plus(pointer, bytes ir.Expr) ir.Expr {
	return &ir.Binary{Typed: k.typed(pointer.Type()), Op: "+", X: pointer, Y: bytes}
}

func (k *callKernel) param(t *types.Type, arg launch.Arg) *ir.Var {
	arg.Param = &ir.Var{Name: fmt.Sprintf("param%d", len(k.args)), Pos: k.pos(), Type: t, Func: k.kernel, Param: true}
	k.kernel.Params, k.args = append(k.kernel.Params, arg.Param), append(k.args, arg)
	return arg.Param
}

func (k *callKernel) local(t *types.Type) *ir.Var {
	v := &ir.Var{Name: fmt.Sprintf("local%d", len(k.kernel.Locals)), Pos: k.pos(), Type: t, Func: k.kernel}
	k.kernel.Locals = append(k.kernel.Locals, v)
	return v
}

// known returns v's bytes, with the filler where it has none.
func (k *callKernel) known(v value.Value) []byte {
	data := slices.Clone(v.Bytes)
	for state, flags := range map[value.State][]byte{value.Unset: v.Unset, value.Unknown: v.Unknown} {
		for i, flag := range flags {
			if flag != 0 {
				data[i], k.doubtful = k.filler, max(k.doubtful, state)
			}
		}
	}
	return data
}

// input returns an expression that reads v from the kernel's first buffer.
func (k *callKernel) input(v value.Value) ir.Expr {
	offset := (len(k.in) + widestAlignment - 1) / widestAlignment * widestAlignment
	k.in = append(append(k.in, make([]byte, offset-len(k.in))...), k.known(v)...)
	return k.load(k.at(v.Type, k.bytesOf(k.kernel.Params[0]), offset))
}

// at returns the lvalue of type t that lies some bytes past start.
func (k *callKernel) at(t *types.Type, start ir.Expr, offset int) ir.Expr {
	t = t.Unqualified().In(start.Type().Elem.Space)
	return &ir.Deref{Typed: k.typed(t), X: k.cast(types.PointerTo(t), k.plus(start, k.constant(types.Long, uint64(offset))))}
}

// bytesOf returns a pointer to the first byte of a buffer or variable.
func (k *callKernel) bytesOf(v *ir.Var) ir.Expr {
	if v.Param {
		return k.cast(bytePointer(v.Type.Elem.Space), k.load(k.ref(v)))
	}
	return k.cast(bytePointer(v.Type.Space), &ir.Addr{Typed: k.typed(types.PointerTo(v.Type)), X: k.ref(v)})
}

func (k *callKernel) assign(x, y ir.Expr) {
	k.guarded = append(k.guarded, &ir.ExprStmt{StmtInfo: k.info(), X: &ir.Assign{Typed: k.typed(y.Type()), X: x, Y: y}})
}

// variable returns a new variable that holds v's bytes. Arrays cannot be assigned, but a struct of one can.
func (k *callKernel) variable(name string, v value.Value, space types.Space) *ir.Var {
	record := &types.Record{Pos: k.pos(), Fields: []*types.Field{{Name: "bytes", Type: types.ArrayOf(types.Scalar(types.UChar), len(v.Bytes))}}}
	record.Layout(min(v.Type.Align(), widestAlignment))
	v.Type = &types.Type{Kind: types.Struct, Record: record}
	variable := k.local(v.Type.In(space))
	variable.Name = name
	k.outer = append(k.outer, &ir.Decl{StmtInfo: k.info(), Vars: []*ir.Var{variable}})
	k.assign(k.ref(variable), k.input(v))
	return variable
}

// relink makes the pointers inside a copy refer to copies too. v is what lies at an offset in it.
func (k *callKernel) relink(copied *ir.Var, v value.Value, offset int) error {
	if !holdsPointers(v.Type) || v.Type.Kind == types.Union {
		return nil
	}
	if v.Type.Kind == types.Pointer && v.State() == value.Known {
		pointer, err := k.argument(v)
		if err == nil {
			k.assign(k.at(v.Type, k.bytesOf(copied), offset), pointer)
		}
		return err
	}
	for i := range v.Len() {
		_, inner := value.Part(v.Type, i)
		if err := k.relink(copied, v.At(i), offset+inner); err != nil {
			return err
		}
	}
	return nil
}

func (k *callKernel) isCursor() (test ir.Expr) {
	truth := k.typed(types.Scalar(types.Int))
	for dim, id := range k.from.Run.Launch.WorkItem(k.from.Item).Global {
		globalID, _ := builtin.Resolve("get_global_id", []*types.Type{types.Scalar(types.UInt)})
		own := &ir.Builtin{Typed: k.typed(types.SizeT()), Func: globalID, Args: []ir.Expr{k.constant(types.UInt, uint64(dim))}}
		same := &ir.Binary{Typed: truth, Op: "==", X: own, Y: k.input(value.FromBits(types.Scalar(types.ULong), id))}
		if test == nil {
			test = same
		} else {
			test = &ir.Binary{Typed: truth, Op: "&&", X: test, Y: same}
		}
	}
	return test
}

func (k *callKernel) argument(v value.Value) (ir.Expr, error) {
	t := v.Type.Unqualified()
	switch {
	case t.Kind == types.Sampler:
		// By their names, since the flags' values differ between devices.
		flags := &ir.Const{Typed: ir.Typed{T: types.Scalar(types.Int)}, Bits: v.Bits(), Builtin: true, Text: "(" + samplerText(v.Bits()) + ")"}
		return k.cast(t, flags), nil
	case t.Kind == types.Pointer && v.Bits() == 0:
		return k.cast(t, k.constant(types.Int, 0)), nil
	case t.Kind == types.Pointer || t.Kind == types.Image:
		return k.reference(t, v.Pointer())
	case t.Kind == types.Opaque:
		return nil, fmt.Errorf("a value of type %s cannot be passed from the debugger", t)
	case holdsPointers(t):
		copied := k.variable("argument", v, types.Private)
		return k.load(k.at(t, k.bytesOf(copied), 0)), k.relink(copied, v, 0)
	}
	return k.input(v), nil
}

// reference returns a pointer or an image that refers to a copy of the object, as the cursor sees it.
func (k *callKernel) reference(t *types.Type, p value.Pointer) (ir.Expr, error) {
	o, err := k.from.Run.object(p)
	if err != nil {
		return nil, err
	}
	if k.copies[o] == nil {
		if err := k.copyIn(o); err != nil {
			return nil, err
		}
	}
	if t.Kind == types.Image {
		return k.load(k.ref(k.copies[o])), nil
	}
	return k.cast(t, k.plus(k.bytesOf(k.copies[o]), k.input(value.FromInt(types.Scalar(types.Long), p.Offset)))), nil
}

func (k *callKernel) copyIn(o *record.Object) error {
	whole := replay.Extent{Object: o, Size: k.from.Run.Layout.Size(o)}
	d := NewDatum(k.from.At.Read(whole), o.Type)
	k.from.Reads = append(k.from.Reads, whole)
	if o.Space == types.Local || o.Space == types.Private && o.Arg < 0 {
		k.copies[o] = k.variable(o.Name, d.Value, o.Space)
		if o.Arg >= 0 {
			return nil
		}
		return k.relink(k.copies[o], d.Value, 0)
	}
	arg, t := launch.Arg{Kind: launch.Buffer, Size: uint64(whole.Size)}, types.PointerTo(elementOf(o).In(o.Space))
	if o.Type.Kind == types.Image {
		arg.Kind, arg.Image, t = launch.Image, k.from.Run.Launch.Args[o.Arg].Image, o.Type
	}
	if whole.Size == 0 {
		arg.Kind = launch.Null
	} else {
		arg.Memory = &launch.Memory{Size: arg.Size, Data: k.known(d.Value)}
	}
	k.copies[o] = k.param(t, arg)
	k.copies[o].Name = o.Name
	return nil
}

// elementOf returns the type in which faults in a copy of o should count.
func elementOf(o *record.Object) *types.Type {
	t := o.Type
	for t.Kind == types.Array {
		t = t.Elem
	}
	if holdsPointers(t) {
		return types.Scalar(types.UChar)
	}
	return t.Unqualified()
}

// original returns the session's object that an object of this kernel is a copy of, or nil.
func (k *callKernel) original(o *record.Object) *record.Object {
	for original, v := range k.copies {
		if o.Var == v && v.Param == (o.Arg >= 0) {
			return original
		}
	}
	if o.Var != nil && o.Var.Static {
		return k.from.Run.Runner.Table.Variable(o.Var)
	}
	return nil
}

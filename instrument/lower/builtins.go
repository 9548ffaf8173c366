package lower

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/record"
)

// library writes the calls of built-in functions.
type library struct {
	*Unit
	vals   *Values
	memory *Memory
	// effects writes those that do more than compute, load and store: directly, or as the probes need them.
	effects func(e *ir.Builtin, args []Value) Value
}

func (l *library) call(e *ir.Builtin, args []Value) Value {
	switch e.Class {
	case builtin.Pure:
		return l.pure(e, args)
	case builtin.VectorLoad:
		return l.vectorLoad(e, args)
	case builtin.VectorStore:
		l.vectorStore(e, args)
		return Value{}
	case builtin.TwoResults:
		return l.twoResults(e, args)
	}
	return l.effects(e, args)
}

// direct leaves a call to the device.
func (l *library) direct(e *ir.Builtin, args []Value) Value {
	if e.Class == builtin.WorkItem {
		return l.pure(e, args)
	}
	if e.Class == builtin.Printf {
		if address, ok := e.Args[0].(*ir.Addr); ok {
			if format, ok := address.X.(*ir.String); ok {
				args[0].Code = emit.Quote(values.PortableFormat(format.Value))
			}
		}
	}
	result := l.vals.fresh(e.Type(), companions{})
	l.C.Line("%s", assignment(result, l.C.Builtin(e, codes(args))))
	return result
}

// assignment returns the statement that makes a call and keeps its result, if it has one.
func assignment(result Value, call string) string {
	if result.Code == "" {
		return call + ";"
	}
	return result.Code + " = " + call + ";"
}

func (l *library) pure(e *ir.Builtin, args []Value) Value {
	return l.vals.operate(&Operation{Node: e, Type: e.Type(), Exprs: e.Args, Operands: args}, func(args []Value) Value {
		unset := l.vals.builtinMask(e, args)
		return l.vals.builtinBits(e, args, Value{Code: l.C.Builtin(e, codes(args)), Unset: unset})
	})
}

// twoResults has a function such as sincos store to a temporary, which then goes through the checks.
func (l *library) twoResults(e *ir.Builtin, args []Value) Value {
	last := len(args) - 1
	p := l.memory.Deref(e.Args[last], args[last])
	o := &Operation{Node: e, Type: e.Type(), Exprs: e.Args[:last], Operands: args[:last]}
	for i, input := range o.Operands {
		o.Operands[i] = l.vals.Bind(input, e.Args[i].Type())
	}
	return l.vals.operate(o, func(inputs []Value) Value {
		unset, second := l.C.Keep("uint", l.vals.builtinMask(e, inputs)), *o
		result := Value{Code: l.C.Temp(e.Type()), Unset: unset}
		second.Type = p.Type.Unqualified()
		second.Result = Value{Code: l.C.Temp(second.Type), Unset: unset}
		l.C.TwoResults(e, codes(inputs), result.Code, second.Result.Code)
		l.On.Operated.Raise(&second)
		l.memory.Store(p, second.Result, e)
		return result
	})
}

// elements returns the place of what a vload or vstore moves. Halves are moved as their bits.
func (l *library) elements(e *ir.Builtin, args []Value) Place {
	last := len(args) - 1
	pointer, index := e.Args[last], e.Args[last-1]
	p, elem := l.memory.through(pointer, args[last], index, args[last-1]), pointer.Type().Elem
	kind := elem.Kind
	if kind == types.Half {
		kind = types.UShort
	}
	if e.Aligned {
		p.Align = e.Stride() * elem.Size()
	}
	p.element = fmt.Sprintf("(%s * %d)", p.element, e.Stride())
	p.Type, p.Unpadded, p.Expr = types.VectorOf(kind, e.Width), true, &ir.Index{X: pointer, Index: index}
	p.Inside = l.Ranges != nil && l.Ranges.RoomAfter(l.Ranges.Room(pointer), index, e.Stride()*p.stride) >= int64(p.Size())
	p.Code = l.C.Cast(p.Pointer+" + "+p.element, types.PointerTo(types.Scalar(kind).In(elem.Space)))
	return p
}

func (l *library) vectorLoad(e *ir.Builtin, args []Value) Value {
	p := l.elements(e, args)
	h := &Halves{Access: Access{p, e, record.Reads, l.memory.Load(p, e)}, ValueType: e.Type()}
	switch {
	case e.Half:
		h.Bits, h.Value.Code = h.Value.Code, fmt.Sprintf("vload_half%s(0, (__private half *)&%s)", emit.Width(p.Type), h.Value.Code)
		h.Value = l.vals.Bind(h.Value, e.Type())
	case types.IsHalf(e.Type()):
		h.Value.Code = l.C.Reinterpret(h.Value.Code, e.Type())
	default:
		return h.Value
	}
	l.On.Widen.Raise(h)
	return h.Value
}

func (l *library) vectorStore(e *ir.Builtin, args []Value) {
	p, data, t := l.elements(e, args), args[0], e.Args[0].Type()
	if e.Half || types.IsHalf(t) {
		data = l.vals.Bind(data, t)
		h := &Halves{Access: Access{p, e, record.Writes, data}, ValueType: t}
		if e.Half {
			h.Bits = l.C.StoreHalves(e.Rounding.Suffix(), data.Code, t)
			data.Code = h.Bits
		} else {
			data.Code = l.C.Reinterpret(data.Code, p.Type)
		}
		l.On.Narrow.Raise(h)
		data.Unset = h.Value.Unset
	}
	l.memory.Store(p, data, e)
}

// effects writes the other built-ins so that the probes see what they do.
type effects struct {
	*Unit
	library *library
	vals    *Values
	marks   *Marks
	memory  *Memory
	group   *Group
}

func (f *effects) call(e *ir.Builtin, args []Value) Value {
	f.On.Builtin.Raise(Builtin{Call: e, Args: args})
	switch {
	case e.Class == builtin.WorkItem:
		return Value{Code: emit.Call("cldbg_"+e.Name, append([]string{"c"}, codes(args)...)...)}
	case e.Class == builtin.Printf: // only a recorder has any output
		return Value{Code: "0"}
	case e.Class == builtin.Prefetch:
		return Value{}
	case e.Class.Meets():
		return f.meeting(e, args)
	case e.Class == builtin.Atomic:
		return f.atomic(e, args)
	case e.Class == builtin.ImageRead || e.Class == builtin.ImageWrite:
		return f.image(e, args)
	case e.Class == builtin.SubGroupBarrier || analysis.IsFence(e):
		return f.library.direct(e, args)
	case e.Class == builtin.ToSpace:
		from := f.vals.Bind(args[0], e.Args[0].Type())
		result := f.library.direct(e, []Value{from})
		result.Object = moved(from, result.Code)
		return result
	}
	if slices.ContainsFunc(e.Args, isWritablePointer) {
		f.Skip(e.Pos(), fmt.Sprintf("what %s does through its pointer arguments", e.Name))
	}
	return f.memory.unseen(e, e.Args, args, func() Value { return f.library.direct(e, args) })
}

func isIntegerConstant(e ir.Expr) bool {
	if !e.Type().Kind.IsInteger() {
		return false
	}
	_, err := eval.Int(e)
	return err == nil
}

// meeting writes a call that the whole group must make.
func (f *effects) meeting(e *ir.Builtin, args []Value) Value {
	lockstep := f.group.Lockstep
	for i, arg := range args {
		switch t := e.Args[i].Type(); {
		case isIntegerConstant(e.Args[i]):
			// Some compilers crash on a barrier whose flags or scope are in a variable.
		case lockstep:
			args[i] = f.vals.Snapshot(arg, t)
		default:
			args[i] = f.vals.Bind(arg, t)
		}
	}
	switch {
	case lockstep && e.Class == builtin.Collective:
		// Those that are off must not decide whether the others make the call.
		result := f.vals.fresh(e.Type(), companions{})
		f.C.Everyone("if (%s) %s", f.group.vote(e), assignment(result, f.C.Builtin(e, codes(args))))
		return result
	case e.Class == builtin.Collective:
		return f.library.direct(e, args)
	case lockstep:
		f.C.Everyone("%s;", f.group.vote(e))
	case e.Class == builtin.Barrier:
		f.library.direct(e, args)
	}
	call := &Builtin{Call: e, Args: args}
	if e.Class == builtin.Barrier {
		f.group.Met(e, Fences(e, args[0].Code, analysis.GroupScope))
	} else {
		f.On.Copy.Raise(call)
	}
	return call.Result
}

func (f *effects) atomic(e *ir.Builtin, args []Value) Value {
	args[0] = f.vals.Bind(args[0], e.Args[0].Type())
	a := Access{Place: f.memory.Deref(e.Args[0], args[0]), Node: e, Kind: record.Atomically | record.Reads}
	a.Type = types.Scalar(a.Type.Kind)
	if e.Op != builtin.AtomicLoad {
		a.Kind |= record.Writes
	}
	if e.Op == builtin.AtomicCompareExchange {
		// What it expects goes through a temporary, and so through the checks.
		expected := f.memory.Deref(e.Args[1], args[1])
		held := f.vals.Snapshot(f.memory.Load(expected, e), expected.valueType())
		args[1] = Value{Code: "&" + held.Code, Unset: held.Unset}
		defer f.memory.Store(expected, Value{Code: held.Code}, e)
	}
	for i := 1; i < len(args); i++ {
		if t := e.Args[i].Type(); !types.IsPointer(t) && !isIntegerConstant(e.Args[i]) {
			args[i] = f.vals.Bind(args[i], t)
		}
		f.Use(args[i].Unset, e, "the operand of "+e.Name)
	}
	a.Value = f.vals.fresh(e.Type(), companions{unset: a.marked})
	f.memory.guarded(a, a.Value, e.Type(), func(p Place) {
		a.Place = p
		f.On.Atomic.Raise(Atomic{a, Builtin{Call: e, Args: args}})
		f.C.Line("%s", assignment(a.Value, f.C.Builtin(e, codes(args))))
		if a.Value.Code != "" {
			f.marks.load(p, a.Value)
		}
		if e.Op.Overwrites() {
			f.marks.Store(p, Value{})
		}
		f.On.AtomicDone.Raise(Atomic{a, Builtin{Call: e, Args: args}})
	})
	return a.Value
}

func (f *effects) image(e *ir.Builtin, args []Value) Value {
	p, at, last := &Pixel{Image: args[0]}, 1, len(args)-1
	sampled := e.Args[1].Type().Kind == types.Sampler
	if sampled {
		p.Sampler, at = args[1], 2
	}
	for i := at; i <= last; i++ {
		args[i] = f.vals.Bind(args[i], e.Args[i].Type())
	}
	p.At, p.Sizes, p.Node, p.Kind = args[at], imageSizes(p.Image, e.Args[0].Type().Shape, sampled), e, record.Reads
	if e.Class == builtin.ImageWrite {
		p.Kind, p.Value, p.Color = record.Writes, args[last], e.Args[last].Type()
	}
	index, coordinates := "0ul", emit.Lanes(p.At.Code, e.Args[at].Type())
	for i, size := range slices.Backward(p.Sizes) {
		index = fmt.Sprintf("(%s * %s + %s)", index, size, coordinates[i])
	}
	p.Place = Place{
		Type: types.Scalar(types.UChar), Space: types.Global, Expr: e.Args[at],
		Object: p.Image.Object, Targets: f.Facts.Pointees(e.Args[0]), Offset: index,
	}
	f.On.PixelGuard.Raise(p)
	result := f.vals.fresh(e.Type(), companions{})
	f.memory.unlessRefused(&p.Guard, result, e.Type(), func() {
		f.C.Line("%s", assignment(result, f.C.Builtin(e, codes(args))))
		if !sampled {
			f.On.Pixel.Raise(p)
		}
	})
	return result
}

// imageSizes returns the code of what bounds each coordinate. A sampler always clamps the layer.
func imageSizes(image Value, shape types.ImageShape, sampled bool) (sizes []string) {
	if shape.Buffer { // not every driver has the query for these
		return []string{image.Object + ".size"}
	}
	queries := []builtin.Op{builtin.GetImageWidth, builtin.GetImageHeight, builtin.GetImageDepth}[:shape.Dims]
	if shape.Layered && !sampled {
		queries = append(queries, builtin.GetImageArraySize)
	}
	for _, query := range queries {
		sizes = append(sizes, emit.Call(string(query), image.Code))
	}
	return sizes
}

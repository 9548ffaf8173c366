package lower

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/record"
)

// walker goes over the tree, and has the other parts write each node.
type walker struct {
	*Unit
	runtime    *Runtime
	objects    *Objects
	vals       *Values
	vars       *variables
	memory     *Memory
	group      *Group
	fuel       *fuel
	library    *library
	names      map[*ir.Func]string
	outlasting map[*ir.Block]bool // the bodies of statement expressions, whose variables the result may still use

	// Of the current function.
	flow   *flow
	result Value
	depth  int // of a record.Place, within the function
}

// program writes the strings and variables that exist once, and then each function.
func (w *walker) program() {
	w.C.Begin(w.Table.Kernel)
	w.C.Static, w.flow = true, &flow{Unit: w.Unit}
	for _, t := range w.Facts.Targets {
		if s, ok := t.(*ir.String); ok {
			w.C.Global("%s = %s;", w.objects.declaration(s), emit.Quote(s.Value))
		} else if v, ok := t.(*ir.Var); ok && analysis.SpaceOf(v) == types.Local {
			w.runtime.locals = append(w.runtime.locals, v)
		}
	}
	for _, v := range w.Facts.Statics {
		if v.Type.Kind != types.Sampler {
			w.C.Global("%s;", w.initialized(w.objects.declaration(v), v.Init))
		}
	}
	copier := &verbatim{w.Unit, w.objects, w.initialized, map[any]bool{}}
	for _, fn := range w.Facts.Funcs {
		if fn.Body == nil {
			copier.define(fn)
		} else {
			w.define(fn)
		}
	}
}

// initialized adds an initialiser, if there is one, to a declaration outside all functions.
func (w *walker) initialized(declaration string, init ir.Expr) string {
	if init == nil {
		return declaration
	}
	w.C.Static = true
	return declaration + " = " + w.constant(init)
}

// define writes one of the program's functions. Even the kernel becomes a helper, which the entry point calls.
func (w *walker) define(fn *ir.Func) {
	w.C.Begin(fn)
	w.flow, w.names[fn] = newFlow(w.group, fn), fmt.Sprintf("%s_f%d", fn.Name, len(w.names))
	w.flow.stretcher = newStretcher(w.inlining, w.vars, fn, w.names[fn])
	w.On.Enter.Raise(fn)
	var params []string
	if w.runtime.hasContext() {
		params = append(params, "CLDBG_C")
	}
	for _, v := range fn.Locals {
		w.vars.declare(v)
	}
	for _, v := range fn.Params {
		params = append(params, w.vars.parameters(v)...)
	}
	returned, all := w.vars.returned(fn), slices.Concat(fn.Params, fn.Locals)
	w.result = w.vals.fresh(fn.Result, companionsOf(returned))
	if fn.Result.Kind != types.Void {
		w.vals.clear(w.result, fn.Result)
	}
	for _, v := range all {
		w.objects.register(v)
	}
	for _, v := range fn.Params { // whose arrival is a store
		p, passed := w.memory.variable(v), w.vars.held(v)
		if p.register != nil {
			passed = w.products.recorded(w.vars.read(v), v.Type, v)
		}
		w.piece(func() { w.memory.stored(p, passed, v) })
	}

	w.stmt(fn.Body)
	w.vars.unsetResult(fn, w.result)
	w.flow.land(target{})

	w.C.Pos = fn.Body.End.Pos
	w.visit(w.On.Step, fn.Body, record.EndPoint)
	w.On.Exit.Raise(w.products.recorded(w.result, fn.Result, fn.Body))
	if w.group.suffers(device.EscapedVariables) && w.Facts.Meets(fn) {
		w.vars.touch(fn)
	}
	for _, v := range all {
		w.objects.forget(v)
	}
	w.vals.assign(returned, w.result, fn.Result)
	if w.result.Code != "" {
		w.C.Everyone("return %s;", w.result.Code)
	}
	name := emit.Call(w.names[fn], cmp.Or(strings.Join(params, ", "), "void"))
	w.C.Finish(w.inlining.linkage(fn)+w.C.Declare(fn.Result.Unqualified(), name), pragmasOf(fn.Body), w.inlining.compiled(fn))
}

func (w *walker) call(e *ir.Call) Value {
	given := w.operands(e.Args...)
	if e.Func.Body == nil {
		return w.callVerbatim(e, given)
	}
	together := w.group.Lockstep && w.Facts.Meets(e.Func)
	var args []string
	if w.runtime.hasContext() {
		args = append(args, "c")
	}
	for i, param := range e.Func.Params {
		if together && param.Type.Kind < types.Image {
			given[i] = w.vals.Snapshot(given[i], param.Type)
		}
		args = append(args, w.vars.arguments(param, given[i])...)
	}
	if !w.inlining.mayHideCall(e) {
		return w.invoke(e, args, together)
	}
	var result Value
	w.piece(func() { result = w.invoke(e, args, together) })
	return result
}

// invoke writes a call whose arguments are ready.
func (w *walker) invoke(e *ir.Call, args []string, together bool) Value {
	w.visit(w.On.Call, e, record.CallPoint)
	returned, write := w.vars.returned(e.Func), w.C.Line
	if together {
		write = w.C.Everyone
	}
	result := w.vals.fresh(e.Type(), companionsOf(returned))
	write("%s", assignment(result, emit.Call(w.names[e.Func], args...)))
	w.vals.assign(Value{Object: result.Object, Unset: result.Unset, bits: result.bits}, returned, e.Type())
	return result
}

func (w *walker) callVerbatim(e *ir.Call, args []Value) Value {
	result := w.memory.unseen(e, e.Args, args, func() Value {
		result := w.vals.fresh(e.Type(), companions{})
		w.C.Line("%s", assignment(result, emit.Call(e.Func.Name, codes(args)...)))
		return result
	})
	// Its barriers cannot be seen, so they are taken on trust.
	if w.runtime.linked && w.Facts.Meets(e.Func) {
		w.group.Met(e, "CLDBG_ALL_FENCES")
	}
	return result
}

package instrument

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

func (g *generator) begin(fn *ir.Func) {
	g.function = &function{fn: fn, pos: fn.Pos, labels: map[target]string{}, placed: map[ir.Node]bool{}}
}

// finish adds the current function to the program.
func (g *generator) finish(signature string, pragmas []string) {
	g.closeGuard()
	for _, text := range slices.Concat([]string{"", signature + " {"}, pragmas, g.declarations) {
		g.code = append(g.code, line{text, g.fn.Pos})
	}
	g.code = append(append(g.code, g.body...), line{text: "}"})
}

// define prints one of the program's functions. Even the kernel becomes a helper, which the entry point calls.
func (g *generator) define(fn *ir.Func) {
	if fn.Body == nil {
		g.defineVerbatim(fn)
		return
	}
	g.begin(fn)
	g.planLockstep()
	g.funcNames[fn] = fmt.Sprintf("%s_f%d", fn.Name, len(g.funcNames))
	var params []string
	if g.hasContext() {
		params = append(params, "CLDBG_C")
	}
	if g.plan.Across != nil {
		g.declarations = append(g.declarations, "uint _depth = c->depth;")
	}
	for _, v := range fn.Locals {
		g.declareVariable(v)
	}
	for _, v := range fn.Params {
		params = append(params, g.declareParam(v)...)
	}
	returned := g.returnedWith(fn)
	if g.result = g.newValue(fn.Result, returned.object != "", returned.unset != ""); fn.Result.Kind != types.Void {
		g.assignValue(g.result, g.zero(fn.Result), fn.Result)
	}
	g.register(true)
	for _, v := range fn.Params {
		g.receive(v)
	}

	g.stmt(fn.Body)
	g.unsetResult()
	g.land(target{})

	g.pos = fn.Body.End.Pos
	g.step(g.table.points[pointKey{fn.Body, endPoint}])
	g.recordReturn()
	g.nameEscaped()
	g.register(false)
	g.assignValue(returned, g.result, fn.Result)
	if g.closeGuard(); g.result.code != "" {
		g.raw("return %s;", g.result.code)
	}
	name := fmt.Sprintf("%s(%s)", g.funcNames[fn], cmp.Or(strings.Join(params, ", "), "void"))
	g.finish(g.linkage(fn)+g.names.declare(fn.Result.Unqualified(), name), pragmasOf(fn.Body))
}

// maxInlinedPoints is the size of kernel from which a driver needs minutes and gigabytes to inline every helper.
const maxInlinedPoints = 1000

// linkage keeps the context in registers where the kernel's own code runs.
func (g *generator) linkage(fn *ir.Func) string {
	if g.probing && fn == g.table.Kernel {
		return "CLDBG_HOT "
	}
	if g.probing && len(g.table.Points) > maxInlinedPoints && g.staysApart(fn) {
		return "CLDBG_COLD "
	}
	return "static "
}

// staysApart reports whether fn is worth a call, and computes the same without being inlined: floats might fuse otherwise.
func (g *generator) staysApart(fn *ir.Func) bool {
	const worthACall = 64 // nodes
	nodes, exact := 0, !g.facts.Meets(fn)
	ir.Walk(fn.Body, func(n ir.Node) bool {
		if e, ok := n.(ir.Expr); ok && (e.Type().Lane().Kind.IsFloat() || e.Type().Kind >= types.Image) {
			exact = false
		}
		nodes++
		return exact
	})
	return exact && (nodes > worthACall || g.tracing())
}

// returnedWith names the fields of the context that accompany fn's result.
func (g *generator) returnedWith(fn *ir.Func) (v value) {
	if g.probing && fn.Result.Kind == types.Pointer {
		v.object = "c->result_object"
	}
	if g.unset != nil && g.unset.Returns(fn) {
		if v.unset = "c->result_unset"; fn.Result.IsAggregate() {
			v.unset, g.marksSize = "c->result_marks", max(g.marksSize, fn.Result.Size(), 1)
		} else if g.hasHoles(fn.Result) {
			v.holes = "c->result_holes"
		}
	}
	return v
}

// passedWith names a parameter, and the hidden ones that accompany it.
func (g *generator) passedWith(v *ir.Var) value {
	passed := value{code: g.nameOf(v), unset: g.unsetOf(v)}
	if g.carriesObject(v) {
		passed.object = passed.code + "_object"
	}
	if passed.unset != "" && g.hasHoles(v.Type) {
		passed.holes = passed.code + "_holes"
	}
	return passed
}

func (g *generator) declareParam(v *ir.Var) []string {
	passed, t := g.passedWith(v), v.Type
	if t.Kind == types.Sampler {
		t = t.Unqualified()
	}
	params := []string{g.names.declare(t, passed.code)}
	if passed.object != "" {
		params = append(params, "cldbg_object "+passed.object)
	}
	if passed.unset != "" && v.Type.IsAggregate() {
		params = append(params, "__private const uchar *"+passed.unset)
	} else if passed.unset != "" {
		params = append(params, "uint "+passed.unset)
	}
	if passed.holes != "" {
		params = append(params, "ulong "+passed.holes)
	}
	g.declareMarks(v)
	return params
}

// receive treats a parameter's arrival as a store.
func (g *generator) receive(v *ir.Var) {
	if !g.probing {
		return
	}
	p, passed := g.variable(v), g.passedWith(v)
	if p.register != nil {
		passed = g.registerValue(v)
	}
	g.stored(p, passed, v)
}

// arguments returns what a call passes for one parameter.
func (g *generator) arguments(param *ir.Var, arg value) []string {
	args, passed := []string{arg.code}, g.passedWith(param)
	if passed.object != "" {
		args = append(args, cmp.Or(arg.object, nowhere))
	}
	if passed.unset != "" {
		args = append(args, cmp.Or(arg.unset, "0"))
	}
	if passed.holes != "" {
		args = append(args, cmp.Or(arg.holes, allHoles))
	}
	return args
}

func (g *generator) call(e *ir.Call) value {
	values := g.operands(e.Args)
	if e.Func.Body == nil {
		return g.callVerbatim(e, values)
	}
	together := g.lockstep && g.facts.Meets(e.Func)
	var args []string
	if g.hasContext() {
		args = append(args, "c")
	}
	for i, param := range e.Func.Params {
		if together && param.Type.Kind < types.Image {
			values[i] = g.snapshot(values[i], param.Type)
		}
		args = append(args, g.arguments(param, values[i])...)
	}
	g.enterCall(g.table.points[pointKey{e, CallPoint}])
	returned := g.returnedWith(e.Func)
	result := g.newValue(e.Type(), returned.object != "", returned.unset != "")
	code := fmt.Sprintf("%s(%s);", g.funcNames[e.Func], strings.Join(args, ", "))
	if result.code != "" {
		code = result.code + " = " + code
	}
	if together {
		g.everyone("%s", code)
	} else {
		g.emit("%s", code)
	}
	g.assignValue(value{object: result.object, unset: result.unset, holes: result.holes}, returned, e.Type())
	return result
}

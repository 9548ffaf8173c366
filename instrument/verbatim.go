package instrument

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// A function that the front end cannot model goes to the device as the user
// wrote it, after everything at file scope that it names.

func (g *generator) defineVerbatim(fn *ir.Func) {
	if fn.Err == nil {
		g.fail(fn.Pos, "%s is declared but never defined", fn.Name)
		return
	}
	pos, why := fn.Pos, fn.Err.Error()
	if err, ok := errors.AsType[*diag.Error](fn.Err); ok && err.Pos.IsValid() {
		pos, why = err.Pos, err.Message
	}
	if !g.allowed.Allows(diag.Unchecked, fn.Pos) {
		g.skip(pos, g.usersName(fn)+", which runs without probes: "+why)
	}
	g.copyFunction(fn)
}

// usersName names fn without the names that the front end makes up, for a kernel's text or for one call.
func (g *generator) usersName(fn *ir.Func) string {
	switch {
	case fn == g.table.Kernel.Verbatim:
		return g.table.Kernel.Name
	case !slices.Contains(g.table.unit.Funcs, fn):
		return "this call"
	}
	return fn.Name
}

func (g *generator) copyFunction(fn *ir.Func) {
	if g.verbatim[fn] {
		return
	}
	g.verbatim[fn] = true
	named := analysis.Words(fn)
	var entries []*ir.Scope
	for entry := g.table.unit.Scope; entry != nil; entry = entry.Outer {
		if entry.Func != g.table.Kernel && named[entry.Name[strings.IndexByte(entry.Name, ' ')+1:]] {
			entries = append(entries, entry)
		}
	}
	for i := len(entries) - 1; i >= 0; i-- {
		g.copyEntry(entries[i], fn)
	}
	for _, entry := range entries {
		delete(named, entry.Name)
	}
	var undefines []line
	for _, macro := range standIns(fn) {
		if name, _, _ := strings.Cut(macro, "("); named[name] {
			g.code, undefines = append(g.code, line{"#define " + macro, diag.Pos{}}), append(undefines, line{"#undef " + name, diag.Pos{}})
		}
	}
	// An inline definition alone leaves nothing to link with.
	g.code = append(g.code, line{strings.Replace(" "+fn.Text, " inline ", " ", 1), fn.Pos})
	g.code = append(g.code, undefines...)
}

// standIns returns macros that keep the effects of cldbg's own functions where nothing can be recorded.
func standIns(fn *ir.Func) []string {
	leave := "return"
	if fn.Result.Kind != types.Void {
		leave += " 0"
	}
	return []string{
		"assert(c) ((void)(c))", "PRINT(...) printf(__VA_ARGS__)",
		"assert_r(c) do { if (!(c)) " + leave + "; } while (0)", "assert_r0(c) do { if (!(c)) " + leave + "; } while (0)",
	}
}

func (g *generator) copyEntry(entry *ir.Scope, user *ir.Func) {
	if entry.Func != nil {
		if entry.Func.Text != "" {
			g.copyFunction(entry.Func)
		} else if entry.Func.Body != nil {
			g.fail(user.Pos, "%s cannot be instrumented (%v), and so cannot call %s", user.Name, user.Err, entry.Name)
		}
		return
	}
	if g.verbatim[entry.Name] {
		return
	}
	g.verbatim[entry.Name] = true
	text := ""
	switch {
	case entry.Const != nil:
		text = fmt.Sprintf("enum { %s = %s };", entry.Name, g.names.literal(entry.Const))
	case entry.Var != nil:
		text = g.copyVariable(entry.Var)
	case strings.HasPrefix(entry.Name, "enum "):
		text = fmt.Sprintf("%s { cldbg_%s = -1 };", entry.Name, entry.Name[len("enum "):])
	case strings.Contains(entry.Name, " "):
		g.names.complete(entry.Type)
	case types.Lookup(entry.Name) == nil:
		text = "typedef " + g.names.declare(entry.Type, entry.Name) + ";"
	}
	g.code = append(g.code, line{text, diag.Pos{}})
}

func (g *generator) copyVariable(v *ir.Var) string {
	if g.facts.Has(g.facts.In(v.Type.Space), v) && v.Type.Kind != types.Sampler {
		return fmt.Sprintf("#define %s %s", v.Name, g.nameOf(v))
	}
	text, init := g.names.declare(v.Type, v.Name), v.Init
	if conversion, ok := init.(*ir.Convert); ok && v.Type.Kind == types.Sampler {
		init = conversion.X
	}
	if init != nil {
		g.begin(g.table.Kernel)
		g.static = true
		text += " = " + g.constant(init)
	}
	return text + ";"
}

func (g *generator) callVerbatim(e *ir.Call, args []value) value {
	call := func() value {
		result := g.newValue(e.Type(), false, false)
		g.callInto(result, fmt.Sprintf("%s(%s)", e.Func.Name, strings.Join(codesOf(args), ", ")))
		return result
	}
	if !g.probing {
		return call()
	}
	result := g.unseen(e, e.Args, args, call)
	// Its barriers cannot be seen, so they are taken on trust.
	if g.facts.Meets(e.Func) {
		g.met(e, "CLDBG_ALL_FENCES")
	}
	return result
}

// asm passes inline assembly through, with its outputs stored as any other value.
func (g *generator) asm(s *ir.Asm) {
	var outputs, inputs []string
	var stores []func()
	for _, out := range s.Outputs {
		p, t := g.place(out.X), out.X.Type()
		held := g.newValue(t, false, false)
		if strings.Contains(out.Constraint, "+") {
			g.assignValue(held, g.load(p, out.X), t)
		}
		outputs = append(outputs, fmt.Sprintf("%s(%s)", out.Constraint, held.code))
		stores = append(stores, func() { g.store(p, held, out.X) })
	}
	for _, in := range s.Inputs {
		inputs = append(inputs, fmt.Sprintf("%s(%s)", in.Constraint, g.expr(in.X).code))
	}
	text := s.Template
	if len(outputs)+len(inputs)+len(s.Clobbers) > 0 || strings.Contains(text, "%%") {
		text += " : " + strings.Join(outputs, ", ") + " : " + strings.Join(inputs, ", ")
	}
	if len(s.Clobbers) > 0 {
		text += " : " + strings.Join(s.Clobbers, ", ")
	}
	if s.Volatile {
		g.emit("__asm__ volatile(%s);", text)
	} else {
		g.emit("__asm__(%s);", text)
	}
	for _, store := range stores {
		store()
	}
}

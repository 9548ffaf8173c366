package lower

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

// verbatim gives the device a function that the front end cannot model as the user wrote it, after everything at file scope that it names.
type verbatim struct {
	*Unit
	objects     *Objects
	initialized func(declaration string, init ir.Expr) string
	copied      map[any]bool
}

func (w *verbatim) define(fn *ir.Func) {
	if fn.Err == nil {
		w.Fail(fn.Pos, "%s is declared but never defined", fn.Name)
		return
	}
	pos, why := fn.Pos, fn.Err.Error()
	if err, ok := errors.AsType[*diag.Error](fn.Err); ok && err.Pos.IsValid() {
		pos, why = err.Pos, err.Message
	}
	if !w.Allowed.Allows(diag.Unchecked, fn.Pos) {
		w.Skip(pos, w.usersName(fn)+", which runs without probes: "+why)
	}
	w.copyFunction(fn)
}

// usersName names fn without the names that the front end makes up, for a kernel's text or for one call.
func (w *verbatim) usersName(fn *ir.Func) string {
	switch {
	case fn == w.Table.Kernel.Verbatim:
		return w.Table.Kernel.Name
	case !slices.Contains(w.Table.Unit.Funcs, fn):
		return "this call"
	}
	return fn.Name
}

func (w *verbatim) copyFunction(fn *ir.Func) {
	if w.copied[fn] {
		return
	}
	w.copied[fn] = true
	named := analysis.Words(fn)
	var entries []*ir.Scope
	for entry := w.Table.Unit.Scope; entry != nil; entry = entry.Outer {
		if entry.Func != w.Table.Kernel && named[entry.Name[strings.IndexByte(entry.Name, ' ')+1:]] {
			entries = append(entries, entry)
		}
	}
	for _, entry := range slices.Backward(entries) {
		w.copyEntry(entry, fn)
	}
	for _, entry := range entries {
		delete(named, entry.Name)
	}
	var defined []string
	for _, macro := range standIns(fn) {
		if name, _, _ := strings.Cut(macro, "("); named[name] {
			w.C.Verbatim("#define "+macro, diag.Pos{})
			defined = append(defined, name)
		}
	}
	// An inline definition alone leaves nothing to link with.
	w.C.Verbatim(strings.Replace(" "+fn.Text, " inline ", " ", 1), fn.Pos)
	for _, name := range defined {
		w.C.Verbatim("#undef "+name, diag.Pos{})
	}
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

func (w *verbatim) copyEntry(entry *ir.Scope, user *ir.Func) {
	if entry.Func != nil {
		if entry.Func.Text != "" {
			w.copyFunction(entry.Func)
		} else if entry.Func.Body != nil {
			w.Fail(user.Pos, "%s cannot be instrumented (%v), and so cannot call %s", user.Name, user.Err, entry.Name)
		}
		return
	}
	if w.copied[entry.Name] {
		return
	}
	w.copied[entry.Name] = true
	text := ""
	switch {
	case entry.Const != nil:
		text = fmt.Sprintf("enum { %s = %s };", entry.Name, w.C.Literal(entry.Const))
	case entry.Var != nil:
		text = w.copyVariable(entry.Var)
	case strings.HasPrefix(entry.Name, "enum "):
		text = fmt.Sprintf("%s { cldbg_%s = -1 };", entry.Name, entry.Name[len("enum "):])
	case strings.Contains(entry.Name, " "):
		w.C.Complete(entry.Type)
	case types.Lookup(entry.Name) == nil:
		text = "typedef " + w.C.Declare(entry.Type, entry.Name) + ";"
	}
	w.C.Verbatim(text, diag.Pos{})
}

func (w *verbatim) copyVariable(v *ir.Var) string {
	if w.Facts.Has(w.Facts.In(v.Type.Space), v) && v.Type.Kind != types.Sampler {
		return fmt.Sprintf("#define %s %s", v.Name, w.objects.Name(v))
	}
	text, init := w.C.Declare(v.Type, v.Name), v.Init
	if conversion, ok := init.(*ir.Convert); ok && v.Type.Kind == types.Sampler {
		init = conversion.X
	}
	return w.initialized(text, init) + ";"
}

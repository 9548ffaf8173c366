package sema

import (
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// MaxOverloads limits how many functions share one name.
const MaxOverloads = 1024

// function declares a function, and checks its body if d has one.
func (c *declChecker) function(d *syntax.Declaration, declarator *syntax.Declarator, result *types.Type, attrs attributes) {
	name, list := declarator.Identifier(), declarator.Function()
	f := &ir.Func{
		Name: name.Text, Pos: c.pos(name.Pos.Offset), Kernel: d.Specifiers.Has("kernel"),
		Result: result.Unqualified(), Attrs: attrs.texts, Required: attrs.required,
	}
	if d.Body == nil && builtin.Exists(f.Name) && !c.defined()[f.Name] {
		return // the prototype of a built-in adds nothing
	}
	switch {
	case list.Variadic:
		failf(f.Pos, "'%s' cannot take a variable number of arguments", f.Name)
	case result.Kind == types.Array || result.Kind == types.Image || result.Space != types.Private:
		failf(f.Pos, "a function cannot return %s", result)
	case f.Kernel && result.Kind != types.Void:
		failf(f.Pos, "a kernel must return void")
	}
	f.Params = c.parameters(list)
	f = c.merge(f, attrs.overloadable, d.Body != nil)
	for _, param := range f.Params {
		param.Func = f
		if f.Kernel {
			c.checkKernelParam(param)
		}
	}
	if d.Body == nil {
		c.prototypes[f] = c.tokens[d.Token():d.End]
		return
	}
	c.addDefinition(f, d)
	if why := c.attempt(func() { c.functionBody(f, d.Body) }); why != nil {
		c.verbatim.skipBody(f, d.Body, why)
	}
}

func (c *declChecker) addDefinition(f *ir.Func, d *syntax.Declaration) {
	c.unit.Funcs = append(c.unit.Funcs, f)
	c.spans[f] = c.tokens[d.Token():d.End]
	f.Braces = [2]int{d.Body.Token(), d.Body.End.Token()}
}

func (c *declChecker) parameters(list *syntax.Suffix) (params []*ir.Var) {
	written := list.Parameters()
	for _, p := range written {
		t, attrs := c.types.objectType(c.types.specifiers(p.Specifiers), p.Declarator)
		v := &ir.Var{Pos: c.at(p), Type: t, Param: true, Aligned: attrs.aligned}
		if name := p.Declarator.Identifier(); name != nil {
			v.Name, v.Pos = name.Text, c.pos(name.Pos.Offset)
		}
		switch {
		case t.Kind == types.Void && v.Name == "" && len(written) == 1:
			return nil
		case t.Kind == types.Void:
			failf(v.Pos, "a parameter cannot have the type void")
		case t.Kind == types.Array:
			v.Type = c.Pointers.PointerTo(t.Elem)
		case t.Space != types.Private:
			failf(v.Pos, "a parameter cannot be in the %s address space; is a '*' missing?", t.Space)
		}
		params = append(params, v)
	}
	return params
}

func (c *declChecker) checkKernelParam(param *ir.Var) {
	switch t := param.Type; {
	case t.Kind == types.Pointer && (t.Elem.Space == types.Private || t.Elem.Space == types.Generic):
		failf(param.Pos, "a kernel's pointer parameter must point to the global, local or constant address space")
	case t.Kind == types.Bool, slices.Contains([]string{"size_t", "ptrdiff_t", "intptr_t", "uintptr_t", "event_t"}, t.Builtin):
		failf(param.Pos, "a kernel's parameter cannot have the type %s", t.Unqualified().Resolved())
	}
}

// merge binds f, or returns the same function's earlier declaration with what f adds.
func (c *declChecker) merge(f *ir.Func, overloadable, defines bool) *ir.Func {
	all := c.overload[f.Name]
	i := slices.IndexFunc(all, func(old *ir.Func) bool {
		return slices.EqualFunc(old.Params, f.Params, func(a, b *ir.Var) bool { return types.Identical(a.Type, b.Type) })
	})
	conflict := func(old *ir.Func) {
		failSeeing(old.Pos, "the earlier declaration is here", diag.Errorf(f.Pos, "conflicting types for '%s'", f.Name))
	}
	if i < 0 {
		if plain := slices.IndexFunc(all, isNotOverloadable); plain >= 0 && !overloadable {
			conflict(all[plain])
		}
		if len(all) == MaxOverloads {
			exceedf(f.Pos, "'%s' has more than %d overloads", f.Name, MaxOverloads)
		}
		c.overload[f.Name] = append(all, f)
	} else {
		old := all[i]
		if !types.Identical(old.Result, f.Result) {
			conflict(old)
		}
		if defines && c.spans[old] != nil {
			redefined(f.Name, f.Pos, old.Pos)
		}
		absorb(old, f, defines)
		f = old
	}
	if old := c.inBlock(f.Name); old != nil && old.Func == nil {
		redefined(f.Name, f.Pos, old.pos)
	}
	c.bind(ir.Scope{Name: f.Name, Func: f}, f.Pos)
	return f
}

func isNotOverloadable(f *ir.Func) bool {
	return !slices.Contains(f.Attrs, "overloadable") && !slices.Contains(f.Attrs, "__overloadable__")
}

func absorb(old, again *ir.Func, defines bool) {
	old.Kernel = old.Kernel || again.Kernel
	for _, attr := range again.Attrs {
		if len(old.Attrs) < maxAttributes && !slices.Contains(old.Attrs, attr) {
			old.Attrs = append(slices.Clip(old.Attrs), attr)
		}
	}
	if again.Required != [3]int{} {
		old.Required = again.Required
	}
	if defines {
		old.Pos, old.Params = again.Pos, again.Params
	}
}

func (c *declChecker) functionBody(f *ir.Func, block *syntax.Block) {
	if f.Result.Kind != types.Void {
		needComplete(f.Result, "the result", f.Pos)
	}
	c.body = newBody(f)
	c.openScope()
	for _, param := range f.Params {
		needComplete(param.Type, "'"+param.Name+"'", param.Pos)
		if isPipe(param) {
			unsupported(param.Pos, "cldbg does not support pipes")
		}
		if param.Name != "" {
			c.declare(ir.Scope{Name: param.Name, Var: param}, param.Pos)
		}
	}
	f.Body = c.stmts.statements(block, block.List, block.End.Token())
	c.body.resolveGotos()
	c.closeScope()
	c.body = nil
}

// checkCalls looks at the whole call graph: for functions that have no body, and for recursion.
func (c *declChecker) checkCalls() {
	const entered, left = 1, 2
	state := map[*ir.Func]int{}
	var visit func(f *ir.Func, reached bool, depth int)
	visit = func(f *ir.Func, reached bool, depth int) {
		state[f] = entered
		for _, call := range c.callSites[f] {
			switch callee := call.Func; {
			case c.verbatim.isUndefined(call):
				c.verbatim.giveUp(f, diag.Errorf(call.At, "'%s' is declared, but this program does not define it", callee.Name))
			case state[callee] == entered:
				why := diag.Errorf(call.At, "this call of '%s' is recursive, which OpenCL C does not allow", callee.Name)
				if reached {
					fail(why)
				}
				c.verbatim.giveUp(f, why)
			case depth == syntax.MaxDepth:
				exceedf(call.At, "calls are nested deeper than the limit of %d", syntax.MaxDepth)
			case state[callee] != left:
				visit(callee, reached, depth+1)
			}
			if f.Err != nil {
				break
			}
		}
		state[f] = left
	}
	for _, f := range slices.Concat(c.unit.Kernels(), c.unit.Funcs) {
		if state[f] != left {
			visit(f, f.Kernel, 0)
		}
	}
}

package sema

import (
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// declChecker declares variables, typedefs and functions.
type declChecker struct {
	*checker
	globals map[string]*ir.Var
}

// declaration returns the variables that d adds to the function being checked.
func (c *declChecker) declaration(d *syntax.Declaration) (vars []*ir.Var) {
	if d.Specifiers.Has("__auto_type") {
		return []*ir.Var{c.exprs.inferred(d)}
	}
	s := c.types.specifiers(d.Specifiers)
	for _, item := range d.Items {
		name := item.Declarator.Identifier()
		pos, isFunc := c.pos(name.Pos.Offset), item.Declarator.Function() != nil
		t, attrs := c.types.derive(s, item.Declarator)
		switch {
		case item.Renamed:
			unsupported(pos, "cldbg does not support asm labels")
		case item.Init != nil && (isFunc || s.Has("typedef")):
			failf(pos, "'%s' is not a variable, so it cannot have an initialiser", name.Text)
		case isFunc && s.Has("typedef"):
			unsupported(pos, "cldbg does not support typedefs of functions")
		case isFunc:
			c.function(d, item.Declarator, t, attrs)
		case s.Has("kernel") || s.Has("inline"):
			failf(pos, "'%s' is not a function, so it cannot be a kernel or inline", name.Text)
		case s.Has("typedef"):
			c.typedef(name.Text, t, attrs, pos)
		default:
			v := &ir.Var{Name: name.Text, Pos: pos, Type: t, Aligned: attrs.aligned}
			if c.body == nil || s.Has("extern") {
				c.global(v, s, item.Init)
			} else {
				c.local(v, s, item.Init)
				vars = append(vars, v)
			}
		}
	}
	return vars
}

func (c *declChecker) typedef(name string, t *types.Type, attrs attributes, pos diag.Pos) {
	if old := c.inBlock(name); old != nil {
		if old.Type == nil || !types.Identical(types.PointerTo(old.Type), types.PointerTo(t)) {
			redefined(name, pos, old.pos)
		}
		return
	}
	named := *t
	named.Name = name
	if attrs.aligned != 0 {
		named.Aligned = attrs.aligned
	} else if own := types.Lookup(name); own != nil && types.Identical(types.PointerTo(own), types.PointerTo(t)) {
		named = *own // many programs declare uint or float4 again
	}
	if c.private[t] {
		c.private[&named] = true
	}
	c.bind(ir.Scope{Name: name, Type: &named}, pos)
}

// global declares a program-scope variable, which may have been declared before.
func (c *declChecker) global(v *ir.Var, s specified, init syntax.Expr) {
	if c.body != nil && init != nil {
		failf(v.Pos, "extern variable '%s' cannot have an initialiser here", v.Name)
	}
	c.makeStatic(v)
	old := c.globals[v.Name]
	if old != nil {
		v = redeclare(old, v, init != nil)
	} else {
		c.globals[v.Name] = v
	}
	if bound := c.inBlock(v.Name); bound == nil || bound.Var != v {
		c.declare(ir.Scope{Name: v.Name, Var: v}, v.Pos)
	}
	if init != nil || !s.Has("extern") && v.Init == nil {
		c.define(v, init)
	}
	if old == nil || init != nil {
		c.unit.Globals = append(c.unit.Globals, v)
	}
}

// lastMentions drops all but the last of each variable, so that one that was
// declared early comes after whatever its initialiser names.
func lastMentions(vars []*ir.Var) []*ir.Var {
	left := map[*ir.Var]int{}
	for _, v := range vars {
		left[v]++
	}
	var kept []*ir.Var
	for _, v := range vars {
		left[v]--
		if left[v] == 0 {
			kept = append(kept, v)
		}
	}
	return kept
}

func redeclare(old, again *ir.Var, defines bool) *ir.Var {
	a, b := old.Type, again.Type
	if a.Kind == types.Array && b.Kind == types.Array && min(a.Len, b.Len) < 0 {
		a, b = a.Elem, b.Elem
	}
	if !types.Identical(a, b) || a.Space != b.Space || defines && old.Init != nil {
		redefined(old.Name, again.Pos, old.Pos)
	}
	if old.Type.Len < 0 {
		old.Type = again.Type
	}
	if defines {
		old.Pos = again.Pos
	}
	old.Aligned = max(old.Aligned, again.Aligned)
	return old
}

// makeStatic gives v one instance for the program, in a space that allows it.
func (c *declChecker) makeStatic(v *ir.Var) {
	v.Static = true
	switch t := v.Type; {
	case t.Kind == types.Sampler && !c.types.hasSpace(t):
		v.Type = t.In(types.Constant)
	case t.Space == types.Constant:
	case !c.GlobalVariables:
		err := diag.Errorf(v.Pos, "'%s' outlives a work-item, so it must be in the constant address space", v.Name)
		err.Hint = "declare it __constant, or build with --options -cl-std=CL2.0"
		fail(err)
	case !c.types.hasSpace(t):
		v.Type = t.In(types.Global)
	case t.Space != types.Global:
		failf(v.Pos, "'%s' outlives a work-item, so it must be in the global or constant address space", v.Name)
	}
}

func (c *declChecker) local(v *ir.Var, s specified, init syntax.Expr) {
	f := c.body.Func
	switch space := v.Type.Space; {
	case s.Has("static"):
		c.makeStatic(v)
	case space == types.Private:
	case space == types.Global || space == types.Generic:
		failf(v.Pos, "a function's variable cannot be in the %s address space", space)
	case !f.Kernel:
		failf(v.Pos, "only a kernel can declare a variable in the %s address space", space)
	case c.level() > 1:
		failf(v.Pos, "a variable in the %s address space must be declared in the kernel's outermost block", space)
	case space == types.Local && init != nil:
		failf(v.Pos, "a variable in the local address space cannot have an initialiser")
	default:
		v.Static = space == types.Constant
	}
	v.Func, f.Locals = f, append(f.Locals, v)
	c.declare(ir.Scope{Name: v.Name, Var: v}, v.Pos)
	c.define(v, init)
}

// define gives v its storage and its first value.
func (c *declChecker) define(v *ir.Var, init syntax.Expr) {
	switch {
	case v.Type.Kind == types.Image:
		failf(v.Pos, "an image can only be a parameter")
	case init == nil && v.Type.Space == types.Constant:
		failf(v.Pos, "'%s' is in the constant address space, so it needs an initialiser", v.Name)
	case init == nil || v.Type.Len >= 0:
		needComplete(v.Type, "'"+v.Name+"'", v.Pos)
	}
	if init == nil {
		return
	}
	value := c.inits.initializer(init, v.Type)
	if v.Static {
		needConstant(value)
	}
	v.Init, v.Type = value, completed(v.Type, value)
}

// completed gives an array of unknown length that of its initialiser.
func completed(t *types.Type, init ir.Expr) *types.Type {
	if t.Len >= 0 {
		return t
	}
	return sizedArray(t.Elem, int64(init.Type().Len), init.Pos())
}

func (c *declChecker) staticAssert(s *syntax.StaticAssert) {
	if c.integer(s.Cond, "a static assertion") == 0 {
		failf(c.pos(s.Pos.Offset), "%s", strings.Join(append([]string{"static assertion failed"}, s.Message...), ": "))
	}
}

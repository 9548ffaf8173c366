package sema

import (
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// callChecker finds the function that a call means, and checks its arguments.
type callChecker struct {
	*checker
	resolved map[builtinUse]*builtin.Func
}

func (c *callChecker) call(e *syntax.Call) ir.Expr {
	callee := e.Func
	for paren, ok := callee.(*syntax.Paren); ok; paren, ok = callee.(*syntax.Paren) {
		callee = paren.X
	}
	ident, ok := callee.(*syntax.Ident)
	if !ok {
		failf(c.at(e), "%s is not a function", c.exprs.expr(callee).Type().Unqualified())
	}
	name, pos := ident.Name, c.at(ident)
	entry := c.lookup(name)
	if entry != nil && entry.Func == nil && c.debugging() && builtin.Exists(name) {
		entry = nil // a variable called min or length should not take the function from the user
	}
	switch {
	case entry != nil && entry.Func == nil:
		failf(pos, "'%s' is not a function", name)
	case entry != nil:
		return c.callOwn(name, c.values(e.Args), pos)
	case name == "PRINT":
		name = "printf"
	default:
		if x := c.intrinsic(ident, e.Args); x != nil {
			return x
		}
	}
	if !builtin.Exists(name) {
		c.undeclared("function", name, pos)
	}
	return c.callBuiltin(name, c.values(e.Args), pos)
}

func (c *callChecker) values(list []syntax.Expr) []ir.Expr {
	values := make([]ir.Expr, len(list))
	for i, e := range list {
		values[i] = c.exprs.value(e)
	}
	return values
}

func typesOf(values []ir.Expr) []*types.Type {
	list := make([]*types.Type, len(values))
	for i, x := range values {
		list[i] = x.Type()
	}
	return list
}

// builtinUse is a built-in's name with the types of its arguments, which decide the overload.
type builtinUse struct {
	name string
	args [4]*types.Type
}

// resolve chooses an overload once for each use, as unrolled code makes the same call thousands of times.
func (c *callChecker) resolve(name string, args []ir.Expr, pos diag.Pos) *builtin.Func {
	use, given := builtinUse{name: name}, typesOf(args)
	whole := copy(use.args[:], given) == len(given)
	overload, known := c.resolved[use]
	if known && whole {
		return overload
	}
	overload, err := builtin.Resolve(name, given)
	if err != nil {
		failf(pos, "%v", err)
	}
	if whole {
		c.resolved[use] = overload
	}
	return overload
}

func (c *callChecker) callBuiltin(name string, args []ir.Expr, pos diag.Pos) ir.Expr {
	overload := c.resolve(name, args, pos)
	for i, param := range overload.Params {
		if param.Kind == types.Vector {
			args[i] = coerce(args[i], param)
		} else {
			args[i] = c.casts.assignable(args[i], param)
		}
	}
	return &ir.Builtin{Typed: typed(overload.Result, pos), Func: overload, Args: args}
}

// callOwn calls one of the program's functions, or a built-in of that name if it fits better.
func (c *callChecker) callOwn(name string, args []ir.Expr, pos diag.Pos) ir.Expr {
	funcs := c.functions(name)
	f, ambiguous := bestOverload(funcs, args)
	if builtin.Exists(name) && (f == nil || slices.Max(append(fits(f, args), types.Exact)) != types.Exact) {
		overload, err := builtin.Resolve(name, typesOf(args))
		if err == nil && (f == nil || slices.EqualFunc(overload.Params, typesOf(args), types.Identical)) {
			return c.callBuiltin(name, args, pos)
		}
	}
	switch {
	case ambiguous:
		failf(pos, "more than one overload of %s takes (%s)", name, spellTypes(args))
	case f == nil && len(funcs) > 1:
		failf(pos, "no overload of %s takes (%s)", name, spellTypes(args))
	case f == nil:
		f = funcs[0] // so that the error says which argument is wrong
	}
	if len(args) != len(f.Params) {
		failSeeing(f.Pos, "it is declared here",
			diag.Errorf(pos, "'%s' takes %s, but is given %d", name, diag.Count(len(f.Params), "argument"), len(args)))
	}
	for i, param := range f.Params {
		args[i] = c.casts.assignable(args[i], param.Type)
	}
	call := &ir.Call{Typed: typed(f.Result, pos), Func: f, Args: args}
	if c.body != nil && c.unevaluated == 0 {
		c.callSites[c.body.Func] = append(c.callSites[c.body.Func], call)
	}
	return call
}

// functions returns the overloads of one of the program's functions.
func (c *callChecker) functions(name string) (funcs []*ir.Func) {
	if !c.debugging() {
		return c.overload[name]
	}
	for entry := range c.visible {
		if entry.Name == name && entry.Func != nil && !slices.Contains(funcs, entry.Func) {
			funcs = append(funcs, entry.Func)
		}
	}
	return funcs
}

func fits(f *ir.Func, args []ir.Expr) []types.Fit {
	if len(args) != len(f.Params) {
		return []types.Fit{types.Impossible}
	}
	list := make([]types.Fit, len(args))
	for i, param := range f.Params {
		list[i] = fitOf(args[i], param.Type)
	}
	return list
}

// bestOverload returns the function that beats every other that can take args, if there is one.
func bestOverload(funcs []*ir.Func, args []ir.Expr) (best *ir.Func, ambiguous bool) {
	var viable [][]types.Fit
	var bestFits []types.Fit
	for _, f := range funcs {
		if r := fits(f, args); !slices.Contains(r, types.Impossible) {
			viable = append(viable, r)
			if best == nil || noWorse(r, bestFits) {
				best, bestFits = f, r
			}
		}
	}
	unbeaten := slices.DeleteFunc(viable, func(r []types.Fit) bool { return noWorse(bestFits, r) && !noWorse(r, bestFits) })
	if len(unbeaten) > 1 {
		return nil, true
	}
	return best, false
}

func noWorse(a, b []types.Fit) bool {
	return slices.EqualFunc(a, b, func(x, y types.Fit) bool { return x <= y })
}

func spellTypes(values []ir.Expr) string {
	words := make([]string, len(values))
	for i, x := range values {
		words[i] = x.Type().String()
	}
	return strings.Join(words, ", ")
}

package sema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// verbatimKeeper keeps as text what the tree cannot express.
type verbatimKeeper struct {
	*checker
	stubs int // how many functions unknownCall has made
}

// What the tree cannot express goes to the device as text, in as small a piece as
// possible: one call of an unknown built-in, or else the function that holds it.

// skip is a file-scope declaration that the tree cannot express.
type skip struct {
	at   int // its first token
	why  *diag.Error
	text []token.Token // nil for a function's definition
}

// skipBody gives up on f in the middle, and drops the markers that it has not reached.
func (c *verbatimKeeper) skipBody(f *ir.Func, body *syntax.Block, why *diag.Error) {
	c.giveUp(f, why)
	c.stmts.takeMarkers(body.End.Token())
	c.takePragmas(body.End.Token())
}

// giveUp leaves f as text, with the reason.
func (c *verbatimKeeper) giveUp(f *ir.Func, why *diag.Error) { f.Body, f.Err = nil, why }

// keepTexts spells out each function that could not be checked, and every function that those name.
func (c *verbatimKeeper) keepTexts() {
	pending := slices.DeleteFunc(slices.Clone(c.unit.Funcs), func(f *ir.Func) bool { return f.Err == nil })
	named := map[string]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		f := pending[0]
		tokens := c.spans[f]
		if tokens == nil {
			tokens = c.prototypes[f]
		}
		f.Text, tokens = c.withSkipped(tokens)
		for _, t := range tokens {
			if t.Kind == token.Ident && !named[t.Text] {
				named[t.Text] = true
				pending = append(pending, c.overload[t.Text]...)
			}
		}
	}
}

// withSkipped puts before a definition the skipped declarations that it needs, which no scope holds.
// Each has a guard, as several definitions may need it.
func (c *verbatimKeeper) withSkipped(definition []token.Token) (text string, all []token.Token) {
	var b strings.Builder
	added := map[int]bool{}
	var add func(tokens []token.Token)
	add = func(tokens []token.Token) {
		all = append(all, tokens...)
		for _, t := range tokens {
			if needed := c.skipped[t.Text]; needed.text != nil && !added[needed.at] {
				added[needed.at] = true
				add(needed.text)
				fmt.Fprintf(&b, "\n#ifndef cldbg_has_%[1]d\n#define cldbg_has_%[1]d\n%s\n#endif\n", needed.at, token.Spell(needed.text))
			}
		}
	}
	add(definition)
	return b.String() + token.Spell(definition), all
}

// wrapKernels gives each kernel that is only text a body, which calls that text.
func (c *verbatimKeeper) wrapKernels() {
	for _, k := range c.unit.Kernels() {
		if k.Err == nil || c.skipped[k.Name].why != nil || slices.ContainsFunc(k.Params, isPipe) || slices.ContainsFunc(c.callSites[k], c.isUndefined) {
			continue
		}
		text := new(*k)
		text.Name, text.Kernel, text.Params = k.Name+"_body", false, nil // its text stays a kernel's, since it may declare local memory
		span := slices.Clone(c.spans[k])
		for i, t := range span {
			if t.Is(k.Name) && t.Pos == k.Pos {
				span[i].Text = text.Name
				break
			}
		}
		text.Text, _ = c.withSkipped(span)
		k.Verbatim, k.Locals = text, nil
		call, scope := &ir.Call{Typed: typed(k.Result, k.Pos), Func: text}, c.scope
		for _, param := range k.Params {
			own := new(*param)
			own.Func, text.Params = text, append(text.Params, own)
			scope = &ir.Scope{Outer: scope, Name: param.Name, Var: param}
			call.Args = append(call.Args, c.exprs.load(&ir.VarRef{Typed: typed(param.Type, k.Pos), Var: param}))
		}
		first, last := ir.StmtInfo{Pos: k.Pos, Scope: scope}, ir.StmtInfo{Pos: span[len(span)-1].Pos, Scope: scope}
		k.Body, k.Err = &ir.Block{StmtInfo: first, End: last, List: []ir.Stmt{&ir.ExprStmt{StmtInfo: first, X: call}}}, nil
	}
}

func (c *verbatimKeeper) isUndefined(call *ir.Call) bool { return c.spans[call.Func] == nil }

func isPipe(v *ir.Var) bool { return strings.HasPrefix(v.Type.Builtin, pipePrefix) }

// valueAs checks e, whose value is about to become a t or is dropped if t is void. That is
// all that must be known about the result of an unknown built-in, so here one can be called.
func (c *verbatimKeeper) valueAs(e syntax.Expr, t *types.Type) ir.Expr {
	if x := c.unknownCall(e, t); x != nil {
		return x
	}
	return c.exprs.value(e)
}

// unknownCall returns e as the call of a new function, which is only text and makes the real call, or else nil.
func (c *verbatimKeeper) unknownCall(e syntax.Expr, result *types.Type) ir.Expr {
	for paren, ok := e.(*syntax.Paren); ok && c.literals[paren].t == nil; paren, ok = e.(*syntax.Paren) {
		e = paren.X
	}
	name, args := c.unknownCallee(e)
	if name == nil || c.body == nil || c.debugging() || result.Kind != types.Void && !isPlain(result) {
		return nil
	}
	pos := c.at(name)
	why := unknownBuiltIn(name.Name, pos)
	c.stubs++
	stub := &ir.Func{Name: fmt.Sprintf("%s_call%d", strings.TrimLeft(name.Name, "_"), c.stubs), Pos: pos, Result: result.Unqualified(), Err: why}
	call := &ir.Call{Typed: typed(stub.Result, pos), Func: stub}
	var params, passed []string
	for i, x := range c.calls.values(args) {
		switch t := x.Type(); {
		case t.Kind.IsInteger() && !ir.Contains[*ir.Load](x) && c.isConstant(x): // many intrinsics insist on constants
			passed = append(passed, fmt.Sprintf("(%s)%d", spellPlain(t), c.fold(x, "")))
		case isPlain(t):
			param := &ir.Var{Name: fmt.Sprint("cldbg_", i), Pos: pos, Type: t, Func: stub, Param: true}
			stub.Params, call.Args = append(stub.Params, param), append(call.Args, x)
			params, passed = append(params, spellPlain(t)+" "+param.Name), append(passed, param.Name)
		default:
			failValid(why)
		}
	}
	body := fmt.Sprintf("%s(%s)", name.Name, strings.Join(passed, ", "))
	if result.Kind != types.Void {
		body = "return " + body
	}
	stub.Text = fmt.Sprintf("%s %s(%s) { %s; }", spellPlain(result), stub.Name, strings.Join(params, ", "), body)
	return call
}

// unknownCallee returns the name and the arguments if e calls what can only be a vendor's function on values.
func (c *verbatimKeeper) unknownCallee(e syntax.Expr) (*syntax.Ident, []syntax.Expr) {
	call, ok := e.(*syntax.Call)
	if !ok {
		return nil, nil
	}
	name, ok := call.Func.(*syntax.Ident)
	if !ok || !isVendors(name.Name) || isIntrinsic(name.Name) || c.lookup(name.Name) != nil || c.skipped[name.Name].why != nil || builtin.Exists(name.Name) {
		return nil, nil
	}
	if slices.ContainsFunc(call.Args, func(arg syntax.Expr) bool { _, isType := arg.(*syntax.TypeName); return isType }) {
		return nil, nil
	}
	return name, call.Args
}

// isPlain reports whether spellPlain can spell t: a number or a pointer to numbers, which every device has.
func isPlain(t *types.Type) bool {
	if t.Kind == types.Pointer {
		t = t.Elem
	}
	return t.IsNumeric() && !t.Atomic && t.Lane().Kind != types.Half
}

// spellPlain spells a type without any name of the user's.
func spellPlain(t *types.Type) string {
	bare := func(t *types.Type) *types.Type { return types.VectorOf(t.Lane().Kind, t.Lanes()) }
	if t.Kind != types.Pointer {
		return bare(t).String()
	}
	text := qualifiedLike(bare(t.Elem), t.Elem).String() + " *"
	if t.Elem.Space == types.Private {
		return "private " + text
	}
	return text
}

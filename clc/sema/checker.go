// Package sema checks a parsed program and builds its ir tree.
//
// It makes one pass in source order, as C's rules for names require. It accepts
// what clang accepts, since the device never sees the user's own text. The first
// mistake ends the check. Something valid that the tree cannot express ends only
// the function that holds it, which keeps the reason in its Err.
package sema

import (
	"errors"
	"strings"
	"sync"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/pp"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// Dialect is what the version, the device and the options decide about the language.
type Dialect struct {
	Version         int  // of OpenCL C, as 120, 200, 300 or 310
	Generic         bool // an unqualified pointer points to the generic space
	GlobalVariables bool // a variable that outlives a work-item may be in the global space
	SingleConstants bool // a floating literal with no suffix is a float

	Pointers *types.PointerFormats
}

// checker holds what all parts of the check share. Each kind of syntax has a checker of its own, and they call each other as the grammar nests.
type checker struct {
	Dialect
	scopes
	tokens []token.Token
	source *pp.Output // nil for a debugger's expression
	unit   *ir.Unit
	body   *body // of the function being checked, or nil

	externs    func(name string) *types.Type
	live       func(ir.Expr) (int64, error) // Query.Live
	overload   map[string][]*ir.Func        // every function declared so far
	defined    func() map[string]bool       // the names of the functions that have a body somewhere
	callSites  map[*ir.Func][]*ir.Call
	skipped    map[string]skip            // names whose declarations could not be expressed
	private    map[*types.Type]bool       // types that say "private", which Type.Space cannot tell from saying nothing
	spans      map[*ir.Func][]token.Token // of each definition
	prototypes map[*ir.Func][]token.Token
	records    map[*types.Record]recordFacts
	literals   map[*syntax.Paren]vectorCast

	markers, pragmas []pp.Annotation // those not yet placed
	packing          packing
	constants        constants
	depth            int
	unevaluated      int // how many operands of sizeof and its kin enclose this point
	ranges           int // how many range designators enclose it

	exprs     exprChecker
	operators operatorChecker
	casts     castChecker
	calls     callChecker
	types     typeChecker
	decls     declChecker
	inits     initChecker
	stmts     stmtChecker
	verbatim  verbatimKeeper
}

func newChecker(dialect Dialect, tokens []token.Token) *checker {
	c := &checker{
		Dialect:    dialect,
		scopes:     scopes{names: map[string]*binding{}},
		tokens:     tokens,
		unit:       &ir.Unit{Version: dialect.Version, Pointers: dialect.Pointers},
		constants:  constants{objects: map[*ir.Var]int{}},
		overload:   map[string][]*ir.Func{},
		defined:    func() map[string]bool { return nil },
		callSites:  map[*ir.Func][]*ir.Call{},
		skipped:    map[string]skip{},
		private:    map[*types.Type]bool{},
		spans:      map[*ir.Func][]token.Token{},
		prototypes: map[*ir.Func][]token.Token{},
		records:    map[*types.Record]recordFacts{},
		literals:   map[*syntax.Paren]vectorCast{},
	}
	c.exprs = exprChecker{checker: c, plain: map[*types.Type]*types.Type{}}
	c.operators = operatorChecker{checker: c}
	c.casts = castChecker{checker: c}
	c.calls = callChecker{checker: c, resolved: map[builtinUse]*builtin.Func{}}
	c.types = typeChecker{checker: c}
	c.decls = declChecker{checker: c, globals: map[string]*ir.Var{}}
	c.inits = initChecker{checker: c}
	c.stmts = stmtChecker{checker: c}
	c.verbatim = verbatimKeeper{checker: c}
	return c
}

// Check parses and checks a preprocessed program. An error is a *diag.Error.
func Check(source *pp.Output, dialect Dialect) (*ir.Unit, error) {
	c := newChecker(dialect, source.Tokens)
	c.source, c.markers, c.pragmas = source, source.Markers, source.Pragmas
	c.defined = sync.OnceValue(c.syntax().FunctionNames)
	return finish(c.program)
}

func (c *checker) syntax() syntax.Source {
	return syntax.Source{Tokens: c.tokens, Version: c.Version, IsType: func(name string) bool {
		if entry := c.lookup(name); entry != nil {
			return entry.Type != nil
		}
		return types.Lookup(name) != nil || strings.HasSuffix(name, "_t") && mayBeBuiltIn(name)
	}}
}

func (c *checker) program() *ir.Unit {
	err := c.syntax().Unit(func(node syntax.Stmt) {
		c.filePragmas(start(node))
		c.external(node)
	})
	if fault, ok := errors.AsType[*diag.Error](err); ok {
		fail(fault)
	}
	c.filePragmas(len(c.tokens))
	c.decls.checkCalls()
	c.verbatim.keepTexts()
	c.verbatim.wrapKernels()
	for _, comment := range c.source.Comments {
		c.unit.Comments = append(c.unit.Comments, ir.Comment{Pos: comment.Pos, Text: comment.Text})
	}
	c.unit.Files, c.unit.Scope, c.unit.Globals = c.source.Files, c.scope, lastMentions(c.unit.Globals)
	return c.unit
}

// external checks a declaration at file scope. If the tree cannot express it, only its users suffer.
func (c *checker) external(node syntax.Stmt) {
	d, ok := node.(*syntax.Declaration)
	if !ok {
		c.decls.staticAssert(node.(*syntax.StaticAssert))
		return
	}
	why := c.attempt(func() { c.decls.declaration(d) })
	if why == nil {
		return
	}
	reason := skip{at: d.Token(), why: why}
	if d.Body == nil {
		reason.text = c.tokens[d.Token():d.End]
	}
	for _, item := range d.Items {
		name := item.Declarator.Identifier()
		c.skipped[name.Text] = reason
		if d.Body != nil {
			f := &ir.Func{Name: name.Text, Pos: c.pos(name.Pos.Offset), Kernel: d.Specifiers.Has("kernel"), Result: types.Scalar(types.Void)}
			c.decls.addDefinition(f, d)
			c.verbatim.skipBody(f, d.Body, why)
		}
	}
}

// failure unwinds the checker, which spares every step an error result.
type failure struct {
	err   *diag.Error
	valid bool // the program is right, but cldbg cannot express it
}

func catch(work func()) (caught *failure) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *failure:
			caught = r
		default:
			panic(r)
		}
	}()
	work()
	return nil
}

// finish runs work and turns any failure into an error.
func finish[T any](work func() T) (result T, err error) {
	if f := catch(func() { result = work() }); f != nil {
		err = f.err
	}
	return result, err
}

// attempt runs work, and returns the reason if it meets something that is valid but unsupported.
func (c *checker) attempt(work func()) *diag.Error {
	level := c.level()
	f := catch(work)
	if f == nil {
		return nil
	}
	if !f.valid {
		panic(f)
	}
	for c.level() > level {
		c.closeScope()
	}
	c.body, c.depth, c.unevaluated, c.ranges = nil, 0, 0, 0
	return f.err
}

func fail(err *diag.Error) { panic(&failure{err: err}) }

func failf(pos diag.Pos, format string, args ...any) { fail(diag.Errorf(pos, format, args...)) }

func exceedf(pos diag.Pos, format string, args ...any) { fail(diag.PastLimit(pos, format, args...)) }

// failSeeing reports a mistake that a note about another place explains.
func failSeeing(other diag.Pos, note string, err *diag.Error) {
	if other.IsValid() {
		err.Notes = []diag.Note{{Pos: other, Message: note}}
	}
	fail(err)
}

func failValid(why *diag.Error) { panic(&failure{err: why, valid: true}) }

func unsupported(pos diag.Pos, format string, args ...any) {
	failValid(diag.Errorf(pos, format, args...))
}

// debugging reports whether the text is a debugger's expression, which may do more than a program.
func (c *checker) debugging() bool { return c.source == nil }

func (c *checker) pos(token int) diag.Pos { return c.tokens[min(token, len(c.tokens)-1)].Pos }

func (c *checker) at(e syntax.Expr) diag.Pos { return c.pos(e.Token()) }

func (c *checker) enter(token int) {
	c.depth++
	if c.depth > syntax.MaxDepth {
		exceedf(c.pos(token), "nesting is deeper than the limit of %d", syntax.MaxDepth)
	}
}

func (c *checker) leave() { c.depth-- }

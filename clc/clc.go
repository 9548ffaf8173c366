// Package clc is the OpenCL C front end: it preprocesses, parses and checks a
// program, and then expressions in any of its scopes.
package clc

import (
	"slices"
	"sync"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/pp"
	"github.com/cldbg/cldbg/clc/sema"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// Input is a program's source and what it is compiled for.
type Input struct {
	Main     *diag.File
	Options  []string // one word each: -D, -I, -cl-std=…
	ReadFile func(path string) ([]byte, error)
	Macros   map[string]string // the device's; nil for a generous default
}

// Program is a checked program. Its methods are safe to call from several
// goroutines, and in all of them a nil scope is the file's.
type Program struct {
	Unit *ir.Unit
	// Asked lists reserved-looking names that conditionals tested and nobody
	// defined. If the device defines any, the program must be compiled again.
	Asked []string

	source  *pp.Output
	dialect sema.Dialect
	places  func() map[*ir.Scope]diag.Pos
}

// Compile checks a program for a device whose pointers all take 8 bytes. A fault in it is a *diag.Error.
func Compile(in Input) (*Program, error) { return CompileFor(in, nil) }

// CompileFor is Compile for a device with the given pointers.
func CompileFor(in Input, pointers *types.PointerFormats) (*Program, error) {
	source, err := pp.Run(pp.Input(in))
	if err != nil {
		return nil, err
	}
	dialect := in.dialect(source.Version, pointers)
	unit, err := sema.Check(source, dialect)
	if err != nil {
		return nil, err
	}
	return &Program{
		Unit: unit, Asked: source.Asked, source: source, dialect: dialect,
		places: sync.OnceValue(func() map[*ir.Scope]diag.Pos { return scopePlaces(unit) }),
	}, nil
}

// scopePlaces finds a statement for each scope, which tells the macros that go with it.
func scopePlaces(unit *ir.Unit) map[*ir.Scope]diag.Pos {
	places := map[*ir.Scope]diag.Pos{}
	for _, f := range unit.Funcs {
		if f.Body == nil {
			continue
		}
		ir.Walk(f.Body, func(n ir.Node) bool {
			if s, ok := n.(ir.Stmt); ok {
				places[s.Info().Scope] = s.Info().Pos
			}
			switch s := n.(type) {
			case *ir.Block:
				places[s.End.Scope] = s.End.Pos
			case *ir.Loop:
				places[s.Inner] = s.Pos
			}
			return true
		})
	}
	return places
}

func (in Input) dialect(version int, pointers *types.PointerFormats) sema.Dialect {
	has := func(macro string) bool {
		_, defined := in.Macros[macro]
		return defined || in.Macros == nil
	}
	doubles := has("cl_khr_fp64") || has("__opencl_c_fp64") || has("cl_amd_fp64")
	return sema.Dialect{
		Version:         version,
		Generic:         version == 200 || version > 200 && has("__opencl_c_generic_address_space"),
		GlobalVariables: version == 200 || version > 200 && has("__opencl_c_program_scope_global_variables"),
		SingleConstants: !doubles || slices.Contains(in.Options, "-cl-single-precision-constant"),
		Pointers:        pointers,
	}
}

// DeviceMacroNames returns the predefined macros to ask a device about.
func DeviceMacroNames() []string { return pp.DeviceMacroNames() }

// Expr checks a debugger's expression, with macros expanded. A top-level lvalue is not loaded.
// externs, which may be nil, gives the type of a name that the program lacks, such as $1, or nil.
func (p *Program) Expr(text string, scope *ir.Scope, externs func(name string) *types.Type) (ir.Expr, error) {
	return p.LiveExpr(text, scope, externs, nil)
}

// LiveExpr is Expr in a running program, where live gives the count of a[0]@n its value.
func (p *Program) LiveExpr(text string, scope *ir.Scope, externs func(name string) *types.Type, live func(ir.Expr) (int64, error)) (ir.Expr, error) {
	return ask(p, text, scope, func(q sema.Query) (ir.Expr, error) {
		q.Externs, q.Live = externs, live
		return q.Expr()
	})
}

// TypeName returns the type that text names.
func (p *Program) TypeName(text string, scope *ir.Scope) (*types.Type, error) {
	return ask(p, text, scope, sema.Query.TypeName)
}

// Initializer checks text, an expression or a list in braces, as the initial value of a t.
// An array of unknown length takes that of the list.
func (p *Program) Initializer(text string, t *types.Type, scope *ir.Scope) (ir.Expr, error) {
	return ask(p, text, scope, func(q sema.Query) (ir.Expr, error) { return q.Initializer(t) })
}

// Element checks text as the initial value of each element, of type t, of an
// array. In it the name i is the element's index, an int ir.Extern.
func (p *Program) Element(text string, t *types.Type) (ir.Expr, error) {
	return ask(p, text, nil, func(q sema.Query) (ir.Expr, error) {
		q.Externs = func(name string) *types.Type {
			if name == "i" {
				return types.Scalar(types.Int)
			}
			return nil
		}
		return q.Initializer(t)
	})
}

// ask expands text with the macros in force where scope stands, and checks it.
func ask[T any](p *Program, text string, scope *ir.Scope, check func(sema.Query) (T, error)) (T, error) {
	var at diag.Pos
	if scope != nil {
		at = p.places()[scope]
	}
	tokens, err := p.source.Macros.Expand(diag.NewFile("expression", []byte(text)), at)
	if err != nil {
		var none T
		return none, err
	}
	return check(sema.Query{Dialect: p.dialect, Tokens: tokens, Scopes: []*ir.Scope{scope, p.Unit.Scope}})
}

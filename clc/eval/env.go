package eval

import (
	"errors"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

var (
	// ErrNotConstant says that an expression needs an environment that it was not given.
	ErrNotConstant = errors.New("not a constant expression")
	// ErrNoDevice is how Env.Builtin asks for the host's approximation instead.
	ErrNoDevice = errors.New("no device")
)

// Env is what an expression can see. Embed Constants to provide only a part of it.
type Env interface {
	// Variable returns where v is. If it gives ErrNotConstant, a const variable
	// is computed from its initialiser.
	Variable(v *ir.Var) (value.Pointer, error)
	// Literal returns where a string literal is, if it is an object of the program.
	Literal(e *ir.String) (value.Pointer, bool)
	// Read returns the value of type t at p. The evaluator copies it.
	Read(p value.Pointer, t *types.Type) (value.Value, error)
	// Write stores v at p. A swizzle is stored lane by lane.
	Write(p value.Pointer, v value.Value) error
	// Extern returns the value of an ir.Extern.
	Extern(name string) (value.Value, error)
	// WorkItem answers get_global_id and its kin. dim is 0, 1 or 2, and 0 if the function takes none.
	WorkItem(op builtin.Op, dim int) (uint64, error)
	// Call runs one of the program's functions on the device.
	Call(f *ir.Func, args []value.Value) (value.Value, error)
	// Builtin runs on the device a built-in whose result the specification does
	// not fix, such as sin, dot or read_imagef. The arguments are all known.
	Builtin(f *builtin.Func, args []value.Value) (value.Value, error)
}

// Constants is the environment that has nothing in it.
type Constants struct{}

// Variable fails.
func (Constants) Variable(*ir.Var) (value.Pointer, error) { return value.Pointer{}, ErrNotConstant }

// Literal knows none.
func (Constants) Literal(*ir.String) (value.Pointer, bool) { return value.Pointer{}, false }

// Read fails.
func (Constants) Read(value.Pointer, *types.Type) (value.Value, error) {
	return value.Value{}, ErrNotConstant
}

// Write fails.
func (Constants) Write(value.Pointer, value.Value) error { return ErrNotConstant }

// Extern fails.
func (Constants) Extern(string) (value.Value, error) { return value.Value{}, ErrNotConstant }

// WorkItem fails.
func (Constants) WorkItem(builtin.Op, int) (uint64, error) { return 0, ErrNotConstant }

// Call fails.
func (Constants) Call(*ir.Func, []value.Value) (value.Value, error) {
	return value.Value{}, ErrNotConstant
}

// Builtin leaves the function to the host.
func (Constants) Builtin(*builtin.Func, []value.Value) (value.Value, error) {
	return value.Value{}, ErrNoDevice
}

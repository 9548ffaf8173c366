// Package builtin knows the functions and named constants of OpenCL C. It resolves
// a call to a Func, which says what the call does, so that nothing later parses a name.
package builtin

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
)

// Signature is one overload of a function.
type Signature struct {
	Params []*types.Type
	Result *types.Type
}

// Func describes one overload of a built-in function. It is never changed once made.
type Func struct {
	Name string // for messages and generated code only
	Signature
	Class   Class
	Op      Op
	Variant Variant

	Rounding Rounding // of a conversion or a vstore_half
	Saturate bool     // convert_…_sat
	Width    int      // how many elements a vload or vstore moves
	Half     bool     // vload_half, vstore_half: memory holds halves, and the value floats or doubles
	Aligned  bool     // vloada_half, vstorea_half

	Query bool // a get_ function, which asks about the launch, a sub-group, an image or a pointer
	Scan  bool // a collective that gives each work-item the result for those before it
}

// Exists reports whether name is a built-in function.
func Exists(name string) bool {
	_, resolve := lookup(name)
	return resolve != nil
}

// Names lists the built-in functions, sorted, apart from the families convert_, as_, vload and vstore.
func Names() []string { return slices.Sorted(maps.Keys(index())) }

// Resolve returns the overload of name that a call with these arguments means.
// The arguments are values: arrays have decayed. There is one parameter for each
// argument, and a pointer parameter points into the argument's own space.
func Resolve(name string, args []*types.Type) (*Func, error) {
	f, resolve := lookup(name)
	if resolve == nil {
		return nil, fmt.Errorf("%s is not a built-in function", name)
	}
	signature, ok := resolve(args)
	if !ok {
		spelled := make([]string, len(args))
		for i, arg := range args {
			spelled[i] = arg.Unqualified().String()
		}
		return nil, fmt.Errorf("no overload of %s takes (%s)", name, strings.Join(spelled, ", "))
	}
	f.Name, f.Signature = name, signature
	if f.Op == "" {
		f.Op, f.Variant = operation(name)
	}
	f.Class = classify(f)
	f.Query, f.Scan = strings.HasPrefix(name, "get_"), strings.Contains(name, "_scan_")
	return &f, nil
}

// resolver chooses the signature that fits a call's arguments, if there is one.
type resolver func(args []*types.Type) (Signature, bool)

// lookup returns what a name's suffixes say, and its resolver, which is nil if there is no such function.
func lookup(name string) (Func, resolver) {
	if overloads, listed := index()[name]; listed {
		return Func{}, func(args []*types.Type) (Signature, bool) { return choose(overloads(), args) }
	}
	if f, ok := parseConversion(name); ok {
		return f, f.resolveConversion
	}
	if f, ok := parseTransfer(name); ok {
		return f, f.resolveTransfer
	}
	return Func{}, special(name)
}

// OrderArg returns the position of the memory order, or -1. Of a comparison's two, it is the one for success.
func (f *Func) OrderArg() int { return f.position("memory_order") }

// ScopeArg returns the position of the memory scope, or -1.
func (f *Func) ScopeArg() int { return f.position("memory_scope") }

func (f *Func) position(typeName string) int { return slices.Index(f.Params, types.Lookup(typeName)) }

// Package builtin knows the functions and named constants of OpenCL C, and
// chooses among a function's overloads.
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

// Exists reports whether name is a built-in function.
func Exists(name string) bool {
	_, listed := index()[name]
	_, converts := ParseConversion(name)
	_, transfers := ParseTransfer(name)
	return listed || converts || transfers || special(name) != nil
}

// Names lists the built-in functions, sorted, apart from the families convert_, as_, vload and vstore.
func Names() []string { return slices.Sorted(maps.Keys(index())) }

// Resolve returns the overload of name that a call with these arguments means.
// The arguments are values: arrays have decayed. There is one parameter for each
// argument, and a pointer parameter points into the argument's own space.
func Resolve(name string, args []*types.Type) (Signature, error) {
	var chosen Signature
	var ok bool
	if overloads, listed := index()[name]; listed {
		chosen, ok = choose(overloads(), args)
	} else if c, converts := ParseConversion(name); converts {
		chosen, ok = c.resolve(args)
	} else if t, transfers := ParseTransfer(name); transfers {
		chosen, ok = choose(t.overloads(), args)
	} else if resolve := special(name); resolve != nil {
		chosen, ok = resolve(args)
	} else {
		return Signature{}, fmt.Errorf("%s is not a built-in function", name)
	}
	if !ok {
		spelled := make([]string, len(args))
		for i, arg := range args {
			spelled[i] = arg.Unqualified().String()
		}
		return Signature{}, fmt.Errorf("no overload of %s takes (%s)", name, strings.Join(spelled, ", "))
	}
	return chosen, nil
}

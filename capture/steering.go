package capture

import (
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// steering says which inputs of a kernel may decide the bytes of its buffers and images that it touches.
type steering struct {
	byValue map[*ir.Var]bool // the parameters that are not memory and may

	writesAreFixed bool // the contents of memory have no say in what it writes
	allIsFixed     bool // nor in what it reads, nor in how long it runs
}

func steeringOf(facts *analysis.Facts) steering {
	arguments := facts.Select(func(t analysis.Target) bool {
		_, isArgument := t.(analysis.Buffer)
		return isArgument && analysis.SpaceOf(t) != types.Local
	})
	accesses := slices.DeleteFunc(slices.Clone(facts.Accesses), func(a analysis.Access) bool { return !a.Targets.Overlaps(arguments) })
	s := steering{byValue: map[*ir.Var]bool{}}
	for _, param := range facts.Kernel.Params {
		if !analysis.Refers(param.Type) {
			value := influence{facts.Influence(facts.Only(param), nil, nil)}
			s.byValue[param] = slices.ContainsFunc(accesses, value.steers)
		}
	}
	contents := influence{facts.Influence(arguments, func(e ir.Expr) bool {
		call, ok := e.(*ir.Builtin)
		return ok && (call.Class == builtin.ImageRead || call.Class == builtin.Atomic)
	}, nil)}
	s.writesAreFixed = !slices.ContainsFunc(accesses, func(a analysis.Access) bool { return a.Writes && (a.Atomic || contents.steers(a)) })
	s.allIsFixed = s.writesAreFixed && !slices.ContainsFunc(accesses, contents.steers) && !slices.ContainsFunc(facts.Funcs, contents.prolongs)
	return s
}

// An influence follows some inputs through a kernel.
type influence struct{ *analysis.Uniformity }

// steers reports whether the inputs may decide where an access goes, or whether it is made.
func (in influence) steers(a analysis.Access) bool {
	call, isCall := a.Node.(*ir.Builtin)
	switch {
	case in.Divider(a.Node) != nil:
		return true
	case a.Lvalue != nil:
		return in.Varies(a.Lvalue)
	case !isCall:
		return true
	case call.Class == builtin.VectorStore:
		return slices.ContainsFunc(call.Args[1:], in.Varies) // the first is the value
	case call.Class == builtin.ImageWrite:
		return slices.ContainsFunc(call.Args[:len(call.Args)-1], in.Varies) // the last is
	}
	return slices.ContainsFunc(call.Args, in.Varies)
}

// prolongs reports whether the inputs may decide how often some code of a function runs.
func (in influence) prolongs(fn *ir.Func) (found bool) {
	ir.Walk(fn.Body, func(n ir.Node) bool {
		switch n.(type) {
		case *ir.Loop, *ir.Jump:
			found = found || in.Divider(n) != nil
		}
		return !found
	})
	return found
}

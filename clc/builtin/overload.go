package builtin

import (
	"slices"

	"github.com/cldbg/cldbg/clc/types"
)

// rank orders the ways from an argument to a parameter, best first, as clang does.
type rank int

const (
	exact rank = iota
	promotion
	conversion
	widening // of a scalar to a vector
	doubtful // between unrelated pointers, or from an integer to a pointer
	impossible
)

type candidate struct {
	Signature
	ranks  []rank
	total  rank
	losses int // how many arguments go to a narrower kind
}

// choose returns the overload that is no worse than any other in each argument.
// Where there is none, compilers differ; the one that loses least stands in, so
// that clamp(x, 0, 1) of a float is the float one.
func choose(overloads []Signature, args []*types.Type) (Signature, bool) {
	var viable []candidate
	for _, overload := range overloads {
		if c, ok := match(overload, args); ok {
			viable = append(viable, c)
		}
	}
	if len(viable) == 0 {
		return Signature{}, false
	}
	// A pointer of the right type outweighs any number of converted scalars.
	doubts := func(c candidate) bool { return slices.Contains(c.ranks, doubtful) }
	if sound := slices.DeleteFunc(slices.Clone(viable), doubts); len(sound) > 0 {
		viable = sound
	}
	best := slices.MinFunc(viable, func(a, b candidate) int { return int(a.total - b.total) })
	if slices.ContainsFunc(viable, func(c candidate) bool { return c.rivals(best) }) {
		best = slices.MinFunc(viable, func(a, b candidate) int {
			if a.losses != b.losses {
				return a.losses - b.losses
			}
			return int(a.total - b.total)
		})
	}
	return best.fitted(args), true
}

func match(overload Signature, args []*types.Type) (candidate, bool) {
	if len(overload.Params) != len(args) {
		return candidate{}, false
	}
	for i, param := range overload.Params {
		if rankOf(args[i], param) == impossible {
			return candidate{}, false
		}
	}
	c := candidate{Signature: overload, ranks: make([]rank, len(args))}
	for i, param := range overload.Params {
		c.ranks[i] = rankOf(args[i], param)
		c.total += c.ranks[i]
		if param.Lane().Kind < args[i].Lane().Kind {
			c.losses++
		}
	}
	return c, true
}

// rivals reports whether best fails to beat c, which may be best itself.
func (c candidate) rivals(best candidate) bool {
	for i, r := range c.ranks {
		if r < best.ranks[i] {
			return true
		}
	}
	return c.total == best.total && c.losses < best.losses
}

// fitted gives pointer and image parameters the space and access of their arguments.
func (c candidate) fitted(args []*types.Type) Signature {
	params := slices.Clone(c.Params)
	for i, param := range params {
		switch arg := args[i]; {
		case param.Kind == types.Image, param.Kind == types.Pointer && c.ranks[i] <= conversion:
			params[i] = arg.Unqualified()
		case param.Kind == types.Pointer && arg.Kind == types.Pointer:
			params[i] = types.PointerTo(param.Elem.In(arg.Elem.Space))
		}
	}
	return Signature{Params: params, Result: c.Result}
}

func rankOf(arg, param *types.Type) rank {
	switch {
	case param.Kind == types.Pointer:
		return pointerRank(arg, param.Elem)
	case param.Kind == types.Image:
		if arg.Builtin == param.Builtin && (arg.Access == param.Access || arg.Access == types.ReadWrite) {
			return exact
		}
	case arg.Kind == param.Kind && arg.Kind <= types.Double:
		return exact
	case types.Identical(arg, param):
		return exact
	case !arg.IsNumeric() || arg.Kind == types.Vector:
	case param.Kind == types.Vector:
		return widening
	case param.Kind == types.Int && arg.Kind < types.Int, param.Kind == types.Double && arg.Kind == types.Float:
		return promotion
	case param.IsNumeric(), arg.Kind.IsInteger() && (param.Kind == types.Sampler || param.Builtin == "event_t"):
		return conversion
	}
	return impossible
}

// pointerRank takes a target in the generic space to accept every space, and
// the constant one too if the target is const.
func pointerRank(arg, target *types.Type) rank {
	if arg.Kind != types.Pointer {
		if arg.Kind.IsInteger() {
			return doubtful
		}
		return impossible
	}
	switch space := arg.Elem.Space; {
	case target.Space != types.Generic && space != target.Space, space == types.Constant && !target.Const:
		return impossible
	case types.Identical(arg.Elem, target):
		return exact
	case target.Kind == types.Void:
		return conversion
	}
	return doubtful
}

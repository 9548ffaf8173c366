package builtin

import (
	"slices"

	"github.com/cldbg/cldbg/clc/types"
)

type candidate struct {
	Signature
	fits   []types.Fit
	total  types.Fit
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
	doubts := func(c candidate) bool { return slices.Contains(c.fits, types.Doubtful) }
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
		if fitOf(args[i], param) == types.Impossible {
			return candidate{}, false
		}
	}
	c := candidate{Signature: overload, fits: make([]types.Fit, len(args))}
	for i, param := range overload.Params {
		c.fits[i] = fitOf(args[i], param)
		c.total += c.fits[i]
		if param.Lane().Kind < args[i].Lane().Kind {
			c.losses++
		}
	}
	return c, true
}

// rivals reports whether best fails to beat c, which may be best itself.
func (c candidate) rivals(best candidate) bool {
	for i, r := range c.fits {
		if r < best.fits[i] {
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
		case param.Kind == types.Image, param.Kind == types.Pointer && c.fits[i] <= types.Conversion:
			params[i] = arg.Unqualified()
		case param.Kind == types.Pointer && arg.Kind == types.Pointer:
			params[i] = arg.Retargeted(param.Elem.In(arg.Elem.Space))
		}
	}
	return Signature{Params: params, Result: c.Result}
}

func fitOf(arg, param *types.Type) types.Fit {
	switch {
	case param.Kind == types.Pointer:
		return pointerFit(arg, param.Elem)
	case param.Kind == types.Image:
		if arg.Builtin == param.Builtin && (arg.Access == param.Access || arg.Access == types.ReadWrite) {
			return types.Exact
		}
	case arg.Kind == param.Kind && arg.Kind <= types.Double:
		return types.Exact
	case types.Identical(arg, param):
		return types.Exact
	case !arg.IsNumeric() || arg.Kind == types.Vector:
	case param.Kind == types.Vector:
		return types.Widening
	case param.Kind == types.Int && arg.Kind < types.Int, param.Kind == types.Double && arg.Kind == types.Float:
		return types.Promotion
	case param.IsNumeric(), arg.Kind.IsInteger() && (param.Kind == types.Sampler || param.Builtin == "event_t"):
		return types.Conversion
	}
	return types.Impossible
}

// pointerFit takes a target in the generic space to accept every space, and
// the constant one too if the target is const.
func pointerFit(arg, target *types.Type) types.Fit {
	if arg.Kind != types.Pointer {
		if arg.Kind.IsInteger() {
			return types.Doubtful
		}
		return types.Impossible
	}
	switch space := arg.Elem.Space; {
	case target.Space != types.Generic && space != target.Space, space == types.Constant && !target.Const:
		return types.Impossible
	case types.Identical(arg.Elem, target):
		return types.Exact
	case target.Kind == types.Void:
		return types.Conversion
	}
	return types.Doubtful
}

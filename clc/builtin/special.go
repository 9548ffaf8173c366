package builtin

import "github.com/cldbg/cldbg/clc/types"

// special returns the resolver of a function that no list of overloads describes, or nil.
func special(name string) resolver {
	switch name {
	case "printf":
		return resolvePrintf
	case "to_global":
		return pointerInto(types.Global)
	case "to_local":
		return pointerInto(types.Local)
	case "to_private":
		return pointerInto(types.Private)
	}
	return nil
}

// resolvePrintf promotes integers and halves. A float stays one, as not every device has doubles.
func resolvePrintf(args []*types.Type) (Signature, bool) {
	if len(args) == 0 || args[0].Kind != types.Pointer {
		return Signature{}, false
	}
	params := make([]*types.Type, len(args))
	for i, arg := range args {
		if !arg.IsNumeric() && arg.Kind != types.Pointer {
			return Signature{}, false
		}
		params[i] = types.Promote(arg)
		if arg.Kind == types.Half {
			params[i] = types.Scalar(types.Float)
		}
	}
	return Signature{Params: params, Result: types.Scalar(types.Int)}, true
}

func pointerInto(space types.Space) resolver {
	return func(args []*types.Type) (Signature, bool) {
		if len(args) != 1 || args[0].Kind != types.Pointer || args[0].Elem.Space == types.Constant {
			return Signature{}, false
		}
		return Signature{Params: []*types.Type{args[0].Unqualified()}, Result: args[0].Retargeted(args[0].Elem.In(space))}, true
	}
}

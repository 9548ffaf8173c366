package launch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch/sim"
)

// kindOf returns how a parameter is passed, unless it is given null.
func kindOf(param *ir.Var) Kind {
	switch t := param.Type; {
	case t.Kind == types.Pointer && t.Elem.Space == types.Local:
		return Local
	case t.Kind == types.Pointer:
		return Buffer
	case t.Kind == types.Image:
		return Image
	case t.Kind == types.Sampler:
		return Sampler
	case t.Kind == types.Opaque:
		return Null
	}
	return Value
}

// takeFileArgs takes the arguments of a .sim or .cldbg file.
func (res resolver) takeFileArgs(given []*spec) error {
	r, params := res.request, res.Kernel.Params
	switch {
	case r.recording != nil:
		if len(r.recording.Args) != len(params) {
			return diag.Errorf(res.Kernel.Pos, "%s has %d parameters, but the saved launch has %d arguments", res.Kernel.Name, len(params), len(r.recording.Args))
		}
		for i, arg := range r.recording.Args {
			var err error
			res.Args[i], err = fit(arg, params[i])
			if arg.Kind != Null {
				err = cmp.Or(r.recording.PointerSizes.check(params[i].Type), err)
			}
			if err != nil && given[i] == nil {
				return argError(params[i], diag.Pos{}, err)
			}
		}
	case r.sim != nil:
		if len(r.sim.Args) > len(params) {
			return diag.Errorf(r.sim.Args[len(params)].Pos, "one argument too many: %s has %d parameters", res.Kernel.Name, len(params))
		}
		return res.takeSimArgs(given)
	}
	return nil
}

func (res resolver) takeSimArgs(given []*spec) error {
	file := res.request.sim
	for i, param := range res.Kernel.Params {
		if i >= len(file.Args) {
			if given[i] == nil {
				return argError(param, file.KernelPos, errors.New("the file ends before it"))
			}
			continue
		}
		var err error
		if res.Args[i], err = simArg(file.Args[i], param); err != nil {
			if placed, ok := errors.AsType[*diag.Error](err); ok {
				return argError(param, placed.Pos, errors.New(placed.Message))
			}
			return argError(param, file.Args[i].Pos, err)
		}
		res.Args[i].spec.pos = file.Args[i].Pos
	}
	return nil
}

func simArg(header sim.Arg, param *ir.Var) (Arg, error) {
	a := Arg{Param: param, Kind: kindOf(param), Size: header.Size, ReadOnly: header.ReadOnly, WriteOnly: header.WriteOnly}
	switch {
	case a.Kind != Buffer && (header.Null || header.NoInit || header.Dump || a.ReadOnly || a.WriteOnly):
		return a, errors.New("null, noinit, dump, ro and wo are only for buffers")
	case a.Size == 0 && a.Kind == Buffer: // OpenCL has no empty buffers
		a.Kind = Null
		return a, nil
	case a.Size == 0:
		return a, errors.New("its size must be at least 1")
	case a.Kind == Local:
		return a, nil
	case a.Kind != Buffer && a.Kind != Value:
		return a, errors.New("a .sim file cannot describe it; end the file before it and use --arg")
	case a.Size > MaxComputed && (a.Kind == Value || !header.Repeats()):
		return a, errTooMuchData
	}
	kind := header.Type
	if kind == types.Void {
		kind = simKind(param.Type)
	}
	data, series, err := header.Contents(kind)
	if series != nil {
		a.Memory = computedMemory(a.Size, uint64(kind.Size()), series.Fill)
	} else if err == nil {
		a.Memory, err = repeat(data, a.Size)
	}
	if err != nil {
		return a, err
	}
	a.Memory.Uninitialized = header.NoInit
	if header.Dump {
		a.Dump = &Dump{Type: kind, Hex: header.Hex}
	}
	if a.Kind == Value {
		a.Value, a.Memory = a.Bytes(), nil
	}
	return fit(a, param)
}

// simKind returns the type of a .sim file's values where the header has none.
func simKind(t *types.Type) types.Kind {
	for t.Elem != nil {
		t = t.Elem
	}
	if t.Kind >= types.Char && t.Kind <= types.Double {
		return t.Kind
	}
	return types.UChar
}

// fit checks an argument that was made without knowing its parameter.
func fit(a Arg, param *ir.Var) (Arg, error) {
	a.Param = param
	want, t := kindOf(param), param.Type
	nullable := want == Buffer || want == Null
	switch {
	case nullable && a.Kind == Null:
		return a, nil
	case nullable && a.Kind == Value && slices.Equal(a.Value, make([]byte, types.PointerSize)):
		return Arg{Param: param, Kind: Null}, nil // how hosts pass a null cl_mem
	case a.Kind != want:
		return Arg{}, fmt.Errorf("it needs %s, but was given %s", want, a.Kind)
	case want == Image && a.Image.Shape != shapeOf(t):
		return Arg{}, errors.New("it was given an image of another type")
	case want == Value && len(a.Value) != t.Size() && len(a.Value) != t.Lanes()*t.Lane().Size():
		return Arg{}, fmt.Errorf("it takes %d bytes, not %d", t.Size(), len(a.Value))
	case want == Value:
		a.Value = slices.Concat(a.Value, make([]byte, t.Size()-len(a.Value)))
		a.Size = uint64(t.Size())
	}
	return a, nil
}

package launch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch/usage"
)

// OfVersion returns the launch old for another version of its kernel, which is in the compiled request.
// args gives, for each argument of old, its index in the new launch. Arguments whose type changed keep their values.
func OfVersion(old *Launch, request *Request, program *clc.Program) (l *Launch, args []int, err error) {
	kernels := program.Unit.Kernels()
	index := slices.IndexFunc(kernels, func(k *ir.Func) bool { return k.Name == old.Kernel.Name || len(kernels) == 1 })
	if index < 0 {
		return nil, nil, diag.Errorf(diag.Pos{}, "%s has no kernel %q; it has %s", request.Main.Name, old.Kernel.Name, kernelNames(kernels))
	}
	kernel := kernels[index]
	if args, err = pairParams(old.Kernel, kernel); err != nil {
		return nil, nil, err
	}
	if size := kernel.Required; size[0] != 0 && [3]uint64{uint64(size[0]), uint64(size[1]), uint64(size[2])} != old.Local {
		return nil, nil, diag.Errorf(kernel.Pos, "this version requires groups of %d,%d,%d, and the launch has %s", size[0], size[1], size[2], joinSizes(old.Local[:]))
	}
	l = old.clone()
	l.Source, l.Kernel, l.program, l.request, l.usage = request.Source, kernel, program, request, usage.Analyze(kernel)
	converted := map[*Memory]*Memory{}
	for from, to := range args {
		if l.Args[to], err = retyped(old.Args[from], kernel.Params[to], converted); err != nil {
			return nil, nil, changedParams(old.Kernel, kernel, kernel.Params[to].Pos, err.Error())
		}
	}
	return l, args, l.checkArgs()
}

// pairParams pairs parameters by name, and those that were renamed by their order.
func pairParams(old, edited *ir.Func) ([]int, error) {
	named := func(params []*ir.Var, name string) int {
		return slices.IndexFunc(params, func(p *ir.Var) bool { return p.Name == name })
	}
	args := make([]int, len(old.Params))
	var lost, added []int
	for i, param := range old.Params {
		args[i] = named(edited.Params, param.Name)
		if args[i] < 0 {
			lost = append(lost, i)
		}
	}
	for i, param := range edited.Params {
		if named(old.Params, param.Name) < 0 {
			added = append(added, i)
		}
	}
	if len(lost) == len(added) {
		for i, from := range lost {
			args[from] = added[i]
		}
		return args, nil
	}
	var changes []string
	for _, i := range added {
		changes = append(changes, edited.Params[i].Name+" is new")
	}
	for _, i := range lost {
		changes = append(changes, old.Params[i].Name+" is gone")
	}
	return nil, changedParams(old, edited, edited.Pos, strings.Join(changes, ", "))
}

func changedParams(old, edited *ir.Func, pos diag.Pos, change string) error {
	return &diag.Error{
		Pos: pos, Message: fmt.Sprintf("the parameters of %s have changed: %s", edited.Name, change),
		Notes: []diag.Note{{Pos: old.Pos, Message: "the old version is here"}},
		Hint:  "diff gives both versions the same arguments; a parameter may be renamed, moved or given another type of number, but both need it",
	}
}

// retyped returns an argument for a parameter that may hold other kinds of number. converted keeps shared allocations shared.
func retyped(a Arg, param *ir.Var, converted map[*Memory]*Memory) (Arg, error) {
	old := a.Param
	changed := fmt.Errorf("%s was %s and is now %s", param.Name, old.Type.Unqualified(), param.Type.Unqualified())
	a.Param, a.Assumed, a.spec = param, 0, spec{}
	from, to := old.Type, param.Type
	switch {
	case kindOf(old) != kindOf(param) || a.Kind == Image && shapeOf(from) != shapeOf(to):
		return a, changed
	case a.Kind == Buffer || a.Kind == Local:
		from, to = elemOf(old), elemOf(param)
	case a.Kind != Value:
		return a, nil
	}
	sources, targets := numbersIn(from, 0), numbersIn(to, 0)
	switch {
	case from.Size() == to.Size() && slices.Equal(sources, targets):
		return a, nil
	case len(sources) != len(targets) || a.Memory != nil && a.Size != a.Memory.Size:
		return a, changed
	}
	count := int(a.Size) / from.Size()
	size := uint64(count * to.Size())
	if a.Kind == Local {
		a.Size = size
		return a, nil
	}
	if size > MaxComputed {
		return a, errTooMuchData
	}
	before, data := a.Bytes(), make([]byte, size)
	for i := range count {
		for j, source := range sources {
			v := value.New(types.Scalar(source.kind), before[i*from.Size()+source.offset:][:source.kind.Size()])
			copy(data[i*to.Size()+targets[j].offset:], v.Convert(types.Scalar(targets[j].kind)).Bytes)
		}
	}
	a.Size = size
	if a.Kind == Value {
		a.Value = data
		return a, nil
	}
	if converted[a.Memory] == nil {
		converted[a.Memory] = dataMemory(data)
		converted[a.Memory].Uninitialized = a.Memory.Uninitialized
	}
	a.Memory = converted[a.Memory]
	return a, nil
}

// placedNumber is one scalar within a value.
type placedNumber struct {
	kind   types.Kind
	offset int
}

// numbersIn lists the scalars of a type. A union or a pointer counts as its bytes.
func numbersIn(t *types.Type, offset int) (numbers []placedNumber) {
	switch t.Kind {
	case types.Vector, types.Array, types.Struct:
		for i := range value.New(t, nil).Len() {
			part, at := value.Part(t, i)
			numbers = append(numbers, numbersIn(part, offset+at)...)
		}
		return numbers
	case types.Union, types.Pointer:
		return numbersIn(types.ArrayOf(types.Scalar(types.UChar), t.Size()), offset)
	}
	return []placedNumber{{t.Kind, offset}}
}

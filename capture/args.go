package capture

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch"
)

// The kinds of argument.
const (
	argUnset = iota
	argBytes
	argNoBytes
	argSVM
)

// An argument is what the program has set. OpenCL cannot report it.
type argument struct {
	kind   int
	size   word
	value  []byte
	object *object // that the value stood for when it was set, if it is a handle at all
	site   history.Site
}

func (a argument) handle() word {
	if len(a.value) != wordSize {
		return 0
	}
	return binary.NativeEndian.Uint64(a.value)
}

// A kernel is a cl_kernel.
type kernel struct {
	name    string
	program word
	args    []argument

	ranges     // of its last launch
	rangesText string
}

type ranges struct {
	global, local [3]word
	dims          int
}

// kernels are those of one process.
type kernels map[word]*kernel

// get returns a kernel. Of one that was not seen being made, t is asked if there is one.
func (known kernels) get(t *thread, handle word) *kernel {
	const name, argCount, program = 0x1190, 0x1191, 0x1194
	if known[handle] == nil && t != nil {
		known[handle] = &kernel{
			name: t.infoText(getKernelInfo, handle, name), program: t.info(getKernelInfo, handle, program),
			args: make([]argument, t.info(getKernelInfo, handle, argCount)),
		}
	}
	if known[handle] == nil {
		return &kernel{}
	}
	return known[handle]
}

// note follows a call that makes kernels or sets an argument.
func (known kernels) note(r *report, m *memories) {
	renew := func(handle word) {
		delete(known, handle) // a new kernel may have the address of a released one
		known.get(r.thread, handle)
	}
	set := func(a argument) {
		if k := known.get(r.thread, r.args[0]); r.args[1] < word(len(k.args)) {
			a.site = r.site
			k.args[r.args[1]] = a
		}
	}
	switch r.slot {
	case createKernel:
		renew(r.result)
	case createKernels:
		const kernelCount = 0x1167
		if r.args[2] != 0 {
			for _, handle := range r.thread.peekWords(r.args[2], min(r.args[1], r.thread.info(getProgramInfo, r.args[0], kernelCount))) {
				renew(handle)
			}
		}
	case cloneKernel:
		clone := *known.get(r.thread, r.args[0])
		clone.args = slices.Clone(clone.args)
		known[r.result] = &clone
	case setKernelArg:
		a := argument{kind: argNoBytes, size: r.args[2]}
		if r.args[3] != 0 {
			a.kind, a.value = argBytes, r.pointees[3]
			a.object = m.object(nil, a.handle())
		}
		set(a)
	case setKernelArgSVM:
		if r.args[2] == 0 {
			set(argument{kind: argNoBytes})
		} else {
			set(argument{kind: argSVM, object: m.pointer(r.args[2])})
		}
	}
}

// sizeFlaw says why a parameter cannot take a value of some size, or returns "".
func sizeFlaw(t *types.Type, size word) string {
	want := word(t.Size())
	switch {
	case t.Kind == types.Pointer && t.Elem.Space == types.Local:
		return ""
	case t.Kind == types.Pointer || t.Kind == types.Image || t.Kind == types.Sampler || t.Kind == types.Opaque:
		want = wordSize
	case t.Kind == types.Vector && size == word(t.Lanes()*t.Lane().Size()):
		return "" // three lanes without the padding
	}
	if size == want {
		return ""
	}
	return fmt.Sprintf("it is given %d bytes, and takes %d", size, want)
}

// A sizeError is an argument of the wrong size that the driver has let pass.
type sizeError struct {
	arg  int
	flaw string
}

func (e *sizeError) Error() string { return "has the wrong size: " + e.flaw }

// readArg returns an argument without its memory, and the object that has that. Only the parameter's type tells a handle from a number.
func readArg(t *thread, m *memories, i int, param *ir.Var, given argument) (launch.Arg, *object, error) {
	arg, o := launch.Arg{Param: param}, given.object
	switch kind := param.Type.Kind; {
	case given.kind == argUnset:
		return arg, nil, errors.New("was not set with clSetKernelArg")
	case kind == types.Opaque:
		return arg, nil, fmt.Errorf("is a %s, whose state cannot be read", param.Type)
	case kind == types.Pointer && param.Type.Elem.Space == types.Local:
		arg.Kind, arg.Size = launch.Local, given.size
	case kind == types.Pointer && given.kind != argSVM && given.handle() == 0:
		arg.Kind = launch.Null
	case kind == types.Pointer || kind == types.Image:
		if o == nil {
			o = m.object(t, given.handle())
		}
		err := describeMemory(&arg, o, given.kind == argSVM)
		return arg, o, err
	case kind == types.Sampler:
		const normalized, addressing, filter = 0x1152, 0x1153, 0x1154
		get := func(name word) uint32 { return uint32(t.info(getSamplerInfo, given.handle(), name)) }
		arg.Kind, arg.Sampler = launch.Sampler, launch.Sampling{Normalized: get(normalized) != 0, Addressing: get(addressing), Filter: get(filter)}
	case sizeFlaw(param.Type, given.size) != "":
		return arg, nil, &sizeError{i, sizeFlaw(param.Type, given.size)}
	default:
		arg.Kind, arg.Size, arg.Value = launch.Value, given.size, given.value
	}
	return arg, nil, nil
}

func describeMemory(arg *launch.Arg, o *object, isSVM bool) error {
	isPointer := func(t *types.Type) bool { return t.Kind == types.Pointer }
	switch {
	case o == nil && isSVM:
		return errors.New("is shared virtual memory that clSVMAlloc did not make")
	case o == nil:
		return errors.New("is not a memory object")
	case isSVM && arg.Param.Type.Elem.Contains(isPointer):
		return errors.New("is shared virtual memory that holds pointers, which would be wrong in a replay")
	case o.isImage() && o.image.PixelSize() == 0:
		return fmt.Errorf("is an image of a format that cldbg does not know, %s", o.image.Format)
	}
	arg.Kind, arg.Size, arg.Offset, arg.Image = launch.Buffer, o.box.Len(), o.box.Offset, o.image
	arg.ReadOnly, arg.WriteOnly = o.flags&readOnlyMemory != 0, o.flags&writeOnlyMemory != 0
	if isSVM {
		arg.Lead = o.box.Offset
	}
	if o.isImage() {
		arg.Kind = launch.Image
	}
	return nil
}

// scalarsText lists a launch's numbers, which tell it from the others of its kernel.
func scalarsText(args []launch.Arg) (text string) {
	for _, arg := range args {
		if t := arg.Param.Type; arg.Kind == launch.Value && t.IsNumeric() && len(arg.Value) == t.Size() {
			text += fmt.Sprintf(", %s=%s", arg.Param.Name, value.New(t, arg.Value))
		}
	}
	return text
}

func declarations(kernel *ir.Func) (params []string) {
	if kernel == nil {
		return nil
	}
	for _, param := range kernel.Params {
		params = append(params, param.Type.Unqualified().String()+" "+param.Name)
	}
	return params
}

package launch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// binder turns specs into arguments.
type binder struct {
	evaluator
	launch *Launch
}

// parse reads one --arg, and finds its parameter.
func (b binder) parse(text string, pos diag.Pos) (int, spec, error) {
	s, ok := parseSpec(text)
	if !ok || s.sizes == "" && s.value == "" && s.format == "" {
		return 0, s, &diag.Error{
			Pos: pos, Message: fmt.Sprintf("--arg %.80q: expected NAME=VALUE, NAME[COUNT] or NAME[COUNT]=VALUE", text),
			Hint: "quote it for the shell, as in --arg 'a[1024]=i*0.5f'",
		}
	}
	s.pos = pos
	kernel := b.launch.Kernel
	names := make([]string, len(kernel.Params))
	for i, param := range kernel.Params {
		names[i] = param.Name
	}
	if index := slices.Index(names, s.name); index >= 0 {
		return index, s, nil
	}
	return 0, s, diag.Errorf(pos, "argument %s: %s(%s) has no such parameter", s.name, kernel.Name, strings.Join(names, ", "))
}

// parseAll returns, for each parameter, the --arg that wins or nil.
func (b binder) parseAll(layers []layer) ([]*spec, error) {
	given := make([]*spec, len(b.launch.Kernel.Params))
	for _, l := range layers {
		for _, text := range l.Args {
			index, s, err := b.parse(text, l.pos)
			if err != nil {
				return nil, err
			}
			given[index] = &s
		}
	}
	return given, nil
}

// bind makes the argument that s describes. It replaces old, whose size serves if s has none.
func (b binder) bind(index int, s spec, old Arg) (Arg, error) {
	param := b.launch.Kernel.Params[index]
	a := Arg{Param: param, Kind: kindOf(param), spec: s}
	if s.lacksSize(param) {
		a.spec.sizes, a.Assumed = b.sizeFor(param, old)
	}
	var err error
	switch {
	case s.format != "" && a.Kind != Image:
		err = errors.New("only an image has a format")
	case s.sizes != "" && (a.Kind == Value || a.Kind == Sampler):
		err = fmt.Errorf("it is not a pointer; write %s=VALUE", s.name)
	case s.isNull() && s.sizes == "" && (a.Kind == Buffer || a.Kind == Null):
		a.Kind = Null
	case a.Kind == Value:
		err = b.bindValue(&a)
	case a.Kind == Buffer:
		a.ReadOnly, a.WriteOnly, a.Dump = old.ReadOnly, old.WriteOnly, old.Dump
		err = b.bindBuffer(&a)
	case a.Kind == Local:
		err = b.bindLocal(&a)
	case a.Kind == Image:
		err = b.bindImage(&a)
	case a.Kind == Sampler:
		a.Sampler, err = parseSampler(s.value)
	default:
		err = errors.New("only null can be passed for it")
	}
	if err != nil {
		return a, argError(param, s.pos, err)
	}
	if a.Memory != nil {
		a.Size = a.Memory.Size
	}
	return a, nil
}

// sizeFor returns the sizes of an argument that was given only its contents.
func (b binder) sizeFor(param *ir.Var, old Arg) (string, Guess) {
	switch old.Kind {
	case Image:
		return joinSizes(old.Image.Axes()), old.Assumed & GuessedSize
	case Buffer:
		return fmt.Sprint(max(old.Size/uint64(old.Elem().Size()), 1)), old.Assumed & GuessedSize
	}
	return b.launch.guess().assumeSizes(param), GuessedSize
}

func (b binder) bindValue(a *Arg) (err error) {
	t := a.Param.Type.Unqualified()
	if a.spec.isFile() {
		a.Value, _, err = b.readElements(a.spec, t)
	} else {
		a.Value, err = b.constant(a.spec.value, t)
	}
	a.Size = uint64(t.Size())
	if err == nil && len(a.Value) != t.Size() {
		return fmt.Errorf("it takes %d bytes, not %d", t.Size(), len(a.Value))
	}
	return err
}

func (b binder) bindLocal(a *Arg) error {
	if a.spec.value != "" {
		return fmt.Errorf("local memory has a size but no contents; write %s[COUNT]", a.spec.name)
	}
	count, err := b.count(a.spec, a.Elem())
	a.Size = count * uint64(a.Elem().Size())
	return err
}

// count returns the number of elements that s gives, or 0 if it gives none.
func (b binder) count(s spec, elem *types.Type) (uint64, error) {
	if s.sizes == "" {
		return 0, nil
	}
	sizes, err := b.sizes(s.sizes, 1)
	if err != nil {
		return 0, err
	}
	return volume(sizes, uint64(elem.Size()))
}

// volume returns the product of sizes, if that many elements fit in a buffer.
func volume(sizes []uint64, elemSize uint64) (uint64, error) {
	count := uint64(1)
	for _, size := range sizes {
		if size > MaxBuffer/elemSize/count {
			return 0, errTooLarge
		}
		count *= size
	}
	return count, nil
}

func (b binder) bindBuffer(a *Arg) error {
	s, elem := a.spec, a.Elem()
	count, err := b.count(s, elem)
	if err != nil {
		return err
	}
	size := count * uint64(elem.Size())
	if limit := allow(MaxBuffer, b.launch.limits.MaxAlloc); size > limit {
		return fmt.Errorf("%s is more than the largest buffer, %s", byteCount(size), byteCount(limit))
	}
	var data []byte
	switch {
	case s.value == "":
		a.Memory = zeroMemory(size)
		return nil
	case s.isFile():
		data, a.Shape, err = b.readElements(s, elem)
		if err == nil && count != 0 && uint64(len(data)) != size {
			err = fmt.Errorf("%s holds %d elements, not %d", s.value[1:], len(data)/elem.Size(), count)
		}
	case s.isList():
		data, err = b.list(s.value, elem, count)
	default:
		for elem.Kind == types.Array && !strings.HasPrefix(s.value, "{") { // i counts through the rows
			elem = elem.Elem
		}
		if a.Memory, err = b.series(s, elem, size/uint64(elem.Size())); err == nil && a.Memory.Size < size {
			a.Memory, err = repeat(a.Memory.bytes(), size)
		}
		return err
	}
	a.Memory = dataMemory(data)
	return err
}

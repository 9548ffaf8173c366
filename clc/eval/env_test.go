package eval_test

import (
	"errors"
	"os"
	"testing"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

func TestMain(m *testing.M) {
	cl.RunWorkerIfAsked()
	os.Exit(m.Run())
}

// world is a program whose only kernel's variables are in host memory.
type world struct {
	eval.Constants
	program *clc.Program
	scope   *ir.Scope // at the end of the kernel
	objects []value.Value
	places  map[*ir.Var]value.Pointer
}

// newWorld initialises the kernel's locals, and points its parameters at the buffers.
func newWorld(t testing.TB, source string, buffers ...[]byte) *world {
	t.Helper()
	program, err := clc.Compile(clc.Input{Main: diag.NewFile("test.cl", []byte(source))})
	if err != nil {
		t.Fatal(err)
	}
	kernel := program.Unit.Kernels()[0]
	if kernel.Err != nil {
		t.Fatal(kernel.Err)
	}
	w := &world{program: program, scope: kernel.Body.End.Scope, objects: make([]value.Value, 1), places: map[*ir.Var]value.Pointer{}}
	for i, param := range kernel.Params {
		w.places[param] = w.add(value.FromBits(param.Type, w.add(value.Value{Bytes: buffers[i]}).Bits()))
	}
	for _, v := range kernel.Locals {
		initial := value.Missing(v.Type, value.Unset)
		if v.Init != nil {
			if initial, err = eval.Initial(v.Type, v.Init, w); err != nil {
				t.Fatalf("%s: %v", v.Name, err)
			}
		}
		w.places[v] = w.add(initial)
	}
	return w
}

func (w *world) add(v value.Value) value.Pointer {
	w.objects = append(w.objects, v)
	return value.Pointer{Object: len(w.objects) - 1}
}

func (w *world) eval(text string) (value.Value, error) {
	e, err := w.program.Expr(text, w.scope, nil)
	if err != nil {
		return value.Value{}, err
	}
	return eval.Eval(e, w)
}

func (w *world) Variable(v *ir.Var) (value.Pointer, error) {
	if at, ok := w.places[v]; ok {
		return at, nil
	}
	return value.Pointer{}, eval.ErrNotConstant
}

func (w *world) Read(p value.Pointer, t *types.Type) (value.Value, error) {
	if p.Offset < 0 || int(p.Offset)+t.Size() > len(w.objects[p.Object].Bytes) {
		return value.Value{}, errors.New("out of bounds")
	}
	return w.objects[p.Object].Slice(int(p.Offset), t), nil
}

func (w *world) Write(p value.Pointer, v value.Value) error {
	_, err := w.Read(p, v.Type)
	if err == nil {
		w.objects[p.Object].Put(int(p.Offset), v)
	}
	return err
}

func (w *world) WorkItem(_ builtin.Op, dim int) (uint64, error) { return uint64(10 + dim), nil }

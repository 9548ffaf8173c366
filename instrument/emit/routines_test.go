package emit

import (
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc/ir"
)

// repeated returns a function that has some variables, and three times what body writes.
func repeated(body func(w *Writer, i int)) string {
	w := NewWriter(false)
	w.Begin(&ir.Func{})
	w.Define(Variable{Name: "x", Declaration: "int x", Storage: Register})
	w.Define(Variable{Name: "v", Declaration: "int4 v", Storage: Register})
	w.Define(Variable{Name: "p", Declaration: "__global int *p", Storage: Register})
	w.Define(Variable{Name: "a", Declaration: "int a[4]", Storage: InMemory})
	w.Define(Variable{Name: "image", Declaration: "image2d_t image", Storage: Handle})
	for i := range 3 {
		body(w, i)
	}
	w.Finish("void f(CLDBG_C)", nil, 1)
	return Render(w.Program(), false)
}

func TestPiecesThatAreAlikeShareARoutine(t *testing.T) {
	got := repeated(func(w *Writer, i int) {
		var loaded, mask string
		w.Piece(func() { w.Line("step(c, %d);", 10*i) })
		w.Line("x = x * 3;")
		w.Piece(func() {
			loaded, mask = w.Scratch("int"), w.Scratch("uint")
			at := w.Set("ulong", "(ulong)x * 4")
			w.Line("%s = p[x] + a[%d]; %s = load(c, %d, %s, 1.5e-3f);", loaded, i*i, mask, 10*i+1, at)
		})
		w.Line("x = %s + %s;", loaded, mask)
	})
	for _, want := range []string{
		"CLDBG_COLD int cldbg_routine0(CLDBG_C, int const _in0, __global int *const _in1, int __private (*_in2)[4], int _number0, int _number1) {",
		"  step(c, _number0);\n  _own0 = (ulong)_in0 * 4;\n",
		"  _own1 = _in1[_in0] + (*_in2)[_number1]; _own2 = load(c, (_number0 + 1), _own0, 1.5e-3f);\n  c->spare[0] = _own2;\n  return _own1;\n",
		"  x = x * 3;\n  _t7 = cldbg_routine0(c, x, p, &a, 20, 4); _t8 = c->spare[0];\n  x = _t7 + _t8;\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
	if strings.Contains(got, "_t9") {
		t.Errorf("a temporary that has moved is still declared:\n%s", got)
	}
}

func TestOnlyPiecesThatLeaveTheirFunctionAloneMove(t *testing.T) {
	for line, moves := range map[string]bool{
		"p[x] = x == 1;": true, "(*p) = v.s0;": true, "a[x]++;": true, "bytes((__private const uchar *)&x);": true,
		"x = 1;": false, "x <<= 1;": false, "x++;": false, "--x;": false, "p += 1;": false, "v.s0 = 1;": false, "v[x + 1] = 1;": false,
		"set(&x);": false, "read(image);": false, "goto out;": false, "out: ;": false, "return;": false, "break;": false, "barrier(1);": false,
	} {
		got := repeated(func(w *Writer, _ int) {
			w.Piece(func() {
				w.Line("probe(c);")
				w.Line("%s", line)
			})
		})
		if strings.Contains(got, "cldbg_routine") != moves {
			t.Errorf("%s moves is %t:\n%s", line, !moves, got)
		}
	}
}

func TestAnEventKeepsItsPlaceAmongOthers(t *testing.T) {
	for _, between := range []string{"x = helper(c);", "fault(x);", "if (x) goto out;"} {
		got := repeated(func(w *Writer, _ int) {
			w.Piece(func() { w.Line("step(c);") })
			w.Line("%s", between)
			w.Piece(func() { w.Line("store(c, x);") })
		})
		if !strings.Contains(got, "step(c);\n  "+between) {
			t.Errorf("the step has passed %s:\n%s", between, got)
		}
	}
}

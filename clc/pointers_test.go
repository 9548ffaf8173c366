package clc_test

import (
	"testing"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/types"
)

func TestPointersAreTheDevices(t *testing.T) {
	const source = `typedef struct { local int *row; int n; private int *rest; global int *out; } View;`
	wide, narrow := types.PointerFormat{Size: 8}, types.PointerFormat{Size: 4, Wraps: true, Null: 0xffffffff}
	amd := &types.PointerFormats{types.Private: narrow, types.Local: narrow, types.Global: wide, types.Constant: wide, types.Generic: wide}
	program, err := clc.CompileFor(input(source, "-cl-std=CL2.0"), amd)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"sizeof(local int *)": "4", "sizeof(private int *[3])": "12", "sizeof(int *)": "8", "sizeof(local int *global *)": "8",
		"sizeof(View)": "24", "__builtin_offsetof(View, rest)": "8", "(size_t)&((local View *)0)->row": "0",
		"sizeof(&((local View *)0)->n)": "4", "sizeof(to_local((int *)0))": "4", "sizeof(1 ? (local int *)4 : (local char *)4)": "4",
		"(local int *)0xffffffffu == 0": "1", "(ulong)(local int *[]){0}[0]": "4294967295", "as_uint((local int *[]){0}[0])": "4294967295",
		"*(int *)(private int *[]){0, (int[]){1, 2, 3} + 2}[1]": "3", "(int[]){1} + (1 << 20) == 0": "<unknown>",
	} {
		e, err := program.Expr(text, nil, nil)
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		if got, err := eval.Eval(e, nil); err != nil || got.String() != want {
			t.Errorf("%s is %v (error %v), want %s", text, got, err, want)
		}
	}
}

func TestVersion31(t *testing.T) {
	compile(t, input(`_Static_assert(__OPENCL_C_VERSION__ == 310 && CL_VERSION_3_1 == 310, "");`, "-cl-std=CL3.1"))
}

package pp

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/diag"
)

func TestPositions(t *testing.T) {
	out := mustRun(t, input("#define N 4\n#define F(x) x*N\n#line 90\n  F(a+\n N)"))
	var got []string
	for _, tok := range out.Tokens[:5] {
		got = append(got, fmt.Sprintf("%s@%d:%d", tok.Text, tok.Pos.Line, tok.Pos.Col))
	}
	if want := "a@4:5 +@4:6 4@5:2 *@4:3 4@4:3"; strings.Join(got, " ") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnnotations(t *testing.T) {
	out := mustRun(t, input(`// cldbg: --global 64
#define EACH(body) _Pragma("unroll 2") loop body
a /* marker! */ b // marker: second try
#if 0
// marker
#endif
#pragma OPENCL  FP_CONTRACT OFF
c // markers are comments
EACH({ d /*marker*/ e })
// marker`))
	check := func(annotations []Annotation, want ...string) {
		t.Helper()
		var got []string
		for _, a := range annotations {
			got = append(got, fmt.Sprintf("%d %s>%s", a.Pos.Line, a.Text, out.Tokens[a.Before].Text))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	check(out.Comments, "1 --global 64>a")
	check(out.Markers, "3 >b", "3 second try>c", "9 >e", "10 >")
	check(out.Pragmas, "7 OPENCL FP_CONTRACT OFF>c", "9 unroll 2>loop")
}

func TestAssertText(t *testing.T) {
	out := mustRun(t, input("#define N 4\n#define BOTH(x) assert_r(x>0); assert_r0(x < N)\n#define ID(x) x\n"+
		"assert( f(i,\n j) <N ); BOTH(k); ID(assert(N))"))
	var got []string
	for _, tok := range out.Tokens {
		if text := out.AssertText(tok); text != "" {
			got = append(got, text)
		}
	}
	if want := []string{"f(i, j) <N", "k>0", "k < N", "N"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if text := spaced(out.Tokens); strings.Contains(text, "N") {
		t.Errorf("the conditions are not expanded: %s", text)
	}
}

func TestMacrosAtALine(t *testing.T) {
	in := input("\n#define N 1\n\n#undef N\n#define N 2\n#include \"guard.h\"\n\n#undef N")
	out := mustRun(t, in)
	for line, want := range map[int32]string{1: "N G", 3: "1 G", 7: "2", 9: "N"} {
		t.Run(fmt.Sprint(line), func(t *testing.T) {
			t.Parallel()
			tokens, err := out.Macros.Expand(&diag.File{Text: "N G"}, diag.Pos{File: in.Main, Line: line})
			if err != nil || spaced(tokens) != want {
				t.Errorf("got %q, %v; want %q", spaced(tokens), err, want)
			}
		})
	}
}

func TestDeviceMacros(t *testing.T) {
	in := input(`CLK_FILTER_NEAREST CLK_FILTER_LINEAR CLK_LOCAL_MEM_FENCE __private_name HALF_DIG
#if defined cl_khr_fp16 || __VENDOR__ > 1 || defined MINE || !defined __private_name
wrong
#endif
#ifndef _GUARD_H
#define _GUARD_H
#endif
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
HALF_DIG cl_khr_fp16`)
	in.Macros = map[string]string{
		"__OPENCL_C_VERSION__": "110", "CLK_FILTER_LINEAR": "(1<<5)", "CLK_LOCAL_MEM_FENCE": "__FENCE_L", "__private_name": "__other",
	}
	out := mustRun(t, in)
	if got, want := spaced(out.Tokens), "CLK_FILTER_NEAREST ( 1 << 5 ) 1 __private_name HALF_DIG 3 cl_khr_fp16"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !slices.Equal(out.Asked, []string{"__VENDOR__"}) || out.Version != 110 {
		t.Errorf("asked %q in version %d", out.Asked, out.Version)
	}
}

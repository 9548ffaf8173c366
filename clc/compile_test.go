package clc_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/diag"
)

const version12 = "-cl-std=CL1.2"

func input(source string, options ...string) clc.Input {
	return clc.Input{Main: diag.NewFile("k.cl", []byte(source)), Options: append([]string{version12}, options...)}
}

// compile checks a valid program, and audits its tree.
func compile(t testing.TB, in clc.Input) *clc.Program {
	t.Helper()
	program, err := clc.Compile(in)
	if err != nil {
		t.Fatal(err)
	}
	for _, promise := range audit(program.Unit) {
		t.Error("broken promise at", promise)
	}
	return program
}

type sample struct{ title, source string }

// samples reads a file of programs, each under a "--- title" line.
func samples(t testing.TB, name string) (all []sample) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range strings.Split("\n"+string(data), "\n--- ")[1:] {
		title, source, _ := strings.Cut(section, "\n")
		all = append(all, sample{title, source})
	}
	return all
}

func TestAccepted(t *testing.T) {
	for _, s := range samples(t, "accepted.txt") {
		t.Run(s.title, func(t *testing.T) {
			options := slices.DeleteFunc(strings.Fields(s.title), func(word string) bool { return word[0] != '-' })
			for _, f := range compile(t, input(s.source, options...)).Unit.Funcs {
				if f.Err != nil {
					t.Error(f.Err)
				}
			}
		})
	}
}

func TestRefused(t *testing.T) {
	for _, s := range samples(t, "refused.txt") {
		_, err := clc.Compile(input(s.source))
		if fault := (*diag.Error)(nil); !errors.As(err, &fault) || !strings.HasPrefix(err.Error(), "k.cl:"+s.title) {
			t.Errorf("%s\n got %v\nwant %s", s.source, err, s.title)
		}
	}
}

func TestExampleKernels(t *testing.T) {
	paths, err := filepath.Glob("../testdata/cases/*.cl")
	if err != nil || len(paths) == 0 {
		t.Fatal("no kernels:", err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if len(compile(t, input(string(data))).Unit.Kernels()) == 0 {
			t.Error(path, "has no kernel")
		}
	}
}

func TestUnsupportedSparesTheRest(t *testing.T) {
	unit := compile(t, input(`
		#define ONE 1
		typedef int (^maker)(void);
		int vendor(int x) { { int y = ONE; return -amd_unheard_of(x, y); } }
		int block(void) { int (^b)(void) = ^{ return 1; }; return b(); }
		int typed(void) { maker m; return 0; }
		int piped(read_only pipe int p) { int x; return read_pipe(p, &x); }
		int takes(maker m) { return 0; }
		int motion(void) { intel_sub_group_avc_ime_payload_t p; return 0; }
		int missing(int); int linked(void) { return missing(1); }
		int cycle(int n) { /* marker */ return cycle(n); }
		kernel void k(global int *y) { *y = 1; }`, "-cl-std=CL2.0")).Unit
	for i, want := range []string{"amd_unheard_of", "blocks", "blocks", "pipes", "blocks", "avc", "does not define", "recursive"} {
		if f := unit.Funcs[i]; f.Err == nil || !strings.Contains(f.Err.Error(), want) {
			t.Errorf("%s: got %v, want %q", f.Name, f.Err, want)
		}
	}
	if got, want := unit.Funcs[0].Text, "int vendor(int x) { { int y = 1; return -amd_unheard_of(x, y); } }"; got != want {
		t.Errorf("text is %q, want %q", got, want)
	}
	if k := unit.Kernels()[0]; k.Err != nil || len(k.Body.List[0].Info().Markers) > 0 {
		t.Errorf("the kernel suffered: %+v", k)
	}
}

func TestUnknownBuiltInCostsOneCall(t *testing.T) {
	k := compile(t, input(`typedef uint word;
		kernel void k(global const word *p, int n) { word x = __vendor_mix(p, n, 1 + 2); __vendor_wait(); }`)).Unit.Kernels()[0]
	var got []string
	ir.Walk(k.Body, func(n ir.Node) bool {
		if call, ok := n.(*ir.Call); ok {
			got = append(got, call.Func.Text)
		}
		return true
	})
	want := []string{
		"uint vendor_mix_call1(global const uint * cldbg_0, int cldbg_1) { return __vendor_mix(cldbg_0, cldbg_1, (int)3); }",
		"void vendor_wait_call2() { __vendor_wait(); }",
	}
	if k.Verbatim != nil || !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestKernelThatIsOnlyTextHasABody(t *testing.T) {
	const source = "kernel void k(global int *p) { int x; *p = ^{ return 1; }(); }"
	program := compile(t, input(source, "-cl-std=CL2.0"))
	k := program.Unit.Kernels()[0]
	if call := k.Body.List[0].(*ir.ExprStmt).X.(*ir.Call); call.Func.Text != strings.Replace(source, "k(", "k_body(", 1) || ir.Text(call) != "k_body(p)" || len(program.Variables()) != 2 {
		t.Errorf("it calls %s, which is %q", ir.Text(call), call.Func.Text)
	}
}

func TestMarkers(t *testing.T) {
	unit := compile(t, input(`// marker: entry
		kernel void k(int n) {
			n++;
			/* marker: type */ typedef int T;
			T a = 1;
			if (n) /* marker: branch */ {
				a++;
				// marker: end
			}
			switch (n) { /* marker: label */ case 1:
				break; }
		}`)).Unit
	got := map[string]int32{}
	note := func(info *ir.StmtInfo) {
		for _, m := range info.Markers {
			got[m.Name] = info.Pos.Line
		}
	}
	ir.Walk(unit.Funcs[0].Body, func(n ir.Node) bool {
		if b, ok := n.(*ir.Block); ok {
			note(&b.End)
		} else if s, ok := n.(ir.Stmt); ok {
			note(s.Info())
		}
		return true
	})
	if want := map[string]int32{"entry": 3, "type": 5, "branch": 7, "end": 9, "label": 11}; !reflect.DeepEqual(got, want) {
		t.Errorf("markers stop at %v, want %v", got, want)
	}
}

func TestWhatSurroundsAKernel(t *testing.T) {
	unit := compile(t, input(`
		#pragma OPENCL EXTENSION cl_khr_fp64 : enable
		enum { W = 4 };
		// cldbg: --global 8
		__attribute__((reqd_work_group_size(W * 2, 1, 1))) kernel void k(int n);
		void k(int n) {
			#pragma OPENCL FP_CONTRACT OFF
			#pragma unroll
			assert_r(n  < W); PRINT("x");
		}`)).Unit
	k := unit.Kernels()[0]
	check := k.Body.List[1].(*ir.ExprStmt).X.(*ir.Assert)
	got := []any{
		unit.Pragmas, unit.Comments[0].Text, k.Required, k.Attrs, k.Body.List[0].(*ir.Pragma).Text,
		check.Text, check.Returns, ir.Text(k.Body.List[2].(*ir.ExprStmt).X),
	}
	want := []any{
		[]string{"OPENCL EXTENSION cl_khr_fp64 : enable"}, "--global 8", [3]int{8, 1, 1}, []string{"reqd_work_group_size(8,1,1)"},
		"OPENCL FP_CONTRACT OFF", "n < W", true, `printf("x")`,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestUnrollHints(t *testing.T) {
	unit := compile(t, input(`#define N (2 * 2)
		void f(int n) {
			const int two = 2;
			#pragma unroll
			for (;;)
				#pragma unroll N
				while (n) ;
			_Pragma("unroll(two)") do ; while (n);
			#pragma nounroll
			for (;;) ;
			__attribute__((opencl_unroll_hint(N + 1))) for (;;) if ((n)) for (;;) ;
			__attribute__((opencl_unroll_hint)) for (;;) ;
			#pragma unroll n
			for (;;) ;
		}`)).Unit
	var got []string
	ir.Walk(unit.Funcs[0].Body, func(n ir.Node) bool {
		if loop, ok := n.(*ir.Loop); ok {
			got = append(got, loop.Unroll)
		}
		return true
	})
	if want := []string{"unroll", "unroll 4", "unroll 2", "nounroll", "unroll 5", "", "unroll", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOrElseEvaluatesOnce(t *testing.T) {
	program := compile(t, input(`int f(int n) { return n++ ?: 9; }`))
	steps := 0
	ir.Walk(program.Unit.Funcs[0].Body, func(n ir.Node) bool {
		if _, ok := n.(*ir.Assign); ok {
			steps++
		}
		return true
	})
	if rows := program.Variables(); steps != 1 || len(rows) != 1 {
		t.Errorf("n is stepped %d times, and the variables are %v", steps, rows)
	}
}

func TestOwnAssertWins(t *testing.T) {
	unit := compile(t, input(`void assert(int ok) {} void f(void) { assert(1); }`)).Unit
	if x := unit.Funcs[1].Body.List[0].(*ir.ExprStmt).X; reflect.TypeOf(x) != reflect.TypeFor[*ir.Call]() {
		t.Errorf("assert is a %T", x)
	}
}

func TestDeviceDecides(t *testing.T) {
	const source = `void f(global int *g) { _Static_assert(sizeof 1.0 == SIZE, ""); int *p = POINTER; }`
	for _, c := range []struct {
		macros  map[string]string
		options string
		valid   bool
	}{
		{map[string]string{"cl_khr_fp64": "1"}, "-DSIZE=8 -DPOINTER=0", true},
		{map[string]string{"cl_khr_fp64": "1"}, "-DSIZE=4 -DPOINTER=0 -cl-single-precision-constant", true},
		{map[string]string{}, "-DSIZE=4 -DPOINTER=g -cl-std=CL2.0", true},
		{map[string]string{}, "-DSIZE=4 -DPOINTER=g -cl-std=CL3.0", false},
		{map[string]string{"__opencl_c_generic_address_space": "1"}, "-DSIZE=4 -DPOINTER=g -cl-std=CL3.0", true},
	} {
		in := input(source, strings.Fields(c.options)...)
		in.Macros = c.macros
		if _, err := clc.Compile(in); (err == nil) != c.valid {
			t.Errorf("%v %s: %v", c.macros, c.options, err)
		}
	}
}

func TestHints(t *testing.T) {
	for source, want := range map[string]string{
		"kernel void k(global REAL *a) {}":      "-D REAL=",
		"void f(void) { int a[TILE]; }":         "-D TILE=",
		"void f(int count) { cuont++; }":        "'count'",
		"void f(global int *g) { int *p = g; }": "CL2.0",
		"global int total;":                     "CL2.0",
	} {
		in := input(source, "-cl-std=CL3.0")
		in.Macros = map[string]string{}
		_, err := clc.Compile(in)
		if fault, ok := errors.AsType[*diag.Error](err); !ok || !strings.Contains(fault.Hint, want) {
			t.Errorf("%s: got %#v, want the hint %q", source, err, want)
		}
	}
}

func TestVariables(t *testing.T) {
	got := compile(t, input(`constant int n = 1;
		kernel void k(global const float *p, image2d_t img) {
			half4 v; local atomic_int a; enum e { A } e; event_t w[2]; }`)).Variables()
	want := []clc.Variable{
		{Name: "n", Line: 1, Type: "int", Class: "scalar", AddressSpace: "constant", Size: 4},
		{Function: "k", Name: "p", Line: 2, Type: "global const float *", Class: "pointer", AddressSpace: "private", Size: 8},
		{Function: "k", Name: "img", Line: 2, Type: "image2d_t", Class: "image", AddressSpace: "private", Size: 8},
		{Function: "k", Name: "v", Line: 3, Type: "half4", Class: "vector", AddressSpace: "private", Size: 8},
		{Function: "k", Name: "a", Line: 3, Type: "atomic_int", Class: "scalar", AddressSpace: "local", Size: 4, Atomic: true},
		{Function: "k", Name: "e", Line: 3, Type: "enum e", Class: "enum", AddressSpace: "private", Size: 4},
		{Function: "k", Name: "w", Line: 3, Type: "event_t [2]", Class: "array", AddressSpace: "private", Size: 16},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles inputs of the largest size")
	}
	many := func(text string) string { return strings.Repeat(text, 20000) }
	for _, source := range []string{
		"int f(int a) { return " + many("(") + "a; }",
		"int f(int a) { return " + many("- ") + "a; }",
		"int f(int a) { return " + many("(int)") + "a; }",
		"int f(int a) { return " + many("a+") + "a; }",
		"int f(int a) { return " + many("a=") + "a; }",
		"int f(int a) { return " + many("a?a:") + "a; }",
		"void f(int a) { " + many("if (a) ; else ") + "; }",
		"void f(void) " + many("{"),
		"constant int a = " + many("{"),
		"void f(int " + many("(") + "a);",
		"void f(int " + many("*") + "a);",
		"void f(" + many("int g("),
		"void f(" + many("int, ") + "int);",
		"void f(void) {" + strings.Repeat(";", syntax.MaxTokens) + "}",
		"constant int a = " + strings.Repeat("(", 40) + "1" + strings.Repeat(" ?: 2)", 40) + ";",
		many("struct { "),
		many("typeof("),
		"constant char a[1 << 27] = {1}; void f(void) { int x[a[0]]; }",
		many("const ") + "int a;",
		"constant char a[1L << 30][1L << 30] = {};",
		"constant char a[][2000] = {[0 ... 2000][0 ... 1999] = 1};",
	} {
		_, err := clc.Compile(input(source))
		if err == nil || !strings.Contains(err.Error(), " than ") {
			t.Errorf("%.50s: got %v, want a limit", source, err)
		}
	}
}

// survives checks that a program gives either a sound tree or an error with a position.
func survives(t interface{ Fatalf(string, ...any) }, source string, version2 bool) {
	in := input(source)
	if version2 {
		in.Options = []string{"-cl-std=CL2.0"}
	}
	program, err := clc.Compile(in)
	if err == nil {
		if broken := audit(program.Unit); broken != nil {
			t.Fatalf("broken promises: %v in\n%s", broken, source)
		}
	} else if fault := (*diag.Error)(nil); !errors.As(err, &fault) || !fault.Pos.IsValid() {
		t.Fatalf("the error has no position: %v", err)
	}
}

func TestSlipsOfTheFingers(t *testing.T) {
	valid, word := samples(t, "accepted.txt"), regexp.MustCompile(`\w+|\n|\S`)
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.SampledFrom(valid).Draw(t, "program")
		words := rapid.SampledFrom(word.FindAllStringIndex(s.source, -1))
		lost, other := words.Draw(t, "lost"), words.Draw(t, "other")
		typed := rapid.SampledFrom([]string{"", s.source[other[0]:other[1]]}).Draw(t, "typed")
		survives(t, s.source[:lost[0]]+typed+s.source[lost[1]:], strings.Contains(s.title, "CL2.0"))
	})
}

func FuzzCompile(f *testing.F) {
	for _, s := range slices.Concat(samples(f, "accepted.txt"), samples(f, "refused.txt")) {
		f.Add(s.source, strings.Contains(s.title, "CL2.0"))
	}
	f.Fuzz(func(t *testing.T, source string, version2 bool) { survives(t, source, version2) })
}

func BenchmarkCompile(b *testing.B) {
	body := strings.Repeat("{ const uint t = rotate(a ^ w[3], 7u) + (uint)b; if (t > b) a += t; else b = (a & t) | 1; }\n", 10000)
	in := input("kernel void k(global uint *w, uint a, uint b) {\n" + body + "}")
	b.SetBytes(int64(len(in.Main.Text)))
	for b.Loop() {
		if _, err := clc.Compile(in); err != nil {
			b.Fatal(err)
		}
	}
}

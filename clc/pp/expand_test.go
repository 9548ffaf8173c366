package pp

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/diag"
)

func input(source string, options ...string) Input {
	headers := map[string]string{
		"guard.h":      "// text\n#ifndef G\n#define G\ng\n#endif\n",
		"else.h":       "#ifndef E\n#define E\nfirst\n#else\nagain\n#endif\n",
		"tail.h":       "#ifndef T\n#define T\n#endif\ntail\n",
		"once.h":       "#pragma once\no",
		"self.h":       `#include "self.h"`,
		"open.h":       "#if 1\n",
		"my lib/a.h":   `#include "b.h"`,
		"my lib/b.h":   "beside __FILE__",
		"my lib/end.h": "lib\n#include_next <end.h>",
		"end.h":        "end",
	}
	return Input{Main: diag.NewFile("k.cl", []byte(source)), Options: options, ReadFile: func(path string) ([]byte, error) {
		if text, found := headers[filepath.ToSlash(path)]; found {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}}
}

func mustRun(t *testing.T, in Input) *Output {
	t.Helper()
	out, err := Run(in)
	if err != nil {
		t.Fatalf("%q: %v", in.Main.Text, err)
	}
	return out
}

func spaced(tokens []token.Token) string {
	var words []string
	for _, t := range tokens {
		words = append(words, t.Text)
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

var expansions = []struct{ name, source, want string }{
	{"object", "#define A B+1\n#define B 2\nA", "2+1"},
	{"recursion", "#define A B a\n#define B A b\nA", "A b a"},
	{"name alone", "#define F(x) x\nF + F\n(1)", "F + 1"},
	{"space before parameters", "#define F (x) x\nF(1)", "(x) x(1)"},
	{"nested call", "#define F(x) [x]\nF(F((1,2)))", "[[(1,2)]]"},
	{"call finished outside", "#define F(x) x*G\n#define G(x) F(x)\nF(2)(9)", "2*9*G"},
	{"painted in arguments", "#define F(x) x\n#define O F(O\nO)", "O"},
	{"deferred", "#define E()\n#define D(m) m E()\n#define A() 1\n#define X(x) x\nD(A)() X(D(A)())", "A() 1"},
	{"stringify", "#define S(x) #x\n#define N 1\nS( N  +/**/\"a\\n\"'\"' ) S()", `"N + \"a\\n\"'\"'" ""`},
	{"stringify expanded", "#define S(x) #x\n#define X(x) S(x)\n#define D a/b\nX(D/c.h)", `"a/b/c.h"`},
	{"paste", "#define P(a,b) a##b\n#define xy 7\n#define x 0\nP(x,y) P(1,e3) P(<,<=) P(a b,c d)", "7 1e3 <<= a bc d"},
	{"paste empty", "#define P(a,b,c) [a##b##c]\nP(,,) P(1,,3) P(,2,) P(,,3)", "[] [13] [2] [3]"},
	{"paste in object", "#define H # ## #\n#define V float ## 4\nV", "float4"},
	{"variadic", "#define V(a,...) a:__VA_ARGS__;#__VA_ARGS__\nV(1,2, 3) V(1)", `1:2,3;"2, 3" 1:;""`},
	{"optional", "#define E\n#define V(a,...) a##__VA_OPT__(x (,)) __VA_ARGS__\nV(p) V(p,E) V(p,1)", "p p px(,) 1"},
	{"comma paste", "#define P(f,rest...) p(f,##rest)\n#define N 2\nP(a) P(a,N,3)", "p(a) p(a,2,3)"},
	{"directive in arguments", "#define F(a) a\nF(\n#if 0\n1\n#else\n2\n#endif\n)", "2"},
	{"branches", "#if 0\n#if 1\n#else\n#bad don't\n#endif\n#elif 1\na\n#elif 1/0\nb\n#else\nc\n#endif", "a"},
	{"directive in a comment", "#if 0\n/*\n#endif\n*/\n#else\n/* c */ # define A 1\n#endif\n#\nA", "1"},
	{"line", "__LINE__\n#line 40 \"g.cl\"\n__LINE__ __FILE__ __COUNTER__ __COUNTER__", `1 40 "g.cl" 0 1`},
	{"push", "#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA", "A 1"},
	{"guard", "#include \"guard.h\"\n#include <guard.h>\n#undef G\n#include \"guard.h\"", "g g"},
	{"not guards", "#include \"else.h\"\n#include \"else.h\"\n#include \"tail.h\"\n#include \"tail.h\"", "first again tail tail"},
	{"once", "#include \"once.h\"\n#include \"./once.h\"\n#include <assert.h>", "o"},
	{"computed include", "#define S(x) #x\n#define H <end.h>\n#include S(once.h)\n#include H", "o end"},
	{"beside the includer", `#include "my lib/a.h"`, `beside "my lib/b.h"`},
}

func TestExpansion(t *testing.T) {
	for _, c := range expansions {
		for _, ending := range []string{"\n", "\r\n"} {
			out := mustRun(t, input(strings.ReplaceAll(c.source, "\n", ending)))
			if got, want := spaced(out.Tokens), spaced(lexText(c.want)); got != want {
				t.Errorf("%s: got %s, want %s", c.name, got, want)
			}
		}
	}
}

func TestConditions(t *testing.T) {
	for _, condition := range []string{
		"1 + 2 * 3 == 7", "-1 < 0", "-1 > 0u", "-7 / 2 == -3 && -7 % 2 == -1", "-8 >> 1 == -4", "1 << 40 > 0xffffffff",
		"(1 ? -1 : 0u) > 0", "0 ? 0 : 0 ? 0 : 1", "1 || 1 / 0", "!(0 && 1 / 0)", "1 ? 1 : 1 % 0", "(1 | 6 ^ 3 & 2) == 5",
		"2 <= 2 && 2 >= 2 && 1 != 2 && !(1 >= 2)", "~0 == -1", "010 == 8 && 0b11 == 3 && 1ULL", "ULONG_MAX > LONG_MAX",
		`'a' == 97 && '\n' == 10 && '\377' == -1 && '\x41' == 'A' && '\0' == 0 && '\'' == 39`,
		"true && !false && !unknown", "defined __CLDBG__ && defined(M_PI) && !defined assert",
		"__OPENCL_C_VERSION__ >= CL_VERSION_1_2", `__has_include("end.h") && !__has_include(<no/such.h>)`,
		"defined __has_builtin && !__has_builtin(__builtin_amdgcn_x) && __has_attribute(__packed__)",
	} {
		if got := spaced(mustRun(t, input("#if "+condition+"\nyes\n#endif\n#if !("+condition+")\nno\n#endif")).Tokens); got != "yes" {
			t.Errorf("#if %s gives %q", condition, got)
		}
	}
}

func TestOptions(t *testing.T) {
	out := mustRun(t, input("A B F(2) C __OPENCL_C_VERSION__\n#include <end.h>",
		"-DA", "-D", "B=x=y", "-DF(x)=-x", "-DC", "-UC", "-cl-std=CL2.0", "-cl-mad-enable", "-I", "my lib"))
	if got, want := spaced(out.Tokens), "1 x = y - 2 C 200 lib end"; got != want || out.Version != 200 {
		t.Errorf("got %s in version %d, want %s", got, out.Version, want)
	}
	for _, option := range []string{"-D", "-D1=2", "-cl-std=CLC++"} {
		if _, err := Run(input("", option)); err == nil {
			t.Errorf("%s is accepted", option)
		}
	}
}

func doubling(first, step string) string {
	return "#define D(x) " + step + "\n#define X(x) D(x)\n" + strings.Repeat("X(", 60) + first + strings.Repeat(")", 60)
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		"\n#error no  good":           "k.cl:2:1: #error no good",
		"#foo":                        `k.cl:1:2: unknown directive "#foo"`,
		"#include \"open.h\"\n#endif": "open.h:1:2: #if without #endif",
		"#if 0\n#else\n#else":         "k.cl:3:2: #else after #else",
		"#endif":                      "k.cl:1:2: #endif without #if",
		"#if 1 +\n#endif":             "expected an integer at the end",
		"#if (1\n#endif":              `expected ")"`,
		"#if 1.5\n#endif":             "k.cl:1:5: 1.5 is not a 64-bit integer",
		"#if 1 / 0\n#endif":           "k.cl:1:7: division by zero",
		"#include <no.h>":             `k.cl:1:10: cannot find the included file "no.h"`,
		"#include":                    `expected "FILE"`,
		"#define F(a,a)":              "two parameters",
		"#define F(a) #b":             "# must be followed",
		"#define F(a) a\nF(1,2)":      "k.cl:2:1: wrong number of arguments for macro F: it takes 1 and is given 2",
		"#define F(a) a\n F(1":        "k.cl:2:2: the arguments of F have no closing",
		"#define F(a) a##+\nF(1)":     "does not give one token",
		"a /* b":                      "k.cl:1:3: the comment has no closing",
		"a \"b":                       "k.cl:1:3: the string has no closing",
		"a \x1b":                      `k.cl:1:3: stray character "\x1b"`,

		`#include "self.h"`:                 "includes nest more than",
		"#if " + strings.Repeat("(", 2000):  "nests more than",
		strings.Repeat("#if 1\n", 2000):     "conditionals nest more than",
		doubling("a", "x x"):                "the limit",
		doubling("a", "x##x"):               "the limit",
		doubling("a", "#x"):                 "the limit",
		strings.Repeat(" ", MaxFileBytes+1): "larger than 16 MiB",
		strings.Repeat("ATOMIC_VAR_INIT(", MaxNesting+1) + strings.Repeat(")", MaxNesting+1): "macro calls nest more than",
	} {
		if _, err := Run(input(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %s", source, err, want)
		}
	}
}

func FuzzRun(f *testing.F) {
	for _, c := range expansions {
		f.Add(c.source, "A+F(1)")
	}
	f.Add("#if defined(A) ? '\\1' : 2u << 1\n_Pragma(\"once\") assert(1) // marker\n#endif", "__LINE__")
	f.Fuzz(func(t *testing.T, source, expression string) {
		out, err := Run(input(source))
		if err != nil {
			return
		}
		for i, tok := range out.Tokens {
			if !tok.Pos.IsValid() || tok.Kind > token.Punct || (tok.Kind == token.EOF) != (i == len(out.Tokens)-1) {
				t.Fatalf("token %d is %+v", i, tok)
			}
		}
		tokens, err := out.Macros.Expand(&diag.File{Text: expression}, diag.Pos{})
		if err == nil && tokens[len(tokens)-1].Kind != token.EOF {
			t.Fatalf("%q does not end", expression)
		}
	})
}

func BenchmarkRun(b *testing.B) {
	in := input("#define ROT(x,n) ((x) << (n) | (x) >> (32 - (n)))\n#define STEP(a,b) a += ROT(ROT(b, 7) ^ a, 3);\n" +
		strings.Repeat("STEP(w[0], w[1])\n", 8000))
	for b.Loop() {
		if _, err := Run(in); err != nil {
			b.Fatal(err)
		}
	}
}

package clc_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

const stopped = `
typedef struct { int n; union { float f; int bits; }; short pair[2]; } Item;
#define STEP 1
kernel void k(global Item *items, global const float *in, const int n) {
	char c; uint u; long l; float f; char4 c4; float4 v; Item item; int min;
	n;
#undef STEP
#define STEP 2
	n;
}
int later(float x) { return x; }`

// stop returns the program above and the scopes of the kernel's last two statements.
func stop(t testing.TB) (p *clc.Program, first, second *ir.Scope) {
	p = compile(t, input(stopped))
	list := p.Unit.Funcs[0].Body.List
	return p, list[len(list)-2].Info().Scope, list[len(list)-1].Info().Scope
}

func history(name string) *types.Type {
	if name == "$" || name == "$1" {
		return types.Lookup("int2")
	}
	return nil
}

var expressions = []struct{ text, want string }{
	{"c", "c: char"},
	{"(c) + (c)", "c + c: int"},
	{"u + l", "u + l: long"},
	{"c << l", "c << l: int"},
	{"(u - (l - 1)) * -(-f)", "(u - (l - 1)) * -(-f): float"},
	{"c4 + 1", "c4 + 1: char4"},
	{"v < 1", "v < 1: int4"},
	{"v.s31", "v.wy: float2"},
	{"(int2)(1, 2).y", "(int2)(1, 2).y: int"},
	{"(*items).f", "items->f: global float"},
	{"items.n", "items->n: global int"},
	{"&items[1].pair", "&items[1].pair: global short (*)[2]"},
	{"in[1]@2 + 2", "in[1]@4: global const float [4]"},
	{"*(int *)in", "*(global int *)in: global int"},
	{"in - in", "in - in: ptrdiff_t"},
	{"c4 = {1, 2, 3, 4}", "c4 = (char4)(1, 2, 3, 4): char4"},
	{"item.pair = {1}", "item.pair = {1}: short [2]"},
	{"f || c4", "f || c4: char4"},
	{"v.xq", "error: Invalid OpenCL vector component accessor xq"},
	{"n = 1.5", "n = 1.5: int"},
	{"c++, --l", "c++, --l: long"},
	{"sizeof(Item)", "sizeof(Item): size_t"},
	{"$1.x + $.y", "$1.x + $.y: int"},
	{"later(min(min, 2))", "later(min(min, 2)): int"},
	{"get_global_id(0)", "get_global_id(0): size_t"},
	{"$2", `error: No symbol "$2" in current context.`},
	{"x", `error: No symbol "x" in current context.`},
	{"c c", "error: unexpected 'c'"},
	{"c +", "error: expected an expression before the end of the input"},
	{"1@2", "error: this value of type int has no address"},
	{"({ if (c) ; long t = u; t; })", "({ ... }): long"},
	{"assert(c)", "error: assert can only stand in a function"},
}

func describe(e ir.Expr, err error) string {
	if err != nil {
		_, message, _ := strings.Cut(err.Error(), ": ")
		return "error: " + message
	}
	return fmt.Sprintf("%s: %s", ir.Text(e), e.Type())
}

func TestExpr(t *testing.T) {
	p, scope, _ := stop(t)
	for _, c := range expressions {
		if got := describe(p.Expr(c.text, scope, history)); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestMacrosAreThoseAtTheStatement(t *testing.T) {
	p, first, second := stop(t)
	for scope, want := range map[*ir.Scope]string{first: "1: int", second: "2: int", nil: "2: int"} {
		if got := describe(p.Expr("STEP", scope, nil)); got != want {
			t.Errorf("STEP is %s, want %s", got, want)
		}
	}
}

func TestInitializer(t *testing.T) {
	p, _, _ := stop(t)
	for _, c := range []struct{ typeName, text, want string }{
		{"int []", "{1, [4] = 2, 3, [0] = 9}", "{9, [4] = 2, 3}: int [6]"},
		{"int [2][2]", "{1, 2, 3}", "{{1, 2}, {3}}: int [2][2]"},
		{"Item", "{.bits = 1, 2, 3, .f = 4}", "{{4}, {2, 3}}: Item"},
		{"Item", "{.pair = {1, 2}, .pair[0] = 3}", "{.pair = {3, 2}}: Item"},
		{"float2 []", "{1, {2, 3}}", "{1, (float2)(2, 3)}: float2 [2]"},
		{"unsigned char", "1 + 2", "1 + 2: unsigned char"},
		{"int [2]", "{1, 2, 3}", "error: too many values for int [2]"},
		{"Item", "{.m = 1}", "error: Item has no member 'm'"},
	} {
		typ, err := p.TypeName(c.typeName, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := describe(p.Initializer(c.text, typ, nil)); got != c.want {
			t.Errorf("%s = %s\n got %s\nwant %s", c.typeName, c.text, got, c.want)
		}
	}
}

// parenthesised draws an integer expression whose every operation is in parentheses.
func parenthesised(t *rapid.T, depth int) string {
	pick := func(words string) string { return rapid.SampledFrom(strings.Fields(words)).Draw(t, "word") }
	if depth == 0 {
		return pick("c u l 1 item.n c4.x c++ --u")
	}
	operand := func() string { return "(" + parenthesised(t, rapid.IntRange(0, depth-1).Draw(t, "depth")) + ")" }
	switch pick("prefix binary binary assign choice") {
	case "prefix":
		return pick("+ - ~ ! (short)") + operand()
	case "assign":
		return "l" + pick("= += <<=") + operand()
	case "choice":
		return operand() + "?" + operand() + ":" + operand()
	}
	return operand() + pick("* / % + - << >> < >= == != & ^ | && || ,") + operand()
}

func shape(e ir.Expr) string {
	var text strings.Builder
	ir.Walk(e, func(n ir.Node) bool {
		fmt.Fprintf(&text, "%T %s;", n, ir.Text(n.(ir.Expr)))
		return true
	})
	return text.String()
}

// The parser and ir.Text must agree on precedence.
func TestTextReadsBack(t *testing.T) {
	p, scope, _ := stop(t)
	rapid.Check(t, func(t *rapid.T) {
		e, err := p.Expr(parenthesised(t, 4), scope, nil)
		if err != nil {
			t.Fatal(err)
		}
		again, err := p.Expr(ir.Text(e), scope, nil)
		if err != nil || shape(again) != shape(e) {
			t.Fatalf("%s reads back differently: %v", ir.Text(e), err)
		}
	})
}

func FuzzExpr(f *testing.F) {
	p, scope, _ := stop(f)
	for _, c := range expressions {
		f.Add(c.text)
	}
	f.Add(`convert_uchar4_sat_rte(clamp(v, 0.f, 1e3f)).wzyx + shuffle(c4, (uchar4)(3)).hi.x`)
	f.Add(`vstore_half2(fract(v.lo, &v), 1, (half *)in), as_int(f) % mad_sat(n, 2, 'a') ?: "x\n"[l]`)
	f.Add(`_Generic(f, float: (struct { enum { A = 2 } e; union { int i[2]; }; }){A, .i[0 ... 1] = 3}, default: 0)`)
	f.Fuzz(func(t *testing.T, text string) {
		e, err := p.Expr(text, scope, history)
		if err != nil {
			return
		}
		if e.Type() == nil || ir.Text(e) == "" {
			t.Fatalf("the result is incomplete: %#v", e)
		}
		if v, err := eval.Eval(e, ones{}); err == nil && v.String() == "" {
			t.Fatal("the value prints as nothing")
		}
	})
}

// ones is an environment in which every byte is 1.
type ones struct{ eval.Constants }

func (ones) Variable(*ir.Var) (value.Pointer, error) { return value.Pointer{Object: 1}, nil }
func (ones) Write(value.Pointer, value.Value) error  { return nil }

func (ones) Read(_ value.Pointer, t *types.Type) (value.Value, error) {
	if t.Size() > 1<<16 {
		return value.Value{}, eval.ErrNotConstant
	}
	return value.New(t, bytes.Repeat([]byte{1}, t.Size())), nil
}

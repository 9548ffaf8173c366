package eval_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

const sample = `
#define SQUARE(x) ({ int t = (x); if (t < 0) t = -t; t * t; })
typedef struct { char tag; float2 at; int n[2]; } item;
enum colour { RED, GREEN = 5 };
constant int primes[] = {2, 3, 5, 7};
kernel void k(global uchar *data) {
	const int width = 2 * primes[1];
	int n = 7, unset, row[4] = {1, 2, 3, 4}, *p = row + 1;
	float4 v = (float4)(1, 2.5f, 3, 4), partial;
	float3 w = (float3)(1, 2, 3);
	item it = {'x', (float2)(1, 2), {8}};
	char name[6] = "ab";
	enum colour c = GREEN;
	half h = 0.1f;
	float f;
}`

func sampleWorld(t testing.TB) *world {
	return newWorld(t, sample, []byte{1, 2, 3, 4, 0, 0x3c, 0, 0xc0})
}

func TestEval(t *testing.T) {
	for text, want := range map[string]string{
		"n / 2 + 0.5f": "3.5", "-n % 4": "-3", "1 << 33": "2", "-1 < 1u": "0", "(uchar)300": "44 ','",
		"v > 2": "{0, -1, -1, -1}", "v.wx * 2": "{8, 2}", "w.hi": "{3, <uninitialized>}", "w.hi.yx.y": "3", "v[n & 1]": "2.5",
		"it": "{tag = 120 'x', at = {1, 2}, n = {8, 0}}", "name": `"ab\000\000\000"`, "c": "GREEN", "c + 1": "6",
		"h": "0.1", "h * h": "0.009995", "(float)h": "0.099975586",
		"*p": "2", "p[-1]@3": "{1, 2, 3}", "p - row": "1", "p > row": "1", "p == &n": "0", `"abc"[1]`: "98 'b'",
		"(int[]){4, 5}[1]": "5", "SQUARE(-n)": "49", "n > 0 || 1 / 0": "1", "n ? 1 : 1 / 0": "1",

		"n++, n": "8", "n--": "7", "n *= 1.5f": "10", "*++p": "3", "v.zx = v.xy, v": "{2.5, 2.5, 1, 4}", "it.n[1] -= 3, it.n[1]": "-3",
		"partial.y = 1, partial * 2": "{<uninitialized>, 2, <uninitialized>, <uninitialized>}",

		"unset + 1": "<uninitialized>", "1 / unset": "<uninitialized>", "row[unset]": "<uninitialized>", "unset ? 1 : 2": "<uninitialized>",
		"0 && unset": "0", "sin(f)": "<uninitialized>",
		"(ulong)p": "<unknown>", "p < &n": "<unknown>", "(int)1e20f": "<unknown>", "as_int4(w).w": "<unknown>", "&(int){1}": "<unknown>",

		"get_global_id(1)": "11", "get_local_size(3)": "1", "get_group_id(9)": "0",
		"convert_uchar4_sat_rte(v * 101)": "{101, 252, 255, 255}", "as_uint(v.x)": "1065353216", "clamp(v, 2.0f, 3.0f)": "{2, 2.5, 3, 3}",
		"vload3(0, data + 1)": "{2, 3, 4}", "vload_half2(1, (global half *)data)": "{1, -2}", "vstore3((uchar3)(9), 1, data), vload8(0, data)": "{1, 2, 3, 9, 9, 9, 0, 192}",
		"fract(-0.25f, &f) + f": "-0.25", "frexp(12.0f, &n) + n": "4.75", "modf(2.5f, &f), f": "2", "sincos(0.0f, &f), f": "1",
		"sqrt(16.0f)": "4", "dot(w, w)": "14", "length((float2)(3, 4))": "5", "cross(w, w.yxz)": "{3, 3, -3}", "pown(2.0f, -2)": "0.25", "sinpi(3.0f)": "-0",
		"abs(INT_MIN)": "2147483648", "ctz(40)": "3", "clamp(n, 0, 5)": "5", "abs_diff(-128, 127)": "255", "ldexp(1.5f, 4)": "24", "remainder(5.0f, 2.0f)": "1", "mad24(3, -4, 1)": "-11",
		"fma(0x1.000002p0f, 0x1.fffffcp-25f, 0x1.000002p0f)": "1.0000001", // rounding twice gives the next float
		"INFINITY": "inf", "isnan(NAN)": "1",
	} {
		if got, err := sampleWorld(t).eval(text); err != nil || got.String() != want {
			t.Errorf("%s = %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestEvalErrors(t *testing.T) {
	for text, want := range map[string]string{
		"n / 0":                          "division by zero",
		"(int2)(1) % (int2)(1, 0)":       "division by zero",
		"v[n]":                           "float4 has no lane 7",
		`"ab"[n]`:                        "outside its object",
		"p[1L << 61]":                    "outside any object",
		"row[unset] = 1":                 "address that is <uninitialized>",
		"data[0]@400000000":              "limit",
		"atomic_inc((global int *)data)": "only on a device",
	} {
		if _, err := sampleWorld(t).eval(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", text, err, want)
		}
	}
}

func TestConstants(t *testing.T) {
	w := sampleWorld(t)
	fold := func(text string) (int64, error) {
		e, err := w.program.Expr(text, w.scope, nil)
		if err != nil {
			t.Fatal(err)
		}
		return eval.Int(e)
	}
	for text, want := range map[string]int64{"width + GREEN": 11, "(size_t)&((item *)0)->n[1]": 20, "(char)200": -56} {
		if got, err := fold(text); err != nil || got != want {
			t.Errorf("%s = %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"n", "get_global_id(0)", "(size_t)primes", "*(global int *)8"} {
		if _, err := fold(text); !errors.Is(err, eval.ErrNotConstant) {
			t.Errorf("%s: error %v, want ErrNotConstant", text, err)
		}
	}
}

// oddDevice gives 42 for whatever it is asked to compute.
type oddDevice struct{ *world }

func (oddDevice) Builtin(f *builtin.Func, _ []value.Value) (value.Value, error) {
	return value.FromInt(f.Result, 42), nil
}

func TestOnlyInexactBuiltinsGoToTheDevice(t *testing.T) {
	w := sampleWorld(t)
	e, err := w.program.Expr("sin(v.x) + floor(v.y)", w.scope, nil)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := eval.Eval(e, oddDevice{w}); err != nil || got.Float() != 44 {
		t.Errorf("got %v, %v; want 44", got, err)
	}
}

func indexed(t testing.TB, text string) ir.Expr {
	t.Helper()
	w := sampleWorld(t)
	e, err := w.program.Expr(text, nil, func(string) *types.Type { return types.Scalar(types.Int) })
	if err != nil {
		t.Fatal(err)
	}
	return e
}

type at struct {
	eval.Constants
	index int64
}

func (a at) Extern(string) (value.Value, error) {
	return value.FromInt(types.Scalar(types.Int), a.index), nil
}

func TestFillAgreesWithEval(t *testing.T) {
	for _, text := range []string{
		"i * 0.5f", "(uchar)(i * 37)", "i && 100 / i", "!i || 7 % i", "i % 3 ? -i : ~i", "(half)i / 3", "primes[i & 3]", "sin(i * 0.1f)",
		"(float4)(i, (float2)(1, -i), 2) * 3", "(int3)(i) << 2 > 30", "convert_char_sat(i * 9)", "as_float(i)", "as_uchar4(i * 99)",
		"clamp((int2)(i, -i), -3, 9)", "(item){i, (float2)(i), {1, i}}", "(int2)(i, 5) > 9 ? (int2)(1) : (int2)(i)",
		"(i * 7 % 15 + 1) / 64.0f + 1", "i * 0x7654321 % -7 - (long)i / 3", "100 / (i - 600)",
		"i % 2 ? (i % 3 ? 7 / (i % 3) : i * (i + 1)) : max(i - 5, i & 4 ? 1 : -i * (2 - i))", "i * 0.5f && i % 5 || i > 550",
	} {
		const count = 600
		e := indexed(t, text)
		size := e.Type().Size()
		filled := bytes.Repeat([]byte{0xff}, count*size)
		if err := eval.Fill(filled, e, 0); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		for i := range count {
			want, err := eval.Eval(e, at{index: int64(i)})
			if got := value.New(e.Type(), filled[i*size:][:size]); err != nil || !bytes.Equal(got.Bytes, want.Bytes) {
				t.Errorf("%s at %d = %v, want %v, %v", text, i, got, want, err)
			}
		}
	}
}

func TestFillNamesTheElementThatFails(t *testing.T) {
	for _, text := range []string{"1 / (i % 40 - 30)", "1 / (i - 70) + (i % 4 ? 1 / (i - 30) : 1 / (i - 40))"} {
		err := eval.Fill(make([]byte, 400), indexed(t, text), 0)
		if !errors.Is(err, value.ErrDivisionByZero) || !strings.HasPrefix(err.Error(), "element 30:") {
			t.Errorf("%s: error %v", text, err)
		}
	}
}

func BenchmarkFill(b *testing.B) {
	e, buffer := indexed(b, "i * 0.5f"), make([]byte, 64<<20)
	b.SetBytes(int64(len(buffer)))
	b.ReportAllocs()
	for b.Loop() {
		if err := eval.Fill(buffer, e, 0); err != nil {
			b.Fatal(err)
		}
	}
}

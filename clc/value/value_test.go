package value

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cldbg/cldbg/clc/types"
)

// of returns a scalar or vector of the named type.
func of(name string, lanes ...float64) Value {
	t := types.Lookup(name)
	return Build(t, func(i int) (uint64, State) { return FromFloat(t.Lane(), lanes[i%len(lanes)]).Bits(), Known })
}

func array(elem string, n int, at func(i int) float64) Value {
	v := Zero(types.ArrayOf(types.Lookup(elem), n))
	for i := range n {
		v.Put(i*v.Type.Elem.Size(), of(elem, at(i)))
	}
	return v
}

func text(s string) Value { return New(types.ArrayOf(types.Lookup("char"), len(s)), []byte(s)) }

func marked(v Value, offset, size int, state State) Value {
	v.Mark(offset, size, state)
	return v
}

func TestFormat(t *testing.T) {
	flags := &types.Type{Kind: types.UInt, Enum: &types.Enum{Members: []types.EnumMember{{Name: "A", Value: 1}, {Name: "B", Value: 4}}}}
	padded := &types.Record{Fields: []*types.Field{{Name: "c", Type: types.Lookup("char")}, {Name: "n", Type: types.Lookup("int")}}}
	padded.Layout(0)
	deep := types.Lookup("int")
	for range 30 {
		deep = types.ArrayOf(deep, 1)
	}
	count := func(i int) float64 { return float64(i) }
	for _, c := range []struct {
		v      Value
		format Format
		want   string
	}{
		{of("char", 123), Format{}, "123 '{'"},
		{of("char", -1), Format{}, `-1 '\377'`},
		{of("uchar", 27), Format{}, `27 '\033'`},
		{of("uchar2", 65, 200), Format{}, "{65, 200}"},
		{of("bool", 1), Format{}, "true"},
		{of("float4", 1, 2.5, 0.1, 1e-5), Format{}, "{1, 2.5, 0.1, 1e-05}"},
		{of("float4", 16777216, 1e10, math.Inf(-1), math.Copysign(0, -1)), Format{}, "{16777216, 1e+10, -inf, -0}"},
		{of("half3", 0.1, 65504, 6e-8), Format{}, "{0.1, 65504, 6e-08}"},
		{FromBits(types.Lookup("float"), 0xffc00000), Format{}, "-nan(0x400000)"},
		{of("short", -2), Format{Letter: 'x'}, "0xfffe"},
		{of("short", -2), Format{Letter: 'u'}, "65534"},
		{of("uchar", 255), Format{Letter: 'd'}, "-1"},
		{of("int2", 8, 0), Format{Letter: 'o'}, "{010, 0}"},
		{of("int", 5), Format{Letter: 't'}, "101"},
		{of("int", 5), Format{Letter: 'z'}, "0x00000005"},
		{of("int", 321), Format{Letter: 'c'}, "65 'A'"},
		{of("char", 65), Format{Letter: 'f'}, "65"},
		{of("float", 1), Format{Letter: 'x'}, "0x3f800000"},
		{of("float2", -2.5, 1e30), Format{Letter: 'd'}, "{-2, 1e+30}"},
		{FromBits(flags, 4), Format{}, "B"},
		{FromBits(flags, 7), Format{}, "(A | B | unknown: 0x2)"},
		{of("int16", 7), Format{}, "{7 <repeats 16 times>}"},
		{array("int", 10, func(int) float64 { return 0 }), Format{}, "{0, 0, 0, 0, 0, 0, 0, 0, 0, 0}"},
		{array("int", 9, count), Format{Elements: 3}, "{0, 1, 2...}"},
		{array("int2", 9, count), Format{Elements: 3}, "{{0, 0}, {1, 1}...}"},
		{text("a\"\n\x1b\x00"), Format{}, `"a\"\n\033"`},
		{text("hi" + strings.Repeat("\x00", 14)), Format{}, `"hi", '\000' <repeats 13 times>`},
		{Zero(deep), Format{}, strings.Repeat("{", 21) + "..." + strings.Repeat("}", 21)},
		{text("abcdef"), Format{Elements: 3}, `"abc"...`},
		{text("ab"), Format{Letter: 'x'}, "{0x61, 0x62}"},
		{marked(text("ab"), 1, 1, Unset), Format{}, "{97 'a', <uninitialized>}"},
		{marked(array("int", 20, count), 4, 76, Unset), Format{}, "{0, <uninitialized> <repeats 19 times>}"},
		{marked(of("float2", 1), 5, 1, Unknown), Format{}, "{1, <unknown>}"},
		{Missing(types.Lookup("int4"), Unset), Format{}, "<uninitialized>"},
		{marked(Zero(&types.Type{Kind: types.Struct, Record: padded}), 1, 3, Unset), Format{}, `{c = 0 '\000', n = 0}`},
		{Zero(types.PointerTo(flags)), Format{}, "0x0"},
		{Zero(types.Lookup("event_t")), Format{}, "<event_t>"},
		{Zero(types.ArrayOf(types.PointerTo(flags), 1)), Format{Describe: func(Value) string { return "&a[0]" }}, "{&a[0]}"},
	} {
		if got := c.format.Sprint(c.v); got != c.want {
			t.Errorf("%s /%c: got %s, want %s", c.v.Type, c.format.Letter, got, c.want)
		}
	}
}

func TestFloatsReadBackTheSame(t *testing.T) {
	check := func(t interface{ Errorf(string, ...any) }, k types.Kind, bits uint64) {
		if v := FromBits(types.Scalar(k), bits); !math.IsNaN(v.Float()) {
			if x, err := strconv.ParseFloat(v.String(), 64); err != nil || FloatBits(k, x) != v.Bits() {
				t.Errorf("the %s %#x prints as %s", k, v.Bits(), v)
			}
		}
	}
	for bits := range uint64(1 << 16) {
		check(t, types.Half, bits)
	}
	rapid.Check(t, func(t *rapid.T) {
		bits := rapid.Uint64().Draw(t, "bits")
		check(t, types.Float, bits)
		check(t, types.Double, bits)
	})
}

// TestHalfRoundsOnce tries the doubles next to each midpoint, which a float would round onto it.
func TestHalfRoundsOnce(t *testing.T) {
	for below := range uint64(0x7bff) {
		middle := (ToFloat(types.Half, below) + ToFloat(types.Half, below+1)) / 2
		for x, want := range map[float64]uint64{math.Nextafter(middle, 0): below, middle: below + below&1, math.Nextafter(middle, 1e9): below + 1} {
			if got := FloatBits(types.Half, x); got != want {
				t.Fatalf("%x rounds to %#x, want %#x", x, got, want)
			}
		}
	}
}

func TestPrintf(t *testing.T) {
	pointer := Zero(types.PointerTo(types.Lookup("char")))
	for _, c := range []struct {
		format string
		args   []Value
		want   string
	}{
		{"%d %u %hhd %lx%%", []Value{of("int", -1), of("int", -1), of("int", 200), of("long", -1)}, "-1 4294967295 -56 ffffffffffffffff%"},
		{"[%5d|%-5d|%05d|%+.3d|%.0d]", []Value{of("int", 4), of("int", 4), of("int", -4), of("int", 4), of("int", 0)}, "[    4|4    |-0004|+004|]"},
		{"%#x %#X %#o %#06x", []Value{of("int", 0), of("int", 255), of("int", 8), of("int", 1)}, "0 0XFF 010 0x0001"},
		{"%f %.2e %G", []Value{of("float", 0.1), of("float", 1234), of("double", 1e-10)}, "0.100000 1.23e+03 1E-10"},
		{"%g %g %g %#g %.0g", []Value{of("float", 100000), of("float", 1e6), of("float", 0.1), of("float", 2), of("float", 25)}, "100000 1e+06 0.1 2.00000 2e+01"},
		{"%a %.1A", []Value{of("float", 1.5), of("float", 0x1p-20)}, "0x1.8p+0 0X1.0P-20"},
		{"%05f %F", []Value{of("float", math.Inf(-1)), of("float", math.NaN())}, " -inf NAN"},
		{"%2.2v4hlf %#v2hhx %v2d", []Value{of("float4", 1, 2, 3, 4), of("uchar2", 250, 1), of("long2", 1<<40, -1)}, "1.00,2.00,3.00,4.00 0xfa,0x1 1099511627776,-1"},
		{"%c%4.2s|%*d", []Value{of("int", 65), pointer, of("int", -3), of("int", 1)}, "A  he|1  "},
		{"%X", []Value{Missing(types.Lookup("int"), Unset)}, "<uninitialized>"},
		{"%d %y %d %", []Value{of("float", 1)}, "%d %y %d %"},
		{"%99999999999999999999d", []Value{of("int", 1)}, strings.Repeat(" ", maxField-1) + "1"},
	} {
		if got := Printf(c.format, c.args, func(Value) string { return "hello" }); got != c.want {
			t.Errorf("%s: got %q, want %q", c.format, got, c.want)
		}
	}
}

package eval_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

// inputRows is how many 16-lane vectors each input buffer holds.
const inputRows = 8

var (
	integerKinds = []types.Kind{types.Char, types.UChar, types.Short, types.UShort, types.Int, types.UInt, types.Long, types.ULong}
	floatKinds   = []types.Kind{types.Float, types.Double}
	allKinds     = append(integerKinds[:8:8], floatKinds...)
	roundings    = []string{"", "_rte", "_rtz", "_rtp", "_rtn"}
)

// generator writes random expressions whose values the specification fixes. They
// read the buffers in_char, in_uchar and so on. HALF is the type half.
type generator struct{ *rand.Rand }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) word(words string) string { return pick(g, strings.Fields(words)...) }

// input returns a buffer that is rich in the values at which operations change their ways.
func (g generator) input(k types.Kind) []byte {
	var data []byte
	for range 16 * inputRows {
		least, greatest := value.Limits(k.Signed())
		bits := pick(g, g.Uint64(), g.Uint64()>>g.IntN(64), uint64(g.IntN(9)-4), least, greatest)
		if k.IsFloat() {
			bits = value.FloatBits(k, pick(g, 1.0, -1)*pick(g,
				g.Float64(), float64(g.IntN(40))/2, math.Ldexp(g.Float64(), g.IntN(100)-30), math.Ldexp(1, g.IntN(65)),
				g.Float64()*70000, pick(g, 0, math.Inf(1), math.NaN(), 65520, 1e-40, 1e300)))
		}
		data = append(data, value.FromBits(types.Scalar(k), bits).Bytes...)
	}
	return data
}

func (g generator) leaf(t *types.Type) string {
	lanes := ""
	for range t.Lanes() {
		lanes += fmt.Sprintf("%x", g.IntN(16))
	}
	return fmt.Sprintf("in_%s[%d].s%s", t.Lane().Kind, g.IntN(inputRows), lanes)
}

// expr returns an expression of exactly the type t.
func (g generator) expr(t *types.Type, depth int) string {
	if depth == 0 {
		return g.leaf(t)
	}
	k, n := t.Lane().Kind, t.Lanes()
	forms := g.commonForms(k, n)
	if k.IsFloat() {
		forms = append(forms, g.floatForms(n)...)
	} else {
		forms = append(forms, g.integerForms(k, n)...)
	}
	text := g.expand(pick(g, forms...), t, depth-1)
	if n == 1 {
		return fmt.Sprintf("((%s)(%s))", t, text) // undoes promotions
	}
	return "(" + text + ")"
}

// expand replaces each ‹type› by an expression and each ‹type!› by a leaf. T is t,
// S its lane, U and I its unsigned and signed kin; @T is the name of T.
func (g generator) expand(form string, t *types.Type, depth int) string {
	k, n := t.Lane().Kind, t.Lanes()
	unsigned, signed := types.VectorOf(k.Unsigned(), n), types.VectorOf(k.Signed(), n)
	form = strings.NewReplacer("@T", t.String(), "@U", unsigned.String(), "‹T", "‹"+t.String(), "‹S", "‹"+k.String(),
		"‹U", "‹"+unsigned.String(), "‹I", "‹"+signed.String()).Replace(form)
	parts := strings.Split(form, "‹")
	for i, part := range parts[1:] {
		name, rest, _ := strings.Cut(part, "›")
		if name, isLeaf := strings.CutSuffix(name, "!"); isLeaf {
			parts[i+1] = g.leaf(types.Lookup(name)) + rest
		} else {
			parts[i+1] = g.expr(types.Lookup(name), depth) + rest
		}
	}
	return strings.Join(parts, "")
}

func hole(k types.Kind, n int) string { return "‹" + types.VectorOf(k, n).String() + "›" }

func (g generator) commonForms(k types.Kind, n int) []string {
	saturate, from := "", pick(g, allKinds...)
	if k.IsInteger() && (from.IsFloat() || g.IntN(2) == 0) {
		saturate = "_sat"
	}
	convert := fmt.Sprintf("convert_@T%s%s(%s)", saturate, pick(g, roundings...), hole(from, n))
	forms := []string{
		convert, convert,
		hole(pick(g, integerKinds...), 1) + " ? ‹T› : ‹T›",
		"select(‹T›, ‹T›, ‹" + g.word("U I") + "›)",
		"bitselect(‹T!›, ‹T!›, ‹T!›)",
		"as_@T(‹U›)",
		"‹int›, ‹T›",
	}
	if n != 3 && n != 16 {
		forms = append(forms, hole(k, 2*n)+"."+g.word("lo hi even odd"))
	}
	if n == 1 {
		return append(forms, hole(pick(g, integerKinds...), 1), "(bool)"+hole(from, 1))
	}
	if n != 3 {
		forms = append(forms, "(@T)("+hole(k, n/2)+", "+hole(k, n/2)+")",
			"shuffle("+hole(k, pick(g, 2, 4, 8, 16))+", ‹U›)", "shuffle2(‹T›, ‹T›, ‹U›)")
	}
	return append(forms, "(@T)(‹S›)", "‹I› ? ‹T› : ‹T›",
		fmt.Sprintf("vload%d(%d, (global const %s *)in_%[3]s + 1)", n, g.IntN(4), k))
}

func (g generator) floatForms(n int) []string {
	forms := []string{
		"‹T› " + g.word("+ - * /") + " ‹T›", "‹T› " + g.word("+ - * /") + " ‹S›", "-‹T›",
		g.word("fabs floor ceil trunc rint round sign") + "(‹T›)",
		g.word("fmin fmax maxmag minmag") + "(‹T!›, ‹T!›) + 0", // the sign of a zero is free
		g.word("fdim nextafter step fmod") + "(‹T›, ‹T›)", "copysign(‹T›, ‹T!›)", "fma(‹T›, ‹T›, ‹T›)",
	}
	if n == 1 {
		return append(forms, "‹T› "+g.word("+ - *")+" "+hole(pick(g, allKinds...), 1),
			"(HALF)‹float› "+g.word("+ - * /")+" (HALF)‹float›")
	}
	return forms
}

func (g generator) integerForms(k types.Kind, n int) []string {
	forms := []string{
		"‹T› " + g.word("& | ^") + " ‹T›", "~‹T›", "‹T› " + g.word("<< >>") + " ‹" + g.word("T S") + "›",
		"‹T› " + g.word("/ %") + " (‹T› & (@T)(-4) | (@T)(2))", // neither 0 nor -1
		g.word("add_sat sub_sat hadd rhadd mul_hi rotate min max") + "(‹T›, ‹T›)",
		g.word("clz popcount") + "(‹T›)", "mad_sat(‹T›, ‹T›, ‹T›)",
	}
	if k.IsSigned() {
		compared := hole(pick(g, k, k.Unsigned()), n)
		forms = append(forms, compared+" "+g.word("< <= > >= == != && ||")+" "+compared, "!"+compared)
	} else {
		// PoCL 3.1 miscompiles what follows abs of the least integer.
		forms = append(forms, "abs(‹I› | as_"+types.VectorOf(k.Signed(), n).String()+"((@T)(1)))", "abs_diff(‹T›, ‹T›)", "mad_hi(‹T›, ‹T›, ‹T›)")
	}
	if k == types.Int || k == types.Long {
		compared := hole(either(k == types.Int, types.Float, types.Double), n)
		forms = append(forms, compared+" "+g.word("< <= > >= == !=")+" "+compared,
			g.word("isfinite isinf isnan isnormal")+"("+compared+")",
			g.word("isequal isnotequal isless isgreaterequal islessgreater isordered isunordered")+"("+compared+", "+compared+")")
	}
	if k >= types.Short {
		forms = append(forms, "upsample("+hole(k-2, n)+", "+hole((k-2).Unsigned(), n)+")")
	}
	if n > 1 { // wraps in the unsigned type, as signed overflow is undefined
		return append(forms, "as_@T(‹U› "+g.word("+ - *")+" ‹U›)", "as_@T(-‹U›)")
	}
	return append(forms, "‹T› "+g.word("+ - *")+" ‹ulong›", "‹char› "+g.word("+ - *")+" ‹ushort›",
		hole(pick(g, allKinds...), 1)+" "+g.word("< <= > >= == != && ||")+" "+hole(pick(g, allKinds...), 1),
		g.word("any all")+"("+hole(k.Signed(), pick(g, 2, 4, 8, 16))+")")
}

func either[T any](cond bool, then, otherwise T) T {
	if cond {
		return then
	}
	return otherwise
}

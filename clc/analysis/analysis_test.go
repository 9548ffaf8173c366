package analysis_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
)

type fataler interface{ Fatal(...any) }

func compile(t fataler, source string) *ir.Unit {
	program, err := clc.Compile(clc.Input{Main: diag.NewFile("k.cl", []byte(source))})
	if err != nil {
		t.Fatal(err, "\n", source)
	}
	return program.Unit
}

// analyse takes the body of a kernel that runs as 2 groups of 8, with n = 16 and 16 ints in each buffer.
func analyse(t fataler, helpers, body string) (*analysis.Facts, *analysis.Ranges) {
	kernel := compile(t, helpers+"kernel void k(global int *a, global int *b, int n) { local int tile[8];"+
		"int g = get_global_id(0), l = get_local_id(0);"+body+"}").Kernels()[0]
	facts := analysis.Of(kernel, analysis.Extras{})
	return facts, facts.Ranges(analysis.Shape{
		Local: [3]uint64{8, 1, 1}, Groups: [3]uint64{2, 1, 1},
		Args: map[*ir.Var]int64{kernel.Params[2]: 16}, Sizes: map[*ir.Var]int64{kernel.Params[0]: 64, kernel.Params[1]: 64},
	})
}

// last returns the last node of a type that keep accepts.
func last[N ir.Node](facts *analysis.Facts, keep func(N) bool) (found N) {
	for _, fn := range facts.Funcs {
		ir.Walk(fn.Body, func(n ir.Node) bool {
			if typed, ok := n.(N); ok && keep(typed) {
				found = typed
			}
			return true
		})
	}
	return found
}

func TestBarriersThatAllReach(t *testing.T) {
	for body, want := range map[string]bool{
		"for (int i = 0; i < n; i++) B;":                         true,
		"if (get_group_id(0) > 0) return; B;":                    true,
		"for (int i = l; i < n; i += 8) { if (a[i]) break; } B;": true,
		"if (b[0]) B;":                                          true,
		"b[g] = 0; if (b[0]) B;":                                false,
		"if (g >= n) return; B;":                                false,
		"int m = 1; if (l) m = 2; while (m--) B;":               false,
		"for (int i = 0; i < n; i++) { B; if (i > l) break; }":  false,
		"assert_r(g < n); B;":                                   false,
		"int m = 0; again: B; if (++m < l) goto again;":         false,
		"int m = 1, *p = &m; *p = l; switch (m) { case 0: B; }": false,
	} {
		facts, _ := analyse(t, "#define B barrier(CLK_LOCAL_MEM_FENCE)\n", body)
		barrier := last(facts, func(call *ir.Builtin) bool { return call.Name == "barrier" })
		if got := facts.Uniformity(true).Divider(barrier) == nil; got != want {
			t.Errorf("%s: uniform is %t", body, got)
		}
	}
}

func TestBuffersThatCannotRace(t *testing.T) {
	for body, want := range map[string]bool{
		"a[g] += a[g];":                   true,
		"a[2 * g + 1] = 0;":               true,
		"a[l * 2 + get_group_id(0)] = 0;": true,
		"a[l] = 0;":                       false,
		"a[g / 2] = 0;":                   false,
		"a[g] = a[g + 1];":                false,
		"a[(uchar)(g * 128)] = 0;":        false,
		"a[g] = 0; atomic_inc(a);":        false,
		"a += l; a[g] = 0;":               false,
		"g = b[g]; a[g] = 0;":             false,
		"a[l + 4 * get_group_id(0)] = 0;": false,
	} {
		facts, ranges := analyse(t, "", body)
		if got := analysis.Exclusive(ranges, analysis.Buffer{Param: facts.Kernel.Params[0]}); got != want {
			t.Errorf("%s: exclusive is %t", body, got)
		}
	}
}

func TestTilesThatNeedNoShadow(t *testing.T) {
	for body, want := range map[string]bool{
		"tile[l] = g; B; a[g] = tile[7 - l];":                                           true,
		"for (int i = 0; i < n; i++) { tile[l] = i; B; a[g] += tile[0]; B; }":           true,
		"for (int i = 0; i < n; i++) { tile[l] = i; B; a[g] += tile[0]; }":              false,
		"tile[l] = g; a[g] = tile[7 - l];":                                              false,
		"tile[l] = g; barrier(CLK_GLOBAL_MEM_FENCE); a[g] = tile[0];":                   false,
		"tile[l] = g; if (n < 0) B; a[g] = tile[0];":                                    false,
		"if (l < 7) tile[l] = g; B; a[g] = tile[0];":                                    false,
		"tile[l] = g; B; if (l) tile[l] = 0; else a[g] = tile[1];":                      false,
		"tile[l] = g; B; if (l) { tile[l] = 0; return; } a[g] = tile[1];":               false,
		"for (int i = 0; i < n; i++) { tile[l] = i; if (i) break; B; } a[g] = tile[0];": false,
	} {
		facts, ranges := analyse(t, "#define B barrier(CLK_LOCAL_MEM_FENCE)\n", body)
		if got := analysis.PhasesOf(ranges, func(analysis.Target) uint64 { return 32 }).Safe(facts.Kernel.Locals[0]); got != want {
			t.Errorf("%s: safe is %t", body, got)
		}
	}
}

func TestRoomBehindAParameter(t *testing.T) {
	for body, want := range map[string]int64{
		"f(a);":           64,
		"f(a + g);":       4,
		"f(a); f(&b[l]);": 36,
		"f(a + g + 1);":   0,
		"f(a - 1);":       0,
		"f(a); f(0);":     0,
		"a++; f(a);":      0,
		"f(a + b[0]);":    0,
		"f(((global struct { int first[2], second; } *)a)[0].first);": 8,
	} {
		facts, ranges := analyse(t, "int f(global int *p) { return *p; }", body)
		if got := ranges.Room(last(facts, func(*ir.Deref) bool { return true }).X); got != want {
			t.Errorf("%s: room is %d, want %d", body, got, want)
		}
	}
}

func TestGuardsNarrowIndices(t *testing.T) {
	for body, want := range map[string]bool{
		"if (g > 0) a[g - 1] = 0;":                                      true,
		"if (g >= n - 1) return; a[g + 1] = 0;":                         true,
		"int at = 2 * g; if (!(at > 14) && l) a[at + 1] = 0;":           true,
		"uint before = g - 1; b[0] = g < 1 ? 0 : a[g - 1];":             true,
		"if (l > 0 && get_group_id(0) < 1) a[2 * g - 2] = 0;":           true,
		"if (g > 0 || b[0]) a[g - 1] = 0;":                              false,
		"if (g > 0) b[0] = 0; else a[g - 1] = 0;":                       false,
		"if (g < 1) b[0] = 0; a[g - 1] = 0;":                            false,
		"if (l < 7) a[2 * g] = 0;":                                      false,
		"if ((uchar)(g - 1) > 0) a[g - 1] = 0;":                         false,
		"if (g > 0) { g--; a[g - 1] = 0; }":                             false,
		"if (b[0]) goto in; if (g > 0) { in: a[g - 1] = 0; }":           false,
		"switch (b[0]) { case 0: if (g < 1) break; case 1: a[g - 1]; }": false,
		"for (;;) { if (g < 1) break; } a[g - 1] = 0;":                  false,
	} {
		facts, ranges := analyse(t, "", body)
		element := last(facts, func(e *ir.Index) bool { return ir.Text(e.X) == "a" })
		if got := ranges.RoomAfter(ranges.Room(element.X), element.Index, 4) >= 4; got != want {
			t.Errorf("%s: inside is %t", body, got)
		}
	}
}

func TestTrips(t *testing.T) {
	for body, want := range map[string]bool{
		"for (int i = l; i < n; i += 8);":                       true,
		"int i = 0; while (i < n && a[i]) { i++; }":             true,
		"for (uint s = a[0]; s > 0; s >>= 1);":                  true,
		"for (int s = 1; s < n; s *= 2);":                       true,
		"for (int i = n - 1; i >= 0; i--);":                     true,
		"for (uint i = n - 1; i >= 0; i--);":                    false,
		"for (int s = n; s >= 0; s /= 2);":                      false,
		"for (int s = l; s < n; s <<= 1);":                      false,
		"for (uchar i = 0; i <= 255; i++);":                     false,
		"for (int i = 0; i < n; i += l);":                       false,
		"for (int i = 0; i < n; i++) i--;":                      false,
		"int i = 0; while (i < n) { if (a[0]) continue; i++; }": false,
		"int i = 0; while (i < n) { if (a[0]) i++; }":           false,
		"int i = 0; while (i < n || a[0]) { i++; }":             false,
	} {
		facts, ranges := analyse(t, "", body)
		if _, got := ranges.Trips(last(facts, func(*ir.Loop) bool { return true })); got != want {
			t.Errorf("%s: bounded is %t", body, got)
		}
	}
}

// A range that missed a value would drop a guard, so each is compared with every work-item's result.
func TestRangesHoldEveryValue(t *testing.T) {
	var expr func(t *rapid.T, depth int) string
	expr = func(t *rapid.T, depth int) string {
		if depth == 0 {
			return rapid.SampledFrom([]string{"g", "l", "n", "0", "1", "3", "-2", "200", "7u", "2147483647", "5l"}).Draw(t, "leaf")
		}
		form := rapid.SampledFrom([]string{
			"(%s + %s)", "(%s - %s)", "(%s * %s)", "(%s / %s)", "(%s %% %s)", "(%s & %s)", "(%s << %s)", "(%s >> %s)", "(%s ^ %s)", "(%s | %s)",
			"(-(%s) + %s)", "((uchar)%s + %s)", "((uint)%s + (short)%s)", "min((int)%s, (int)%s)", "max((uint)%s, (uint)%s)", "clamp((int)%s, 0, (int)%s)",
		}).Draw(t, "form")
		return fmt.Sprintf(form, expr(t, rapid.IntRange(0, depth-1).Draw(t, "depth")), expr(t, depth-1))
	}
	rapid.Check(t, func(t *rapid.T) {
		text := expr(t, rapid.IntRange(1, 3).Draw(t, "depth"))
		guard := expr(t, rapid.IntRange(0, 1).Draw(t, "depth")) + rapid.SampledFrom([]string{"<", "<=", ">", ">="}).Draw(t, "test") + expr(t, 0)
		facts, ranges := analyse(t, "", "if ("+guard+") { long v = "+text+"; }")
		bound, known := ranges.Of(facts.Kernel.Locals[len(facts.Kernel.Locals)-1].Init)
		for g := range 16 {
			unit := compile(t, fmt.Sprintf("enum { g = %d, l = %d, n = 16 }; void f(void) { long v = %s, runs = %s; }", g, g%8, text, guard))
			v, err := eval.Int(unit.Funcs[0].Locals[0].Init)
			runs, _ := eval.Int(unit.Funcs[0].Locals[1].Init)
			if known && err == nil && runs != 0 && (v < bound.Min || v > bound.Max) {
				t.Fatalf("if (%s), %s is %d in work-item %d, outside %d to %d", guard, text, v, g, bound.Min, bound.Max)
			}
		}
	})
}

// A loop that is taken to end runs unchecked, so each bound is compared with a run of the loop.
func TestCountersStayInTheirBounds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(words string) string { return rapid.SampledFrom(strings.Fields(words)).Draw(t, "word") }
		const numbers = "g l n 0 1 2 3 -2 20 255 7u l+1 l-3"
		for range 5 {
			way := pick("<,+ <=,+ <,* <=,* <,<< <=,<< >,- >=,- >,/ >=,/ >,>> >=,>>")
			test, step, _ := strings.Cut(way, ",")
			kind, first, limit, by := pick("int uint uchar char long"), pick(numbers), pick(numbers), pick("0 1 1 2 2 3 l l+2 -1 2u")
			head := fmt.Sprintf("for (%s k = %s; k %s %s; k %s= %s)", kind, first, test, limit, step, by)
			facts, ranges := analyse(t, "", head+"{ long v = k; }")
			trips, counted := ranges.Trips(last(facts, func(*ir.Loop) bool { return true }))
			if !counted {
				continue
			}
			bound, _ := ranges.Of(facts.Kernel.Locals[len(facts.Kernel.Locals)-1].Init)
			g := rapid.IntRange(0, 15).Draw(t, "work-item")
			compute := func(format string, args ...any) int64 {
				unit := compile(t, fmt.Sprintf("enum { g = %d, l = %d, n = 16 }; void f(void) { long v = %s; }", g, g%8, fmt.Sprintf(format, args...)))
				v, err := eval.Int(unit.Funcs[0].Locals[0].Init)
				if err != nil {
					t.Fatal(head, err)
				}
				return v
			}
			steps := 0
			for k := compute("(%s)(%s)", kind, first); compute("(%s)%dl %s %s", kind, k, test, limit) != 0; k = compute("(%s)((%[1]s)%dl %s (%s))", kind, k, step, by) {
				if trips--; trips < 0 || k < bound.Min || k > bound.Max {
					t.Fatalf("%s has k = %d in work-item %d, with %d trips left and bounds of %d to %d", head, k, g, trips, bound.Min, bound.Max)
				}
				if steps++; steps == 20 {
					break
				}
			}
		}
	})
}

package symbolic_test

import (
	"slices"
	"testing"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/analysis/symbolic"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

const bufferBytes = 4 * 128

var fourGroups = analysis.Shape{Local: [3]uint64{8, 1, 1}, Groups: [3]uint64{4, 1, 1}}

// launchOf takes the body of a kernel with n = 30, two buffers of 128 ints, and a tile of 16.
func launchOf(t *testing.T, helpers, body string, shape analysis.Shape) symbolic.Launch {
	return launchFor(t, nil, helpers, body, shape)
}

func launchFor(t *testing.T, pointers *types.PointerFormats, helpers, body string, shape analysis.Shape) symbolic.Launch {
	source := "#define B barrier(CLK_LOCAL_MEM_FENCE)\n" + helpers + "\nkernel void k(global int *a, global int *b, int n) { local int tile[16];" +
		"int g = get_global_id(0), y = get_global_id(1), l = get_local_id(0);\n" + body + "}"
	program, err := clc.CompileFor(clc.Input{Main: diag.NewFile("k.cl", []byte(source))}, pointers)
	if err != nil {
		t.Fatal(err, "\n", source)
	}
	kernel := program.Unit.Kernels()[0]
	facts, params := analysis.Of(kernel, analysis.Extras{}), kernel.Params
	shape.Args, shape.Sizes = map[*ir.Var]int64{params[2]: 30}, map[*ir.Var]int64{params[0]: bufferBytes, params[1]: bufferBytes}
	return symbolic.Launch{Facts: facts, Ranges: facts.Ranges(shape), Shape: shape, SizeOf: func(t analysis.Target) uint64 {
		if v, ok := t.(*ir.Var); ok {
			return uint64(v.Type.Size())
		}
		return bufferBytes
	}}
}

func targetOf(l symbolic.Launch, name string) analysis.Target {
	return l.Facts.Targets[slices.IndexFunc(l.Facts.Targets, func(t analysis.Target) bool {
		if buffer, ok := t.(analysis.Buffer); ok {
			t = buffer.Param
		}
		v, ok := t.(*ir.Var)
		return ok && v.Name == name
	})]
}

// expect proves each body as 4 groups of 8, and compares what a question says of the proof.
func expect(t *testing.T, helpers string, cases map[string]bool, question func(symbolic.Launch, symbolic.Proof) bool) {
	t.Helper()
	for body, want := range cases {
		l := launchOf(t, helpers, body, fourGroups)
		if got := question(l, symbolic.Prove(l)); got != want {
			t.Errorf("%s: the answer is %t", body, got)
		}
	}
}

func isRaceFree(name string) func(symbolic.Launch, symbolic.Proof) bool {
	return func(l symbolic.Launch, p symbolic.Proof) bool { return !p.MayRace(targetOf(l, name)) }
}

func isAlwaysSet(name string) func(symbolic.Launch, symbolic.Proof) bool {
	return func(l symbolic.Launch, p symbolic.Proof) bool { return !p.MayReadUnset(targetOf(l, name)) }
}

func TestLocalMemoryThatCannotRace(t *testing.T) {
	expect(t, "", map[string]bool{
		"for (int s = 4; s; s /= 2) { if (l < s) tile[l] += tile[l + s]; B; }":                                                 true,
		"for (int s = 4; s; s /= 2) { if (l <= s) tile[l] += tile[l + s]; B; }":                                                false,
		"for (int s = 4; s; s /= 2) { if (l < s) tile[l] += tile[l + s]; if (s > 2) B; }":                                      false,
		"for (int s = 1; s < 8; s *= 2) { int o = l ^ s; if (o > l && b[g]) tile[l] = tile[o] = 0; B; }":                       true,
		"for (int s = 1; s < 8; s *= 2) { int o = l ^ s; if (o > l || b[g] == 77) tile[l] = tile[o] = 0; B; }":                 false,
		"local int *p = tile, *q = p + 8; for (int i = 0; i < 3; i++) { q[l] = p[7 - l]; B; local int *r = p; p = q; q = r; }": true,
		"for (int i = 0; i < b[0]; i++) { tile[l] = i; B; a[g] = tile[7 - l]; B; }":                                            true,
		"for (int i = 0; i < b[0]; i++) { tile[l] = i; B; a[g] = tile[7 - l]; }":                                               false,
		"for (int i = 0; i < 100000; i++) { tile[i == 99999 ? 0 : l] = i; B; }":                                                false,
		"tile[get_group_id(0) == 3 ? l / 2 : l] = 0;":                                                                          false,
		"tile[2 * l + (b[g] & 1)] = 0;":                                        true,
		"tile[2 * l + b[g] % 3] = 0;":                                          false,
		"tile[l] = 0; barrier(CLK_GLOBAL_MEM_FENCE); a[g] = tile[0];":          false,
		"for (;;) { if (l == 0) break; tile[l] = 0; return; } a[g] = tile[1];": false,
		"if (l == 1 && tile[0]) return; if (l == 0) tile[0] = 1;":              false,
		"atomic_inc(tile + b[g]);":                                             true,
		"atomic_inc(tile + b[g]); a[g] = tile[l];":                             false,
		"vstore2((int2)(0), l, tile);":                                         true,
		"vstore2((int2)(0), 0, tile + l);":                                     false,
		"((local int2 *)tile)[l].x = tile[2 * (7 - l) + 1];":                   true,
		"((local int2 *)tile)[l].y = tile[2 * (7 - l) + 1];":                   false,
		"local int *in[1] = {tile}; in[0][0] = l;":                             false,
		"int i = 0; again: tile[l * (1 - i)] = l; B; if (!i++) goto again;":    false,
	}, isRaceFree("tile"))
}

// The barrier after the loop orders nothing for those who return.
func TestAReturnFromALongLoopFollowsItsEarlierRounds(t *testing.T) {
	const helpers = `void early(local int *p, int n) { for (int i = 0; i < 100000; i++) { if (i == n) return; *p = i; } B; }
		void late(local int *p, int n) { for (int i = 0; i < 100000; i++) { if (i == n) break; *p = i; } B; }`
	expect(t, helpers, map[string]bool{
		"late(tile + l, b[0]); a[g] = tile[7 - l];":  true,
		"early(tile + l, b[0]); a[g] = tile[7 - l];": false,
	}, isRaceFree("tile"))
}

// With 32 bits, the first work-item's pointer is just before the tile. With 64, its store is refused.
func TestNarrowPointersWrap(t *testing.T) {
	const body = "local int *p = tile + (l - 1u); p[1] = l; if (l == 1) tile[0] = l;"
	wide, narrow := types.PointerFormat{Size: 8}, types.PointerFormat{Size: 4, Wraps: true}
	for local, want := range map[types.PointerFormat]bool{wide: false, narrow: true} {
		formats := &types.PointerFormats{types.Private: wide, types.Local: local, types.Global: wide, types.Constant: wide, types.Generic: wide}
		l := launchFor(t, formats, "", body, fourGroups)
		if got := symbolic.Prove(l).MayRace(targetOf(l, "tile")); got != want {
			t.Errorf("with pointers of %d bytes the answer is %t", local.Size, got)
		}
	}
}

func TestBuffersThatCannotRace(t *testing.T) {
	expect(t, "constant int steps[3] = {0, 3, 4}; void set(global int *p) { p[0] = p[1] = 0; }", map[string]bool{
		"for (int i = g; i < 100; i += get_global_size(0)) a[i]++;":                                                            true,
		"for (int i = g; i < 100; i += 8) a[i]++;":                                                                             false,
		"for (int c = 0; c < 3; c++) a[3 * g + c] = 0;":                                                                        true,
		"for (int c = 0; c <= 3; c++) a[3 * g + c] = 0;":                                                                       false,
		"if (g < n) for (int c = 0; c < 4; c++) a[c * n + g] = 0;":                                                             true,
		"if (g <= n) for (int c = 0; c < 4; c++) a[c * n + g] = 0;":                                                            false,
		"a += get_group_id(0) * n; for (; l < n; l += 8) a[l] = 0;":                                                            true,
		"int end = min(16 * (int)get_group_id(0) + 16, 60); for (int i = 16 * get_group_id(0) + l; i < end; i += 8) a[i] = 0;": true,
		"int end = min(16 * (int)get_group_id(0) + 17, 60); for (int i = 16 * get_group_id(0) + l; i < end; i += 8) a[i] = 0;": false,
		"int2 at = (int2)(g, 1) * 2; a[at.x + at.y] = 0;":                                                                      true,
		"int2 at = (int2)(g, 1) * 2; at.yx = at; a[at.x] = 0;":                                                                 false,
		"for (int i = 0; i < 2; i++) a[4 * g + steps[i]] = 0;":                                                                 true,
		"for (int i = 0; i < 3; i++) a[4 * g + steps[i]] = 0;":                                                                 false,
		"for (int s = 4; s; s /= 2) { if (l < s) a[g] += a[g + s]; barrier(CLK_GLOBAL_MEM_FENCE); }":                           true,
		"for (int s = 4; s; s /= 2) { if (l < s) a[g] += a[g + s]; B; }":                                                       false,
		"for (int s = 8; s; s /= 2) { if (l < s) a[g] += a[g + s]; barrier(CLK_GLOBAL_MEM_FENCE); }":                           false,
		"set(a + 2 * g);":                                   true,
		"set(a + g);":                                       false,
		"vstore4(vload4(g, a), g, a);":                      true,
		"vstore4(vload4(0, a + g), g, a);":                  false,
		"if (l == 0) a[get_group_id(0)] = 0;":               true,
		"if (l == 0) a[get_group_id(0) / 3] = 0;":           false,
		"if (g % 2) a[g] = a[g - 1] + a[g + 1];":            true,
		"if (g % 2 || g == 24) a[g] = a[g - 1] + a[g + 1];": false,
		"int o = g ^ 16; if (o > g) a[g] = a[o] = 0;":       true,
		"int o = g ^ 16; if (o != g) a[g] = a[o] = 0;":      false,
		"a[g % 16 * 2 + g / 16] = 0;":                       true,
		"a[g % 16 + g / 16] = 0;":                           false,
		"a[g / n * n + g % n] = 0;":                         true,
		"a[g] = a[g + 32];":                                 true,
		"a[g] = a[g + 31];":                                 false,
		"a[(uchar)(g * 16) / 2] = 0;":                       false,
		"a[b[g]] = 0;":                                      false,
		"atomic_inc(a + b[g]);":                             true,
		"atomic_inc(a + b[g]); b[g] = *a;":                  false,
		"a[l] = 0; barrier(CLK_GLOBAL_MEM_FENCE);":          false,
	}, isRaceFree("a"))
}

func TestLocalMemoryThatIsSetFirst(t *testing.T) {
	expect(t, "", map[string]bool{
		"for (int i = l; i < 16; i += 8) tile[i] = 0; B; a[g] = tile[b[g]];":             true,
		"for (int i = l; i < 15; i += 8) tile[i] = 0; B; a[g] = tile[b[g]];":             false,
		"if (g < n) tile[l] = 1; else tile[l] = 0; B; a[g] = tile[7 - l];":               true,
		"if (g < n) tile[l] = 1; B; a[g] = tile[7 - l];":                                 false,
		"if (b[g] != 77) tile[l] = 1; a[g] = tile[l];":                                   false,
		"if (l == 0) tile[3] = 1; B; a[g] = tile[3];":                                    true,
		"for (int i = 0; i < b[0]; i++) tile[l] = 1; a[g] = tile[l];":                    false,
		"atomic_inc(tile + l); B; a[g] = tile[l];":                                       false,
		"((local int4 *)tile)[l % 4].xw = 0; B; a[g] = tile[1];":                         false,
		"local int (*rows)[4] = (local int (*)[4])tile; rows[0][l] = 0; a[g] = tile[l];": false,
	}, isAlwaysSet("tile"))
}

func TestPrivateArraysThatAreSetFirst(t *testing.T) {
	expect(t, "void clear(int *p) { for (int i = 0; i < 4; i++) *p++ = 0; }", map[string]bool{
		"int s[4]; clear(s); a[g] = s[b[g]];":                                          true,
		"int s[5]; clear(s); a[g] = s[b[g]];":                                          false,
		"int s[4]; if (g != 31) clear(s); a[g] = s[0];":                                false,
		"int s[4]; s[0] = 1; for (int i = 1; i < 4; i++) s[i] = s[i - 1];":             true,
		"int s[4]; s[0] = 1; for (int i = 1; i < 4; i++) s[i] = s[i + i / 3 - 1];":     false,
		"for (int i = 0; i < 2; i++) { int s[4]; if (!i) clear(s); a[g] = s[0]; }":     false,
		"int s[4]; for (int i = 0; i < 4; i++) { if (b[i]) break; s[i] = 0; } s[3]++;": false,
	}, isAlwaysSet("s"))
}

func TestAccessesThatStayInside(t *testing.T) {
	expect(t, "", map[string]bool{
		"int i; i = 4 * g; i += 3; a[i] = 0;":                              true,
		"int i; i = 4 * g; i += 4; a[i] = 0;":                              false,
		"int i = b[g]; if (i >= 0 && i < 128) a[i] = 0;":                   true,
		"int i = b[g]; if (i < 128) a[i] = 0;":                             false,
		"a += g; for (int i = 0; i < 97; i++, b++) a[i] = 0;":              true,
		"for (int i = 0; i < 129; i++) { *a = 0; a++; }":                   false,
		"for (uchar i = 1; i <= 255; i++) a[(i + 1) / 2 - 1] = 0;":         false,
		"int i = 200; while (i > 100) i -= b[0] & 1; a[i] = 0;":            false, // fuel may end the loop
		"int i = 127; a[i] = i++;":                                         false,
		"global int *p = ((global struct { int s[2]; } *)a)->s; p[2] = 0;": false,
	}, func(l symbolic.Launch, p symbolic.Proof) bool {
		return !slices.ContainsFunc(l.Facts.Accesses, func(a analysis.Access) bool { return a.Writes && !p.Inside(a.Node) })
	})
}

func TestLongLoopsStillSpendFuel(t *testing.T) {
	expect(t, "", map[string]bool{
		"for (int i = 0; i < 16; i++) { tile[i] = 0; for (int j = 0; j < 1000; j++) a[g]++; }":    true,
		"for (int i = 0; i < 16; i++) { tile[i] = 0; for (int j = 0; j < 1000000; j++) a[g]++; }": false,
		"for (int s = 8; s >= 0; s /= 2) tile[s] = 0;":                                            false,
	}, func(l symbolic.Launch, p symbolic.Proof) bool {
		return ir.Has(l.Facts.Kernel.Body, p.MustFinish)
	})
}

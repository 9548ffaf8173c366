package symbolic_test

import (
	"flag"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/analysis/symbolic"
)

var (
	randomKernels = flag.Uint64("kernels", 1000, "how many random kernels to prove and run")
	firstSeed     = flag.Uint64("first", 0, "the first seed")
)

// An author writes random statements, which are often nearly right.
type author struct{ *rand.Rand }

// pick returns one of some forms, with its placeholders filled: E is an expression, I an index, C a condition and S a statement.
// See flow for F, L and T.
func (a author) pick(depth int, forms ...string) string {
	var text strings.Builder
	form := forms[a.IntN(len(forms))]
	for _, letter := range form {
		fill := map[rune]func(int) string{
			'E': a.expr, 'I': a.index, 'C': a.cond, 'S': a.stmt, 'J': a.inLoop, 'M': a.element, 'N': a.number,
			'F': a.flow, 'L': a.flowInLoop, 'T': a.plainTest,
		}[letter]
		if fill == nil {
			text.WriteRune(letter)
		} else {
			text.WriteString(fill(a.IntN(depth + 1)))
		}
	}
	return text.String()
}

func (a author) number(int) string {
	return a.pick(0, "0", "1", "1", "2", "2", "3", "4", "7", "8", "8", "16", "n", "32", "-1", "5u", "6l", "-4", "33", "0x80000000", "(1l << 39)")
}

func (a author) expr(depth int) string {
	if depth == 0 {
		return a.pick(0, "g", "g", "l", "l", "l", "y", "i", "j", "u", "v", "w", "N", "N", "(int)get_group_id(0)", "get_global_id(0)", "b[0]", "c.x", "c.y",
			"s", "z", "get_global_id(2)", "(int)get_local_id(1)")
	}
	return a.pick(depth-1, "(E + E)", "(E - E)", "(E * N)", "(E * E)", "(E / N)", "(E % N)", "(E & N)", "(E ^ N)", "(E | N)", "(E << 1)", "(E >> N)",
		"(E & ~3)", "(E / E)", "(E & E)", "(E ^ E)", "(-(E))", "(~E)", "(uchar)E", "(uint)E", "(long)E", "(bool)E", "(C)", "(C ? E : E)",
		"min((int)E, (int)E)", "max((uint)E, (uint)E)", "M", "f(E)", "table[E]", "table[l % 4]", "min(g + 4, n)", "(E + 2147483640)",
		"(E % E)", "(E << E)", "(E >> E)", "(E | E)", "(char)E", "(short)E", "(int)E", "(ulong)E", "clamp((int)E, 0, 7)", "mad24(l, (int)N, (int)E)", "min((long)E, (long)E)")
}

func (a author) index(depth int) string {
	return a.pick(depth, "l", "l", "l", "g", "g", "g + N", "l + N", "N * l + N", "N * g + N", "l ^ N", "g ^ N", "N - l", "i", "j", "l + i", "l + 8 * i", "g + 32 * i",
		"2 * g + i", "y * N + g", "y * 32 + g", "g % N * N + g / N", "g + g / N * N", "u", "N", "E", "E & 7", "get_group_id(0)")
}

func (a author) element(depth int) string {
	return a.pick(depth, "tile[I]", "tile[I]", "tile[I]", "p[I]", "*p", "a[I]", "a[I]", "q[I]", "own[I]", "own[i]", "((local uchar *)tile)[I]",
		"((global pair *)a)[I].second", "((local pair *)tile)[I].first", "((local int2 *)tile)[I].y", "(C ? a : q)[I]", "*(p - (I))")
}

func (a author) cond(depth int) string {
	if depth > 1 {
		return a.pick(depth-1, "C && C", "(C || C)", "!(C)")
	}
	return a.pick(depth, "l < N", "g < N", "g >= N", "l == N", "g != N", "i < N", "u > N", "b[l]", "b[0]", "E < E", "E <= E", "E == E", "E != E", "E", "(g + y) % 2")
}

func (a author) stmt(depth int) string {
	if depth == 0 {
		return a.pick(1, "M = E;", "M = 0;", "M = 0;", "M += 1;", "b[g] = M;", "v = M;", "B;", "B;", "G;", "B; G;", "a[g] = 0;", "v = a[g ^ 1];", "u = E;", "v = E;", "w += E;", "u *= 2;", "u++;", "v -= 2;", "p += N;", "c += (int2)((int)E, (int)E);", "c.y = E;", "c.x++;", "c = c.yx * 2;", "c.yx /= (int)E;",
			"p = tile + E;", "q += E;", "h(p, E);", "if (C) return;", "tile[l] = tile[l + 8] = 0;", "for (int k = 0; k < 4; k++) own[k] = 0;",
			"s += E;", "s = E;", "z = E;", "z *= E;", "v >>= N;", "u %= N;", "atomic_inc(tile + (I));", "v = atomic_inc(a + (I));", "vstore2(c, I, p);", "vstore2(c, I, q);", "c = vload2(I, tile);")
	}
	return a.pick(depth-1, "{ S S }", "{ S S S }", "{ S B; S }", "if (C) { S }", "if (C) { S } else { S }",
		"for (i = 0; i < N; i++) { J J }", "for (int i = E; i < E; i += N) { J }", "for (int j = N; j > 0; j >>= 1) { J J }", "for (i = l; i <= N; i += 8) { J }",
		"for (int i = 0; i < 5000; i++) { J J }", "for (i = 0; i < N; i++, q += N) { J }", "for (uint j = N; j >= N; j--) { J }", "while (C) { J J }", "do { J } while (C);", "for (;;) { J if (C) break; }",
		"for (s = E; s < E; s += N) { J }", "for (z = N; z <= E && C; z++) { J J }", "for (i = N; i > E; i -= 3, p--) { J }", "while (v < N) { J v += 2; J }",
		"while (u++ < N) { J }", "switch (E) { case 0: S case 1: S break; default: S }", "switch (E) { case 2: S break; case 1: S }", "{ int own[4]; if (n < 0) own[0] = l; S S }")
}

func (a author) inLoop(depth int) string {
	return a.pick(depth, "S", "S", "S", "S", "S B;", "if (C) { S break; }", "if (C) { S continue; }", "if (i == N) return;", "if (C) { S return; }")
}

// flow writes a statement whose accesses are plain, so that only the order of jumps and barriers decides what is proved.
func (a author) flow(depth int) string {
	if depth == 0 {
		return a.pick(0, "tile[l] = 0;", "tile[l] = 0;", "tile[l] = 0;", "v = tile[l ^ 1];", "v = tile[l];", "a[g] = 0;", "v = a[g ^ 1];", "own[0] = 0;", "v = own[0];",
			"B;", "B;", "B; G;", "if (T) return;", "v = T && tile[l ^ 1];", "v = T ? tile[l] = 0 : 0;")
	}
	return a.pick(depth-1, "{ F F }", "{ F F F }", "if (T) { F }", "if (T) { F } else { F }", "switch (T) { case 0: F case 1: F break; default: F }",
		"for (int i = 0; i < 3; i++) { L L }", "for (int i = 0; i < 50000; i++) { L L }", "for (int i = 0; i < 50000; i++) { L L L }",
		"for (int i = 1; i < 9; i *= 2) { L L }", "for (int i = 0;; i++) { L L }", "{ int i = 0; do { L L } while (++i < 4); }")
}

func (a author) flowInLoop(depth int) string {
	return a.pick(depth, "F", "F", "F", "if (T) break;", "if (T) continue;", "if (T) return;", "if (T) { F break; }")
}

func (a author) plainTest(int) string {
	return a.pick(0, "i == 0", "i == 2", "i == 2", "i % 2", "i > 1", "l < 4", "l == i", "l % 2", "get_group_id(0) == 1", "b[0]")
}

const (
	randomHelpers = `#define G barrier(CLK_GLOBAL_MEM_FENCE)
		typedef struct { int first, second; } pair;
		constant int table[4] = {3, -1, 0, 9};
		int f(int x) { if (x < 2) return 1; for (int k = 0; k < 3; k++) if (k == x) return k; return x - 1; }
		void h(local int *to, int at) { if (at >= 0 && at < 8) to[at] = 0; }
		void part(local int *tile, global int *a, global int *b, int n, int g, int y, int l)`
	randomVariables = `int i = 0, j = 1, v = l, own[4]; int2 c = (int2)(l, g); uint u = 1; uchar w = 250; char s = 120; ulong z = g;
		local int *p = tile; global int *q = a;
		if (n < 0) a[0] = b[0] = own[0] = l; // so that all memory is taken to differ between work-items, as its random data does
`
)

// kernel returns the body of a helper, and that of a kernel which may call it.
func (a author) kernel() (part, body string) {
	const call = "part(tile, a, b, n, g, y, l);"
	if a.IntN(2) == 0 {
		return "{" + randomVariables + a.flow(2) + a.pick(0, "", "B; G;", "B; G;") + "}", randomVariables + a.flow(1) + "B;" + call + a.flow(a.IntN(3))
	}
	part = "{" + randomVariables + a.stmt(1+a.IntN(2)) + a.pick(0, "", "B;", "B; G;") + "}"
	body = randomVariables + a.pick(0, "", "tile[l] = 0; B;", "tile[l] = tile[l + 8] = 0; B;") + "\n"
	if a.IntN(3) == 0 {
		return part, body + a.pick(1, call, call+"S"+call, "if (C) "+call, "for (i = 0; i < N; i++) part(p, a + i, b, i, g, y, l);") + "\n" + a.stmt(0)
	}
	return part, body + a.stmt(a.IntN(4)) + "\n" + a.stmt(a.IntN(3)) + "\n" + a.stmt(0)
}

var randomShapes = []analysis.Shape{
	fourGroups,
	fourGroups,
	{Local: [3]uint64{4, 2, 1}, Groups: [3]uint64{3, 2, 1}},
	{Local: [3]uint64{2, 1, 1}, Groups: [3]uint64{8, 1, 1}},
	{Local: [3]uint64{8, 1, 1}, Groups: [3]uint64{1, 1, 1}},
	{Local: [3]uint64{1, 1, 1}, Groups: [3]uint64{12, 1, 1}},
	{Local: [3]uint64{3, 1, 2}, Groups: [3]uint64{2, 1, 2}},
	{Local: [3]uint64{6, 1, 1}, Groups: [3]uint64{4, 1, 1}, Offset: [3]uint64{13, 1, 0}},
}

// A proof that missed a case would drop a check, so each is held against runs with random data.
func TestProofsHoldInEveryRun(t *testing.T) {
	safe := 0
	for seed := *firstSeed; seed < *firstSeed+*randomKernels; seed++ {
		a := author{rand.New(rand.NewPCG(seed, 0))}
		part, body := a.kernel()
		shape := randomShapes[a.IntN(len(randomShapes))]
		l := launchOf(t, randomHelpers+part, body, shape)
		proof := symbolic.Prove(l)
		if len(proof.Values) == 0 {
			continue
		}
		if !proof.MayRace(targetOf(l, "tile")) && !proof.MayRace(targetOf(l, "a")) {
			safe++
		}
		for data := range uint64(3) {
			if wrong := refute(l, proof, data); wrong != nil {
				t.Errorf("kernel %d, in %v groups of %v: %s\n%s\n%s", seed, shape.Groups, shape.Local, wrong[0], part, body)
				break
			}
		}
	}
	if uint64(safe) < *randomKernels/5 {
		t.Errorf("only %d kernels were proved free of races", safe)
	}
}

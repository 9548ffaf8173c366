package kernelgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

type generator struct {
	*rand.Rand
	lines  []string
	locals []string // declarations for the top of the kernel
	indent int
	names  int

	pure, mutators, exchangers []string // the helpers so far, by what they may do
}

// scope is what code may use and do at one point. A block works on a copy.
type scope struct {
	uints, floats, vectors, records, arrays []string // lvalues, all initialised
	counters                                []string // may only be read
	agreed                                  []string // the same in the whole group

	depth    int
	writes   bool // to the output
	together bool // the whole group is here, so a barrier may be
	exits    []exit
}

// exit is a jump out of the current statement.
type exit struct {
	text     string
	together bool // it skips barriers, so the whole group must take it or not
}

// with appends without touching the lists of enclosing scopes.
func with[T any](list []T, items ...T) []T { return slices.Concat(list, items) }

func choose[T any](g *generator, list ...T) T { return list[g.IntN(len(list))] }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) emit(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if strings.HasPrefix(text, "}") {
		g.indent--
	}
	g.lines = append(g.lines, strings.Repeat("    ", g.indent)+text)
	if strings.HasSuffix(text, "{") {
		g.indent++
	}
}

const (
	sharedParams = "global const uint *in, global const float *real, uint n"
	sharedArgs   = "in, real, n"
)

func (g *generator) program() {
	g.header()
	for range g.IntN(4) {
		choose(g, g.pureHelper, g.mutator, g.exchanger)()
	}
	g.kernel(func(s scope) {
		g.declareFloat(&s)
		g.declareVector(&s)
		g.statements(&s, 2+g.IntN(4))
		choose(g, g.exchange, g.shape)(&s)
		g.statements(&s, 1+g.IntN(3))
		g.publish(s)
		s.together, s.exits = false, []exit{{"return", false}}
		g.statements(&s, 1+g.IntN(3))
		g.publish(s)
	})
}

// smallProgram has one shape, which may be in a branch or a loop, beside a few flat statements.
func (g *generator) smallProgram() {
	g.header()
	g.kernel(func(s scope) {
		s.depth = maxDepth
		g.statements(&s, g.IntN(2))
		opener := choose(g, "", "", "", "if (n != get_group_id(0)) {", "for (uint turn = 0; turn < 2u + n % 2u; turn++) {")
		if opener == "" {
			g.shape(&s)
		} else {
			block := s
			g.emit("%s", opener)
			g.shape(&block)
			g.publish(block)
			g.emit("}")
		}
		s.depth = maxDepth - 1
		s.together, s.exits = false, []exit{{"return", false}}
		g.statements(&s, g.IntN(2))
		g.publish(s)
	})
}

func (g *generator) header() {
	g.emit("typedef struct { uchar tag; uint count; uint4 lanes; uint list[4]; } Record;")
	g.emit("typedef struct { uint first, second, third; } Triple;")
	g.emit("constant uint table[4] = {%d, %d, %d, %d};", g.IntN(9), g.IntN(99), g.IntN(999), g.IntN(9999))
	g.emit("#define MIX(a, b) ((a) * 31u + (b))")
}

func (g *generator) kernel(body func(scope)) {
	g.emit("kernel void k(global const uint *in, global const float *real, global uint *out, uint n) {")
	g.emit("local uint tile[%d];", GroupSize)
	top := len(g.lines)
	g.emit("global uint *mine = out + get_global_id(0) * %d;", slots)
	body(g.enter(scope{writes: true, together: true, exits: []exit{{"return", true}}}))
	g.emit("}")
	g.lines = slices.Insert(g.lines, top, g.locals...)
}

// enter starts a function's body.
func (g *generator) enter(s scope) scope {
	g.emit("const uint lid = get_local_id(0), gid = get_global_id(0);")
	s.counters = with(s.counters, "lid", "gid")
	s.agreed = []string{"n", "(uint)get_group_id(0)", "in[get_group_id(0)]", fmt.Sprintf("(gid / %du)", GroupSize), "(gid - lid + n)"}
	g.declareUint(&s)
	return s
}

func (g *generator) pureHelper() {
	name := g.name("pure")
	g.emit("uint %s(%s, uint a) {", name, sharedParams)
	g.helperBody(scope{uints: []string{"a"}, exits: []exit{{"return a", false}}})
	g.pure = append(g.pure, name)
}

func (g *generator) mutator() {
	name := g.name("mutate")
	g.emit("uint %s(%s, uint *p, Record *r) {", name, sharedParams)
	g.helperBody(scope{uints: []string{"(*p)"}, records: []string{"(*r)"}, exits: []exit{{"return r->count", false}}})
	g.mutators = append(g.mutators, name)
}

func (g *generator) exchanger() {
	name := g.name("share")
	g.emit("uint %s(%s, local uint *tile, uint a) {", name, sharedParams)
	g.helperBody(scope{uints: []string{"a"}, together: true, exits: []exit{{"return a", true}}})
	g.exchangers = append(g.exchangers, name)
}

func (g *generator) helperBody(s scope) {
	s.depth = 1
	s = g.enter(s)
	g.statements(&s, 1+g.IntN(3))
	if s.together {
		g.exchange(&s)
	}
	g.emit("return %s;", g.uint(s, 2))
	g.emit("}")
}

// publish folds every variable into the output, so that a wrong value anywhere shows.
func (g *generator) publish(s scope) {
	values := slices.Clone(s.uints)
	for _, f := range s.floats {
		values = append(values, "as_uint("+f+")")
	}
	for _, v := range s.vectors {
		values = append(values, fmt.Sprintf("%s.x ^ %[1]s.y * 3u ^ %[1]s.z * 5u ^ %[1]s.w * 7u", v))
	}
	for _, r := range s.records {
		values = append(values, fmt.Sprintf("%s.tag + %[1]s.count + %[1]s.lanes.y + %[1]s.list[lid %% 4u]", r))
	}
	for _, a := range s.arrays {
		values = append(values, a+"[gid % 4u]")
	}
	for i, value := range values {
		g.emit("mine[%d] = MIX(mine[%[1]d], %s);", i%slots, value)
	}
}

package kernelgen

import (
	"fmt"
	"slices"
)

const maxDepth = 3

func (g *generator) statements(s *scope, count int) {
	for range count {
		kinds := []func(*scope){
			g.declareUint, g.declareFloat, g.declareVector, g.declareRecord, g.declareArray, g.declarePointer,
			g.assign, g.assign, g.assignOther, g.access, g.sideEffects, g.call, g.jump,
		}
		if s.depth < maxDepth {
			kinds = append(kinds, g.branch, g.branch, g.loop, g.loop, g.selection, g.skip)
		}
		if s.together {
			kinds = append(kinds, g.exchange, g.exchange)
		}
		if s.together && s.writes {
			kinds = append(kinds, g.shape, g.shape)
		}
		choose(g, kinds...)(s)
	}
}

func (g *generator) declare(typeName, name, value string) {
	g.emit("%s %s = %s;", typeName, name, value)
}

func (g *generator) declareUint(s *scope) {
	name := g.name("u")
	g.declare("uint", name, g.uint(*s, 2))
	s.uints = with(s.uints, name)
}

func (g *generator) declareFloat(s *scope) {
	name := g.name("f")
	g.declare("float", name, g.float(*s))
	s.floats = with(s.floats, name)
}

func (g *generator) declareVector(s *scope) {
	name := g.name("v")
	g.declare("uint4", name, g.vector(*s, 1))
	s.vectors = with(s.vectors, name)
}

func (g *generator) declareRecord(s *scope) {
	name := g.name("r")
	value := fmt.Sprintf("{.tag = %d, %s, %s, {%s, %s}}", g.IntN(256), g.leaf(*s), g.vector(*s, 0), g.leaf(*s), g.leaf(*s))
	if len(s.records) > 0 && g.IntN(2) == 0 {
		value = choose(g, s.records...)
	}
	g.declare("Record", name, value)
	s.records = with(s.records, name)
}

func (g *generator) declareArray(s *scope) {
	name := g.name("a")
	g.declare("uint", name+"[4]", fmt.Sprintf("{%s, %s, %s}", g.leaf(*s), g.leaf(*s), g.leaf(*s)))
	s.arrays = with(s.arrays, name)
}

// declarePointer makes a pointer whose object depends on the work-item.
func (g *generator) declarePointer(s *scope) {
	name := g.name("p")
	target := func() string {
		if len(s.arrays) > 0 && g.IntN(2) == 0 {
			return fmt.Sprintf("%s + 4 - (1u + %s %% 4u)", choose(g, s.arrays...), g.leaf(*s))
		}
		return "&" + choose(g, s.uints...)
	}
	g.emit("uint *%s = %s ? %s : %s;", name, g.condition(*s, 0), target(), target())
	s.uints = with(s.uints, choose(g, "(*"+name+")", name+"[0]"))
}

func (g *generator) assign(s *scope) {
	g.emit("%s;", operation(g.place(*s), choose(g, "=", "+=", "-=", "*=", "^=", "|=", ">>="), g.uint(*s, 3)))
}

func (g *generator) assignOther(s *scope) {
	switch pick := g.IntN(4); {
	case pick <= 1 && len(s.floats) > 0:
		g.emit("%s %s %s;", choose(g, s.floats...), choose(g, "=", "+=", "-="), g.float(*s))
	case pick == 2 && len(s.vectors) > 0:
		lanes := choose(g, "", ".wzyx", ".xz", ".hi", ".s310")
		g.emit("%s%s %s (%s)%[2]s;", choose(g, s.vectors...), lanes, choose(g, "=", "+=", "^="), g.vector(*s, 2))
	case len(s.records) > 0:
		g.emit("%s = %s;", choose(g, s.records...), choose(g, s.records...))
	default:
		g.emit("%s%s;", g.place(*s), choose(g, "++", "--"))
	}
}

// access emits an indexed load or store whose index depends on the work-item.
func (g *generator) access(s *scope) {
	target, index := choose(g, s.uints...), choose(g, "gid", "lid", "(gid + "+g.leaf(*s)+")")
	switch pick := g.IntN(4); {
	case pick == 0 && len(s.arrays) > 0:
		g.emit("%s[%s %% 4u] += %s;", choose(g, s.arrays...), index, target)
	case pick == 1 && s.writes:
		g.emit("vstore4(%s, 1, mine);", g.vector(*s, 1))
	case pick == 2 && s.writes:
		g.emit("atomic_add(&mine[%s %% %du], %s);", index, slots, target)
	default:
		g.emit("%s += in[%s %% %du];", target, index, inputs)
	}
}

// sideEffects emits operands that must be evaluated exactly once, or not at all.
func (g *generator) sideEffects(s *scope) {
	name, target := g.name("t"), choose(g, s.uints...)
	g.emit("uint %s = %s;", name, g.leaf(*s))
	switch pick := g.IntN(4); {
	case pick == 0 && len(s.arrays) > 0:
		g.emit("%s[%s++ %% 4u] += 3u;", choose(g, s.arrays...), name)
	case pick == 1:
		g.emit("%s ^= %s && ++%s %% 2u || (%[3]s += 5u) > 9u;", target, g.condition(*s, 0), name)
	case pick == 2:
		g.emit("%s += (%s *= 3u, in[%[2]s-- %% %du]);", target, name, inputs)
	default:
		g.emit("%s = %s = %s;", target, name, g.uint(*s, 1))
	}
	s.uints = with(s.uints, name)
}

func (g *generator) call(s *scope) {
	name := g.name("c")
	switch {
	case s.together && len(g.exchangers) > 0:
		g.emit("uint %s = %s(%s, tile, %s);", name, choose(g, g.exchangers...), sharedArgs, g.uint(*s, 1))
	case len(g.mutators) > 0:
		g.declareRecord(s)
		g.emit("uint %s = %s(%s, &%s, &%s);", name, choose(g, g.mutators...), sharedArgs, choose(g, s.uints...), choose(g, s.records...))
	default:
		g.emit("uint %s; %[1]s = %s;", name, g.uint(*s, 2))
	}
	s.uints = with(s.uints, name)
}

// exchange passes values between the work-items of a group, and leaves them one that they agree on.
func (g *generator) exchange(s *scope) {
	name := g.name("same")
	g.emit("tile[lid] = %s + gid;", g.uint(*s, 1))
	g.barrier()
	g.emit("%s += tile[(lid + %du) %% %du];", g.place(*s), 1+g.IntN(GroupSize-1), GroupSize)
	g.emit("const uint %s = tile[%d];", name, g.IntN(GroupSize))
	g.barrier()
	s.agreed = with(s.agreed, name)
}

// inner returns the scope of a nested block. The group may go on together if all its work-items will agree.
func (g *generator) inner(s *scope) scope {
	block := *s
	block.depth++
	block.together = s.together && g.IntN(2) == 0
	return block
}

// selector returns a uint that decides whether a block runs.
func (g *generator) selector(block scope) string {
	if block.together {
		return g.agreed(block)
	}
	return g.uint(block, 1)
}

func (g *generator) test(block scope) string {
	if block.together {
		return g.agreed(block) + " % 3u != 0u"
	}
	return g.condition(block, 1)
}

func (g *generator) body(block scope) {
	g.statements(&block, 1+g.IntN(3))
	g.emit("%s += %s;", block.uints[0], block.uints[len(block.uints)-1])
}

func (g *generator) branch(s *scope) {
	block := g.inner(s)
	g.emit("if (%s) {", g.test(block))
	g.body(block)
	if g.IntN(2) == 0 {
		g.emit("} else {")
		g.body(block)
	}
	g.emit("}")
}

// leaving returns exits with some added, which hide those of an outer loop or switch.
func leaving(block scope, texts ...string) []exit {
	exits := slices.DeleteFunc(slices.Clone(block.exits), func(e exit) bool { return slices.Contains(texts, e.text) })
	for _, text := range texts {
		exits = append(exits, exit{text, block.together})
	}
	return exits
}

func (g *generator) loop(s *scope) {
	block, i := g.inner(s), g.name("i")
	g.emit("const uint %s_end = 1u + %s %% 3u;", i, g.selector(block))
	block.counters = with(block.counters, i)
	if block.together {
		block.agreed = with(block.agreed, i)
	}
	closer, exits := "}", leaving(block, "break", "continue")
	switch g.IntN(5) {
	case 0:
		g.emit("uint %s = 0;", i)
		g.emit("while (%s++ < %[1]s_end) {", i)
	case 1:
		g.emit("uint %s = 0;", i)
		g.emit("do {")
		closer = fmt.Sprintf("} while (++%s < %[1]s_end);", i)
	case 2:
		g.emit("uint %s = 0;", i)
		g.emit("%s_again: {", i)
		closer, exits = fmt.Sprintf("} if (++%s < %[1]s_end) goto %[1]s_again;", i), block.exits
	default:
		g.emit("for (uint %s = 0; %[1]s < %[1]s_end; %[1]s++) {", i)
	}
	block.exits = exits
	g.body(block)
	g.emit("%s", closer)
}

func (g *generator) selection(s *scope) {
	block := g.inner(s)
	g.emit("switch (%s %% 4u) {", g.selector(block))
	block.exits = leaving(block, "break")
	labels := []string{"case 0:", "case 1: case 2:", "default:"}
	for _, at := range g.Perm(len(labels))[g.IntN(2):] {
		g.emit("%s {", labels[at])
		g.body(block)
		g.emit("}%s", choose(g, " break;", " break;", ""))
	}
	g.emit("}")
}

// skip emits a block that a goto can pass over or leave.
func (g *generator) skip(s *scope) {
	block, label := g.inner(s), g.name("past")
	g.emit("if (!(%s)) goto %s;", g.test(block), label)
	block.exits = leaving(block, "goto "+label)
	g.emit("{")
	g.body(block)
	g.emit("}")
	g.emit("%s: ;", label)
}

func (g *generator) jump(s *scope) {
	switch e := choose(g, s.exits...); {
	case !e.together:
		g.emit("if (%s) %s;", g.condition(*s, 1), e.text)
	case s.together:
		g.emit("if (%s %% 4u == 0u) %s;", g.agreed(*s), e.text)
	default:
		g.assign(s)
	}
}

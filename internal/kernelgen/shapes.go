package kernelgen

import "fmt"

// A shape is a pattern that drivers have miscompiled or checks have misjudged. It stands in the
// kernel itself, where the whole group is, and ends with a barrier so that a loop may repeat it.

func (g *generator) shape(s *scope) {
	choose(g, g.counter, g.guardedExchange, g.groupBranch, g.vectorStores, g.structStores,
		g.localAtomics, g.globalAtomics, g.aggregate)(s)
}

func (g *generator) barrier() { g.emit("barrier(CLK_LOCAL_MEM_FENCE);") }

// localArray declares an array at the top of the kernel, and returns its name.
func (g *generator) localArray(element, prefix string, length int) string {
	name := g.name(prefix)
	g.locals = append(g.locals, fmt.Sprintf("    local %s %s[%d];", element, name, length))
	return name
}

// counter counts up to the local id in a loop, and uses the count after a barrier.
func (g *generator) counter(s *scope) {
	count, bound := g.name("count"), choose(g, "lid", "get_local_id(0)")
	g.emit("uint %s = 0;", count)
	switch g.IntN(3) {
	case 0:
		g.emit("while (%s < %s) %[1]s++;", count, bound)
	case 1:
		g.emit("for (uint step = 0; step < %s; step++) %s++;", bound, count)
	default:
		g.emit("for (uint bits = 1u << %s; bits > 1u; bits >>= 1) %s++;", bound, count)
	}
	g.barrier()
	if g.IntN(2) == 0 {
		g.emit("%s += in[%s + %du];", g.place(*s), count, choose(g, 0, inputs-GroupSize))
	} else {
		g.emit("tile[%s] = %s + gid;", count, g.leaf(*s))
		g.barrier()
		g.emit("%s += tile[%du - %s];", g.place(*s), GroupSize-1, count)
	}
	g.barrier()
	s.counters = with(s.counters, count)
}

// guardedExchange has branches on the local id on both sides of a barrier, and may have a return that nobody takes.
func (g *generator) guardedExchange(s *scope) {
	writers := 1 + g.IntN(GroupSize)
	part := g.localArray("uint", "part", writers)
	if g.IntN(2) == 0 {
		g.emit("if (lid > %du + in[gid] %% 2u) return;", GroupSize-1)
	}
	g.emit("if (lid < %du) %s[lid] = %s + gid;", writers, part, g.leaf(*s))
	g.barrier()
	g.emit("if (lid >= %du) %s += %s[lid %% %du];", g.IntN(GroupSize), g.place(*s), part, writers)
	g.barrier()
}

// groupBranch has barriers in one arm of a branch on the group, and loops on the local id in both.
func (g *generator) groupBranch(s *scope) {
	length := 2 + g.IntN(2*GroupSize)
	strip := g.localArray("uint", "strip", length)
	each := fmt.Sprintf("for (uint at = lid; at < %du; at += %du)", length, GroupSize)
	g.emit("if (get_group_id(0) %s) {", choose(g, "> 0", "< 2", "== n % 3u"))
	g.emit("%s %s[at] = at + %s;", each, strip, g.leaf(*s))
	g.barrier()
	g.emit("%s mine[at %% %du] += %s[%du - at];", each, slots, strip, length-1)
	g.barrier()
	g.emit("} else if (%s %% 4u != 0u) {", g.agreed(*s))
	g.emit("%s mine[at %% %du] = at;", each, slots)
	g.emit("}")
}

// vectorStores overlap: a work-item's own with any values, and its neighbours' with equal ones.
func (g *generator) vectorStores(s *scope) {
	stride := choose(g, 1, 2, 4, 4)
	length := stride*(GroupSize-1) + 4
	wide := g.localArray("uint", "wide", length)
	if stride == 4 {
		g.emit("vstore4(%s + gid, 0, %s + lid * 4u);", g.vector(*s, 0), wide)
		g.emit("vstore2((uint2)(%s, lid), 0, %s + lid * 4u + %du);", g.leaf(*s), wide, g.IntN(3))
	} else {
		g.emit("vstore4((uint4)(0, 1, 2, 3) + (n + %du * lid), 0, %s + lid * %[1]du);", stride, wide)
	}
	g.barrier()
	g.emit("%s += vload2(0, %s + (lid + %du) %% %du).y;", g.place(*s), wide, g.IntN(length), length-1)
	g.barrier()
	if g.IntN(2) == 0 {
		g.emit("vstore4((uint4)(1, 2, 3, %s), 0, out + gid * %du + %du);", g.leaf(*s), slots, g.IntN(slots-3))
	}
}

// structStores lays structs over an array of words, and then stores over a part of each.
func (g *generator) structStores(s *scope) {
	words, triple := g.localArray("uint", "words", 3*GroupSize), g.name("triple")
	g.emit("Triple %s = {%s, %s, gid};", triple, g.leaf(*s), g.leaf(*s))
	g.emit("*(local Triple *)(%s + lid * 3u) = %s;", words, triple)
	g.emit("%s[lid * 3u + %du] = %s;", words, g.IntN(3), g.leaf(*s))
	g.barrier()
	g.emit("%s = ((local Triple *)%s)[(lid + %du) %% %du];", triple, words, g.IntN(GroupSize), GroupSize)
	g.barrier()
	s.uints = with(s.uints, triple+choose(g, ".first", ".second", ".third"))
}

// commutingAtomic names an atomic whose final result does not depend on the order of work-items.
func (g *generator) commutingAtomic() string {
	return choose(g, "atomic_add", "atomic_sub", "atomic_xor", "atomic_or", "atomic_max")
}

// localAtomics clears bins, updates them with atomics and reads them plainly.
func (g *generator) localAtomics(s *scope) {
	length := 1 + g.IntN(4)
	bins := g.localArray("uint", "bins", length)
	g.emit("if (lid < %du) "+choose(g, "%s[lid] = n;", "%s[lid] = 0, atomic_xchg(&%[2]s[lid], n);"), length, bins)
	g.barrier()
	g.emit("%s(&%s[lid %% %du], %s + gid);", g.commutingAtomic(), bins, length, g.leaf(*s))
	g.barrier()
	g.emit("%s += %s[%d];", g.place(*s), bins, g.IntN(length))
	g.barrier()
}

// globalAtomics updates an element that the group's first work-item otherwise accesses plainly.
func (g *generator) globalAtomics(s *scope) {
	g.emit("mine[%d] += %s;", g.IntN(2), g.leaf(*s))
	g.emit("barrier(CLK_GLOBAL_MEM_FENCE);")
	g.emit("%s(&out[(gid - lid) * %du + %du], in[gid]);", g.commutingAtomic(), slots, g.IntN(2))
	g.emit("barrier(CLK_GLOBAL_MEM_FENCE);")
}

// aggregate fills a large private struct, copies it whole, and reads the copy after a barrier.
func (g *generator) aggregate(s *scope) {
	length, element := choose(g, 20, 40, 70, 300), choose(g, "uint2", "uint3", "uint4")
	large, copied := g.name("large"), g.name("copied")
	g.emit("struct { uint head; %s body[%d]; } %s, %s;", element, length, large, copied)
	g.emit("%s.head = %s;", large, g.leaf(*s))
	g.emit("for (uint at = 0; at < %du; at++) %s.body[at] = (%s)(at * gid);", length, large, element)
	g.emit("%s = %s;", copied, large)
	g.barrier()
	g.emit("%s += %s.head + %[2]s.body[%du - lid].y;", g.place(*s), copied, length-1)
}

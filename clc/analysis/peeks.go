package analysis

import (
	"maps"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// OpenCL C 1.2 has no atomic load, so programs read what atomics change with plain
// loads. That is sound where a stale value does no harm, or where none can be read.

// Peeks returns the loads that may meet atomics without racing: the guesses of
// compare-and-swap loops, and the volatile loads that poll a word or may follow a signal.
func Peeks(f *Facts) map[ir.Node]bool {
	peeks := map[ir.Node]bool{}
	atomic := f.atomicTargets()
	if atomic.IsEmpty() {
		return peeks
	}
	finder := newGuessFinder(f, peeks)
	var volatile []Access
	for _, a := range f.Accesses {
		if call, ok := a.Node.(*ir.Builtin); ok && a.Atomic && call.Op.Compares() {
			finder.findGuesses(call, a.Func)
		}
		if _, ok := a.Node.(*ir.Load); ok && a.Type.Volatile && !a.Type.IsAggregate() && a.Targets.Overlaps(atomic) {
			volatile = append(volatile, a)
		}
	}
	if len(volatile) == 0 {
		return peeks
	}
	waits := Waits(f)
	signals := signalsAcrossGroups(f, waits)
	for _, a := range volatile {
		// A barrier is all that a group needs to read its own memory in order.
		if waits[a.Node] || signals && a.Type.Space != types.Local {
			peeks[a.Node] = true
		}
	}
	return peeks
}

// guessFinder follows the expected value of a compare-and-swap back to the loads that it is computed from.
type guessFinder struct {
	facts   *Facts
	sources map[any][]ir.Expr // what is stored to each private variable, and what each function returns
	spans   map[ir.Node]span
	found   map[ir.Node]bool
}

// span says when a load or a call runs in its function: from its own number to the last of the loops around it.
type span struct {
	fn          *ir.Func
	first, last int
}

func newGuessFinder(f *Facts, found map[ir.Node]bool) *guessFinder {
	g := &guessFinder{facts: f, sources: map[any][]ir.Expr{}, spans: map[ir.Node]span{}, found: found}
	for _, w := range f.writes {
		if fn, ok := w.to.(*ir.Func); ok {
			g.sources[fn] = append(g.sources[fn], w.from)
		} else if v := named(w.to); v != nil {
			g.sources[v] = append(g.sources[v], w.from)
		} else {
			for t := range f.Each(f.destination(w).within(f.In(types.Private))) {
				g.sources[t] = append(g.sources[t], w.from)
			}
		}
	}
	for _, root := range f.roots {
		g.number(root)
	}
	return g
}

func (g *guessFinder) number(root root) {
	var nodes []ir.Node
	var visit func(n ir.Node, inLoop bool)
	visit = func(n ir.Node, inLoop bool) {
		_, isLoop := n.(*ir.Loop)
		start := len(nodes)
		ir.Children(n, func(child ir.Node) { visit(child, inLoop || isLoop) })
		switch n.(type) {
		case *ir.Load, *ir.Builtin:
			g.spans[n] = span{root.fn, len(nodes), len(nodes)}
			nodes = append(nodes, n)
		}
		if isLoop && !inLoop {
			for _, inner := range nodes[start:] {
				g.spans[inner] = span{root.fn, g.spans[inner].first, len(nodes) - 1}
			}
		}
	}
	visit(root.node, false)
}

// findGuesses notes the loads of a swap's own address that can come before it and feed its comparison.
func (g *guessFinder) findGuesses(swap *ir.Builtin, fn *ir.Func) {
	addresses := g.sums(swap.Args[0], 1, nil)
	isSwapped := func(address sum) bool {
		return slices.ContainsFunc(addresses, func(other sum) bool { return maps.Equal(address, other) })
	}
	seen := map[any]bool{}
	var visit func(n ir.Node) bool
	follow := func(holder any) {
		if !seen[holder] {
			seen[holder] = true
			for _, source := range g.sources[holder] {
				ir.Walk(source, visit)
			}
		}
	}
	followPrivate := func(targets Set) {
		for t := range g.facts.Each(targets.within(g.facts.In(types.Private))) {
			follow(t)
		}
	}
	visit = func(n ir.Node) bool {
		switch n := n.(type) {
		case *ir.Load:
			followPrivate(g.facts.Storage(n.X))
			tooLate := g.spans[n].fn == fn && g.spans[n].first > g.spans[swap].last
			if !tooLate && n.Type().Size() <= swap.Args[0].Type().Elem.Size() && slices.ContainsFunc(g.place(n.X, nil), isSwapped) {
				g.found[n] = true
			}
			return false
		case *ir.Assign:
			ir.Walk(n.Y, visit)
			return false
		case *ir.Call:
			follow(n.Func)
		case *ir.Builtin:
			return n.Class != builtin.Atomic
		}
		return true
	}
	if expected := swap.Args[1]; expected.Type().Kind == types.Pointer {
		followPrivate(g.facts.Pointees(expected))
	} else {
		ir.Walk(expected, visit)
	}
}

// sum is an address or an integer: the factor of each variable, of the text of each other term, and under nil of 1.
type sum map[any]int64

// maxSums bounds the ways to write one address. Those that it drops can only leave a guess unexcused.
const maxSums = 256

// sums returns the ways to write e times a scale. A variable stands for itself, and for the one value that a call or a store gives it.
func (g *guessFinder) sums(e ir.Expr, scale int64, open []*ir.Var) []sum {
	switch e := e.(type) {
	case *ir.Const:
		return add([]sum{{}}, []sum{{nil: int64(e.Bits) * scale}})
	case *ir.Convert:
		return g.sums(e.X, scale, open)
	case *ir.Addr:
		if scale == 1 {
			return g.place(e.X, open)
		}
	case *ir.Assign:
		if e.Op == "" {
			return g.sums(e.Y, scale, open)
		}
	case *ir.Binary:
		step := scale
		if e.Type().Kind == types.Pointer {
			step *= int64(e.Type().Elem.Size())
		}
		if e.Op == "+" {
			return add(g.sums(e.X, scale, open), g.sums(e.Y, step, open))
		}
		if e.Op == "-" && e.Y.Type().Kind != types.Pointer {
			return add(g.sums(e.X, scale, open), g.sums(e.Y, -step, open))
		}
	case *ir.Load:
		if v := loadedVar(e); v != nil {
			return g.variable(v, scale, open)
		}
	}
	return []sum{{ir.Text(e): scale}}
}

func (g *guessFinder) variable(v *ir.Var, scale int64, open []*ir.Var) []sum {
	const maxDepth = 6
	all := []sum{{v: scale}}
	if len(open) < maxDepth && !slices.Contains(open, v) && (v.Param || len(g.sources[v]) == 1) {
		for _, source := range g.sources[v] {
			if len(all) < maxSums {
				all = append(all, g.sums(source, scale, append(slices.Clip(open), v))...)
			}
		}
	}
	return all
}

// place returns the ways to write the address of an lvalue.
func (g *guessFinder) place(lvalue ir.Expr, open []*ir.Var) []sum {
	switch e := lvalue.(type) {
	case *ir.VarRef:
		return []sum{{address{e.Var}: 1}}
	case *ir.Deref:
		return g.sums(e.X, 1, open)
	case *ir.Member:
		return add(g.place(e.X, open), []sum{{nil: int64(e.Field.Offset)}})
	case *ir.Swizzle:
		return add(g.place(e.X, open), []sum{{nil: int64(e.Lanes[0] * e.Type().Lane().Size())}})
	case *ir.Index:
		index := g.sums(e.Index, int64(e.Type().Size()), open)
		if e.X.Type().Kind == types.Pointer {
			return add(g.sums(e.X, 1, open), index)
		}
		return add(g.place(e.X, open), index)
	}
	return nil
}

// address is the term for where a variable lies.
type address struct{ of *ir.Var }

// add returns each of a plus each of b.
func add(a, b []sum) (all []sum) {
	for _, x := range a {
		for _, y := range b[:min(len(b), maxSums-len(all))] {
			total := maps.Clone(x)
			for term, factor := range y {
				total[term] += factor
			}
			maps.DeleteFunc(total, func(_ any, factor int64) bool { return factor == 0 })
			all = append(all, total)
		}
	}
	return all
}

package instrument

import (
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
)

// rewind is a run of a block's statements that backward gotos make a loop of.
// In lockstep the group repeats it until no work-item waits for one of its labels.
type rewind struct {
	first, last int
	labels      []*ir.Label
}

// findRewinds gives each backward goto to the innermost block that also holds its label.
func findRewinds(body *ir.Block) map[*ir.Block][]rewind {
	type place struct {
		block *ir.Block
		index int
	}
	rewinds := map[*ir.Block][]rewind{}
	passed := map[*ir.Label][]place{}
	var path []place
	var visit func(ir.Node)
	visit = func(n ir.Node) {
		switch n := n.(type) {
		case *ir.Block:
			for i, s := range n.List {
				path = append(path, place{n, i})
				visit(s)
				path = path[:len(path)-1]
			}
			return
		case *ir.Label:
			passed[n] = slices.Clone(path)
		case *ir.Jump:
			if label, _ := n.Target.(*ir.Label); passed[label] != nil {
				to, depth := passed[label], 0
				for depth+1 < min(len(to), len(path)) && to[depth+1].block == path[depth+1].block {
					depth++
				}
				block := to[depth].block
				rewinds[block] = addRewind(rewinds[block], rewind{to[depth].index, path[depth].index, []*ir.Label{label}})
			}
		}
		ir.Children(n, visit)
	}
	visit(body)
	return rewinds
}

// addRewind appends r, which ends no earlier than the others, and merges it with those that it overlaps.
func addRewind(list []rewind, r rewind) []rewind {
	for len(list) > 0 && list[len(list)-1].last >= r.first {
		other := list[len(list)-1]
		list, r.first, r.labels = list[:len(list)-1], min(r.first, other.first), append(other.labels, r.labels...)
	}
	return append(list, r)
}

// statements prints a block's list.
func (g *generator) statements(b *ir.Block) {
	each := func(list []ir.Stmt) {
		for _, s := range list {
			g.stmt(s)
		}
	}
	next := 0
	for _, r := range g.stepwise.rewinds[b] {
		each(b.List[next:r.first])
		next = r.last + 1
		g.everyone("for (;;) {")
		each(b.List[r.first:next])
		done := g.newTag()
		g.wait(done)
		ballot := make([]string, len(r.labels))
		for i, label := range r.labels {
			ballot[i] = "c->off == " + g.label(target{node: label})
		}
		g.everyone("if (!cldbg_vote(c, %s)) break;", strings.Join(ballot, " || "))
		g.everyone("}")
		g.resume(done)
	}
	each(b.List[next:])
}

package lower

import (
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
)

// rewind is a run of a block's statements that backward gotos make a loop of.
// In lockstep the group repeats it until no work-item waits for one of its labels.
type rewind struct {
	first, last int
	labels      []*ir.Label
}

// gotoSpan is the run of statements from a goto to its label, in the innermost block that holds both.
type gotoSpan struct {
	block       *ir.Block
	first, last int
	label       *ir.Label
	backward    bool
}

// gotoSpans returns the span of each goto, in source order.
func gotoSpans(body *ir.Block) (spans []gotoSpan) {
	type place struct {
		block *ir.Block
		index int
	}
	var path []place
	var jumps [][]place
	labels := map[*ir.Label][]place{}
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
			labels[n] = slices.Clone(path)
		case *ir.Jump:
			if label, ok := n.Target.(*ir.Label); ok {
				jumps, spans = append(jumps, slices.Clone(path)), append(spans, gotoSpan{label: label, backward: labels[label] != nil})
			}
		}
		ir.Children(n, visit)
	}
	visit(body)
	for i, from := range jumps {
		span := &spans[i]
		to, depth := labels[span.label], 0
		for depth+1 < min(len(to), len(from)) && to[depth+1].block == from[depth+1].block {
			depth++
		}
		span.block, span.first, span.last = to[depth].block, min(to[depth].index, from[depth].index), max(to[depth].index, from[depth].index)
	}
	return spans
}

// addRewind appends r, which ends no earlier than the others, and merges it with those that it overlaps.
func addRewind(list []rewind, r rewind) []rewind {
	for len(list) > 0 && list[len(list)-1].last >= r.first {
		other := list[len(list)-1]
		list, r.first, r.labels = list[:len(list)-1], min(r.first, other.first), append(other.labels, r.labels...)
	}
	return append(list, r)
}

func jumpsBack(fn *ir.Func) bool {
	return fn.Body != nil && slices.ContainsFunc(gotoSpans(fn.Body), func(span gotoSpan) bool { return span.backward })
}

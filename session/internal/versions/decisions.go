package versions

import (
	"cmp"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/record"
)

// Arm returns the steps that run only if a branch is taken or a loop's test holds. For a switch it is the whole body.
func Arm(table *record.Table, decision *record.Point) map[*record.Point]bool {
	var body ir.Stmt
	switch n := decision.Node.(type) {
	case *ir.If:
		body = n.Then
	case *ir.Switch:
		body = n.Body
	default:
		loop := decision.Loops[len(decision.Loops)-1].Node.(*ir.Loop)
		body = loop.Body
	}
	steps := map[*record.Point]bool{}
	ir.Walk(body, func(n ir.Node) bool {
		if p := table.Step(n); p != nil {
			steps[p] = true
		}
		return true
	})
	return steps
}

// pairDecisions pairs branches and loops: first those that are equal, and then edited ones.
// Either way they must guard the same code, so that a test that was turned round is not taken for a difference.
func (f *function) pairDecisions() {
	type candidate struct {
		x, y *statement
		fit  float64
	}
	arms := map[*statement]map[*record.Point]bool{}
	decisions := func(side int, list []*statement) []*statement {
		list = slices.DeleteFunc(slices.Clone(list), func(s *statement) bool { return !decides(s) })
		for _, s := range list {
			arms[s] = Arm(f.match.tables[side], s.point)
		}
		return list
	}
	old, edited := decisions(0, f.old), decisions(1, f.edited)
	var candidates []candidate
	for _, x := range old {
		for _, y := range edited {
			shared := 0
			for p := range arms[x] {
				if arms[y][f.match.points[p]] {
					shared++
				}
			}
			fit := float64(shared) / float64(max(len(arms[x]), len(arms[y]), 1))
			if f.areEqual(x, y) && (shared > 0 || !f.holdsPairs(arms[x]) && !f.holdsPairs(arms[y])) {
				fit++
			}
			if fit > 0 && x.role == y.role {
				candidates = append(candidates, candidate{x, y, fit})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.fit, a.fit) })
	for _, c := range candidates {
		if f.partner[c.x] != nil || f.partner[c.y] != nil {
			continue
		}
		f.pair(c.x, c.y)
		if loop := loopOf(c.x); loop != nil {
			f.match.join(loop, loopOf(c.y))
		}
	}
}

func (f *function) holdsPairs(arm map[*record.Point]bool) bool {
	for p := range arm {
		if f.match.points[p] != nil {
			return true
		}
	}
	return false
}

// loopOf returns the loop whose test a decision is, or nil.
func loopOf(s *statement) *record.Point {
	switch s.point.Node.(type) {
	case *ir.If, *ir.Switch:
		return nil
	}
	return s.point.Loops[len(s.point.Loops)-1]
}

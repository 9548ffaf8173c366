package recorder

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/profile"
	"github.com/cldbg/cldbg/record"
)

// noteReached has a survey say which statements ran, with a bit for each block that might not.
func noteReached(k *lower.Kernel) {
	var found *blocks
	bitOf := map[*block]int{}
	var statements []*record.Point
	guards := guardReturns(k.Table)
	k.On.Start.Do(func() { found = findBlocks(k) })
	k.On.Step.Do(func(at lower.Visit) {
		b := found.at(at.Point)
		if !profile.IsStatement(at.Point) || guards[at.Node] || b == found.entry[k.Table.Kernel] {
			return
		}
		statements = append(statements, at.Point)
		if _, noted := bitOf[b]; !noted {
			bit := len(bitOf)
			bitOf[b] = bit
			k.C.Line("c->reached%d |= %#xu;", bit/32, 1<<(bit%32))
		}
	})
	k.On.End.Do(func() {
		if len(bitOf) == 0 {
			return
		}
		var words []func(record.Words) uint32
		for word := range (len(bitOf) + 31) / 32 {
			k.Runtime.Field("uint reached%d;", word)
			name, code := fmt.Sprint("REACHED", word), fmt.Sprint("c->reached", word)
			if len(bitOf) <= maxRows && setsFlagsInRows(k) {
				words = append(words, setInRows(k, name, code, len(bitOf)))
			} else {
				words = append(words, setByAtomic(k, name, code))
			}
		}
		k.Readers = append(k.Readers, func(s *record.Summary, head record.Words) {
			s.Reached = map[*record.Point]bool{}
			reached := make([]uint32, len(words))
			for i, read := range words {
				reached[i] = read(head)
			}
			for _, point := range statements {
				bit := bitOf[found.at(point)]
				s.Reached[point] = reached[bit/32]>>(bit%32)&1 != 0
			}
		})
	})
}

// guardReturns returns the returns that are all of an if's first arm. A launch that fits its data never takes them.
func guardReturns(table *record.Table) map[ir.Node]bool {
	guards := map[ir.Node]bool{}
	for _, point := range table.Points {
		test, ok := point.Node.(*ir.If)
		if !ok {
			continue
		}
		arm := test.Then
		if braced, ok := arm.(*ir.Block); ok && len(braced.List) == 1 {
			arm = braced.List[0]
		}
		if leave, ok := arm.(*ir.Return); ok && (leave.X == nil || ir.IsConstant(leave.X)) {
			guards[leave] = true
		}
	}
	return guards
}

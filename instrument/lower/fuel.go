package lower

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/analysis/symbolic"
	"github.com/cldbg/cldbg/clc/ir"
)

// A counted loop this short runs unchecked, so that it can still be unrolled. Whatever loop is around it pays.
const maxFreeWeight = symbolic.MaxUnmetered

// fuel makes every run end, since each iteration spends some. Loops that the whole
// group runs together have fuel of their own, so that the group also leaves together.
type fuel struct {
	*Unit
	runtime *Runtime
	group   *Group
	weights map[ir.Node]int64
	spent   bool // anywhere in the kernel
}

func (f *fuel) isMetered() bool { return len(f.On.Spend) > 0 }

// meter writes what a loop or a backward goto needs before it.
// It returns the code that pays for a round and tells whether the fuel has run out, or "" if rounds are free.
func (f *fuel) meter(s *Spend) string {
	loop, isLoop := s.Stmt.(*ir.Loop)
	if !f.isMetered() || isLoop && f.isFree(loop) {
		return ""
	}
	f.spent, s.Shared = true, f.group.Uniform != nil && !f.group.Lockstep && f.group.Uniform.Divider(s.Stmt) == nil
	tank, cost, onEntry := "c->fuel", "1", "c->budget"
	if s.Shared {
		tank = "c->group_fuel"
	}
	if isLoop {
		onEntry = "0"
		if f.Reporting == Describes {
			onEntry = f.C.Set("long", tank)
		}
		if weight := f.iterationWeight(loop); weight > 1 {
			cost = f.runtime.Number(uint64(weight))
		}
	}
	f.On.Spend.Raise(s)
	return fmt.Sprintf("cldbg_spent(c, &%s, %s, %s, %d)", tank, cost, onEntry, s.Site)
}

// isFree reports whether a loop is known to end soon.
func (f *fuel) isFree(s *ir.Loop) bool {
	trips, counted := f.trips(s)
	return f.Proof.MustFinish(s) || counted && !f.Steps && trips <= maxFreeWeight/f.iterationWeight(s)
}

func (f *fuel) trips(s *ir.Loop) (int64, bool) {
	trips, counted := f.Ranges.Trips(s)
	if fewer, proven := f.Proof.Trips(s); proven && (!counted || fewer < trips) {
		return fewer, true
	}
	return trips, counted
}

func (f *fuel) iterationWeight(s *ir.Loop) int64 {
	return 1 + f.weight(s.Cond) + f.weight(s.Body) + f.weight(s.Post)
}

// weight bounds the unchecked iterations that running n may take.
func (f *fuel) weight(n ir.Node) (total int64) {
	add := func(key ir.Node, compute func() int64) {
		if _, known := f.weights[key]; !known {
			f.weights[key] = compute()
		}
		total = min(total+f.weights[key], maxFreeWeight)
	}
	ir.Walk(n, func(n ir.Node) bool {
		if call, ok := n.(*ir.Call); ok && call.Func.Body != nil {
			add(call.Func, func() int64 { return f.weight(call.Func.Body) })
		}
		loop, isLoop := n.(*ir.Loop)
		if isLoop {
			add(loop, func() int64 {
				if trips, _ := f.trips(loop); f.isFree(loop) {
					return f.iterationWeight(loop) * trips
				}
				return 0
			})
		}
		return !isLoop
	})
	return total
}

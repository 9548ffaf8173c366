package instrument

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/device"
)

// MayHaveBarriers reports whether the kernel has barriers under probes, which add one before local memory is used.
func (t *Table) MayHaveBarriers() bool {
	return t.facts.Meets(t.Kernel) || !t.facts.In(types.Local).IsEmpty()
}

func (g *generator) suffers(quirk device.Quirk) bool {
	return g.probing && g.plan.Device.Has(quirk) && g.facts.Meets(g.table.Kernel)
}

// apart prints a loop that work-items may leave at different times. Behind a test that the
// compiler cannot see through, it takes nothing in the loop to be the same for all of them.
func (g *generator) apart(s *ir.Loop, body func()) {
	if !g.suffers(device.SharedCounters) || g.isSpread(s) || g.facts.Meets(s) || g.uniform.Divider(s) == nil {
		body()
		return
	}
	g.nest("if (c->lane >> c->lane_bits == 0)", body)
}

// nameEscaped uses each of the function's variables that lie in memory once more, at its end.
func (g *generator) nameEscaped() {
	if !g.suffers(device.EscapedVariables) || !g.facts.Meets(g.fn) {
		return
	}
	for _, v := range slices.Concat(g.fn.Params, g.fn.Locals) {
		o := g.table.objects[v]
		if o.Space != types.Private || v.Static || g.facts.InRegister(v) || !g.isData(v.Type) || v.Type.Size() == 0 {
			continue
		}
		touch := func(name string) { g.everyone("(void)*(volatile __private uchar *)&%s;", name) }
		touch(g.nameOf(v))
		if s := g.shadows[o.ID]; s.marked || s.hasMarks {
			touch(fmt.Sprint(g.nameOf(v), "_marks"))
		}
	}
}

// needsUnoptimized reports whether the kernel has a shape for which the only cure is to switch the optimiser off.
func (g *generator) needsUnoptimized() bool {
	return g.suffers(device.OptimizedLockstep) && g.lockstep || g.suffers(device.SharedCounters) && slices.ContainsFunc(g.facts.Funcs, jumpsBack)
}

func jumpsBack(fn *ir.Func) bool {
	return fn.Body != nil && slices.ContainsFunc(gotoSpans(fn.Body), func(span gotoSpan) bool { return span.backward })
}

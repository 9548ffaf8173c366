package instrument

import (
	"fmt"
	"math/bits"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
)

// The generator's half of device/order.cl.

const (
	orderEntryWords = 22
	maxOrderEntries = 1 << 21
)

// mayOrder reports whether the kernel may have a lock, a flag or a sub-group's barrier that explains its races.
func (p *Program) mayOrder() bool {
	facts := p.table.facts
	return facts.Calls(analysis.SubGroupBarrier) || analysis.Signals(facts)
}

// layOutOrder gives the table room for each grain and each work-item several times over, as far as the device allows.
func (p *Program) layOutOrder() {
	wanted := 16 * (p.bulkWords + p.areaWords*p.groups() + p.plan.Launch.Items() + 1<<10)
	room := (p.plan.Device.MaxAlloc/raceWordSize - min(p.bulkWords, p.plan.Device.MaxAlloc/raceWordSize)) / orderEntryWords
	if entries := min(wanted, room, maxOrderEntries); entries > 0 {
		p.orderAt, p.orderEntries, p.waits = p.bulkWords, 1<<(bits.Len64(entries)-1), analysis.Waits(p.table.facts)
		p.bulkWords += p.orderEntries * orderEntryWords
	}
}

func (p *Program) ordered() bool { return p.orderEntries > 0 }

func (g *generator) noteFence(flags string, scope analysis.Scope) {
	if g.ordered() && scope > analysis.ItemScope {
		g.emit("cldbg_fence(c, %s, %t);", flags, scope == analysis.DeviceScope)
	}
}

func (g *generator) noteSubGroupBarrier(flags string) {
	g.noteFence(flags, analysis.DeviceScope)
	if g.ordered() {
		g.emit("cldbg_count(c->sub_group_epochs, %s);", flags)
	}
}

// subGroup returns the code of a work-item's sub-group. A device may have none if the kernel uses none.
func (g *generator) subGroup() string {
	if g.facts.Calls(analysis.SubGroupBarrier) {
		return "get_sub_group_id()"
	}
	return "c->lane"
}

// noteRelease precedes an atomic that writes, so that whoever sees its value also finds the note.
func (g *generator) noteRelease(p place, call *ir.Builtin) {
	if !g.ordered() {
		return
	}
	// Only sequential consistency reaches beyond the memory that the atomic is in.
	switch order := analysis.OrderOf(call); {
	case order == analysis.Sequential:
		g.noteFence("CLDBG_ALL_FENCES", g.scopeOf(call))
	case order.Releases():
		g.noteFence(fmt.Sprintf("cldbg_space(%s) == CLDBG_LOCAL ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE", p.object), g.scopeOf(call))
	}
	g.emit("cldbg_release(c, %s, %s);", p.object, p.where())
}

func (g *generator) noteAcquire(p place, node ir.Node) {
	if g.waits[node] {
		g.emit("cldbg_acquire(c, %s, %s);", p.object, p.where())
	}
}

package check

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/record"
)

// SuspectOrder says that a lock, a flag or a sub-group's barrier may order a race.
const SuspectOrder record.Suspects = 1 << 6

const (
	orderEntryWords = 23
	maxOrderEntries = 1 << 21
)

// order is the part of the race check that follows who released and acquired which word, as order.cl describes.
type order struct {
	*lower.Kernel
	on    bool
	waits map[ir.Node]bool // the accesses that acquire
}

// start gives the table room for each grain and each work-item several times over, as far as the device allows.
func (o *order) start() {
	r, hasSubGroups := o.Runtime, o.Facts.Calls(builtin.SubGroupBarrier)
	o.Readers = append(o.Readers, func(s *record.Summary, _ record.Words) {
		if s.Has(diag.DataRace) && (hasSubGroups || analysis.Signals(o.Facts)) {
			s.Suspects |= SuspectOrder
		}
	})
	wanted := 16 * (r.BulkBytes/8 + r.AreaWords*o.Launch.GroupCount() + o.Launch.Items() + 1024)
	room := min(wanted, r.BulkRoom()/orderEntryWords, maxOrderEntries)
	o.on = o.Detail&SuspectOrder != 0 && room > 0
	r.Define("ORDERED", o.on)
	if !o.on {
		return
	}
	r.Define("SUB_GROUP_BARRIERS", hasSubGroups)
	r.Define("SUB_GROUP", "c->lane") // a device may have no sub-groups if the kernel uses none
	if hasSubGroups {
		r.Define("SUB_GROUP", "get_sub_group_id()")
	}
	r.Include(source("order"), "ulong held[8]; uint acquires, acquired_at, group_fences[3], device_fences[3], sub_group_epochs[3], fenced_at, followers;")
	entries := uint64(1) << lower.Log2(int(room))
	table := r.ReserveBulk(entries * orderEntryWords)
	o.waits = analysis.Waits(o.Facts)
	r.Setting("ORDER_AT", func(record.Settings) uint64 { return table })
	r.Setting("ORDER_ENTRIES", func(record.Settings) uint64 { return entries })
	r.Output("ORDER_FULL", 1)
	r.Output("RELEASED", 1)
	r.Limit("ORDER", "whether locks or flags order some accesses that may race: there are too many to follow")
	o.On.Builtin.Do(o.builtin)
	o.On.Met.Do(func(m lower.Met) { o.fence(m.Fences, analysis.DeviceScope) })
}

func isReleaseFence(e *ir.Builtin) bool { return analysis.IsFence(e) && analysis.OrderOf(e).Releases() }

func (o *order) builtin(b lower.Builtin) {
	if b.Call.Class == builtin.SubGroupBarrier {
		flags := lower.Fences(b.Call, b.Args[0].Code, analysis.SubGroupScope)
		o.fence(flags, analysis.DeviceScope)
		o.C.Line("cldbg_count(c->sub_group_epochs, %s);", flags)
	} else if isReleaseFence(b.Call) {
		o.fence(b.Args[0].Code, scopeOf(b.Call))
	}
}

func (o *order) fence(flags string, scope analysis.Scope) {
	if scope > analysis.ItemScope {
		o.C.Line("cldbg_fence(c, %s, %t);", flags, scope == analysis.DeviceScope)
	}
}

// release precedes an atomic that writes, so that whoever sees its value also finds the note.
func (o *order) release(a lower.Atomic) {
	if !o.on {
		return
	}
	// Only sequential consistency reaches beyond the memory that the atomic is in.
	if order := analysis.OrderOf(a.Call); order == analysis.Sequential {
		o.fence("CLDBG_ALL_FENCES", scopeOf(a.Call))
	} else if order.Releases() {
		o.fence(fmt.Sprintf("cldbg_space(%s) == CLDBG_LOCAL ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE", a.Object), scopeOf(a.Call))
	}
	o.C.Line("cldbg_release(c, %s, %s);", a.Object, a.Where())
}

func (o *order) acquire(a lower.Access) {
	if o.waits[a.Node] {
		o.C.Line("cldbg_acquire(c, %s, %s);", a.Object, a.Where())
	}
}

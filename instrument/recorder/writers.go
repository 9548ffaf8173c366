package recorder

import (
	"cmp"
	"fmt"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// Writers logs the stores to any byte of a span, which Legend.ReadStores reads, and records a bit for each work-item that makes one.
// In local memory it looks only at the group of Settings.Item.
type Writers struct {
	Span      record.Span
	Selection *Selection // if there is one, the bit says instead that a work-item stores to any of its cells
}

// Goal implements Recorder.
func (w Writers) Goal(l *launch.Launch, _ record.Suspects) lower.Goal {
	return lower.Goal{Items: bitEach(l), Values: true, Bulk: record.LogOf(l, w.Span).Bytes()}
}

type storeLogger struct {
	*lower.Kernel
	span        record.Span // of an image, in pixels
	when        string
	selection   *Selection
	stores      int    // in the source, so far
	size, width string // the code of the span's size, and of the room for a value
}

// Attach implements Recorder.
func (w Writers) Attach(k *lower.Kernel) {
	log, r := record.LogOf(k.Launch, w.Span), k.Runtime
	s := &storeLogger{Kernel: k, span: w.Span, when: "!c->muted", selection: cmp.Or(w.Selection, &Selection{})}
	if log.PixelSize != 0 {
		s.span.Offset, s.span.Size = w.Span.Offset/log.PixelSize, w.Span.Size/log.PixelSize
	}
	s.size, s.width = "(long)"+r.Number(uint64(s.span.Size)), "(uint)"+r.Number(uint64(log.Width()))
	fence := "CLK_GLOBAL_MEM_FENCE"
	if o := w.Span.Object; o != nil && o.Space == types.Local {
		r.Setting("GROUP", func(s record.Settings) uint64 { return k.Launch.GroupOf(s.Item) })
		s.when, fence = "!c->muted && c->group == c->params[CLDBG_P_GROUP]", "CLK_LOCAL_MEM_FENCE"
	}
	answer(k, asBit)
	s.selection.attach(r, s.span.Offset)
	r.DefineAll(record.StoreConstants())
	r.Include(source("writers"), "__global uint *store_entry; ulong stores, store_steps; uint store_fences;")
	k.On.End.Do(func() { k.C.Line("cldbg_count_stores(c);") })
	k.On.Enter.Do(func(*ir.Func) { k.C.Local("ulong _step = 0;") })
	k.On.Step.Do(func(lower.Visit) { k.C.Line("_step = c->store_steps++;") })
	k.On.Met.Do(func(m lower.Met) { k.C.Line("c->store_fences += !!((%s) & %s);", m.Fences, fence) })
	k.On.Store.Do(s.store)
	k.On.AtomicDone.Do(s.atomic)
	k.On.Pixel.Do(s.pixel)
	k.On.Clobber.Do(s.clobber)
}

// overlapping writes body for the case that an access shares bytes with the span. body gets the code of where it starts in the span.
// If the access is a store that the probes see, it is also held against the selection.
func (s *storeLogger) overlapping(a lower.Access, size string, seen bool, body func(start string)) {
	s.stores++
	for _, o := range objectsAt(s.Kernel, a.Place) {
		offset, shared := offsetIn(s.Launch, o, s.span)
		if !shared {
			continue
		}
		start := s.C.Set("long", fmt.Sprintf("(long)(%s) - (long)%s", a.Where(), s.Runtime.Number(uint64(offset))))
		when := fmt.Sprintf("%s.id == %d && %s", a.Object, o.ID, s.when)
		s.C.If(fmt.Sprintf("%[1]s < %[2]s && %[1]s + %[3]s > 0 && %[4]s", start, s.size, size, when), func() { body(start) })
		if seen {
			counts := s.Runtime.Number(s.selection.counts(ir.PosOf(a.Node, s.C.Pos)))
			s.C.Line("if (%s && %s) cldbg_select_store(c, %d, %s, %s);", counts, when, s.stores, start, size)
		}
	}
}

// entry logs a store, and returns the variable that says where its value goes.
func (s *storeLogger) entry(layout *record.Layout, start, size string) string {
	return s.C.Set("__global uchar *", fmt.Sprintf("cldbg_log_store(c, %d, _step, max(%[2]s, 0l), min(%[2]s + %s, %s), %s)",
		s.AddLayout(layout), start, size, s.size, s.width))
}

// value copies into an entry those bytes of v that lie from one offset on.
func (s *storeLogger) value(entry string, v lower.Value, t *types.Type, size int, from string) {
	s.C.If(entry, func() {
		bytes, i := s.C.Bytes(v.Code, t), s.C.Scratch("uint")
		at := fmt.Sprintf("(%s + %s)", from, i)
		unset := fmt.Sprintf("(%s) >> %s / %d & 1", v.Mask(), at, t.Lane().Size())
		if t.IsAggregate() {
			unset = "0"
			if v.Unset != "" {
				unset = fmt.Sprintf("(%s)[%s]", v.Unset, at)
			}
		}
		s.C.Line("for (%[1]s = 0; %[1]s < %[2]s && %[3]s < %[4]d; %[1]s++) { %[5]s[%[1]s] = (%[6]s)[%[3]s]; %[5]s[%[2]s + %[1]s] = %[7]s; }",
			i, s.width, at, size, entry, bytes, unset)
	})
}

func (s *storeLogger) layoutOf(kind record.EventKind, node ir.Node) *record.Layout {
	return &record.Layout{Kind: kind, Node: node, Pos: ir.PosOf(node, s.C.Pos)}
}

func (s *storeLogger) store(a lower.Access) {
	size := fmt.Sprint(a.Size())
	s.overlapping(a, size, true, func(start string) {
		layout, t := s.layoutOf(record.Store, a.Node), a.Type.Unqualified()
		// An address would mean nothing to the host.
		if s.C.IsData(t) && !t.Contains(types.IsPointer) {
			layout.Type = t
		}
		entry := s.entry(layout, start, size)
		if layout.Type != nil {
			s.value(entry, a.Value, t, a.Size(), fmt.Sprintf("max(-%s, 0l)", start))
		}
	})
}

func (s *storeLogger) pixel(p *lower.Pixel) {
	if p.Kind != record.Writes {
		return
	}
	s.overlapping(p.Access, "1", true, func(start string) {
		layout := s.layoutOf(record.Store, p.Node)
		layout.Type = p.Color.Unqualified()
		s.value(s.entry(layout, start, "1"), p.Value, layout.Type, layout.Type.Size(), "0")
	})
}

func (s *storeLogger) clobber(a lower.Access) {
	a.Offset, a.At = "", 0
	size := fmt.Sprintf("(long)%s.size", a.Object)
	s.overlapping(a, size, false, func(start string) { s.entry(s.layoutOf(record.Clobber, a.Node), start, size) })
}

// atomic works out what an atomic stored from what it found, since memory may hold another's value by now.
func (s *storeLogger) atomic(a lower.Atomic) {
	if a.Kind&record.Writes == 0 {
		return
	}
	operand := func(i int) string { return s.C.Cast("("+a.Args[i].Code+")", a.Type) }
	found, when := a.Value.Code, "1"
	var stored string
	wide := found // so that a signed number wraps
	if a.Type.Kind.IsInteger() {
		wide = "(ulong)" + found
	}
	switch op := a.Call.Op; op {
	case builtin.AtomicInc:
		stored = wide + " + 1"
	case builtin.AtomicDec:
		stored = wide + " - 1"
	case builtin.AtomicMin:
		stored = fmt.Sprintf("%[1]s < %[2]s ? %[1]s : %[2]s", operand(1), found)
	case builtin.AtomicMax:
		stored = fmt.Sprintf("%[1]s > %[2]s ? %[1]s : %[2]s", operand(1), found)
	case builtin.AtomicCmpxchg:
		when, stored = found+" == "+operand(1), operand(2)
	case builtin.AtomicCompareExchange:
		when, stored = found, operand(2)
	case builtin.AtomicFlagTestAndSet:
		stored = "1"
	case builtin.AtomicFlagClear:
		stored = "0"
	case builtin.AtomicAdd, builtin.AtomicSub, builtin.AtomicAnd, builtin.AtomicOr, builtin.AtomicXor:
		stored = wide + atomicOperators[op] + operand(1)
	default:
		stored = operand(1)
	}
	a.Value = lower.Value{Code: s.C.Cast("("+stored+")", a.Type), Unset: a.Value.Unset}
	if a.Call.Op.Overwrites() {
		a.Value.Unset = ""
	}
	s.C.If(when, func() { s.store(a.Access) })
}

var atomicOperators = map[builtin.Op]string{
	builtin.AtomicAdd: " + ", builtin.AtomicSub: " - ", builtin.AtomicAnd: " & ", builtin.AtomicOr: " | ", builtin.AtomicXor: " ^ ",
}

// eachSharedByte writes what body gives for each byte that an access shares with a span, if a condition holds.
// body gets the code of the byte's index in the span and in the access.
func eachSharedByte(k *lower.Kernel, p lower.Place, span record.Span, when string, body func(inSpan, inAccess string) string) {
	for _, o := range k.Table.ObjectsIn(p.Targets) {
		if offset, shared := offsetIn(k.Launch, o, span); shared {
			k.C.If(fmt.Sprintf("%s && %s.id == %d", when, p.Object, o.ID), func() {
				start, i := k.C.Set("long", fmt.Sprintf("(long)(%s) - (long)%s", p.Where(), k.Runtime.Number(uint64(offset)))), k.C.Scratch("long")
				k.C.Line("for (%[1]s = %[2]s < 0 ? 0 : %[2]s; %[1]s < %[2]s + %[3]d && %[1]s < (long)%[4]s; %[1]s++) { %[5]s }",
					i, start, p.Size(), k.Runtime.Number(uint64(span.Size)), body(i, i+" - "+start))
			})
		}
	}
}

// offsetIn returns where a span begins in an object, if it is the span's own or a part of the same allocation.
func offsetIn(l *launch.Launch, o *record.Object, span record.Span) (offset int64, shared bool) {
	if span.Object == nil {
		return 0, false
	}
	if span.Object.ID == o.ID || span.Object.Arg < 0 || o.Arg < 0 {
		return span.Offset, span.Object.ID == o.ID
	}
	from, to := l.Args[span.Object.Arg], l.Args[o.Arg]
	return span.Offset + int64(from.Offset) - int64(to.Offset), from.Memory != nil && from.Memory == to.Memory
}

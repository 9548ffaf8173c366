package recorder

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/instrument/check"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// Trace records a window of the history of Settings.Item, and its group's stores to shared memory.
type Trace struct{}

// TraceBytes is the bulk memory of a Trace.
const TraceBytes = 4 * (record.WindowWords + record.SharedWords)

// Goal implements Recorder.
func (Trace) Goal(*launch.Launch, record.Suspects) lower.Goal {
	return lower.Goal{Reporting: lower.Describes, Steps: true, Bulk: TraceBytes}
}

// tracer writes the events of a history.
type tracer struct {
	*lower.Kernel
	before  func(upcoming)   // says where an event goes
	returns []*record.Layout // of the current function
	defined map[string]bool  // the probes that write has made
}

// upcoming is an event that is about to be written.
type upcoming struct {
	*record.Layout
	pointer string // if the layout is dynamic
	shared  bool   // other work-items see it after a barrier
	fixed   bool   // it is a load from memory that never changes
}

// Attach implements Recorder.
func (Trace) Attach(k *lower.Kernel) {
	r := k.Runtime
	t := attachTracer(k, func(e upcoming) {
		if e.shared {
			k.C.Line("cldbg_share(c, %d);", e.Words)
		}
	})
	r.Setting("FROM", func(s record.Settings) uint64 { return s.From.Word })
	r.Setting("ROOM", t.room)
	r.Define("WINDOW_WORDS", record.WindowWords)
	r.Flag("ALONE", func(s record.Settings) bool { return s.Reach == record.OwnItem })
	r.Include(source("trace"), "ulong at, from, room;")
	k.On.End.Do(func() { k.C.Line("cldbg_end_trace(c);") })
	k.On.Begin.Do(func() {
		k.C.Line("cldbg_begin_trace(c);")
		if !k.Table.HasBarriers() {
			k.C.Line("if (!c->focus && c->params[CLDBG_P_ALONE]) return;")
		}
	})
}

func attachTracer(k *lower.Kernel, before func(upcoming)) *tracer {
	t, r := &tracer{Kernel: k, before: before, defined: map[string]bool{}}, k.Runtime
	r.Setting("GROUP", func(s record.Settings) uint64 { return k.Launch.GroupOf(s.Item) })
	r.Setting("BARRIERS", func(s record.Settings) uint64 { return uint64(s.From.Barriers) })
	r.Include(source("events"), "__global uint *words; uint hash, focus, shares;")
	k.On.Begin.Do(func() { k.C.Line("cldbg_begin_events(c);") })

	visit := func(kind record.EventKind) func(lower.Visit) {
		return func(at lower.Visit) { t.event(&record.Layout{Kind: kind, Point: at.Point, Node: at.Node, Pos: at.Pos}) }
	}
	k.On.Step.Do(visit(record.Step))
	k.On.Call.Do(visit(record.Call))
	k.On.Loop.Do(visit(record.LoopStart))
	k.On.Iterate.Do(visit(record.LoopNext))
	k.On.Declare.Do(func(d lower.Declaration) {
		t.event(&record.Layout{Kind: record.Declare, Node: d.Node, Pos: ir.PosOf(d.Node, k.C.Pos), Object: d.Object})
	})
	k.On.Met.Do(func(m lower.Met) { t.event(&record.Layout{Kind: record.Barrier, Node: m.Node, Pos: m.Node.Pos()}) })
	k.On.Return.Do(t.noteReturn)
	k.On.Exit.Do(t.exit)
	k.On.Builtin.Do(t.printf)
	k.On.Load.Do(func(a lower.Access) {
		if a.Space != types.Private {
			t.access(record.Load, a)
		}
	})
	k.On.Store.Do(func(a lower.Access) { t.access(record.Store, a) })
	k.On.AtomicDone.Do(t.atomic)
	k.On.Clobber.Do(t.clobber)
	k.On.Edit.Do(func(e lower.Edit) {
		layout := t.layoutOf(record.Store, e.Access)
		layout.Point, layout.Pos = e.Point, e.Point.Pos
		t.value(upcoming{Layout: layout, pointer: e.Packed(), shared: t.isShared(e.Space)}, e.Value, e.Type)
	})
	k.On.Pixel.Do(func(p *lower.Pixel) {
		if p.Kind == record.Writes {
			layout := t.layoutOf(record.Store, p.Access)
			layout.Type = p.Color
			t.value(upcoming{Layout: layout, pointer: p.Packed(), shared: t.isShared(p.Space)}, p.Value, p.Color)
		}
	})
	return t
}

// room returns the length of a window. A work-item that runs alone always repeats itself, and stops when its window is
// full. So its first windows are short, and the first step does not wait for the millions after it.
func (t *tracer) room(s record.Settings) uint64 {
	const firstWindow, growth = 1 << 18, 8
	if s.From == record.Beyond {
		return 0
	}
	// An endless loop and a bad result are placed by what follows them.
	looksAhead := t.Detail&(check.SuspectLoop|check.SuspectResult) != 0
	if s.Reach != record.OwnItem || looksAhead || s.From.Word >= record.WindowWords {
		return record.WindowWords
	}
	room := max(firstWindow, growth*s.From.Word)
	for _, layout := range t.Layouts {
		room = max(room, 2*uint64(layout.Words))
	}
	return min(room, record.WindowWords)
}

func (t *tracer) event(layout *record.Layout) { t.write(t.begin(upcoming{Layout: layout})) }

// begin returns the first word of an event.
func (t *tracer) begin(e upcoming) (id int) {
	id = t.AddLayout(e.Layout)
	t.before(e)
	return id
}

// isShared reports whether other work-items can see a store to the space after some barrier.
func (t *tracer) isShared(space types.Space) bool {
	return space != types.Private && t.Table.HasBarriers()
}

// value records an event that has a value of a type.
func (t *tracer) value(e upcoming, v lower.Value, typ *types.Type) {
	layout := e.Layout
	layout.Marks = v.Unset != "" && typ.IsAggregate()
	if v.Unset != "" && !layout.Marks {
		layout.LaneSize = typ.Lane().Size()
	}
	v = t.recordable(v, typ)
	id := t.begin(e)
	var fields []field
	if layout.Dynamic {
		fields = append(fields, field{hashedPair, e.pointer})
	}
	held := valueFields(v.Code, typ, layout.Type)
	fields = append(fields, held...)
	if held != nil && layout.LaneSize != 0 {
		fields = append(fields, field{plainWord, v.Unset})
	}
	t.write(id, fields...)
	if held == nil {
		t.bytes("&"+v.Code, layout.Type.Size())
	}
	if layout.Marks {
		t.bytes(v.Unset, typ.Size())
	} else if held == nil && layout.LaneSize != 0 {
		t.C.Line("cldbg_%s(c, %s);", plainWord.name, v.Unset)
	}
}

// write records the number of a layout and some fields. It makes one call, since a build takes time for each.
func (t *tracer) write(id int, fields ...field) {
	name, args := "cldbg_word", []string{"c", fmt.Sprint(id)}
	params, body := "", ""
	for i, f := range fields {
		name, args = name+"_"+f.name, append(args, f.code)
		params += fmt.Sprintf(", %s f%d", f.ctype, i)
		body += fmt.Sprintf("    cldbg_%s(c, f%d);\n", f.name, i)
	}
	if len(fields) > 0 && !t.defined[name] {
		t.defined[name] = true
		t.Runtime.Include(fmt.Sprintf("CLDBG_EVENT void %s(CLDBG_C, uint id%s)\n{\n    cldbg_word(c, id);\n%s}\n", name, params, body), "")
	}
	t.C.Line("%s;", emit.Call(name, args...))
}

// A field is a part of an event that is passed by value. Each variable whose address is taken slows a build.
type field struct {
	fieldKind
	code string
}

// fieldKind is the probe that records a field, and its type.
type fieldKind struct{ name, ctype string }

var (
	hashedWord = fieldKind{"word", "uint"}
	hashedPair = fieldKind{"pair", "ulong"}
	plainWord  = fieldKind{"raw", "uint"}
	plainPair  = fieldKind{"raw2", "ulong"}
)

// valueFields returns a scalar or a short vector as the fields of a recorded type, or nil for what must go by its address.
func valueFields(code string, typ, recorded *types.Type) (fields []field) {
	const mostLanes = 4
	word, pair, size := hashedWord, hashedPair, recorded.Size()
	lanes := []string{code}
	if !record.IsHashed(recorded) {
		if typ.Kind != types.Vector || typ.Len > mostLanes || typ.Elem.Size() < 4 {
			return nil
		}
		word, pair, size, lanes = plainWord, plainPair, typ.Elem.Size(), nil
		for i := range recorded.Size() / size { // a lane that only pads repeats the last
			lanes = append(lanes, fmt.Sprintf("(%s).s%d", code, min(i, typ.Len-1)))
		}
	}
	for _, lane := range lanes {
		if size > 4 {
			fields = append(fields, field{pair, emit.Bits(lane, typ.Lane())})
		} else {
			fields = append(fields, field{word, "(uint)" + emit.Bits(lane, typ.Lane())})
		}
	}
	return fields
}

func (t *tracer) bytes(address string, size int) {
	t.C.Line("cldbg_bytes(c, (__private const uchar *)%s, %d);", address, size)
}

// recordable returns v as it is recorded: with each address replaced by an object and an offset.
func (t *tracer) recordable(v lower.Value, typ *types.Type) lower.Value {
	switch {
	case typ.Kind == types.Pointer:
		v.Code, _ = t.pack(v, typ)
	case typ.Kind == types.Image:
		v.Code = "cldbg_pack(" + v.Object + ", 0)"
	case typ.Kind == types.Sampler:
		v.Code = v.Object + ".size"
	case typ.Kind == types.Vector:
		v = t.Values.Snapshot(v, typ) // so that a register's address is not taken
	case typ.Contains(types.IsPointer):
		copied := t.C.Temp(typ)
		t.C.Line("cldbg_copy((__private uchar *)&%s, (__private const uchar *)&%s, %d);", copied, v.Code, typ.Size())
		t.C.EachScalar(copied, typ, types.IsPointer, t.packInPlace)
		v.Code = copied
	}
	return v
}

// pack returns a variable that holds a pointer as it is recorded, in as many bytes as the device gives it.
func (t *tracer) pack(v lower.Value, typ *types.Type) (name, object string) {
	packed, object := t.Objects.Pack(v, typ)
	if typ.Size() < types.PointerSize {
		packed = emit.Call("cldbg_narrow", packed)
	}
	return t.C.Set("ulong", packed), object
}

// packInPlace rewrites a pointer inside an aggregate. In a union, bytes count as a pointer if they lead into an object,
// unless addresses are so small that an ordinary number would: those bytes stay the device's own.
func (t *tracer) packInPlace(pointer emit.Leaf, inUnion bool) {
	format, when := pointer.Type.Format(), ""
	if inUnion && !format.IsFlat() {
		return
	}
	bits, object := t.pack(lower.Value{Code: pointer.Code}, pointer.Type)
	if inUnion {
		when = fmt.Sprintf("if (%s <= %s.size) ", lower.OffsetIn(object, pointer.Code, format), object)
	}
	t.C.Line("%scldbg_copy((__private uchar *)&%s, (__private const uchar *)&%s, %d);", when, pointer.Code, bits, format.Size)
}

func (t *tracer) layoutOf(kind record.EventKind, a lower.Access) *record.Layout {
	layout := &record.Layout{Kind: kind, Node: a.Node, Pos: ir.PosOf(a.Node, t.C.Pos), Type: a.Type.Unqualified(), Dynamic: a.Named == nil || a.Offset != ""}
	if a.Unpadded && a.Type.Kind == types.Vector {
		layout.Type = types.ArrayOf(a.Type.Elem, a.Type.Len)
	}
	if !layout.Dynamic {
		layout.Object, layout.Offset = a.Named, int64(a.At)
	}
	return layout
}

func (t *tracer) access(kind record.EventKind, a lower.Access) {
	if a.Type.Kind != types.Opaque || types.IsEvent(a.Type) {
		e := upcoming{Layout: t.layoutOf(kind, a), pointer: a.Packed(), shared: kind == record.Store && t.isShared(a.Space)}
		e.fixed = kind == record.Load && t.isFixed(a.Place)
		t.value(e, a.Value, a.Type.Unqualified())
	}
}

// isFixed reports whether nothing stores to a place, even through another argument.
func (t *tracer) isFixed(p lower.Place) bool {
	objects := objectsAt(t.Kernel, p)
	return len(objects) > 0 && !slices.ContainsFunc(objects, func(o *record.Object) bool {
		return o.Space == types.Local || o.Written || t.Facts.Has(t.Facts.Written(), o.Target)
	})
}

// atomic records what an atomic found and what memory held just after.
// Each work-item reads it again once it has its turn in the group's log, so the last entry is the final value.
func (t *tracer) atomic(a lower.Atomic) {
	if a.Call.Type().Kind == a.Type.Kind {
		t.access(record.Load, a.Access)
	}
	if a.Kind&record.Writes == 0 {
		return
	}
	volatile := *a.Type.In(a.Space)
	volatile.Volatile = true
	now := fmt.Sprintf("(*(%s)%s)", t.C.Spell(types.PointerTo(&volatile)), a.Pointer)
	after := t.Memory.Peek(a.Place, now)
	t.value(upcoming{Layout: t.layoutOf(record.Store, a.Access), pointer: a.Packed()}, after, a.Type)
	share := func() {
		layout := t.layoutOf(record.Store, a.Access)
		id := t.AddLayout(layout)
		t.C.Line("if ((%[1]s = cldbg_reserve(c, %[2]d))) cldbg_share_value(%[1]s, %[3]d, %[4]s, %[5]s, %[6]d);",
			t.C.Scratch("__global uint *"), layout.Words, id, a.Packed(), emit.Bits(now, a.Type), a.Size())
	}
	if t.isShared(a.Space) && after.Unset == "" {
		share()
	} else if t.isShared(a.Space) {
		t.C.If("!"+after.Unset, share)
	}
}

func (t *tracer) clobber(a lower.Access) {
	layout := &record.Layout{Kind: record.Clobber, Node: a.Node, Pos: ir.PosOf(a.Node, t.C.Pos), Dynamic: true}
	pointer := emit.Call("cldbg_pack", a.Object, "0")
	t.write(t.begin(upcoming{Layout: layout, pointer: pointer, shared: t.Table.HasBarriers()}), field{hashedPair, pointer})
}

// noteReturn remembers which return statement ran, for the event at the function's end.
func (t *tracer) noteReturn(s *ir.Return) {
	if t.C.Func.Result.Kind != types.Void {
		t.returns = append(t.returns, &record.Layout{Kind: record.Return, Node: s, Pos: s.Pos})
		t.C.Line("_returned = %d;", len(t.returns))
	}
}

func (t *tracer) exit(result lower.Value) {
	finish := func(layout *record.Layout) {
		if typ := t.C.Func.Result.Unqualified(); typ.Kind != types.Void && t.C.IsData(typ) {
			layout.Type = typ
			t.value(upcoming{Layout: layout}, result, typ)
		} else {
			t.event(layout)
		}
	}
	if len(t.returns) > 0 {
		t.C.Local("uint _returned = 0;")
	}
	for i, layout := range t.returns {
		t.C.Line("if (_returned == %d) {", i+1)
		finish(layout)
		t.C.Raw("} else")
	}
	t.C.Nest("", func() { finish(&record.Layout{Kind: record.Return, Pos: t.C.Pos}) })
	t.returns = nil
}

// printf records the arguments, for the host to format.
func (t *tracer) printf(b lower.Builtin) {
	if b.Call.Class != builtin.Printf {
		return
	}
	layout, held := &record.Layout{Kind: record.Print, Node: b.Call, Pos: b.Call.Pos()}, make([]string, len(b.Args))
	for i, arg := range b.Args {
		typ := b.Call.Args[i].Type()
		v := t.recordable(t.Values.Bind(arg, typ), typ)
		layout.Args, held[i] = append(layout.Args, typ), t.C.Temp(typ)
		if types.IsPointer(typ) {
			held[i] = t.C.Scratch("ulong")
		}
		t.C.Line("%s = %s;", held[i], v.Code)
	}
	t.event(layout)
	for i, typ := range layout.Args {
		t.bytes("&"+held[i], typ.Size())
	}
}

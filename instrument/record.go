package instrument

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

// record is the layout of one kind of event in a trace. An event is the
// record's number, then a packed pointer if its place is not fixed, then its
// values, each padded to whole words, then what says which parts are unset.
type record struct {
	kind  EventKind
	point *Point
	node  ir.Node
	pos   diag.Pos

	object  *Object
	offset  int64
	dynamic bool

	t        *types.Type   // of the value
	args     []*types.Type // or of printf's arguments
	laneSize int           // if a word of unset lanes follows
	marks    bool          // if a mark for each byte follows

	words  int
	hashed int // how many leading words go into the hash
}

func wordsFor(size int) int { return (size + 3) / 4 }

// isHashed reports whether a value is recorded in words that hold no padding.
func isHashed(t *types.Type) bool { return t.Kind != types.Vector && !t.IsAggregate() }

// number completes a record's layout and returns its first word.
func (g *generator) number(r *record) int {
	r.words = 1
	if r.dynamic {
		r.words += 2
	}
	r.hashed = r.words
	if r.t != nil {
		if r.words += wordsFor(r.t.Size()); isHashed(r.t) {
			r.hashed = r.words
		}
	}
	for _, t := range r.args {
		r.words += wordsFor(t.Size())
	}
	if r.marks {
		r.words += wordsFor(r.t.Size())
	} else if r.laneSize != 0 {
		r.words++
	}
	g.records = append(g.records, r)
	return len(g.records) - 1
}

func (g *generator) tracing() bool { return g.plan.Pass == Trace }

func (g *generator) recordEvent(r *record) {
	if g.tracing() {
		g.emit("cldbg_word(c, %d);", g.number(r))
	}
}

// recordValue records an event that has a value, of type t; pointer says where, if the record is dynamic.
func (g *generator) recordValue(r *record, pointer string, v value, t *types.Type, shared bool) {
	if v.unset != "" {
		if r.marks = t.IsAggregate(); !r.marks {
			r.laneSize = t.Lane().Size()
		}
	}
	v = g.recordable(v, t)
	id := g.number(r)
	if shared {
		g.emit("cldbg_share(c, %d);", r.words)
	}
	g.emit("cldbg_word(c, %d);", id)
	if r.dynamic {
		g.emit("cldbg_pair(c, %s);", pointer)
	}
	switch size := r.t.Size(); {
	case !isHashed(r.t):
		g.recordBytes("&"+v.code, size)
	case size > 4:
		g.emit("cldbg_pair(c, %s);", g.bitsOf(v.code, t))
	default:
		g.emit("cldbg_word(c, (uint)%s);", g.bitsOf(v.code, t))
	}
	if r.marks {
		g.recordBytes(v.unset, t.Size())
	} else if r.laneSize != 0 {
		lanes := g.helper("uint")
		g.emit("%s = %s;", lanes, v.unset)
		g.recordBytes("&"+lanes, 4)
	}
}

func (g *generator) recordBytes(address string, size int) {
	g.emit("cldbg_bytes(c, (__private const uchar *)%s, %d);", address, size)
}

// recordable returns v as it is recorded: with each address replaced by an object and an offset.
func (g *generator) recordable(v value, t *types.Type) value {
	switch {
	case t.Kind == types.Pointer:
		v.code = g.keep("ulong", inPlace(g.packPointer(v, t), t))
	case t.Kind == types.Image:
		v.code = "cldbg_pack(" + v.object + ", 0)"
	case t.Kind == types.Sampler:
		v.code = v.object + ".size"
	case t.Kind == types.Vector:
		v = g.snapshot(v, t) // so that a register's address is not taken
	case hasPointers(t):
		copied := g.temp(t)
		g.emit("cldbg_copy((__private uchar *)&%s, (__private const uchar *)&%s, %d);", copied, v.code, t.Size())
		g.eachScalar(copied, t, isPointer, g.packInPlace)
		v.code = copied
	}
	return v
}

// accessRecord describes a load or store of a located place, and returns the code of its packed pointer.
func (g *generator) accessRecord(kind EventKind, p place, node ir.Node) (r *record, pointer string) {
	r = &record{kind: kind, node: node, pos: positionOf(node, g.pos), t: p.t.Unqualified()}
	if p.run && p.t.Kind == types.Vector {
		r.t = types.ArrayOf(p.t.Elem, p.t.Len)
	}
	if r.dynamic = p.named == nil || p.offset != ""; !r.dynamic {
		r.object, r.offset = p.named, int64(p.at)
	}
	return r, p.packed()
}

func (g *generator) recordAccess(kind EventKind, p place, v value, node ir.Node) {
	g.queryAccess(kind, p, v)
	if !g.tracing() || p.t.Kind == types.Opaque && !isEvent(p.t) {
		return
	}
	r, pointer := g.accessRecord(kind, p, node)
	g.recordValue(r, pointer, v, p.t.Unqualified(), kind == Store && g.isShared(p.space))
}

// isShared reports whether other work-items can see a store to the space after some barrier.
func (g *generator) isShared(space types.Space) bool {
	return space != types.Private && g.facts.Meets(g.table.Kernel)
}

// recordAtomic records what an atomic found and what memory held just after.
// Each work-item reads it again once it has its turn in the group's log, so the last entry is the final value.
func (g *generator) recordAtomic(p place, e *ir.Builtin, result value, writes bool) {
	if writes {
		g.noteWriter(p)
	}
	if !g.tracing() {
		return
	}
	if e.Type().Kind == p.t.Kind {
		g.recordAccess(Load, p, result, e)
	}
	if !writes {
		return
	}
	volatile := *p.t.In(p.space)
	volatile.Volatile = true
	now := fmt.Sprintf("(*(%s)%s)", g.names.spell(types.PointerTo(&volatile)), p.pointer)
	r, pointer := g.accessRecord(Store, p, e)
	after := g.newValue(p.t, false, p.marked)
	g.emit("%s = %s;", after.code, now)
	g.loadMarks(p, after)
	g.recordValue(r, pointer, after, p.t, false)
	if g.isShared(p.space) && after.unset == "" {
		g.shareAtomic(p, e, now)
	} else if g.isShared(p.space) {
		g.nest("if (!"+after.unset+")", func() { g.shareAtomic(p, e, now) })
	}
}

func (g *generator) shareAtomic(p place, e *ir.Builtin, now string) {
	r, pointer := g.accessRecord(Store, p, e)
	id, entry := g.number(r), g.helper("__global uint *")
	g.emit("if ((%[1]s = cldbg_reserve(c, %[2]d))) cldbg_share_value(%[1]s, %[3]d, %[4]s, %[5]s, %[6]d);",
		entry, r.words, id, pointer, g.bitsOf(now, p.t), p.size())
}

func (g *generator) recordClobber(object string, node ir.Expr) {
	if !g.tracing() {
		return
	}
	r := &record{kind: Clobber, node: node, pos: node.Pos(), dynamic: true}
	id := g.number(r)
	if g.isShared(types.Global) {
		g.emit("cldbg_share(c, %d);", r.words)
	}
	g.emit("cldbg_word(c, %d); cldbg_pair(c, cldbg_pack(%s, 0));", id, object)
}

// noteReturn remembers which return statement ran, for the event at the function's end.
func (g *generator) noteReturn(s *ir.Return) {
	if g.tracing() && g.fn.Result.Kind != types.Void {
		g.returns = append(g.returns, &record{kind: Return, node: s, pos: s.Pos})
		g.emit("_returned = %d;", len(g.returns))
	}
}

func (g *generator) recordReturn() {
	if g.plan.Digest {
		g.digestValue(g.result, g.fn.Result.Unqualified())
	}
	if !g.tracing() {
		return
	}
	t := g.fn.Result.Unqualified()
	finish := func(r *record) {
		if r.t = t; t.Kind == types.Void || !g.isData(t) {
			r.t = nil
			g.recordEvent(r)
		} else {
			g.recordValue(r, "", g.result, t, false)
		}
	}
	if len(g.returns) > 0 {
		g.declarations = append(g.declarations, "uint _returned = 0;")
	}
	for i, r := range g.returns {
		g.emit("if (_returned == %d) {", i+1)
		finish(r)
		g.raw("} else")
	}
	g.nest("", func() { finish(&record{kind: Return, pos: g.pos}) })
}

// printf records its arguments, for the host to format. Only a trace has any output.
func (g *generator) printf(e *ir.Builtin) value {
	args := g.operands(e.Args)
	if g.tracing() {
		r := &record{kind: Print, node: e, pos: e.Pos(), args: typesOf(e.Args)}
		held := make([]string, len(args))
		for i, t := range r.args {
			v := g.recordable(g.bind(args[i], t), t)
			if held[i] = g.temp(t); t.Kind == types.Pointer {
				held[i] = g.helper("ulong")
			}
			g.emit("%s = %s;", held[i], v.code)
		}
		g.recordEvent(r)
		for i, t := range r.args {
			g.recordBytes("&"+held[i], t.Size())
		}
	}
	return value{code: "0"}
}

// devicePrintf calls the device's own printf, in a pass with no probes.
func (g *generator) devicePrintf(e *ir.Builtin) value {
	args := g.operands(e.Args)
	if address, ok := e.Args[0].(*ir.Addr); ok {
		if format, ok := address.X.(*ir.String); ok {
			args[0].code = quote(values.PortableFormat(format.Value))
		}
	}
	return g.effect(e, args)
}

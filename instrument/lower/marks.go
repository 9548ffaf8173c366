package lower

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// The origins that are no entry of Marks.Origins.
const (
	ManyOrigins = 254 // stands for all from this one on
	NoResult    = 255 // what a function gives without a return
)

// Demand says which memory has marks.
type Demand struct {
	Private, Local bool
	Buffers        bool // those that the launch gives no contents
	Bits           bool // marks and masks also say which bits are unset

	// Results has masks begin at the operations of Sources, through Operation.Unset, and not in unset memory.
	Results bool
	Sources []func(ir.Expr) bool
}

// Marks keeps a mark for each grain of memory that may be unset: the number of its origin, or 0.
type Marks struct {
	*Unit
	Demand  Demand           // a probe sets it; at Events.Start it says what was granted
	Origins []*record.Object // where unset values begin, numbered from 1

	runtime    *Runtime
	objects    *Objects
	vals       *Values
	flow       *analysis.Flow // nil without marks
	resultSize int            // of the largest result that carries marks
}

func (m *Marks) layOut() {
	if m.Demand.Private && !m.Demand.Results && m.Thrift >= SparesPrivate {
		m.Demand, m.Skipped = Demand{}, append(m.Skipped, "uninitialised values: their marks do not fit on the device")
	}
	m.vals.bitwise = m.Demand.Bits
	r, shadows := m.runtime, m.objects.Shadows
	for _, o := range m.Table.Objects[1:] {
		shadows[o.ID].grain = grainOf(o.Type)
	}
	for _, access := range m.Facts.Accesses {
		for _, o := range m.Table.ObjectsIn(access.Targets) {
			shadows[o.ID].grain = min(shadows[o.ID].grain, access.Grain, grainOf(access.Type))
		}
	}
	for _, o := range m.Table.Objects[1:] {
		shadows[o.ID].Traits |= uint32(Log2(shadows[o.ID].grain)) << traitMarkShift
		if o.Space == types.Local && m.Demand.Local {
			shadows[o.ID].marks = r.ReserveArea(CeilDiv(m.bytes(o), 8))
		}
	}
	if !r.placeArea() {
		m.Demand.Local, r.AreaWords = false, 0
		r.placeArea()
		m.Skipped = append(m.Skipped, "local memory, for races and uninitialised values: its shadow does not fit on the device")
	}
	if m.Demand.Private {
		m.follow()
	}
	m.On.Finish.Do(func() {
		r.DefineAll(map[string]any{
			"MASKS": m.vals.dropsBits, "BITS": m.Demand.Bits, "MARK_SHIFT": traitMarkShift, "ORIGIN_SHIFT": traitOriginShift, "NO_RESULT": NoResult,
		})
		if m.resultSize > 0 {
			r.Field("uchar result_marks[%d];", m.resultSize)
		}
	})
}

// reach returns where masks can go, and the objects that they begin in.
func (m *Marks) reach() (*analysis.Flow, analysis.Set) {
	if m.Demand.Results {
		return m.Facts.Following(func(e ir.Expr) bool {
			return slices.ContainsFunc(m.Demand.Sources, func(begins func(ir.Expr) bool) bool { return begins(e) })
		}), nil
	}
	return m.Facts.Unset(m.Facts.Select(func(t analysis.Target) bool {
		o := m.Table.ObjectOf(t)
		return o.Space == types.Local && m.Demand.Local || m.Demand.Buffers && m.startsUnset(o)
	}), m.Facts.Select(m.Proof.MayReadUnset))
}

// follow finds the objects that unset values can reach.
func (m *Marks) follow() {
	flow, sources := m.reach()
	m.flow = flow
	m.runtime.Define("MARKED", traitMarked)
	m.runtime.Include(source("unset"), "uint result_unset;")
	if m.Demand.Bits {
		m.runtime.Include(source("bits"), "ulong result_bits;")
		m.runtime.Inlined += MaxInlined + 1 // each probe is much larger
	}
	for _, o := range m.Table.ObjectsIn(flow.Marked()) {
		s := &m.objects.Shadows[o.ID]
		if o.Space == types.Global {
			s.marks = m.runtime.ReserveBulk(CeilDiv(m.count(o), 8))
		}
		if m.Facts.Has(sources, o.Target) {
			m.Origins = append(m.Origins, o)
			s.origin = min(len(m.Origins), ManyOrigins)
		}
		if m.startsUnset(o) {
			m.runtime.bufferMarks = append(m.runtime.bufferMarks, BufferMarks{o.Arg, 8 * s.marks, uint64(s.grain), byte(s.origin)})
		}
		s.marked, s.hasMarks, s.Traits = true, true, s.Traits|traitMarked|uint32(s.origin)<<traitOriginShift
	}
	// An access that may meet marks need not ask whether there are any, if all its private targets have them.
	for _, access := range m.Facts.Accesses {
		for _, o := range m.Table.ObjectsIn(access.Targets) {
			if o.Space == types.Private && access.Targets.Overlaps(flow.Marked()) {
				m.objects.Shadows[o.ID].hasMarks = true
			}
		}
	}
}

func (m *Marks) startsUnset(o *record.Object) bool {
	if o.Arg < 0 || o.Space != types.Global {
		return false
	}
	arg := m.Launch.Args[o.Arg]
	return arg.Kind == launch.Buffer && (arg.Memory.Uninitialized || arg.Memory.Unwritten != nil) && arg.Size == arg.Memory.Size
}

// grainOf returns the largest grain that no two of t's scalars share.
func grainOf(t *types.Type) int {
	boundaries := maxAlign
	for _, part := range t.Parts() {
		boundaries |= part.Lane().Size()
		if part.Record != nil {
			for _, field := range part.Record.Fields {
				boundaries |= field.Offset
			}
		}
	}
	return 1 << bits.TrailingZeros(uint(boundaries))
}

func (m *Marks) count(o *record.Object) uint64 {
	return max(CeilDiv(m.Size(o), uint64(m.objects.Shadows[o.ID].grain)), 1)
}

// bytes returns the size of a private or local object's marks, with the set bits that may follow them.
func (m *Marks) bytes(o *record.Object) uint64 {
	if m.Demand.Bits {
		return m.count(o) * uint64(1+m.objects.Shadows[o.ID].grain)
	}
	return m.count(o)
}

// wholly returns the mask of a value of which nothing is set.
func wholly(origin int, t *types.Type) string {
	if origin == 0 {
		return "0"
	}
	return fmt.Sprintf("%#x", origin<<16|LowBits(t.Lanes()))
}

// sole names the one mark of a private scalar, or returns "". Such accesses
// are most of a large kernel, and a call for each would take minutes to build.
func (m *Marks) sole(p Place) string {
	if !p.marked || p.register != nil || p.Space != types.Private || p.Type.IsAggregate() || p.Type.Lanes() > 1 || m.Demand.Bits {
		return ""
	}
	targets := m.Table.ObjectsIn(p.Targets)
	differs := func(o *record.Object) bool {
		return m.objects.Shadows[o.ID].grain != p.Size() || !m.objects.Shadows[o.ID].hasMarks
	}
	switch {
	case len(targets) == 0 || slices.ContainsFunc(targets, differs):
		return ""
	case p.Named != nil:
		return fmt.Sprintf("%s_marks[%s / %d]", m.objects.Name(p.Named.Target), p.Where(), p.Size())
	}
	return fmt.Sprintf("((__private uchar *)%s.shadow)[%s / %d]", p.Object, p.Where(), p.Size())
}

func (m *Marks) load(p Place, into Value) {
	switch mark := m.sole(p); {
	case !p.marked:
	case mark != "":
		m.C.Line("%s = CLDBG_UNSET_OF(%s);", into.Unset, mark)
	case p.Type.IsAggregate():
		m.C.Line("cldbg_load_marks(c, %s, %s);", p.Span(), into.Unset)
	default:
		m.runtime.Inlined++
		m.C.Line("%s = cldbg_load_unset(c, %s, %s, %d, %d);", into.Unset, p.Object, p.Where(), p.Type.Lanes(), p.Type.Lane().Size())
		if into.bits != "" {
			m.C.Line("%s = cldbg_load_bits(c, %s);", into.bits, p.Span())
		}
	}
}

// Store gives a located place the marks of a value.
func (m *Marks) Store(p Place, v Value) {
	switch mark := m.sole(p); {
	case !p.marked:
	case mark != "":
		m.C.Line("%s = %s >> 16;", mark, v.Mask())
	case p.register != nil:
		if p.Type.Lanes() != p.register.Type.Lanes() {
			lane := 1 << (p.At / p.Type.Size())
			m.C.Line("%[1]s = cldbg_join(cldbg_lanes(%[1]s, %[1]s & %#[2]x), cldbg_lanes(%[3]s, %[3]s ? %#[4]x : 0));",
				m.objects.Name(p.register)+"_unset", 0xffff&^lane, m.C.Keep("uint", v.Mask()), lane)
		}
	case p.Type.IsAggregate():
		m.C.Line("cldbg_store_marks(c, %s, %s);", p.Span(), v.Mask())
	default:
		m.runtime.Inlined++
		m.C.Line("cldbg_store_unset(c, %s, %s, %d, %d, %s);", p.Object, p.Where(), p.Type.Lanes(), p.Type.Lane().Size(), v.Mask())
		if v.bits != "" && m.vals.hasBits(p.Type) {
			m.C.Line("if (%s) cldbg_store_bits(c, %s, %s);", v.Unset, p.Span(), v.bits)
		}
	}
}

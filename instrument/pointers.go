package instrument

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
)

// A pointer is recorded as its object and offset, packed into as many bytes as the device gives it.

// pointerProbes returns the device's functions that do so.
func pointerProbes() string {
	var b strings.Builder
	writeDefines(&b, []define{
		{"UNKNOWN_POINTER", fmt.Sprintf("%#xul", uint64(values.UnknownPointer))},
		{"NARROW_OFFSET_BITS", values.NarrowOffsetBits}, {"UNKNOWN_NARROW_POINTER", values.UnknownNarrowPointer},
		{"NARROW_OBJECTS", values.NarrowObjects},
	})
	return b.String() + deviceFile("pointers")
}

// farAway is an offset that no index brings back into an object.
const farAway = "1ul << 62"

// offsetIn returns how far a pointer is from the start of its object.
func offsetIn(object, pointer string, format types.PointerFormat) string {
	offset := fmt.Sprintf("(ulong)%s - %s.base", pointer, object)
	if format.Wraps { // a pointer to just before an object at address 0 is not 4 GiB after it
		offset = "(ulong)(int)(" + offset + ")"
	}
	if format.Null != 0 { // nor does an index lead from null into that object
		offset = fmt.Sprintf("(%s == 0 ? %s : %s)", pointer, farAway, offset)
	}
	return offset
}

// isNotNull tests the pointer that a place is reached through, for a report. Where it is a local
// array's own address, LLVM 15 for AMD's GPUs makes broken code unless the answer is hidden from it.
func (g *generator) isNotNull(p place) string {
	if p.space == types.Local && !g.table.unit.Pointers.In(p.space).IsFlat() {
		return fmt.Sprintf("cldbg_hidden(%s != 0)", p.pointer)
	}
	return p.pointer + " != 0"
}

// pointee returns the object that a pointer is recorded with.
func (g *generator) pointee(v value, t *types.Type) string {
	if g.facts.Escaped().Overlaps(g.facts.In(t.Elem.Space)) {
		return g.find(v.object, v.code, t.Elem.Space)
	}
	return cmp.Or(v.object, nowhere)
}

// packPointer returns the code of a pointer's object and offset, in 8 bytes.
func (g *generator) packPointer(v value, t *types.Type) string {
	return packWith(g.pointee(v, t), v.code, t)
}

func packWith(object, pointer string, t *types.Type) string {
	return fmt.Sprintf("cldbg_pointer(%s, %s, %s == 0)", object, offsetIn(object, pointer, t.Format()), pointer)
}

// inPlace fits a packed pointer into the bytes of a t.
func inPlace(packed string, t *types.Type) string {
	if t.Size() < types.PointerSize {
		return "cldbg_narrow(" + packed + ")"
	}
	return packed
}

// packInPlace rewrites a pointer inside an aggregate. In a union, bytes count as a pointer if they lead into an object,
// unless addresses are so small that an ordinary number would: those bytes stay the device's own.
func (g *generator) packInPlace(pointer leaf, inUnion bool) {
	format := pointer.t.Format()
	if inUnion && !format.IsFlat() {
		return
	}
	object, when := g.pointee(value{code: pointer.path}, pointer.t), ""
	if inUnion {
		when = fmt.Sprintf("if (%s <= %s.size) ", offsetIn(object, pointer.path, format), object)
	}
	bits := g.keep("ulong", inPlace(packWith(object, pointer.path, pointer.t), pointer.t))
	g.emit("%scldbg_copy((__private uchar *)&%s, (__private const uchar *)&%s, %d);", when, pointer.path, bits, format.Size)
}

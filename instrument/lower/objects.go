package lower

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/record"
)

// A pointer carries its object, a cldbg_object with the base, size and shadow, in a companion variable or parameter.
// One that can only point to one buffer needs none. One that has passed through memory or an integer has lost its
// object, which is looked up by its address. One that is taken from a struct's array also has that member's bounds.

const nowhere = "cldbg_nowhere()"

// The fields of an object's traits. The lowest four bits are the logarithm of the grain of Shadow.Words.
const (
	traitMarkShift   = 4
	traitSpaceShift  = 8
	traitMarked      = 1 << 11
	traitOriginShift = 12
	firstTraitFlag   = 20
)

// Shadow is what the probes know of one object.
type Shadow struct {
	Traits     uint32
	Words      uint64 // where a check's words for it begin, in the bulk memory or the area
	Registered bool   // it is private, and the context holds it while its function runs

	slot     int // of its size and shadow in the parameters, or 0
	grain    int // the bytes that one mark stands for
	marked   bool
	hasMarks bool   // although it may never be marked
	origin   int    // its number as a source of unset values, or 0
	marks    uint64 // where they begin, if it is shared
}

// Objects names the kernel's objects, and follows which one each pointer points into.
type Objects struct {
	*Unit
	Shadows []Shadow     // by ID
	Members []*ir.Member // the arrays that confine pointers, numbered from 1

	runtime  *Runtime
	tracked  bool // if not, every cldbg_object is ""
	finders  []types.Space
	samplers map[string]string
}

func (b *Objects) track() {
	b.tracked, b.Shadows = true, make([]Shadow, len(b.Table.Objects))
	for _, o := range b.Table.Objects[1:] {
		s := &b.Shadows[o.ID]
		s.Traits, s.Registered = uint32(o.Space)<<traitSpaceShift, o.Space == types.Private && b.Facts.Has(b.Facts.Escaped(), o.Target)
		if o.Arg >= 0 || o.Space == types.Local || o.Space == types.Global {
			s.slot = b.runtime.reserve(2, func(_ record.Settings, slots []uint64) { slots[0], slots[1] = b.extent(o), s.marks<<32|s.Words })
		}
	}
	b.runtime.Include(source("pointers"), "")
	b.runtime.DefineAll(map[string]any{
		"SPACE_SHIFT": traitSpaceShift, "LOCAL": int(types.Local), "GLOBAL": int(types.Global), "OFFSET_BITS": values.OffsetBits,
		"UNKNOWN_POINTER": fmt.Sprintf("%#xul", uint64(values.UnknownPointer)), "UNKNOWN_NARROW_POINTER": values.UnknownNarrowPointer,
		"NARROW_OFFSET_BITS": values.NarrowOffsetBits, "NARROW_OBJECTS": values.NarrowObjects,
	})
	b.On.Finish.Do(func() { b.runtime.Define("MEMBERS", len(b.Members) > 0) })
}

// extent returns what stands for an object's size on the device.
func (b *Objects) extent(o *record.Object) uint64 {
	switch o.Type.Kind {
	case types.Image:
		return b.Launch.Args[o.Arg].Image.Pixels()
	case types.Sampler:
		return b.Launch.Args[o.Arg].Sampler.Flags()
	}
	return b.Size(o)
}

// shadow returns the shadow of a target, which is all zeros if objects are not tracked.
func (b *Objects) shadow(t analysis.Target) Shadow {
	if !b.tracked {
		return Shadow{}
	}
	return b.Shadows[b.Table.ObjectOf(t).ID]
}

// Name returns a name that no other object and no macro has.
func (b *Objects) Name(t analysis.Target) string {
	o := b.Table.ObjectOf(t)
	if o.Var == nil {
		return fmt.Sprintf("literal_%d", o.ID)
	}
	return fmt.Sprintf("%s_%d", o.Name, o.ID)
}

// lvalue names an object inside a function.
func (b *Objects) lvalue(o *record.Object) string {
	if o.Space == types.Local {
		return "(*c->" + b.Name(o.Target) + ")"
	}
	return b.Name(o.Target)
}

func (b *Objects) declaration(t analysis.Target) string {
	o, aligned := b.Table.ObjectOf(t), 0
	if o.Var != nil {
		aligned = o.Var.Aligned
	}
	// In an object that is reached through casts, an aligned offset must also be an aligned address.
	if b.tracked && b.Facts.Has(b.Facts.Recast(), t) {
		aligned = max(aligned, min(maxAlign, 1<<Log2(max(o.Type.Size(), 1))), o.Type.Align())
	}
	return b.C.Declare(o.Type, b.Name(t)) + emit.Attributes(false, aligned)
}

// Of returns the cldbg_object of o, which if private belongs to the current function.
func (b *Objects) Of(o *record.Object) string {
	if !b.tracked || b.C.Static {
		return ""
	}
	s, marks := b.Shadows[o.ID], "0"
	if s.slot != 0 {
		return inContext(o)
	}
	if s.hasMarks {
		marks = "(ulong)" + b.Name(o.Target) + "_marks"
	}
	return fmt.Sprintf("cldbg_object_at((ulong)&%s, %d, %s, %d, %#x)", b.Name(o.Target), b.Size(o), marks, o.ID, s.Traits)
}

func inContext(o *record.Object) string { return fmt.Sprintf("c->o%d", o.ID) }

// Anywhere returns the cldbg_object of o in any function. If it is private, it must be registered.
func (b *Objects) Anywhere(o *record.Object) string {
	if o.Space == types.Private {
		return inContext(o)
	}
	return b.Of(o)
}

// describeShared builds the cldbg_object of each argument and shared variable, in the entry point.
func (b *Objects) describeShared() {
	for _, o := range b.Table.Objects[1:] {
		s := b.Shadows[o.ID]
		if s.slot == 0 || !b.Facts.Has(b.Facts.In(o.Space), o.Target) {
			continue
		}
		base, size := "(ulong)&"+b.Name(o.Var), fmt.Sprint(b.Size(o))
		if o.Arg >= 0 {
			base, size = "(ulong)"+b.Name(o.Var), fmt.Sprintf("cldbg_params[%d]", s.slot)
			if o.Var.Type.Kind != types.Pointer {
				base = "0"
			}
		}
		b.runtime.Field("cldbg_object o%d;", o.ID)
		b.C.Line("%s = cldbg_object_at(%s, %s, cldbg_params[%d], %d, %#x);", inContext(o), base, size, s.slot+1, o.ID, s.Traits)
	}
}

// sampler turns a constant into a sampler, which only a program-scope variable can portably hold.
func (b *Objects) sampler(bits string) Value {
	if b.samplers[bits] == "" {
		b.samplers[bits] = fmt.Sprintf("cldbg_sampler%d", len(b.samplers))
		b.C.Global("__constant sampler_t %s = %s;", b.samplers[bits], bits)
	}
	v := Value{Code: b.samplers[bits]}
	if b.tracked {
		v.Object = "cldbg_object_at(0, CLDBG_SAMPLING(" + bits + "), 0, 0, 0)"
	}
	return v
}

// fixed returns the only object that a register can refer to, if every function can name it.
func (b *Objects) fixed(v *ir.Var) *record.Object {
	held := b.Facts.Held(v)
	if held.Loose() || held.Confined() || v.Type.Kind == types.Sampler || v.Type.Kind == types.Pointer && v.Type.Elem.Space == types.Generic {
		return nil
	}
	if all := b.Table.ObjectsIn(held); len(all) == 1 && all[0].Space != types.Private {
		return all[0]
	}
	return nil
}

// register makes an object known to pointers that have lost theirs, and forget undoes that.
func (b *Objects) register(t analysis.Target) {
	if o := b.Table.ObjectOf(t); b.shadow(t).Registered {
		b.C.Line("%s = %s;", inContext(o), b.Of(o))
	}
}

func (b *Objects) forget(t analysis.Target) {
	if b.shadow(t).Registered {
		b.C.Line("%s.size = 0;", inContext(b.Table.ObjectOf(t)))
	}
}

// Resolve returns the object of a place behind a pointer, looking an address up if the pointer may have lost it.
func (b *Objects) Resolve(p Place, address string) string {
	if p.Object != "" && !p.Targets.Loose() {
		return p.Object
	}
	return b.find(p.Object, address, p.Space)
}

func (b *Objects) find(object, address string, space types.Space) string {
	if !slices.Contains(b.finders, space) {
		b.finders = append(b.finders, space)
	}
	return b.C.Set("cldbg_object", fmt.Sprintf("cldbg_find_%s(c, %s, (ulong)%s)", space, cmp.Or(object, nowhere), address))
}

// defineFinders writes the functions that find uses. An address just past an object counts only if it is in no other,
// and one in a function that has returned comes last.
func (b *Objects) defineFinders() {
	for id, s := range b.Shadows {
		if s.Registered {
			b.runtime.Field("cldbg_object o%d;", id)
		}
	}
	for _, space := range b.finders {
		var inside, past, ended strings.Builder
		last, count := nowhere, 0
		for _, o := range b.Table.ObjectsIn(b.Facts.Escaped()) {
			if !b.Facts.Has(b.Facts.In(space), o.Target) {
				continue
			}
			last, count = b.Anywhere(o), count+1
			if space == types.Generic {
				last = fmt.Sprintf("cldbg_moved(%[1]s, %[1]s.base, (ulong)(void *)(__%s void *)%[1]s.base)", last, o.Space)
			}
			fmt.Fprintf(&inside, "  o = %s;\n  if (address - o.base < o.size) return o;\n", last)
			fmt.Fprintf(&past, "  o = %s;\n  if (address - o.base == o.size && o.size) return o;\n", last)
			if o.Space == types.Private {
				fmt.Fprintf(&ended, "  o = %s;\n  if (address - o.base < %d && o.id) return o;\n", last, b.Size(o))
			}
		}
		if count != 1 {
			last = nowhere
		}
		b.C.Global("static cldbg_object cldbg_find_%s(CLDBG_C, cldbg_object o, ulong address) {\n  if (o.id) return o;\n%s%s%s  return %s;\n}",
			space, &inside, &past, &ended, last)
	}
}

// confine returns the object of a pointer to a place.
func (b *Objects) confine(p Place) string {
	member := analysis.Confinement(p.Expr)
	if member == nil || p.Object == "" || b.C.Static {
		return p.Object
	}
	b.Members = append(b.Members, member)
	return fmt.Sprintf("cldbg_confine(%s, %d, (ulong)&%s, %d)", p.Object, len(b.Members), p.Member, member.Type().Size())
}

// release returns the object of a pointer that is cast. One to another type is meant to see the whole object.
func (b *Objects) release(object string, cast *ir.Convert) string {
	from, to := cast.X.Type().Elem, cast.Type().Elem
	if object == "" || !b.Facts.Pointees(cast.X).Confined() || from.Kind == to.Kind && from.Size() == to.Size() {
		return object
	}
	return fmt.Sprintf("cldbg_confine(%s, 0, 0, 0)", object)
}

// moved returns the object of a pointer that has been given another address space.
func moved(from Value, to string) string {
	return fmt.Sprintf("cldbg_moved(%s, (ulong)%s, (ulong)%s)", cmp.Or(from.Object, nowhere), from.Code, to)
}

// OffsetIn returns how far a pointer is from the start of its object.
func OffsetIn(object, pointer string, format types.PointerFormat) string {
	const farAway = "1ul << 62" // no index brings it back into an object
	offset := fmt.Sprintf("(ulong)%s - %s.base", pointer, object)
	if format.Wraps { // a pointer to just before an object at address 0 is not 4 GiB after it
		offset = "(ulong)(int)(" + offset + ")"
	}
	if format.Null != 0 { // nor does an index lead from null into that object
		offset = fmt.Sprintf("(%s == 0 ? %s : %s)", pointer, farAway, offset)
	}
	return offset
}

// Pack returns the code of a pointer as it is recorded, an object and an offset in 8 bytes, and that object.
func (b *Objects) Pack(v Value, t *types.Type) (packed, object string) {
	object = cmp.Or(v.Object, nowhere)
	if b.Facts.Escaped().Overlaps(b.Facts.In(t.Elem.Space)) {
		object = b.find(v.Object, v.Code, t.Elem.Space)
	}
	return fmt.Sprintf("cldbg_pointer(%s, %s, %s == 0)", object, OffsetIn(object, v.Code, t.Format()), v.Code), object
}

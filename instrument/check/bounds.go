package check

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/findings"
	"github.com/cldbg/cldbg/instrument/emit"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

var bounds = Check{
	Name: "bounds", Kinds: []diag.Kind{diag.OutOfBounds},
	Doc: "An access outside its buffer, variable, array dimension or image, or through a null pointer.",
	Attach: func(k *lower.Kernel) {
		b := boundsCheck{k}
		b.growGuesses()
		k.Runtime.Include(source("bounds"), "")
		k.On.Guard.Do(b.guard)
		k.On.PixelGuard.Do(b.guardPixel)
	},
}

// SuspectSmall says that a buffer whose size was a guess was too small.
const SuspectSmall record.Suspects = 1 << 3

type boundsCheck struct{ *lower.Kernel }

// growGuesses has a survey report how large each buffer of a guessed size should be.
func (b boundsCheck) growGuesses() {
	const maxGrown = 256
	objects, grows := b.Table.Objects[:min(len(b.Table.Objects), maxGrown)], false
	guessed, extents := b.Runtime.Trait("GUESSED"), b.Runtime.Output("EXTENTS", maxGrown)
	for _, o := range objects {
		if b.Surveys && o.Arg >= 0 && b.Launch.Args[o.Arg].Assumed&launch.GuessedSize != 0 {
			b.Objects.Shadows[o.ID].Traits |= guessed
			grows = true
		}
	}
	b.Runtime.Define("GROWS", grows)
	b.Runtime.Define("SUSPECT_SMALL", SuspectSmall)
	b.Readers = append(b.Readers, func(s *record.Summary, head record.Words) {
		for _, o := range objects {
			if extent := head.At(extents + o.ID); extent != 0 && o.Arg >= 0 {
				s.Wanted[o.Arg] = uint64(extent)
			}
		}
	})
}

func (b boundsCheck) guard(g *lower.Guard) {
	access, size := g.Kind, g.Size()
	site := func(role any, depends ir.Expr, describe func(record.Failure) record.Description) *record.Site {
		return b.Faults.Site(role, record.Site{Kind: diag.OutOfBounds, Node: g.Node, Access: access, Size: size, Depends: []ir.Expr{depends}, Describe: describe})
	}
	for _, i := range g.Indexes {
		s := site(i.Node, i.Index, func(f record.Failure) record.Description {
			return describeIndex(access, i.Array, i.Index.Type().Kind, f.A, f.Item)
		})
		g.Refuse(fmt.Sprintf("(ulong)%s >= %d", i.Code, i.Array.Type().Len), b.Faults.Report(s, lower.SpoilsMemory, "(ulong)"+i.Code, g.Packed()))
	}
	if g.Pointer == "" || g.Inside {
		return
	}
	// A pointer that was taken from a struct's array must not run on into the next member.
	if g.Targets.Confined() {
		s := site([...]any{"member", access}, g.Expr, func(f record.Failure) record.Description { return b.describeOverrun(access, f) })
		offset := fmt.Sprintf("%s - %s.member_at", g.Where(), g.Object)
		g.Refuse(fmt.Sprintf("%[1]s.member && !cldbg_fits(%[1]s.member_size, %s, %d)", g.Object, offset, size),
			b.Faults.Report(s, lower.SpoilsMemory, emit.Call("cldbg_pack_number", g.Object+".member", offset), g.Packed()))
	}
	s := site(access, g.Expr, func(f record.Failure) record.Description { return b.describeStray(access, size, f) })
	s.Targets = g.Targets
	notNull := g.Pointer + " != 0"
	if g.Space == types.Local && !b.Table.Unit.Pointers.In(g.Space).IsFlat() {
		// With such pointers, LLVM 15 makes broken code for this test of a local array's own address.
		notNull = emit.Call("cldbg_hidden", notNull)
	}
	g.Refuse("!cldbg_inside("+g.Span()+")", fmt.Sprintf("cldbg_stray(c, %d, %d, %s, %s);", s.ID, b.Faults.Suppressors(g.Expr), g.Span(), notNull))
}

// element is the cause of stray accesses: those that first miss at the same place in the same work-item are one bug.
type element struct {
	of       any
	at, item uint64
}

// describeIndex describes a work-item's access to an array or vector, at an index of some kind.
func describeIndex(access record.Access, array ir.Expr, kind types.Kind, bits, item uint64) (d record.Description) {
	name, index, unit := ir.Text(array), fmt.Sprint(bits), "element"
	if kind.IsSigned() {
		index = fmt.Sprint(int64(bits))
	}
	if array.Type().Kind == types.Vector {
		unit = "lane"
	}
	d.Message = fmt.Sprintf("%s %s[%s]; %s has %s", findings.Verb(access), name, index, name, diag.Count(array.Type().Len, unit))
	if member, ok := array.(*ir.Member); ok {
		d.Related, d.Cause = findings.Declared(member.Field.Name, member.Field.Pos), element{member.Field, bits, item}
	} else if ref, named := analysis.Root(array).(*ir.VarRef); named {
		d.Related, d.Cause = findings.Declared(ref.Var.Name, ref.Var.Pos), element{ref.Var, bits, item}
	}
	return d
}

func (b boundsCheck) describeOverrun(access record.Access, f record.Failure) record.Description {
	at := values.DecodePointer(f.A)
	if at.Object == 0 || at.Object > len(b.Objects.Members) {
		return record.Description{Message: findings.Verb(access) + " an address outside its array"}
	}
	member := b.Objects.Members[at.Object-1]
	index := findings.Index(at.Offset, member.Type().Elem)
	if index >= 0 {
		index = max(index, int64(member.Type().Len)) // an access may begin inside
	}
	return describeIndex(access, member, types.Long, uint64(index), f.Item)
}

func (b boundsCheck) describeStray(access record.Access, size int, f record.Failure) record.Description {
	o, _ := b.Pointee(f.B)
	verb, offset, elem := findings.Verb(access), int64(f.A), o.Type
	switch {
	case f.B == math.MaxUint64:
		return record.Description{Message: verb + " a null pointer"}
	case o.ID == 0:
		return record.Description{Message: verb + " an address that is in no buffer or variable"}
	case o.Arg >= 0 && b.Launch.Args[o.Arg].Kind == launch.Null:
		return record.Description{Message: fmt.Sprintf("%s %s; %s is a null pointer", verb, findings.Element(o, offset), o.Name)}
	case o.Arg >= 0 && offset < 0 && uint64(-offset) <= b.Launch.Args[o.Arg].Lead:
		message := fmt.Sprintf("not checked: this launch, which uses %s, in the shared virtual memory before the pointer that it is given", findings.Element(o, offset))
		return record.Description{Message: message, Kind: diag.Unchecked, Severity: diag.SeverityWarning, Escapes: true}
	case o.Arg < 0 && elem.Kind == types.Array:
		elem = elem.Elem
	}
	stride, total := int64(max(elem.Size(), 1)), int64(b.Size(o))
	flat := o.Arg >= 0 || o.Type.Kind == types.Array && elem.Kind != types.Array
	message := fmt.Sprintf("%s %s at byte %d of %s; %s has %s", verb, diag.Count(size, "byte"), offset, o.Name, o.Name, diag.Count(total, "byte"))
	if first, last := findings.Index(offset, elem), findings.Index(offset+int64(size)-1, elem); flat && total%stride == 0 && elem.Kind != types.Void {
		span := fmt.Sprint(first)
		if last != first {
			span += fmt.Sprint("..", last)
		}
		message = fmt.Sprintf("%s %s[%s]; %s has %s", verb, o.Name, span, o.Name, diag.Count(total/stride, "element"))
	}
	wrapped := offset/stride > math.MaxInt32 // a negative index, as a uint
	notes := append(findings.Declared(o.Name, o.Pos), findings.Padding(b.Legend, o, offset)...)
	return record.Description{Message: message, Related: notes, Cause: element{o, f.A, f.Item}, Underruns: offset < 0 || wrapped}
}

// guardPixel refuses the reads and writes whose coordinates no sampler brings into the image.
func (b boundsCheck) guardPixel(p *lower.Pixel) {
	lanes, outside, reported := emit.Lanes(p.At.Code, p.Expr.Type()), make([]string, len(p.Sizes)), []string{"0", "0", "0"}
	for i, size := range p.Sizes {
		outside[i], reported[i] = fmt.Sprintf("(uint)%s >= (uint)%s", lanes[i], size), fmt.Sprintf("(uint)convert_int_sat_rtn(%s)", lanes[i])
		if types.IsFloat(p.Expr.Type()) {
			outside[i] = fmt.Sprintf("%[1]s < 0 || %[1]s > %s", lanes[i], size)
		}
	}
	fails := strings.Join(outside, " || ")
	if p.Sampler.Code != "" {
		const brings = "(CLDBG_NORMALIZED | CLDBG_ADDRESSING)"
		fails = fmt.Sprintf("!(%s.size & %s) && (%s)", p.Sampler.Object, brings, fails)
	}
	s := b.Faults.Site(nil, record.Site{Kind: diag.OutOfBounds, Node: p.Node, Depends: []ir.Expr{p.Expr}, Targets: p.Targets, Describe: func(f record.Failure) record.Description {
		o, at := b.Object(f.B>>32), []int32{int32(f.A), int32(f.A >> 32), int32(f.B)}
		message := findings.Verb(p.Kind) + " " + pixelName(o, at[:len(p.Sizes)])
		if o.Arg >= 0 {
			message += fmt.Sprintf("; %s is %s", o.Name, b.Launch.Args[o.Arg].Image)
		}
		return record.Description{Message: message, Related: findings.Declared(o.Name, o.Pos), Underruns: slices.Min(at) < 0}
	}})
	xy := fmt.Sprintf("upsample((uint)%s, (uint)%s)", reported[1], reported[0])
	p.Refuse(fails, b.Faults.Report(s, lower.SpoilsMemory, xy, fmt.Sprintf("upsample(%s.id, (uint)%s)", p.Object, reported[2])))
}

func pixelName(image *record.Object, at []int32) string {
	texts := make([]string, len(at))
	for i, coordinate := range at {
		texts[i] = fmt.Sprint(coordinate)
	}
	return fmt.Sprintf("pixel (%s) of %s", strings.Join(texts, ", "), image.Name)
}

// refuse guards an access through a pointer with a check whose message needs only the object and the offset.
func refuse(k *lower.Kernel, g *lower.Guard, kind diag.Kind, when string, message func(o *record.Object, offset int64) string) {
	s := k.Faults.Site(g.Kind, record.Site{Kind: kind, Node: g.Node, Access: g.Kind, Depends: []ir.Expr{g.Expr}, Describe: func(f record.Failure) record.Description {
		o := k.Object(f.A)
		return record.Description{Message: message(o, int64(f.B)), Related: findings.Declared(o.Name, o.Pos)}
	}})
	g.Refuse(when, k.Faults.Report(s, lower.SpoilsMemory, g.Object+".id", g.Where()))
}

package instrument

import (
	"fmt"
	"math"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
)

// check is a condition under which an access must not happen, and what to do instead.
type check struct{ fails, instead string }

// guarded prints an access behind its checks. If one fails, result is zero.
func (g *generator) guarded(p place, node ir.Node, access int, result value, body func(place)) {
	p = g.located(p)
	var checks []check
	if g.probing {
		checks = g.accessChecks(p, node, access)
	}
	if len(checks) > 0 && result.code != "" {
		t := p.valueType()
		if e, ok := node.(*ir.Builtin); ok && access&accessAtomic != 0 {
			t = e.Type()
		}
		g.assignValue(result, g.zero(t), t)
	}
	g.unless(checks, func() { body(p) })
}

func (g *generator) unless(checks []check, body func()) {
	for i, c := range checks {
		if i == 0 {
			g.emit("if (%s) {", c.fails)
		} else {
			g.raw("} else if (%s) {", c.fails)
		}
		g.raw("%s", c.instead)
	}
	if len(checks) == 0 {
		body()
		return
	}
	g.raw("} else {")
	body()
	g.raw("}")
}

func verb(access int) string {
	switch {
	case access&accessAtomic != 0:
		return "atomic access to"
	case access&accessWrite != 0:
		return "write to"
	}
	return "read of"
}

func (g *generator) accessChecks(p place, node ir.Node, access int) (checks []check) {
	for _, index := range p.indexes {
		id := g.site(diag.OutOfBounds, node, index.node, func(d detail) description {
			return describeIndex(access, index.array, index.index.Type().Kind, d.a, d.item)
		})
		g.amend(id, func(s *site) { s.access, s.size, s.depends = access, p.size(), []ir.Expr{index.index} })
		checks = append(checks, check{
			fmt.Sprintf("(ulong)%s >= %d", index.code, index.length),
			fault(id, g.hushers(index.index), spoiledMemory, "(ulong)"+index.code, p.packed()),
		})
	}
	if p.pointer == "" {
		return checks
	}
	hushers, size := g.hushers(p.expr), p.size()
	if !p.inside && p.targets.Confined() {
		checks = append(checks, g.memberCheck(p, node, access))
	}
	if !p.inside {
		id := g.site(diag.OutOfBounds, node, access, func(d detail) description { return g.describeStray(access, size, d) })
		g.amend(id, func(s *site) { s.access, s.size, s.depends, s.targets = access, size, []ir.Expr{p.expr}, p.targets })
		checks = append(checks, check{
			fmt.Sprintf("!cldbg_inside(%s, %s, %d)", p.object, p.where(), size),
			fmt.Sprintf("cldbg_stray(c, %d, %d, %s, %s, %d, %s);", id, hushers, p.object, p.where(), size, g.isNotNull(p)),
		})
	}
	failure := func(kind diag.Kind, fails string, describe func(*Object, int64) string) {
		id := g.site(kind, node, access, func(d detail) description {
			o := g.object(d.a)
			return description{message: describe(o, int64(d.b)), related: []diag.Note{o.declaredHere()}}
		})
		g.amend(id, func(s *site) { s.access, s.depends = access, []ir.Expr{p.expr} })
		checks = append(checks, check{fails, fault(id, hushers, spoiledMemory, p.object+".id", p.where())})
	}
	if align := g.alignment(p); align > 1 {
		failure(diag.Misaligned, fmt.Sprintf("%s & %d", p.where(), align-1), func(o *Object, offset int64) string {
			return fmt.Sprintf("%s %s at byte %d of %s, which is not a multiple of %d", verb(access), p.t.Unqualified(), offset, o.Name, align)
		})
	}
	if forbidden := g.forbiddenModes(p.targets, access); forbidden != 0 {
		failure(diag.AccessMode, fmt.Sprintf("%s.traits & %#x", p.object, forbidden), func(o *Object, offset int64) string {
			use, mode := accessRead, "write-only"
			if g.plan.Launch.Args[o.Arg].ReadOnly {
				use, mode = access, "read-only"
			}
			return fmt.Sprintf("%s %s; the host made %s %s", verb(use), elementName(o, offset), o.Name, mode)
		})
	}
	return checks
}

// alignment returns what a place's offset must be a multiple of, or 0 if it cannot be wrong.
func (g *generator) alignment(p place) int {
	if p.run {
		return p.align
	}
	return min(p.align, p.t.Align())
}

func (g *generator) forbiddenModes(targets analysis.Set, access int) (forbidden uint32) {
	for t := range g.facts.Each(targets) {
		if o := g.table.objects[t]; o.Arg >= 0 {
			forbidden |= g.traits(o)
		}
	}
	if forbidden &= traitReadOnly | traitWriteOnly; access&accessWrite == 0 {
		forbidden &^= traitReadOnly
	}
	if access&accessRead == 0 {
		forbidden &^= traitWriteOnly
	}
	return forbidden
}

// object returns the object with a recorded number, or the one that stands for none.
func (p *Program) object(id uint64) *Object {
	if id >= uint64(len(p.table.Objects)) {
		id = 0
	}
	return p.table.Objects[id]
}

// element is the cause of stray accesses: those that first miss at the same place in the same work-item are one bug.
type element struct {
	of       any
	at, item uint64
}

// describeIndex describes a work-item's access to an array or vector, at an index of some kind.
func describeIndex(access int, array ir.Expr, kind types.Kind, bits, item uint64) description {
	name, index, unit := ir.Text(array), fmt.Sprint(bits), "element"
	if kind.IsSigned() {
		index = fmt.Sprint(int64(bits))
	}
	if array.Type().Kind == types.Vector {
		unit = "lane"
	}
	d := description{message: fmt.Sprintf("%s %s[%s]; %s has %s", verb(access), name, index, name, diag.Count(array.Type().Len, unit))}
	if member, ok := array.(*ir.Member); ok {
		d.related = []diag.Note{{Pos: member.Field.Pos, Message: member.Field.Name + " is declared here"}}
		d.cause = element{member.Field, bits, item}
	} else if ref, named := analysis.Root(array).(*ir.VarRef); named {
		d.related = []diag.Note{{Pos: ref.Var.Pos, Message: ref.Var.Name + " is declared here"}}
		d.cause = element{ref.Var, bits, item}
	}
	return d
}

func (p *Program) describeStray(access, size int, d detail) description {
	o, offset := p.object(uint64(values.DecodePointer(d.b).Object)), int64(d.a)
	switch {
	case d.b == math.MaxUint64:
		return description{message: verb(access) + " a null pointer"}
	case o.ID == 0:
		return description{message: verb(access) + " an address that is in no buffer or variable"}
	case o.Arg >= 0 && p.plan.Launch.Args[o.Arg].Kind == launch.Null:
		return description{message: fmt.Sprintf("%s %s; %s is a null pointer", verb(access), elementName(o, offset), o.Name)}
	}
	elem, total := int64(max(elementOf(o).Size(), 1)), int64(p.size(o))
	flat := o.Arg >= 0 || o.Type.Kind == types.Array && o.Type.Elem.Kind != types.Array
	message := fmt.Sprintf("%s %s at byte %d of %s; %s has %s", verb(access), diag.Count(size, "byte"), offset, o.Name, o.Name, diag.Count(total, "byte"))
	if first, last := floorDiv(offset, elem), floorDiv(offset+int64(size)-1, elem); flat && total%elem == 0 && elementOf(o).Kind != types.Void {
		span := fmt.Sprint(first)
		if last != first {
			span += fmt.Sprint("..", last)
		}
		message = fmt.Sprintf("%s %s[%s]; %s has %s", verb(access), o.Name, span, o.Name, diag.Count(total/elem, "element"))
	}
	wrapped := offset/elem > math.MaxInt32 // a negative index, as a uint
	return description{message: message, related: []diag.Note{o.declaredHere()}, cause: element{o, d.a, d.item}, underruns: offset < 0 || wrapped}
}

func elementOf(o *Object) *types.Type {
	if o.Arg < 0 && o.Type.Kind == types.Array {
		return o.Type.Elem
	}
	return o.Type
}

// elementName names the element of o that holds a byte, such as tile[2][3].
func elementName(o *Object, offset int64) string {
	name, t := o.Name, o.Type
	if t == nil {
		return name
	}
	if o.Arg >= 0 {
		t = types.ArrayOf(t, -1)
	}
	for ; t.Kind == types.Array; t = t.Elem {
		size := int64(max(t.Elem.Size(), 1))
		index := floorDiv(offset, size)
		name, offset = fmt.Sprintf("%s[%d]", name, index), offset-index*size
	}
	return name
}

func floorDiv(n, d int64) int64 {
	if n%d < 0 {
		return n/d - 1
	}
	return n / d
}

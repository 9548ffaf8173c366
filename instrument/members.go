package instrument

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

// A pointer that is taken from a struct's array carries that member's bounds
// beside its object's, so that it cannot run on into the next member unseen.

// confine returns the object of a pointer to a place.
func (g *generator) confine(p place) string {
	member := analysis.Confinement(p.expr)
	if member == nil || p.object == "" || g.static {
		return p.object
	}
	g.members = append(g.members, member)
	return fmt.Sprintf("cldbg_confine(%s, %d, (ulong)&%s, %d)", p.object, len(g.members), p.member, member.Type().Size())
}

// release returns the object of a pointer that is cast. One to another type is meant to see the whole object.
func (g *generator) release(object string, cast *ir.Convert) string {
	from, to := cast.X.Type(), cast.Type()
	if object == "" || !g.facts.Pointees(cast.X).Confined() || from.Elem.Kind == to.Elem.Kind && from.Elem.Size() == to.Elem.Size() {
		return object
	}
	return fmt.Sprintf("cldbg_confine(%s, 0, 0, 0)", object)
}

// confines reports whether any pointer of the kernel has a member's bounds.
func (g *generator) confines() bool { return len(g.members) > 0 }

func (g *generator) memberCheck(p place, node ir.Node, access int) check {
	const role = "member"
	id := g.site(diag.OutOfBounds, node, [...]any{role, access}, func(d detail) description { return g.describeOverrun(access, d) })
	g.amend(id, func(s *site) { s.access, s.size, s.depends = access, p.size(), []ir.Expr{p.expr} })
	offset := fmt.Sprintf("%s - %s.member_at", p.where(), p.object)
	return check{
		fmt.Sprintf("%[1]s.member && !cldbg_fits(%[1]s.member_size, %s, %d)", p.object, offset, p.size()),
		fault(id, g.hushers(p.expr), spoiledMemory, fmt.Sprintf("cldbg_pack_number(%s.member, %s)", p.object, offset), p.packed()),
	}
}

func (p *Program) describeOverrun(access int, d detail) description {
	at := values.DecodePointer(d.a)
	if at.Object == 0 || at.Object > len(p.members) {
		return description{message: verb(access) + " an address outside its array"}
	}
	member := p.members[at.Object-1]
	t := member.Type()
	index := floorDiv(at.Offset, int64(max(t.Elem.Size(), 1)))
	if index >= 0 {
		index = max(index, int64(t.Len)) // an access may begin inside
	}
	return describeIndex(access, member, types.Long, uint64(index), d.item)
}

package instrument

import (
	"cmp"

	"github.com/cldbg/cldbg/clc/types"
)

// A digest sums up one work-item's history in a word. Two builds of a kernel
// give the same one if it takes the same steps and makes the same numbers.

// digestStep goes by position, since macros may number the steps of two builds differently.
func (g *generator) digestStep(point *Point) {
	g.emit("cldbg_digest(c, %dul);", uint64(point.Pos.Line)<<32|uint64(point.Pos.Col))
}

func (g *generator) digestStore(p place, v value) {
	if p.offset != "" {
		g.emit("cldbg_digest(c, %s);", p.where())
	}
	if p.t.Kind == types.Pointer && v.object != "" {
		g.emit("cldbg_digest(c, %s);", g.packPointer(v, p.t))
	}
	g.digestValue(v, p.t.Unqualified())
}

func (g *generator) digestValue(v value, t *types.Type) {
	if t.IsAggregate() {
		// Padding and addresses differ between runs that agree.
		g.eachScalar(v.code, t, (*types.Type).IsNumeric, func(part leaf, _ bool) { g.digestValue(value{code: part.path}, part.t) })
		return
	}
	if !t.IsNumeric() {
		return
	}
	for i, lane := range laneCodes(v.code, t) {
		g.emit("if (!((%s) >> %d & 1)) cldbg_digest(c, %s);", cmp.Or(v.unset, "0"), i, g.bitsOf(lane, t.Lane()))
	}
}

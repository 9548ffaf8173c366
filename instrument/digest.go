package instrument

import (
	"fmt"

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
		g.digestParts(v.code, t, 0)
		return
	}
	if !t.IsNumeric() {
		return
	}
	for i, lane := range laneCodes(v.code, t) {
		g.emit("if (!((%s) >> %d & 1)) cldbg_digest(c, %s);", or(v.unset, "0"), i, g.bitsOf(lane, t.Lane()))
	}
}

// digestParts leaves out padding and addresses, which differ between runs that agree.
func (g *generator) digestParts(code string, t *types.Type, depth int) {
	switch {
	case t.Kind == types.Array:
		i := fmt.Sprintf("_i%d", depth)
		g.nest(fmt.Sprintf("for (int %[1]s = 0; %[1]s < %[2]d; %[1]s++)", i, t.Len), func() { g.digestParts(code+"["+i+"]", t.Elem, depth+1) })
	case t.Record != nil:
		for _, field := range t.Record.Fields {
			g.digestParts(code+"."+fieldName(field), field.Type, depth)
		}
	default:
		g.digestValue(value{code: code}, t)
	}
}

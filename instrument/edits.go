package instrument

import (
	"encoding/binary"
	"fmt"

	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
)

// Edit is an assignment made in the debugger, which a pass repeats just before a step runs.
type Edit struct {
	Item   uint64 // the linear global id
	Step   uint64 // how many steps the work-item had taken before this one
	Point  *Point
	Object *Object
	Offset int64
	Type   *types.Type
	Value  []byte // as in an Event
}

func (e Edit) replayable() bool {
	return e.Object.Space != types.Constant && e.Object.Type.Kind < types.Image && (e.Type.Kind == types.Pointer || !hasPointers(e.Type))
}

// pointee returns where the pointer that an edit assigns leads. The object is nil for null, and for any other type.
func (t *Table) pointee(e Edit) (*Object, int64) {
	if e.Type.Kind != types.Pointer {
		return nil, 0
	}
	pointer := values.DecodePointer(binary.LittleEndian.Uint64(e.Value))
	if pointer.Object == 0 || pointer.Object >= len(t.Objects) {
		return nil, 0
	}
	return t.Objects[pointer.Object], pointer.Offset
}

func (g *generator) applyEdits(point *Point) {
	for _, edit := range g.plan.Edits {
		if edit.Point.ID == point.ID {
			g.applyEdit(edit)
		}
	}
	if len(g.plan.Edits) > 0 {
		g.emit("c->steps += !c->quiet;")
	}
}

func (g *generator) applyEdit(edit Edit) {
	o, t := g.table.Objects[edit.Object.ID], edit.Type.Unqualified()
	p := place{t: t, space: o.Space, named: o, object: contextObject(o), at: int(edit.Offset), marked: g.shadows[o.ID].marked}
	when := fmt.Sprintf("if (c->item == %du && c->steps == %dul && !c->quiet && cldbg_inside(%s, %d, %d))", edit.Item, edit.Step, p.object, p.at, t.Size())
	g.nest(when, func() {
		held := g.temp(t)
		if to, offset := g.table.pointee(edit); to != nil {
			g.emit("%s = (%s)(__%s void *)(%s.base + %dl);", held, g.names.spell(t), to.Space, g.anywhere(to), offset)
		} else {
			for i, b := range edit.Value {
				g.emit("((__private uchar *)&%s)[%d] = %d;", held, i, b)
			}
		}
		for i := range edit.Value {
			g.emit("((__%s uchar *)%s.base)[%d] = ((__private uchar *)&%s)[%d];", o.Space, p.object, p.at+i, held, i)
		}
		g.storeMarks(p, value{})
		g.recordAccess(Store, p, value{code: held}, nil)
	})
}

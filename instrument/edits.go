package instrument

import (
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

	// Place, if it is not nil, makes this an overlay: every work-item that shares the memory sees the value from there on.
	Place Place
}

func (e Edit) replayable() bool {
	return e.Object.Space != types.Constant && e.Object.Type.Kind < types.Image && (e.Type.Kind == types.Pointer || !hasPointers(e.Type))
}

// pointee returns where the pointer that an edit assigns leads. The object is nil for null, and for any other type.
func (t *Table) pointee(e Edit) (*Object, int64) {
	if e.Type.Kind != types.Pointer {
		return nil, 0
	}
	pointer := values.New(e.Type, e.Value).Pointer()
	if pointer.Object == 0 || pointer.Object >= len(t.Objects) {
		return nil, 0
	}
	return t.Objects[pointer.Object], pointer.Offset
}

func (g *generator) applyEdits(point *Point) {
	for _, edit := range g.plan.Edits {
		if edit.Place == nil && edit.Point.ID == point.ID {
			g.applyEdit(edit)
		}
	}
	g.passOverlays(g.depth, fmt.Sprint(point.ID))
	if len(g.plan.Edits) > 0 {
		g.emit("c->steps += !c->quiet;")
	}
}

func (g *generator) editedPlace(edit Edit) place {
	o := g.table.Objects[edit.Object.ID]
	return place{t: edit.Type.Unqualified(), space: o.Space, named: o, object: contextObject(o), at: int(edit.Offset), marked: g.shadows[o.ID].marked}
}

func (g *generator) applyEdit(edit Edit) {
	p := g.editedPlace(edit)
	o, t := p.named, p.t
	when := fmt.Sprintf("if (c->item == %du && c->steps == %dul && !c->quiet && cldbg_inside(%s, %d, %d))", edit.Item, edit.Step, p.object, p.at, t.Size())
	g.nest(when, func() {
		held := g.temp(t)
		if to, offset := g.table.pointee(edit); to != nil {
			g.emit("%s = (%s)(__%s void *)(%s.base + %dl);", held, g.names.spell(t), to.Space, g.anywhere(to), offset)
		} else if t.Kind == types.Pointer {
			g.emit("%s = 0;", held) // the device's null, whose bits need not be zero
		} else {
			for i, b := range edit.Value {
				g.emit("((__private uchar *)&%s)[%d] = %d;", held, i, b)
			}
		}
		for i := range edit.Value {
			g.emit("((__%s uchar *)%s.base)[%d] = ((__private uchar *)&%s)[%d];", o.Space, p.object, p.at+i, held, i)
		}
		g.noteEdit(edit, held)
	})
}

// noteEdit marks the edited bytes as set, and records a Store whose Point is the edit's.
func (g *generator) noteEdit(edit Edit, held string) {
	p := g.editedPlace(edit)
	g.storeMarks(p, value{})
	if g.tracing() {
		r, pointer := g.accessRecord(Store, p, nil)
		r.point, r.pos = edit.Point, edit.Point.Pos
		g.recordValue(r, pointer, value{code: held}, p.t, g.isShared(p.space))
	}
}

// IsEdit reports whether an event is an assignment made in the debugger, at the step Point.
func (e *Event) IsEdit() bool { return e.Kind == Store && e.Point != nil }

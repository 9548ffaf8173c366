package eval

import (
	"errors"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

var errOutside = errors.New("the access is outside its object")

// spill puts a copy of v in a new object that lasts until the evaluation ends.
func (m *machine) spill(v value.Value) value.Pointer {
	v = v.Clone()
	m.temporaries = append(m.temporaries, &v)
	return value.Pointer{Object: value.MaxObject + 1 - len(m.temporaries)}
}

// temporary returns the spilled value that p points into, or nil.
func (m *machine) temporary(p value.Pointer) *value.Value {
	if i := value.MaxObject - p.Object; i < len(m.temporaries) {
		return m.temporaries[i]
	}
	return nil
}

func inside(object *value.Value, p value.Pointer, size int) bool {
	return p.Offset >= 0 && p.Offset+int64(size) <= int64(len(object.Bytes))
}

func (m *machine) read(p value.Pointer, t *types.Type) (value.Value, error) {
	switch object := m.temporary(p); {
	case object == nil:
		v, err := m.env.Read(p, t)
		return v.Clone(), err
	case !inside(object, p, t.Size()):
		return value.Value{}, errOutside
	default:
		return object.Slice(int(p.Offset), t).Clone(), nil
	}
}

func (m *machine) write(p value.Pointer, v value.Value) error {
	switch object := m.temporary(p); {
	case object == nil:
		m.forgetTemporaries(&v)
		return m.env.Write(p, v)
	case !inside(object, p, len(v.Bytes)):
		return errOutside
	default:
		object.Put(int(p.Offset), v)
		return nil
	}
}

// forgetTemporaries marks as unknown the pointers in v that mean nothing outside this evaluation.
func (m *machine) forgetTemporaries(v *value.Value) {
	if len(m.temporaries) == 0 {
		return
	}
	var visit func(part value.Value, offset int)
	visit = func(part value.Value, offset int) {
		switch t := part.Type; {
		case t.Kind == types.Pointer && m.temporary(part.Pointer()) != nil:
			*v = v.Clone()
			v.Mark(offset, t.Size(), value.Unknown)
		case t.Kind == types.Struct, t.Kind == types.Array && !t.Elem.IsNumeric():
			for i := range part.Len() {
				_, inner := value.Part(t, i)
				visit(part.At(i), offset+inner)
			}
		}
	}
	visit(*v, 0)
}

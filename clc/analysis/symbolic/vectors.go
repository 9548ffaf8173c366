package symbolic

import (
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// A component of a vector is what the language calls a lane, which here means a work-item.

// isCoordinates reports whether a type is a vector whose components are followed: one that indices are kept in.
func isCoordinates(t *types.Type) bool {
	return t.Kind == types.Vector && t.Len <= 4 && isInteger(t.Elem) && t.Elem.Size() >= types.Int.Size()
}

// component returns one of a vector of type t, or for all of them a scalar itself.
func (v value) component(t *types.Type, i int) value {
	switch {
	case t.Kind != types.Vector:
		return v
	case i < len(v.components):
		return v.components[i]
	}
	return value{}
}

// byComponent returns a scalar or a vector of type t.
func byComponent(t *types.Type, component func(i int) value) (v value) {
	if t.Kind != types.Vector {
		return component(0)
	}
	if isCoordinates(t) {
		for i := range t.Len {
			v.components = append(v.components, component(i))
		}
	}
	return v
}

func swizzled(e *ir.Swizzle, vector value) value {
	return byComponent(e.Type(), func(i int) value { return vector.component(e.X.Type(), e.Lanes[i]) })
}

// replaced returns a vector after a store to a swizzle of it.
func replaced(e *ir.Swizzle, vector, stored value) value {
	return byComponent(e.X.Type(), func(i int) value {
		if at := slices.Index(e.Lanes, i); at >= 0 {
			return stored.component(e.Type(), at)
		}
		return vector.component(e.X.Type(), i)
	})
}

func joinedParts(e *ir.VectorLit, parts []value) value {
	var all []value
	for i, part := range e.Parts {
		for j := range part.Type().Lanes() {
			all = append(all, parts[i].component(part.Type(), j))
		}
	}
	return byComponent(e.Type(), func(i int) value { return all[i] })
}

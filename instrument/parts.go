package instrument

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/types"
)

// The walks over the parts of a type. Nested unions can have exponentially many paths, so none follows them all.

// A leaf is a scalar, vector or pointer inside a type.
type leaf struct {
	path   string
	offset int
	t      *types.Type
}

// eachLeaf visits the leaves of t, and stops early when visit returns false.
func eachLeaf(t *types.Type, at leaf, visit func(leaf) bool) bool {
	if t.Size() == 0 {
		return true
	}
	switch t.Kind {
	case types.Array:
		for i := range t.Len {
			if !eachLeaf(t.Elem, leaf{path: fmt.Sprintf("%s[%d]", at.path, i), offset: at.offset + i*t.Elem.Size()}, visit) {
				return false
			}
		}
	case types.Struct:
		for _, field := range t.Record.Fields {
			if !eachLeaf(field.Type, leaf{path: at.path + "." + fieldName(field), offset: at.offset + field.Offset}, visit) {
				return false
			}
		}
	default:
		at.t = t
		return visit(at)
	}
	return true
}

// eachScalar prints visit's code for each part of a value that passes a test and is no aggregate, with loops for arrays.
func (g *generator) eachScalar(code string, t *types.Type, test func(*types.Type) bool, visit func(part leaf, inUnion bool)) {
	type placed struct {
		record *types.Record
		offset int
	}
	seen := map[placed]bool{}
	var walk func(at leaf, inUnion bool)
	walk = func(at leaf, inUnion bool) {
		switch t := at.t; {
		case !contains(t, test) || seen[placed{t.Record, at.offset}]:
		case t.Kind == types.Array:
			i := g.fresh("i")
			g.nest(fmt.Sprintf("for (int %[1]s = 0; %[1]s < %[2]d; %[1]s++)", i, t.Len), func() { walk(leaf{at.path + "[" + i + "]", at.offset, t.Elem}, inUnion) })
		case t.Record != nil:
			seen[placed{t.Record, at.offset}] = true
			for _, field := range t.Record.Fields {
				walk(leaf{at.path + "." + fieldName(field), at.offset + field.Offset, field.Type}, inUnion || t.Kind == types.Union)
			}
		default:
			visit(at, inUnion)
		}
	}
	walk(leaf{path: code, t: t}, false)
}

// typesIn returns the records, each once, and the scalars, vectors and pointers that make up t.
func typesIn(t *types.Type) (found []*types.Type) {
	seen := map[*types.Record]bool{}
	var visit func(*types.Type)
	visit = func(t *types.Type) {
		switch {
		case t.Kind == types.Array:
			visit(t.Elem)
		case t.Record == nil:
			found = append(found, t)
		case !seen[t.Record]:
			seen[t.Record], found = true, append(found, t)
			for _, field := range t.Record.Fields {
				visit(field.Type)
			}
		}
	}
	visit(t)
	return found
}

func contains(t *types.Type, match func(*types.Type) bool) bool {
	return slices.ContainsFunc(typesIn(t), match)
}

func isPointer(t *types.Type) bool { return t.Kind == types.Pointer }

func hasPointers(t *types.Type) bool { return contains(t, isPointer) }

func hasAtomics(t *types.Type) bool { return contains(t, func(t *types.Type) bool { return t.Atomic }) }

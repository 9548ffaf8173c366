package instrument

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/types"
)

// The walks over the parts of a type. Nested unions can have exponentially many paths, so none follows them all.

// A leaf is a scalar, vector or pointer inside a type.
type leaf struct {
	path    string
	offset  int
	strides string // the terms that the loops over arrays add to its offset
	t       *types.Type
}

// denseSize returns how many of t's first bytes are part of its value: for a union, whichever member it holds.
func denseSize(t *types.Type) int {
	switch t.Kind {
	case types.Vector:
		return t.Len * t.Elem.Size()
	case types.Union:
		size := t.Size()
		for _, field := range t.Record.Fields {
			if contains(field.Type, isUnion) {
				return min(size, 1)
			}
			size = min(size, denseSize(field.Type))
		}
		return size
	case types.Array:
		if dense := denseSize(t.Elem); dense < t.Elem.Size() {
			return min(dense, t.Size())
		}
	case types.Struct:
		end := 0
		for _, field := range t.Record.Fields {
			if field.Offset != end {
				break
			}
			end += denseSize(field.Type)
		}
		return end
	}
	return t.Size()
}

// eachSpan prints visit's code for the spans of t's bytes that are no padding, with loops for arrays.
func (g *generator) eachSpan(t *types.Type, visit func(offset string, size int)) {
	var walk func(t *types.Type, offset string)
	walk = func(t *types.Type, offset string) {
		switch dense := denseSize(t); {
		case t.Size() == 0:
		case dense < t.Size() && t.Kind == types.Array:
			i := g.fresh("i")
			g.nest(fmt.Sprintf("for (int %[1]s = 0; %[1]s < %[2]d; %[1]s++)", i, t.Len), func() {
				walk(t.Elem, fmt.Sprintf("%s + %s * %d", offset, i, t.Elem.Size()))
			})
		case dense < t.Size() && t.Kind == types.Struct:
			for _, field := range t.Record.Fields {
				walk(field.Type, fmt.Sprintf("%s + %d", offset, field.Offset))
			}
		default:
			visit(offset, dense)
		}
	}
	walk(t, "0")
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
			g.nest(fmt.Sprintf("for (int %[1]s = 0; %[1]s < %[2]d; %[1]s++)", i, t.Len), func() {
				walk(leaf{at.path + "[" + i + "]", at.offset, fmt.Sprintf("%s + %s * %d", at.strides, i, t.Elem.Size()), t.Elem}, inUnion)
			})
		case t.Record != nil:
			seen[placed{t.Record, at.offset}] = true
			for _, field := range t.Record.Fields {
				walk(leaf{at.path + "." + fieldName(field), at.offset + field.Offset, at.strides, field.Type}, inUnion || t.Kind == types.Union)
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

func isUnion(t *types.Type) bool { return t.Kind == types.Union }

func isPointer(t *types.Type) bool { return t.Kind == types.Pointer }

func hasPointers(t *types.Type) bool { return contains(t, isPointer) }

func hasAtomics(t *types.Type) bool { return contains(t, func(t *types.Type) bool { return t.Atomic }) }

package types

import "slices"

// Parts returns the records, each once, and the scalars, vectors and pointers that make up t.
func (t *Type) Parts() (found []*Type) {
	seen := map[*Record]bool{}
	var visit func(*Type)
	visit = func(t *Type) {
		switch {
		case t.Kind == Array:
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

// Contains reports whether one of t's parts matches.
func (t *Type) Contains(match func(*Type) bool) bool { return slices.ContainsFunc(t.Parts(), match) }

// IsPointer reports whether t is a pointer.
func IsPointer(t *Type) bool { return t.Kind == Pointer }

// IsFloat reports whether t is a scalar or vector of any floating-point type.
func IsFloat(t *Type) bool { return t.Lane().Kind.IsFloat() }

// IsHalf reports whether t is half or a vector of it.
func IsHalf(t *Type) bool { return t.Lane().Kind == Half }

// IsEvent reports whether t is event_t.
func IsEvent(t *Type) bool { return t.Kind == Opaque && t.Builtin == "event_t" }

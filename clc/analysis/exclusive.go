package analysis

import (
	"cmp"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
)

// Exclusive reports whether every access to a buffer is to one element that
// belongs to the work-item alone, so that none can race.
func (r *Ranges) Exclusive(buffer Buffer) bool {
	var index *Range
	for _, access := range r.facts.Accesses {
		if !r.facts.Has(access.Targets, buffer) {
			continue
		}
		element, _ := Root(access.Lvalue).(*ir.Index)
		if element == nil || r.Parameter(element.X) != buffer.Param {
			return false
		}
		found, ok := r.Of(element.Index)
		if !ok || !found.affine || index != nil && *index != found {
			return false
		}
		index = &found
	}
	return index == nil || r.distinct(*index, 1, len(index.weights))
}

// distinct reports whether spans of a size never overlap as the first few ids vary:
// whether each one's weight is more than all the lighter ones can add up to.
func (r *Ranges) distinct(index Range, size int64, ids int) bool {
	type axis struct{ weight, extent int64 }
	var axes []axis
	for i, extent := range slices.Concat(r.shape.Local[:], r.shape.Groups[:])[:ids] {
		if extent > 1 {
			axes = append(axes, axis{max(index.weights[i], -index.weights[i]), int64(extent)})
		}
	}
	slices.SortFunc(axes, func(a, b axis) int { return cmp.Compare(a.weight, b.weight) })
	span := size - 1
	for _, a := range axes {
		if a.weight <= span {
			return false
		}
		span += a.weight * (a.extent - 1)
	}
	return true
}

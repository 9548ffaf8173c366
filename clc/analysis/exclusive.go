package analysis

import (
	"cmp"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Exclusive reports whether every access to a buffer or image is to one element
// that belongs to the work-item alone, so that none can race.
func Exclusive(r *Ranges, buffer Buffer) bool {
	var index *Range
	for _, access := range r.facts.Accesses {
		if !r.facts.Has(access.Targets, buffer) {
			continue
		}
		found, ok := elementOf(r, access, buffer)
		if !ok || !found.affine || index != nil && !index.alike(found) {
			return false
		}
		index = &found
	}
	return index == nil || distinct(r, *index, 1, axes)
}

// elementOf bounds the index of the element that an access is to. Pixels count as if the image were very large.
func elementOf(r *Ranges, access Access, buffer Buffer) (index Range, ok bool) {
	if access.Pixel == nil {
		element, _ := Root(access.Lvalue).(*ir.Index)
		if element == nil || r.Parameter(element.X) != buffer.Param || leavesElement(access.Lvalue) {
			return index, false
		}
		return r.Of(element.Index)
	}
	const side, coordinates = 1 << 16, 3
	index = exactly(0)
	for lane := min(access.Pixel.Type().Lanes(), coordinates) - 1; lane >= 0; lane-- {
		at, known := r.lane(access.Pixel, lane)
		if !known || at.Min < -side/2 || at.Max >= side/2 {
			return index, false
		}
		index = index.times(exactly(side)).plus(at)
	}
	return index, true
}

// leavesElement reports whether an lvalue may lie beyond the element that it is part of, through an open-ended array.
func leavesElement(lvalue ir.Expr) (leaves bool) {
	root := Root(lvalue)
	ir.Walk(lvalue, func(n ir.Node) bool {
		if index, ok := n.(*ir.Index); ok && index.X.Type().Kind == types.Array {
			leaves = leaves || IsOpenEnded(index.X)
		}
		return n != root
	})
	return leaves
}

// distinct reports whether spans of a size never overlap as the first few ids vary:
// whether each one's weight is more than all the lighter ones can add up to.
func distinct(r *Ranges, index Range, size int64, ids int) bool {
	type axis struct{ weight, extent int64 }
	var varying []axis
	extents := r.extents()
	for i, extent := range extents[:ids] {
		if extent > 1 {
			varying = append(varying, axis{max(index.weights[i], -index.weights[i]), extent})
		}
	}
	slices.SortFunc(varying, func(a, b axis) int { return cmp.Compare(a.weight, b.weight) })
	span := size - 1
	for _, a := range varying {
		if a.weight <= span {
			return false
		}
		span += a.weight * (a.extent - 1)
	}
	return true
}

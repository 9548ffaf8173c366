package analysis

import (
	"iter"
	"math/bits"
	"slices"
	"sync"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Target is a piece of memory: a *ir.Var, a Buffer, a *ir.String or a *ir.Compound.
type Target any

// Buffer is the memory, image or sampler that a kernel's parameter is given.
type Buffer struct{ Param *ir.Var }

// Set is a set of targets that never changes once it is shared, as a bitmap whose first few bits describe a pointer to them.
type Set []uint64

const (
	looseBit = iota
	recastBit
	confinedBit
	firstTargetBit

	pointerBits = 1<<firstTargetBit - 1
)

// Loose reports whether the pointer may have passed through memory or an
// integer, so that only its address tells which object it belongs to.
func (s Set) Loose() bool { return s.has(looseBit) }

// Recast reports whether the pointer may have been cast to a type that its address does not suit.
func (s Set) Recast() bool { return s.has(recastBit) }

// Confined reports whether the pointer may have been taken from a member array, which it must stay in.
func (s Set) Confined() bool { return s.has(confinedBit) }

func (s Set) has(bit int) bool { return bit/64 < len(s) && s[bit/64]>>(bit%64)&1 != 0 }

func (s Set) with(bit int) Set {
	if s.has(bit) {
		return s
	}
	grown := make(Set, max(len(s), bit/64+1))
	copy(grown, s)
	grown[bit/64] |= 1 << (bit % 64)
	return grown
}

func (s Set) covers(other Set) bool {
	for i, word := range other {
		if word != 0 && (i >= len(s) || word&^s[i] != 0) {
			return false
		}
	}
	return true
}

func (s Set) union(other Set) Set {
	if s.covers(other) {
		return s
	}
	if len(s) < len(other) {
		s, other = other, s
	}
	both := slices.Clone(s)
	for i, word := range other {
		both[i] |= word
	}
	return both
}

// within returns the targets of s that are also in other.
func (s Set) within(other Set) Set {
	both := slices.Clone(s[:min(len(s), len(other))])
	for i := range both {
		both[i] &= other[i]
	}
	if len(both) > 0 {
		both[0] &^= pointerBits
	}
	return both
}

// targets returns s without what it says of a pointer.
func (s Set) targets() Set { return s.within(s) }

// Overlaps reports whether the two sets have a target in common.
func (s Set) Overlaps(other Set) bool {
	for i := range min(len(s), len(other)) {
		common := s[i] & other[i]
		if i == 0 {
			common &^= pointerBits
		}
		if common != 0 {
			return true
		}
	}
	return false
}

// targetTable numbers the targets of one kernel, and so gives each Set its meaning.
type targetTable struct {
	Targets []Target       // in a fixed order
	index   map[Target]int // their bits
	bySpace *sync.Map      // of each types.Space its Set; several rewritings may ask at once
}

// Each yields the targets of s in order.
func (tt *targetTable) Each(s Set) iter.Seq[Target] {
	return func(yield func(Target) bool) {
		for i, word := range s {
			for word != 0 {
				lowest := bits.TrailingZeros64(word)
				word &^= 1 << lowest
				bit := i*64 + lowest
				if bit >= firstTargetBit && !yield(tt.Targets[bit-firstTargetBit]) {
					return
				}
			}
		}
	}
}

// Has reports whether t is in s.
func (tt *targetTable) Has(s Set, t Target) bool {
	bit, ok := tt.index[t]
	return ok && s.has(bit)
}

// Select returns the targets for which keep is true.
func (tt *targetTable) Select(keep func(Target) bool) Set {
	s := tt.empty()
	for i, t := range tt.Targets {
		if keep(t) {
			s.include(i + firstTargetBit)
		}
	}
	return s
}

func (tt *targetTable) all() Set { return tt.Select(func(Target) bool { return true }) }

// empty returns a set with room for every target, for include to fill.
func (tt *targetTable) empty() Set { return make(Set, (len(tt.Targets)+firstTargetBit+63)/64) }

// include adds to a set from empty, in place.
func (s Set) include(bit int) { s[bit/64] |= 1 << (bit % 64) }

// IsEmpty reports whether s has no targets.
func (s Set) IsEmpty() bool { return !s.Overlaps(s) }

// Only returns the set that holds just t.
func (tt *targetTable) Only(t Target) Set { return Set(nil).with(tt.index[t]) }

// add numbers a target, and reports whether it is new.
func (tt *targetTable) add(t Target) bool {
	if _, ok := tt.index[t]; ok {
		return false
	}
	tt.index[t] = len(tt.Targets) + firstTargetBit
	tt.Targets = append(tt.Targets, t)
	return true
}

// SpaceOf returns the address space that t lies in. Images are global.
func SpaceOf(t Target) types.Space {
	switch t := t.(type) {
	case *ir.Var:
		return t.Type.Space
	case Buffer:
		switch t.Param.Type.Kind {
		case types.Pointer:
			return t.Param.Type.Elem.Space
		case types.Image:
			return types.Global
		}
		return types.Constant
	case *ir.String:
		return types.Constant
	case *ir.Compound:
		return t.Type().Space
	}
	return types.Private
}

// In returns the targets that a pointer to the space can reach.
func (tt *targetTable) In(space types.Space) Set {
	s, ok := tt.bySpace.Load(space)
	if !ok {
		s = tt.Select(func(t Target) bool {
			return SpaceOf(t) == space || space == types.Generic && SpaceOf(t) != types.Constant
		})
		tt.bySpace.Store(space, s)
	}
	return s.(Set)
}

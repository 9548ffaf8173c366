package launch

import (
	"cmp"
	"fmt"

	"github.com/cldbg/cldbg/clc/types"
)

// PointerSizes holds, by the name of each address space, the size of the pointers that a launch's bytes
// were laid out for. A space that it lacks has 8. Nil stands for the very device that will run the launch.
type PointerSizes map[string]int

// PointerSizesOf returns the sizes of the pointers in a compiled program.
func PointerSizesOf(formats *types.PointerFormats) PointerSizes {
	sizes := PointerSizes{}
	for space := types.Private; space <= types.Generic; space++ {
		if size := formats.In(space).Size; size != types.PointerSize {
			sizes[space.String()] = size
		}
	}
	return sizes
}

// check refuses the bytes of a parameter of type t if the device lays them out otherwise.
func (s PointerSizes) check(t *types.Type) error {
	if s == nil {
		return nil
	}
	if t.Kind == types.Pointer {
		t = t.Elem
	}
	return s.checkParts(t, map[*types.Record]bool{})
}

func (s PointerSizes) checkParts(t *types.Type, seen map[*types.Record]bool) error {
	switch {
	case t.Kind == types.Pointer:
		space := t.Elem.Space.String()
		if saved := cmp.Or(s[space], types.PointerSize); saved != t.Size() {
			return fmt.Errorf("it was saved for a device whose %s pointers take %d bytes, and here they take %d; give it with --arg", space, saved, t.Size())
		}
	case t.Kind == types.Array:
		return s.checkParts(t.Elem, seen)
	case t.Record != nil && !seen[t.Record]:
		seen[t.Record] = true
		for _, field := range t.Record.Fields {
			if err := s.checkParts(field.Type, seen); err != nil {
				return err
			}
		}
	}
	return nil
}

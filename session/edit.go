package session

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/instrument"
)

// edit makes the assignments of an evaluation part of the launch. The device sees them at the next sync.
func (s *Session) edit(v *viewpoint) error {
	if s.at.Ended {
		return errors.New("the work-item has ended; step back before assigning")
	}
	// This work-item's later assignments were made in a future that may no longer come.
	edits := slices.DeleteFunc(slices.Clone(s.run.edits), func(e instrument.Edit) bool { return e.Item == v.item && e.Step > s.at.Step })
	if len(edits) < len(s.run.edits) {
		s.news.note("Assignments made at later steps are forgotten.")
	}
	for _, w := range v.writes {
		switch {
		case w.object.Space == types.Constant:
			return fmt.Errorf("cannot assign to %s, which is in constant memory", w.object.Name)
		case w.value.Type.Kind == types.Pointer:
			if _, err := s.run.object(w.value.Pointer()); err != nil && w.value.Bits() != 0 {
				return errors.New("cannot assign a pointer into no known object")
			}
		case holdsPointers(w.value.Type) || w.value.Type.Kind > types.Image:
			return fmt.Errorf("cannot assign a value of type %s; only numbers, aggregates of them and single pointers can be replayed", w.value.Type)
		}
		edit := instrument.Edit{
			Item: v.item, Step: s.at.Step, Point: s.at.Point(),
			Object: w.object, Offset: w.offset, Type: w.value.Type.Unqualified(), Value: w.value.Bytes,
		}
		edits = append(slices.DeleteFunc(edits, func(e instrument.Edit) bool {
			return e.Item == edit.Item && e.Step == edit.Step && e.Object == edit.Object && e.Offset == edit.Offset && len(e.Value) <= len(edit.Value)
		}), edit)
	}
	if s.between {
		s.news.note("The arguments of this statement's next call have already been computed.")
	}
	s.setRun(s.run.edited(s.base.WithEdits(edits), edits))
	s.previous, s.at = s.at, v.at
	return nil
}

func (s *Session) forgetEdits() {
	if len(s.run.edits) > 0 {
		s.setRun(s.run.edited(s.base, nil))
	}
}

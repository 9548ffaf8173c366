package session

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// edit makes the assignments of an evaluation part of the launch. The device sees them at the next sync.
func (s *Session) edit(v *viewpoint) error {
	if s.at.Ended {
		return errors.New("the work-item has ended; step back before assigning")
	}
	// This work-item's later assignments were made in a future that may no longer come.
	edits := slices.DeleteFunc(slices.Clone(s.run.edits), func(e record.Edit) bool { return e.Item == v.item && e.Step > s.at.Step })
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
		edit := record.Edit{
			Item: v.item, Step: s.at.Step, Point: s.at.Point(),
			Object: w.object, Offset: w.offset, Type: w.value.Type.Unqualified(), Value: w.value.Bytes,
		}
		if s.run.canOverlay(edit) {
			edit.Place = s.at.Place()
		} else if w.object.Space != types.Private && s.run.launch.Items() > 1 {
			s.news.note("This counts as a store by %s; which others see it depends on the order in which they run.", s.run.itemName(v.item))
		}
		edits = append(slices.DeleteFunc(edits, func(e record.Edit) bool {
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

// canOverlay reports whether all the work-items that share the memory of an edit can see it from the same place on.
// That takes places that come in order, and memory that only plain loads and stores of numbers touch.
func (r *run) canOverlay(edit record.Edit) bool {
	table, o := r.runner.Table, edit.Object
	return o.Space != types.Private && !holdsPointers(o.Type) && !holdsPointers(edit.Type) &&
		table.SeesAllAccesses() && !r.hasGoto() && !slices.ContainsFunc(r.layout.Aliases(o), table.HasAtomics)
}

// editOf returns the assignment that an event repeats.
func (r *run) editOf(e *record.Event) *record.Edit {
	for i, edit := range slices.Backward(r.edits) {
		if e.IsEdit() && edit.Point == e.Point && r.layout.Overlap(editedBytes(edit), r.layout.ExtentOf(e)) {
			return &r.edits[i]
		}
	}
	return nil
}

// firstStepEdit returns the latest assignment to x that a work-item sees before its first step, where replay shows no events.
func (r *run) firstStepEdit(item uint64, x replay.Extent) *record.Edit {
	for i, edit := range slices.Backward(r.edits) {
		shares := edit.Object.Space == types.Global || r.launch.WorkItem(edit.Item).Group == r.launch.WorkItem(item).Group
		seen := edit.Item == item || edit.Place != nil && shares
		if edit.Step == 0 && seen && r.layout.Overlap(x, editedBytes(edit)) {
			return &r.edits[i]
		}
	}
	return nil
}

func editedBytes(edit record.Edit) replay.Extent {
	return replay.Extent{Object: edit.Object, Offset: edit.Offset, Size: int64(len(edit.Value))}
}

func (r *run) momentOf(edit *record.Edit) Moment {
	return Moment{Item: r.launch.WorkItem(edit.Item), Step: edit.Step, Pos: edit.Point.Pos, Function: edit.Point.Func.Name}
}

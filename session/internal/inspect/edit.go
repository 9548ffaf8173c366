package inspect

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// EditsWith returns the launch's assignments, together with those that an evaluation at the cursor made.
func (ev Evaluator) EditsWith(v *Viewpoint) ([]record.Edit, error) {
	if ev.At.Ended {
		return nil, errors.New("the work-item has ended; step back before assigning")
	}
	// This work-item's later assignments were made in a future that may no longer come.
	edits := slices.DeleteFunc(slices.Clone(ev.Run.Edits), func(e record.Edit) bool { return e.Item == v.Item && e.Step > ev.At.Step })
	if len(edits) < len(ev.Run.Edits) {
		ev.Env.Note("Assignments made at later steps are forgotten.")
	}
	for _, w := range v.Writes {
		switch {
		case w.object.Space == types.Constant:
			return nil, fmt.Errorf("cannot assign to %s, which is in constant memory", w.object.Name)
		case w.value.Type.Kind == types.Pointer:
			if _, err := ev.Run.object(w.value.Pointer()); err != nil && w.value.Bits() != 0 {
				return nil, errors.New("cannot assign a pointer into no known object")
			}
		case holdsPointers(w.value.Type) || w.value.Type.Kind > types.Image:
			return nil, fmt.Errorf("cannot assign a value of type %s; only numbers, aggregates of them and single pointers can be replayed", w.value.Type)
		}
		edit := record.Edit{
			Item: v.Item, Step: ev.At.Step, Point: ev.At.Point(),
			Object: w.object, Offset: w.offset, Type: w.value.Type.Unqualified(), Value: w.value.Bytes,
		}
		if ev.Run.canOverlay(edit) {
			edit.Place = ev.At.Place()
		} else if w.object.Space != types.Private && ev.Run.Launch.Items() > 1 {
			ev.Env.Note("This counts as a store by %s; which others see it depends on the order in which they run.", ev.Run.ItemName(v.Item))
		}
		edits = append(slices.DeleteFunc(edits, func(e record.Edit) bool {
			return e.Item == edit.Item && e.Step == edit.Step && e.Object == edit.Object && e.Offset == edit.Offset && len(e.Value) <= len(edit.Value)
		}), edit)
	}
	if ev.Between {
		ev.Env.Note("The arguments of this statement's next call have already been computed.")
	}
	return edits, nil
}

// canOverlay reports whether all the work-items that share the memory of an edit can see it from the same place on.
// That takes places that come in order, and memory that only plain loads and stores of numbers touch.
func (r *Run) canOverlay(edit record.Edit) bool {
	table, o := r.Runner.Table, edit.Object
	return o.Space != types.Private && !holdsPointers(o.Type) && !holdsPointers(edit.Type) &&
		table.SeesAllAccesses() && !r.HasGoto() && !slices.ContainsFunc(r.Layout.Aliases(o), table.HasAtomics)
}

// EditOf returns the assignment that an event repeats.
func (r *Run) EditOf(e *record.Event) *record.Edit {
	for i, edit := range slices.Backward(r.Edits) {
		if e.IsEdit() && edit.Point == e.Point && r.Layout.Overlap(EditedBytes(edit), r.Layout.ExtentOf(e)) {
			return &r.Edits[i]
		}
	}
	return nil
}

// FirstStepEdit returns the latest assignment to x that a work-item sees before its first step, where replay shows no events.
func (r *Run) FirstStepEdit(item uint64, x replay.Extent) *record.Edit {
	for i, edit := range slices.Backward(r.Edits) {
		shares := edit.Object.Space == types.Global || r.Launch.WorkItem(edit.Item).Group == r.Launch.WorkItem(item).Group
		seen := edit.Item == item || edit.Place != nil && shares
		if edit.Step == 0 && seen && r.Layout.Overlap(x, EditedBytes(edit)) {
			return &r.Edits[i]
		}
	}
	return nil
}

// EditedBytes returns what an assignment overwrites.
func EditedBytes(edit record.Edit) replay.Extent {
	return replay.Extent{Object: edit.Object, Offset: edit.Offset, Size: int64(len(edit.Value))}
}

package instrument

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// EventKind says what a work-item did.
type EventKind uint8

// The kinds of event.
const (
	// Step: Point is about to run.
	Step EventKind = iota
	// Call: Point.Callee is entered. A Store to each parameter follows, as it does at the start of the kernel.
	Call
	// Return: the innermost function ends, with the result in Value if it has one.
	Return
	// LoopStart: the loop Point is entered, at iteration 0.
	LoopStart
	// LoopNext: the loop Point begins its next iteration, before the test.
	LoopNext
	// Declare: a private Object comes into being, with no value.
	Declare
	// Load: Value was read at Object and Offset. Only memory outside the private space has loads.
	Load
	// Store: Value was written at Object and Offset. A swizzle stores each lane alone.
	// In an image, Offset is the pixel's index and Value the colour before conversion.
	Store
	// Clobber: Size bytes at Object and Offset changed to something that was not recorded.
	Clobber
	// Barrier: the group met, and its earlier stores can now be seen.
	Barrier
	// Print: printf was called; Window.Output gives the text.
	Print
	// Fault: an assert or a check failed; Window.Finding describes it.
	Fault
)

// Event is one entry in a work-item's history. Its slices point into the window.
type Event struct {
	Kind   EventKind
	Point  *Point  // of a Step, Call, LoopStart or LoopNext
	Node   ir.Node // what made the event: the *ir.Load, *ir.Assign, *ir.Builtin, *ir.Return, or the *ir.Var initialised
	Pos    diag.Pos
	Object *Object
	Offset int64
	Size   int64
	Type   *types.Type // of Value
	Value  []byte      // as in device memory, with pointers as package value packs them
	Unset  []byte      // nil, or one per byte of Value: not zero where it derives from uninitialised memory
}

// SharedStore is a store to local or global memory by another work-item of the group.
type SharedStore struct {
	Event         // a Store or a Clobber
	Item   uint64 // its linear global id
	Before uint32 // how many barriers the group had passed
}

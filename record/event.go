package record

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

// IsEdit reports whether an event is an assignment made in the debugger, at the step Point.
func (e *Event) IsEdit() bool { return e.Kind == Store && e.Point != nil }

// Edit is an assignment made in the debugger, which a pass repeats just before a step runs.
type Edit struct {
	Item   uint64 // the linear global id
	Step   uint64 // how many steps the work-item had taken before this one
	Point  *Point
	Object *Object
	Offset int64
	Type   *types.Type
	Value  []byte // as in an Event

	// Place, if it is not nil, makes this an overlay: every work-item that shares the memory sees the value from there on.
	Place Place
}

// Layout is the shape of one kind of event in a trace. An event is the layout's number, then a packed pointer if its
// place is not fixed, then its values, each padded to whole words, then what says which parts are unset.
type Layout struct {
	Kind  EventKind
	Point *Point
	Node  ir.Node
	Pos   diag.Pos

	Object  *Object
	Offset  int64
	Dynamic bool // the event names its own object and offset

	Type     *types.Type   // of the value
	Args     []*types.Type // or of printf's arguments
	LaneSize int           // if a word of unset lanes follows
	Marks    bool          // if a mark for each byte follows

	Words  int // AddLayout sets these two
	Hashed int // how many leading words go into the hash
}

// IsHashed reports whether a value is recorded in words that hold no padding.
func IsHashed(t *types.Type) bool { return t.Kind != types.Vector && !t.IsAggregate() }

func wordsFor(size int) int { return (size + 3) / 4 }

// AddLayout completes a layout and returns the first word of its events.
func (l *Legend) AddLayout(r *Layout) int {
	r.Words = 1
	if r.Dynamic {
		r.Words += 2
	}
	r.Hashed = r.Words
	if r.Type != nil {
		r.Words += wordsFor(r.Type.Size())
		if IsHashed(r.Type) {
			r.Hashed = r.Words
		}
	}
	for _, t := range r.Args {
		r.Words += wordsFor(t.Size())
	}
	if r.Marks {
		r.Words += wordsFor(r.Type.Size())
	} else if r.LaneSize != 0 {
		r.Words++
	}
	l.Layouts = append(l.Layouts, r)
	return len(l.Layouts) - 1
}

package session

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
)

// Cursor is a work-item and a point in its history, just before a statement runs.
type Cursor struct {
	Item     diag.WorkItem
	Step     uint64 // how many steps the work-item has taken
	Pos      diag.Pos
	Function string
	Depth    int  // how many calls lie between the kernel and here
	Ended    bool // the work-item has finished; Pos is its last step, and its variables can still be read
	Cut      bool // it ended because it was stopped, in an endless loop or at a divergent barrier
}

// View is what a front end draws. It is a copy that never changes.
type View struct {
	Epoch    uint64   // rises when the cursor enters another launch, and with Edition
	Edition  uint64   // rises when the source, an argument or an assignment changes the launch
	Program  *Program // nil if only one launch is debugged
	Launch   *launch.Launch
	Files    []*diag.File // the main file first
	Unit     *ir.Unit
	Cursor   Cursor
	Steps    uint64 // how many steps of this work-item have been recorded so far
	Complete bool   // Steps is the whole history
	Altered  bool   // assignments have changed the run
	Place    string // equal texts mean equal places, so Across gives the same answer

	Frames      []Frame    // innermost first
	Frame       int        // the selected one
	Args        []Variable // of the selected frame
	Locals      []Variable // of the selected frame: in order of declaration; as in GDB, also those declared further down
	Displays    []Display
	Breakpoints []Breakpoint

	Surveyed bool           // Findings and Failed are known
	Findings []diag.Finding // in a program, all that are known so far; those of this launch have its number
	Failed   pass.ItemSet   // the work-items with any finding

	Mismatches []*Mismatch // the outputs that differ from --expect
}

// Selected returns the selected frame.
func (v *View) Selected() Frame { return v.Frames[v.Frame] }

// ID spells a work-item's or a group's id in the launch's dimensions.
func (v *View) ID(id [3]uint64) string { return diag.FormatID(id, v.Launch.Dims) }

// ItemID spells the global id of the work-item with this linear id.
func (v *View) ItemID(item uint64) string { return v.ID(v.Launch.WorkItem(item).Global) }

// DimsOf returns the dimensions of a launch of the program that has been opened, or with 0 of this one.
func (v *View) DimsOf(launch uint64) int {
	if v.IsCurrent(launch) {
		return v.Launch.Dims
	}
	return v.Program.opened[launch].Dims
}

// IsCurrent reports whether the Launch of a finding or a moment is the cursor's.
func (v *View) IsCurrent(launch uint64) bool {
	return v.Program == nil || launch == 0 || launch == v.Program.Current
}

// MomentItem spells the global id of a moment's work-item.
func (v *View) MomentItem(m Moment) string { return diag.FormatID(m.Item.Global, v.DimsOf(m.Launch)) }

// Frame is one function on the call stack.
type Frame struct {
	Level    int // 0 is the innermost
	Function string
	Pos      diag.Pos
	Args     []Variable
}

// Display is an expression that is shown at every stop.
type Display struct {
	ID       int
	Expr     string
	Format   string // the letter after the slash, or ""
	Value    Value
	Disabled bool
	Err      error // why it has no value here, usually that a name is out of scope
}

// Reason says why the cursor stopped.
type Reason uint8

// The reasons.
const (
	Stepped       Reason = iota // it went as far as it was asked to
	AtBreakpoint                // Stop.Breakpoints, which may be markers
	AtFinding                   // Stop.Findings
	AtWatchpoint                // Stop.Watch
	Returned                    // finish; Stop.Returned holds the result, if there is one
	Parted                      // the work-item never reaches the place; this is the branch where it went elsewhere
	StartOfItem                 // there is no earlier step in this work-item
	EndOfItem                   // the work-item finished
	StartOfLaunch               // no earlier work-item or launch has a stop; the cursor is at the start of the one it was in
	EndOfLaunch                 // no later work-item or launch has a stop; the cursor is at the end of the one it was in
)

// Stop is the outcome of moving the cursor.
type Stop struct {
	Reason      Reason
	Cursor      Cursor
	NewLaunch   bool // the cursor is in another launch of the program
	NewItem     bool // the work-item changed
	NewFrame    bool // the function or the work-item changed, so GDB would print the frame's header
	Breakpoints []Breakpoint
	Findings    []Hit
	Watch       *WatchHit
	Expired     []Breakpoint // watchpoints that were deleted, since the call whose variables they name was left
	Returned    *Printed
	Output      string   // what the work-item printed while moving forward
	Notes       []string // things to tell the user, one sentence each
}

// Motion is a way of moving within a work-item or from stop to stop.
type Motion uint8

// The motions.
const (
	Step     Motion = iota // to another source line, entering calls
	Next                   // to another source line, passing over calls
	Finish                 // out of the selected frame
	Until                  // as Next, but never back up a loop; forward only
	Continue               // to a stop, in this work-item or the next that has one
	StepOne                // one recorded step, as GDB's stepi
)

// Direction is the way that time runs.
type Direction int8

// The directions.
const (
	Forward  Direction = 1
	Backward Direction = -1
)

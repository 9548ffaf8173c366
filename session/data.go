package session

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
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
	Version  uint64 // rises whenever anything below may have changed
	Epoch    uint64 // rises when the source, an argument or an assignment changes the launch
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

	Surveyed bool // Findings and Failed are known
	Findings []diag.Finding
	Failed   Items // the work-items with any finding
}

// Items is a set of work-items, by linear id.
type Items interface {
	Has(item uint64) bool
	Count() uint64
	Next(from uint64) (uint64, bool) // the lowest member that is at least from
	Prev(from uint64) (uint64, bool) // the highest member that is at most from
}

// Frame is one function on the call stack.
type Frame struct {
	Level    int // 0 is the innermost
	Function string
	Pos      diag.Pos
	Args     []Variable
}

// Value is the result of an expression. Its texts hold no control characters.
type Value struct {
	Type *types.Type
	Text string // as GDB prints it: 123 '{', {1, 2.5}, &a[12], <uninitialized>
	Note string // "" or a caveat, such as "initial value; other work-items may have written it"
}

// Variable is a named value.
type Variable struct {
	Name string
	Value
	Expr    string   // an expression that gives it; pass it to Children, Across or Why
	Pos     diag.Pos // of the declaration
	Changed bool     // it differs from what it was before the latest move, or from the previous work-item
	Parts   int      // how many Children it has
}

// Printed is a value with its number in the value history, as in $1; 0 for a void result.
type Printed struct {
	Number int
	Value
	Output string // what the expression printed, or what stands for a name that has no value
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

// MemoryRow is one line of Examine.
type MemoryRow struct {
	Address string // as &a[12]
	Cells   []string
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
	StartOfLaunch               // no earlier work-item has a stop; the cursor is at the start of the one it was in
	EndOfLaunch                 // no later work-item has a stop; the cursor is at the end of the one it was in
)

// Stop is the outcome of moving the cursor.
type Stop struct {
	Reason      Reason
	Cursor      Cursor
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

// Hit is a finding as the current work-item meets it.
type Hit struct {
	Number  int          // its place in Findings, from 1; 0 if the survey has not listed it
	Finding diag.Finding // with this work-item's message and operands, where the trace has them
}

// WatchHit is a change of a watched value, in the direction of travel.
type WatchHit struct {
	Breakpoint Breakpoint
	Old, New   Value
	Pos        diag.Pos // of the statement that changed it
}

// BreakKind says where a breakpoint came from.
type BreakKind uint8

// The kinds of breakpoint.
const (
	LineBreak   BreakKind = iota // break and tbreak
	MarkerBreak                  // a marker comment
	Watchpoint                   // watch
)

// Breakpoint is a breakpoint, a marker or a watchpoint.
type Breakpoint struct {
	ID        int
	Kind      BreakKind
	Pos       diag.Pos // of the statement where it stops; not valid for a watchpoint
	MarkerPos diag.Pos // of a marker's comment
	Function  string
	Name      string // a marker's name, or a watchpoint's expression
	Condition string
	Enabled   bool
	Temporary bool // its next hit deletes it
	Once      bool // its next hit disables it
	Hits      int
	Ignore    int    // how many more hits to pass over
	Counted   bool   // Matches is known; it is for every breakpoint with a condition
	Matches   uint64 // how many work-items stop here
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

// Moment is a point in some work-item's history. Goto moves there.
type Moment struct {
	Item     diag.WorkItem
	Step     uint64
	Pos      diag.Pos
	Function string
}

// Change is one store to a variable.
type Change struct {
	Moment        // just before the statement that stores
	Value  Value  // of the whole expression afterwards
	Future bool   // the cursor has not passed it yet
	By     string // "" or who stored it, if not this work-item: "work-item 3"
}

// Changes is a variable's history. A long one keeps the stores nearest to the cursor.
type Changes struct {
	List           []Change
	Earlier, Later uint64 // how many stores were left out on each side
}

// Link is one line of the answer to Why. Links come in depth-first order.
type Link struct {
	Depth  int    // 0 for the value that was asked about; a link explains the nearest shallower one before it
	Name   string // what holds the value: sum, tile[3], scale()
	Value  Value
	Origin Origin
	Note   string // the origin in words where no statement shows it: "input of the launch", "never set"
	Moment Moment // just before the statement that stored it; Pos is not valid if there is none
	More   bool   // it has causes that were left out; ask again from Moment
}

// Remark returns the link's note, or else the caveat of its value.
func (l Link) Remark() string {
	if l.Note != "" || l.Value.Note == "" {
		return l.Note
	}
	return "(" + l.Value.Note + ")"
}

// Origin says where a value came from.
type Origin uint8

// The origins.
const (
	FromStore     Origin = iota // an assignment or initialiser in the same work-item
	FromOtherItem               // a store by Moment.Item, seen after a barrier
	FromArgument                // a call passed it
	FromReturn                  // a function returned it
	FromInput                   // the launch's arguments or a constant
	FromNowhere                 // it was never set, or lies outside its object
	FromUnknown                 // another group, an atomic or a race
	FromEdit                    // set variable
)

// Range is the work-items from First to Last, by linear id.
type Range struct{ First, Last uint64 }

// Cohort is the work-items that are at one spot when the current one is at the cursor's place.
type Cohort struct {
	Pos      diag.Pos // not valid if they have ended
	Function string
	Here     bool // they reach the place; the others are at their first step after it
	Current  bool // the current work-item is one of them
	Count    uint64
	Ranges   []Range // the first MaxRanges
	Omitted  uint64  // how many more ranges there are
}

// MaxRanges bounds Cohort.Ranges.
const MaxRanges = 64

// Comparison says where two work-items part ways.
type Comparison struct {
	Items        [2]diag.WorkItem // the current one, and the other
	Parted       bool             // false: they take the same steps from start to end
	Steps        uint64           // how many steps they share
	Branch       [2]Moment
	Next         [2]Moment // where each goes; Pos is not valid if it ends
	Operands     []Pair    // what the branch read, in each
	FirstValue   *Pair     // the first store whose value differs, or nil
	FirstValueAt Moment
}

// Pair is one thing's value in two work-items or two runs.
type Pair struct {
	Name string
	A, B Value
}

// DiffResult is how two runs of a launch differ.
type DiffResult struct {
	First  *Difference // nil if no statement that was compared differs
	Output *Pair       // the first element that the runs with probes leave different, if no statement had shown it
	Real   *Pair       // the first element that the user's own text leaves different

	Untraced uint64 // work-items before First that differ in some bit, and were not compared statement by statement
	Stopped  bool   // a loop that did not end was stopped, so what would follow it was not compared
	Faulty   bool   // the kernel has faults, so it was not run without probes
}

// Difference is the first value that differs between two runs of a launch.
type Difference struct {
	Moment Moment // in the first run
	Pair
	ULPs    uint64    // the distance, for floats that are both numbers
	Control bool      // the runs went different ways after Moment, rather than storing different values
	Next    [2]Moment // with Control, where each went
	Inputs  []Pair    // what the statement read
}

// Row is one work-item's values at the cursor's place.
type Row struct {
	Item     diag.WorkItem
	Present  bool
	Cells    []string // one per expression
	Doubtful []bool   // for each cell, whether print gives it a caveat
}

// Progress describes slow work that is under way.
type Progress struct {
	What string // "" when nothing is running
}

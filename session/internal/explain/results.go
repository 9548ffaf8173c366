package explain

import (
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// Link is one line of the answer to Why. Links come in depth-first order.
type Link struct {
	Depth  int    // 0 for the value that was asked about; a link explains the nearest shallower one before it
	Name   string // what holds the value: sum, tile[3], scale()
	Value  inspect.Value
	Note   string         // the origin in words where no statement shows it: "input of the launch", "never set"
	Moment inspect.Moment // just before the statement that stored it; Pos is not valid if there is none
	More   bool           // it has causes that were left out, which Causes gives
	Fold   Fold           // why it is of less interest; it then has no causes in the chain
	Rounds uint64         // of a repeat, how often the statement stored here up to then; 0 if that is in another place

	Input *inspect.Location // the bytes of an argument, if the value is as the launch found it

	reason *reason
}

// Remark returns the link's note, or else the caveat of its value.
func (l Link) Remark() string {
	if l.Note != "" || l.Value.Note == "" {
		return l.Note
	}
	return "(" + l.Value.Note + ")"
}

// Change is one store to a variable.
type Change struct {
	inspect.Moment               // just before the statement that stores
	Value          inspect.Value // of the whole expression afterwards
	Future         bool          // the cursor has not passed it yet
	By             string        // "" or who stored it, if not this work-item: "work-item 3"
}

// Changes is a variable's history. A long one keeps the stores nearest to the cursor.
type Changes struct {
	List           []Change
	Earlier, Later uint64 // how many stores were left out on each side
}

// Comparison says where two work-items part ways.
type Comparison struct {
	Items        [2]diag.WorkItem // the current one, and the other
	Parted       bool             // false: they take the same steps from start to end
	Steps        uint64           // how many steps they share
	Branch       [2]inspect.Moment
	Next         [2]inspect.Moment // where each goes; Pos is not valid if it ends
	Operands     []Pair            // what the branch read, in each
	FirstValue   *Pair             // the first store whose value differs, or nil
	FirstValueAt inspect.Moment
}

// Pair is one thing's value in two work-items or two runs.
type Pair struct {
	Name string
	A, B inspect.Value
}

package record

import (
	"cmp"
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
)

// Legend is all that is needed to read the records of one rewriting of a launch's kernel.
type Legend struct {
	Table   *Table
	Launch  *launch.Launch
	Checks  []diag.Kind // those that are reported, or nil for all
	Allowed ir.Allowances
	Ranges  *analysis.Ranges

	Sites   []*Site
	Layouts []*Layout
	Kept    *Kept      // of a Skip
	Spots   []diag.Pos // positions that a failure's words name by number, from 1

	Skipped   []string    // what is not checked anywhere in the kernel, and why
	Unchecked []diag.Note // the same at single positions
	Limits    []string    // what a run may find that it cannot check, by its bit in Summary.Limits

	TalliesAt int                            // the word of the output after all that checks have reserved
	Tallied   bool                           // a run counts and logs the failures of each site
	Readers   []func(s *Summary, head Words) // of the checks, which complete each Summary
}

// Access is the ways in which an operation uses memory.
type Access int

// The ways to use memory.
const (
	Reads Access = 1 << iota
	Writes
	Atomically
)

// Site is a check in the code that can fail.
type Site struct {
	ID       int
	Kind     diag.Kind
	Node     ir.Node
	Pos      diag.Pos
	Func     *ir.Func
	Operands int // how many a Failure has
	Describe func(Failure) Description

	Access  Access       // of a check on memory
	Size    int          // of a refused access, whose packed pointer is then the failure's B
	Targets analysis.Set // whose size it checks
	Depends []ir.Expr    // what decides it, if not all of Node
}

// Words returns the length of a failure's record.
func (s *Site) Words() int { return 4 + 2*s.Operands }

// Failure is what the device recorded when a work-item failed a check. Only the site knows what the words mean.
type Failure struct {
	Item     uint64
	A, B     uint64
	Operands []uint64
}

func (w Words) failureAt(at int, s *Site, item uint64) Failure {
	f := Failure{Item: item, A: w.Pair(at), B: w.Pair(at + 2)}
	for i := range s.Operands {
		f.Operands = append(f.Operands, w.Pair(at+4+2*i))
	}
	return f
}

// Description is a failure in words, and its subject as data, so that nothing needs to read the words.
type Description struct {
	Message  string
	Related  []diag.Note
	Operands []diag.Operand
	Kind     diag.Kind     // if it is not the site's
	Severity diag.Severity // if it is no error

	Cause     any     // failures with the same cause, if not nil, are one bug
	Underruns bool    // the access is before its object, so that no size would help
	Escapes   bool    // the access is to memory that the program has and the replay lacks
	BadResult bool    // of arithmetic, which a race or an unset value may have fed
	Unset     *Object // where an uninitialised value began
	Raced     *Object // the memory of a race
	Element   string  // which of its elements, as the message names it
	Rival     *Site   // and its other access, if that was found
}

// Selects reports whether findings of a kind are wanted.
func (l *Legend) Selects(kind diag.Kind) bool {
	return l.Checks == nil || slices.Contains(l.Checks, kind)
}

// Object returns the object with a recorded number, or the one that stands for none.
func (l *Legend) Object(id uint64) *Object {
	if id >= uint64(len(l.Table.Objects)) {
		id = 0
	}
	return l.Table.Objects[id]
}

// Pointee returns where a recorded pointer leads.
func (l *Legend) Pointee(packed uint64) (*Object, int64) {
	pointer := values.DecodePointer(packed)
	return l.Object(uint64(pointer.Object)), pointer.Offset
}

// Size returns an object's size in bytes.
func (l *Legend) Size(o *Object) uint64 {
	switch {
	case o.Arg >= 0:
		return l.Launch.Args[o.Arg].Size
	case o.Type == nil:
		return 0
	}
	return uint64(o.Type.Size())
}

// Spot numbers a position for a failure's words.
func (l *Legend) Spot(pos diag.Pos) int {
	l.Spots = append(l.Spots, pos)
	return len(l.Spots)
}

// NotesAt returns a note at a numbered spot, if there is such a spot.
func (l *Legend) NotesAt(spot uint64, message string) []diag.Note {
	if spot == 0 || spot > uint64(len(l.Spots)) {
		return nil
	}
	return []diag.Note{{Pos: l.Spots[spot-1], Message: message}}
}

// Finding returns the finding of one work-item's failure.
func (l *Legend) Finding(s *Site, d Description, item uint64) diag.Finding {
	id := l.Launch.WorkItem(item)
	return diag.Finding{
		Kind: cmp.Or(d.Kind, s.Kind), Severity: cmp.Or(d.Severity, diag.SeverityError), Kernel: l.Table.Kernel.Name, Function: s.Func.Name, Pos: s.Pos,
		Message: d.Message, Element: d.Element, Related: slices.Clip(d.Related), WorkItems: 1,
		Occurrences: []diag.Occurrence{{Item: id, Operands: d.Operands}}, Last: id,
	}
}

// ShapeOf returns what the analysis of ranges may assume of a launch.
func ShapeOf(l *launch.Launch) analysis.Shape {
	shape := analysis.Shape{
		Local: l.Local, Groups: l.Groups(), Offset: l.Offset, Remainder: l.Remainder(),
		Args: map[*ir.Var]int64{}, Bytes: map[*ir.Var][]byte{}, Sizes: map[*ir.Var]int64{},
	}
	for _, arg := range l.Args {
		if t := arg.Param.Type; t.Kind.IsInteger() && !arg.Varies {
			shape.Args[arg.Param] = values.New(t, arg.Value).Int()
		} else if arg.Kind == launch.Value && !arg.Varies {
			shape.Bytes[arg.Param] = arg.Value
		} else if t.Kind == types.Pointer {
			shape.Sizes[arg.Param] = int64(cmp.Or(arg.GrownFrom, arg.Size)) // fewer guards would cost another build
		}
	}
	return shape
}

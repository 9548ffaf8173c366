package record

import (
	"cmp"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// Table says what the numbers in a record mean. Steps and objects have the
// same numbers in every pass over one kernel, and need no device.
type Table struct {
	Kernel  *ir.Func
	Funcs   []*ir.Func // those that the kernel reaches, itself included
	Points  []*Point   // by ID
	Objects []*Object  // by ID; entry 0 stands for no object

	Unit  *ir.Unit
	Facts *analysis.Facts

	points  map[pointKey]*Point
	objects map[analysis.Target]*Object
}

// PointKind says what happens at a point.
type PointKind uint8

// The kinds of point.
const (
	StepPoint PointKind = iota // the cursor can rest here, just before something runs
	CallPoint                  // a call of one of the program's functions
	LoopPoint                  // a loop, whose iterations are counted

	// Table.Point takes these for the steps that a statement has besides its own.
	EndPoint  // a block's closing brace
	TestPoint // a loop's test, whether or not it has a condition
)

// Point is a spot in the code that a Place can name. Within a function, IDs
// rise in the order of execution: a loop's start, the loop, its test, its body, its increment.
//
// Each statement that does something is a step. So are a loop's test and its
// increment, a function's closing brace, and whatever a marker stands before.
type Point struct {
	ID      int
	Kind    PointKind
	Pos     diag.Pos
	Func    *ir.Func
	Node    ir.Node   // the statement, test, increment or call; the Block for a closing brace
	Scope   *ir.Scope // the names visible here
	Markers []ir.Marker
	Loops   []*Point // the enclosing loops of this function, outermost first
	Branch  bool     // a step that decides what runs next: if, switch or a loop's test
	Callee  *ir.Func
}

// Object is a piece of memory that pointers can point into. OpenCL C has no
// recursion, so each variable has one instance per work-item at a time.
type Object struct {
	ID    int
	Name  string
	Pos   diag.Pos
	Space types.Space
	Type  *types.Type // of the variable or literal; for an argument's memory, of one element
	Var   *ir.Var     // the variable, or the parameter that points to the memory; nil for a literal
	Arg   int         // the index of the kernel argument whose memory this is, or -1
	Init  ir.Expr     // the constant initialiser of a static variable or string

	Written bool // some statement may store to it
	Target  analysis.Target
}

// Span is some bytes of an object.
type Span struct {
	Object       *Object
	Offset, Size int64
}

// Place is a step together with the calls and loop iterations around it, from
// the kernel inwards: a CallPoint's ID for each call, a LoopPoint's ID and then
// the iteration (from 0) for each loop, and last the StepPoint's ID. Places
// compare lexicographically in the order of execution.
type Place []uint32

type pointKey struct {
	node ir.Node
	kind PointKind
}

// Variable returns the object that holds v, or nil if the kernel does not reach it.
func (t *Table) Variable(v *ir.Var) *Object { return t.objects[v] }

// Buffer returns the memory that a kernel's pointer or image parameter is given, or nil.
func (t *Table) Buffer(param *ir.Var) *Object { return t.objects[analysis.Buffer{Param: param}] }

// ObjectOf returns the object that the analysis knows as target.
func (t *Table) ObjectOf(target analysis.Target) *Object { return t.objects[target] }

// ObjectsIn returns the objects in a set.
func (t *Table) ObjectsIn(set analysis.Set) (all []*Object) {
	for target := range t.Facts.Each(set) {
		all = append(all, t.objects[target])
	}
	return all
}

// Point returns a node's point of some kind, or nil.
func (t *Table) Point(n ir.Node, kind PointKind) *Point { return t.points[pointKey{n, kind}] }

// Step returns the step of a statement, or of a loop's test or increment, or nil.
func (t *Table) Step(n ir.Node) *Point { return cmp.Or(t.Point(n, StepPoint), t.Point(n, TestPoint)) }

// Package profile says what a launch did at each line: how often it ran, how often warps divided there,
// and how many transactions its accesses need beside the least that could move the same bytes.
//
// The device counts, into the counters of a [Layout]. It also logs the tests and addresses of some groups, and
// [Warps] puts their lanes side by side. A warp is a model: so many work-items in a row, by linear local id.
// So the result is the same on every device, whatever its own warps are.
package profile

import (
	"cmp"
	"slices"
	"time"

	"github.com/cldbg/cldbg/diag"
)

// DefaultWarp is the number of lanes in a warp, unless the user chooses another.
const DefaultWarp = 32

// Profile is the counts of one launch, or the sum of several.
type Profile struct {
	Warp     int
	Kernels  []Kernel
	Lines    []Line // those with a statement, by file and line, as are the next three
	Branches []Branch
	Accesses []Access
	Funcs    []Func

	Warps, Examined uint64 // all warps, and those whose lanes were compared to the end
	Estimated       bool   // divergence and transactions are scaled up from a part of the launch
	Notes           []string
}

// Kernel is the totals of one kernel's launches.
type Kernel struct {
	Name                string
	Launches, WorkItems uint64
	Steps               Steps
	Barriers            uint64 // that work-items passed, each counting for itself
	Buffers             []Buffer

	Timed uint64        // the launches that were safe to run without probes,
	Time  time.Duration // and what they took
}

// Steps is the least, the most and the sum of the steps that work-items take.
type Steps struct{ Min, Max, Total uint64 }

// Buffer is the bytes that work-items asked of a buffer, an image or a variable that they share.
type Buffer struct {
	Name, Space   string
	Read, Written uint64
}

// Line is a line with a statement. Its executions are those of the statement or test on it that ran most often.
type Line struct {
	Pos                   diag.Pos
	Executions, WorkItems uint64
}

// Func is a function, which extends to the line Last.
type Func struct {
	Pos   diag.Pos
	Name  string
	Last  int32
	Calls uint64
}

// Branch is a test. A switch is taken if a case matches.
type Branch struct {
	Pos                    diag.Pos
	Construct              Construct
	Text                   string
	Taken, NotTaken        uint64 // by work-items
	Evaluations, Divergent uint64 // by warps
	Worst                  *Visit // a divergent one, or nil
}

// Access is a read, a write or an atomic in global or local memory.
type Access struct {
	Pos           diag.Pos
	Space, Access string
	Text          string // the expression
	Buffers       string // what it reached
	Count         uint64 // by work-items

	Requests            uint64 // by warps
	Transactions, Ideal uint64
	Stride              Stride
	Worst               *Visit // the one furthest from the ideal

	Collisions uint64 // the atomics whose word an earlier lane of the warp also asks for
	Busiest    Word   // in global memory
}

// The values of Access.Access.
const (
	Read   = "read"
	Write  = "write"
	Atomic = "atomic"
)

// Word is an element and the atomics on it.
type Word struct {
	Name    string
	Atomics uint64
}

// Stride is the distance from one lane's address to the next one's.
type Stride struct {
	Regular  bool // most neighbours are the same distance apart
	Bytes    int64
	Elem     string // the type that is accessed,
	ElemSize int64  // and its size
}

// Visit is one warp at one test or access.
type Visit struct {
	Pos                 diag.Pos
	Unit                string // "sector", "bank", or "" at a test
	Transactions, Ideal uint64
	Lanes               []Lane

	Item, Event uint64 // its first active work-item, and how many events that had logged before
}

// Lane is one work-item's part in a Visit.
type Lane struct {
	Item         uint64
	Active       bool
	Taken        bool
	Text         string // the element, or the way that it went
	Offset, Unit int64  // its first byte in the buffer, and the sector or bank of that
}

func comparePos(a, b diag.Pos) int {
	return cmp.Or(cmp.Compare(a.File.Name, b.File.Name), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Col, b.Col))
}

// Within returns the part of p that lies in the function of this name.
func (p *Profile) Within(name string) *Profile {
	part := *p
	part.Funcs = slices.DeleteFunc(slices.Clone(p.Funcs), func(f Func) bool { return f.Name != name })
	outside := func(pos diag.Pos) bool {
		return !slices.ContainsFunc(part.Funcs, func(f Func) bool { return f.holds(pos) })
	}
	part.Lines = slices.DeleteFunc(slices.Clone(p.Lines), func(l Line) bool { return outside(l.Pos) })
	part.Branches = slices.DeleteFunc(slices.Clone(p.Branches), func(b Branch) bool { return outside(b.Pos) })
	part.Accesses = slices.DeleteFunc(slices.Clone(p.Accesses), func(a Access) bool { return outside(a.Pos) })
	return &part
}

func (f Func) holds(pos diag.Pos) bool {
	return pos.File == f.Pos.File && f.Pos.Line <= pos.Line && pos.Line <= f.Last
}

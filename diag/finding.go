package diag

// Kind names a class of finding. Scripts depend on the spellings.
type Kind string

// The kinds that a run on the device can find.
const (
	Assert            Kind = "assert"
	OutOfBounds       Kind = "out-of-bounds"
	Misaligned        Kind = "misaligned"
	AccessMode        Kind = "access-mode"
	DataRace          Kind = "data-race"
	BarrierDivergence Kind = "barrier-divergence"
	AsyncCopy         Kind = "async-copy"
	Uninitialized     Kind = "uninitialized"
	DivisionByZero    Kind = "division-by-zero"
	NaN               Kind = "nan"
	Overflow          Kind = "overflow"
	Conversion        Kind = "conversion"
	Shift             Kind = "shift"
	InvalidArgument   Kind = "invalid-argument"
	DanglingPointer   Kind = "dangling-pointer"
	Aliasing          Kind = "aliasing"
	EndlessLoop       Kind = "endless-loop"
	Miscompile        Kind = "miscompile"
	Mismatch          Kind = "mismatch"
	Unchecked         Kind = "unchecked"
)

// The kinds that only a whole program can have.
const (
	API      Kind = "api"
	HostRace Kind = "host-race"
)

// CheckKinds lists the kinds that a run can find, in the order of the manual.
func CheckKinds() []Kind {
	return []Kind{
		Assert, OutOfBounds, Misaligned, AccessMode, DataRace, BarrierDivergence,
		AsyncCopy, Uninitialized, DivisionByZero, NaN, Overflow, Conversion, Shift, InvalidArgument,
		DanglingPointer, Aliasing, EndlessLoop, Miscompile, Mismatch, API, HostRace, Unchecked,
	}
}

// Severity says whether a finding fails a check.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// WorkItem names one work-item of a launch in each of the usual ways.
type WorkItem struct {
	Linear               uint64 // its rank by global id, x fastest, from 0
	Global, Group, Local [3]uint64
}

// Operand is a part of an expression with its value, both as text.
type Operand struct {
	Text, Value string
}

// Occurrence is one work-item's first meeting with a finding.
type Occurrence struct {
	Item     WorkItem
	Operands []Operand
}

// Finding is one fault, at one site, in however many work-items have it.
type Finding struct {
	Kind     Kind
	Severity Severity
	Kernel   string
	Function string // the function that holds Pos
	Pos      Pos
	Message  string // as the first work-item met it; for an assert, "Assertion `c` failed."
	Related  []Note
	Element  string // of a race: the memory that the message names, such as tile[3]
	Launch   uint64 // the first of a program's launches that has it, or 0

	WorkItems   uint64       // 0 for a finding of the source alone
	Occurrences []Occurrence // the first ten at most, in order
	Last        WorkItem
}

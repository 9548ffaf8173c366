package lower

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/record"
)

// Event is a list of subscribers. What they write lands where the event happens.
type Event[T any] []func(T)

// Do subscribes.
func (e *Event[T]) Do(f func(T)) { *e = append(*e, f) }

// Raise calls the subscribers in order.
func (e Event[T]) Raise(v T) {
	for _, f := range e {
		f(v)
	}
}

// Signal is an Event with nothing to say.
type Signal []func()

// Do subscribes.
func (s *Signal) Do(f func()) { *s = append(*s, f) }

// Raise calls the subscribers in order.
func (s Signal) Raise() {
	for _, f := range s {
		f()
	}
}

// Events are all that a probe can subscribe to. Through those that pass a pointer, it can change what is written next.
type Events struct {
	Start, Finish Signal // of the lowering: once memory is laid out, and once all code is written
	Begin, End    Signal // of a work-item, in the entry point

	Enter    Event[*ir.Func]
	Return   Event[*ir.Return]
	Exit     Event[Value] // with the function's result
	Declare  Event[Declaration]
	ScopeEnd Event[*ir.Block] // control falls off its end
	Expire   Event[*ir.Var]   // control leaves its block or loop, but not its function

	Step, Call, Loop, Iterate Event[Visit]
	Move                      Event[Move]
	Branch                    Event[Evaluation] // the value decides what runs next
	Spend                     Event[*Spend]     // loops spend fuel only if someone subscribes
	Assert                    Event[*Assertion]

	Evaluated         Event[*Evaluation]
	Operate, Operated Event[*Operation]
	Use               Event[Use]

	Guard              Event[*Guard] // before any access to memory
	Fetch              Event[Access] // a whole value has been read, even if only some lanes are wanted
	Load, Store        Event[Access] // afterwards, for each lane of a swizzle alone; Store also for registers
	Clobber            Event[Access] // code without probes may have changed the whole object
	Edit               Event[Edit]
	Widen, Narrow      Event[*Halves]
	Atomic, AtomicDone Event[Atomic]
	PixelGuard, Pixel  Event[*Pixel] // before and after; Pixel only without a sampler

	Builtin Event[Builtin]  // before one that has effects
	Meet    Event[*Meeting] // in lockstep, before the vote at a barrier or its kin
	Met     Event[Met]
	Copy    Event[*Builtin] // a subscriber must carry out this asynchronous copy, or wait for one
}

// Declaration is a private variable or literal that comes into being.
type Declaration struct {
	Object *record.Object
	Node   ir.Node
}

// Visit is a work-item's arrival at a point, whose ID is component number Depth of the function's part of a record.Place.
type Visit struct {
	*record.Point
	Depth int
}

// Move sets such a component to a loop's ID, or to the code of its iteration.
type Move struct {
	Depth int
	Code  string
}

// Spend is a loop or a backward goto that pays for each round.
type Spend struct {
	Stmt   ir.Stmt
	Shared bool   // the group runs it together, so must leave it together
	Leave  func() // writes a jump out of the loop

	Site int    // that is blamed if the fuel runs out
	Top  Signal // at the top of each of a loop's iterations
}

// Assertion is an assert whose condition is yet to be evaluated.
type Assertion struct {
	*ir.Assert
	Failed Signal
}

// Evaluation is an expression and its value.
type Evaluation struct {
	Expr  ir.Expr
	Value Value
}

// Operation is an operator, a conversion or a pure built-in. Operate can replace its operands, and Operated its result.
type Operation struct {
	Node      ir.Expr
	Op        ir.Op       // of a binary operator or a compound assignment
	Via, Type *types.Type // what that computes in, and the type of the result
	Exprs     []ir.Expr
	Operands  []Value
	Result    Value

	Instead string // Operate can give code that is computed in the operation's place,
	Unset   string // and a mask for the result beside those of the operands
}

// Use is a value that matters although some of its lanes may be unset.
type Use struct {
	Unset  string
	Node   ir.Node
	What   string
	Steers bool // it decides an address or a branch
}

// Access is a read or write of a located place.
type Access struct {
	Place
	Node  ir.Node
	Kind  record.Access
	Value Value
}

// Guard is an access that is yet to happen.
type Guard struct {
	Access
	refusals []refusal
}

type refusal struct{ when, instead string }

// Refuse makes a statement run instead of the access if a condition holds. A refused load gives zero.
func (g *Guard) Refuse(when, instead string) { g.refusals = append(g.refusals, refusal{when, instead}) }

// Edit is a store that the debugger made before a step.
type Edit struct {
	Access
	Point *record.Point
}

// Halves is a vload or vstore of halves, which memory sees as integers. Value is what the program sees; Narrow can change its mask.
type Halves struct {
	Access
	ValueType *types.Type
	Bits      string // if the value is of another type, the variable that holds the halves
}

// Atomic is an atomic operation. Once it is done, Value is its result.
type Atomic struct {
	Access
	Builtin
}

// Pixel is an access to an image. As a place, an image has one byte for each pixel; Value is the colour written.
type Pixel struct {
	Guard
	Image, Sampler, At Value    // the Sampler has no code if there is none
	Sizes              []string // the code of what bounds each coordinate
	Color              *types.Type
}

// Builtin is a call with its arguments.
type Builtin struct {
	Call   *ir.Builtin
	Args   []Value
	Result Value
}

// Meeting is a call that the whole group must make. If only some do, those who came fail at one site, and the rest at another.
type Meeting struct {
	Call            *ir.Builtin
	Arrived, Absent int
}

// Met is a barrier that has been passed, with the code of the fences that it honours.
type Met struct {
	Node   ir.Expr
	Fences string
}

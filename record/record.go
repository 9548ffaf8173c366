// Package record is what the host and the probes agree on.
package record

import "github.com/cldbg/cldbg/instrument"

// These are moving here.
type (
	Table       = instrument.Table
	Point       = instrument.Point
	PointKind   = instrument.PointKind
	Object      = instrument.Object
	Place       = instrument.Place
	Event       = instrument.Event
	EventKind   = instrument.EventKind
	SharedStore = instrument.SharedStore
	Window      = instrument.Window
	Position    = instrument.Position
	Reach       = instrument.Reach
	Edit        = instrument.Edit
	Span        = instrument.Span
	Stop        = instrument.Stop
	Settings    = instrument.Settings
	Needs       = instrument.Needs
	Reader      = instrument.Reader
	Suspects    = instrument.Suspects
	Freedom     = instrument.Freedom
)

// These are moving here.
const (
	StepPoint        = instrument.StepPoint
	CallPoint        = instrument.CallPoint
	LoopPoint        = instrument.LoopPoint
	Step             = instrument.Step
	Call             = instrument.Call
	Return           = instrument.Return
	LoopStart        = instrument.LoopStart
	LoopNext         = instrument.LoopNext
	Declare          = instrument.Declare
	Load             = instrument.Load
	Store            = instrument.Store
	Clobber          = instrument.Clobber
	Barrier          = instrument.Barrier
	Print            = instrument.Print
	Fault            = instrument.Fault
	OwnItem          = instrument.OwnItem
	OwnGroup         = instrument.OwnGroup
	WholeLaunch      = instrument.WholeLaunch
	Exact            = instrument.Exact
	Rounded          = instrument.Rounded
	Approximated     = instrument.Approximated
	Unrepeatable     = instrument.Unrepeatable
	WindowWords      = instrument.WindowWords
	FirstGroupOffset = instrument.FirstGroupOffset
)

// These are moving here.
var (
	ErrDiverged = instrument.ErrDiverged
	ErrRecords  = instrument.ErrRecords
	Beyond      = instrument.Beyond
	NewTable    = instrument.NewTable
)

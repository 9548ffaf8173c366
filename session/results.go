package session

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/session/internal/across"
	"github.com/cldbg/cldbg/session/internal/breaks"
	"github.com/cldbg/cldbg/session/internal/explain"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// The plain data that front ends are given.
//
//nolint:revive // each type is described where it is made
type (
	Access      = inspect.Access
	Buffer      = inspect.Buffer
	Contents    = inspect.Contents
	Hit         = inspect.Hit
	MemoryRow   = inspect.MemoryRow
	Moment      = inspect.Moment
	Printed     = inspect.Printed
	PrintLimits = inspect.PrintLimits
	Value       = inspect.Value
	Variable    = inspect.Variable

	Mismatch = pass.Mismatch

	Breakpoint = breaks.Breakpoint
	WatchHit   = breaks.WatchHit

	Bin    = across.Bin
	Cell   = across.Cell
	Cohort = across.Cohort
	Field  = across.Field
	Row    = across.Row

	Changes    = explain.Changes
	Comparison = explain.Comparison
	Expression = explain.Expression
	Fold       = explain.Fold
	Link       = explain.Link
	Pair       = explain.Pair
	Term       = explain.Term
	WhyOptions = explain.Options
	Writer     = explain.Writer
	Writers    = explain.Writers
)

// The reasons why a link is folded.
const (
	NotFolded     = explain.NotFolded
	FoldedRepeat  = explain.FoldedRepeat
	FoldedAddress = explain.FoldedAddress
	FoldedCounter = explain.FoldedCounter
)

// ByHost is the note of a Term whose value the device did not record.
const ByHost = explain.ByHost

// The kinds of breakpoint.
const (
	LineBreak   = breaks.LineBreak
	MarkerBreak = breaks.MarkerBreak
	Watchpoint  = breaks.Watchpoint
)

// Prototype declares name as a function of f's type. With no name, it spells the type.
func Prototype(f *ir.Func, name string) string { return inspect.Prototype(f, name) }

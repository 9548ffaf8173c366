package profile

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
)

// A Counter is the number of one of each work-item's counters. Code that always runs together shares one.
type Counter int

// Layout says what the counters and the logged events of a kernel stand for.
type Layout struct {
	*record.Legend
	Steps    []uint64 // for each counter, the steps that one count is
	Lines    []LineCounters
	Entries  map[*ir.Func]Counter
	Barriers []Counter
	Sites    []*Site // in the order of execution, and a function's before its callers'
}

// LineCounters is the counters of the statements on one line.
type LineCounters struct {
	Pos      diag.Pos
	Counters []Counter
}

// A Site is a place where a work-item logs an event. With neither a test nor an access it is a call,
// a goto or the end of an iteration, which is logged so that lanes can be told to be at the same place.
type Site struct {
	ID     int
	Pos    diag.Pos
	Expr   ir.Expr
	Test   *Test
	Memory *Memory
}

// Construct is what a test belongs to.
type Construct string

// The constructs.
const (
	If          Construct = "if"
	Loop        Construct = "loop"
	Switch      Construct = "switch"
	Conditional Construct = "?:"
)

// Test is a site that logs which arm is chosen, as an index in Arms. Arm 0 is "not taken".
type Test struct {
	Construct    Construct
	Arms         []string
	Total, Taken Counter
}

// Memory is a site that accesses one address space.
type Memory struct {
	Space   types.Space
	Kind    record.Access
	Type    *types.Type
	Targets []Target
	Parts   []Part // more than one for a swizzle
	Logged  bool   // images and constant memory are only counted
}

// Target is an object that an access may reach, with the counter of the times that it does.
type Target struct {
	Object  *record.Object
	Counter Counter
}

// Part is some bytes of an access, from its logged offset.
type Part struct{ Offset, Size int64 }

// An Event is a site's ID, then a target's index, and then an offset or an arm.
type Event uint64

// The fields of an event.
const (
	OffsetBits = 36
	TargetBits = 8
	SiteShift  = OffsetBits + TargetBits
	MaxSites   = 1 << (64 - SiteShift)
)

func (e Event) site() int   { return int(e >> SiteShift) }
func (e Event) target() int { return int(e >> OffsetBits % (1 << TargetBits)) }

// value keeps its sign, since a faulty access may lie before its object.
func (e Event) value() int64 { return int64(e) << (64 - OffsetBits) >> (64 - OffsetBits) }

// Counts is the counters of a whole launch.
type Counts struct {
	Sums               []uint64 // by counter, as is the next
	First              []uint64 // the first work-item that counted, if any did
	Reached            []uint64 // the work-items that ran each of Layout.Lines
	MinSteps, MaxSteps uint64
	Altered            bool // a guard replaced a value or stopped a work-item
}

// TotalSteps returns the steps of all work-items together.
func (l *Layout) TotalSteps(c *Counts) (steps uint64) {
	for counter, weight := range l.Steps {
		steps += weight * c.Sums[counter]
	}
	return steps
}

// TotalEvents returns about how many events a log of all work-items would hold.
func (l *Layout) TotalEvents(c *Counts) (events uint64) {
	for _, s := range l.Sites {
		events += s.visits(c)
		if s.Test != nil && s.Test.Construct == Loop {
			events += c.Sums[s.Test.Taken]
		}
	}
	for fn, entry := range l.Entries {
		if fn != l.Table.Kernel {
			events += c.Sums[entry]
		}
	}
	return events
}

// visits returns how often work-items logged a test or an access.
func (s *Site) visits(c *Counts) (n uint64) {
	for _, counter := range s.counters() {
		n += c.Sums[counter]
	}
	return n
}

func (s *Site) counters() (all []Counter) {
	switch {
	case s.Test != nil:
		all = append(all, s.Test.Total)
	case s.Memory != nil && s.Memory.Logged:
		for _, t := range s.Memory.Targets {
			all = append(all, t.Counter)
		}
	}
	return all
}

// Witnesses returns, for each test and access that ran, a work-item that ran it, and for a test one that took it.
func (l *Layout) Witnesses(c *Counts) (items []uint64) {
	for _, s := range l.Sites {
		counters := s.counters()
		if s.Test != nil {
			counters = append(counters, s.Test.Taken)
		}
		for _, counter := range counters {
			if c.Sums[counter] > 0 {
				items = append(items, c.First[counter])
			}
		}
	}
	return items
}

// LineOf returns the start of a position's line.
func LineOf(pos diag.Pos) diag.Pos { return diag.Pos{File: pos.File, Line: pos.Line, Col: 1} }

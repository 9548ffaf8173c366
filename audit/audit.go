// Package audit finds the faults that only a program's whole history shows: bytes that nobody wrote (written.go),
// commands that race or use mapped memory (conflicts.go), and arguments whose bits are of another type (lookalike.go).
//
// What a launch really reads and writes takes a run to find out. So a launch is kept for a while, and
// measured only when what its source allows leaves a question open.
package audit

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/launch/span"
	"github.com/cldbg/cldbg/pass"
)

// Measure runs a launch, and returns what it does with each argument, or nil if that cannot be found out.
type Measure func(*history.Command, *launch.Recording) map[int]pass.Use

// The launches that are kept to be measured.
const (
	maxKeptBytes    = 256 << 20
	maxKeptLaunches = 1024
)

// An Auditor takes a program's commands in order.
type Auditor struct {
	measure   Measure
	measured  patterns
	memories  map[int]*memory
	mapped    map[int]*memory // by the Index of a map command
	kept      []*event        // oldest first
	keptBytes uint64
	fresh     int // launches since KeepContents
}

// New returns an Auditor for one program.
func New(measure Measure) *Auditor {
	return &Auditor{measure: measure, measured: patterns{}, memories: map[int]*memory{}, mapped: map[int]*memory{}}
}

// A memory is an allocation, or one process's own.
type memory struct {
	creation *history.Command // nil for the host's
	written
	accesses map[int][]access // by lane: those that the host does not know to be complete
	mappings []access
	byKernel bool // a launch may have written it, or what was copied to it
}

func (a *Auditor) memory(id int) *memory {
	if a.memories[id] == nil {
		a.memories[id] = &memory{accesses: map[int][]access{}}
	}
	return a.memories[id]
}

func (m *memory) String() string {
	if m.creation == nil {
		return "the host's memory"
	}
	return m.creation.Created.String()
}

func (m *memory) note() history.Note {
	return history.Note{Site: m.creation.Site, What: fmt.Sprintf("%s was made by %s", m, m.creation.Call)}
}

// patterns holds what one launch of each did.
type patterns map[history.Pattern]map[int]pass.Use

func (p patterns) keep(pattern history.Pattern, uses map[int]pass.Use) map[int]pass.Use {
	if len(p) == maxKeptLaunches {
		clear(p)
	}
	p[pattern] = uses
	return uses
}

// An event is a command, with what is needed to measure it if it is a launch.
type event struct {
	*history.Command
	measure  func() map[int]pass.Use // nil once it has been called or given up
	lent     *launch.Recording       // whose contents it needs for that, until they are its own
	size     uint64
	uses     map[int]pass.Use
	measured patterns
}

// use returns what a launch does with one argument, if that can be known.
func (e *event) use(b history.Binding) (use pass.Use, known bool) {
	if e.measure != nil {
		e.uses, e.measure = e.measure(), nil
	}
	use, known = e.uses[b.Arg]
	return use, known
}

// writes is use, where only the bytes that it writes matter. It spares a run if one of the same pattern was measured.
func (e *event) writes(b history.Binding) (use pass.Use, known bool) {
	if e.measure != nil && e.measured[e.Launch.Pattern] != nil {
		use, known = e.measured[e.Launch.Pattern][b.Arg]
		return use, known
	}
	return e.use(b)
}

// Add takes the next command, with its recording if it is a launch that has one. It adds the faults that
// the command shows to it, and marks in the recording the bytes that nobody has written.
func (a *Auditor) Add(c *history.Command, r *launch.Recording) {
	if c.Failed {
		return
	}
	if c.Created != nil {
		m := a.memory(c.Created.ID)
		m.creation = c
		if c.To == nil {
			m.unwritten = span.Of(0, c.Created.Size)
		}
		return
	}
	e := &event{Command: c}
	if r != nil {
		a.keep(e, r)
		c.Faults = slices.Concat(c.Faults, a.markUnwritten(e, r), a.lookalikes(c, r))
	}
	c.Faults = append(c.Faults, a.conflicts(e)...)
	a.noteWrites(e)
	a.forgetOld(c.Order.Seen)
}

func (a *Auditor) keep(e *event, r *launch.Recording) {
	pattern := e.Launch.Pattern
	e.measured = a.measured
	e.measure = func() map[int]pass.Use {
		switch {
		case pattern == history.Pattern{}:
			return a.measure(e.Command, r)
		case !pattern.Oblivious:
			return a.measured.keep(pattern, a.measure(e.Command, r))
		case a.measured[pattern] == nil:
			return a.measured.keep(pattern, a.measure(e.Command, r.Blank()))
		}
		return a.measured[pattern]
	}
	if !pattern.Oblivious {
		e.lent = r
	}
	for _, arg := range r.Args {
		e.size += arg.Size
	}
	a.kept, a.keptBytes = append(a.kept, e), a.keptBytes+e.size
	a.fresh++
}

// KeepContents must be called before the memory that recordings were lent is taken back.
func (a *Auditor) KeepContents() {
	for _, e := range a.kept[len(a.kept)-min(a.fresh, len(a.kept)):] {
		if e.lent != nil && e.measure != nil {
			e.lent.Keep()
		}
	}
	a.fresh = 0
}

// forgetOld gives up the oldest launches, once no question about them can come or there are too many.
func (a *Auditor) forgetOld(seen history.Clock) {
	for len(a.kept) > 1 {
		e := a.kept[0]
		var waiting []*memory
		for _, b := range e.Launch.Args {
			if m := a.memory(b.Allocation); len(m.pending) > 0 && m.pending[0].event == e {
				waiting = append(waiting, m)
			}
		}
		hasRoom := len(a.kept) <= maxKeptLaunches && a.keptBytes <= maxKeptBytes
		if hasRoom && (len(waiting) > 0 || !seen.Has(e.Order.Stamp)) {
			return
		}
		for _, m := range waiting {
			m.settle()
		}
		e.measure, e.lent, e.uses = nil, nil, nil
		a.kept[0], a.kept, a.keptBytes = nil, a.kept[1:], a.keptBytes-e.size
	}
}

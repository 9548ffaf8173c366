package launch

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch/guards"
)

// How many work-items are followed through the guards on the host.
const (
	glanceSize = 24   // to see that there is no need for more
	sampleSize = 512  // to compare guesses
	censusSize = 4096 // for a figure
)

// Idleness says that most work-items of an assumed launch do not get past the kernel's opening guards.
type Idleness struct {
	Working   uint64   // the work-items that do
	AtMost    bool     // some of those may be turned away by what only the device knows
	Estimated bool     // from a sample, or with the host's rounding
	Guard     diag.Pos // the one that turns most away
}

// Idleness returns nil unless most work-items are known to do nothing, and a guess may be the cause.
func (l *Launch) Idleness() *Idleness { return l.idleness() }

// String returns a clause such as "only 64 get past the kernel's guards".
func (i *Idleness) String() string {
	const guards = " past the kernel's guards"
	switch {
	case i.Working == 0 && i.Estimated:
		return "few or none get" + guards
	case i.Working == 0:
		return "none gets" + guards
	}
	qualifier, verb := "only", "get"
	switch {
	case i.AtMost && i.Estimated:
		qualifier = "at most about"
	case i.AtMost:
		qualifier = "at most"
	case i.Estimated:
		qualifier = "only about"
	}
	if i.Working == 1 {
		verb = "gets"
	}
	return fmt.Sprintf("%s %d %s%s", qualifier, i.Working, verb, guards)
}

// Notes returns what the user should be told about the guesses, besides AssumedFlags.
func (l *Launch) Notes() []string {
	i := l.Idleness()
	if i == nil {
		return nil
	}
	return []string{fmt.Sprintf("of the assumed launch's %s, %s; see %s, and give real values with --arg and --global",
		diag.Count(l.Items(), "work-item"), i, diag.Pos{File: i.Guard.File, Line: i.Guard.Line})}
}

func (l *Launch) measureIdleness() *Idleness {
	_, c, idle := l.mostlyIdle(censusSize)
	readsGuess := slices.ContainsFunc(c.Reads, func(r guards.Read) bool { return l.Args[r.Arg].Assumed&GuessedContents != 0 })
	if !idle || !readsGuess && !l.AssumedGlobal && !l.AssumedLocal {
		return nil
	}
	return &Idleness{
		Working: (c.Followed - c.Idle) * l.Items() / c.Followed, AtMost: c.Undecided > 0,
		Estimated: c.Followed < l.Items() || c.Rounded, Guard: c.Guard,
	}
}

// mostlyIdle reports whether l was guessed and the guards turn away more than half of its work-items,
// of which it follows up to most.
func (l *Launch) mostlyIdle(most uint64) (kernel *guards.Kernel, c guards.Census, idle bool) {
	if l.Guessed() {
		kernel = guards.Of(l.Kernel)
	}
	if kernel == nil {
		return nil, c, false
	}
	if glance := l.count(kernel, glanceSize); glance.Idle <= glance.Followed/6 {
		return nil, c, false
	}
	c = l.count(kernel, most)
	return kernel, c, c.Idle > c.Followed/2
}

// count follows up to most of l's work-items through the guards.
func (l *Launch) count(kernel *guards.Kernel, most uint64) guards.Census {
	args := make([]guards.Arg, len(l.Args))
	for i, a := range l.Args {
		switch a.Kind {
		case Value, Buffer:
			args[i].Contents = a
		case Null:
			args[i].Null = true
		case Image:
			args[i].Axes = a.Image.Axes()
		}
	}
	return kernel.Count(guards.Launch{Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset, WorkItem: l.WorkItem, Args: args}, most)
}

package command

import (
	"context"
	"io"
	"slices"

	"github.com/cldbg/cldbg/session"
)

// actions holds the commands that run when breakpoints are hit.
type actions struct {
	lists     map[int][]string // by breakpoint
	recording []int            // the breakpoints whose list is being typed
	typed     []string         // that list so far
	due       []string         // what the latest stop has yet to run
	running   bool
}

// Recording reports whether lines are being added to a breakpoint's commands, rather than run.
func (in *Interpreter) Recording() bool { return in.actions.recording != nil }

// StopRecording gives up the list that is being typed, as Ctrl-C does. The breakpoints keep the ones they had.
func (in *Interpreter) StopRecording() { in.actions.recording = nil }

func recordCommands(c *call) error {
	ids, err := c.numbers()
	if err != nil {
		return err
	}
	breakpoints := c.view().Breakpoints
	if len(ids) == 0 {
		if len(breakpoints) == 0 {
			return refuse("Argument required (one or more breakpoint numbers).")
		}
		ids = []int{breakpoints[len(breakpoints)-1].ID}
	}
	for _, id := range ids {
		if !slices.ContainsFunc(breakpoints, func(b session.Breakpoint) bool { return b.ID == id }) {
			return refuse("No breakpoint number %d.", id)
		}
	}
	c.actions.recording, c.actions.typed = ids, nil
	return nil
}

// record takes the next line of the list that is being typed.
func (a *actions) record(line string) {
	switch {
	case line == "end":
		for _, id := range a.recording {
			a.lists[id] = a.typed
		}
		a.recording = nil
	case line != "":
		a.typed = append(a.typed, line)
	}
}

// trigger makes a stop's commands due, in place of any that were: as in GDB, a
// move ends the list that it is in. It reports whether the stop is to be silent.
func (a *actions) trigger(stop *session.Stop) (silent bool) {
	hit := stop.Breakpoints
	if stop.Watch != nil {
		hit = append(slices.Clone(hit), stop.Watch.Breakpoint)
	}
	a.due, silent = nil, len(hit) > 0 && len(stop.Findings) == 0
	for _, b := range hit {
		list := a.lists[b.ID]
		if len(list) > 0 && list[0] == "silent" {
			list = list[1:]
		} else {
			silent = false
		}
		a.due = append(a.due, list...)
	}
	return silent
}

// runDue runs the commands that are due. It is a loop, not recursion, since a
// list that ends in "continue" may run once for each of a million work-items.
func (in *Interpreter) runDue(ctx context.Context, out io.Writer) error {
	if in.actions.running {
		return nil
	}
	in.actions.running = true
	defer func(again string) { in.actions.running, in.actions.due, in.again = false, nil, again }(in.again)
	for len(in.actions.due) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		line := in.actions.due[0]
		in.actions.due = in.actions.due[1:]
		if err := in.Execute(ctx, line, out); err != nil {
			return err
		}
	}
	return nil
}

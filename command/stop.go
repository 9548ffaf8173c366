package command

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// openingReports is how many findings are reported in full when the debugger opens.
const openingReports = 5

func (c *call) open() error {
	stop, err := c.session.Opening(c.ctx)
	if err != nil {
		return err
	}
	c.printAssumed()
	findings := c.view().Findings
	shown := min(len(findings), openingReports)
	for _, f := range findings[:shown] {
		c.printFinding(f)
	}
	if len(findings) > shown {
		c.say("%d more; \"info findings\" lists them all.\n", len(findings)-shown)
	}
	stop.NewLaunch, stop.NewItem, stop.NewFrame = c.view().Program != nil, true, true
	c.printStop(stop, shown)
	return nil
}

// step reports a move that names the function only if it has changed.
func (c *call) step(stop *session.Stop, err error) error {
	if err == nil {
		c.printStop(stop, 0)
	}
	return err
}

// arrive reports a jump, which always names the function.
func (c *call) arrive(stop *session.Stop, err error) error {
	if err == nil {
		stop.NewFrame = true
	}
	return c.step(stop, err)
}

// printStop says why and where the cursor stopped. The first reported findings have just been printed in full.
func (c *call) printStop(stop *session.Stop, reported int) {
	c.observe(stop)
	c.printOutput(stop.Output)
	c.printNotes(stop.Notes)
	if silent := c.actions.trigger(stop); silent {
		return
	}
	if stop.NewLaunch {
		c.listing = listing{}
		c.aside("[Switching to %s]", c.view().Program.Title())
	}
	if stop.NewItem {
		c.aside("[Switching to %s%s]", c.itemName(stop.Cursor.Item), c.alteration())
	}
	c.printLimit(stop)
	if stop.Watch != nil {
		c.printWatch(stop.Watch)
	}
	for _, b := range stop.Expired {
		c.say("\n%s deleted because the program has left the block in\nwhich its expression is valid.", breakTitle(b))
	}
	label := ""
	if len(stop.Breakpoints) > 0 {
		label = breakTitle(stop.Breakpoints[0]) + ", "
	}
	for _, b := range stop.Breakpoints {
		if b.Kind == session.MarkerBreak {
			c.say("Reached %s on line %d.", markerName(b), b.MarkerPos.Line)
		}
	}
	for _, hit := range stop.Findings {
		if hit.Number == 0 || hit.Number > reported {
			c.printHit(hit, stop.Cursor.Item)
		}
		if label == "" && hit.Number > 0 {
			label = fmt.Sprintf("Finding %d, ", hit.Number)
		}
	}
	frame := c.view().Selected()
	if label != "" || stop.NewFrame || stop.Reason != session.Stepped {
		c.aside("%s%s", label, frameHeader(frame))
		c.tell(strings.TrimSuffix(label, ", ") + "\n")
	}
	c.printLine(frame.Pos)
	if stop.Returned != nil {
		c.say("Value returned is $%d = %s", stop.Returned.Number, valueText(stop.Returned.Value))
	}
	if !c.Brief {
		c.printDisplays()
	}
}

// printLimit says why a move went less far than it was asked to.
func (c *call) printLimit(stop *session.Stop) {
	id := c.view().ID(stop.Cursor.Item.Global)
	switch stop.Reason {
	case session.Parted:
		c.say("Work-item %s never reaches that place; here it goes another way.", id)
	case session.StartOfItem:
		c.say("No more reverse-execution history.")
	case session.EndOfItem:
		c.say("[Work-item %s %s%s]", id, ending(stop.Cursor), c.alteration())
	case session.StartOfLaunch:
		c.say("No more reverse-execution history: there is no earlier stop.")
	case session.EndOfLaunch:
		later := choose(c.view().Program == nil, "work-item", "work-item or launch")
		c.say("[Work-item %s %s, and no later %s stops%s]", id, ending(stop.Cursor), later, c.alteration())
	}
}

// alteration marks a line of status if assignments have changed the run.
func (c *call) alteration() string { return choose(c.view().Altered, " in an altered run", "") }

func ending(cursor session.Cursor) string { return choose(cursor.Cut, "was cut short", "finished") }

func (c *call) printWatch(hit *session.WatchHit) {
	c.say("\n%s: %s\n", breakTitle(hit.Breakpoint), hit.Breakpoint.Name)
	c.say("Old value = %s\nNew value = %s", valueText(hit.Old), valueText(hit.New))
}

// printHit describes a finding as one work-item meets it.
func (c *call) printHit(hit session.Hit, item diag.WorkItem) {
	f := hit.Finding
	if f.Kind == diag.Assert {
		c.say("%s", f.AssertLine(item))
	} else {
		c.say("%s: %s: %s [%s]", f.Pos, f.Severity, f.Message, f.Kind)
	}
	for _, o := range f.Occurrences {
		if o.Item.Linear == item.Linear && len(o.Operands) > 0 {
			c.say("  %s", o.Values())
		}
	}
}

// printOutput passes on what the kernel printed, ending the line if it did not.
func (c *call) printOutput(text string) {
	if text != "" {
		c.say("%s", strings.TrimSuffix(text, "\n"))
	}
}

// printLine prints the source line at pos, unless the front end shows it.
func (c *call) printLine(pos diag.Pos) {
	if !c.Brief && pos.IsValid() {
		c.say("%d\t%s", pos.Line, pos.File.Line(int(pos.Line)))
	}
}

func (c *call) itemName(item diag.WorkItem) string {
	return fmt.Sprintf("work-item %s (group %s, local %s)", c.view().ID(item.Global), c.view().ID(item.Group), c.view().ID(item.Local))
}

// fileLine spells pos without its column.
func fileLine(pos diag.Pos) string { return diag.Pos{File: pos.File, Line: pos.Line}.String() }

// printAssumed shows what was guessed about the launch, as flags to paste and edit.
func (c *call) printAssumed() {
	if l := c.view().Launch; l.Guessed() {
		c.aside("Assumed: %s", l.AssumedFlags())
	}
}

func (c *call) printDisplays() {
	for _, d := range c.view().Displays {
		c.printDisplay(d)
	}
}

// printDisplay prints a display if it has a value here; as in GDB, one that is out of scope is silent.
func (c *call) printDisplay(d session.Display) {
	if d.Err == nil {
		c.say("%d: %s = %s", d.ID, displayText(d), valueText(d.Value))
	}
}

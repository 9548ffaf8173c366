package command

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

func printValue(c *call) error {
	printed, err := c.session.Print(c.ctx, cmp.Or(withoutOptions(c.args), "$"), c.format)
	if err != nil {
		return err
	}
	c.printOutput(printed.Output)
	if printed.Number > 0 {
		c.say("$%d = %s", printed.Number, printed.Text)
		c.printCaveat(printed.Value)
	}
	return nil
}

// withoutOptions drops GDB's options for layout, as in "-pretty -- EXPR".
func withoutOptions(args string) string {
	if options, expr, ok := strings.Cut(args+" ", " -- "); ok && options != "" && strings.HasPrefix("-pretty on", options) {
		return strings.TrimSpace(expr)
	}
	return strings.TrimPrefix(args, "-- ")
}

func outputValue(c *call) error {
	v, err := c.session.Evaluate(c.ctx, c.view().Frame, c.args, c.format)
	if err == nil {
		c.say("%s", v.Text)
		c.printCaveat(v.Value)
	}
	return err
}

func printFormatted(c *call) error {
	text, err := c.session.Printf(c.ctx, c.args)
	c.write(diag.Clean(text))
	return err
}

func valueText(v session.Value) string {
	if v.Note == "" {
		return v.Text
	}
	return v.Text + "  (" + v.Note + ")"
}

func printType(c *call, spell func(string) (string, error)) error {
	spelled, err := spell(cmp.Or(c.args, "$"))
	if err == nil {
		c.say("type = %s", spelled)
	}
	return err
}

func examine(c *call) error {
	rows, err := c.session.Examine(c.ctx, c.format, c.args)
	for _, row := range rows {
		c.say("%s:\t%s", row.Address, strings.Join(row.Cells, "\t"))
	}
	return err
}

func addDisplay(c *call) error {
	if c.args == "" {
		c.printDisplays()
		return nil
	}
	d, err := c.session.Display(c.ctx, c.args, c.format)
	if err == nil {
		c.printDisplay(d)
	}
	return err
}

func undisplay(c *call) error { return c.withNumbers(c.session.Undisplay) }

func displayText(d session.Display) string {
	if d.Format == "" {
		return d.Expr
	}
	return "/" + d.Format + " " + d.Expr
}

func infoDisplay(c *call) error {
	displays := c.view().Displays
	if len(displays) == 0 {
		c.say("There are no auto-display expressions now.")
		return nil
	}
	c.say("Auto-display expressions now in effect:\nNum Enb Expression")
	for _, d := range displays {
		remark := choose(d.Err != nil && !d.Disabled, " (cannot be evaluated in the current context)", "")
		c.say("%d:   %s  %s%s", d.ID, choose(d.Disabled, "n", "y"), displayText(d), remark)
	}
	return nil
}

func infoLocals(c *call) error {
	if c.args == "" {
		printVariables(c, c.view().Locals, "", "No locals.")
		return nil
	}
	// GDB spells the filter "-t TYPE".
	name := unquote(strings.TrimSpace(strings.TrimPrefix(c.args, "-t")))
	locals, err := c.session.LocalsOfType(name)
	if err == nil {
		printVariables(c, locals, "", "No matching locals.")
	}
	return err
}

func infoArgs(c *call) error {
	printVariables(c, c.view().Args, "", "No arguments.")
	return nil
}

func printVariables(c *call, variables []session.Variable, indent, none string) {
	if len(variables) == 0 {
		c.say("%s%s", indent, none)
	}
	for _, v := range variables {
		c.say("%s%s = %s", indent, v.Name, valueText(v.Value))
	}
}

func infoOutput(c *call) error {
	text, err := c.session.Output(c.ctx)
	if err == nil {
		c.printOutput(cmp.Or(text, "This work-item has printed nothing yet."))
	}
	return err
}

func infoBuffers(c *call) error {
	rows := [][]string{{"Name", "Space", "Element", "Count", "Use"}}
	for _, b := range c.session.Buffers() {
		rows = append(rows, []string{b.Name, b.Space.String(), b.Elem.String(), fmt.Sprint(b.Len), choose(b.Written, "written", "only read")})
	}
	c.write(diag.Table(rows))
	return nil
}

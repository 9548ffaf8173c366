package command

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

func listChanges(c *call) error {
	changes, err := c.session.History(c.ctx, c.args)
	if err != nil {
		return err
	}
	c.observe(changes)
	if len(changes.List) == 0 {
		c.say("Nothing is stored to %s in this work-item.", c.args)
		return nil
	}
	c.links, c.chain = nil, nil
	if changes.Earlier > 0 {
		c.say("(%s)", diag.Count(changes.Earlier, "earlier store"))
	}
	var rows [][]string
	passed := false
	for _, change := range changes.List {
		if change.Future && !passed {
			passed = true
			rows = append(rows, []string{"=>", fmt.Sprintf("step %d", c.view().Cursor.Step), "(you are here)", ""})
		}
		origin := c.statement(change.Moment)
		if change.By != "" {
			origin += "  (stored by " + change.By + ")"
		}
		rows = append(rows, []string{c.link(change.Moment), fmt.Sprintf("step %d", change.Step), c.args + " = " + change.Value.Text, origin})
	}
	c.write(diag.Table(rows))
	if changes.Later > 0 {
		c.say("(%s)", diag.Count(changes.Later, "later store"))
	}
	return nil
}

func compare(c *call) error {
	other, err := c.parseItem(c.args)
	if err != nil {
		return err
	}
	result, err := c.session.Compare(c.ctx, other)
	if err != nil {
		return err
	}
	c.observe(result)
	c.links, c.chain = nil, nil
	ids := [2]string{c.view().ID(result.Items[0].Global), c.view().ID(result.Items[1].Global)}
	printPair := func(p session.Pair) {
		c.say("      %s = %s in work-item %s, %s in work-item %s", p.Name, p.A.Text, ids[0], p.B.Text, ids[1])
	}
	if result.Parted {
		c.say("Work-items %s and %s part after %s, at:", ids[0], ids[1], diag.Count(result.Steps, "step"))
		c.say("%-3s %s", c.link(result.Branch[0]), c.statement(result.Branch[0]))
		for _, pair := range result.Operands {
			printPair(pair)
		}
		for i, next := range result.Next {
			if !next.Pos.IsValid() {
				c.say("    work-item %s ends", ids[i])
				continue
			}
			c.say("%-3s work-item %s goes to %s: %s", c.link(next), ids[i], fileLine(next.Pos), sourceText(next.Pos))
		}
	} else {
		c.say("Work-items %s and %s take the same %s.", ids[0], ids[1], diag.Count(result.Steps, "step"))
	}
	if result.FirstValue != nil {
		c.say("The first value that differs:\n%-3s %s", c.link(result.FirstValueAt), c.statement(result.FirstValueAt))
		printPair(*result.FirstValue)
	}
	return nil
}

func sourceText(pos diag.Pos) string { return strings.TrimSpace(pos.File.Line(int(pos.Line))) }

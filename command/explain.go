package command

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

func why(c *call) error {
	explain, expr := c.session.Why, c.args
	if flag, rest := cutField(c.args); flag == "-final" && rest != "" {
		explain, expr = c.session.WhyFinal, rest
	}
	chain, err := explain(c.ctx, expr)
	if err == nil {
		printChain(c, chain)
	}
	return err
}

// PrintChain reports a chain as the why command does, for a front end that has asked the session itself.
func (in *Interpreter) PrintChain(ctx context.Context, chain []session.Link, out io.Writer) error {
	c := &call{Interpreter: in, ctx: ctx, out: out}
	printChain(c, chain)
	return c.finish(nil)
}

func printChain(c *call, chain []session.Link) {
	c.observe(chain)
	c.links = nil
	for _, link := range chain {
		var origin []string
		if link.Moment.Pos.IsValid() {
			origin = append(origin, c.statement(link.Moment))
		}
		if remark := link.Remark(); remark != "" {
			origin = append(origin, remark)
		}
		if link.More {
			origin = append(origin, "(go there and ask again for more)")
		}
		line := fmt.Sprintf("%-3s %s%s = %s", c.link(link.Moment), strings.Repeat("  ", link.Depth), link.Name, link.Value.Text)
		if len(origin) > 0 {
			line += "  <- " + strings.Join(origin, "  ")
		}
		c.say("%s", line)
	}
}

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
	c.links = nil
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
	c.links = nil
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

func infoFindings(c *call) error {
	findings, err := c.session.Survey(c.ctx)
	if err != nil {
		return err
	}
	if len(findings) == 0 {
		c.say("No findings.")
		return nil
	}
	rows := [][]string{{"Num", "Kind", "Severity", "Where", "Work-items", "First", "What"}}
	for i, f := range findings {
		first := "-"
		if len(f.Occurrences) > 0 {
			first = c.view().ID(f.Occurrences[0].Item.Global)
		}
		rows = append(rows, []string{fmt.Sprint(i + 1), string(f.Kind), string(f.Severity), fileLine(f.Pos), fmt.Sprint(f.WorkItems), first, f.Message})
	}
	c.write(diag.Table(rows))
	return nil
}

func goToFinding(c *call) error {
	field, where := cutField(c.args)
	n, err := number(field, 1)
	if err != nil {
		return err
	}
	if where != "" {
		item, err := c.parseItem(where)
		if err != nil {
			return err
		}
		return c.arrive(c.session.GotoFindingIn(c.ctx, n, item))
	}
	stop, err := c.session.GotoFinding(c.ctx, n)
	if err != nil {
		return err
	}
	reported := 0
	if !c.Brief {
		c.write(c.printer().Finding(c.view().Findings[n-1], "") + "\n")
		reported = n
	}
	stop.NewFrame = true
	c.printStop(stop, reported)
	return nil
}

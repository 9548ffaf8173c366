package command

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/diag"
)

func listFindings(c *call) error {
	findings, err := c.session.SurveyProgram(c.ctx)
	if err != nil {
		return err
	}
	if len(findings) == 0 {
		c.say("No findings.")
		return nil
	}
	rows := [][]string{{"Num", "Kind", "Severity", "Where", "Work-items", "First", "What"}}
	for i, f := range findings {
		where, first := "-", "-"
		if f.Pos.IsValid() {
			where = fileLine(f.Pos)
		}
		if len(f.Occurrences) > 0 {
			first = diag.FormatID(f.Occurrences[0].Item.Global, c.view().DimsOf(f.Launch))
		}
		rows = append(rows, []string{fmt.Sprint(i + 1), string(f.Kind), string(f.Severity), where, fmt.Sprint(f.WorkItems), first, f.Message})
	}
	if c.view().Program != nil {
		rows[0] = slices.Insert(rows[0], 1, "Launch")
		for i, f := range findings {
			rows[i+1] = slices.Insert(rows[i+1], 1, choose(f.Launch == 0, "-", fmt.Sprint(f.Launch)))
		}
	}
	c.write(diag.Table(rows))
	return nil
}

func visitFinding(c *call) error {
	field, where := cutField(c.args)
	n, err := number(field, 1)
	if err != nil {
		return err
	}
	if where != "" {
		return visitFindingIn(c, n, where)
	}
	stop, err := c.session.GotoFinding(c.ctx, n)
	if err != nil {
		return err
	}
	reported := 0
	if f := c.view().Findings[n-1]; !c.Brief || len(f.Occurrences) == 0 {
		c.printFinding(f)
		reported = n
	}
	stop.NewFrame = true
	c.printStop(stop, reported)
	return nil
}

func visitFindingIn(c *call, n int, where string) error {
	// The work-item is named in the ranges of the finding's launch.
	if view := c.view(); view.Program != nil && (n > len(view.Findings) || !view.IsCurrent(view.Findings[n-1].Launch)) {
		if _, err := c.session.GotoFinding(c.ctx, n); err != nil {
			return err
		}
		c.aside("[Switching to %s]", c.view().Program.Title())
	}
	item, err := c.parseItem(where)
	if err != nil {
		return err
	}
	return c.arrive(c.session.GotoFindingIn(c.ctx, n, item))
}

func (c *call) printFinding(f diag.Finding) {
	c.write(diag.Printer{Color: c.Color, Dims: c.view().DimsOf(f.Launch)}.Finding(f, "") + "\n")
}

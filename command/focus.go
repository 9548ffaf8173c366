package command

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// shownRanges is how many ranges of work-items one line lists.
const shownRanges = 8

func workItem(c *call) error {
	if c.args == "" {
		c.say("[Current is %s%s]", c.itemName(c.view().Cursor.Item), c.alteration())
		return nil
	}
	if word, _ := cutWord(c.args); word == "apply" {
		return refuse(`Use "across EXPR" for a value in every work-item, and "info work-items" for where they are.`)
	}
	item, err := c.parseItem(c.args)
	if err != nil {
		return err
	}
	return focus(c, item)
}

func workGroup(c *call) error {
	if c.args == "" {
		return workItem(c)
	}
	ids, err := parseIDs(c.args)
	if err != nil {
		return err
	}
	item, err := c.session.ItemInGroup(ids)
	if err != nil {
		return err
	}
	return focus(c, item)
}

func focus(c *call, item uint64) error {
	stop, err := c.session.Focus(c.ctx, item)
	if err == nil {
		stop.NewItem = true
	}
	return c.arrive(stop, err)
}

func infoWorkItems(c *call) error {
	cohorts, err := c.session.WorkItems(c.ctx)
	if err != nil {
		return err
	}
	rows := [][]string{{"", "Count", "Where", "Work-items"}}
	for _, cohort := range cohorts {
		where := "finished"
		if cohort.Pos.IsValid() {
			where = fmt.Sprintf("%s at %s", cohort.Function, fileLine(cohort.Pos))
		}
		rows = append(rows, []string{choose(cohort.Current, "*", ""), fmt.Sprint(cohort.Count), where, rangesText(c, cohort)})
	}
	c.write(diag.Table(rows))
	return nil
}

func rangesText(c *call, cohort session.Cohort) string {
	shown := cohort.Ranges[:min(len(cohort.Ranges), shownRanges)]
	name := c.view().ItemID
	if c.view().Launch.Dims > 1 {
		name = func(item uint64) string { return "[" + c.view().ItemID(item) + "]" }
	}
	parts := make([]string, len(shown))
	for i, r := range shown {
		parts[i] = name(r.First)
		if r.Last != r.First {
			parts[i] += "-" + name(r.Last)
		}
	}
	if more := uint64(len(cohort.Ranges)-len(shown)) + cohort.Omitted; more > 0 {
		parts = append(parts, "and "+diag.Count(more, "more range"))
	}
	return strings.Join(parts, ", ")
}

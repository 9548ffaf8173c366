package command

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// shownRanges is how many ranges of work-items one line lists.
const shownRanges = 8

func (c *call) workItem() error {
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
	return c.focus(item)
}

func (c *call) workGroup() error {
	if c.args == "" {
		return c.workItem()
	}
	ids, err := parseIDs(c.args)
	if err != nil {
		return err
	}
	item, err := c.session.ItemInGroup(ids)
	if err != nil {
		return err
	}
	return c.focus(item)
}

func (c *call) focus(item uint64) error {
	stop, err := c.session.Focus(c.ctx, item)
	if err == nil {
		stop.NewItem = true
	}
	return c.arrive(stop, err)
}

// parseItem reads global ids, or a distance from the current work-item such as + or -8, as a linear id.
func (c *call) parseItem(text string) (uint64, error) {
	if strings.IndexAny(text, "+-") != 0 {
		ids, err := parseIDs(text)
		if err != nil {
			return 0, err
		}
		return c.session.Item(ids)
	}
	distance, err := number(cmp.Or(strings.TrimSpace(text[1:]), "1"), 0)
	if err != nil {
		return 0, err
	}
	view := c.view()
	here, last := view.Cursor.Item.Linear, view.Launch.Items()-1
	switch {
	case text[0] == '+' && uint64(distance) > last-here:
		return 0, refuse("No such work-item: the last is %s.", c.itemID(last))
	case text[0] == '+':
		return here + uint64(distance), nil
	case uint64(distance) > here:
		return 0, refuse("No such work-item: the first is %s.", c.itemID(0))
	}
	return here - uint64(distance), nil
}

// parseIDs reads "3", "3,4", "3 4" or "[3,4,0]".
func parseIDs(text string) ([]uint64, error) {
	fields := strings.FieldsFunc(strings.Trim(text, "[]()"), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	ids := make([]uint64, len(fields))
	valid := len(ids) >= 1 && len(ids) <= 3
	for i, field := range fields {
		var err error
		ids[i], err = strconv.ParseUint(field, 10, 64)
		valid = valid && err == nil
	}
	if !valid {
		return nil, refuse("Invalid id %q: give one to three numbers, as in 3 or 3,4.", text)
	}
	return ids, nil
}

func (c *call) infoWorkItems() error {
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
		rows = append(rows, []string{choose(cohort.Current, "*", ""), fmt.Sprint(cohort.Count), where, c.ranges(cohort)})
	}
	c.write(diag.Table(rows))
	return nil
}

func (c *call) ranges(cohort session.Cohort) string {
	shown := cohort.Ranges[:min(len(cohort.Ranges), shownRanges)]
	name := c.itemID
	if c.view().Launch.Dims > 1 {
		name = func(item uint64) string { return "[" + c.itemID(item) + "]" }
	}
	parts := make([]string, len(shown))
	for i, r := range shown {
		if parts[i] = name(r.First); r.Last != r.First {
			parts[i] += "-" + name(r.Last)
		}
	}
	if more := uint64(len(cohort.Ranges)-len(shown)) + cohort.Omitted; more > 0 {
		parts = append(parts, "and "+diag.Count(more, "more range"))
	}
	return strings.Join(parts, ", ")
}

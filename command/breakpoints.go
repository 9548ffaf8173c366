package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// maxRange bounds a range of numbers such as 2-4.
const maxRange = 10000

func setBreak(c *call, temporary bool) error {
	if strings.HasSuffix(" "+c.args, " if") {
		return refuse("Argument required (boolean expression).")
	}
	location, condition := cutCondition(c.args)
	if before, id, ok := strings.Cut(" "+location+" ", " thread "); ok {
		only, err := isItem(c, strings.TrimSpace(id))
		if err != nil {
			return err
		}
		location, condition = strings.TrimSpace(before), choose(condition == "", only, only+" && ("+condition+")")
	}
	b, err := c.session.Break(c.ctx, unquote(location), condition, temporary)
	if err != nil {
		return err
	}
	c.say("%s at %s: file %s, line %d.", breakTitle(b), b.Function, b.Pos.File.Name, b.Pos.Line)
	printMatches(c, b)
	return nil
}

// isItem returns the condition that holds in one work-item.
func isItem(c *call, text string) (string, error) {
	item, err := c.parseItem(text)
	if err != nil {
		return "", err
	}
	l := c.view().Launch
	tests := make([]string, l.Dims)
	for d := range tests {
		tests[d] = fmt.Sprintf("get_global_id(%d) == %d", d, l.WorkItem(item).Global[d])
	}
	return strings.Join(tests, " && "), nil
}

// cutCondition splits "20 if n > 1" at the word "if".
func cutCondition(args string) (before, condition string) {
	for i := range args {
		after, ok := strings.CutPrefix(args[i:], "if")
		if ok && after != "" && strings.ContainsAny(after[:1], " \t(") && (i == 0 || strings.ContainsAny(args[i-1:i], " \t")) {
			return strings.TrimSpace(args[:i]), strings.TrimSpace(after)
		}
	}
	return args, ""
}

func printMatches(c *call, b session.Breakpoint) {
	if b.Counted && b.Condition != "" {
		c.say("The condition holds in %d of %s.", b.Matches, diag.Count(c.view().Launch.Items(), "work-item"))
	}
}

func watch(c *call) error {
	expr, condition := cutCondition(c.args)
	b, err := c.session.Watch(c.ctx, expr)
	if err != nil {
		return err
	}
	if condition != "" {
		if _, err := c.session.Condition(c.ctx, b.ID, condition); err != nil {
			return errors.Join(err, c.session.Delete(b.ID))
		}
	}
	c.say("%s: %s", breakTitle(b), b.Name)
	return nil
}

func setCondition(c *call) error {
	field, expr := cutField(c.args)
	id, err := number(field, 0)
	if err != nil {
		return err
	}
	b, err := c.session.Condition(c.ctx, id, expr)
	if err != nil {
		return err
	}
	if expr == "" {
		c.say("Breakpoint %d now unconditional.", id)
	}
	printMatches(c, b)
	return nil
}

func ignore(c *call) error {
	field, rest := cutField(c.args)
	id, err := number(field, 0)
	if err != nil {
		return err
	}
	if rest == "" {
		return refuse("Second argument (specified ignore-count) is missing.")
	}
	count, err := number(rest, 0)
	if err != nil {
		return err
	}
	if err := c.session.Ignore(id, count); err != nil {
		return err
	}
	c.say("Will ignore next %s of breakpoint %d.", diag.Count(count, "crossing"), id)
	return nil
}

func deleteBreaks(c *call) error {
	if word, rest := cutWord(c.args); word == "display" {
		c.args = rest
		return undisplay(c)
	}
	return c.withNumbers(c.session.Delete)
}

func clearBreaks(c *call) error {
	pos := c.view().Selected().Pos
	if c.args != "" {
		var err error
		if pos, err = c.session.Locate(unquote(c.args)); err != nil {
			return err
		}
	}
	at := func(p diag.Pos) bool { return p.IsValid() && p.File.Name == pos.File.Name && p.Line == pos.Line }
	var ids []int
	for _, b := range c.view().Breakpoints {
		if at(b.Pos) || at(b.MarkerPos) || c.args != "" && b.Function == c.args {
			ids = append(ids, b.ID)
		}
	}
	if len(ids) == 0 {
		return refuse("No breakpoint at %s.", fileLine(pos))
	}
	if err := c.session.Delete(ids...); err != nil {
		return err
	}
	c.say("Deleted breakpoint %s", strings.Trim(fmt.Sprint(ids), "[]"))
	return nil
}

// enable also takes GDB's "display", "once" and "delete" before the numbers.
func enable(c *call, on bool) error {
	apply := func(ids ...int) error { return c.session.Enable(on, ids...) }
	switch word, rest := cutWord(c.args); {
	case word == "display":
		c.args, apply = rest, func(ids ...int) error { return c.session.EnableDisplays(on, ids...) }
	case on && (word == "once" || word == "delete") && rest != "":
		c.args, apply = rest, func(ids ...int) error { return c.session.EnableOnce(word == "delete", ids...) }
	}
	return c.withNumbers(apply)
}

func infoBreakpoints(c *call) error {
	ids, err := c.numbers()
	if err != nil {
		return err
	}
	list := slices.DeleteFunc(slices.Clone(c.view().Breakpoints), func(b session.Breakpoint) bool {
		return len(ids) > 0 && !slices.Contains(ids, b.ID)
	})
	if len(list) == 0 {
		c.say("No breakpoints or watchpoints.")
		return nil
	}
	const row = "%-7v %-14s %-4s %-3s %s"
	c.say(row, "Num", "Type", "Disp", "Enb", "What")
	for _, b := range list {
		kind, what := "breakpoint", fmt.Sprintf("in %s at %s", b.Function, fileLine(b.Pos))
		switch b.Kind {
		case session.MarkerBreak:
			what += " (" + markerName(b) + ")"
		case session.Watchpoint:
			kind, what = "watchpoint", b.Name
		}
		c.say(row, b.ID, kind, choose(b.Temporary, "del", choose(b.Once, "dis", "keep")), choose(b.Enabled, "y", "n"), what)
		if b.Condition != "" {
			c.say("\tstop only if %s", b.Condition)
		}
		if b.Counted {
			c.say("\tstops in %s", diag.Count(b.Matches, "work-item"))
		}
		if b.Hits > 0 {
			c.say("\tbreakpoint already hit %s", diag.Count(b.Hits, "time"))
		}
		if b.Ignore > 0 {
			c.say("\tignore next %s", diag.Count(b.Ignore, "hit"))
		}
		for _, line := range c.actions.lists[b.ID] {
			c.say("        %s", line)
		}
	}
	return nil
}

func breakTitle(b session.Breakpoint) string {
	if b.Kind == session.Watchpoint {
		return fmt.Sprintf("Watchpoint %d", b.ID)
	}
	return fmt.Sprintf("%s %d", choose(b.Temporary, "Temporary breakpoint", "Breakpoint"), b.ID)
}

func markerName(b session.Breakpoint) string {
	return strings.TrimSpace("marker " + b.Name)
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

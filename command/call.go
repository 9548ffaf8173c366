package command

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// call is one command being run: its arguments, and where its text goes. A command is a func(*call) error, listed in table.go.
type call struct {
	*Interpreter
	ctx    context.Context
	args   string
	format string // what followed the slash
	out    io.Writer
	outErr error
}

// finish passes on the session's news, and returns the command's error or else the output's.
func (c *call) finish(err error) error {
	c.printNotes(c.session.Notes())
	if err != nil {
		return err
	}
	return c.outErr
}

// write prints text that is already safe for a terminal.
func (c *call) write(text string) {
	c.tell(text)
	c.put(text)
}

func (c *call) tell(news string) {
	if c.News != nil {
		c.News(news)
	}
}

// aside prints a line that is no news to a front end which shows the cursor and the launch.
func (c *call) aside(format string, args ...any) {
	c.put(diag.Clean(fmt.Sprintf(format, args...)) + "\n")
}

func (c *call) put(text string) {
	if c.outErr == nil {
		_, c.outErr = io.WriteString(c.out, text)
	}
}

// say prints one line.
func (c *call) say(format string, args ...any) {
	c.write(diag.Clean(fmt.Sprintf(format, args...)) + "\n")
}

func (c *call) printNotes(notes []string) {
	for _, note := range notes {
		c.say("note: %s", note)
	}
}

func (c *call) observe(result any) {
	if c.Observe != nil {
		c.Observe(result)
	}
}

func (c *call) view() *session.View { return c.session.View() }

// count reads the command's optional repeat count.
func (c *call) count() (int, error) {
	if c.args == "" {
		return 1, nil
	}
	return number(c.args, 1)
}

// withNumbers applies f to the command's list of numbers.
func (c *call) withNumbers(f func(ids ...int) error) error {
	ids, err := c.numbers()
	if err != nil {
		return err
	}
	return f(ids...)
}

// numbers reads a list such as "1 3-5", after the optional word "breakpoints".
func (c *call) numbers() ([]int, error) {
	var ids []int
	for i, field := range strings.Fields(c.args) {
		if i == 0 && strings.HasPrefix("breakpoints", field) {
			continue
		}
		low, high, isRange := strings.Cut(field, "-")
		if !isRange {
			high = low
		}
		first, errFirst := number(low, 0)
		last, errLast := number(high, first)
		if errFirst != nil || errLast != nil || last-first > maxRange {
			return nil, refuse("Arguments must be numbers or ranges such as 2-4, not %q.", field)
		}
		for n := range last - first + 1 {
			ids = append(ids, first+n)
		}
	}
	return ids, nil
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
		return 0, refuse("No such work-item: the last is %s.", c.view().ItemID(last))
	case text[0] == '+':
		return here + uint64(distance), nil
	case uint64(distance) > here:
		return 0, refuse("No such work-item: the first is %s.", c.view().ItemID(0))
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

// link numbers a moment, so that "goto #N" can go there.
func (c *call) link(m session.Moment) string {
	if program := c.view().Program; program != nil {
		m.Launch = cmp.Or(m.Launch, program.Current)
	}
	c.links = append(c.links, m)
	return fmt.Sprintf("#%d", len(c.links)-1)
}

// statement spells a moment's place and source text, with the launch and the work-item if they are other ones.
func (c *call) statement(m session.Moment) string {
	text := fmt.Sprintf("%s: %s", fileLine(m.Pos), sourceText(m.Pos))
	if !c.view().IsCurrent(m.Launch) {
		return fmt.Sprintf("launch %d, work-item %s, %s", m.Launch, c.view().MomentItem(m), text)
	}
	if m.Item.Linear != c.view().Cursor.Item.Linear {
		return fmt.Sprintf("work-item %s, %s", c.view().ID(m.Item.Global), text)
	}
	return text
}

// printCaveat gives a value's caveat a line of its own, so that the value's line reads as in GDB.
func (c *call) printCaveat(v session.Value) {
	if v.Note != "" {
		c.say("  (%s)", v.Note)
	}
}

// refusal is an error in GDB's style: a whole sentence, shown as it is.
type refusal string

func (r refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

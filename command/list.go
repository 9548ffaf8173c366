package command

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

const defaultListSize = 10

// listing is what list printed last. It lapses when the cursor moves.
type listing struct {
	cursor      session.Cursor
	file        *diag.File
	first, last int
}

func listSource(c *call) error {
	view, previous := c.view(), c.listing
	onward := c.args == "" || c.args == "+"
	if c.args == "." || (onward || c.args == "-") && (previous.file == nil || previous.cursor != view.Cursor) {
		return listAround(c, view.Selected().Pos)
	}
	switch {
	case onward:
		return listLines(c, previous.file, previous.last+1, previous.last+c.listSize)
	case c.args == "-" && previous.first == 1:
		return refuse("Already at the start of %s.", previous.file.Name)
	case c.args == "-":
		return listLines(c, previous.file, previous.first-c.listSize, previous.first-1)
	}
	if from, to, isRange := strings.Cut(c.args, ","); isRange {
		return listRange(c, strings.TrimSpace(from), strings.TrimSpace(to))
	}
	pos, err := c.session.Locate(unquote(c.args))
	if err != nil {
		return err
	}
	return listAround(c, pos)
}

// listRange lists "FIRST,LAST", of which either may be missing.
func listRange(c *call, from, to string) error {
	if from == "" {
		end, err := c.session.Locate(to)
		if err != nil {
			return err
		}
		return listLines(c, end.File, int(end.Line)-c.listSize+1, int(end.Line))
	}
	start, err := c.session.Locate(from)
	if err != nil {
		return err
	}
	if to == "" {
		return listLines(c, start.File, int(start.Line), int(start.Line)+c.listSize-1)
	}
	// A bare number counts in the first location's file, and may lie past its end.
	last, err := strconv.Atoi(to)
	if err != nil {
		end, err := c.session.Locate(to)
		if err != nil {
			return err
		}
		if end.File != start.File {
			return refuse("Specified first and last lines are in different files.")
		}
		last = int(end.Line)
	}
	return listLines(c, start.File, int(start.Line), last)
}

func listAround(c *call, pos diag.Pos) error {
	first := max(int(pos.Line)-c.listSize/2, 1)
	return listLines(c, pos.File, first, first+c.listSize-1)
}

func listLines(c *call, file *diag.File, first, last int) error {
	lines := file.Lines()
	if first > len(lines) {
		return refuse("Line number %d out of range; %q has %d lines.", first, file.Name, len(lines))
	}
	first = max(first, 1)
	last = max(min(last, len(lines)), first-1)
	for n := first; n <= last; n++ {
		c.say("%d\t%s", n, lines[n-1])
	}
	c.listing = listing{c.view().Cursor, file, first, last}
	return nil
}

func infoLine(c *call) error {
	asked, err := c.session.Locate(unquote(c.args))
	if err != nil {
		return err
	}
	pos, function, err := c.session.Statement(unquote(c.args))
	if err != nil {
		return err
	}
	// A function's name stands for its first statement, wherever its heading is.
	if pos.Line > asked.Line && !strings.HasSuffix(c.args, function) {
		c.say("Line %d of %q contains no code.", asked.Line, asked.File.Name)
	}
	c.say("Line %d of %q is in %s.", pos.Line, pos.File.Name, function)
	return nil
}

func infoFunctions(c *call) error {
	pattern, err := regexp.Compile(c.args)
	if err != nil {
		return refuse("Invalid regular expression %q.", c.args)
	}
	c.say("All %s:", choose(c.args == "", "defined functions", "functions matching regular expression "+strconv.Quote(c.args)))
	var file *diag.File
	for _, f := range c.view().Unit.Funcs {
		if !pattern.MatchString(f.Name) {
			continue
		}
		if f.Pos.File != file {
			file = f.Pos.File
			c.say("\nFile %s:", file.Name)
		}
		c.say("%d:\t%s;", f.Pos.Line, session.Prototype(f, f.Name))
	}
	return nil
}

func infoSource(c *call) error {
	view := c.view()
	var rows [][]string
	for _, file := range view.Files {
		rows = append(rows, []string{choose(file == view.Selected().Pos.File, "*", ""), file.Name, diag.Count(len(file.Lines()), "line")})
	}
	c.write(diag.Table(rows))
	return nil
}

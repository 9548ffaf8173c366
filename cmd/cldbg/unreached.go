package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
)

// coverage says whether each statement that might not run did so in some launch.
type coverage map[statement]bool

// A statement is known by its place, since a program may build a source many times.
type statement struct {
	file         string
	line, column int32
}

func (c *coverage) add(reached map[*record.Point]bool, locate func(diag.Pos) diag.Pos) {
	if *c == nil {
		*c = coverage{}
	}
	for point, ran := range reached {
		pos := locate(point.Pos)
		at := statement{pos.File.Name, pos.Line, pos.Col}
		(*c)[at] = (*c)[at] || ran
	}
}

// unreached returns the lines with a statement that never ran, in order.
func (c coverage) unreached() (lines []diag.SourceLine) {
	inOrder := func(a, b statement) int { return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line)) }
	for _, at := range slices.SortedFunc(maps.Keys(c), inOrder) {
		if !c[at] {
			lines = append(lines, diag.SourceLine{File: at.file, Line: at.line})
		}
	}
	return slices.Compact(lines)
}

// spellLines gives the first few runs of lines, as "k.cl:7-9, 12".
func spellLines(lines []diag.SourceLine) string {
	const shown = 8
	var runs []string
	for file := ""; len(lines) > 0 && len(runs) < shown; {
		first, n := lines[0], 1
		for n < len(lines) && lines[n] == (diag.SourceLine{File: first.File, Line: first.Line + int32(n)}) {
			n++
		}
		run := fmt.Sprint(first.Line)
		if n > 1 {
			run += fmt.Sprint("-", lines[n-1].Line)
		}
		if first.File != file {
			run, file = first.File+":"+run, first.File
		}
		runs, lines = append(runs, run), lines[n:]
	}
	if len(lines) > 0 {
		return fmt.Sprintf("%s and %s", strings.Join(runs, ", "), diag.Count(len(lines), "more line"))
	}
	return strings.Join(runs, ", ")
}

// finish ends the coverage of one file or program. Beside an error it would be noise, so then only JSON has it.
func (c *coverage) finish(t *tally) {
	lines := c.unreached()
	clear(*c)
	t.unreached = append(t.unreached, lines...)
	if len(lines) > 0 && t.format.isText() && verdict(t.findings[t.summed.findings:]) == nil {
		t.out.stdout.say("Some code never ran, and so was not checked: %s.", spellLines(lines))
	}
}

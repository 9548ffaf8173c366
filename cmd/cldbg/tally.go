package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/suppress"
)

// A tally gathers the findings of one "cldbg check", and prints each at once if the output is text.
type tally struct {
	out      *app
	format   formatFlags
	accepted suppress.List

	findings   []diag.Finding
	suppressed []diag.Finding
	subject    diag.Pos
	idle       *diag.IdleLaunch
	coverage   coverage // of the current file or program
	unreached  []diag.SourceLine
	launches   diag.LaunchTotals
	ofPrograms bool  // the totals say something
	failure    error // the first reason to fail, other than a finding

	summed struct { // what the lines of summary so far have covered
		findings, suppressed int
		checked              uint64
	}
}

// add reports whether a finding counts, which it does unless a suppression accepts it.
func (t *tally) add(f diag.Finding, dims int, debug string) bool {
	if t.accepted.Accepts(f) {
		t.suppressed = append(t.suppressed, f)
		return false
	}
	t.findings = append(t.findings, f)
	if out := t.out.stdout; t.format.isText() {
		out.print(diag.Printer{Color: out.color, Dims: dims}.Finding(f, debug) + "\n")
	}
	return true
}

func (t *tally) fail(err error) { t.failure = cmp.Or(t.failure, err) }

func (t *tally) isClean() bool { return len(t.findings) == 0 }

// sum counts the findings since the last summary.
func (t *tally) sum() string {
	text := diag.Summary(t.findings[t.summed.findings:])
	if n := len(t.suppressed) - t.summed.suppressed; n > 0 {
		text += fmt.Sprintf(" (%d suppressed)", n)
	}
	t.summed.findings, t.summed.suppressed, t.summed.checked = len(t.findings), len(t.suppressed), t.launches.Checked
	return text
}

// endProgram sums up the launches of a program.
func (t *tally) endProgram(name string, seen uint64, caveat string) {
	t.launches.Seen, t.ofPrograms = t.launches.Seen+seen, true
	checked := t.launches.Checked - t.summed.checked
	t.coverage.finish(t)
	if sum := t.sum(); t.format.isText() {
		t.out.stdout.say("%s: %s; checked %d of %s%s.", name, sum, checked, launches(seen), caveat)
	}
}

// addLaunch reports on the launch of one file. debug is the command that opens it in the debugger.
func (t *tally) addLaunch(l *launch.Launch, findings []diag.Finding, debug string) {
	for i, f := range findings {
		t.add(f, l.Dims, commandAt(debug, findings, i))
	}
	t.launches.Seen++
	t.launches.Checked++
	t.subject = l.Kernel.Pos
	t.coverage.finish(t)
	caveat := ""
	if i := l.Idleness(); i != nil {
		t.idle = &diag.IdleLaunch{WorkItems: l.Items(), Working: i.Working, Exact: !i.AtMost && !i.Estimated, Message: l.Notes()[0]}
		caveat = ", but " + i.String()
	}
	if sum := t.sum(); t.format.isText() {
		t.out.stdout.say("%s: %s in a launch of %s%s.", l.Kernel.Name, sum, diag.Count(l.Items(), "work-item"), caveat)
	}
}

// finish writes the report, if it is for programs, and returns how the check ends.
func (t *tally) finish(ctx context.Context) error {
	if !t.format.isText() {
		report := diag.Report{Findings: t.findings, Subject: t.subject, Idle: t.idle, Unreached: t.unreached}
		if t.ofPrograms || t.launches.Seen > 1 {
			report.Launches = &t.launches
		}
		if err := t.format.encode(t.out, report); err != nil {
			return err
		}
	}
	return cmp.Or(verdict(t.findings), ctx.Err(), t.failure)
}

package diag

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// Printer renders errors and findings in the manner of a C compiler. Its zero
// value gives plain text. Every result ends in a newline and is safe for a terminal.
type Printer struct {
	Color bool
	Dims  int // of the launch, for spelling work-item ids
}

const longestMessage = 32 << 10 // in bytes

// The terminal's graphic renditions.
const (
	bold    = "1"
	red     = "1;31"
	green   = "1;32"
	magenta = "1;35"
	cyan    = "1;36"
)

// Error renders err. An *Error in it comes with its source line, notes and
// hint; each of several joined errors is rendered in turn.
func (p Printer) Error(err error) string {
	var b strings.Builder
	if joined, ok := err.(interface{ Unwrap() []error }); ok && isList(err, joined.Unwrap()) {
		for _, each := range joined.Unwrap() {
			b.WriteString(p.Error(each))
		}
		return b.String()
	}
	fault, ok := errors.AsType[*Error](err)
	if !ok {
		fault = &Error{Message: err.Error()}
	}
	// What wrapped the error said where it arose, such as in which argument.
	context, _, _ := strings.Cut(err.Error(), fault.Error())
	p.report(&b, fault.Pos, p.paint(red, "error:"), context+fault.Message)
	p.notes(&b, fault.Notes)
	if fault.Hint != "" {
		fmt.Fprintf(&b, "%s %s\n", p.paint(cyan, "hint:"), Clean(fault.Hint))
	}
	return b.String()
}

// isList reports whether err says no more than its parts, as errors.Join's result does.
func isList(err error, parts []error) bool {
	return len(parts) > 0 && err.Error() == errors.Join(parts...).Error()
}

// Finding renders f. If debug is not empty, it is shown as the command that
// opens the debugger there.
func (p Printer) Finding(f Finding, debug string) string {
	var b strings.Builder
	message := f.Message
	if f.Kind == Assert && len(f.Occurrences) > 0 {
		for _, o := range f.Occurrences {
			fmt.Fprintln(&b, f.AssertLine(o.Item))
		}
		message = "assertion failed in " + Count(f.WorkItems, "work-item")
	}
	p.report(&b, f.Pos, p.severity(f.Severity), fmt.Sprintf("%s [%s]", message, f.Kind))
	p.occurrences(&b, f)
	p.notes(&b, f.Related)
	if debug != "" {
		fmt.Fprintf(&b, "%s %s\n", p.paint(cyan, "debug:"), Clean(debug))
	}
	return b.String()
}

// AssertLine returns the line that a failed assert prints for one work-item,
// which it names by group and local id.
func (f Finding) AssertLine(item WorkItem) string {
	return CleanLine(fmt.Sprintf("%s: %s: group: [%s], work-item: [%s] %s",
		Pos{File: f.Pos.File, Line: f.Pos.Line}, cmp.Or(f.Function, f.Kernel),
		FormatID(item.Group, 3), FormatID(item.Local, 3), f.Message))
}

// Values returns the operands as "gid = 60, n = 60".
func (o Occurrence) Values() string {
	parts := make([]string, len(o.Operands))
	for i, operand := range o.Operands {
		parts[i] = operand.Text + " = " + operand.Value
	}
	return CleanLine(strings.Join(parts, ", "))
}

// Summary counts findings by severity, as in "2 errors and 1 warning", or returns "no findings".
func Summary(findings []Finding) string {
	var parts []string
	for _, severity := range []Severity{SeverityError, SeverityWarning} {
		if n := CountSeverity(findings, severity); n > 0 {
			parts = append(parts, Count(n, string(severity)))
		}
	}
	return cmp.Or(strings.Join(parts, " and "), "no findings")
}

// CountSeverity returns how many of the findings have the given severity.
func CountSeverity(findings []Finding, severity Severity) int {
	n := 0
	for _, f := range findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

func (p Printer) occurrences(b *strings.Builder, f Finding) {
	if len(f.Occurrences) == 0 {
		return
	}
	first := f.Occurrences[0].Item
	if f.WorkItems == 1 {
		fmt.Fprintf(b, "      = in 1 work-item: %s (group %s)\n", FormatID(first.Global, p.Dims), FormatID(first.Group, p.Dims))
	} else {
		fmt.Fprintf(b, "      = in %d work-items: first %s (group %s), last %s (group %s)\n", f.WorkItems,
			FormatID(first.Global, p.Dims), FormatID(first.Group, p.Dims),
			FormatID(f.Last.Global, p.Dims), FormatID(f.Last.Group, p.Dims))
	}
	for _, o := range f.Occurrences {
		if len(o.Operands) > 0 {
			fmt.Fprintf(b, "      = work-item %s: %s\n", FormatID(o.Item.Global, p.Dims), o.Values())
		}
	}
}

func (p Printer) notes(b *strings.Builder, notes []Note) {
	for _, note := range notes {
		p.report(b, note.Pos, p.paint(cyan, "note:"), note.Message)
	}
}

// report writes "file:line:col: label message", then the source line and a caret.
func (p Printer) report(b *strings.Builder, pos Pos, label, message string) {
	if pos.IsValid() {
		b.WriteString(p.paint(bold, CleanLine(pos.String())+":") + " ")
	}
	if len(message) > longestMessage { // it quotes an enormous name or expression
		message = strings.ToValidUTF8(message[:longestMessage/2]+"..."+message[len(message)-longestMessage/2:], "")
	}
	fmt.Fprintf(b, "%s %s\n", label, Clean(strings.TrimRight(message, "\n")))
	if !pos.IsValid() {
		return
	}
	line, cells := pos.Excerpt()
	if line == "" {
		return
	}
	number := fmt.Sprintf("%5d", pos.Line)
	fmt.Fprintf(b, "%s | %s\n", number, line)
	if pos.Col > 0 {
		fmt.Fprintf(b, "%*s | %*s%s\n", len(number), "", cells, "", p.paint(green, "^"))
	}
}

func (p Printer) severity(s Severity) string {
	if s == SeverityWarning {
		return p.paint(magenta, "warning:")
	}
	return p.paint(red, "error:")
}

func (p Printer) paint(rendition, text string) string {
	if !p.Color {
		return text
	}
	return "\x1b[" + rendition + "m" + text + "\x1b[0m"
}

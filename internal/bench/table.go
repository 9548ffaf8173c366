package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"
)

// ratio is one figure divided by another of the same run.
type ratio float64

func times(a, b time.Duration) ratio { return ratio(a) / ratio(b) }

func (r ratio) String() string { return digits(float64(r)) + "×" }

// megabytes is an amount of memory; 0 means unknown.
type megabytes float64

func (m megabytes) String() string {
	if m == 0 {
		return "unknown"
	}
	return fmt.Sprintf("%.0f MB", math.Ceil(float64(m)))
}

// digits spells a number with about three significant digits and no exponent.
func digits(v float64) string {
	if math.Abs(v) >= 100 {
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprintf("%.3g", v)
}

func spell(cell any) string {
	d, isTime := cell.(time.Duration)
	switch {
	case !isTime:
		return fmt.Sprint(cell)
	case d >= time.Second:
		return digits(d.Seconds()) + " s"
	}
	return digits(1000*d.Seconds()) + " ms"
}

// percentile returns the smallest sample that p percent of them do not exceed.
func percentile(samples []time.Duration, p int) time.Duration {
	return slices.Sorted(slices.Values(samples))[(len(samples)*p+99)/100-1]
}

func geometricMean(ratios []ratio) ratio {
	var sum float64
	for _, r := range ratios {
		sum += math.Log(float64(r))
	}
	return ratio(math.Exp(sum / float64(len(ratios))))
}

// report is the benchmark's output.
type report struct {
	out      io.Writer
	failures []error
}

func (r *report) say(format string, args ...any) {
	_, _ = fmt.Fprintf(r.out, format+"\n", args...) // there is nowhere else to report to
}

// fail notes a missing figure in the report. The other measurements go on.
func (r *report) fail(what string, err error) {
	first, _, _ := strings.Cut(err.Error(), "\n")
	r.say("\nNo figure for %s: %s", what, first)
	if !errors.Is(err, errSkipped) {
		r.failures = append(r.failures, fmt.Errorf("%s: %w", what, err))
	}
}

// table prints each line as soon as it is measured, so that a run that is cut short still shows them.
type table struct {
	report  *report
	ratios  [][]ratio // by column
	lines   int
	missing []gap
}

// gap is a line that could not be measured.
type gap struct {
	name string
	err  error
}

func (r *report) newTable(header ...string) *table {
	r.say("\n| %s |\n|---|%s", strings.Join(header, " | "), strings.Repeat("--:|", len(header)-1))
	return &table{report: r, ratios: make([][]ratio, len(header)-1)}
}

func (t *table) print(name string, cells []any) {
	words := []string{name}
	for _, cell := range cells {
		words = append(words, spell(cell))
	}
	t.report.say("| %s |", strings.Join(words, " | "))
}

// measure adds the line that figures returns, or else keeps its error for close.
func (t *table) measure(name string, figures func() ([]any, error)) {
	cells, err := figures()
	if err != nil {
		t.missing = append(t.missing, gap{name, err})
		return
	}
	for i, cell := range cells {
		if r, ok := cell.(ratio); ok {
			t.ratios[i] = append(t.ratios[i], r)
		}
	}
	t.lines++
	t.print(name, cells)
}

// summarize adds the geometric mean of each column that has a ratio on every line.
func (t *table) summarize() {
	if t.lines < 2 {
		return
	}
	cells := make([]any, len(t.ratios))
	for i, column := range t.ratios {
		cells[i] = ""
		if len(column) == t.lines {
			cells[i] = fmt.Sprintf("**%s**", geometricMean(column))
		}
	}
	t.print(fmt.Sprintf("**Geometric mean of %d**", t.lines), cells)
}

func (t *table) close() {
	for _, g := range t.missing {
		t.report.fail(g.name, g.err)
	}
}

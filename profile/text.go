package profile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// shownWarnings is how many the report starts with.
const shownWarnings = 5

// Text returns the report for a person: what is worth changing, the time, the source with its counts, and the totals.
func (p *Profile) Text() string {
	var b strings.Builder
	p.advice(&b)
	b.WriteString("\n")
	for _, k := range p.Kernels {
		fmt.Fprintln(&b, k.timing())
	}
	fmt.Fprintf(&b, "The rest is counted, not timed, under a model: warps of %d, sectors of %d bytes, %d banks of %d bytes, and no caches.\n",
		p.Warp, sectorBytes, banks, bankBytes)
	p.caveats(&b)
	p.annotate(&b)
	for _, k := range p.Kernels {
		b.WriteString("\n" + k.totals())
	}
	return diag.Clean(b.String())
}

// Listing returns only what is worth changing and the source with its counts.
func (p *Profile) Listing() string {
	var b strings.Builder
	p.advice(&b)
	p.caveats(&b)
	p.annotate(&b)
	return diag.Clean(b.String())
}

func (p *Profile) caveats(b *strings.Builder) {
	if p.Estimated {
		fmt.Fprintf(b, "Divergence and transactions are estimated from a sample, %d of %s. The other counts are exact.\n", p.Examined, diag.Count(p.Warps, "warp"))
	}
	for _, note := range p.Notes {
		fmt.Fprintf(b, "note: %s\n", note)
	}
	b.WriteString("\n")
}

func (p *Profile) advice(b *strings.Builder) {
	warnings := p.Warnings()
	if len(warnings) == 0 {
		b.WriteString("No access or branch stands out.\n")
		return
	}
	b.WriteString("Most worth changing:\n")
	for _, w := range warnings[:min(len(warnings), shownWarnings)] {
		fmt.Fprintf(b, "  %s: %s\n", w.Pos, w.Message)
	}
	if more := len(warnings) - shownWarnings; more > 0 {
		fmt.Fprintf(b, "  and %d more, marked with ! below\n", more)
	}
}

func (k Kernel) timing() string {
	subject := diag.Count(k.WorkItems, "work-item")
	if k.Launches > 1 {
		subject += fmt.Sprintf(" in %d launches", k.Launches)
	}
	if k.Timed == 0 {
		return fmt.Sprintf("%s: %s, not timed.", k.Name, subject)
	}
	took := k.Time.Round(100 * time.Nanosecond)
	if k.Time > time.Millisecond {
		took = k.Time.Round(10 * time.Microsecond)
	}
	if k.Timed < k.Launches {
		return fmt.Sprintf("%s: %s; the %d that were timed took %s without probes.", k.Name, subject, k.Timed, took)
	}
	return fmt.Sprintf("%s: %s took %s without probes, and asked global memory for %s GB/s.", k.Name, subject, took, digits(k.bandwidth()/1e9))
}

// digits spells a number to about three figures, with no exponent.
func digits(x float64) string {
	switch {
	case x >= 100:
		return fmt.Sprintf("%.0f", x)
	case x >= 1:
		return decimal(x)
	}
	return fmt.Sprintf("%.3f", x)
}

// bandwidth returns the bytes a second that were asked of all but local memory, or 0 if some launch has no time.
func (k Kernel) bandwidth() float64 {
	if k.Timed < k.Launches || k.Time == 0 {
		return 0
	}
	var bytes uint64
	for _, b := range k.Buffers {
		if b.Space != types.Local.String() {
			bytes += b.Read + b.Written
		}
	}
	return float64(bytes) / k.Time.Seconds()
}

func (k Kernel) totals() string {
	steps := fmt.Sprintf("%d to %d steps, %s on average,", k.Steps.Min, k.Steps.Max, decimal(ratio(k.Steps.Total, k.WorkItems)))
	if k.Steps.Min == k.Steps.Max {
		steps = diag.Count(k.Steps.Max, "step")
	}
	barriers := decimal(ratio(k.Barriers, k.WorkItems)) + " barriers"
	if k.Barriers == k.WorkItems {
		barriers = "1 barrier"
	}
	text := fmt.Sprintf("A work-item of %s takes %s and passes %s.\n", k.Name, steps, barriers)
	if len(k.Buffers) == 0 {
		return text
	}
	rows := [][]string{{"Memory", "Space", "Bytes read", "Bytes written"}}
	for _, b := range k.Buffers {
		rows = append(rows, []string{b.Name, b.Space, fmt.Sprint(b.Read), fmt.Sprint(b.Written)})
	}
	return text + diag.Table(rows)
}

// remark is a test's or an access's figures, which go under its line.
type remark struct {
	pos  diag.Pos
	text string
}

// remarks returns them by line.
func (p *Profile) remarks() map[diag.Pos][]remark {
	type subject struct {
		pos   diag.Pos
		worst *Visit
	}
	warned := map[subject]bool{}
	for _, w := range p.Warnings() {
		warned[subject{w.Pos, w.Witness}] = true
	}
	byLine := map[diag.Pos][]remark{}
	add := func(pos diag.Pos, worst *Visit, text string) {
		mark := "^ "
		if warned[subject{pos, worst}] {
			mark = "! "
		}
		byLine[LineOf(pos)] = append(byLine[LineOf(pos)], remark{pos, mark + text})
	}
	for _, b := range p.Branches {
		if b.Taken+b.NotTaken > 0 {
			add(b.Pos, b.Worst, fmt.Sprintf("%s %s: taken %d, not taken %d; divergent in %d of %s",
				b.Construct, b.Text, b.Taken, b.NotTaken, b.Divergent, diag.Count(b.Evaluations, "evaluation")))
		}
	}
	for _, a := range p.Accesses {
		if a.Count > 0 {
			add(a.Pos, a.Worst, a.figures())
		}
	}
	for _, list := range byLine {
		slices.SortStableFunc(list, func(a, b remark) int { return cmp.Compare(a.pos.Col, b.pos.Col) })
	}
	return byLine
}

func (a Access) figures() string {
	cost := diag.Count(a.Transactions, "sector")
	if a.Space == types.Local.String() {
		cost = fmt.Sprintf("%d passes", a.Transactions)
	}
	text := fmt.Sprintf("%s %s: %s, ideal %d", a.Access, a.Text, cost, a.Ideal)
	if a.Stride.Regular {
		text += "; stride " + a.Stride.String()
	}
	if a.Collisions > 0 {
		text += fmt.Sprintf("; %d share a word within their warp", a.Collisions)
	}
	if a.Busiest.Atomics > 1 {
		text += fmt.Sprintf("; %d on %s", a.Busiest.Atomics, a.Busiest.Name)
	}
	return text
}

// annotate writes each function with its counts.
func (p *Profile) annotate(b *strings.Builder) {
	counts, remarks := map[diag.Pos]Line{}, p.remarks()
	var shown []diag.Pos
	width, ran := len("executions"), 0
	for _, l := range p.Lines {
		counts[l.Pos], shown, width = l, append(shown, l.Pos), max(width, len(fmt.Sprint(l.Executions)))
		if l.Executions > 0 {
			ran++
		}
	}
	for _, f := range p.Funcs {
		for line := f.Pos.Line; line <= f.Last; line++ {
			shown = append(shown, LineOf(diag.Pos{File: f.Pos.File, Line: line}))
		}
	}
	slices.SortFunc(shown, comparePos)
	row := func(executions, items, line any, text string) {
		fmt.Fprintln(b, strings.TrimRight(fmt.Sprintf("%*v  %*v  %5v | %s", width, executions, width, items, line, text), " "))
	}
	var previous diag.Pos
	for _, pos := range slices.Compact(shown) {
		if pos.File != previous.File {
			row("executions", "work-items", "line", pos.File.Name)
		} else if pos.Line > previous.Line+1 {
			row("", "", "", "")
		}
		previous = pos
		text := strings.ReplaceAll(pos.File.Line(int(pos.Line)), "\t", "    ")
		switch l, counted := counts[pos]; {
		case !counted:
			row("", "", pos.Line, text)
		case l.Executions == 0:
			row("never", 0, pos.Line, text)
		default:
			row(l.Executions, l.WorkItems, pos.Line, text)
		}
		indent := text[:len(text)-len(strings.TrimLeft(text, " "))]
		for _, r := range remarks[pos] {
			row("", "", "", indent+"  "+r.text)
		}
	}
	fmt.Fprintf(b, "\n%d of %s ran.\n", ran, diag.Count(len(p.Lines), "line"))
}

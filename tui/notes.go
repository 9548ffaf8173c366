package tui

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// noteRows bounds the rows of one note under its line.
const noteRows = 3

// findingsOn returns the findings of the survey on a line, and any that only the trace has met so far.
func (p *sourcePane) findingsOn(n int) (found []diag.Finding) {
	add := func(f diag.Finding) {
		if onLine(f.Pos, p.file, n) && !slices.ContainsFunc(found, func(g diag.Finding) bool { return sameSite(f, g) }) {
			found = append(found, f)
		}
	}
	for _, f := range p.view.Findings {
		if p.view.IsCurrent(f.Launch) {
			add(f)
		}
	}
	for _, hit := range p.hits() {
		add(hit.Finding)
	}
	return found
}

func sameSite(a, b diag.Finding) bool { return a.Kind == b.Kind && a.Pos == b.Pos }

// notes returns the rows under a line: its breakpoint's condition, its findings, and its part in the finding at the cursor.
func (p *sourcePane) notes(n, width int) (rows []line) {
	add := func(sign span, text string) {
		for _, row := range wrapAtMost(text, width-2, noteRows) {
			rows = append(rows, line{sign, {" " + row, sign.style}})
			sign.text = " "
		}
	}
	if b, ok := breakpointOn(p.view, p.file, n); ok && b.Condition != "" {
		text := "if " + b.Condition
		if b.Counted {
			text += " · " + diag.Count(b.Matches, "work-item")
		}
		add(span{"└", p.theme.dim}, text)
	}
	for _, f := range p.findingsOn(n) {
		add(p.theme.severityMark(f.Severity), p.explain(f))
	}
	if l := p.counts.of(p.file, n); l != nil {
		for _, w := range l.warnings {
			text := w.Label
			if n == p.selection() {
				text = w.Message
			}
			add(span{hotGlyph, p.theme.warning}, text)
		}
	}
	for _, hit := range p.hits() {
		for _, note := range p.surveyed(hit).Related {
			if onLine(note.Pos, p.file, n) {
				add(span{"└", p.theme.warning}, note.Message)
			}
		}
	}
	return rows
}

// surveyed returns a hit as the survey lists it, where it is known which other places take part.
func (p *sourcePane) surveyed(hit session.Hit) diag.Finding {
	if i := hit.Number - 1; i >= 0 && i < len(p.view.Findings) {
		return p.view.Findings[i]
	}
	return hit.Finding
}

// explain words a finding, with the current work-item's values if they are known. Another's are named as such.
func (p *sourcePane) explain(f diag.Finding) string {
	met := f
	for _, hit := range p.hits() {
		if sameSite(hit.Finding, f) {
			met = hit.Finding
		}
	}
	text, count := met.Message, diag.Count(f.WorkItems, "work-item")
	if len(met.Occurrences) > 0 {
		first := met.Occurrences[0]
		if first.Item.Linear != p.view.Cursor.Item.Linear {
			return fmt.Sprintf("%s · %s, first %s", text, count, p.view.ID(first.Item.Global))
		}
		if f.Kind == diag.Assert && len(first.Operands) > 0 {
			text += " " + first.Values()
		}
	}
	if f.WorkItems > 0 {
		text += " · " + count
	}
	return text
}

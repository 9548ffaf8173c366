package tui

import (
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// findingsPane runs the survey and lists what it found.
type findingsPane struct {
	listPane
	surveyed func(error)                     // told how each survey ends
	show     func(file *diag.File, line int) // in the source

	surveying bool
	failure   error  // of the latest survey
	epoch     uint64 // of the launch that it was for
	visited   int    // the number of the finding last stopped at, or 0
	related   int    // how many related places have been shown
}

func (p *findingsPane) name() string { return "Findings" }

// survey starts one in the background whenever the launch has none. One that failed is not repeated.
func (p *findingsPane) survey() {
	if p.view.Surveyed || p.surveying || p.work.moving() || p.failure != nil && p.epoch == p.view.Epoch {
		return
	}
	p.surveying, p.epoch = true, p.view.Epoch
	p.work.background(func(ctx context.Context) func() {
		_, err := p.session.Survey(ctx)
		return func() {
			p.surveying, p.failure = false, err
			p.surveyed(err)
		}
	})
}

// follow selects the finding that the cursor has stopped at.
func (p *findingsPane) follow(hits []session.Hit) {
	if len(hits) > 0 && hits[0].Number > 0 {
		p.visited, p.list.selected, p.related = hits[0].Number, hits[0].Number-1, 0
	}
}

// step goes to the next or the previous finding, round the list.
func (p *findingsPane) step(sign int) {
	count := len(p.view.Findings)
	p.visited += sign
	if p.visited > count {
		p.visited = 1
	} else if p.visited < 1 {
		p.visited = max(count, 1)
	}
	p.command("finding %d", p.visited)
}

func (p *findingsPane) keys() []binding {
	return append(p.list.keys(),
		bind("enter", "enter", "go to its first work-item", p.goToFirst).hinted("go there"),
		bind("L", "L", "go to its last work-item", p.goToLast).hinted("last"),
		bind("o", "o", "show its other places in the source, in turn", p.showRelated).hinted("other place"))
}

func (p *findingsPane) goToFirst() {
	if len(p.view.Findings) > 0 {
		p.command("finding %d", p.list.selected+1)
	}
}

func (p *findingsPane) goToLast() {
	if i := p.list.selected; i < len(p.view.Findings) {
		f := p.view.Findings[i]
		p.command("finding %d %s", i+1, diag.FormatID(f.Last.Global, p.view.DimsOf(f.Launch)))
	}
}

func (p *findingsPane) showRelated() {
	if p.list.selected >= len(p.view.Findings) {
		return
	}
	f := p.view.Findings[p.list.selected]
	places := append(slices.Clone(f.Related), diag.Note{Pos: f.Pos, Message: f.Message})
	if note := places[p.related%len(places)]; note.Pos.IsValid() {
		p.show(note.Pos.File, int(note.Pos.Line))
		p.say(p.theme.plain, "%s: %s", p.where(note.Pos), note.Message)
	}
	p.related++
}

func (p *findingsPane) refresh(image.Point) { p.list.count = len(p.view.Findings) }

func (p *findingsPane) click(at image.Point) {
	if p.list.choose(at.Y) {
		p.goToFirst()
	}
}

func (p *findingsPane) draw(r region, focused bool) {
	t, findings := &p.theme, p.view.Findings
	p.list.draw(r, t, len(findings), focused, func(i int) line {
		f := findings[i]
		sign := t.severityMark(f.Severity)
		row := line{{text: " "}, sign, {text: " "}}
		if f.Launch != 0 && p.view.Program != nil {
			row = append(row, span{fmt.Sprintf("launch %d ", f.Launch), t.dim})
		}
		if f.Pos.IsValid() {
			row = append(row, span{p.where(f.Pos) + " ", t.dim})
		}
		row = append(row, span{string(f.Kind) + " ", bold(sign.style)})
		if f.WorkItems > 0 {
			row = append(row, span{diag.Count(f.WorkItems, "work-item") + " ", t.plain})
		}
		return append(row, span{" " + f.Message, t.dim})
	})
	items := diag.Count(p.view.Launch.Items(), "work-item")
	if p.view.Program != nil {
		items += " of this launch"
	}
	switch {
	case len(findings) > 0:
		p.drawDetail(r.box(2, len(findings), r.width()-2, r.height()), findings[p.list.selected])
	case p.view.Surveyed:
		r.paragraph("✓ No findings in "+items+".", t.good)
	case p.failure != nil && !p.surveying:
		r.paragraph("Not checked: "+p.describe(p.failure)+"\nPress r to try again.", t.warning)
	default:
		r.paragraph("Checking "+items+"…", t.dim)
	}
}

// drawDetail uses the spare rows for who has the selected finding and its related places.
func (p *findingsPane) drawDetail(r region, f diag.Finding) {
	text, id := "", func(item diag.WorkItem) string { return diag.FormatID(item.Global, p.view.DimsOf(f.Launch)) }
	if len(f.Occurrences) > 0 {
		first := f.Occurrences[0]
		text = "work-item " + id(first.Item)
		if f.WorkItems > 1 {
			text = fmt.Sprintf("first %s, last %s", id(first.Item), id(f.Last))
		}
		if len(first.Operands) > 0 {
			text += fmt.Sprintf(" · in %s: %s", id(first.Item), first.Values())
		}
		text += "\n"
	}
	for _, note := range f.Related {
		text += p.where(note.Pos) + ": " + note.Message + "\n"
	}
	r.paragraph(text, p.theme.dim)
}

package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// unfoldedWriters is how many stores to an element are listed at once above the chain of its value.
const unfoldedWriters = 3

// An answer is what the Why pane shows: a forest of rows.
type answer struct {
	question   string
	asker      session.Moment // the cursor at the question
	namesItems bool           // it is about several work-items, so every row names its own
	rows       []*linkRow
	selected   int // among the visible rows
}

// answerTo lays out a job's result, or returns nil if it is not one for the Why pane.
// Its chains are folded to fit in room rows.
func answerTo(result any, room int) *answer {
	switch result := result.(type) {
	case []session.Link:
		return &answer{rows: chainRows(result, room)}
	case *session.Writers:
		return &answer{rows: []*linkRow{writersRow(result)}, namesItems: true, selected: min(len(result.List), 1)}
	case elementStory:
		return storyAnswer(result, room)
	case *session.Expression:
		return expressionAnswer(result)
	case *session.Changes:
		return changesAnswer(result)
	case *session.Comparison:
		return comparisonAnswer(result)
	}
	return nil
}

func chainRows(chain []session.Link, room int) []*linkRow {
	rows := gatherAsides(nest(chain, func(link session.Link) (*linkRow, int) {
		row := &linkRow{name: link.Name, value: link.Value.Text, note: link.Remark(), moment: link.Moment}
		if link.Fold != session.NotFolded {
			row.aside, row.tag, row.locates = true, link.Fold.String(), link.Fold != session.FoldedRepeat
		}
		if link.More {
			row.unfinished, row.folded = &link, true
		}
		return row, link.Depth
	}))
	foldToFit(rows, room)
	return rows
}

// gatherAsides folds the addresses and loop counters among each row's causes into one row, if there are several.
func gatherAsides(rows []*linkRow) (gathered []*linkRow) {
	asides := &linkRow{folded: true}
	var values []string
	for _, row := range rows {
		row.children = gatherAsides(row.children)
		if row.locates {
			asides.children, values = append(asides.children, row), append(values, row.name+" = "+row.value)
		} else {
			gathered = append(gathered, row)
		}
	}
	if len(asides.children) < 2 || len(gathered) == 0 {
		return rows
	}
	asides.note = "where " + strings.Join(values, ", ")
	return append(gathered, asides)
}

// writersRow lists the stores to an element under their count.
func writersRow(writers *session.Writers) *linkRow {
	summary := fmt.Sprintf("%s to %s by %s. ", diag.Count(writers.Count, "store"), writers.Name, diag.Count(writers.Items, "work-item"))
	if writers.Count == 0 {
		summary = "No work-item stores to " + writers.Name + ". "
	}
	head := &linkRow{note: summary + writers.Note}
	for _, w := range writers.List {
		row := &linkRow{name: w.Name, value: w.Value.Text, note: w.Note, moment: w.Moment}
		if w.Final {
			row.tag = "final"
		}
		head.children = append(head.children, row)
	}
	if left := writers.Count - uint64(len(writers.List)); left > 0 {
		head.children = append(head.children, &linkRow{note: diag.Count(left, "other store")})
	}
	return head
}

// An elementStory is who stored to an element, and why it has its value.
type elementStory struct {
	writers *session.Writers
	chain   []session.Link
}

func storyAnswer(story elementStory, room int) *answer {
	writers := writersRow(story.writers)
	// A lone store is the chain's first link.
	writers.folded = len(writers.children) == 1 || len(writers.children) > unfoldedWriters
	rows := []*linkRow{writers}
	above := len(visibleRows(nil, rows, "", true))
	return &answer{rows: append(rows, chainRows(story.chain, room-above)...), selected: above}
}

func expressionAnswer(e *session.Expression) *answer {
	rows := nest(e.Terms, func(term session.Term) (*linkRow, int) {
		row := &linkRow{name: term.Text, value: term.Value.Text, note: term.Note}
		if term.Value.Type != nil {
			row.tag = shortLabel(term.Value.Type)
		}
		if row.value == "" {
			row.lead = term.Text
		}
		return row, term.Depth
	})
	if len(rows) == 0 {
		rows = []*linkRow{{note: "This statement has no expression."}}
	}
	return &answer{rows: rows}
}

func changesAnswer(changes *session.Changes) *answer {
	a := &answer{}
	leftOut := func(count uint64, noun string) {
		if count > 0 {
			a.rows = append(a.rows, &linkRow{note: diag.Count(count, noun)})
		}
	}
	leftOut(changes.Earlier, "earlier store")
	for _, change := range changes.List {
		if !change.Future {
			a.selected = len(a.rows)
		}
		a.rows = append(a.rows, &linkRow{lead: fmt.Sprintf("step %d", change.Step), value: change.Value.Text, moment: change.Moment})
	}
	leftOut(changes.Later, "later store")
	if len(a.rows) == 0 {
		a.rows = []*linkRow{{note: "Nothing is stored to it in this work-item."}}
	}
	return a
}

func comparisonAnswer(c *session.Comparison) *answer {
	a := &answer{namesItems: true}
	add := func(row linkRow) { a.rows = append(a.rows, &row) }
	valueIn := func(side int, pair session.Pair) string { return [...]string{pair.A.Text, pair.B.Text}[side] }
	if steps := diag.Count(c.Steps, "step"); !c.Parted {
		add(linkRow{note: "They take the same " + steps + "."})
	} else {
		add(linkRow{note: "They part after " + steps + ":"})
		for side, branch := range c.Branch {
			add(linkRow{lead: "at", moment: branch})
			for _, operand := range c.Operands {
				add(linkRow{lead: "├ ", name: operand.Name, value: valueIn(side, operand)})
			}
			if next := c.Next[side]; next.Pos.IsValid() {
				add(linkRow{lead: "└ goes to", moment: next})
			} else {
				add(linkRow{lead: "└ ends"})
			}
		}
	}
	if c.FirstValue != nil {
		add(linkRow{note: "The first value that differs:"})
		for side, item := range c.Items {
			// Up to there, both have taken the same steps.
			at := c.FirstValueAt
			at.Item = item
			add(linkRow{name: c.FirstValue.Name, value: valueIn(side, *c.FirstValue), moment: at})
		}
	}
	a.selected = max(slices.IndexFunc(a.rows, func(row *linkRow) bool { return row.moment.Pos.IsValid() }), 0)
	return a
}

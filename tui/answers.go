package tui

import (
	"cmp"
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

// A linkRow is a value with the moment that made it.
type linkRow struct {
	lead, name, value string
	tag, note         string         // before and after its origin
	moment            session.Moment // its Pos is not valid if there is nowhere to go
	aside             bool           // it is no part of the chain of data
	locates           bool           // it is an address or a loop counter

	effect     *session.Moment // of the nearest row above it that has one, or of the question
	children   []*linkRow
	folded     bool
	unfinished *session.Link // it has causes that have not been fetched
	branches   string        // the lines of the tree before it, as last laid out
}

func (row *linkRow) unfolds() bool { return len(row.children) > 0 || row.unfinished != nil }

// visibleRows appends the rows that no fold hides, and draws the tree before each.
// An only child is not indented, so that a long chain does not drift off the screen.
func visibleRows(visible, rows []*linkRow, trunk string, roots bool) []*linkRow {
	for i, row := range rows {
		under := trunk
		switch {
		case roots:
			row.branches = ""
		case len(rows) == 1:
			row.branches = trunk + "↑ "
		case i < len(rows)-1:
			row.branches, under = trunk+"├ ", trunk+"│ "
		default:
			row.branches, under = trunk+"└ ", trunk+"  "
		}
		visible = append(visible, row)
		if !row.folded {
			visible = visibleRows(visible, row.children, under, false)
		}
	}
	return visible
}

// unfoldTo returns the next row after from, round the answer, whose name or statement holds text. It unfolds the rows above it.
func unfoldTo(rows []*linkRow, from *linkRow, text string) *linkRow {
	var all []*linkRow
	parents := map[*linkRow]*linkRow{}
	var walk func(parent *linkRow, rows []*linkRow)
	walk = func(parent *linkRow, rows []*linkRow) {
		for _, row := range rows {
			all, parents[row] = append(all, row), parent
			walk(row, row.children)
		}
	}
	walk(nil, rows)
	next, text := slices.Index(all, from)+1, strings.ToLower(text)
	order := slices.Concat(all[next:], all[:next])
	i := slices.IndexFunc(order, func(row *linkRow) bool { return strings.ToLower(row.name) == text })
	if i < 0 {
		i = slices.IndexFunc(order, func(row *linkRow) bool { return strings.Contains(strings.ToLower(row.searchText()), text) })
	}
	if i < 0 {
		return nil
	}
	for above := parents[order[i]]; above != nil; above = parents[above] {
		above.folded = false
	}
	return order[i]
}

func (row *linkRow) searchText() string {
	if pos := row.moment.Pos; pos.IsValid() {
		return row.name + " " + pos.File.Line(int(pos.Line))
	}
	return row.name
}

// relate gives rows the moment that they explain. Those that name no launch take its, so that they still lead there once the cursor has left it.
func relate(rows []*linkRow, effect *session.Moment) {
	for _, row := range rows {
		row.effect, row.moment.Launch = effect, cmp.Or(row.moment.Launch, effect.Launch)
		if row.moment.Pos.IsValid() {
			relate(row.children, &row.moment)
		} else {
			relate(row.children, effect)
		}
	}
}

// nest makes trees of things that are listed depth first.
func nest[T any](things []T, rowOf func(T) (row *linkRow, depth int)) []*linkRow {
	var top linkRow
	path, depths := []*linkRow{&top}, []int{-1}
	for _, thing := range things {
		row, depth := rowOf(thing)
		level, _ := slices.BinarySearch(depths, depth)
		parent := path[level-1]
		parent.children = append(parent.children, row)
		path, depths = append(path[:level], row), append(depths[:level], depth)
	}
	return top.children
}

// answerTo lays out a job's result, or returns nil if it is not one for the Why pane.
func answerTo(result any) *answer {
	switch result := result.(type) {
	case []session.Link:
		return &answer{rows: chainRows(result)}
	case *session.Writers:
		return &answer{rows: []*linkRow{writersRow(result)}, namesItems: true, selected: min(len(result.List), 1)}
	case elementStory:
		return storyAnswer(result)
	case *session.Expression:
		return expressionAnswer(result)
	case *session.Changes:
		return changesAnswer(result)
	case *session.Comparison:
		return comparisonAnswer(result)
	}
	return nil
}

func chainRows(chain []session.Link) []*linkRow {
	return gatherAsides(nest(chain, func(link session.Link) (*linkRow, int) {
		row := &linkRow{name: link.Name, value: link.Value.Text, note: link.Remark(), moment: link.Moment}
		if link.Fold != session.NotFolded {
			row.aside, row.tag, row.locates = true, link.Fold.String(), link.Fold != session.FoldedRepeat
		}
		if link.More {
			row.unfinished, row.folded = &link, true
		}
		return row, link.Depth
	}))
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
	asides.note = "at " + strings.Join(values, ", ")
	return append(gathered, asides)
}

// writersRow lists the stores to an element under their count.
func writersRow(writers *session.Writers) *linkRow {
	summary := fmt.Sprintf("%s to %s by %s. ", diag.Count(writers.Count, "store"), writers.Name, diag.Count(writers.Items, "work-item"))
	if writers.Count == 0 {
		summary = ""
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

func storyAnswer(story elementStory) *answer {
	writers := writersRow(story.writers)
	// A lone store is the chain's first link.
	writers.folded = len(writers.children) == 1 || len(writers.children) > unfoldedWriters
	a := &answer{rows: append([]*linkRow{writers}, chainRows(story.chain)...)}
	a.selected = len(visibleRows(nil, a.rows[:1], "", true))
	return a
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

package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/session"
)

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

// foldToFit folds the deepest causes until the rows take no more than room, so that the nearest ones are all in sight.
func foldToFit(rows []*linkRow, room int) {
	room -= len(rows)
	for queue := slices.Clone(rows); len(queue) > 0; queue = queue[1:] {
		switch row := queue[0]; {
		case row.folded || len(row.children) == 0:
		case len(row.children) > room:
			row.folded = true
		default:
			room, queue = room-len(row.children), append(queue, row.children...)
		}
	}
}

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

// unfoldTo returns the next row after from, round the answer, that text names, or else whose statement holds it.
// It unfolds the rows above it.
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
	i := slices.IndexFunc(order, func(row *linkRow) bool {
		name := strings.ToLower(row.name)
		return name == text || strings.HasPrefix(name, text+"(") || strings.HasPrefix(name, text+"[")
	})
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

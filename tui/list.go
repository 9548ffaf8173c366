package tui

import (
	"fmt"
	"math"
	"slices"
)

// wheelRows is how far one notch of the mouse wheel scrolls.
const wheelRows = 3

// A list is the selection and the scrolling of some rows.
type list struct {
	selected, top int
	count, height int // as last drawn
}

// fit sets the sizes and scrolls the least that shows the selection.
func (l *list) fit(count, height int) {
	l.count, l.height = count, height
	l.selected = clamp(l.selected, 0, count-1)
	l.top = clamp(clamp(l.top, l.selected-height+1, l.selected), 0, count-height)
}

func (l *list) move(rows int) { l.selected = clamp(l.selected+rows, 0, l.count-1) }

// choose selects the row at y, and reports whether there is one.
func (l *list) choose(y int) bool {
	if l.top+y >= l.count {
		return false
	}
	l.selected = l.top + y
	return true
}

// draw shows the visible rows, and marks the selected one if asked to.
func (l *list) draw(r region, t *theme, count int, marked bool, row func(i int) line) {
	l.fit(count, r.height())
	for y := range min(r.height(), count-l.top) {
		r.print(0, y, row(l.top+y)...)
	}
	if marked && count > 0 {
		r.tint(l.selected-l.top, t.selectedRow)
	}
}

// overflow says how many rows are out of sight.
func (l *list) overflow() string { return overflow(l.top, l.count-l.top-l.height) }

func overflow(above, below int) string {
	switch {
	case above > 0 && below > 0:
		return fmt.Sprintf("↑%d ↓%d", above, below)
	case above > 0:
		return fmt.Sprintf("↑%d", above)
	case below > 0:
		return fmt.Sprintf("↓%d", below)
	}
	return ""
}

func (l *list) keys() []binding { return scrollKeys(l.move, &l.height) }

// scrollKeys are the keys that move through rows, a page being *height of them.
func scrollKeys(move func(rows int), height *int) []binding {
	return slices.Concat(
		pair("up k", "down j", "↑ ↓", "up, down (also k j)", move),
		pair("pgup", "pgdown", "pgup pgdn", "a page up, down", func(sign int) { move(sign * max(*height-1, 1)) }),
		pair("home", "end", "home end", "to the top, bottom", func(sign int) { move(sign * math.MaxInt32) }),
	)
}

// clamp limits v to the range from low to high. If that is empty, low wins.
func clamp(v, low, high int) int { return max(min(v, high), low) }

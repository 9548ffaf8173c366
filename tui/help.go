package tui

import (
	"slices"

	"github.com/cldbg/cldbg/command"
)

const (
	helpColumn   = 38 // the least width of a column of keys
	helpKeyWidth = 9
)

// helpScreen lists the keys, the signs and the commands, in place of the panes.
type helpScreen struct {
	*shared
	open              bool
	groups            []keyGroup
	top, rows, height int
}

func (h *helpScreen) show(groups []keyGroup) { h.open, h.groups, h.top = true, groups, 0 }

func (h *helpScreen) scrollBy(rows int) { h.top = clamp(h.top+rows, 0, h.rows-h.height) }

func (h *helpScreen) keys() []binding {
	return append(hintFirst("scroll", scrollKeys(h.scrollBy, &h.height)),
		bind("space", "space", "", func() { h.scrollBy(h.height - 1) }).hinted("more"),
		bind("esc q ? enter f1", "esc", "", func() { h.open = false }).hinted("close"))
}

func (h *helpScreen) draw(screen region) {
	t := &h.theme
	screen.frame(t.border, screen.area)
	screen.print(1, 0, span{" Help ", t.badge})
	page := screen.box(2, 1, screen.width()-3, screen.height()-2)
	h.height = page.height()

	// Each section goes to the shortest column, so the first ones are on the first screen.
	heights := make([]int, max(page.width()/helpColumn, 1))
	width := page.width() / len(heights)
	for _, section := range append(h.keySections(width-1), h.signs()) {
		column := slices.Index(heights, slices.Min(heights))
		for _, row := range section {
			page.box(column*width, 0, width-1, h.height).print(0, heights[column]-h.top, row...)
			heights[column]++
		}
		heights[column]++
	}
	h.rows = slices.Max(heights)
	for _, row := range h.commands(page.width() - 1) {
		page.print(0, h.rows-h.top, row...)
		h.rows++
	}
	footer := screen.box(1, screen.height()-1, screen.width()-3, 1)
	footer.print(0, 0, t.hints(h.keys(), nil, footer.width())...)
	footer.printRight(0, span{overflow(h.top, h.rows-h.top-h.height), t.dim})
}

// entry lays out a term with its meaning wrapped beside it.
func (h *helpScreen) entry(term span, termWidth int, meaning string, width int) (rows []line) {
	if textWidth(term.text) > termWidth {
		rows, term.text = append(rows, line{term}), ""
	}
	for _, text := range wrap(meaning, width-termWidth-1) {
		rows = append(rows, line{{padRight(term.text, termWidth+1), term.style}, {text, h.theme.plain}})
		term.text = ""
	}
	return rows
}

func (h *helpScreen) heading(text string) []line { return []line{{{text, bold(h.theme.keyword)}}} }

func (h *helpScreen) keySections(width int) (sections [][]line) {
	for _, group := range h.groups {
		section, keyWidth := h.heading(group.name), 0
		for _, b := range group.bindings {
			keyWidth = min(max(keyWidth, textWidth(b.Help().Key)), helpKeyWidth)
		}
		for _, b := range group.bindings {
			if help := b.Help(); help.Key != "" {
				section = append(section, h.entry(span{help.Key, bold(h.theme.accent)}, keyWidth+1, help.Desc, width)...)
			}
		}
		sections = append(sections, section)
	}
	return sections
}

func (h *helpScreen) signs() []line {
	t := &h.theme
	sign := func(mark span, meaning string) line { return line{mark, {"  " + meaning, t.plain}} }
	return append(h.heading("Signs"),
		sign(span{"▶", t.accent}, "the line about to run"),
		sign(span{"●", t.fault}, "breakpoint (◉ if, ○ disabled)"),
		sign(span{"◆", t.keyword}, "marker (◇ disabled)"),
		sign(span{"✗", t.fault}, "error"),
		sign(span{"▲", t.warning}, "warning or lint finding"),
		sign(span{hotGlyph, t.warning}, "a line that the profile warns of"),
		sign(span{"▸", t.accent}, "a row that Enter unfolds"),
		sign(span{"*", t.changed}, "changed value"),
		sign(span{currentGlyph, t.badge}, "the current work-item"),
		sign(span{nanGlyph, t.nanSpot}, "NaN"),
		sign(span{unknownGlyph, t.warning}, "uninitialised or unknown"),
		sign(span{absentGlyph, t.dim}, "never reaches this place"))
}

func (h *helpScreen) commands(width int) (rows []line) {
	const usageWidth = 26
	for _, group := range command.Help() {
		rows = append(rows, h.heading("Commands: "+group.Name)...)
		for _, doc := range group.Commands {
			rows = append(rows, h.entry(span{doc.Usage(), h.theme.accent}, usageWidth, doc.Summary, width)...)
		}
		rows = append(rows, nil)
	}
	return rows
}

package main

import (
	"cmp"
	"fmt"
	"html"
	"image/color"
	"slices"
	"strings"
	"unicode"

	uv "github.com/charmbracelet/ultraviolet"
)

// Sizes in pixels.
const (
	cellWidth, cellHeight = 9, 18
	baseline              = 14
	padding               = 10
)

// A palette is the terminal's default colours.
type palette struct{ ink, paper color.Color }

func (p palette) colours(style uv.Style) (ink, paper string) {
	hex := func(c color.Color) string {
		r, g, b, _ := c.RGBA()
		return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
	}
	ink, paper = hex(cmp.Or(style.Fg, p.ink)), hex(cmp.Or(style.Bg, p.paper))
	if style.Attrs&uv.AttrReverse != 0 {
		return paper, ink
	}
	return ink, paper
}

// svg draws the screen. Blocks and box lines become shapes, since fonts leave gaps between them.
func (p palette) svg(rows [][]uv.Cell) string {
	var grounds, marks strings.Builder
	_, blank := p.colours(uv.Style{})
	for y, row := range rows {
		for x := 0; x < len(row); {
			cell, count := row[x], runLength(row[x:])
			left, top, width := x*cellWidth, y*cellHeight, count*cellWidth
			ink, paper := p.colours(cell.Style)
			rect := func(height int, fill string) {
				fmt.Fprintf(&grounds, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n", left, top, width, height, fill)
			}
			if paper != blank {
				rect(cellHeight, paper)
			}
			eighths := 1 + slices.Index(strings.Split("▁▂▃▄▅▆▇█", ""), cell.Content)
			switch path := boxPath(cell.Content, width); {
			case cell.Content == "▀":
				rect(cellHeight/2, ink)
			case eighths > 0:
				top += cellHeight - cellHeight*eighths/8
				rect(cellHeight*eighths/8, ink)
			case path != "":
				fmt.Fprintf(&marks, `<path d="M%d.5 %d.5%s" fill="none" stroke="%s"/>`+"\n", left+cellWidth/2, top+cellHeight/2, path, ink)
			case strings.TrimSpace(cell.Content) != "":
				fmt.Fprintf(&marks, `<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`+"\n",
					left, top+baseline, width, ink, weight(cell.Style), html.EscapeString(text(row[x:x+count])))
			}
			x += count
		}
	}
	width, height := len(rows[0])*cellWidth+2*padding, len(rows)*cellHeight+2*padding
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d">
<rect width="%[1]d" height="%[2]d" rx="8" fill="%s"/>
<g transform="translate(%d %[4]d)" font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="15">
<g shape-rendering="crispEdges">
%s</g>
%s</g>
</svg>
`, width, height, blank, padding, grounds.String(), marks.String())
}

// runLength counts the cells that can be drawn as one with the first: a word, or repeats of a glyph that joins up.
func runLength(cells []uv.Cell) (count int) {
	inWord := func(c uv.Cell) bool { return len(c.Content) == 1 && !unicode.IsSpace(rune(c.Content[0])) }
	first := cells[0]
	for count = 1; count < len(cells) && cells[count].Style.Equal(&first.Style); count++ {
		repeats := cells[count].Content == first.Content && strings.Contains(" ─▀", first.Content)
		if !repeats && (!inWord(first) || !inWord(cells[count])) {
			break
		}
	}
	return count
}

func text(cells []uv.Cell) string {
	var b strings.Builder
	for _, cell := range cells {
		b.WriteString(cell.Content)
	}
	return b.String()
}

func weight(style uv.Style) string {
	if style.Attrs&uv.AttrBold != 0 {
		return ` font-weight="bold"`
	}
	return ""
}

// boxPath returns the strokes of a box-drawing glyph from the middle of its cell, or "" for another glyph.
func boxPath(glyph string, width int) string {
	const left, right, up, down = "h-5m5 0", "h5m-5 0", "v-10m0 10", "v9m0-9"
	return map[string]string{
		"─": fmt.Sprintf("m-5 0h%d", width+1), "│": up + down, "┼": left + right + up + down,
		"├": up + down + right, "┤": up + down + left, "┬": left + right + down, "┴": left + right + up, "└": up + right,
		"╭": "m5 0q-5 0-5 5v4", "╮": "m-5 0q5 0 5 5v4", "╰": "m5 0q-5 0-5-5v-5", "╯": "m-5 0q5 0 5-5v-5",
	}[glyph]
}

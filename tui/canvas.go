package tui

import (
	"image/color"
	"strconv"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// A cell is a glyph on the screen. The second half of a wide one has no width.
type cell struct {
	glyph string
	width int
	style uv.Style
}

// A canvas is the cells of one frame. Lip Gloss has one too, but it allocates
// at each change of colour, and spends a whole frame's time on a large heat map.
type canvas struct {
	rows [][]cell
	text []byte // of the latest frame, kept for its room
}

func newCanvas(width, height int) *canvas {
	c := &canvas{rows: make([][]cell, height)}
	for y := range c.rows {
		c.rows[y] = make([]cell, width)
	}
	c.clear()
	return c
}

func (c *canvas) clear() {
	for _, row := range c.rows {
		for x := range row {
			row[x] = cell{glyph: " ", width: 1}
		}
	}
}

// put draws a cell, and blanks what is left of any wide glyph that it covers in part.
func (c *canvas) put(x, y int, drawn cell) {
	row := c.rows[y]
	if row[x].width == 0 {
		row[x-1].glyph, row[x-1].width = " ", 1
	}
	if end := x + drawn.width; end < len(row) && row[end].width == 0 {
		row[end].glyph, row[end].width = " ", 1
	}
	row[x] = drawn
	if drawn.width > 1 {
		row[x+1] = cell{}
	}
}

// String spells the frame with escape sequences. Each row starts and ends in the plain style.
func (c *canvas) String() string {
	text := c.text[:0]
	for y, row := range c.rows {
		if y > 0 {
			text = append(text, '\n')
		}
		var pen uv.Style
		for x := range row {
			if row[x].width > 0 {
				text = append(changePen(text, &pen, &row[x]), row[x].glyph...)
			}
		}
		text = append(text, ansi.ResetStyle...)
	}
	c.text = text
	return string(text)
}

// changePen appends the sequences that give pen the style of a cell.
func changePen(text []byte, pen *uv.Style, c *cell) []byte {
	const foreground, background = 30, 40
	if attrs := c.style.Attrs; attrs != pen.Attrs {
		*pen = uv.Style{Attrs: attrs}
		text = append(append(text, ansi.ResetStyle...), pen.String()...)
	}
	if showsInk := c.glyph != " " || pen.Attrs != 0; showsInk && c.style.Fg != pen.Fg {
		pen.Fg, text = c.style.Fg, appendColour(text, foreground, c.style.Fg)
	}
	if c.style.Bg != pen.Bg {
		pen.Bg, text = c.style.Bg, appendColour(text, background, c.style.Bg)
	}
	return text
}

// appendColour appends the SGR sequence for a colour, of the ten codes that start at base.
func appendColour(text []byte, base uint64, colour color.Color) []byte {
	const direct, byDefault = 8, 9
	text = append(text, "\x1b["...)
	switch colour := colour.(type) {
	case nil:
		text = strconv.AppendUint(text, base+byDefault, 10)
	case ansi.BasicColor: // the themes use none of the bright ones
		text = strconv.AppendUint(text, base+uint64(colour), 10)
	default:
		red, green, blue, _ := colour.RGBA()
		text = append(strconv.AppendUint(text, base+direct, 10), ";2"...)
		for _, level := range [...]uint32{red, green, blue} {
			text = strconv.AppendUint(append(text, ';'), uint64(level>>8), 10)
		}
	}
	return append(text, 'm')
}

package tui

import (
	"image"
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/clipperhouse/displaywidth"

	"github.com/cldbg/cldbg/diag"
)

// A span is text in one style. The text may be the user's: it is cleaned when drawn.
type span struct {
	text  string
	style uv.Style
}

// A line is one row of spans.
type line []span

func (l line) width() (cells int) {
	for _, s := range l {
		cells += textWidth(s.text)
	}
	return cells
}

func textWidth(text string) int { return displaywidth.String(diag.CleanLine(text)) }

func padRight(text string, width int) string {
	return text + strings.Repeat(" ", max(width-textWidth(text), 0))
}

func padLeft(text string, width int) string {
	return strings.Repeat(" ", max(width-textWidth(text), 0)) + text
}

// wrap breaks text into rows of at most width cells, at spaces where it can.
func wrap(text string, width int) []string {
	width = max(width, 1)
	var rows []string
	for row := range strings.Lines(diag.Clean(text)) {
		row = diag.CleanLine(strings.TrimSuffix(row, "\n"))
		// ansi.Wrap would also break at hyphens, which cuts flags and negative numbers.
		for displaywidth.String(row) > width {
			head := ansi.Truncate(row, width, "")
			if head == "" {
				break
			}
			if space := strings.LastIndexByte(row[:len(head)+1], ' '); space > len(head)/3 {
				head = row[:space]
			}
			rows, row = append(rows, head), strings.TrimPrefix(row[len(head):], " ")
		}
		rows = append(rows, row)
	}
	return rows
}

// wrapAtMost is wrap with a limit. If text is longer, the last row is left too wide, so that drawing cuts it.
func wrapAtMost(text string, width, limit int) []string {
	rows := wrap(text, width)
	if len(rows) > limit {
		rows[limit-1] += " " + rows[limit]
	}
	return rows[:min(len(rows), limit)]
}

// A region is a rectangle of the screen with its own origin. Everything is
// drawn through one, so nothing spills out of a pane and no control character
// reaches the terminal.
type region struct {
	canvas *lipgloss.Canvas
	area   image.Rectangle
}

func newRegion(width, height int) region {
	return region{lipgloss.NewCanvas(width, height), image.Rect(0, 0, width, height)}
}

func (r region) width() int  { return r.area.Dx() }
func (r region) height() int { return r.area.Dy() }

// part returns the piece of r that area covers, in r's coordinates.
func (r region) part(area image.Rectangle) region {
	return region{r.canvas, area.Add(r.area.Min).Intersect(r.area)}
}

// box returns the piece of r with this corner and size.
func (r region) box(x, y, width, height int) region {
	return r.part(image.Rect(x, y, x+max(width, 0), y+max(height, 0)))
}

// set draws one glyph of our own, which is one cell wide.
func (r region) set(x, y int, glyph string, style uv.Style) {
	r.put(x, y, &uv.Cell{Content: glyph, Style: style, Width: 1})
}

func (r region) put(x, y int, cell *uv.Cell) {
	if x >= 0 && x+cell.Width <= r.width() && y >= 0 && y < r.height() {
		r.canvas.SetCell(r.area.Min.X+x, r.area.Min.Y+y, cell)
	}
}

// print draws spans from x, which may be negative, and returns where they end.
// What does not fit is cut with an ellipsis.
func (r region) print(x, y int, spans ...span) int {
	var cell uv.Cell
	for _, s := range spans {
		for glyphs := displaywidth.StringGraphemes(diag.CleanLine(s.text)); glyphs.Next(); {
			cell = uv.Cell{Content: glyphs.Value(), Style: s.style, Width: glyphs.Width()}
			if x+cell.Width > r.width() && cell.Content == " " {
				continue // blanks alone are no loss
			}
			if x+cell.Width > r.width() {
				r.set(r.width()-1, y, "…", s.style)
				return r.width()
			}
			if cell.Width > 0 {
				r.put(x, y, &cell)
			}
			x += cell.Width
		}
	}
	return x
}

// printRight draws spans against the right edge and returns where they start.
func (r region) printRight(y int, spans ...span) int {
	x := max(r.width()-line(spans).width(), 0)
	r.print(x, y, spans...)
	return x
}

// paragraph draws wrapped text from the top.
func (r region) paragraph(text string, style uv.Style) {
	for y, row := range wrap(text, r.width()-2) {
		r.print(1, y, span{row, style})
	}
}

// fill covers r with one glyph.
func (r region) fill(glyph string, style uv.Style) {
	for y := range r.height() {
		for x := range r.width() {
			r.set(x, y, glyph, style)
		}
	}
}

// tint gives row y the background and attributes of style, under what is drawn there.
func (r region) tint(y int, style uv.Style) {
	if y < 0 || y >= r.height() {
		return
	}
	for x := r.area.Min.X; x < r.area.Max.X; x++ {
		if cell := r.canvas.CellAt(x, r.area.Min.Y+y); cell != nil && cell.Width > 0 {
			cell.Style.Bg = style.Bg
			cell.Style.Attrs |= style.Attrs
		}
	}
}

// frame draws a line just inside each box, and joins the lines where boxes share them.
func (r region) frame(style uv.Style, boxes ...image.Rectangle) {
	const left, right, up, down = 1, 2, 4, 8
	joints := [...]string{" ", "─", "─", "─", "│", "╯", "╰", "┴", "│", "╮", "╭", "┬", "│", "┤", "├", "┼"}
	arms := map[image.Point]int{}
	for _, box := range boxes {
		last := box.Max.Sub(image.Pt(1, 1))
		for x := box.Min.X; x < last.X; x++ {
			for _, y := range [...]int{box.Min.Y, last.Y} {
				arms[image.Pt(x, y)] |= right
				arms[image.Pt(x+1, y)] |= left
			}
		}
		for y := box.Min.Y; y < last.Y; y++ {
			for _, x := range [...]int{box.Min.X, last.X} {
				arms[image.Pt(x, y)] |= down
				arms[image.Pt(x, y+1)] |= up
			}
		}
	}
	for at, joint := range arms {
		r.set(at.X, at.Y, joints[joint], style)
	}
}

func bold(style uv.Style) uv.Style {
	style.Attrs |= uv.AttrBold
	return style
}

func on(style uv.Style, background color.Color) uv.Style {
	style.Bg = background
	return style
}

package tui

import (
	"image"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/clipperhouse/displaywidth"
)

// A region is a rectangle of the screen with its own origin. Everything is
// drawn through one, so nothing spills out of a pane and no control character
// reaches the terminal.
type region struct {
	canvas *canvas
	area   image.Rectangle
}

func newRegion(width, height int) region {
	return region{newCanvas(width, height), image.Rect(0, 0, width, height)}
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
	r.put(x, y, cell{glyph, 1, style})
}

func (r region) put(x, y int, c cell) {
	if x >= 0 && x+c.width <= r.width() && y >= 0 && y < r.height() {
		r.canvas.put(r.area.Min.X+x, r.area.Min.Y+y, c)
	}
}

// print draws spans from x, which may be negative, and returns where they end.
// What does not fit is cut with an ellipsis.
func (r region) print(x, y int, spans ...span) int {
	for _, s := range spans {
		for glyphs := displaywidth.StringGraphemes(printable(s.text)); glyphs.Next(); {
			c := cell{glyphs.Value(), glyphs.Width(), s.style}
			if x+c.width > r.width() && c.glyph == " " {
				continue // blanks alone are no loss
			}
			if x+c.width > r.width() {
				r.set(r.width()-1, y, "…", s.style)
				return r.width()
			}
			if c.width > 0 {
				r.put(x, y, c)
			}
			x += c.width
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
	cells := r.canvas.rows[r.area.Min.Y+y][r.area.Min.X:r.area.Max.X]
	for i := range cells {
		cells[i].style.Bg = style.Bg
		cells[i].style.Attrs |= style.Attrs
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

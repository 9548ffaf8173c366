package tui

import (
	"fmt"
	"image/color"
	"math"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// heatSteps is how many colours a heat map has.
const heatSteps = 64

// A theme holds every style on the screen. Colour never carries a meaning
// alone: each state also has a glyph or an attribute.
type theme struct {
	dark    bool
	profile colorprofile.Profile

	plain, dim, border, accent       uv.Style
	fault, warning, good, changed    uv.Style
	keyword, typeName, number, quote uv.Style
	function, directive, comment     uv.Style
	currentRow, selectedRow, badge   uv.Style
	faultSpot, nanSpot               uv.Style
	groups                           [2]uv.Style // neighbouring work-groups alternate
	heat                             []uv.Style  // each colour as the ground, with an ink that shows on it
	errorHeat                        []uv.Style  // likewise, for errors
}

func newTheme(dark bool, profile colorprofile.Profile) theme {
	pick := func(light, night string) color.Color {
		return lipgloss.LightDark(dark)(lipgloss.Color(light), lipgloss.Color(night))
	}
	ink := func(light, night string) uv.Style { return uv.Style{Fg: pick(light, night)} }
	white := lipgloss.Color("#ffffff")
	t := theme{
		dark: dark, profile: profile,
		dim:     ink("#6c6c6c", "#8a93a5"),
		border:  ink("#b0b8c2", "#4b5366"),
		accent:  ink("#0a5fd0", "#6cb6ff"),
		fault:   ink("#cf222e", "#ff6b6b"),
		warning: ink("#9a6700", "#f0c05a"),
		good:    ink("#1a7f37", "#7fd98c"),
		changed: bold(ink("#b35900", "#ffb454")),

		keyword:   ink("#8250df", "#c9a0ff"),
		typeName:  ink("#087884", "#5fd0d0"),
		number:    ink("#a04100", "#f5a97f"),
		quote:     ink("#1a7f37", "#a6da95"),
		function:  ink("#0a5fd0", "#82aaff"),
		directive: ink("#bf3989", "#f58fc6"),
		comment:   ink("#767676", "#7f8899"),

		currentRow:  uv.Style{Bg: pick("#fff3c4", "#263a5c")},
		selectedRow: uv.Style{Bg: pick("#e4e9f0", "#353a47")},
		badge:       bold(uv.Style{Fg: pick("#ffffff", "#10141c"), Bg: pick("#0a5fd0", "#6cb6ff")}),
		faultSpot:   bold(uv.Style{Fg: white, Bg: lipgloss.Color("#e5202e")}),
		nanSpot:     bold(uv.Style{Fg: white, Bg: lipgloss.Color("#d619c8")}),
		groups:      [2]uv.Style{ink("#7f9cc4", "#56719f"), ink("#b4c4d9", "#3d4a63")},
	}
	// From violet through teal to yellow: even in lightness, and with no red or magenta.
	t.heat = ramp(lipgloss.Color("#3d2a78"), lipgloss.Color("#33628d"), lipgloss.Color("#21918c"), lipgloss.Color("#5ec962"), lipgloss.Color("#fde725"))
	// Even the smallest error must stand out from the grey of what is right.
	t.errorHeat = ramp(lipgloss.Color("#c0182b"), lipgloss.Color("#f2662b"), lipgloss.Color("#ffc21a"))
	if !t.shaded() {
		reverse := uv.Style{Attrs: uv.AttrReverse}
		t.currentRow, t.selectedRow, t.badge = bold(uv.Style{}), reverse, reverse
		t.dim, t.border, t.comment = uv.Style{}, uv.Style{Attrs: uv.AttrFaint}, uv.Style{Attrs: uv.AttrFaint}
		t.groups = [2]uv.Style{{}, {Attrs: uv.AttrFaint}}
		// The nearest of 16 colours would be blue on black, and red for numbers.
		cyan, magenta, yellow := uv.Style{Fg: lipgloss.Cyan}, uv.Style{Fg: lipgloss.Magenta}, uv.Style{Fg: lipgloss.Yellow}
		t.accent, t.keyword, t.directive, t.warning, t.changed = cyan, magenta, magenta, yellow, bold(yellow)
		t.typeName, t.function, t.number = uv.Style{Fg: lipgloss.Green}, t.plain, t.plain
	}
	return t
}

func ramp(stops ...color.Color) (styles []uv.Style) {
	for step, ground := range lipgloss.Blend1D(heatSteps, stops...) {
		// A frame asks thousands of times for these channels, so they are worked out once.
		style := uv.Style{Fg: color.White, Bg: color.RGBAModel.Convert(ground)}
		if step > heatSteps*5/8 {
			style.Fg = color.Black
		}
		styles = append(styles, style)
	}
	return styles
}

// forErrors returns the theme whose heat maps are of errors.
func (t *theme) forErrors() *theme {
	copied := *t
	copied.heat = t.errorHeat
	return &copied
}

// defaultTheme serves until the terminal has answered.
func defaultTheme() theme { return newTheme(true, colorprofile.TrueColor) }

// adapt follows what the terminal says about itself.
func (t *theme) adapt(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.BackgroundColorMsg:
		*t = newTheme(msg.IsDark(), t.profile)
	case tea.ColorProfileMsg:
		*t = newTheme(t.dark, msg.Profile)
	}
}

// shaded reports whether the terminal has enough colours for tints and heat maps.
func (t *theme) shaded() bool { return t.profile >= colorprofile.ANSI256 }

// A scale maps the numbers from low to high onto the heat colours.
type scale struct{ low, high float64 }

// step returns which of n equal parts of the scale holds value.
func (s scale) step(value float64, n int) int {
	// Halving first keeps the widest range of doubles finite.
	share := (value/2 - s.low/2) / (s.high/2 - s.low/2)
	if math.IsNaN(share) {
		return n / 2
	}
	return int(min(max(share*float64(n), 0), float64(n-1)))
}

// swatch returns a cell that shows value by its colour, or without colours by its height.
func (t *theme) swatch(s scale, value float64) span {
	if !t.shaded() {
		bars := [...]string{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}
		return span{text: bars[s.step(value, len(bars))]}
	}
	return span{" ", t.heat[s.step(value, heatSteps)]}
}

func (t *theme) heatColour(s scale, value float64) color.Color {
	return t.heat[s.step(value, heatSteps)].Bg
}

// stacked returns a cell with one colour above another.
func stacked(upper, lower color.Color) span {
	if upper == lower {
		return span{" ", uv.Style{Bg: upper}}
	}
	return span{"▀", uv.Style{Fg: upper, Bg: lower}}
}

// legend draws the scale between its two ends, in about width cells. Its bar follows the first span.
func (t *theme) legend(s scale, width int) (legend line, barCells int) {
	low, high := shortNumber(s.low), shortNumber(s.high)
	if s.low == s.high {
		return line{t.swatch(s, s.low), {" all " + low + " ", t.plain}}, 0
	}
	cells := min(max(width-textWidth(low)-textWidth(high)-3, 4), 32)
	legend = line{{low + " ", t.plain}}
	for i := range cells {
		legend = append(legend, t.swatch(scale{0, float64(cells - 1)}, float64(i)))
	}
	return append(legend, span{" " + high + " ", t.plain}), cells
}

// severityMark returns the sign of a finding.
func (t *theme) severityMark(severity diag.Severity) span {
	if severity == diag.SeverityError {
		return span{"✗", t.fault}
	}
	return span{"▲", t.warning}
}

func (t *theme) breakpointSign(b session.Breakpoint) span {
	switch {
	case b.Kind == session.MarkerBreak && b.Enabled:
		return span{"◆", t.keyword}
	case b.Kind == session.MarkerBreak:
		return span{"◇", t.dim}
	case !b.Enabled:
		return span{"○", t.dim}
	case b.Condition != "":
		return span{"◉", t.fault}
	}
	return span{"●", t.fault}
}

// accessSign marks an element that the statement at the cursor reads or writes.
func (t *theme) accessSign(accesses []session.Access, i int) (sign span) {
	for _, access := range accesses {
		if access.Index == i && access.Write {
			return span{"W", t.badge}
		} else if access.Index == i {
			sign = span{"R", t.badge}
		}
	}
	return sign
}

// strayLine says how far an access misses its buffer.
func (t *theme) strayLine(buffer session.Buffer, access session.Access) line {
	distance := diag.Count(access.Index-buffer.Len+1, "element") + " past the end"
	if access.Index < 0 {
		distance = diag.Count(-access.Index, "element") + " before the start"
	}
	return line{{fmt.Sprintf(" %s %s ", faultGlyph, elementName(buffer, access.Index)), t.faultSpot}, {" this statement " + accessVerb(access.Write) + " " + distance, t.fault}}
}

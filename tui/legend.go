package tui

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	uv "github.com/charmbracelet/ultraviolet"
)

// histogramRows is the most height that the histogram takes from the rows that the grid leaves empty.
const histogramRows = 6

// legend explains the colours and counts each sign. If it has a colour bar, that follows its first span.
func (p *gridPane) legend(width int) (legend line, barCells int) {
	t, field := &p.theme, p.heat()
	var counts line
	count := func(sign span, n uint64, noun string) {
		if n > 0 && (field == nil || width >= 56) {
			counts = append(counts, sign, span{fmt.Sprintf(" %d %s  ", n, noun), t.dim})
		} else if n > 0 {
			counts = append(counts, sign, span{fmt.Sprintf(" %d ", n), t.dim})
		}
	}
	if p.view.Surveyed {
		count(span{faultGlyph, t.faultSpot}, p.failedCount(), "failed")
	}
	switch {
	case p.expr != "" && p.field.err != nil:
		return line{{p.describe(p.field.err), t.warning}}, 0
	case field == nil && counts == nil:
		return line{{"m", t.accent}, {" colours them by a value", t.dim}}, 0
	case field == nil:
		return counts, 0
	}
	count(span{nanGlyph, t.nanSpot}, field.NaNs, "NaN")
	count(span{unknownGlyph, t.warning}, field.Unknown, "unknown")
	count(span{absentGlyph, t.plain}, field.Absent, "absent")
	if len(field.Histogram) == 0 {
		return counts, 0
	}
	legend, barCells = t.legend(scale{field.Low, field.High}, width-counts.width())
	return append(legend, counts...), barCells
}

// A tally is how many work-items have failed in one epoch. Counting millions takes too long for every frame.
type tally struct {
	known         bool
	epoch, failed uint64
}

func (p *gridPane) failedCount() uint64 {
	if !p.tally.known || p.tally.epoch != p.view.Epoch {
		p.tally = tally{true, p.view.Epoch, p.view.Failed.Count()}
	}
	return p.tally.failed
}

// shortNumber labels the end of a scale.
func shortNumber(value float64) string {
	if size := math.Abs(value); size < 1e8 && (size >= 1000 || value == math.Trunc(value)) {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 4, 64)
}

// pickLine names the picked work-item with its value, and says how many work-items a tile holds.
func (p *gridPane) pickLine(focused bool) line {
	t, item, glyph := &p.theme, p.view.Cursor.Item.Linear, currentGlyph
	if focused && p.pick != item {
		item, glyph = p.pick, "+"
	}
	id := span{p.view.ItemID(item), bold(t.plain)}
	if p.view.Failed.Has(item) {
		id.style = bold(t.fault)
	}
	row := line{{glyph + " ", t.accent}, id}
	if field := p.heat(); field != nil {
		row = append(row, span{": ", t.dim}, span{field.Text(item), t.number})
	}
	switch width, height := p.port.tile(); {
	case height > 1:
		row = append(row, span{fmt.Sprintf(" · %d×%d per cell", width, height), t.dim})
	case width > 1:
		row = append(row, span{fmt.Sprintf(" · %d per cell", width), t.dim})
	}
	return row
}

// drawHistogram stands the field's histogram on the colour bar, which is as wide as r.
func (p *gridPane) drawHistogram(r region) {
	field := p.heat()
	colours, counts := scale{field.Low, field.High}, make([]uint64, r.width())
	for _, bin := range field.Histogram {
		first := colours.step(bin.Low, len(counts))
		for x := first; x == first || x < colours.step(bin.High, len(counts)) || x < len(counts) && bin.High == field.High; x++ {
			counts[x] = max(counts[x], bin.Count)
		}
	}
	eighths, tallest := []rune("▁▂▃▄▅▆▇█"), max(slices.Max(counts), 1)
	for x, count := range counts {
		style := uv.Style{Fg: p.theme.heatColour(scale{0, float64(len(counts) - 1)}, float64(x))}
		// Rounding up keeps a lone outlier visible.
		left := int(divideUp(count*uint64(r.height()*len(eighths)), tallest))
		for y := r.height() - 1; left > 0; y, left = y-1, left-len(eighths) {
			r.set(x, y, string(eighths[min(left, len(eighths))-1]), style)
		}
	}
}

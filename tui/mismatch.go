package tui

import (
	"context"
	"fmt"
	"image/color"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/cldbg/cldbg/compare"
	"github.com/cldbg/cldbg/session"
)

// mismatchOf returns how a buffer differs from its --expect, or nil.
func mismatchOf(view *session.View, name string) *session.Mismatch {
	if i := slices.IndexFunc(view.Mismatches, func(m *session.Mismatch) bool { return m.Name == name }); i >= 0 {
		return view.Mismatches[i]
	}
	return nil
}

// measuredErrors is about how many errors a map works out. Each takes microseconds.
const measuredErrors = 1 << 17

// errorPicture maps the errors. Every wrong element colours its dot, by the largest error that was measured there.
func errorPicture(ctx context.Context, key pictureKey) (*picture, error) {
	pic, m := newPicture(key, false), key.errors
	pic.errors, pic.colours.low = m, 0
	// An odd stride does not fall in step with rows and tiles.
	stride, seen := divideUp(m.Wrong.CountIn(pic.first, pic.end), measuredErrors)|1, 0
	pic.sampled = stride > 1
	for i, ok := m.Wrong.Next(pic.first); ok && i < pic.end; i, ok = m.Wrong.Next(i + 1) {
		col, row := pic.locate(i)
		d := &pic.dots[row*pic.cols+col]
		seen++
		if d.count > 0 && seen%stride != 0 && i != m.Largest.Index {
			continue
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		size := m.Error(i)
		if d.count == 0 || size > d.sum[0] {
			d.count, d.sum[0], d.worst = 1, size, i
		}
		if !math.IsInf(size, 0) {
			pic.colours.high, pic.finite = max(pic.colours.high, size), true
		}
	}
	return pic, nil
}

// errorCell draws the cell of a map of errors whose upper dot is at x, y.
func (pic *picture) errorCell(t *theme, x, y int) span {
	upper, lower := pic.at(x, y), pic.at(x, y+1)
	colour := func(d dot, y int) color.Color {
		switch {
		case y >= pic.rows*pic.grow.Y:
			return nil
		case d.count == 0:
			return t.selectedRow.Bg
		}
		return t.heatColour(pic.colours, d.sum[0])
	}
	switch largest := max(upper.sum[0], lower.sum[0]); {
	case y >= pic.rows*pic.grow.Y:
		return span{text: " "}
	case math.IsInf(largest, 0):
		return span{nanGlyph, t.nanSpot}
	case t.shaded():
		return stacked(colour(upper, y), colour(lower, y+1))
	case upper.count+lower.count == 0:
		return span{absentGlyph, t.border}
	default:
		return t.swatch(pic.colours, largest)
	}
}

// errorLegend gives the scale of a map of errors, their count and their pattern.
func (pic *picture) errorLegend(t *theme, width int) (legend line) {
	m := pic.errors
	if pic.finite {
		legend, _ = t.legend(pic.colours, width/5)
	}
	if pic.sampled {
		legend = append(legend, span{"(sampled) ", t.dim})
	}
	legend = append(legend, span{fmt.Sprintf("%s %d of %d", faultGlyph, m.Count, m.Len), t.fault})
	if len(m.Patterns) > 0 {
		legend = append(legend, span{" · " + strings.Join(m.Patterns, " · "), t.plain})
	}
	return legend
}

// worstNear returns the element with the largest error under the dot of element i, or i if those are all right.
func (pic *picture) worstNear(i int) int {
	if pic.errors == nil || i < pic.first || i >= pic.end {
		return i
	}
	if col, row := pic.locate(i); pic.dots[row*pic.cols+col].count > 0 {
		return pic.dots[row*pic.cols+col].worst
	}
	return i
}

// verdict compares an element's final value with the reference.
func (t *theme) verdict(m *session.Mismatch, i int, final bool) line {
	switch {
	case m == nil || i >= m.Len:
		return nil
	case !m.Wrong.Has(i) && final:
		return line{{" · as expected", t.good}}
	case !m.Wrong.Has(i):
		return nil
	case final:
		return line{{fmt.Sprintf(" · expected %s · error %s", compare.Text(m.Want(i)), shortNumber(m.Error(i))), t.fault}}
	}
	return line{{fmt.Sprintf(" · ends as %s, expected %s", compare.Text(m.Got(i)), compare.Text(m.Want(i))), t.fault}}
}

// nextWrong returns the wrong element after i, or with a negative sign before it, round the buffer.
func nextWrong(m *session.Mismatch, i, sign int) int {
	if sign > 0 {
		if next, ok := m.Wrong.Next(i + 1); ok {
			return next
		}
		return m.First.Index
	}
	if i <= m.First.Index {
		i = m.Len
	}
	// It is the last index from which the next wrong element is still before i.
	return sort.Search(i, func(from int) bool {
		next, ok := m.Wrong.Next(from)
		return !ok || next >= i
	}) - 1
}

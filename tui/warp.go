package tui

import (
	"fmt"
	"image"
	"math/bits"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/profile"
	"github.com/cldbg/cldbg/session"
)

// A warpView shows the lanes of one warp at one branch or access: a summary, their cells, and the selected one in full.
type warpView struct {
	visit    *profile.Visit
	epoch    uint64
	selected int

	top, rows, perRow, cellWidth int // as last drawn
}

func (w *warpView) move(lanes int) { w.selected = clamp(w.selected+lanes, 0, len(w.visit.Lanes)-1) }

// choose selects the lane at a point of the pane, and reports whether there is one.
func (w *warpView) choose(at image.Point) bool {
	col, row := (at.X-1)/max(w.cellWidth, 1), at.Y-1
	lane := (w.top+row)*w.perRow + col
	if row < 0 || row >= w.rows || col >= w.perRow || lane >= len(w.visit.Lanes) {
		return false
	}
	w.selected = lane
	return true
}

func (w *warpView) draw(r region, t *theme, view *session.View, focused bool) {
	lanes := w.visit.Lanes
	w.cellWidth = 1
	for _, lane := range lanes {
		w.cellWidth = max(w.cellWidth, textWidth(laneText(lane))+2)
	}
	w.perRow, w.rows = 1<<(bits.Len(uint(max(r.width()/w.cellWidth, 1)))-1), max(r.height()-2, 1)
	w.top = scrolled(w.top, w.selected/w.perRow, w.rows, divideUp(len(lanes), w.perRow))

	r.print(0, 0, w.summary(t, view)...)
	for i := w.top * w.perRow; i < min((w.top+w.rows)*w.perRow, len(lanes)); i++ {
		lane, arrow, style := lanes[i], " ", t.plain
		switch {
		case !lane.Active:
			style = t.dim
		case lane.Taken || lane.Unit%2 != 0:
			style = t.accent
		}
		if lane.Item == view.Cursor.Item.Linear {
			arrow = currentGlyph
		}
		if i == w.selected && focused {
			style.Bg, style.Attrs = t.selectedRow.Bg, style.Attrs|t.selectedRow.Attrs
		}
		r.print(i%w.perRow*w.cellWidth, 1+i/w.perRow-w.top, span{arrow, t.accent}, span{laneText(lane), style})
	}
	if r.height() > 2 {
		r.print(0, min(1+divideUp(len(lanes), w.perRow), r.height()-1), w.laneLine(t, view)...)
	}
}

func laneText(lane profile.Lane) string {
	if !lane.Active {
		return absentGlyph
	}
	return lane.Text
}

func (w *warpView) summary(t *theme, view *session.View) line {
	v, active, taken := w.visit, 0, 0
	for _, lane := range v.Lanes {
		if lane.Active {
			active++
		}
		if lane.Taken {
			taken++
		}
	}
	verdict := fmt.Sprintf("%d of %d active lanes take the branch", taken, active)
	switch v.Unit {
	case "sector":
		verdict = fmt.Sprintf("%s where %d would do", diag.Count(v.Transactions, "sector"), v.Ideal)
	case "bank":
		verdict = fmt.Sprintf("%d passes over the banks where %d would do", v.Transactions, v.Ideal)
	}
	warp := fmt.Sprintf(" · the warp of work-items %s to %s", view.ItemID(v.Lanes[0].Item), view.ItemID(v.Lanes[len(v.Lanes)-1].Item))
	return line{{verdict, bold(t.warning)}, {warp, t.dim}}
}

func (w *warpView) laneLine(t *theme, view *session.View) line {
	lane := w.visit.Lanes[w.selected]
	row := line{{fmt.Sprintf("lane %d · work-item ", w.selected), t.dim}, {view.ItemID(lane.Item), bold(t.plain)}, {" · ", t.dim}}
	switch {
	case !lane.Active:
		return append(row, span{"not here in this visit", t.dim})
	case w.visit.Unit == "":
		return append(row, span{lane.Text, t.number})
	}
	return append(row, span{lane.Text, t.number}, span{fmt.Sprintf(" · byte %d · %s %d", lane.Offset, w.visit.Unit, lane.Unit), t.dim})
}

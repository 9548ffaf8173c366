package tui

import (
	"context"
	"image"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/session"
)

const (
	// tableColumn is the least width of a work-item's column; it decides how many are fetched.
	tableColumn = 9
	// widestCell bounds a column, so that one long vector leaves room for its neighbours.
	widestCell = 28
	// maxNeighbours bounds how many work-items are replayed for the table.
	maxNeighbours = 12
)

type tableKey struct {
	spot
	exprs string
	count int
}

type table struct {
	exprs []string
	items []session.Row
}

// tablePane shows the variables of the current work-item beside those of its neighbours, at the same place.
type tablePane struct {
	listPane
	table   lookup[tableKey, table]
	columns []uint64 // the work-item under each cell of a row, as last drawn
	left    int      // where the first of them is
}

func (p *tablePane) name() string { return "Table" }

func (p *tablePane) remark() line {
	return append(p.staleRemark(p.table.fresh()), p.listPane.remark()...)
}

func (p *tablePane) keys() []binding {
	return append(p.list.keys(),
		hintFirst("work-item", pair("left h", "right l", "← →", "previous, next work-item", p.stepItem))...)
}

func (p *tablePane) click(at image.Point) {
	if x := at.X - p.left; x >= 0 && x < len(p.columns) {
		p.command("work-item %s", p.view.ItemID(p.columns[x]))
	}
}

// expressions returns the displays and the locals, and the parameters too where a call passed them.
// Local memory is left out, since neighbours share it.
func (p *tablePane) expressions() (exprs []string) {
	for _, d := range p.view.Displays {
		if d.Err == nil {
			exprs = append(exprs, d.Expr)
		}
	}
	inKernel := p.view.Frame == len(p.view.Frames)-1
	for _, v := range inScope(p.view) {
		isLocal := slices.ContainsFunc(p.view.Locals, func(local session.Variable) bool { return local.Name == v.Name })
		if (isLocal || !inKernel) && v.Type.Space != types.Local {
			exprs = append(exprs, members(v.Expr, v.Type)...)
		}
	}
	return exprs
}

// members returns an expression for each member of a struct, which would not fit a column whole. Anything else is its own.
func members(expr string, t *types.Type) (exprs []string) {
	if t.Record == nil || t.Record.Union {
		return []string{expr}
	}
	for _, field := range t.Record.Fields {
		if field.Name == "" {
			return []string{expr}
		}
		exprs = append(exprs, members(expr+"."+field.Name, field.Type)...)
	}
	return exprs
}

func (p *tablePane) refresh(size image.Point) {
	exprs, total := p.expressions(), p.view.Launch.Items()
	count := min(uint64(clamp(size.X/tableColumn-1, 2, maxNeighbours)), total)
	here := p.view.Cursor.Item.Linear
	first := min(here-min(here, count/2), total-count)
	p.table.want(p.work, tableKey{p.spot(), strings.Join(exprs, "\n"), int(count)}, func(ctx context.Context) (table, error) {
		items := make([]uint64, count)
		for i := range items {
			items[i] = first + uint64(i)
		}
		rows, err := p.session.Table(ctx, exprs, items)
		return table{exprs, rows}, err
	})
}

// doubtGlyph stands before a value to which print adds a caveat.
const doubtGlyph = "~"

// cell returns one work-item's value of one expression.
func (t table) cell(item, expr int) string {
	if row := t.items[item]; row.Present && expr < len(row.Cells) {
		if row.Doubtful[expr] {
			return doubtGlyph + compact(row.Cells[expr])
		}
		return compact(row.Cells[expr])
	}
	return absentGlyph
}

// fitColumns returns the width of each work-item's column, and the run of them around current that fits.
func (p *tablePane) fitColumns(current, room int) (widths []int, first, end int) {
	table := p.table.value
	widths = make([]int, len(table.items))
	widest := min(widestCell, max(room/4-2, tableColumn+5))
	for i, item := range table.items {
		widths[i] = textWidth(p.view.ID(item.Item.Global)) + 1
		for expr := range table.exprs {
			widths[i] = max(widths[i], min(textWidth(table.cell(i, expr)), widest))
		}
		widths[i] += 2
		room -= widths[i]
	}
	for first, end = 0, len(widths); room < 0 && end-first > 1; {
		if current-first > end-1-current {
			room, first = room+widths[first], first+1
		} else {
			room, end = room+widths[end-1], end-1
		}
	}
	return widths, first, end
}

func (p *tablePane) draw(r region, focused bool) {
	t, table := &p.theme, p.table.value
	p.columns = p.columns[:0]
	switch {
	case p.table.err != nil:
		r.paragraph(p.describe(p.table.err), t.fault)
		return
	case len(table.exprs) == 0 || len(table.items) == 0:
		r.paragraph("The variables of neighbouring work-items appear here, side by side.", t.dim)
		return
	}
	p.left = textWidth("work-item") + 2
	for _, expr := range table.exprs {
		p.left = max(p.left, min(textWidth(expr)+2, r.width()/4))
	}
	r.print(1, 0, span{"work-item", t.dim})
	body := r.box(0, 1, r.width(), r.height())
	p.list.draw(body.box(1, 0, p.left-2, body.height()), t, len(table.exprs), focused, func(i int) line { return line{{table.exprs[i], bold(t.plain)}} })

	current := max(slices.IndexFunc(table.items, func(row session.Row) bool { return row.Item.Linear == p.table.key.item }), 0)
	widths, first, end := p.fitColumns(current, r.width()-p.left)
	for i := first; i < end; i++ {
		p.drawColumn(r.box(p.left+len(p.columns), 0, widths[i]-1, r.height()), i, current)
		p.columns = append(p.columns, slices.Repeat([]uint64{table.items[i].Item.Linear}, widths[i])...)
	}
}

// drawColumn draws one work-item. Values that equal the current work-item's are dimmed, so that differences stand out.
func (p *tablePane) drawColumn(r region, i, current int) {
	t, table := &p.theme, p.table.value
	item := table.items[i].Item
	heading := span{p.view.ID(item.Global), t.accent}
	if p.view.Failed.Has(item.Linear) {
		heading = span{faultGlyph + heading.text, bold(t.fault)}
	}
	if i == current {
		heading = span{padLeft(heading.text, r.width()), t.badge}
	}
	r.printRight(0, heading)
	for y := range min(r.height()-1, len(table.exprs)-p.list.top) {
		text, style := table.cell(i, p.list.top+y), t.plain
		if i == current {
			style = bold(t.plain)
		} else if text == table.cell(current, p.list.top+y) || text == absentGlyph {
			style = t.dim
		}
		r.printRight(y+1, span{text, style})
		if i == current {
			r.tint(y+1, t.currentRow)
		}
	}
}

package tui

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/session"
)

const (
	// maxParts bounds how many members or elements an unfolded variable lists.
	maxParts = 256
	// Types and names up to these widths line up in columns; longer ones push the rest along.
	typeColumn, nameColumn = 8, 12
	// narrowVariables is the width below which types are shortened.
	narrowVariables = 42
	// A long value moves to at most valueRows rows of its own.
	valueRows, valueIndent = 3, "     "
	// An array of arrays keeps its rows, up to this many.
	mostArrayRows = 8
)

// A variableRow is a variable, a part of one, or a display.
type variableRow struct {
	session.Variable
	group string // the type, on the first row of its group
	depth int
	shown string // the part of the value on this row
	more  bool   // it continues the row above
}

type unfoldKey struct {
	spot
	exprs string
}

// variablesPane lists the displays, then the selected frame's variables grouped by type.
type variablesPane struct {
	listPane
	colour func(expr string) // makes a heat map

	unfolded             map[string]bool // by expression
	parts                lookup[unfoldKey, map[string][]session.Variable]
	rows                 []variableRow
	mostRows             int
	typeWidth, nameWidth int
	seen                 spot
	unmarked             spot // where the debugger opened: the user has seen no earlier values
}

func newVariablesPane(s *shared) *variablesPane {
	return &variablesPane{listPane: listPane{shared: s}, unfolded: map[string]bool{}}
}

func (p *variablesPane) name() string { return "Variables" }

func (p *variablesPane) remark() line {
	return append(p.staleRemark(len(p.unfolded) == 0 || p.parts.fresh()), p.listPane.remark()...)
}

// typeLabel spells a variable's type briefly, without what does not change its values.
func typeLabel(t *types.Type) string {
	return strings.NewReplacer("__", "", "const ", "", " *", "*", " [", "[").Replace(t.Unqualified().String())
}

// shortLabel also leaves out the address space and the access of a handle.
func shortLabel(t *types.Type) string {
	return strings.NewReplacer("global ", "", "constant ", "", "local ", "", "read_only ", "", "write_only ", "", "read_write ", "").Replace(typeLabel(t))
}

// groupByType orders variables by the labels of their types. Groups, and the variables in each, keep the order of
// declaration, except that arrays, which are long, and then pointers and other handles, which seldom change, come last.
func groupByType(variables []session.Variable, labelOf func(*types.Type) string) (rows []variableRow) {
	rank := func(v session.Variable) int {
		switch {
		case v.Type.Kind == types.Array:
			return 1
		case v.Type.IsNumeric() || v.Type.IsAggregate():
			return 0
		}
		return 2
	}
	slices.SortStableFunc(variables, func(a, b session.Variable) int { return cmp.Compare(rank(a), rank(b)) })
	groups := map[string][]session.Variable{}
	var labels []string
	for _, v := range variables {
		label := labelOf(v.Type)
		if groups[label] == nil {
			labels = append(labels, label)
		}
		groups[label] = append(groups[label], v)
	}
	for _, label := range labels {
		for _, v := range groups[label] {
			rows = append(rows, variableRow{Variable: v, group: label})
		}
	}
	return rows
}

// inScope returns the frame's parameters and locals in the order of declaration, without those that others hide.
func inScope(view *session.View) []session.Variable {
	seen := map[string]bool{}
	variables := slices.DeleteFunc(slices.Concat(view.Locals, view.Args), func(v session.Variable) bool {
		hidden := seen[v.Name]
		seen[v.Name] = true
		return hidden
	})
	slices.SortStableFunc(variables, func(a, b session.Variable) int { return cmp.Compare(a.Pos.Line, b.Pos.Line) })
	return variables
}

func (p *variablesPane) refresh(size image.Point) {
	p.fetchParts()
	selected, _ := p.selection()
	p.rows = nil
	for _, d := range p.view.Displays {
		if d.Disabled {
			continue
		}
		row := variableRow{Variable: session.Variable{Name: d.Expr, Expr: d.Expr, Value: d.Value}, group: "display"}
		if d.Err != nil {
			row.Text = "<" + p.describe(d.Err) + ">"
		}
		p.rows = append(p.rows, row)
	}
	labelOf := typeLabel
	if size.X < narrowVariables {
		labelOf = shortLabel
	}
	variables := groupByType(inScope(p.view), labelOf)
	p.mostRows = max(p.mostRows, len(p.rows)+len(variables))
	for _, row := range variables {
		p.add(row)
	}

	p.align(size.X)
	p.foldValues(size)

	// The selection stays with its variable, but a move brings the latest change into sight.
	moved := p.seen != p.spot()
	sameItem := p.seen.item == p.spot().item
	p.seen = p.spot()
	changed := slices.IndexFunc(p.rows, func(row variableRow) bool { return row.Changed })
	if moved && sameItem && changed >= 0 {
		p.list.selected = changed
	} else if i := slices.IndexFunc(p.rows, func(row variableRow) bool {
		return row.Expr == selected.Expr && row.group == selected.group && row.more == selected.more && (!row.more || row.shown == selected.shown)
	}); i >= 0 {
		p.list.selected = i
	}
	p.list.count = len(p.rows)
}

func (p *variablesPane) add(row variableRow) {
	row.Changed = row.Changed && p.spot() != p.unmarked
	p.rows = append(p.rows, row)
	if !p.unfolded[row.Expr] {
		return
	}
	parts := p.parts.value[row.Expr]
	for _, part := range parts {
		p.add(variableRow{Variable: part, group: row.group, depth: row.depth + 1})
	}
	if len(parts) == maxParts && row.Parts > maxParts {
		more := session.Variable{Name: "…", Value: session.Value{Text: fmt.Sprintf("<%d more>", row.Parts-maxParts)}}
		p.rows = append(p.rows, variableRow{Variable: more, group: row.group, depth: row.depth + 1})
	}
}

func (p *variablesPane) fetchParts() {
	if len(p.unfolded) == 0 {
		return
	}
	exprs, frame := slices.Sorted(maps.Keys(p.unfolded)), p.view.Frame
	p.parts.want(p.work, unfoldKey{p.spot(), strings.Join(exprs, "\n")}, func(ctx context.Context) (map[string][]session.Variable, error) {
		parts := map[string][]session.Variable{}
		for _, expr := range exprs {
			// An error means that the variable is out of scope, and then it has no row to unfold.
			parts[expr], _ = p.session.Children(ctx, frame, expr, 0, maxParts)
		}
		return parts, nil
	})
}

func (p *variablesPane) selection() (variableRow, bool) {
	if p.list.selected >= len(p.rows) {
		return variableRow{}, false
	}
	return p.rows[p.list.selected], p.rows[p.list.selected].Expr != ""
}

// with returns a key's effect on the selected row.
func (p *variablesPane) with(act func(variableRow)) func() {
	return func() {
		if row, ok := p.selection(); ok {
			act(row)
		}
	}
}

func (p *variablesPane) keys() []binding {
	asks := func(command string) func() {
		return p.with(func(row variableRow) { p.command("%s %s", command, row.Expr) })
	}
	return append(p.list.keys(),
		bind("enter space", "enter", "unfold or fold; a number becomes a heat map", p.with(p.activate)).hinted("open"),
		bind("m", "m", "heat map of this variable", p.with(func(row variableRow) { p.colour(row.Expr) })).hinted("map"),
		bind("w", "w", "why has it this value?", asks("why")).hinted("why"),
		bind("H", "H", "its history", asks("history")).hinted("history"),
		bind("W", "W", "watch it", asks("watch")).hinted("watch"),
		bind("P", "P", "print it whole", asks("print")),
	)
}

func (p *variablesPane) activate(row variableRow) {
	switch {
	case p.unfolded[row.Expr]:
		delete(p.unfolded, row.Expr)
	case row.Parts > 0:
		p.unfolded[row.Expr] = true
	default:
		p.colour(row.Expr)
	}
}

func (p *variablesPane) click(at image.Point) {
	if p.list.choose(at.Y) {
		p.with(p.activate)()
	}
}

// align sets the widths of the columns.
func (p *variablesPane) align(width int) {
	p.typeWidth, p.nameWidth = 0, 0
	for _, row := range p.rows {
		if cells := textWidth(row.group); cells <= max(typeColumn, width/3) {
			p.typeWidth = max(p.typeWidth, cells)
		}
		if cells := textWidth(row.Name); cells <= nameColumn && row.depth == 0 {
			p.nameWidth = max(p.nameWidth, cells)
		}
	}
}

// foldValues lets values that are too long for their rows use the rows that the pane has to spare.
func (p *variablesPane) foldValues(size image.Point) {
	spare := size.Y - len(p.rows)
	// Unset values are all spelled alike: in full only if that fits each of them.
	brief := slices.ContainsFunc(p.rows, func(row variableRow) bool {
		return row.Text == uninitialized && p.head(row, false).width()+len(uninitialized) > size.X
	})
	var rows []variableRow
	for i, row := range p.rows {
		row.shown = row.Text
		if brief || strings.HasPrefix(row.Text, "{") {
			row.shown = compact(row.Text)
		}
		if row.Note != "" {
			row.shown += " (" + row.Note + ")"
		}
		grouped := i > 0 && p.rows[i-1].group == row.group
		if spare <= 0 || p.head(row, grouped).width()+textWidth(row.shown) <= size.X || p.unfolded[row.Expr] {
			rows = append(rows, row)
			continue
		}
		parts := wrapAtMost(row.shown, size.X-len(valueIndent), min(spare, valueRows))
		if row.Type != nil && row.Type.Kind == types.Array && row.Type.Elem.Kind == types.Array && row.Note == "" {
			parts = arrayRows(row.shown, min(spare, mostArrayRows))
		}
		spare -= len(parts)
		row.shown = ""
		rows = append(rows, row)
		for _, part := range parts {
			row.shown, row.more = part, true
			rows = append(rows, row)
		}
	}
	p.rows = rows
}

// arrayRows breaks the text of an array of arrays after each inner one. The last row takes what is left.
func arrayRows(text string, limit int) []string {
	return strings.SplitAfterN(text, "},", limit)
}

// head returns what stands before a row's value. The type is left out if the row above has the same.
func (p *variablesPane) head(row variableRow, grouped bool) line {
	if row.more {
		return line{{text: valueIndent}}
	}
	t, flag := &p.theme, " "
	if row.Changed {
		flag = "*"
	}
	if grouped {
		row.group = ""
	}
	group := padRight(row.group, p.typeWidth)
	// A long type eats into the name's padding, so that the values still line up where they can.
	name := padRight(strings.Repeat("  ", row.depth)+row.Name, p.typeWidth+p.nameWidth-textWidth(group))
	return line{{flag, t.changed}, {group + " ", t.typeName}, {name, bold(t.plain)}, {" = ", t.dim}}
}

func (p *variablesPane) draw(r region, focused bool) {
	t := &p.theme
	if len(p.rows) == 0 {
		r.paragraph("No variables here yet.", t.dim)
	}
	p.list.draw(r, t, len(p.rows), focused, func(i int) line {
		row, style := p.rows[i], t.plain
		switch {
		case row.Changed:
			style = t.changed
		case strings.HasPrefix(row.Text, "<"):
			style = t.dim
		}
		return append(p.head(row, i > p.list.top && p.rows[i-1].group == row.group), span{row.shown, style})
	})
}

package tui

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// A linkRow is a value with the moment that made it.
type linkRow struct {
	lead, name, value, note string
	moment                  session.Moment // its Pos is not valid if there is nowhere to go
}

// linksPane shows the latest answer of why, history or compare. Each row can be jumped to.
type linksPane struct {
	listPane
	highlighter highlighter
	question    string
	rows        []linkRow
	asker       uint64 // the work-item that the question was about
	twoItems    bool   // the question was about two, so every row names its own
	epoch       uint64
}

func (p *linksPane) name() string { return "Why" }

func (p *linksPane) remark() line {
	return line{{strings.TrimSpace(p.question + " " + p.list.overflow()), p.theme.dim}}
}

func (p *linksPane) reset(question string) {
	p.question, p.twoItems = question, false
	p.rows, p.list, p.asker, p.epoch = nil, list{}, p.view.Cursor.Item.Linear, p.view.Epoch
}

func (p *linksPane) showChain(question string, chain []session.Link) {
	p.reset(question)
	for i, link := range chain {
		row := linkRow{lead: branches(chain, i), name: link.Name, value: link.Value.Text, note: link.Remark(), moment: link.Moment}
		if link.More {
			row.note = strings.TrimSpace(row.note + " (go there and ask again for more)")
		}
		p.rows = append(p.rows, row)
	}
}

// branches draws the part of the tree that stands before link i.
func branches(chain []session.Link, i int) string {
	continues := func(depth int) bool {
		for _, later := range chain[i+1:] {
			if later.Depth <= depth {
				return later.Depth == depth
			}
		}
		return false
	}
	var lead strings.Builder
	for depth := 1; depth <= chain[i].Depth; depth++ {
		switch own, more := depth == chain[i].Depth, continues(depth); {
		case own && more:
			lead.WriteString("├ ")
		case own:
			lead.WriteString("└ ")
		case more:
			lead.WriteString("│ ")
		default:
			lead.WriteString("  ")
		}
	}
	return lead.String()
}

func (p *linksPane) showChanges(question string, changes *session.Changes) {
	p.reset(question)
	leftOut := func(count uint64, noun string) {
		if count > 0 {
			p.rows = append(p.rows, linkRow{note: diag.Count(count, noun)})
		}
	}
	leftOut(changes.Earlier, "earlier store")
	for _, change := range changes.List {
		if !change.Future {
			p.list.selected = len(p.rows)
		}
		p.rows = append(p.rows, linkRow{lead: fmt.Sprintf("step %d", change.Step), value: change.Value.Text, moment: change.Moment})
	}
	leftOut(changes.Later, "later store")
	if len(p.rows) == 0 {
		p.rows = []linkRow{{note: "Nothing is stored to it in this work-item."}}
	}
}

func (p *linksPane) showComparison(question string, c *session.Comparison) {
	p.reset(question)
	p.twoItems = true
	add := func(row linkRow) { p.rows = append(p.rows, row) }
	valueIn := func(side int, pair session.Pair) string { return [...]string{pair.A.Text, pair.B.Text}[side] }
	if steps := diag.Count(c.Steps, "step"); !c.Parted {
		add(linkRow{note: "They take the same " + steps + "."})
	} else {
		add(linkRow{note: "They part after " + steps + ":"})
		for side, branch := range c.Branch {
			add(linkRow{lead: "at", moment: branch})
			for _, operand := range c.Operands {
				add(linkRow{lead: "├ ", name: operand.Name, value: valueIn(side, operand)})
			}
			if next := c.Next[side]; next.Pos.IsValid() {
				add(linkRow{lead: "└ goes to", moment: next})
			} else {
				add(linkRow{lead: "└ ends"})
			}
		}
	}
	if c.FirstValue != nil {
		add(linkRow{note: "The first value that differs:"})
		for side, item := range c.Items {
			// Up to there, both have taken the same steps.
			at := c.FirstValueAt
			at.Item = item
			add(linkRow{name: c.FirstValue.Name, value: valueIn(side, *c.FirstValue), moment: at})
		}
	}
	p.list.selected = max(slices.IndexFunc(p.rows, func(row linkRow) bool { return row.moment.Pos.IsValid() }), 0)
}

func (p *linksPane) refresh(image.Point) {
	// Steps of another version of the launch would lead to the wrong places.
	if p.epoch != p.view.Epoch {
		p.reset("")
	}
	p.list.count = len(p.rows)
}

func (p *linksPane) keys() []binding {
	return append(p.list.keys(), bind("enter", "enter", "go to that statement", p.follow).hinted("go there"))
}

func (p *linksPane) follow() {
	if i := p.list.selected; i < len(p.rows) && p.rows[i].moment.Pos.IsValid() {
		to := p.rows[i].moment
		p.moveJob("goto", func(ctx context.Context) (*session.Stop, error) { return p.session.Goto(ctx, to.Item.Linear, to.Step) })
	}
}

func (p *linksPane) click(at image.Point) {
	if p.list.choose(at.Y) {
		p.follow()
	}
}

func (p *linksPane) draw(r region, focused bool) {
	t, cursor := &p.theme, p.view.Cursor
	if len(p.rows) == 0 {
		r.paragraph(`The answers to "why EXPR" (w), "history VARIABLE" and "compare WORK-ITEM" (V) appear here, and Enter goes to each statement in them.`, t.dim)
	}
	head := func(row linkRow) line {
		if row.value == "" {
			return line{{row.lead, t.dim}}
		}
		return line{{row.lead, t.dim}, {row.name, bold(t.plain)}, {" = ", t.dim}, {row.value, t.number}}
	}
	column := 0
	for _, row := range p.rows {
		if width := head(row).width(); width <= r.width()/2 {
			column = max(column, width)
		}
	}
	p.list.draw(r, t, len(p.rows), focused, func(i int) line {
		row, arrow := p.rows[i], " "
		at := row.moment
		if at.Pos.IsValid() && at.Item.Linear == cursor.Item.Linear && at.Step == cursor.Step {
			arrow = "▶"
		}
		if row.lead+row.value == "" {
			return line{{" " + row.note, t.dim}}
		}
		cells := append(line{{arrow, t.accent}}, head(row)...)
		cells = append(cells, span{text: padRight(" ", column+3-cells.width())})
		if at.Pos.IsValid() {
			if at.Item.Linear != p.asker || p.twoItems {
				cells = append(cells, span{"work-item " + p.view.ID(at.Item.Global) + " ", bold(t.warning)})
			}
			cells = append(cells, span{p.where(at.Pos) + " ", t.dim})
			cells = append(append(cells, p.highlighter.statement(t, at.Pos)...), span{text: " "})
		}
		return append(cells, span{row.note, t.dim})
	})
}

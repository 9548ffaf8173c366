package tui

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"io"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// keptAnswers is how many earlier answers the pane can go back to.
const keptAnswers = 32

// linksPane shows the latest answer of why, writers, history, compare or info expression. Its rows unfold, and can be jumped to.
type linksPane struct {
	listPane
	highlighter highlighter
	preview     func(file *diag.File, line int) // in the source

	prompt *prompt

	answer    *answer
	earlier   []*answer
	visible   []*linkRow
	sought    string
	edition   uint64
	unfolding bool // causes are being fetched
}

func (p *linksPane) name() string { return "Why" }

func (p *linksPane) ready() bool { return !p.work.moving() || !p.unfolding }

func (p *linksPane) remark() line {
	return line{{strings.TrimSpace(p.answer.question + " " + p.list.overflow()), p.theme.dim}}
}

// show replaces the answer.
func (p *linksPane) show(question string, a *answer) {
	p.dropStale()
	if len(p.answer.rows) > 0 {
		p.answer.selected = p.list.selected
		p.earlier = append(p.earlier[max(len(p.earlier)-keptAnswers, 0):], p.answer)
	}
	a.question, a.asker = question, p.here()
	relate(a.rows, &a.asker)
	p.answer, p.list = a, list{selected: a.selected}
}

func (p *linksPane) goBack() {
	if last := len(p.earlier) - 1; last >= 0 {
		p.answer, p.earlier = p.earlier[last], p.earlier[:last]
		p.list = list{selected: p.answer.selected}
	}
}

// dropStale forgets the answers about another version of the launch, whose steps would lead to the wrong places.
func (p *linksPane) dropStale() {
	if p.edition != p.view.Edition {
		p.answer, p.earlier, p.edition = &answer{}, nil, p.view.Edition
	}
}

func (p *linksPane) refresh(size image.Point) {
	p.list.height = size.Y
	p.layOut()
}

func (p *linksPane) layOut() {
	p.dropStale()
	p.unfolding = p.unfolding && p.work.moving()
	p.visible = visibleRows(nil, p.answer.rows, "", true)
	p.list.count = len(p.visible)
}

// with returns a key's effect on the selected row.
func (p *linksPane) with(act func(*linkRow)) func() {
	return func() {
		if p.list.selected < len(p.visible) {
			act(p.visible[p.list.selected])
		}
	}
}

func (p *linksPane) keys() []binding {
	enter, back := "", ""
	p.with(func(row *linkRow) {
		if row.folded {
			enter = "unfold"
		} else if row.unfolds() {
			enter = "fold"
		}
	})()
	if len(p.earlier) > 0 {
		back = "back"
	}
	return append(scrollKeys(p.move, &p.list.height),
		bind("enter space", "enter", "unfold or fold; with nothing under it, go there", p.with(p.activate)).hinted(enter),
		bind("o", "o", "go to that statement", p.with(p.follow)).hinted("go there"),
		bind("x", "x", "go there, and show each part of the statement", p.with(p.takeApart)).hinted("parts"),
		bind("/", "/", "find a name or some source in the answer", p.askSearch).hinted("find"),
		bind("backspace", "bksp", "back to the previous answer", p.goBack).hinted(back))
}

func (p *linksPane) askSearch() {
	p.prompt.askFor(question{"find in the answer: ", "go; if empty, to the next", func(text string) {
		p.sought = cmp.Or(text, p.sought)
		p.with(func(from *linkRow) {
			found := unfoldTo(p.answer.rows, from, p.sought)
			if found == nil {
				p.say(p.theme.warning, "No row has %q.", p.sought)
				return
			}
			p.layOut()
			p.move(slices.Index(p.visible, found) - p.list.selected)
			p.showChildren(found)
		})()
	}})
}

// move selects another row, and shows its line in the source.
func (p *linksPane) move(rows int) {
	p.list.move(rows)
	p.with(func(row *linkRow) {
		if pos := row.moment.Pos; pos.IsValid() {
			p.preview(pos.File, int(pos.Line))
		}
	})()
}

func (p *linksPane) activate(row *linkRow) {
	switch {
	case row.unfinished != nil:
		p.fetchCauses(row)
	case row.unfolds():
		row.folded = !row.folded
		foldToFit(row.children, p.list.height-1)
		p.showChildren(row)
	default:
		p.follow(row)
	}
}

// showChildren scrolls so that what the selected row has unfolded is in sight.
func (p *linksPane) showChildren(row *linkRow) {
	if !row.folded {
		last := p.list.selected + len(visibleRows(nil, row.children, "", false))
		p.list.top = clamp(last-p.list.height+1, p.list.top, p.list.selected)
	}
}

func (p *linksPane) fetchCauses(row *linkRow) {
	link := *row.unfinished
	p.unfolding = true
	p.work.submit(job{label: "why " + link.Name, run: func(ctx context.Context, _ io.Writer) error {
		causes, err := p.session.Causes(ctx, link)
		if err == nil {
			p.work.observe(followUp(func() error {
				row.children, row.unfinished, row.folded = chainRows(causes, p.list.height-1), nil, false
				relate(row.children, &row.moment)
				p.showChildren(row)
				return nil
			}))
		}
		return err
	}})
}

func (p *linksPane) follow(row *linkRow) {
	if to := row.moment; to.Pos.IsValid() {
		p.moveJob("goto", func(ctx context.Context) (*session.Stop, error) { return p.session.GotoMoment(ctx, to) })
	}
}

func (p *linksPane) takeApart(row *linkRow) {
	p.follow(row)
	p.command("info expression")
}

func (p *linksPane) click(at image.Point) {
	if !p.list.choose(at.Y) {
		return
	}
	if row := p.visible[p.list.selected]; row.unfolds() && at.X <= textWidth(row.branches) || row.folded && at.X <= textWidth(row.branches+"▸ ") {
		p.activate(row)
	} else {
		p.follow(row)
	}
}

// head returns what stands before a row's origin.
func (p *linksPane) head(row *linkRow) line {
	t := &p.theme
	name, value := bold(t.plain), t.number
	if row.aside {
		name, value = t.dim, t.dim
	}
	head := line{{row.branches, t.dim}}
	if row.unfolds() && row.folded {
		head = append(head, span{"▸ ", t.accent})
	}
	head = append(head, span{row.lead, t.dim})
	if row.value != "" {
		head = append(head, span{row.name, name}, span{" = ", t.dim}, span{row.value, value})
	}
	return head
}

// origin says where a row's value was made, naming the work-item if it is not that of the row above it in the tree.
func (p *linksPane) origin(row *linkRow) (origin line) {
	t, at := &p.theme, row.moment
	if !at.Pos.IsValid() {
		return nil
	}
	if !p.view.IsCurrent(at.Launch) || at.Launch != row.effect.Launch {
		origin = line{{fmt.Sprintf("launch %d ", at.Launch), bold(t.keyword)}}
	}
	if from := row.effect; at.Item.Linear != from.Item.Linear || at.Launch != from.Launch || p.answer.namesItems {
		origin = append(origin, span{"work-item " + p.view.MomentItem(at) + " ", bold(t.warning)})
	}
	return slices.Concat(origin, line{{p.where(at.Pos) + " ", t.dim}}, p.highlighter.statement(t, at.Pos), line{{text: " "}})
}

func (p *linksPane) draw(r region, focused bool) {
	t, here := &p.theme, p.here()
	if len(p.visible) == 0 {
		r.paragraph(`The answers to "why EXPR" (w), "writers ELEMENT", "history VARIABLE", "compare WORK-ITEM" (V) and "info expression" (x) appear here.`, t.dim)
	}
	column := 0
	for _, row := range p.visible {
		if width := p.head(row).width(); width <= r.width()/2 {
			column = max(column, width)
		}
	}
	p.list.draw(r, t, len(p.visible), focused, func(i int) line {
		row, arrow := p.visible[i], " "
		if at := row.moment; at.Pos.IsValid() && at.Launch == here.Launch && at.Item.Linear == here.Item.Linear && at.Step == here.Step {
			arrow = "▶"
		}
		cells := append(line{{arrow, t.accent}}, p.head(row)...)
		if row.lead+row.value != "" {
			cells = append(cells, span{text: padRight(" ", column+3-cells.width())})
		}
		if row.tag != "" {
			cells = append(cells, span{row.tag + " ", t.typeName})
		}
		return slices.Concat(cells, p.origin(row), line{{row.note, t.dim}})
	})
}

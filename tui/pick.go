package tui

import (
	tea "charm.land/bubbletea/v2"
)

// Choice is one row of the list that Opening.Pick shows.
type Choice struct {
	Name, Detail string
}

// A picker is a list from which the user chooses once.
type picker struct {
	title     string
	choices   []Choice
	nameWidth int
	list      list
	chosen    int // or -1
	done      bool
}

func newPicker(title string, choices []Choice) *picker {
	p := &picker{title: title, choices: choices, chosen: -1}
	for _, choice := range choices {
		p.nameWidth = max(p.nameWidth, textWidth(choice.Name))
	}
	p.list.count = len(choices)
	return p
}

// pickerTop is the row of the first choice.
const pickerTop = 2

func (p *picker) keys() []binding {
	return append(hintFirst("move", p.list.keys()),
		bind("enter", "enter", "choose", p.choose).hinted("debug"),
		bind("q esc ctrl+c ctrl+d", "q", "quit", func() { p.done = true }).hinted("quit"))
}

func (p *picker) choose() {
	if len(p.choices) > 0 {
		p.chosen, p.done = p.list.selected, true
	}
}

func (p *picker) input(msg tea.Msg) {
	if p.done {
		return
	}
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		dispatch(msg, p.keys())
	case tea.MouseWheelMsg:
		p.list.move(wheelSign(msg))
	case tea.MouseClickMsg:
		if y := msg.Y - pickerTop; y >= 0 && y < p.list.height && p.list.choose(y) {
			p.choose()
		}
	}
}

func (p *picker) draw(screen region, t *theme) {
	width, height := screen.width(), screen.height()
	screen.frame(t.border, screen.area)
	screen.box(1, 0, width-2, 1).print(1, 0, span{" " + p.title + " ", t.badge})
	p.list.draw(screen.box(2, pickerTop, width-4, height-pickerTop-1), t, len(p.choices), true, func(i int) line {
		arrow := "  "
		if i == p.list.selected {
			arrow = "▶ "
		}
		return line{
			{arrow, t.accent},
			{padRight(p.choices[i].Name, min(p.nameWidth, width/2)) + "  ", bold(t.function)},
			{p.choices[i].Detail, t.dim},
		}
	})
	footer := screen.box(1, height-1, width-3, 1)
	footer.printRight(0, span{p.list.overflow(), t.dim})
	footer.print(0, 0, t.hints(p.keys(), nil, footer.width())...)
}

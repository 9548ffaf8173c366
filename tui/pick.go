package tui

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"
)

// ErrCancelled is Pick's error when the user leaves without choosing.
var ErrCancelled = errors.New("nothing was chosen")

// Choice is one row of Pick's list.
type Choice struct {
	Name, Detail string
}

// Pick shows a list on the terminal and returns the index of the user's choice.
func Pick(ctx context.Context, title string, choices []Choice) (int, error) {
	p := &picker{theme: defaultTheme(), title: title, choices: choices, chosen: -1}
	for _, choice := range choices {
		p.nameWidth = max(p.nameWidth, textWidth(choice.Name))
	}
	p.list.count = len(choices)
	if err := runProgram(ctx, p); err != nil {
		return 0, err
	}
	if p.chosen < 0 {
		return 0, ErrCancelled
	}
	return p.chosen, nil
}

type picker struct {
	theme         theme
	width, height int
	title         string
	choices       []Choice
	nameWidth     int
	list          list
	chosen        int
	done          bool
}

// pickerTop is the row of the first choice.
const pickerTop = 2

func (p *picker) Init() tea.Cmd { return tea.RequestBackgroundColor }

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

func (p *picker) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if p.done {
		return p, nil
	}
	p.theme.adapt(msg)
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		p.width, p.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		dispatch(msg, p.keys())
	case tea.MouseWheelMsg:
		p.list.move(wheelSign(msg))
	case tea.MouseClickMsg:
		if y := msg.Y - pickerTop; y >= 0 && y < p.list.height && p.list.choose(y) {
			p.choose()
		}
	}
	if p.done {
		return p, tea.Quit
	}
	return p, nil
}

func (p *picker) View() tea.View {
	t, screen := &p.theme, newRegion(p.width, p.height)
	screen.frame(t.border, screen.area)
	screen.box(1, 0, p.width-2, 1).print(1, 0, span{" " + p.title + " ", t.badge})
	p.list.draw(screen.box(2, pickerTop, p.width-4, p.height-pickerTop-1), t, len(p.choices), true, func(i int) line {
		arrow := "  "
		if i == p.list.selected {
			arrow = "▶ "
		}
		return line{
			{arrow, t.accent},
			{padRight(p.choices[i].Name, min(p.nameWidth, p.width/2)) + "  ", bold(t.function)},
			{p.choices[i].Detail, t.dim},
		}
	})
	footer := screen.box(1, p.height-1, p.width-3, 1)
	footer.printRight(0, span{p.list.overflow(), t.dim})
	footer.print(0, 0, t.hints(p.keys(), nil, footer.width())...)
	return fullScreen(screen)
}

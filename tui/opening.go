package tui

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/cldbg/cldbg/command"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// answerPatience is how long the screen stays for the terminal to answer its queries.
// An answer that came after it had gone would be typed at the shell.
const answerPatience = 200 * time.Millisecond

// Opening is the screen as Options.Open sees it.
type Opening struct {
	ctx  context.Context
	send func(tea.Msg)
}

// Announce says what Open is waiting for. It suits pass.Options.Progress, and may be called from any goroutine.
func (o Opening) Announce(what string) {
	if what != "" && o.ctx.Err() == nil {
		o.send(announceMsg(what))
	}
}

// Pick shows a list in place of the source and returns the index of the user's choice.
// If the user leaves instead, it fails, and Run returns nil.
func (o Opening) Pick(title string, choices []Choice) (int, error) {
	chosen := make(chan int, 1)
	o.send(pickMsg{newPicker(title, choices), chosen})
	select {
	case i := <-chosen:
		return i, nil
	case <-o.ctx.Done():
		return 0, o.ctx.Err()
	}
}

type (
	announceMsg string
	impatience  struct{}
	pickMsg     struct {
		picker *picker
		chosen chan<- int
	}
	openedMsg struct {
		session     *session.Session
		interpreter *command.Interpreter
		err         error
	}
)

// openingScreen is the root until the session has opened: the source, and what is being waited for.
// It keeps what is typed, and hands that to the debugger that takes its place.
type openingScreen struct {
	ctx     context.Context
	options Options
	send    func(tea.Msg)
	done    context.CancelFunc // ends the Opening

	theme       theme
	size        image.Point
	highlighter highlighter
	top         int // the first line shown
	what        string
	since       time.Time
	spins       int
	question    *pickMsg
	held        []tea.Msg
	answered    bool // the terminal has answered, or has had its time
	leaving     bool
	err         error
}

func newOpeningScreen(ctx context.Context, options Options) *openingScreen {
	s := &openingScreen{ctx: ctx, options: options, theme: defaultTheme(), highlighter: highlighter{}, what: "starting the device", since: time.Now()}
	s.top = max(firstKernelLine(options.Source)-contextRows, 1)
	return s
}

func (s *openingScreen) Init() tea.Cmd {
	ctx, done := context.WithCancel(s.ctx)
	s.done = done
	open := guarded(func() tea.Msg {
		opened, interpreter, err := s.options.Open(s.ctx, Opening{ctx, s.send})
		return openedMsg{opened, interpreter, err}
	})
	return tea.Batch(tea.RequestBackgroundColor, open, after(spinPeriod, spinMsg{}), after(answerPatience, impatience{}))
}

func (s *openingScreen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var next tea.Cmd
	s.theme.adapt(msg)
	switch msg := msg.(type) {
	case tea.BackgroundColorMsg, impatience:
		s.answered = true
	case tea.WindowSizeMsg:
		s.size = image.Pt(msg.Width, msg.Height)
	case announceMsg:
		s.what = string(msg)
	case spinMsg:
		s.spins++
		next = after(spinPeriod, spinMsg{})
	case applyMsg:
		msg()
	case pickMsg:
		s.question = &msg
		held := s.held
		s.held = nil
		for _, input := range held {
			s.input(input)
		}
	case openedMsg:
		s.done()
		if msg.err == nil && !s.leaving {
			return s.handOver(msg)
		}
		if !s.leaving {
			s.leaving, s.err = true, msg.err
		}
	case tea.KeyPressMsg, tea.PasteMsg, tea.MouseMsg:
		s.input(msg)
	}
	if s.leaving && s.answered {
		return s, tea.Quit
	}
	return s, next
}

func (s *openingScreen) input(msg tea.Msg) {
	if s.question != nil {
		s.answer(msg)
		return
	}
	switch msg := msg.(type) {
	case tea.MouseWheelMsg:
		s.top = clamp(s.top+wheelSign(msg)*wheelRows, 1, len(s.options.Source.Lines()))
	case tea.PasteMsg:
		s.held = append(s.held, msg)
	case tea.KeyPressMsg:
		switch {
		case s.leaving:
		case msg.String() == "ctrl+c":
			s.leaving, s.err = true, context.Canceled
		case s.heldKeys().quitsAt(msg):
			s.leaving = true
		default:
			s.held = append(s.held, msg)
		}
	}
}

func (s *openingScreen) answer(msg tea.Msg) {
	p := s.question.picker
	p.input(msg)
	switch {
	case !p.done:
	case p.chosen < 0:
		s.leaving = true
	default:
		s.question.chosen <- p.chosen
		s.question, s.since = nil, time.Now()
	}
}

func (s *openingScreen) heldKeys() (keys typeahead) {
	for _, msg := range s.held {
		if press, ok := msg.(tea.KeyPressMsg); ok {
			keys = append(keys, press)
		}
	}
	return keys
}

// handOver makes the debugger the root, and gives it what was typed for it.
func (s *openingScreen) handOver(opened openedMsg) (tea.Model, tea.Cmd) {
	m := newModel(s.ctx, opened.session, opened.interpreter, s.options)
	m.theme = s.theme
	commands := []tea.Cmd{m.Init()}
	for _, msg := range slices.Concat([]tea.Msg{tea.WindowSizeMsg{Width: s.size.X, Height: s.size.Y}}, s.held) {
		_, next := m.Update(msg)
		commands = append(commands, next)
	}
	return m, tea.Batch(commands...)
}

func (s *openingScreen) View() tea.View {
	t, screen, file := &s.theme, newRegion(s.size.X, s.size.Y), s.options.Source
	if s.question != nil {
		s.question.picker.draw(screen, t)
		return fullScreen(screen)
	}
	bottom := screen.height() - footRows - 1
	screen.frame(t.border, image.Rect(0, 0, screen.width(), bottom+1), image.Rect(0, bottom, screen.width(), screen.height()))
	screen.box(1, 0, screen.width()-2, 1).print(0, 0, span{" " + filepath.Base(file.Name) + " ", t.badge})
	text, digits := screen.box(1, 1, screen.width()-2, bottom-1), len(fmt.Sprint(len(file.Lines())))
	for y := range min(text.height(), len(file.Lines())-s.top+1) {
		x := text.print(2, y, span{fmt.Sprintf("%*d ", digits, s.top+y), t.dim})
		text.print(x, y, s.highlighter.line(t, file, s.top+y)...)
	}
	foot := screen.box(2, bottom+1, screen.width()-4, footRows)
	foot.print(0, 0, span{spinner(s.spins) + " ", t.accent}, span{fmt.Sprintf("%s %.0f s", s.what, time.Since(s.since).Seconds()), t.plain})
	foot.print(0, 1, span{cmp.Or(s.heldText(), "Keys that you type now are kept."), t.dim})
	screen.print(1, screen.height()-1, t.hints([]binding{bind(quitKeys, "q", "", nil).hinted("quit")}, nil, foot.width())...)
	return fullScreen(screen)
}

func (s *openingScreen) heldText() string {
	if len(s.held) == 0 {
		return ""
	}
	var text strings.Builder
	for _, msg := range s.held {
		switch msg := msg.(type) {
		case tea.PasteMsg:
			text.WriteString(msg.Content)
		case tea.KeyPressMsg:
			text.WriteString(cmp.Or(msg.Text, "<"+msg.String()+">"))
		}
	}
	return diag.Count(len(s.held), "key") + " kept: " + text.String()
}

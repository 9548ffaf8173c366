package tui

import (
	"context"
	"errors"
	"image"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/cldbg/cldbg/command"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

const (
	spinPeriod  = 100 * time.Millisecond
	stalePeriod = 500 * time.Millisecond
	openLabel   = "open"
)

type (
	spinMsg  struct{}
	staleMsg bool // whether a source file has changed on disk
)

// model is the root. It hands each message to the part that it is for, and then brings the panes up to date.
type model struct {
	*workspace
	keyboard *keyboard
	pointer  *pointer
	painter  *painter
	layout   layout

	touched  bool // the user has acted, so the survey must not move the cursor
	spinning bool
}

func newModel(ctx context.Context, s *session.Session, interpreter *command.Interpreter, options Options) *model {
	state := &shared{session: s, interpreter: interpreter, view: s.View(), theme: defaultTheme(), work: newWorker(ctx)}
	interpreter.Brief, interpreter.Color, interpreter.Observe, interpreter.News = true, false, state.work.observe, state.work.tell
	w := newWorkspace(state, options.History)
	m := &model{workspace: w, keyboard: newKeyboard(w)}
	m.pointer = &pointer{workspace: w, layout: &m.layout}
	m.painter = &painter{w, m.keyboard, &statusLines{shared: state, layout: &m.layout}, &m.layout, newRegion(0, 0)}
	m.findings.surveyed = m.surveyed
	if len(options.Commands) > 0 {
		m.touched = true
		m.open()
		for _, line := range options.Commands {
			m.prompt.run(line)
		}
	}
	return m
}

func (m *model) Init() tea.Cmd { return m.watchFiles() }

func (m *model) watchFiles() tea.Cmd {
	return tea.Tick(stalePeriod, func(time.Time) tea.Msg { return staleMsg(m.session.Stale()) })
}

func (m *model) open() { m.work.submit(job{label: openLabel, run: m.interpreter.Open}) }

// surveyed moves to the first stop, unless the user has begun to look around.
func (m *model) surveyed(err error) {
	switch {
	case err != nil && !isCancelled(err):
		reporter{m.workspace}.report(&outcome{job: job{label: "check"}, err: err})
	case err == nil && !m.touched:
		m.touched = true
		m.open()
	case err == nil && len(m.view.Findings) > 0 && m.message.text == "":
		subject := "launch"
		if m.view.Program != nil {
			subject = "program"
		}
		m.say(m.theme.warning, "The %s has %s. Press e to go to the next.", subject, diag.Count(len(m.view.Findings), "finding"))
	}
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var next tea.Cmd
	m.theme.adapt(msg)
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.size, m.painter.screen = image.Pt(msg.Width, msg.Height), newRegion(msg.Width, msg.Height)
	case tea.KeyPressMsg:
		m.touched = true
		m.keyboard.press(msg)
	case tea.PasteMsg:
		m.touched = true
		m.prompt.paste(msg)
	case tea.MouseMsg:
		m.touched = true
		m.pointer.handle(msg)
	case *outcome:
		m.work.current, m.view = nil, m.session.View()
		reporter{m.workspace}.report(msg)
		m.prompt.followListing()
	case applyMsg:
		m.view = m.session.View()
		msg()
	case spinMsg:
		m.spinning = false
		m.painter.status.spins++
	case staleMsg:
		m.stale, next = bool(msg), m.watchFiles()
	}
	return m, tea.Batch(next, m.settle())
}

// settle brings everything up to date after a message, and returns the work that this starts.
func (m *model) settle() tea.Cmd {
	m.refresh()
	for m.keyboard.release() {
		m.refresh()
	}
	if m.quitting {
		return tea.Quit
	}
	commands := m.work.commands()
	if m.work.busy() && !m.spinning {
		m.spinning = true
		commands = append(commands, after(spinPeriod, spinMsg{}))
	}
	if m.keyboard.suspending {
		m.keyboard.suspending = false
		commands = append(commands, tea.Suspend)
	}
	return tea.Batch(commands...)
}

func (m *model) refresh() {
	if m.quitting {
		return
	}
	m.work.advance()
	m.findings.survey()
	buttons := m.layout.buttons // they stay until the next frame is drawn
	m.layout = arranger{m.workspace}.arrange()
	m.layout.buttons = buttons
	for _, placed := range m.layout.panes {
		placed.refresh(placed.inside().Size())
	}
}

func (m *model) View() tea.View { return m.painter.paint() }

func isCancelled(err error) bool { return errors.Is(err, context.Canceled) }

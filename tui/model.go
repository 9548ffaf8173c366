package tui

import (
	"context"
	"errors"
	"slices"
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

// model is the root: it owns the panes, routes messages to them and applies the outcomes of jobs.
type model struct {
	*shared

	source    *sourcePane
	variables *variablesPane
	grid      *gridPane
	findings  *findingsPane
	stack     *stackPane
	console   *consolePane
	links     *linksPane
	tabs      []pane // they share the lower frame
	prompt    *prompt
	help      *helpScreen
	bindings  []keyGroup

	screen    region
	layout    layout
	focus     pane
	tab       pane
	lastTab   pane // the tab to go back to at the next move, after output brought up the console
	maximized bool
	drag      *drag

	touched    bool // the user has acted, so the survey must not move the cursor
	stale      bool
	spinning   bool
	spins      int
	quitOffer  bool // the last key was Ctrl-C, with nothing to cancel
	quitting   bool
	exitCode   error // the command.ExitCode of "quit N"
	suspending bool
}

func newModel(ctx context.Context, s *session.Session, interpreter *command.Interpreter, options Options) *model {
	state := &shared{session: s, interpreter: interpreter, view: s.View(), theme: defaultTheme(), work: newWorker(ctx)}
	state.interpreter.Brief, state.interpreter.Color, state.interpreter.Observe = true, false, state.work.observe
	state.interpreter.News = state.work.tell
	m := &model{
		shared:    state,
		grid:      &gridPane{shared: state},
		findings:  &findingsPane{listPane: listPane{shared: state}},
		console:   &consolePane{textPane: textPane{shared: state}},
		stack:     &stackPane{listPane{shared: state}},
		help:      &helpScreen{shared: state},
		prompt:    newPrompt(state, options.History),
		screen:    newRegion(0, 0),
		source:    newSourcePane(state),
		variables: newVariablesPane(state),
	}
	m.links = &linksPane{listPane: listPane{shared: state}, highlighter: m.source.highlighter}
	m.variables.colour = m.grid.colourBy
	m.tabs = []pane{
		m.findings, m.stack, m.console, &outputPane{textPane: textPane{shared: state}},
		&buffersPane{shared: state}, &tablePane{listPane: listPane{shared: state}}, m.links,
	}
	m.focus, m.tab = m.source, m.findings
	m.bindings = m.globalKeys()
	m.findings.surveyed, m.findings.show = m.surveyed, m.source.show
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
		m.report(&outcome{job: job{label: "check"}, err: err})
	case err == nil && !m.touched:
		m.touched = true
		m.open()
	case err == nil && len(m.view.Findings) > 0 && m.message.text == "":
		m.say(m.theme.warning, "The launch has %s. Press e to go to the next.", diag.Count(len(m.view.Findings), "finding"))
	}
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var next tea.Cmd
	m.theme.adapt(msg)
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.screen = newRegion(msg.Width, msg.Height)
	case tea.KeyPressMsg:
		m.touched = true
		m.press(msg)
	case tea.PasteMsg:
		m.touched = true
		m.prompt.paste(msg)
	case tea.MouseMsg:
		m.touched = true
		m.mouse(msg)
	case *outcome:
		m.work.current, m.view = nil, m.session.View()
		m.report(msg)
		m.prompt.followListing()
	case applyMsg:
		m.view = m.session.View()
		msg()
	case spinMsg:
		m.spinning = false
		m.spins++
	case staleMsg:
		m.stale, next = bool(msg), m.watchFiles()
	}
	return m, tea.Batch(next, m.settle())
}

// settle brings everything up to date after a message, and returns the work that this starts.
func (m *model) settle() tea.Cmd {
	for len(m.prompt.held) > 0 && !m.prompt.completing {
		msg := m.prompt.held[0]
		m.prompt.held = m.prompt.held[1:]
		m.press(msg)
	}
	if m.quitting {
		return tea.Quit
	}
	m.work.advance()
	m.findings.survey()
	m.layout = m.arrange()
	for _, placed := range m.layout.panes {
		placed.refresh(placed.inside().Size())
	}
	commands := m.work.commands()
	if m.work.busy() && !m.spinning {
		m.spinning = true
		commands = append(commands, after(spinPeriod, spinMsg{}))
	}
	if m.suspending {
		m.suspending = false
		commands = append(commands, tea.Suspend)
	}
	return tea.Batch(commands...)
}

func isCancelled(err error) bool { return errors.Is(err, context.Canceled) }

// showTab brings a tab to the front. The focus stays in the frame that has it.
func (m *model) showTab(tab pane) {
	if m.focus == m.tab {
		m.focus = tab
	}
	m.tab = tab
}

// choose gives a pane the focus, and brings it to the front if it is a tab.
func (m *model) choose(p pane) {
	if slices.Contains(m.tabs, p) {
		m.tab, m.lastTab = p, nil
	}
	m.focus = p
}

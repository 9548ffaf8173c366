package tui

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/cldbg/cldbg/command"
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
	console   *consolePane
	buffers   *buffersPane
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
	suspending bool
}

func newModel(ctx context.Context, s *session.Session, options Options) *model {
	state := &shared{session: s, interpreter: options.Interpreter, view: s.View(), theme: defaultTheme(), work: newWorker(ctx)}
	state.interpreter.Brief, state.interpreter.Color, state.interpreter.Observe = true, false, state.work.observe
	m := &model{
		shared:    state,
		grid:      &gridPane{shared: state},
		findings:  &findingsPane{listPane: listPane{shared: state}},
		console:   &consolePane{textPane: textPane{shared: state}},
		buffers:   &buffersPane{shared: state},
		help:      &helpScreen{shared: state},
		prompt:    newPrompt(state, options.History),
		screen:    newRegion(0, 0),
		source:    newSourcePane(state),
		variables: newVariablesPane(state),
	}
	m.links = &linksPane{listPane: listPane{shared: state}, highlighter: m.source.highlighter}
	m.variables.colour = m.grid.colourBy
	m.tabs = []pane{
		m.findings, &stackPane{listPane{shared: state}}, m.console, &outputPane{textPane: textPane{shared: state}},
		m.buffers, &tablePane{listPane: listPane{shared: state}}, m.links,
	}
	m.focus, m.tab = m.source, m.findings
	m.bindings = m.globalKeys()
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

func (m *model) Init() tea.Cmd { return tea.Batch(tea.RequestBackgroundColor, m.watchFiles()) }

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
		commands = append(commands, tea.Tick(spinPeriod, func(time.Time) tea.Msg { return spinMsg{} }))
	}
	if m.suspending {
		m.suspending = false
		commands = append(commands, tea.Suspend)
	}
	return tea.Batch(commands...)
}

func (m *model) press(msg tea.KeyPressMsg) {
	if msg.String() == "ctrl+c" {
		m.interrupt()
		return
	}
	m.quitOffer = false
	switch {
	case m.prompt.completing:
		m.prompt.held = append(m.prompt.held, msg)
	case m.help.open:
		dispatch(msg, m.help.keys())
	case m.prompt.open():
		m.prompt.press(msg)
	case !dispatch(msg, m.focus.keys()):
		dispatch(msg, flatten(m.bindings))
	}
}

func (m *model) interrupt() {
	offered := m.quitOffer
	m.quitOffer, m.prompt.held = false, nil
	switch {
	case m.work.busy():
		m.work.interrupt()
		m.prompt.close()
		m.say(m.theme.warning, "Cancelled.")
	case m.prompt.open() || m.help.open:
		m.prompt.close()
		m.help.open = false
	case offered:
		m.quitting = true
	default:
		m.quitOffer = true
		m.say(m.theme.dim, "Nothing to cancel. Press q, or Ctrl-C again, to quit.")
	}
}

func isCancelled(err error) bool { return errors.Is(err, context.Canceled) }

// report shows how a job ended: in the console, and in whichever pane is made for its result.
func (m *model) report(o *outcome) {
	if errors.Is(o.err, command.ErrQuit) {
		m.quitting = true
		return
	}
	failure := ""
	if o.err != nil {
		failure = m.describe(o.err)
	}
	m.console.add(o, failure)
	m.message = span{}
	shown := false
	for _, result := range o.results {
		shown = m.present(result, o) || shown
	}
	text, style := strings.TrimSpace(o.text), m.theme.plain
	switch {
	case isCancelled(o.err):
		text, style = failure, m.theme.warning
	case o.err != nil:
		text, style = failure, m.theme.fault
	case shown:
		return
	}
	if o.typed && o.err == nil && m.fitsMessage(text) || !strings.Contains(text, "\n") {
		m.message = span{text, style}
	}
	if !m.fitsMessage(text) {
		m.bringUpConsole()
	}
}

func (m *model) fitsMessage(text string) bool {
	return !strings.Contains(text, "\n") && textWidth(text) <= m.screen.width()-4
}

// present gives a job's result to its pane, and reports whether that says all there is to say.
func (m *model) present(result any, o *outcome) bool {
	switch result := result.(type) {
	case *session.Stop:
		m.stop, m.message = result, m.stopNews(result, o.text)
		m.findings.follow(result.Findings)
		m.source.recentre()
		m.putAwayConsole()
		if o.label == openLabel {
			m.variables.unmarked = m.spot()
		}
	case *session.Field:
		m.grid.colourBy(result.Expr)
		// On a narrow screen the histogram would crowd out the map, so it waits in the console.
		if m.screen.width() >= wideScreen || strings.Contains(o.label, " -o ") {
			return false
		}
		m.putAwayConsole()
		m.message = m.fieldNews(result)
	case []session.Link:
		m.links.showChain(o.label, result)
		m.choose(m.links)
	case *session.Changes:
		m.links.showChanges(o.label, result)
		m.choose(m.links)
	default:
		return false
	}
	return true
}

// stopNews picks from a move's report what the panes do not already show.
func (m *model) stopNews(stop *session.Stop, text string) span {
	t := &m.theme
	switch {
	case len(stop.Notes) > 0:
		return span{strings.Join(stop.Notes, " "), t.warning}
	case len(stop.Findings) > 0:
		f := stop.Findings[0].Finding
		return span{"Stopped at " + string(f.Kind) + ": " + f.Message, t.severityMark(f.Severity).style}
	case stop.Reason == session.Stepped && stop.Output == "":
		return span{}
	}
	var news []string
	for row := range strings.Lines(text) {
		// A frame's header repeats the Variables pane; only its label, such as "Breakpoint 1", is news.
		if label, _, isHeader := strings.Cut(row, stop.Cursor.Function+" ("); isHeader {
			row = strings.TrimSuffix(label, ", ")
		}
		if row = strings.TrimSpace(row); row != "" && !hasAnyPrefix(row, "[Switching to", "Run till exit", "Run back to", "Assumed", "--") {
			news = append(news, strings.TrimSuffix(row, "."))
		}
	}
	if stop.Reason == session.Parted {
		return span{strings.Join(news, " · "), t.warning}
	}
	return span{strings.Join(news, " · "), t.plain}
}

func (m *model) fieldNews(field *session.Field) span {
	figures := "no numbers"
	if field.Numbers > 0 {
		figures = fmt.Sprintf("min %s in %s · max %s in %s", field.Min.Text, m.itemID(field.Min.Item), field.Max.Text, m.itemID(field.Max.Item))
	}
	return span{figures + " · the Console has the histogram", m.theme.plain}
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func (m *model) bringUpConsole() {
	if m.tab != m.console {
		m.lastTab = m.tab
		m.showTab(m.console)
	}
	m.maximized = m.maximized && m.focus == m.console
}

func (m *model) putAwayConsole() {
	if m.lastTab != nil {
		m.showTab(m.lastTab)
		m.lastTab = nil
	}
}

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

// A drag is a mouse button that went down in the grid and is still held.
type drag struct {
	last  image.Point
	moved bool
}

func (m *model) mouse(msg tea.MouseMsg) {
	at := image.Pt(msg.Mouse().X, msg.Mouse().Y)
	target, inside := m.layout.paneAt(at)
	switch msg := msg.(type) {
	case tea.MouseWheelMsg:
		if sign := wheelSign(msg); m.help.open {
			m.help.scrollBy(sign * wheelRows)
		} else if target != nil && sign != 0 {
			target.scroll(inside, sign)
		}
	case tea.MouseClickMsg:
		if msg.Button == tea.MouseLeft && !m.help.open {
			m.click(at)
		}
	case tea.MouseMotionMsg:
		if m.drag != nil && m.grid.pan(m.drag.last.Sub(at)) {
			*m.drag = drag{at, true}
		}
	case tea.MouseReleaseMsg:
		if m.drag != nil && !m.drag.moved && target == m.grid {
			m.grid.click(inside)
		}
		m.drag = nil
	}
}

func (m *model) click(at image.Point) {
	for _, button := range m.layout.buttons {
		if at.In(button.area) {
			button.press(at.X - button.area.Min.X)
			return
		}
	}
	target, inside := m.layout.paneAt(at)
	if target == nil {
		return
	}
	m.choose(target)
	if target == m.grid {
		m.drag = &drag{last: at}
		return
	}
	target.click(inside)
}

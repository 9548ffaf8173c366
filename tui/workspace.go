package tui

import (
	"image"
	"slices"

	"github.com/cldbg/cldbg/command"
)

// A workspace is the panes, and which of them are in front and in use.
type workspace struct {
	*shared

	source    *sourcePane
	variables *variablesPane
	grid      *gridPane
	findings  *findingsPane
	stack     *stackPane
	console   *consolePane
	buffers   *buffersPane
	links     *linksPane
	profile   *profilePane
	launches  *launchesPane // nil for a lone launch
	tabs      []pane        // they share the lower frame
	prompt    *prompt
	help      *helpScreen

	size      image.Point
	focus     pane
	tab       pane
	lastTab   pane // the tab to go back to at the next move, after output brought up the console
	maximized bool
	stale     bool // a source file has changed on disk
}

func newWorkspace(s *shared, history *command.History) *workspace {
	w := &workspace{
		shared:    s,
		source:    newSourcePane(s),
		variables: newVariablesPane(s),
		grid:      &gridPane{shared: s},
		findings:  &findingsPane{listPane: listPane{shared: s}},
		stack:     &stackPane{listPane{shared: s}},
		console:   &consolePane{textPane: textPane{shared: s}},
		help:      &helpScreen{shared: s},
		prompt:    newPrompt(s, history),
	}
	w.buffers = newBuffersPane(s, w.prompt)
	w.links = &linksPane{listPane: listPane{shared: s}, highlighter: w.source.highlighter, preview: w.source.show, prompt: w.prompt, answer: &answer{}}
	w.profile = &profilePane{listPane: listPane{shared: s}, counts: &w.source.counts, preview: w.source.show}
	w.source.goToWarp = w.profile.goToWarp
	w.variables.colour, w.findings.show = w.grid.colourBy, w.source.show
	w.tabs = []pane{
		w.findings, w.stack, w.console, &outputPane{textPane: textPane{shared: s}},
		w.buffers, &tablePane{listPane: listPane{shared: s}}, w.links, w.profile,
	}
	if s.view.Program != nil {
		w.launches = &launchesPane{listPane: listPane{shared: s}}
		w.tabs = append(w.tabs, w.launches)
	}
	w.focus, w.tab = w.source, w.findings
	return w
}

// showTab brings a tab to the front. The focus stays in the frame that has it.
func (w *workspace) showTab(tab pane) {
	if w.focus == w.tab {
		w.focus = tab
	}
	w.tab = tab
}

// choose gives a pane the focus, and brings it to the front if it is a tab.
func (w *workspace) choose(p pane) {
	if slices.Contains(w.tabs, p) {
		w.tab, w.lastTab = p, nil
	}
	w.focus = p
}

// switchProfile puts the counts in the margin, the steps on the map and the warnings in the lower pane, or takes them away.
func (w *workspace) switchProfile() {
	counts := w.profile.counts
	failed := counts.err != nil
	if failed {
		counts.forget()
	}
	counts.inSource = !counts.inSource || failed
	switch {
	case counts.inSource:
		w.grid.colourBy(stepsMap)
		w.showTab(w.profile)
	case w.tab == w.profile:
		w.showTab(w.findings)
	}
	if !counts.inSource && w.grid.expr == stepsMap {
		w.grid.colourBy("")
	}
}

func (w *workspace) cycleFocus(sign int) {
	ring := []pane{w.source, w.variables, w.grid, w.tab}
	w.choose(ring[(slices.Index(ring, w.focus)+sign+len(ring))%len(ring)])
}

func (w *workspace) backToSource() {
	w.putAwayConsole()
	w.focus, w.maximized, w.message = w.source, false, span{}
	w.source.recentre()
}

func (w *workspace) bringUpConsole() {
	if w.tab != w.console {
		w.lastTab = w.tab
		w.showTab(w.console)
	}
	if w.cramped() {
		w.focus = w.console
	}
	w.maximized = w.maximized && w.focus == w.console
}

func (w *workspace) putAwayConsole() {
	if w.lastTab != nil {
		if w.cramped() {
			w.focus = w.source
		}
		w.showTab(w.lastTab)
		w.lastTab = nil
	}
}

func (w *workspace) cramped() bool {
	return w.size.X < splitWidth || w.size.Y < splitHeight
}

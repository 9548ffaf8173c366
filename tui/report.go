package tui

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/command"
	"github.com/cldbg/cldbg/session"
)

// report shows how a job ended: in the console, and in whichever pane is made for its result.
func (m *model) report(o *outcome) {
	if errors.Is(o.err, command.ErrQuit) {
		m.quitting = true
		if code, ok := errors.AsType[command.ExitCode](o.err); ok {
			m.exitCode = code
		}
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
	first, _, several := strings.Cut(text, "\n")
	if !several || o.err != nil {
		m.message = span{first, style}
	}
	// What a key did is plain from the panes, so the end of its report can be spared.
	if cut := textWidth(first) > m.screen.width()-4; several || cut && (o.typed || o.err != nil) {
		m.bringUpConsole()
	}
}

// present gives a job's result to its pane, and reports whether that says all there is to say.
func (m *model) present(result any, o *outcome) bool {
	switch result := result.(type) {
	case *session.Stop:
		m.stop, m.message = result, m.stopNews(result, o.news.String())
		m.findings.follow(result.Findings)
		m.source.recentre()
		m.putAwayConsole()
		if o.label == openLabel {
			m.variables.unmarked = m.spot()
		}
	case *session.Field:
		m.grid.colourBy(result.Expr)
		// On a narrow screen the histogram would crowd out the map, so it waits in the console.
		if m.screen.width() >= wideScreen || result.Note != "" || strings.Contains(o.label, " -o ") {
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
	case *session.Comparison:
		m.links.showComparison(o.label, result)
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
		return span{fmt.Sprintf("Stopped: %s [%s]", f.Message, f.Kind), t.severityMark(f.Severity).style}
	case len(stop.Expired) > 0:
		return span{fmt.Sprintf("Watchpoint %d is deleted, since %s has gone out of scope.", stop.Expired[0].ID, stop.Expired[0].Name), t.warning}
	case stop.Reason == session.Stepped && stop.Output == "":
		return span{}
	}
	var news []string
	for row := range strings.Lines(text) {
		row = strings.TrimSpace(row)
		if row != "" {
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
		figures = fmt.Sprintf("min %s in %s · max %s in %s", field.Min.Text, m.view.ItemID(field.Min.Item), field.Max.Text, m.view.ItemID(field.Max.Item))
	}
	return span{figures + " · the Console has the histogram", m.theme.plain}
}

func (m *model) bringUpConsole() {
	if m.tab != m.console {
		m.lastTab = m.tab
		m.showTab(m.console)
	}
	if m.cramped() {
		m.focus = m.console
	}
	m.maximized = m.maximized && m.focus == m.console
}

func (m *model) putAwayConsole() {
	if m.lastTab != nil {
		if m.cramped() {
			m.focus = m.source
		}
		m.showTab(m.lastTab)
		m.lastTab = nil
	}
}

package tui

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/command"
	"github.com/cldbg/cldbg/session"
)

// A reporter shows how jobs end.
type reporter struct{ *workspace }

// report shows how a job ended: in the console, and in whichever pane is made for its result.
func (r reporter) report(o *outcome) {
	if errors.Is(o.err, command.ErrQuit) {
		r.quitting = true
		if code, ok := errors.AsType[command.ExitCode](o.err); ok {
			r.exitCode = code
		}
		return
	}
	failure := ""
	if o.err != nil {
		failure = r.describe(o.err)
	}
	r.console.add(o, failure)
	r.message = span{}
	shown := false
	for _, result := range o.results {
		shown = r.present(result, o) || shown
	}
	text, style := strings.TrimSpace(o.text), r.theme.plain
	switch {
	case isCancelled(o.err):
		text, style = failure, r.theme.warning
	case o.err != nil:
		text, style = failure, r.theme.fault
	case shown:
		return
	}
	first, _, several := strings.Cut(text, "\n")
	if !several || o.err != nil {
		r.message = span{first, style}
	}
	// What a key did is plain from the panes, so the end of its report can be spared.
	if cut := textWidth(first) > r.size.X-4; several || cut && (o.typed || o.err != nil) {
		r.bringUpConsole()
	}
}

// present gives a job's result to its pane, and reports whether that says all there is to say.
func (r reporter) present(result any, o *outcome) bool {
	switch result := result.(type) {
	case *session.Stop:
		r.stop, r.message = result, r.stopNews(result, o.news.String())
		r.findings.follow(result.Findings)
		r.source.recentre()
		r.putAwayConsole()
		r.showErrors(result, o.label == openLabel)
		if o.label == openLabel {
			r.variables.unmarked = r.spot()
		}
	case followUp:
		r.sayError(result())
	case warpStop:
		r.profile.showWarp(result.visit)
		r.choose(r.profile)
	case *session.Field:
		r.grid.colourBy(result.Expr)
		// On a narrow screen the histogram would crowd out the map, so it waits in the console.
		if r.size.X >= wideScreen || result.Note != "" || strings.Contains(o.label, " -o ") {
			return false
		}
		r.putAwayConsole()
		r.message = r.fieldNews(result)
	default:
		a := answerTo(result, arranger(r).answerRows())
		if a == nil {
			return false
		}
		r.links.show(o.label, a)
		r.choose(r.links)
	}
	return true
}

// showErrors brings up the map of a buffer's errors at a stop for them, and at an opening that has no other fault to show.
func (r reporter) showErrors(stop *session.Stop, opening bool) {
	for _, m := range r.view.Mismatches {
		if len(stop.Findings) > 0 && stop.Findings[0].Number == m.Finding+1 && r.focus != r.buffers || len(stop.Findings) == 0 && opening {
			r.buffers.showErrors(m)
			if opening {
				r.choose(r.buffers)
			} else if r.focus != r.tab {
				r.tab = r.buffers
			}
			return
		}
	}
}

// stopNews picks from a move's report what the panes do not already show.
func (r reporter) stopNews(stop *session.Stop, text string) span {
	t := &r.theme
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

func (r reporter) fieldNews(field *session.Field) span {
	figures := "no numbers"
	if field.Numbers > 0 {
		figures = fmt.Sprintf("min %s in %s · max %s in %s", field.Min.Text, r.view.ItemID(field.Min.Item), field.Max.Text, r.view.ItemID(field.Max.Item))
	}
	return span{figures + " · the Console has the histogram", r.theme.plain}
}

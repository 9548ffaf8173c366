package capture

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch/span"
)

// A watcher finds host memory that changes under a non-blocking write. The host may change it only once it knows
// that the write is complete, so the memory is hashed at the write, and again before the call that tells it returns.
type watcher struct {
	writes  []watched
	changed []*history.Command // reads that the host does not know to be complete
	fault   func(*history.Command)
}

type watched struct {
	command *history.Command
	hash    word
}

func hashOf(t *thread, b span.Box) word {
	sum, _ := t.invoke(t.hash, nil, b.Offset, b.Width, b.Rows, b.Slices, b.RowPitch, b.SlicePitch)
	return sum
}

// note takes each transfer that does not block. exposed is the host memory that a device may write with no read command.
func (w *watcher) note(t *thread, c *history.Command, exposed func(span.Span) bool) {
	if c.To != nil && c.To.InHost() {
		w.changed = append(w.changed, c)
	}
	if c.From == nil || !c.From.InHost() || c.Order.Gated || t == nil || exposed(c.From.Hull()) {
		return
	}
	if !slices.ContainsFunc(w.changed, func(read *history.Command) bool { return read.To.Hull().Overlaps(c.From.Hull()) }) {
		w.writes = append(w.writes, watched{c, hashOf(t, c.From.Box)})
	}
}

// settle judges the writes that the host now knows to be complete.
func (w *watcher) settle(t *thread, seen history.Clock) {
	isSeen := func(c *history.Command) bool { return seen.Has(c.Order.Stamp) }
	w.changed = slices.DeleteFunc(w.changed, isSeen)
	w.judge(t, isSeen)
}

// overwrite judges the writes whose memory a command is about to change.
func (w *watcher) overwrite(t *thread, target *history.Region) {
	if target != nil && target.InHost() {
		w.judge(t, func(c *history.Command) bool { return c.From.Hull().Overlaps(target.Hull()) })
	}
}

func (w *watcher) judge(t *thread, due func(*history.Command) bool) {
	w.writes = slices.DeleteFunc(w.writes, func(write watched) bool {
		c := write.command
		if !due(c) {
			return false
		}
		if t != nil && hashOf(t, c.From.Box) != write.hash && t.err == nil {
			w.fault(&history.Command{Kind: history.Other, Call: c.Call, Site: c.Site, Faults: []history.Fault{{
				Kind: diag.HostRace, Severity: diag.SeverityError,
				Message: fmt.Sprintf("the host changed or freed the %d bytes that a non-blocking %s takes from it, before it had waited for that command", c.From.Len(), c.Call),
			}}})
		}
		return true
	})
}

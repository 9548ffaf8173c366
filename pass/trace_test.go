package pass

import (
	"testing"

	"github.com/cldbg/cldbg/record"
)

// Work-items that affect each other may not repeat their past, so as much as fits must come from one run.
func TestOnlyALoneWorkItemBeginsWithAShortWindow(t *testing.T) {
	eachKernel(t, "testdata/long.cl", func(t *testing.T, r *Runner) {
		var from record.Position
		windows, rounds := 0, 0
		for last := false; !last; windows++ {
			window := must(r.Trace(t.Context(), 1, from))(t)
			var e record.Event
			for at := 0; at < window.Len(); {
				at = window.Decode(at, &e)
				if e.Kind == record.LoopNext {
					rounds++
				}
			}
			from, last = window.Next, window.Last
		}
		if want := map[string]int{"counts": 2, "takes_turns": 1}[r.Table.Kernel.Name]; windows != want || rounds != 50000 {
			t.Errorf("%d rounds in %d windows, want 50000 in %d", rounds, windows, want)
		}
	})
}

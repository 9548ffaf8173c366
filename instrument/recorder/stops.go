package recorder

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// Stops records a bit for each work-item: whether it comes to one of Settings.Steps, or meets one of Conditions.
type Stops struct{ Conditions []record.Stop }

// Goal implements Recorder.
func (s Stops) Goal(l *launch.Launch, _ record.Suspects) lower.Goal {
	return lower.Goal{Items: bitEach(l), Questions: questions(s.Conditions)}
}

// Attach implements Recorder.
func (s Stops) Attach(k *lower.Kernel) {
	answer(k, asBit)
	k.Runtime.Include(source("stops"), "")
	k.Runtime.List = func(s record.Settings) []uint64 {
		bitmap := make([]uint64, len(k.Table.Points)/64+1)
		for _, step := range s.Steps {
			bitmap[step.ID/64] |= 1 << (step.ID % 64)
		}
		return bitmap
	}
	ask, counted := asker(k), map[*ir.Func]bool{}
	k.On.Step.Do(func(at lower.Visit) {
		k.C.Line("cldbg_stop(c, %d);", at.ID)
		for i, stop := range s.Conditions {
			if stop.Point != at.Point {
				continue
			}
			when, e := "!c->quiet && !c->muted && !c->where", k.Questions[i]
			if !e.Type().IsNumeric() && !types.IsPointer(e.Type()) {
				k.Fail(e.Pos(), "%s is not a number", ir.Text(e))
				return
			}
			if stop.Entry {
				if !counted[at.Func] {
					k.C.Local("uint _visits = 0;")
				}
				when, counted[at.Func] = when+" && !_visits++", true
			}
			ask(when, e, func(code string) {
				if e.Type().Kind == types.Vector {
					code = fmt.Sprintf("any(%s != %s)", code, k.C.Zero(e.Type()))
				}
				k.C.Line("c->where = !!%s;", code)
			})
		}
	})
}

package recorder

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// Across records where each work-item is at Settings.Place, whose step is Point, in a word that Table.Whereabouts reads.
// The values of Parts there, which are numbers or vectors of one type, go to the bulk memory side by side.
// With Parts, the word does not say where a work-item is instead.
type Across struct {
	Point *record.Point
	Parts []ir.Expr
}

// Size returns the bytes of one work-item's values.
func (a Across) Size() (size uint64) {
	for _, part := range a.Parts {
		size += uint64(part.Type().Size())
	}
	return size
}

// Goal implements Recorder.
func (a Across) Goal(l *launch.Launch, _ record.Suspects) lower.Goal {
	var asked []record.Stop
	for _, part := range a.Parts {
		asked = append(asked, record.Stop{Point: a.Point, Cond: part})
	}
	return lower.Goal{Items: 4 * l.Items(), Questions: questions(asked), Bulk: l.Items() * a.Size()}
}

// wayThere returns a test for the points that must be followed. For values those are only the step, and the calls and loops around it.
func (a Across) wayThere(table *record.Table) func(*record.Point) bool {
	if len(a.Parts) == 0 {
		return everyPoint
	}
	onTheWay := map[*record.Point]bool{}
	for _, point := range append(table.CallsTo(a.Point.Func), a.Point) {
		onTheWay[point] = true
		for _, loop := range point.Loops {
			onTheWay[loop] = true
		}
	}
	return func(point *record.Point) bool { return onTheWay[point] }
}

// Attach implements Recorder.
func (a Across) Attach(k *lower.Kernel) {
	for _, part := range a.Parts {
		if !part.Type().IsNumeric() {
			k.Fail(part.Pos(), "%s is not a number", ir.Text(part))
			return
		}
	}
	answer(k, asWord)
	matters := a.wayThere(k.Table)
	followPlace(k, matters)
	k.Runtime.Include(source("across"), "uint visits;")
	k.Runtime.Setting("VISITS", func(s record.Settings) uint64 { return s.Visits })
	ask := asker(k)
	k.On.Step.Do(func(at lower.Visit) {
		if !matters(at.Point) {
			return
		}
		arrives := fmt.Sprintf("cldbg_arrive(c, _depth + %d, %d)", at.Depth, at.ID)
		if at.Point != a.Point || len(a.Parts) == 0 {
			k.C.Line("%s;", arrives)
			return
		}
		k.C.If(arrives, func() {
			known := k.C.Set("uint", "0")
			for i, part := range a.Parts {
				ask(fmt.Sprintf("%s == %d", known, i), k.Questions[i], func(code string) {
					k.C.Line("((__global %s *)c->bulk)[c->item * %dul + %s++] = %s;", k.C.Spell(part.Type()), len(a.Parts), known, code)
				})
			}
			k.C.Line("if (%s == %d) c->where |= CLDBG_KNOWN;", known, len(a.Parts))
		})
	})
}

package recorder

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// Across records where each work-item is at Settings.Place, whose step is Point, in a word that Table.Whereabouts reads.
// Unless Expr is nil, its value there goes to the bulk memory.
type Across struct {
	Point *record.Point
	Expr  ir.Expr
}

// Goal implements Recorder.
func (a Across) Goal(l *launch.Launch, _ record.Suspects) lower.Goal {
	goal := lower.Goal{Items: 4 * l.Items()}
	if a.Expr != nil {
		goal.Questions, goal.Bulk = []ir.Expr{asValue(a.Expr)}, l.Items()*uint64(a.Expr.Type().Size())
	}
	return goal
}

// Attach implements Recorder.
func (a Across) Attach(k *lower.Kernel) {
	if a.Expr != nil && !a.Expr.Type().IsNumeric() {
		k.Fail(a.Expr.Pos(), "%s is not a number", ir.Text(a.Expr))
		return
	}
	answer(k, asWord)
	k.Runtime.Include(source("across"), "uint depth, matched, passed, visits;")
	k.Runtime.Setting("VISITS", func(s record.Settings) uint64 { return s.Visits })
	k.Runtime.List = func(s record.Settings) (list []uint64) {
		for _, component := range s.Place {
			list = append(list, uint64(component))
		}
		return list
	}
	ask := asker(k)
	k.On.Enter.Do(func(*ir.Func) { k.C.Local("uint _depth = c->depth;") })
	k.On.Move.Do(func(m lower.Move) { k.C.Line("cldbg_enter(c, _depth + %d, %s);", m.Depth, m.Code) })
	k.On.Call.Do(func(at lower.Visit) {
		k.C.Line("cldbg_enter(c, _depth + %[1]d, %[2]d); c->depth = _depth + %[1]d + 1;", at.Depth, at.ID)
	})
	k.On.Step.Do(func(at lower.Visit) {
		arrives := fmt.Sprintf("cldbg_arrive(c, _depth + %d, %d)", at.Depth, at.ID)
		if at.Point != a.Point || a.Expr == nil {
			k.C.Line("%s;", arrives)
			return
		}
		ask(arrives, k.Questions[0], func(code string) {
			k.C.Line("((__global %s *)c->bulk)[c->item] = %s; c->where |= CLDBG_KNOWN;", k.C.Spell(a.Expr.Type()), code)
		})
	})
}

// Package breaks keeps breakpoints, markers and watchpoints, and decides where they stop a history.
// A List outlasts a run: its methods are given the run that they are about, and Carry moves it to another program.
package breaks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// BreakKind says where a breakpoint came from.
type BreakKind uint8

// The kinds of breakpoint.
const (
	LineBreak   BreakKind = iota // break and tbreak
	MarkerBreak                  // a marker comment
	Watchpoint                   // watch
)

// Breakpoint is a breakpoint, a marker or a watchpoint.
type Breakpoint struct {
	ID        int
	Kind      BreakKind
	Pos       diag.Pos // of the statement where it stops; not valid for a watchpoint
	MarkerPos diag.Pos // of a marker's comment
	Function  string
	Name      string // a marker's name, or a watchpoint's expression
	Condition string
	Enabled   bool
	Temporary bool // its next hit deletes it
	Once      bool // its next hit disables it
	Hits      int
	Ignore    int    // how many more hits to pass over
	Counted   bool   // Matches is known; it is for every breakpoint with a condition
	Matches   uint64 // how many work-items stop here
}

// Entry is a breakpoint with the steps and checked expressions that it stands for in one program.
type Entry struct {
	Breakpoint
	Site
	conditions []ir.Expr     // Condition, checked at each of the points; a watchpoint has one
	watched    ir.Expr       // of a watchpoint
	origin     *record.Point // where a watchpoint's names were looked up
	within     *ir.Func      // the helper whose variables it names, if any
}

// Watches reports whether b is an enabled watchpoint.
func (b Entry) Watches() bool { return b.Enabled && b.Kind == Watchpoint }

// Unconditional reports whether b stops every work-item that reaches it.
func (b Entry) Unconditional() bool {
	return b.Enabled && b.Kind != Watchpoint && b.Condition == ""
}

// Describe returns the breakpoint for a front end, with its matches if they were counted in this run.
func (b *Entry) Describe(r *inspect.Run) Breakpoint {
	described := b.Breakpoint
	if len(b.Points) > 0 {
		described.Pos, described.Function = b.Points[0].Pos, b.Points[0].Func.Name
		if set, ok := r.Stops[stopsKey(*b)]; ok && b.Condition != "" {
			described.Counted, described.Matches = true, set.Count()
		}
	}
	return described
}

// List holds the breakpoints, markers and watchpoints, in the order of their numbers.
type List struct {
	All  []Entry
	last int // the latest number given out
}

// Clone returns a copy that changes on its own.
func (list *List) Clone() List {
	return List{slices.Clone(list.All), list.last}
}

// Has reports whether any breakpoint passes a test.
func (list *List) Has(test func(Entry) bool) bool {
	return slices.ContainsFunc(list.All, test)
}

// AddAt sets a breakpoint at a location.
func (list *List) AddAt(ctx context.Context, l Locator, location, condition string, temporary bool) (Breakpoint, error) {
	site, err := l.Resolve(location, l.ev.Env.BindValues(condition))
	if err != nil {
		return Breakpoint{}, err
	}
	return list.Condition(ctx, l, list.Add(Entry{Breakpoint: Breakpoint{Temporary: temporary}, Site: site}).ID, condition)
}

// Condition sets or removes a breakpoint's condition, and counts the work-items where it holds.
func (list *List) Condition(ctx context.Context, l Locator, id int, text string) (Breakpoint, error) {
	b, err := list.Find(id)
	if err != nil {
		return Breakpoint{}, err
	}
	err = l.setCondition(b, l.ev.Env.BindValues(text))
	if err == nil && b.Condition != "" && b.Kind != Watchpoint {
		_, err = matching(ctx, l.run, *b)
	}
	return b.Describe(l.run), err
}

// Add numbers and enables a breakpoint.
func (list *List) Add(b Entry) *Entry {
	list.last++
	b.ID, b.Enabled = list.last, true
	list.All = append(list.All, b)
	return &list.All[len(list.All)-1]
}

// Find returns the breakpoint with a number.
func (list *List) Find(id int) (*Entry, error) {
	if i := slices.IndexFunc(list.All, func(b Entry) bool { return b.ID == id }); i >= 0 {
		return &list.All[i], nil
	}
	return nil, fmt.Errorf("no breakpoint number %d", id)
}

// Hit counts a hit of a breakpoint, if it still exists, and reports whether it stops.
func (list *List) Hit(r *inspect.Run, id int) (described Breakpoint, stops bool) {
	b, err := list.Find(id)
	if err != nil {
		return described, false
	}
	b.Hits++
	if b.Ignore > 0 {
		b.Ignore--
		return described, false
	}
	described, b.Enabled = b.Describe(r), !b.Once
	if b.Temporary {
		list.All = slices.DeleteFunc(list.All, func(b Entry) bool { return b.ID == id })
	}
	return described, true
}

func (l Locator) setCondition(b *Entry, text string) error {
	b.Condition, b.conditions = strings.TrimSpace(text), nil
	if b.Condition == "" {
		return nil
	}
	if b.Kind == Watchpoint {
		e, err := asCondition(l.ev.CheckPure(b.Condition, l.run.Names(b.origin).Scope))
		b.conditions = []ir.Expr{e}
		return err
	}
	for _, point := range b.Points {
		e, err := asCondition(l.ev.CheckForDevice(b.Condition, point))
		if err != nil {
			return err
		}
		b.conditions = append(b.conditions, e)
	}
	return nil
}

// asCondition passes on a checked expression, if it can be tested.
func asCondition(e ir.Expr, err error) (ir.Expr, error) {
	if err != nil {
		return nil, err
	}
	if t := e.Type(); t.Kind == types.Vector {
		return nil, fmt.Errorf("the condition has type %s; use any() or all() to make it a scalar", t)
	} else if !t.IsNumeric() && t.Kind != types.Pointer {
		return nil, fmt.Errorf("the condition has type %s, which is not a scalar", t)
	}
	return e, nil
}

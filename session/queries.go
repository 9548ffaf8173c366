package session

import (
	"context"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/profile"
	"github.com/cldbg/cldbg/session/internal/across"
	"github.com/cldbg/cldbg/session/internal/explain"
	"github.com/cldbg/cldbg/session/internal/inspect"
)

// Print evaluates expr in the selected frame and adds it to the value history ($, $$, $$n, $n).
// format is "" or one of GDB's letters. An assignment shows at once, and moving on replays with it.
func (s *Session) Print(ctx context.Context, expr, format string) (Printed, error) {
	return change(ctx, s, func() (Printed, error) {
		letter, err := inspect.FormatLetter(format)
		if err != nil {
			return Printed{}, err
		}
		expr = strings.TrimSpace(expr)
		if expr == "" && len(s.env.Values) > 0 {
			expr = "$"
		}
		v := s.evaluator().Here()
		d, err := s.execute(ctx, v, expr)
		if err != nil {
			return s.evaluator().PrintName(expr, err)
		}
		printed := s.evaluator().Remember(d, letter)
		printed.Output = v.Output
		return printed, nil
	})
}

// Set evaluates an assignment, as "set variable" does.
func (s *Session) Set(ctx context.Context, assignment string) error {
	_, err := change(ctx, s, func() (inspect.Datum, error) { return s.execute(ctx, s.evaluator().Here(), assignment) })
	return err
}

// Evaluate is Print in any frame with no history and no assignments, for hovering.
func (s *Session) Evaluate(ctx context.Context, level int, expr, format string) (Variable, error) {
	return look(ctx, s, func() (Variable, error) { return s.evaluator().Describe(ctx, level, expr, format) })
}

// Printf formats its arguments, a format string and expressions, as OpenCL C's printf does.
func (s *Session) Printf(ctx context.Context, args string) (string, error) {
	return look(ctx, s, func() (string, error) { return s.evaluator().Printf(ctx, args) })
}

// Examine shows memory as x/SPEC does; spec is what follows the slash. An empty expr goes on from the last.
// What spec leaves out is taken from the type that expr points to.
func (s *Session) Examine(ctx context.Context, spec, expr string) ([]MemoryRow, error) {
	return look(ctx, s, func() ([]MemoryRow, error) { return s.evaluator().Examine(ctx, spec, expr) })
}

// Whatis spells the type of an expression or function, or of a type name with one typedef removed.
func (s *Session) Whatis(text string) (string, error) {
	return s.spellType(text, (*types.Type).String)
}

// Ptype is Whatis with typedefs resolved and records written out.
func (s *Session) Ptype(text string) (string, error) {
	return s.spellType(text, (*types.Type).Expand)
}

func (s *Session) spellType(text string, spell func(*types.Type) string) (string, error) {
	return look(context.Background(), s, func() (string, error) { return s.evaluator().SpellType(text, spell) })
}

// Variables returns the parameters and locals of any frame.
func (s *Session) Variables(level int) (args, locals []Variable, err error) {
	args, err = look(context.Background(), s, func() ([]Variable, error) {
		f, err := s.cursor.Selected(level)
		if err != nil {
			return nil, err
		}
		locals = s.evaluator().Variables(f, false)
		return s.evaluator().Variables(f, true), nil
	})
	return args, locals, err
}

// LocalsOfType returns the selected frame's locals whose type, lane type or element type is the named one.
func (s *Session) LocalsOfType(name string) ([]Variable, error) {
	return look(context.Background(), s, func() ([]Variable, error) { return s.evaluator().LocalsOfType(name) })
}

// Names returns the variables, functions and types that can be named here, sorted, for completion.
func (s *Session) Names() []string {
	all, _ := look(context.Background(), s, func() ([]string, error) { return s.evaluator().Identifiers(), nil })
	return all
}

// Members returns what may follow a dot or an arrow after expr, for completion.
func (s *Session) Members(expr string) []string {
	all, _ := look(context.Background(), s, func() ([]string, error) { return s.evaluator().Members(expr) })
	return all
}

// Children returns up to count members, elements or lanes of expr, from start; for a pointer, what it points to.
func (s *Session) Children(ctx context.Context, level int, expr string, start, count int) ([]Variable, error) {
	return look(ctx, s, func() ([]Variable, error) { return s.evaluator().Children(ctx, level, expr, start, count) })
}

// SetPrintLimits changes how values are printed from now on.
func (s *Session) SetPrintLimits(limits PrintLimits) error {
	return s.update(func() error {
		s.env.Limits = limits
		return nil
	})
}

// Output returns what the current work-item has printed up to the cursor.
func (s *Session) Output(ctx context.Context) (string, error) {
	return look(ctx, s, func() (string, error) { return s.cursor.History.Output(0, s.cursor.At.Step), nil })
}

// Buffers lists the launch's buffers and images, and the kernel's local arrays.
func (s *Session) Buffers() []Buffer {
	all, _ := look(context.Background(), s, func() ([]Buffer, error) { return s.run.Buffers(), nil })
	return all
}

// Contents returns count elements of a buffer from first, as the cursor sees them or, if final, as the launch leaves them.
// Local memory has no final contents, and is always shown as the cursor sees it.
func (s *Session) Contents(ctx context.Context, name string, first, count int, final bool) (*Contents, error) {
	return ask(ctx, s, final, func(ev inspect.Evaluator) (*Contents, error) {
		return inspect.ContentsOf(ctx, ev, name, first, count, final)
	})
}

// Across gives the value of expr at the cursor's place in every work-item. Repeats come from a cache.
func (s *Session) Across(ctx context.Context, expr string) (*Field, error) {
	if expr == "" {
		return nil, inspect.ErrNoExpression
	}
	defer s.news.busy()()
	q, err := ask(ctx, s, false, func(ev inspect.Evaluator) (across.Question, error) { return s.fields.Prepare(ctx, ev, expr) })
	if err != nil || q.Known != nil {
		return q.Known, err
	}
	field, err := q.Answer(ctx)
	if err != nil {
		return nil, err
	}
	return look(ctx, s, func() (*Field, error) {
		s.fields.Keep(&q, field)
		return field, nil
	})
}

// Profile counts what the whole launch does at each line. Like Across, it waits for the device without the turn.
func (s *Session) Profile(ctx context.Context) (*profile.Profile, error) {
	defer s.news.busy()()
	profiler, err := s.profiler(ctx)
	if err != nil {
		return nil, err
	}
	return profiler.Profile(ctx)
}

// Steps gives the number of steps that each work-item takes.
func (s *Session) Steps(ctx context.Context) (*Field, error) {
	defer s.news.busy()()
	profiler, err := s.profiler(ctx)
	if err != nil {
		return nil, err
	}
	return profiler.Steps(ctx)
}

// GotoWarp moves to a visit from the Profile, in the first work-item that takes part.
func (s *Session) GotoWarp(ctx context.Context, v *profile.Visit) (*Stop, error) {
	profiler, err := s.profiler(ctx)
	if err != nil {
		return nil, err
	}
	step, err := profiler.StepOf(ctx, v)
	if err != nil {
		return nil, err
	}
	return s.Goto(ctx, v.Item, step)
}

func (s *Session) profiler(ctx context.Context) (*across.Profiler, error) {
	if _, err := s.Survey(ctx); err != nil {
		return nil, err
	}
	return ask(ctx, s, true, func(ev inspect.Evaluator) (_ *across.Profiler, err error) {
		if !s.counts.Serves(ev.Run) {
			s.counts, err = across.NewProfiler(ev.Run)
		}
		return s.counts, err
	})
}

// WorkItems merges the work-items by where they are, in order of their first members.
func (s *Session) WorkItems(ctx context.Context) ([]Cohort, error) {
	return ask(ctx, s, false, func(ev inspect.Evaluator) ([]Cohort, error) { return across.CohortsAt(ctx, ev) })
}

// Table evaluates the expressions at the cursor's place in a few work-items, without moving the cursor.
func (s *Session) Table(ctx context.Context, exprs []string, items []uint64) ([]Row, error) {
	return ask(ctx, s, false, func(ev inspect.Evaluator) ([]Row, error) { return across.Table(ctx, ev, exprs, items) })
}

// Why follows the value of expr back through the stores that made it.
func (s *Session) Why(ctx context.Context, expr string) ([]Link, error) {
	return s.WhyWith(ctx, expr, WhyOptions{})
}

// WhyWith is Why with options.
func (s *Session) WhyWith(ctx context.Context, expr string, options WhyOptions) ([]Link, error) {
	return s.chain(ctx, options.Final, 0, func(ev inspect.Evaluator) ([]Link, error) { return explain.Why(ctx, ev, expr, options) })
}

// WhyElement is Why for an element of one of the Buffers, as it is now or as the launch leaves it.
func (s *Session) WhyElement(ctx context.Context, name string, index int, final bool) ([]Link, error) {
	return s.chain(ctx, final, 0, func(ev inspect.Evaluator) ([]Link, error) { return explain.WhyElement(ctx, ev, name, index, final) })
}

// Causes returns the links that belong below one with More. The cursor stays.
func (s *Session) Causes(ctx context.Context, link Link) ([]Link, error) {
	return s.chain(ctx, false, link.Moment.Launch, func(inspect.Evaluator) ([]Link, error) {
		if link.Input == nil || !link.More {
			return explain.Causes(ctx, link)
		}
		// An input that was not followed into earlier launches is now, as its own cause.
		link.Depth, link.More, link.Fold = link.Depth+1, false, NotFolded
		return []Link{link}, nil
	})
}

// chain asks for a chain within a launch, and goes on with it into earlier ones.
func (s *Session) chain(ctx context.Context, final bool, launch uint64, within func(inspect.Evaluator) ([]Link, error)) ([]Link, error) {
	return ask(ctx, s, final, func(ev inspect.Evaluator) ([]Link, error) {
		chain, err := within(ev)
		if err != nil {
			return nil, err
		}
		return s.followInputs(ctx, launch, chain)
	})
}

// Writers lists the stores of the whole launch to an lvalue or a pixel.
func (s *Session) Writers(ctx context.Context, expr string) (*Writers, error) {
	return ask(ctx, s, false, func(ev inspect.Evaluator) (*Writers, error) { return explain.WritersOf(ctx, ev, expr) })
}

// WritersOfElement is Writers for an element of one of the Buffers.
func (s *Session) WritersOfElement(ctx context.Context, name string, index int) (*Writers, error) {
	return ask(ctx, s, false, func(ev inspect.Evaluator) (*Writers, error) { return explain.WritersOfElement(ctx, ev, name, index) })
}

// Expression gives the value of each part of the selected frame's statement.
func (s *Session) Expression(ctx context.Context) (*Expression, error) {
	return ask(ctx, s, false, func(ev inspect.Evaluator) (*Expression, error) { return explain.Dissect(ctx, ev) })
}

// History lists the stores to the lvalue expr in this work-item's history.
func (s *Session) History(ctx context.Context, expr string) (*Changes, error) {
	return ask(ctx, s, false, func(ev inspect.Evaluator) (*Changes, error) { return explain.ChangesOf(ctx, ev, expr) })
}

// Compare finds where the current work-item (first in each pair) and another part ways. The cursor stays.
func (s *Session) Compare(ctx context.Context, item uint64) (*Comparison, error) {
	return ask(ctx, s, false, func(ev inspect.Evaluator) (*Comparison, error) { return explain.Compare(ctx, ev, item) })
}

package session

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/instrument"
)

var (
	errNoExpression = errors.New("an expression is needed")

	// convenienceAssignment is GDB's "$name = value", which declares $name.
	convenienceAssignment = regexp.MustCompile(`^\s*(\$[A-Za-z_]\w*)\s*=([^=].*)$`)
)

func (s *Session) check(text string, scope *ir.Scope) (ir.Expr, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errNoExpression
	}
	return s.run.runner.Program.Expr(text, scope, func(name string) *types.Type {
		d, _ := s.extern(name)
		return d.Type
	})
}

// checkPure checks an expression that is evaluated more than once, or elsewhere, and so must not assign.
func (s *Session) checkPure(text string, scope *ir.Scope) (ir.Expr, error) {
	e, err := s.check(text, scope)
	if err == nil && assigns(e) {
		err = fmt.Errorf("%s assigns, which only print and set variable may do; to compare, write ==", strings.TrimSpace(text))
	}
	return e, err
}

// assigns reports whether e has an assignment, other than to the temporaries of a macro's statement expression.
func assigns(e ir.Expr) (found bool) {
	ir.Walk(e, func(n ir.Node) bool {
		_, assign := n.(*ir.Assign)
		_, statements := n.(*ir.StmtExpr)
		found = found || assign
		return !found && !statements
	})
	return found
}

// checkForDevice checks an expression that every work-item evaluates.
func (s *Session) checkForDevice(text string, scope *ir.Scope) (ir.Expr, error) {
	e, err := s.checkPure(text, scope)
	if err != nil {
		return nil, err
	}
	ir.Walk(e, func(n ir.Node) bool {
		if extern, ok := n.(*ir.Extern); ok {
			err = fmt.Errorf("the device does not know %s; write its value", extern.Name)
		}
		return err == nil
	})
	if ir.IsLvalue(e) && e.Type().Kind != types.Array {
		e = &ir.Load{Typed: ir.Typed{T: e.Type().Unqualified(), At: e.Pos()}, X: e}
	}
	return e, err
}

// Print evaluates expr in the selected frame and adds it to the value history ($, $$, $$n, $n).
// format is "" or one of GDB's letters. An assignment shows at once, and moving on replays with it.
func (s *Session) Print(ctx context.Context, expr, format string) (Printed, error) {
	return change(ctx, s, func() (Printed, error) {
		letter, err := formatLetter(format)
		if err != nil {
			return Printed{}, err
		}
		if strings.TrimSpace(expr) == "" && len(s.values) > 0 {
			expr = "$"
		}
		d, err := s.execute(ctx, expr)
		if err != nil {
			return Printed{}, err
		}
		return s.record(d, letter), nil
	})
}

// Set evaluates an assignment, as "set variable" does.
func (s *Session) Set(ctx context.Context, assignment string) error {
	_, err := change(ctx, s, func() (datum, error) { return s.execute(ctx, assignment) })
	return err
}

// execute evaluates an expression at the cursor, and keeps what it assigns.
func (s *Session) execute(ctx context.Context, text string) (datum, error) {
	if match := convenienceAssignment.FindStringSubmatch(text); match != nil {
		d, err := s.execute(ctx, match[2])
		if err == nil {
			s.named[match[1]] = d
		}
		return d, err
	}
	e, err := s.check(text, s.scope())
	if err != nil {
		return datum{}, err
	}
	v := s.inFrame(s.current())
	d, err := v.eval(ctx, e)
	// C makes 'a' an int, but GDB prints it as a char.
	if c, ok := e.(*ir.Const); ok && err == nil && len(c.Text) > 0 && c.Text[0] == '\'' && d.Int() == int64(int8(d.Int())) {
		d.Value = d.Convert(types.Scalar(types.Char))
	}
	if err != nil || len(v.writes) == 0 {
		return d, err
	}
	return d, s.edit(v)
}

// edit makes the assignments of an evaluation part of the launch. The device sees them at the next sync.
func (s *Session) edit(v *viewpoint) error {
	if s.at.Ended {
		return errors.New("the work-item has ended; step back before assigning")
	}
	// This work-item's later assignments were made in a future that may no longer come.
	edits := slices.DeleteFunc(slices.Clone(s.run.edits), func(e instrument.Edit) bool { return e.Item == v.item && e.Step > s.at.Step })
	if len(edits) < len(s.run.edits) {
		s.news.note("Assignments made at later steps are forgotten.")
	}
	for _, w := range v.writes {
		switch {
		case w.object.Space == types.Constant:
			return fmt.Errorf("cannot assign to %s, which is in constant memory", w.object.Name)
		case holdsPointers(w.value.Type) || w.value.Type.Kind > types.Image:
			return fmt.Errorf("cannot assign a value of type %s; only numbers and aggregates of them can be replayed", w.value.Type)
		}
		edit := instrument.Edit{
			Item: v.item, Step: s.at.Step, Point: s.at.Point(),
			Object: w.object, Offset: w.offset, Type: w.value.Type.Unqualified(), Value: w.value.Bytes,
		}
		edits = append(slices.DeleteFunc(edits, func(e instrument.Edit) bool {
			return e.Item == edit.Item && e.Step == edit.Step && e.Object == edit.Object && e.Offset == edit.Offset && len(e.Value) <= len(edit.Value)
		}), edit)
	}
	s.setRun(s.run.edited(s.base.WithEdits(edits), edits))
	s.previous, s.at = s.at, v.at
	return nil
}

func (s *Session) forgetEdits() {
	if len(s.run.edits) > 0 {
		s.setRun(s.run.edited(s.base, nil))
	}
}

// Evaluate is Print in any frame with no history and no assignments, for hovering.
func (s *Session) Evaluate(ctx context.Context, level int, expr, format string) (Variable, error) {
	return look(ctx, s, func() (Variable, error) {
		letter, err := formatLetter(format)
		if err != nil {
			return Variable{}, err
		}
		d, err := s.evaluate(ctx, level, expr)
		if err != nil {
			return Variable{}, err
		}
		return Variable{Name: expr, Expr: expr, Value: s.run.show(d, letter), Parts: s.run.parts(d.Value)}, nil
	})
}

func (s *Session) evaluate(ctx context.Context, level int, text string) (datum, error) {
	f, err := s.selected(level)
	if err != nil {
		return datum{}, err
	}
	e, err := s.checkPure(text, s.run.names(f.Point).scope)
	if err != nil {
		return datum{}, err
	}
	return s.inFrame(f).eval(ctx, e)
}

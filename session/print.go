package session

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

var (
	errNoExpression = errors.New("an expression is needed")

	// convenienceAssignment is GDB's "$name = value", which declares $name.
	convenienceAssignment = regexp.MustCompile(`^\s*(\$[A-Za-z_]\w*)\s*=([^=].*)$`)
)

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

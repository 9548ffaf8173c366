package session

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

var errNoExpression = errors.New("an expression is needed")

// Print evaluates expr in the selected frame and adds it to the value history ($, $$, $$n, $n).
// format is "" or one of GDB's letters. An assignment shows at once, and moving on replays with it.
func (s *Session) Print(ctx context.Context, expr, format string) (Printed, error) {
	return change(ctx, s, func() (Printed, error) {
		letter, err := formatLetter(format)
		if err != nil {
			return Printed{}, err
		}
		if expr = strings.TrimSpace(expr); expr == "" && len(s.values) > 0 {
			expr = "$"
		}
		v := s.inFrame(s.current())
		d, err := s.execute(ctx, v, expr)
		if err != nil {
			return s.printName(expr, err)
		}
		printed := s.record(d, letter)
		printed.Output = v.output
		return printed, nil
	})
}

// printName prints a name that has no value, as GDB does, and otherwise returns err.
func (s *Session) printName(name string, err error) (Printed, error) {
	void := Value{Type: types.Scalar(types.Void), Text: "void"}
	if f := s.function(name); f != nil {
		return Printed{Value: void, Output: fmt.Sprintf("{%s} <%s>", Prototype(f, ""), name)}, nil
	}
	if convenienceName.MatchString(name) {
		return Printed{Value: void, Output: void.Text}, nil
	}
	return Printed{}, err
}

// Set evaluates an assignment, as "set variable" does.
func (s *Session) Set(ctx context.Context, assignment string) error {
	_, err := change(ctx, s, func() (datum, error) { return s.execute(ctx, s.inFrame(s.current()), assignment) })
	return err
}

// execute evaluates an expression at the cursor, and keeps what it assigns.
func (s *Session) execute(ctx context.Context, v *viewpoint, text string) (datum, error) {
	if name, source, ok := convenienceAssignment(text); ok {
		d, err := s.execute(ctx, v, source)
		if err == nil {
			s.named[name] = d
		}
		return d, err
	}
	text, afterwards := convenienceSteps(text)
	e, err := s.check(text, s.scope())
	if err != nil {
		return datum{}, err
	}
	d, err := s.result(ctx, v, e)
	if err == nil && len(v.writes) > 0 {
		err = s.edit(v)
	}
	for _, assignment := range afterwards {
		if err == nil {
			_, err = s.execute(ctx, s.inFrame(s.current()), assignment)
		}
	}
	return d, err
}

// result is the value of a whole expression that the user typed.
func (s *Session) result(ctx context.Context, v *viewpoint, e ir.Expr) (d datum, err error) {
	if isPrintf(e) {
		v.output, err = s.formatted(ctx, v, e.(*ir.Builtin))
		return datum{Value: value.Zero(e.Type())}, err
	}
	d, err = v.eval(ctx, e)
	// C makes 'a' an int, but GDB prints it as a char.
	if c, ok := e.(*ir.Const); ok && err == nil && strings.HasPrefix(c.Text, "'") && d.Int() == int64(int8(d.Int())) {
		d.Value = d.Convert(types.Scalar(types.Char))
	}
	return d, err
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

package inspect

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/replay"
)

// Evaluator checks and evaluates what the user types, at one position. It is cheap to make, and lasts for one command.
type Evaluator struct {
	Position
	Run      *Run          // the latest, which the position may be behind
	Previous *replay.State // where the latest move began, or nil
	Env      *Environment
}

// Here returns the viewpoint of the selected frame.
func (ev Evaluator) Here() *Viewpoint { return ev.InFrame(ev.Current()) }

// ErrNoExpression is the error for an empty expression.
var ErrNoExpression = errors.New("an expression is needed")

// Printed is a value with its number in the value history, as in $1; 0 for a void result.
type Printed struct {
	Number int
	Value
	Output string // what the expression printed, or what stands for a name that has no value
}

// Viewpoint returns the view from any state of the position's work-item.
func (ev Evaluator) Viewpoint(at *replay.State) *Viewpoint {
	return &Viewpoint{Run: ev.Run, env: ev.Env, Item: ev.History.Item, At: at}
}

// InFrame returns the cursor's viewpoint for names looked up in a frame.
func (ev Evaluator) InFrame(f *replay.Frame) *Viewpoint {
	v := ev.Viewpoint(ev.At)
	v.Unborn = ev.Run.Names(f.Point).unborn
	return v
}

// Scope returns what can be named in the selected frame.
func (ev Evaluator) Scope() *ir.Scope { return ev.Run.Names(ev.Current().Point).Scope }

// Remember adds a value to the history.
func (ev Evaluator) Remember(d Datum, letter byte) Printed {
	if d.Type.Kind == types.Void {
		return Printed{Value: ev.Run.Show(d, letter)}
	}
	ev.Env.Values = append(ev.Env.Values, d)
	return Printed{Number: len(ev.Env.Values), Value: ev.Run.Show(d, letter)}
}

// PrintName prints a name that has no value, as GDB does, and otherwise returns err.
func (ev Evaluator) PrintName(name string, err error) (Printed, error) {
	void := Value{Type: types.Scalar(types.Void), Text: "void"}
	if f := ev.function(name); f != nil {
		return Printed{Value: void, Output: fmt.Sprintf("{%s} <%s>", Prototype(f, ""), name)}, nil
	}
	if convenienceName.MatchString(name) {
		return Printed{Value: void, Output: void.Text}, nil
	}
	return Printed{}, err
}

// Evaluate returns the value of an expression that does not assign, in the frame at a level.
func (ev Evaluator) Evaluate(ctx context.Context, level int, text string) (Datum, error) {
	f, e, err := ev.checkInFrame(level, text)
	if err != nil {
		return Datum{}, err
	}
	return ev.InFrame(f).Eval(ctx, e)
}

func (ev Evaluator) checkInFrame(level int, text string) (*replay.Frame, ir.Expr, error) {
	f, err := ev.Selected(level)
	if err != nil {
		return nil, nil, err
	}
	e, err := ev.CheckPure(text, ev.Run.Names(f.Point).Scope)
	return f, e, err
}

// Describe evaluates an expression that does not assign, in any frame.
func (ev Evaluator) Describe(ctx context.Context, level int, expr, format string) (Variable, error) {
	letter, err := FormatLetter(format)
	if err != nil {
		return Variable{}, err
	}
	d, err := ev.Evaluate(ctx, level, expr)
	if err != nil {
		return Variable{}, err
	}
	return Variable{Name: expr, Expr: expr, Value: ev.Run.Show(d, letter), Parts: ev.Run.parts(d.Value)}, nil
}

// Printf formats a format string and expressions.
func (ev Evaluator) Printf(ctx context.Context, args string) (string, error) {
	e, err := ev.CheckPure("printf("+args+")", ev.Scope())
	if err != nil {
		return "", err
	}
	if !isPrintf(e) {
		return "", errors.New("printf takes a format string and expressions")
	}
	return ev.Here().formatted(ctx, e.(*ir.Builtin))
}

// SpellType spells the type of an expression, a function or a type name.
func (ev Evaluator) SpellType(text string, spell func(*types.Type) string) (string, error) {
	if t, err := ev.Run.Runner.Program.TypeName(text, ev.Scope()); err == nil {
		return spell(t.Resolved()), nil
	}
	e, err := ev.Check(text, ev.Scope())
	if err == nil {
		return spell(e.Type()), nil
	}
	if f := ev.function(strings.TrimSpace(text)); f != nil {
		return Prototype(f, ""), nil
	}
	return "", err
}

// function returns the first of the program's functions that has a name, or nil.
func (ev Evaluator) function(name string) *ir.Func {
	for _, f := range ev.Run.Runner.Program.Unit.Funcs {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Prototype declares name as a function of f's type. With no name, it spells the type.
func Prototype(f *ir.Func, name string) string {
	params := []string{"void"}
	for i, param := range f.Params {
		params = append(params[:i], param.Type.String())
	}
	return f.Result.Declare(name + "(" + strings.Join(params, ", ") + ")")
}

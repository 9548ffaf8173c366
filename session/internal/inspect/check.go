package inspect

// Type-checking what the user types, for each of the ways in which it is evaluated.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
)

// Check parses and types an expression.
func (ev Evaluator) Check(text string, scope *ir.Scope) (ir.Expr, error) {
	return ev.check(text, scope, onStack(ev))
}

func (ev Evaluator) check(text string, scope *ir.Scope, resolve resolver) (ir.Expr, error) {
	if strings.TrimSpace(text) == "" {
		return nil, ErrNoExpression
	}
	text, scope, err := qualify(ev, text, scope, resolve)
	if err != nil {
		return nil, err
	}
	e, err := ev.checkIn(text, scope)
	// Only a step's own scope tells which macros are defined there, so that one comes first.
	if err != nil {
		return ev.checkIn(text, withBuffers(ev.Run.Runner.Table, scope))
	}
	return e, nil
}

func (ev Evaluator) checkIn(text string, scope *ir.Scope) (ir.Expr, error) {
	var missing error
	e, err := ev.Run.Runner.Program.LiveExpr(text, scope, func(name string) *types.Type {
		d, ok := ev.Env.extern(name)
		if !ok && strings.HasPrefix(name, "$") && !convenienceName.MatchString(name) {
			missing = fmt.Errorf("the value history has no %s; it holds %s", name, diag.Count(len(ev.Env.Values), "value"))
		}
		return d.Type
	}, ev.count)
	return e, cmp.Or(missing, err)
}

// count gives the n of a[0]@n its value at the cursor. It is part of the type, so it is needed before anything is evaluated.
func (ev Evaluator) count(e ir.Expr) (int64, error) {
	if n, err := eval.Int(e); err == nil {
		return n, nil
	}
	if Assigns(e) {
		return 0, errors.New("it assigns")
	}
	v := ev.Here().Offline()
	v.Bound = map[string]Datum{}
	ir.Walk(e, func(n ir.Node) bool {
		if extern, ok := n.(*ir.Extern); ok {
			v.Bound[extern.Name], _ = ev.Env.extern(extern.Name)
		}
		return true
	})
	d, err := v.Eval(context.Background(), e)
	if err != nil {
		return 0, err
	}
	if d.State() != value.Known {
		return 0, fmt.Errorf("it is %s", d.State())
	}
	return d.Int(), nil
}

// CheckPure checks an expression that is evaluated more than once, or elsewhere, and so must not assign.
func (ev Evaluator) CheckPure(text string, scope *ir.Scope) (ir.Expr, error) {
	return ev.checkPure(text, scope, onStack(ev))
}

func (ev Evaluator) checkPure(text string, scope *ir.Scope, resolve resolver) (ir.Expr, error) {
	e, err := ev.check(text, scope, resolve)
	if err == nil && Assigns(e) {
		err = fmt.Errorf("%s assigns, which only print and set variable may do; to compare, write ==", strings.TrimSpace(text))
	}
	return e, err
}

// Assigns reports whether e has an assignment, other than to the temporaries of a macro's statement expression.
func Assigns(e ir.Expr) (found bool) {
	ir.Walk(e, func(n ir.Node) bool {
		_, assign := n.(*ir.Assign)
		_, statements := n.(*ir.StmtExpr)
		found = found || assign
		return !found && !statements
	})
	return found
}

// CheckForDevice checks an expression that every work-item evaluates.
func (ev Evaluator) CheckForDevice(text string, point *record.Point) (ir.Expr, error) {
	e, err := ev.checkPure(text, point.Scope, above(ev, point))
	if err != nil {
		return nil, cmp.Or(ev.tooEarly(text, point), err)
	}
	ir.Walk(e, func(n ir.Node) bool {
		if extern, ok := n.(*ir.Extern); ok {
			err = fmt.Errorf("the device does not know %s; write its value", extern.Name)
		}
		if ref, ok := n.(*ir.VarRef); ok && ev.Run.Runner.Table.IsCallers(ref.Var, point.Func) && ref.Type().Kind >= types.Image {
			err = fmt.Errorf("the device cannot reach the %s %s from %s; use a parameter that holds it", ref.Type().Unqualified(), ref.Var.Name, point.Func.Name)
		}
		return err == nil
	})
	if ir.IsLvalue(e) && e.Type().Kind != types.Array {
		e = &ir.Load{Typed: ir.Typed{T: e.Type().Unqualified(), At: e.Pos()}, X: e}
	}
	return e, err
}

// tooEarly returns an error if text names a variable that is declared further down than a step.
func (ev Evaluator) tooEarly(text string, point *record.Point) (err error) {
	visible := ev.Run.Names(point)
	if e, invalid := ev.Check(text, visible.Scope); invalid == nil {
		ir.Walk(e, func(n ir.Node) bool {
			if ref, ok := n.(*ir.VarRef); ok && slices.Contains(visible.unborn, ref.Var) {
				err = fmt.Errorf("%s has no value before line %d runs; it is declared on line %d", ref.Var.Name, point.Pos.Line, ref.Var.Pos.Line)
			}
			return err == nil
		})
	}
	return err
}

package inspect

// Type-checking what the user types, for each of the ways in which it is evaluated.

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// Check parses and types an expression.
func (ev Evaluator) Check(text string, scope *ir.Scope) (ir.Expr, error) {
	if strings.TrimSpace(text) == "" {
		return nil, ErrNoExpression
	}
	text, scope, err := ev.qualify(text, scope)
	if err != nil {
		return nil, err
	}
	var missing error
	e, err := ev.Run.Runner.Program.Expr(text, scope, func(name string) *types.Type {
		d, ok := ev.Env.extern(name)
		if !ok && strings.HasPrefix(name, "$") && !convenienceName.MatchString(name) {
			missing = fmt.Errorf("the value history has no %s; it holds %s", name, diag.Count(len(ev.Env.Values), "value"))
		}
		return d.Type
	})
	return e, cmp.Or(missing, err)
}

var qualifiedOrQuoted = regexp.MustCompile(`(?:'(\w+)'|(\w+))::(\w+)|` + quoted)

// qualify gives each FUNCTION::VARIABLE in text a plain name, in a wider scope.
func (ev Evaluator) qualify(text string, scope *ir.Scope) (_ string, _ *ir.Scope, err error) {
	text = qualifiedOrQuoted.ReplaceAllStringFunc(text, func(found string) string {
		match := qualifiedOrQuoted.FindStringSubmatch(found)
		function, name := match[1]+match[2], match[3]
		if name == "" {
			return found
		}
		v, missing := ev.variableOf(function, name)
		scope, err = &ir.Scope{Outer: scope, Name: function + "__" + name, Var: v}, cmp.Or(err, missing)
		return scope.Name
	})
	return text, scope, err
}

func (ev Evaluator) variableOf(function, name string) (*ir.Var, error) {
	frames := ev.Frames()
	i := slices.IndexFunc(frames, func(f replay.Frame) bool { return f.Func.Name == function })
	if i < 0 || !slices.Contains(ev.Run.Runner.Table.Funcs, frames[i].Func) {
		return nil, fmt.Errorf("no frame is currently executing in block %s", function)
	}
	for entry := frames[i].Point.Scope; entry != nil; entry = entry.Outer {
		if entry.Name == name && entry.Var != nil {
			return entry.Var, nil
		}
	}
	return nil, fmt.Errorf("no symbol %q in specified context", name)
}

// CheckPure checks an expression that is evaluated more than once, or elsewhere, and so must not assign.
func (ev Evaluator) CheckPure(text string, scope *ir.Scope) (ir.Expr, error) {
	e, err := ev.Check(text, scope)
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
	e, err := ev.CheckPure(text, point.Scope)
	if err != nil {
		return nil, cmp.Or(ev.tooEarly(text, point), err)
	}
	ir.Walk(e, func(n ir.Node) bool {
		if extern, ok := n.(*ir.Extern); ok {
			err = fmt.Errorf("the device does not know %s; write its value", extern.Name)
		}
		if ref, ok := n.(*ir.VarRef); ok && ref.Var.Func != nil && ref.Var.Func != point.Func && strings.Contains(text, "::") {
			err = fmt.Errorf("the device sees only one frame, and %s is in another", ref.Var.Name)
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

package session

// Type-checking what the user types, for each of the ways in which it is evaluated.

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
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

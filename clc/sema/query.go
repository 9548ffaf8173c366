package sema

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/clc/types"
)

// Query is something that a user typed about a checked program.
type Query struct {
	Dialect Dialect
	Tokens  []token.Token                 // ending with EOF
	Scopes  []*ir.Scope                   // searched in turn
	Externs func(name string) *types.Type // for names that no scope has; may be nil
	Live    func(ir.Expr) (int64, error)  // the value of a count after @ that is no constant; may be nil
}

func (q Query) checker() *checker {
	c := newChecker(q.Dialect, q.Tokens)
	c.outside, c.externs, c.live = q.Scopes, q.Externs, q.Live
	return c
}

// Expr checks an expression. If it is an lvalue, it is not loaded.
func (q Query) Expr() (ir.Expr, error) {
	c := q.checker()
	e, err := c.syntax().Expr()
	if err != nil {
		return nil, err
	}
	// A macro may hold a statement expression, whose variables need a function.
	c.body = newBody(&ir.Func{Result: types.Scalar(types.Void)})
	return finish(func() ir.Expr {
		x := c.exprs.expr(e)
		c.body.resolveGotos()
		return x
	})
}

// TypeName checks the name of a type.
func (q Query) TypeName() (*types.Type, error) {
	c := q.checker()
	name, err := c.syntax().TypeName()
	if err != nil {
		return nil, err
	}
	return finish(func() *types.Type { return c.types.typeName(name) })
}

// Initializer checks the initial value of an object of type t.
func (q Query) Initializer(t *types.Type) (ir.Expr, error) {
	c := q.checker()
	e, err := c.syntax().Initializer()
	if err != nil {
		return nil, err
	}
	return finish(func() ir.Expr { return c.inits.initializer(e, t) })
}

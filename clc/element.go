package clc

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/sema"
	"github.com/cldbg/cldbg/clc/types"
)

// Element checks text as the initial value of each element, of type t, of an
// array. In it the name i is the element's index, an int ir.Extern.
func (p *Program) Element(text string, t *types.Type) (ir.Expr, error) {
	return ask(p, text, nil, func(q sema.Query) (ir.Expr, error) {
		q.Externs = func(name string) *types.Type {
			if name == "i" {
				return types.Scalar(types.Int)
			}
			return nil
		}
		return q.Initializer(t)
	})
}

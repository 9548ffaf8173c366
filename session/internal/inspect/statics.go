package inspect

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/record"
)

// tableEnv knows where things are but not what they hold, which is enough for the initialiser of a static variable.
type tableEnv struct {
	eval.Constants
	table *record.Table
}

func (t tableEnv) Variable(v *ir.Var) (value.Pointer, error) {
	if o := t.table.Variable(v); o != nil {
		return value.Pointer{Object: o.ID}, nil
	}
	return value.Pointer{}, fmt.Errorf("%w: the kernel does not use %s", eval.ErrNotConstant, v.Name)
}

func (t tableEnv) Literal(e *ir.String) (value.Pointer, bool) {
	i := slices.IndexFunc(t.table.Objects, func(o *record.Object) bool {
		text, ok := o.Init.(*ir.String)
		return ok && o.Var == nil && text == e
	})
	return value.Pointer{Object: i}, i >= 0
}

// initialBytes returns what a static object holds at first, or nil.
func initialBytes(table *record.Table, o *record.Object) []byte {
	v, err := eval.Initial(o.Type, o.Init, tableEnv{table: table})
	if err != nil || v.State() != value.Known {
		// Without addresses, other constants are computed from their initialisers.
		v, err = eval.Initial(o.Type, o.Init, nil)
	}
	if err != nil || v.State() != value.Known {
		return nil
	}
	return v.Bytes
}

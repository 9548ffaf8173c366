package symbolic

import (
	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
)

// constantsOf returns the bytes of the variables that never change: structs that the kernel is given, and small tables of integers.
func constantsOf(l Launch) map[analysis.Target][]byte {
	const maxTable = 1 << 10
	isDevices := func(e ir.Expr) bool {
		c, _ := e.(*ir.Const)
		return c != nil && c.Builtin || types.IsFloat(e.Type()) || types.IsPointer(e.Type())
	}
	all := map[analysis.Target][]byte{}
	for _, t := range l.Facts.Targets {
		v, _ := t.(*ir.Var)
		switch {
		case v == nil || l.Facts.InRegister(v) || l.Facts.Has(l.Facts.Written(), v):
		case l.Shape.Bytes[v] != nil:
			all[v] = l.Shape.Bytes[v]
		case v.Static && v.Type.Space == types.Constant && v.Init != nil && v.Type.Size() <= maxTable && !ir.Has(v.Init, isDevices):
			if table, err := eval.Initial(v.Type, v.Init, eval.Constants{}); err == nil && table.State() == values.Known && !v.Type.Contains(isRecord) {
				all[v] = table.Bytes
			}
		}
	}
	return all
}

// isRecord reports whether a type may have padding, whose bytes no initialiser decides.
func isRecord(t *types.Type) bool { return t.Record != nil || t.Lanes() == 3 }

// decode returns an integer or a vector of them from its bytes.
func decode(t *types.Type, bytes []byte) value {
	return byComponent(t, func(i int) value {
		size := t.Lane().Size()
		if !isInteger(t.Lane()) || len(bytes) < (i+1)*size {
			return value{}
		}
		return number(constant(values.New(t.Lane(), bytes[i*size:][:size]).Int()))
	})
}

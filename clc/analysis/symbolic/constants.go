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
	dependsOnDevice := func(e ir.Expr) bool {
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
		case v.Static && v.Type.Space == types.Constant && v.Init != nil && v.Type.Size() <= maxTable && !ir.Has(v.Init, dependsOnDevice):
			if table, err := eval.Initial(v.Type, v.Init, eval.Constants{}); err == nil && table.State() == values.Known && !v.Type.Contains(mayBePadded) {
				all[v] = table.Bytes
			}
		}
	}
	return all
}

// mayBePadded reports whether a type may have padding, whose bytes no initialiser decides.
func mayBePadded(t *types.Type) bool { return t.Record != nil || t.Lanes() == 3 }

// constantAt returns what a load from some bytes that never change gives, if it is of integers and cannot be refused.
func (c calculator) constantAt(bytes []byte, storage analysis.Set, p place, t *types.Type) value {
	if lane := t.Lane(); bytes == nil || !isInteger(lane) || lane.Size() == 8 || lane.Kind == types.Bool {
		return value{}
	}
	isPlain := p.known && !p.partial && (!p.picks || t.Lanes() == 1) && !storage.Recast() && !storage.Confined()
	if !isPlain || !(interval{0, int64(len(bytes)) - p.size}).holds(c.here.bound(p.linear)) {
		return value{}
	}
	return byComponent(t, func(i int) value {
		return c.byLane(p.value, p.value, func(offset, _ uint64) uint64 {
			return uint64(decode(t, bytes[int64(offset)+p.used.lo:]).component(t, i).base)
		})
	})
}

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

package check

import (
	"fmt"
	"sync"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/lower"
)

var shift = Check{
	Name: "shift", Kinds: []diag.Kind{diag.Shift},
	Doc:    "A shift whose count is negative or at least the width of its type, other than in a rotation.",
	Attach: attachShift,
}

func attachShift(k *lower.Kernel) {
	rotations := sync.OnceValue(k.Ranges.Rotations)
	mayExceed := func(e ir.Expr) bool {
		t, count := shiftOf(e)
		return count != nil && !k.Ranges.Within(count, 0, int64(widthOf(t)-1)) && !rotations()[e]
	}
	if !watches(k, diag.Shift, mayExceed) {
		return
	}
	k.On.Operate.Do(func(o *lower.Operation) {
		if k.C.Static || !mayExceed(o.Node) {
			return
		}
		h, width := hazardOf(k, diag.Shift, o, 1), widthOf(o.Via)
		u := unsignedOf(h.tested)
		h.bad = fmt.Sprintf("%s >= %s", k.C.Reinterpret(o.Operands[1].Code, u), k.C.Cast(fmt.Sprint(width), u.Lane()))
		h.depends, h.operands = o.Exprs[1:], o.Operands[1:]
		h.describe = func(v []values.Value) string {
			return fmt.Sprintf("%s shifts %d bits by %s, which OpenCL takes as %d", ir.Text(o.Node), width, number(v[0]), v[0].Int()&int64(width-1))
		}
		o.Unset = lower.Join(o.Unset, h.test(k))
	})
}

// shiftOf returns the type that e shifts and its count, or nil.
func shiftOf(e ir.Expr) (t *types.Type, count ir.Expr) {
	switch e := e.(type) {
	case *ir.Binary:
		if e.Op == "<<" || e.Op == ">>" {
			return e.Type(), e.Y
		}
	case *ir.Assign:
		if e.Op == "<<" || e.Op == ">>" {
			return e.Via, e.Y
		}
	}
	return nil, nil
}

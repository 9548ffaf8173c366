package sema

import (
	"errors"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

// integer returns the value of an integer constant expression.
func (c *checker) integer(e syntax.Expr, what string) int64 {
	return c.fold(needInteger(c.exprs.value(e), what), what)
}

func needInteger(x ir.Expr, what string) ir.Expr {
	if !x.Type().Kind.IsInteger() {
		failf(x.Pos(), "%s must be an integer, not %s", what, x.Type())
	}
	return x
}

func (c *checker) fold(x ir.Expr, what string) int64 {
	v, err := eval.Eval(x, &c.constants)
	if errors.Is(err, eval.ErrNotConstant) || err == nil && v.State() != value.Known {
		failf(x.Pos(), "%s must be a constant", what)
	} else if err != nil {
		failf(x.Pos(), "%s must be a constant: %v", what, err)
	}
	return v.Int()
}

func (c *checker) isConstant(x ir.Expr) bool {
	v, err := eval.Eval(x, &c.constants)
	return err == nil && v.State() == value.Known
}

// Limits on the const variables that constant expressions read.
const (
	maxConstantBytes = 16 << 20
	maxConstantChain = 512
)

// constants computes each const variable once, however often it is read.
type constants struct {
	eval.Constants
	objects      map[*ir.Var]int // from 1
	values       []value.Value
	bytes, depth int
}

func (k *constants) Variable(v *ir.Var) (value.Pointer, error) {
	if object, known := k.objects[v]; known {
		return value.Pointer{Object: object}, nil
	}
	if v.Init == nil || v.Type.Volatile || !v.Type.Const && v.Type.Space != types.Constant {
		return value.Pointer{}, eval.ErrNotConstant
	}
	k.bytes += v.Type.Size()
	if k.bytes > maxConstantBytes || k.depth == maxConstantChain {
		return value.Pointer{}, errors.New("it reads more constants than cldbg can fold")
	}
	k.values = append(k.values, value.Missing(v.Type, value.Unset)) // for an initialiser that names v
	object := len(k.values)
	k.objects[v] = object
	k.depth++
	initial, err := eval.Initial(v.Type, v.Init, k)
	k.depth--
	if err != nil {
		return value.Pointer{}, err
	}
	k.values[object-1] = initial
	return value.Pointer{Object: object}, nil
}

func (k *constants) Read(p value.Pointer, t *types.Type) (value.Value, error) {
	if p.Object < 1 || p.Object > len(k.values) || p.Offset < 0 || p.Offset+int64(t.Size()) > int64(len(k.values[p.Object-1].Bytes)) {
		return value.Value{}, eval.ErrNotConstant
	}
	return k.values[p.Object-1].Slice(int(p.Offset), t), nil
}

// needConstant refuses an initialiser that only a running work-item could compute.
func needConstant(init ir.Expr) {
	ir.Walk(init, func(n ir.Node) bool {
		constant := true
		switch x := n.(type) {
		case *ir.Call, *ir.Assign, *ir.StmtExpr:
			constant = false
		case *ir.VarRef:
			t := x.Var.Type
			constant = x.Var.Static || t.Const && !t.Volatile && x.Var.Init != nil
		case *ir.Load:
			_, literal := x.X.(*ir.Compound)
			constant = literal || x.X.Type().Const || x.X.Type().Space == types.Constant
		case *ir.Builtin:
			constant = x.Op == builtin.Reinterpret
		}
		if !constant {
			failf(n.(ir.Expr).Pos(), "a variable that outlives a work-item needs a constant initialiser")
		}
		return true
	})
}

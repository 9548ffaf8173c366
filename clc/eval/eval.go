// Package eval computes the value of a checked expression: for the debugger
// against a work-item's memory, and for the checker as a constant.
package eval

import (
	"errors"
	"fmt"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

// Eval returns the value of e. An lvalue is read, a whole array too. With a nil
// env only constants can be evaluated, among them const variables that have a
// constant initialiser; anything else gives ErrNotConstant.
func Eval(e ir.Expr, env Env) (value.Value, error) {
	m := newMachine(env)
	v, err := m.eval(e)
	if err != nil {
		return value.Value{}, err
	}
	m.forgetTemporaries(&v)
	return v, nil
}

// Address returns where the lvalue e starts: for a swizzle, its first lane.
func Address(e ir.Expr, env Env) (value.Pointer, error) {
	m := newMachine(env)
	p, err := m.place(e)
	switch {
	case err != nil:
		return value.Pointer{}, err
	case p.state != value.Known:
		return value.Pointer{}, fmt.Errorf("the address of %s is %s", ir.Text(e), p.state)
	case m.temporary(p.at) != nil:
		return value.Pointer{}, fmt.Errorf("%s is not in memory", ir.Text(e))
	case p.lanes != nil:
		return p.lane(0), nil
	}
	return p.at, nil
}

// Int returns the value of a constant expression of a scalar type, as a long.
func Int(e ir.Expr) (int64, error) {
	v, err := Eval(e, nil)
	if err != nil {
		return 0, err
	}
	if !v.Type.IsNumeric() || v.Type.Kind == types.Vector || v.State() != value.Known {
		return 0, ErrNotConstant
	}
	return v.Int(), nil
}

// convert gives a null pointer from memory the device's own bits as an integer.
// One in a constant expression stays 0, since offsetof is written so.
func convert(e *ir.Convert, v value.Value) value.Value {
	toInteger := v.Type.Kind == types.Pointer && e.T.Kind.IsInteger() && e.T.Kind != types.Bool
	if toInteger && ir.Contains[*ir.Load](e.X) {
		v = v.Address()
	}
	return v.Convert(e.T)
}

// machine is the state of one evaluation.
type machine struct {
	env         Env
	temporaries []*value.Value            // numbered downwards from value.MaxObject
	locals      map[*ir.Var]value.Pointer // variables that live among the temporaries
}

func newMachine(env Env) *machine {
	if env == nil {
		env = Constants{}
	}
	return &machine{env: env}
}

func (m *machine) eval(e ir.Expr) (value.Value, error) {
	switch e := e.(type) {
	case *ir.Const:
		return value.FromBits(e.T, e.Bits), nil
	case *ir.String:
		v := value.Zero(e.T)
		copy(v.Bytes, e.Value)
		return v, nil
	case *ir.Compound:
		return m.eval(e.Init)
	case *ir.Load:
		v, err := m.eval(e.X)
		v.Type = e.T
		return v, err
	case *ir.Extern:
		v, err := m.env.Extern(e.Name)
		if err != nil {
			return value.Value{}, err
		}
		return v.Convert(e.T), nil
	case *ir.Addr:
		return m.address(e)
	case *ir.Convert:
		return m.apply(func(v []value.Value) (value.Value, error) { return convert(e, v[0]), nil }, e.X)
	case *ir.Unary:
		return m.apply(func(v []value.Value) (value.Value, error) { return value.Unary(e.Op, e.T, v[0]), nil }, e.X)
	case *ir.Binary:
		return m.binary(e)
	case *ir.Assign:
		return m.assign(e)
	case *ir.Cond:
		return m.conditional(e)
	case *ir.Call:
		return m.apply(func(args []value.Value) (value.Value, error) { return m.call(e.Func, args) }, e.Args...)
	case *ir.Builtin:
		return m.apply(func(args []value.Value) (value.Value, error) { return m.builtin(e.Func, args) }, e.Args...)
	case *ir.VectorLit:
		return m.apply(func(parts []value.Value) (value.Value, error) { return concatenate(e.T, parts), nil }, e.Parts...)
	case *ir.InitList:
		return m.initialise(e)
	case *ir.StmtExpr:
		return m.statements(e)
	case *ir.Assert:
		return value.Value{}, errors.New("assert has no value; print its condition")
	}
	p, err := m.place(e)
	if err != nil {
		return value.Value{}, err
	}
	return m.load(p, e.Type())
}

// apply evaluates the operands in order, and gives their values to f.
func (m *machine) apply(f func([]value.Value) (value.Value, error), operands ...ir.Expr) (value.Value, error) {
	values := make([]value.Value, len(operands))
	for i, operand := range operands {
		var err error
		if values[i], err = m.eval(operand); err != nil {
			return value.Value{}, err
		}
	}
	return f(values)
}

func (m *machine) binary(e *ir.Binary) (value.Value, error) {
	x, err := m.eval(e.X)
	if err != nil {
		return value.Value{}, err
	}
	logical := (e.Op == "&&" || e.Op == "||") && e.T.Kind != types.Vector
	if logical && (x.State() != value.Known || x.IsTrue() == (e.Op == "||")) {
		return truth(e.T, x), nil
	}
	switch y, err := m.eval(e.Y); {
	case err != nil, e.Op == ",":
		return y, err
	case logical:
		return truth(e.T, y), nil
	default:
		return value.Binary(e.Op, e.T, x, y)
	}
}

func truth(t *types.Type, v value.Value) value.Value {
	return v.Convert(types.Scalar(types.Bool)).Convert(t)
}

func (m *machine) conditional(e *ir.Cond) (value.Value, error) {
	switch cond, err := m.eval(e.Cond); {
	case err != nil:
		return value.Value{}, err
	case cond.Type.Kind == types.Vector:
		return m.apply(func(arms []value.Value) (value.Value, error) { return value.Select(cond, arms[0], arms[1]), nil }, e.Then, e.Else)
	case cond.State() != value.Known:
		return value.Missing(e.T, cond.State()), nil
	case cond.IsTrue():
		return m.eval(e.Then)
	}
	return m.eval(e.Else)
}

func (m *machine) assign(e *ir.Assign) (value.Value, error) {
	target, err := m.place(e.X)
	if err != nil {
		return value.Value{}, err
	}
	stored, err := m.eval(e.Y)
	if err != nil {
		return value.Value{}, err
	}
	var old value.Value
	if e.Op != "" {
		if old, err = m.load(target, e.T); err != nil {
			return value.Value{}, err
		}
		if stored, err = value.Binary(e.Op, e.Via, old.Convert(e.Via), stored); err != nil {
			return value.Value{}, err
		}
	}
	stored = stored.Convert(e.T)
	if err := m.store(target, stored); err != nil {
		return value.Value{}, err
	}
	if e.Postfix {
		return old, nil
	}
	return stored, nil
}

// call runs one of the program's functions, unless an argument is missing: the result would look real.
func (m *machine) call(f *ir.Func, args []value.Value) (value.Value, error) {
	for i := range args {
		m.forgetTemporaries(&args[i])
		if arg := args[i]; !arg.Type.IsAggregate() && arg.State() != value.Known {
			return value.Value{}, fmt.Errorf("cannot call %s: argument %d is %s", f.Name, i+1, arg)
		}
	}
	return m.env.Call(f, args)
}

func concatenate(t *types.Type, parts []value.Value) value.Value {
	v, offset := value.Zero(t), 0
	for _, part := range parts {
		for i := range part.Type.Lanes() {
			v.Put(offset, part.Lane(i))
			offset += t.Lane().Size()
		}
	}
	return v
}

func (m *machine) initialise(list *ir.InitList) (value.Value, error) {
	if err := checkSize(list.T); err != nil {
		return value.Value{}, err
	}
	v := value.Zero(list.T)
	for _, elem := range list.Elems {
		t, offset := value.Part(list.T, elem.Index)
		part, err := m.initial(t, elem.Value)
		if err != nil {
			return value.Value{}, err
		}
		v.Put(offset, part)
	}
	return v, nil
}

// initial evaluates the initialiser of an object of type t. A string may differ from its array in length.
func (m *machine) initial(t *types.Type, init ir.Expr) (value.Value, error) {
	if text, ok := init.(*ir.String); ok {
		if err := checkSize(t); err != nil {
			return value.Value{}, err
		}
		init = &ir.String{Typed: ir.Typed{T: t}, Value: text.Value}
	}
	return m.eval(init)
}

// Initial returns the value that the initialiser init gives an object of type t.
func Initial(t *types.Type, init ir.Expr, env Env) (value.Value, error) {
	if text, ok := init.(*ir.String); ok {
		return newMachine(env).initial(t, text)
	}
	return Eval(init, env)
}

// statements evaluates a statement expression, as macros have them, if it has no loops or jumps.
func (m *machine) statements(e *ir.StmtExpr) (value.Value, error) {
	if err := m.run(e.Body); err != nil || e.Result == nil {
		return value.Zero(types.Scalar(types.Void)), err
	}
	return m.eval(e.Result)
}

func (m *machine) run(s ir.Stmt) error {
	switch s := s.(type) {
	case nil:
	case *ir.Block:
		for _, inner := range s.List {
			if err := m.run(inner); err != nil {
				return err
			}
		}
	case *ir.Decl:
		for _, v := range s.Vars {
			if _, err := m.declare(v); err != nil {
				return err
			}
		}
	case *ir.ExprStmt:
		_, err := m.eval(s.X)
		return err
	case *ir.If:
		switch cond, err := m.eval(s.Cond); {
		case err != nil:
			return err
		case cond.State() != value.Known:
			return fmt.Errorf("the condition %s is %s", ir.Text(s.Cond), cond)
		case cond.IsTrue():
			return m.run(s.Then)
		}
		return m.run(s.Else)
	default:
		return errors.New("an expression with a loop or a jump in it cannot be evaluated")
	}
	return nil
}

package guards

import (
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

// frame runs the statements of one call.
type frame struct {
	*workItem
	result value.Value
}

// run returns the *ir.Return or *ir.Jump by which control leaves s, or nil if it goes on after s.
func (f *frame) run(s ir.Stmt) (exit ir.Stmt, err error) {
	switch s := s.(type) {
	case nil, *ir.Pragma:
	case *ir.Block:
		return f.block(s.List, 0)
	case *ir.Decl:
		err = f.declare(s.Vars)
	case *ir.ExprStmt:
		err = f.perform(s.X)
	case *ir.If:
		return f.branch(s)
	case *ir.Loop:
		return f.loop(s)
	case *ir.Switch:
		return f.choose(s)
	case *ir.Case:
		return f.run(s.Body)
	case *ir.Label:
		return f.run(s.Body)
	case *ir.Jump:
		return s, f.step(s)
	case *ir.Return:
		if s.X != nil {
			f.result, err = f.evaluate(s.X.Type(), s.X)
		}
		return s, err
	default:
		err = errUndecided
	}
	return nil, err
}

func (f *frame) block(list []ir.Stmt, start int) (ir.Stmt, error) {
	for i := start; i < len(list); i++ {
		exit, err := f.run(list[i])
		if label := gotoTarget(exit); err == nil && label != nil && indexOfLabel(list, label) >= 0 {
			i = indexOfLabel(list, label) - 1
		} else if exit != nil || err != nil {
			return exit, err
		}
	}
	return nil, nil
}

// call runs a function's body. A goto that is left over leads into a block, which is not followed.
func (f *frame) call(body *ir.Block) error {
	exit, err := f.run(body)
	if err == nil && gotoTarget(exit) != nil {
		return errUndecided
	}
	return err
}

func gotoTarget(exit ir.Stmt) ir.Stmt {
	if jump, ok := exit.(*ir.Jump); ok {
		if label, ok := jump.Target.(*ir.Label); ok {
			return label
		}
	}
	return nil
}

// indexOfLabel returns the index of the statement that starts with a label or a case, or -1.
func indexOfLabel(list []ir.Stmt, label ir.Stmt) int {
	return slices.IndexFunc(list, func(s ir.Stmt) bool {
		for s != label {
			switch outer := s.(type) {
			case *ir.Case:
				s = outer.Body
			case *ir.Label:
				s = outer.Body
			default:
				return false
			}
		}
		return true
	})
}

func (f *frame) declare(vars []*ir.Var) (err error) {
	for _, v := range vars {
		if v.Static || v.Type.Space == types.Local {
			continue
		}
		var initial value.Value
		switch {
		case v.Type.Size() > maxVariable && v.Init != nil:
			return errUndecided
		case v.Type.Size() > maxVariable:
		case v.Init == nil:
			initial = value.Missing(v.Type, value.Unset)
		default:
			if initial, err = f.evaluate(v.Type, v.Init); err != nil {
				return err
			}
		}
		f.set(v, initial)
	}
	return nil
}

func (f *frame) perform(e ir.Expr) error {
	if assert, ok := e.(*ir.Assert); ok {
		holds, err := f.test(assert.Cond)
		if err == nil && !holds {
			return errBusy
		}
		return err
	}
	_, err := f.evaluate(e.Type(), e)
	return err
}

func (f *frame) branch(s *ir.If) (ir.Stmt, error) {
	holds, err := f.test(s.Cond)
	f.lastTest = s.Pos
	switch {
	case err != nil:
		return nil, err
	case !holds:
		return f.run(s.Else)
	case fillsAndReturns(s.Then) && f.precedesMore(s):
		return &ir.Return{}, nil
	}
	return f.run(s.Then)
}

// precedesMore reports whether s stands directly in the kernel's body, and not last.
func (f *frame) precedesMore(s ir.Stmt) bool {
	list := f.kernel.fn.Body.List
	return slices.Contains(list[:len(list)-1], s)
}

func (f *frame) loop(s *ir.Loop) (ir.Stmt, error) {
	_, err := f.run(s.Init)
	for first := true; err == nil; first = false {
		if s.Cond != nil && (!first || !s.TestsLast) {
			holds, err := f.test(s.Cond)
			f.lastTest = s.Pos
			if err != nil || !holds {
				return nil, err
			}
		}
		var exit ir.Stmt
		exit, err = f.run(s.Body)
		jump, jumps := exit.(*ir.Jump)
		switch own := jumps && jump.Target == ir.Stmt(s); {
		case err != nil, exit != nil && !own:
			return exit, err
		case own && !jump.Continue:
			return nil, nil
		case s.Post != nil:
			err = f.perform(s.Post)
		default:
			err = f.step(s)
		}
	}
	return nil, err
}

func (f *frame) choose(s *ir.Switch) (ir.Stmt, error) {
	tag, err := f.decide(s.Tag)
	if err != nil {
		return nil, err
	}
	f.lastTest, f.code = s.Pos, append(f.code, s)
	i := slices.IndexFunc(s.Cases, func(c *ir.Case) bool { return !c.Default && c.Low <= tag.Int() && tag.Int() <= c.High })
	if i < 0 {
		i = slices.IndexFunc(s.Cases, func(c *ir.Case) bool { return c.Default })
	}
	if i < 0 {
		return nil, nil
	}
	body, ok := s.Body.(*ir.Block)
	if !ok || indexOfLabel(body.List, s.Cases[i]) < 0 {
		return nil, errUndecided
	}
	exit, err := f.block(body.List, indexOfLabel(body.List, s.Cases[i]))
	if jump, ok := exit.(*ir.Jump); ok && jump.Target == ir.Stmt(s) {
		exit = nil
	}
	return exit, err
}

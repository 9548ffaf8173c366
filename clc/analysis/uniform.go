package analysis

import (
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// Uniformity says which values and which code may differ between the work-items of one group.
type Uniformity struct {
	flow    *Flow
	causes  map[ir.Node]ir.Node // for a loop, call, jump, switch or function: what divides the group there
	fn      *ir.Func
	changed bool

	everywhere bool // keep the cause of every node
	branches   bool // see Branching
	agreed     func(ir.Expr) bool
}

// Uniformity analyses the kernel's branches. If cautious, whatever is read from
// memory that the kernel writes may differ. Otherwise only values that derive from work-item ids do.
func (f *Facts) Uniformity(cautious bool) *Uniformity { return f.uniformity(cautious, false, nil) }

// UniformityGiven is a cautious Uniformity, for a launch in which a whole group is known to agree on some conditions.
func (f *Facts) UniformityGiven(agreed func(cond ir.Expr) bool) *Uniformity {
	return f.uniformity(true, false, agreed)
}

func (f *Facts) uniformity(cautious, everywhere bool, agreed func(ir.Expr) bool) *Uniformity {
	shared := f.written.within(f.In(types.Global)).union(f.In(types.Local))
	var start Set
	if cautious {
		start = shared
	}
	u := &Uniformity{causes: map[ir.Node]ir.Node{}, everywhere: everywhere, agreed: agreed}
	u.flow = f.newFlow(start, f.In(types.Private), func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Builtin:
			return tellsApart(e) || cautious && e.Class == builtin.ImageRead && f.Pointees(e.Args[0]).Overlaps(shared)
		case *ir.Call:
			return cautious && e.Func.Body == nil
		case *ir.Convert:
			// Private addresses differ between work-items on a CPU.
			from := e.X.Type()
			return cautious && from.Kind == types.Pointer && e.Type().Kind != types.Pointer &&
				(from.Elem.Space == types.Private || from.Elem.Space == types.Generic)
		case *ir.Extern:
			return cautious
		}
		return false
	})
	return u.solve(f)
}

// Influence follows some inputs instead of the work-item's ids: Varies then says
// whether a value depends on them, and Divider whether reaching any node does.
// They have no say in an immune expression.
func (f *Facts) Influence(inputs Set, source, immune func(ir.Expr) bool) *Uniformity {
	u := &Uniformity{flow: f.newFlow(inputs, f.all(), source), causes: map[ir.Node]ir.Node{}, everywhere: true}
	u.flow.immune = immune
	return u.solve(f)
}

// Branching takes every branch to divide the group, unless it is constant or a loop's
// own test. Divider then says whether the group may skip a node, even all together.
func (f *Facts) Branching() *Uniformity { return f.BranchingGiven(nil) }

// BranchingGiven is Branching, with further conditions that count as constant.
func (f *Facts) BranchingGiven(settled func(cond ir.Expr) bool) *Uniformity {
	u := &Uniformity{flow: f.newFlow(Set{}, Set{}, func(ir.Expr) bool { return false }), causes: map[ir.Node]ir.Node{}, branches: true, agreed: settled}
	return u.solve(f)
}

func (u *Uniformity) solve(f *Facts) *Uniformity {
	for u.changed = true; u.changed; {
		u.changed = false
		for _, fn := range slices.Backward(f.Funcs) {
			if fn.Body != nil {
				u.fn = fn
				u.visit(fn.Body, u.causes[fn])
			}
		}
	}
	return u
}

// Varies reports whether e's value may differ within a group.
func (u *Uniformity) Varies(e ir.Expr) bool { return u.flow.Carries(e) }

// Divider returns nil if a group always runs n, a loop, a goto or a built-in
// call, together. Otherwise it returns what may divide the group first: a condition, or an *ir.Assert.
func (u *Uniformity) Divider(n ir.Node) ir.Node { return u.causes[n] }

func (u *Uniformity) divide(n, cause ir.Node) {
	if cause != nil && u.causes[n] == nil {
		u.causes[n], u.changed = cause, true
	}
}

// under returns the cause in force for code that depends on cond.
func (u *Uniformity) under(cause ir.Node, cond ir.Expr) ir.Node {
	if cause == nil && cond != nil && u.splits(cond) {
		return cond
	}
	return cause
}

// splits reports whether a branch on cond may divide the group.
func (u *Uniformity) splits(cond ir.Expr) bool {
	if !u.branches {
		return u.Varies(cond) && !u.isAgreed(cond)
	}
	_, err := eval.Int(cond)
	return err != nil && !u.isAgreed(cond)
}

func (u *Uniformity) isAgreed(cond ir.Expr) bool {
	return u.agreed != nil && u.agreed(cond)
}

// An exit is a jump that only some of the group may take.
type exit struct {
	target ir.Node // a loop, a switch, a label, or nil for the function
	cause  ir.Node
}

// visit walks n, which the group runs together if cause is nil, and returns the divided exits that leave it.
func (u *Uniformity) visit(n, cause ir.Node) (exits []exit) {
	sub := func(child, cause ir.Node) {
		if child == nil {
			return
		}
		if cause == nil && len(exits) > 0 {
			cause = exits[0].cause
		}
		for _, e := range u.visit(child, cause) {
			if !slices.ContainsFunc(exits, func(known exit) bool { return known.target == e.target }) {
				exits = append(exits, e)
			}
		}
	}
	arms := func(cond ir.Expr, arms ...ir.Node) {
		sub(cond, cause)
		for _, arm := range arms {
			sub(arm, u.under(cause, cond))
		}
	}
	switch n := n.(type) {
	case *ir.If:
		arms(n.Cond, n.Then, n.Else)
	case *ir.Cond:
		arms(n.Cond, n.Then, n.Else)
	case *ir.Switch:
		arms(n.Tag, n.Body)
	case *ir.Loop:
		sub(n.Init, cause)
		u.divide(n, cause)
		if !u.branches {
			u.divide(n, u.under(cause, n.Cond))
		}
		for _, part := range []ir.Node{n.Cond, n.Body, n.Post} {
			sub(part, u.causes[n])
		}
		if len(exits) > 0 {
			u.divide(n, exits[0].cause)
		}
	case *ir.Binary:
		if n.Op == "&&" || n.Op == "||" {
			arms(n.X, n.Y)
			break
		}
		sub(n.X, cause)
		sub(n.Y, cause)
	default:
		ir.Children(n, func(child ir.Node) { sub(child, cause) })
	}
	exits = slices.DeleteFunc(exits, func(e exit) bool { return e.target == n })
	eachWrite(n, u.fn, func(w write) { u.changed = u.flow.apply(w, cause != nil) || u.changed })
	return append(exits, u.leave(n, cause)...)
}

// leave notes what n itself does to the flow of control.
func (u *Uniformity) leave(n, cause ir.Node) []exit {
	if u.everywhere {
		u.divide(n, cause)
	}
	switch n := n.(type) {
	case *ir.Builtin:
		u.divide(n, cause)
	case *ir.Call:
		u.divide(n.Func, cause)
	case *ir.Assert:
		if cause == nil && n.Returns && u.splits(n.Cond) {
			cause = n
		}
		if cause != nil && n.Returns {
			u.changed = u.flow.apply(write{to: u.fn}, true) || u.changed
			return []exit{{nil, cause}}
		}
	case *ir.Return:
		if cause != nil {
			return []exit{{nil, cause}}
		}
	case *ir.Jump:
		u.divide(n, cause)
		if label, ok := n.Target.(*ir.Label); ok && !precedes(n, label) {
			u.divide(u.fn, cause)
		}
		if cause != nil {
			return []exit{{n.Target, cause}}
		}
	}
	return nil
}

func precedes(a, b ir.Stmt) bool {
	p, q := a.Info().Pos, b.Info().Pos
	return p.File == q.File && (p.Line < q.Line || p.Line == q.Line && p.Col < q.Col)
}

// tellsApart reports whether the result may differ within a group although the arguments do not.
func tellsApart(call *ir.Builtin) bool {
	switch call.Class {
	case builtin.WorkItem:
		return call.Op.Is(builtin.GetGlobalID, builtin.GetLocalID, builtin.GetGlobalLinearID, builtin.GetLocalLinearID)
	case builtin.Collective:
		return call.Scan
	case builtin.SubGroup, builtin.Atomic, builtin.Other:
		return true
	}
	return false
}

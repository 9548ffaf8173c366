package symbolic

import (
	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

// An executor takes the group through the kernel once.
type executor struct {
	Launch
	*unknowns
	calculator // in the region of at
	proof      *Proof
	memory     *memory
	planner    *planner

	at      path
	fn      *ir.Func
	jumps   map[landing]path
	values  map[ir.Expr]interval
	metered map[*ir.Loop]bool // these may be cut short even where they are unrolled
	rounds  float64           // so far, of all loops with a bound
	probing bool              // an expression is evaluated out of turn, so nothing is noted
}

// A landing is where jumps go: past a loop, a switch or a function, or to a loop's next round.
type landing struct {
	node ir.Node
	next bool
}

func execute(l Launch, budget *effort, metered map[*ir.Loop]bool, digits map[digit]bool) *Proof {
	u := newUnknowns(l.Shape, digits, budget)
	proof := &Proof{
		Values: map[ir.Expr]analysis.Range{}, complete: true, tests: map[ir.Expr]outcomes{}, loops: map[*ir.Loop]loopFacts{}, inside: map[ir.Node]bool{},
		contended: map[ir.Node]bool{}, early: map[ir.Node]bool{}, racy: map[analysis.Target]bool{}, readUnset: map[analysis.Target]bool{},
	}
	x := &executor{
		Launch: l, unknowns: u, proof: proof, memory: newMemory(l, proof),
		at:    path{region: region{unknowns: u, active: make(laneSet, u.lanes)}, slots: map[slot]value{}, ranks: map[slot]int{}},
		jumps: map[landing]path{}, values: map[ir.Expr]interval{}, metered: metered,
	}
	x.calculator = calculator{&x.at.region}
	x.planner = &planner{l, budget, x.memory.tiledAccesses(), map[*ir.Loop]*loopPlan{}}
	for lane := range x.at.active {
		x.at.active[lane] = lane
	}
	var args []value
	for _, param := range l.Facts.Kernel.Params {
		arg := decode(param.Type, l.Shape.Bytes[param])
		if n, given := l.Shape.Args[param]; given {
			arg = number(constant(n))
		} else if types.IsPointer(param.Type) {
			arg = value{known: true, target: analysis.Buffer{Param: param}}
		}
		args = append(args, arg)
	}
	x.call(l.Facts.Kernel, args)
	x.memory.races.compareGlobal(l.Facts.Targets, budget)
	for e, bounds := range x.values {
		if bounds != everything {
			proof.Values[e] = bounds.asRange()
		}
	}
	return proof
}

func (x *executor) call(fn *ir.Func, args []value) value {
	if len(args) != len(fn.Params) {
		x.giveUp()
		return value{}
	}
	for i, param := range fn.Params {
		if isFollowed(x.Facts, param) {
			x.at.hold(param, args[i])
		}
	}
	caller := x.fn
	x.fn = fn
	x.stmt(fn.Body)
	x.land(landing{node: fn})
	x.fn = caller
	x.forget(fn.Params)
	return x.at.take(fn)
}

func (x *executor) forget(vars []*ir.Var) {
	for _, v := range vars {
		x.at.take(v)
	}
}

// jump sends those on a path to a landing.
func (x *executor) jump(from path, to landing) {
	if earlier, ok := x.jumps[to]; ok {
		from = join(earlier, from)
	}
	x.jumps[to] = from
}

// leave sends all who are here to a landing.
func (x *executor) leave(to landing) {
	from := x.at
	x.at = from.left()
	x.jump(from, to)
}

func (x *executor) land(at landing) {
	if arriving, ok := x.jumps[at]; ok {
		delete(x.jumps, at)
		x.at = join(x.at, arriving)
	}
}

// isStopped reports whether there is nobody to follow, or no effort left.
func (x *executor) isStopped() bool { return x.at.isEmpty() || x.isSpent() }

func (x *executor) stmt(s ir.Stmt) {
	if s == nil || x.isStopped() {
		return
	}
	switch s := s.(type) {
	case *ir.Block:
		for _, inner := range s.List {
			x.stmt(inner)
		}
		for _, inner := range s.List {
			if decl, ok := inner.(*ir.Decl); ok {
				x.forget(decl.Vars)
			}
		}
	case *ir.Decl:
		for _, v := range s.Vars {
			x.declare(v)
		}
	case *ir.ExprStmt:
		x.expr(s.X)
	case *ir.If:
		var otherwise func()
		if s.Else != nil {
			otherwise = func() { x.stmt(s.Else) }
		}
		x.branch(s.Cond, func() { x.stmt(s.Then) }, otherwise)
	case *ir.Loop:
		x.loop(s)
	case *ir.Switch:
		x.dispatch(s)
	case *ir.Jump:
		x.leave(landing{s.Target, s.Continue})
	case *ir.Return:
		if s.X != nil {
			result := x.expr(s.X)
			x.at.hold(x.fn, result)
		}
		x.leave(landing{node: x.fn})
	}
}

func (x *executor) declare(v *ir.Var) {
	if v.Static || v.Type.Space != types.Private {
		return
	}
	x.at.take(v)
	x.memory.declare(&x.at, v)
	if v.Init == nil {
		return
	}
	initial := x.expr(v.Init)
	if isFollowed(x.Facts, v) {
		x.at.hold(v, initial)
	}
}

// dispatch runs a switch as if any work-item could take any case.
func (x *executor) dispatch(s *ir.Switch) {
	x.expr(s.Tag)
	entry, first, list := x.at, len(x.memory.races.all), []ir.Stmt{s.Body}
	if body, ok := s.Body.(*ir.Block); ok {
		list = body.List
	}
	x.at = entry.left()
	hasDefault := false
	for _, stmt := range list {
		for c, ok := stmt.(*ir.Case); ok; c, ok = stmt.(*ir.Case) {
			x.at, stmt, hasDefault = join(x.at, entry.fork()), c.Body, hasDefault || c.Default
			x.at.beside(x.memory.races.all[first:])
		}
		x.stmt(stmt)
	}
	if !hasDefault {
		x.at = join(x.at, entry)
	}
	x.land(landing{node: s})
}

package lower

import (
	"fmt"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/record"
)

// visit raises an event at a node's point, if it has one. The debugger's own expressions have none.
func (w *walker) visit(event Event[Visit], n ir.Node, kind record.PointKind) {
	if point := w.Table.Point(n, kind); point != nil {
		w.piece(func() { event.Raise(Visit{point, w.depth}) })
	}
}

func (w *walker) stmt(s ir.Stmt) {
	if s == nil {
		return
	}
	w.C.Pos = s.Info().Pos
	w.flow.arrive(s)
	w.visit(w.On.Step, s, record.StepPoint)
	switch s := s.(type) {
	case *ir.Block:
		w.block(s)
	case *ir.Decl:
		for _, v := range s.Vars {
			w.declare(v)
		}
	case *ir.ExprStmt:
		w.expr(s.X)
	case *ir.If:
		var otherwise func()
		if s.Else != nil {
			otherwise = func() { w.stmt(s.Else) }
		}
		w.flow.branch(w.condition(s.Cond), w.flow.spread[s.Then] || w.flow.spread[s.Else], func() { w.stmt(s.Then) }, otherwise)
	case *ir.Loop:
		w.loop(s)
		w.expire(s)
	case *ir.Switch:
		tag := w.condition(s.Tag)
		w.vars.unset(analysis.Bypassed(s)...)
		w.flow.dispatch(s, tag, func() { w.stmt(s.Body) })
	case *ir.Case:
		w.stmt(s.Body)
	case *ir.Label:
		w.stmt(s.Body)
	case *ir.Jump:
		w.expire(s)
		w.vars.unset(analysis.Bypassed(s)...)
		if to := (target{s.Target, s.Continue}); w.flow.placed[s.Target] && w.fuel.isMetered() {
			w.flow.jumpIf("!"+w.fuel.meter(&Spend{Stmt: s}), to)
		} else {
			w.flow.jump(to)
		}
	case *ir.Return:
		if s.X != nil {
			w.vals.assign(w.result, w.expr(s.X), w.C.Func.Result)
		}
		w.On.Return.Raise(s)
		w.flow.jump(target{})
	case *ir.Asm:
		w.asm(s)
	}
}

func (w *walker) block(b *ir.Block) {
	isBody := b == w.C.Func.Body
	if pragmas := pragmasOf(b); len(pragmas) > 0 && !isBody && !w.flow.spread[b] {
		w.C.Nest("", func() {
			w.C.Raw("%s", strings.Join(pragmas, "\n"))
			w.flow.statements(b, w.stmt)
		})
	} else {
		w.flow.statements(b, w.stmt)
	}
	if !isBody {
		w.visit(w.On.Step, b, record.EndPoint)
		w.On.ScopeEnd.Raise(b)
		if !w.outlasting[b] {
			w.expire(b)
		}
	}
}

func (w *walker) expire(s ir.Stmt) {
	if len(w.On.Expire) > 0 {
		for _, v := range analysis.Ending(s) {
			w.On.Expire.Raise(v)
		}
	}
}

func pragmasOf(b *ir.Block) (pragmas []string) {
	for _, s := range b.List {
		if pragma, ok := s.(*ir.Pragma); ok {
			pragmas = append(pragmas, "#pragma "+pragma.Text)
		}
	}
	return pragmas
}

// condition evaluates something that decides the flow of control.
func (w *walker) condition(e ir.Expr) string {
	v := w.expr(e)
	w.Steer(v.Unset, e, "the condition")
	w.On.Branch.Raise(Evaluation{e, v})
	return v.Code
}

func (w *walker) loop(s *ir.Loop) {
	w.stmt(s.Init)
	w.C.Pos = s.Pos
	if w.group.suffers(device.SharedCounters) && !w.flow.spread[s] && !w.Facts.Meets(s) && w.group.Uniform.Divider(s) != nil {
		// Behind a test that it cannot see through, the compiler takes nothing in the loop to be the same for all work-items.
		w.C.If("c->lane >> c->lane_bits == 0", func() { w.iterate(s) })
	} else {
		w.iterate(s)
	}
}

// enterLoop announces a loop's start, and returns what announces its next iteration.
func (w *walker) enterLoop(s *ir.Loop) (next func()) {
	w.visit(w.On.Loop, s, record.LoopPoint)
	point, depth := w.Table.Point(s, record.LoopPoint), w.depth
	if point == nil || len(w.On.Move) == 0 {
		return func() { w.visit(w.On.Iterate, s, record.LoopPoint) }
	}
	iteration := w.C.Set("uint", "0")
	w.On.Move.Raise(Move{depth, fmt.Sprint(point.ID)})
	w.On.Move.Raise(Move{depth + 1, iteration})
	return func() {
		w.visit(w.On.Iterate, s, record.LoopPoint)
		w.C.Line("%s++;", iteration)
		w.On.Move.Raise(Move{depth + 1, iteration})
	}
}

func (w *walker) iterate(s *ir.Loop) {
	exit, spread, next := target{node: s}, w.flow.spread[s], w.enterLoop(s)
	w.depth += 2
	spend := &Spend{Stmt: s, Leave: func() { w.flow.jump(exit) }}
	spent, orSpent := w.fuel.meter(spend), ""
	// Some compilers copy all that follows a barrier's loop once for each of its exits, so the test also checks the fuel.
	if spent != "" && s.Cond != nil && !spread {
		orSpent, spent = " | "+spent, ""
	}
	test := func() {
		if s.Cond != nil {
			w.C.Pos = s.Cond.Pos()
		}
		w.visit(w.On.Step, s, record.TestPoint)
		if s.Cond != nil {
			w.flow.jumpIf("!("+w.condition(s.Cond)+")"+orSpent, exit)
		}
	}

	// Unrolling changes no result, and probes would make it slow to build.
	if s.Unroll != "" && !w.runtime.linked {
		w.C.Raw("#pragma %s", s.Unroll)
	}
	if spread {
		w.C.Everyone("for (;;) {")
	} else {
		w.C.Line("for (;;) {")
	}
	if spent != "" {
		w.flow.jumpIf(spent, exit)
	}
	spend.Top.Raise()
	if !s.TestsLast {
		test()
	}
	if spread {
		w.flow.breakUnlessAnyoneIn(s.Body)
	}
	w.stmt(s.Body)
	w.flow.land(target{node: s, next: true})
	// A loop of at most one round is a branch, whose arm must end with the group together.
	if w.group.suffers(device.SkippedBarriers) && !spread && w.Facts.Meets(s.Body) && !endsWithBarrier(s.Body) {
		w.C.Line("barrier(CLK_LOCAL_MEM_FENCE);")
	}
	if s.TestsLast {
		test()
	}
	if s.Post != nil {
		w.C.Pos = s.Post.Pos()
		w.visit(w.On.Step, s.Post, record.StepPoint)
		w.expr(s.Post)
	}
	next()
	if spread {
		w.C.CloseGuard()
		if w.Device.Has(device.SplitBackEdges) { // which those that are off would get
			w.C.Raw("barrier(CLK_LOCAL_MEM_FENCE);")
		}
	}
	w.C.Raw("}")
	w.depth -= 2
	w.flow.land(exit)
}

func endsWithBarrier(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Block:
		return len(s.List) > 0 && endsWithBarrier(s.List[len(s.List)-1])
	case *ir.ExprStmt:
		call, ok := s.X.(*ir.Builtin)
		return ok && call.Class == builtin.Barrier
	}
	return false
}

// asm passes inline assembly through, with its outputs stored as any other value.
func (w *walker) asm(s *ir.Asm) {
	var outputs, inputs []string
	var stores []func()
	for _, out := range s.Outputs {
		p, t := w.place(out.X), out.X.Type()
		held := w.vals.fresh(t, companions{})
		if strings.Contains(out.Constraint, "+") {
			w.vals.assign(held, w.memory.Load(p, out.X), t)
		}
		outputs = append(outputs, fmt.Sprintf("%s(%s)", out.Constraint, held.Code))
		stores = append(stores, func() { w.memory.Store(p, held, out.X) })
	}
	for _, in := range s.Inputs {
		inputs = append(inputs, fmt.Sprintf("%s(%s)", in.Constraint, w.expr(in.X).Code))
	}
	text := s.Template
	if len(outputs)+len(inputs)+len(s.Clobbers) > 0 || strings.Contains(text, "%%") {
		text += " : " + strings.Join(outputs, ", ") + " : " + strings.Join(inputs, ", ")
	}
	if len(s.Clobbers) > 0 {
		text += " : " + strings.Join(s.Clobbers, ", ")
	}
	if s.Volatile {
		w.C.Line("__asm__ volatile(%s);", text)
	} else {
		w.C.Line("__asm__(%s);", text)
	}
	for _, store := range stores {
		store()
	}
}

package symbolic_test

// A plain interpreter of the kernels that these tests use, with random data, against which each proof is held.

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/analysis/symbolic"
	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

// A word is an integer, a vector of two, or an offset into a target.
type word struct {
	bits, second uint64
	target       analysis.Target
}

func (p word) movedBy(bytes int) word { return word{bits: p.bits + uint64(bytes), target: p.target} }

// A touch is one access that was made to one byte.
type touch struct {
	node               ir.Node
	group, lane        int
	epoch, globalEpoch int
	reads, writes      bool
	atomic             bool
}

type cell struct {
	target analysis.Target
	offset int64
}

// A trial is one run of a whole launch.
type trial struct {
	symbolic.Launch
	proof  symbolic.Proof
	random *rand.Rand
	thrift bool // loops that spend fuel end at random

	touches  map[cell][]touch
	wrong    []string
	diverged bool
}

// An item is one work-item of a trial.
type item struct {
	*trial
	local, group [3]uint64
	who          touch
	vars         map[*ir.Var]word
	set          map[cell]bool // of private memory
	history      []string      // its barriers, and the outcomes of the conditions that are said to be agreed
	result       word
}

type exit struct {
	to   ir.Node
	next bool
}

var returned = exit{to: "the caller"}

func (t *trial) failf(n ir.Node, format string, args ...any) {
	t.wrong = append(t.wrong, fmt.Sprintf("%s: %s", ir.PosOf(n, t.Facts.Kernel.Pos), fmt.Sprintf(format, args...)))
}

// refute runs a launch, and returns how that contradicts a proof.
func refute(l symbolic.Launch, proof symbolic.Proof, seed uint64) []string {
	t := &trial{Launch: l, proof: proof, random: rand.New(rand.NewPCG(seed, 1)), thrift: seed%3 == 2, touches: map[cell][]touch{}}
	size, groups := l.Shape.Local, l.Shape.Groups
	idsOf := func(n uint64, of [3]uint64) [3]uint64 {
		return [3]uint64{n % of[0], n / of[0] % of[1], n / of[0] / of[1]}
	}
	for group := range groups[0] * groups[1] * groups[2] {
		var first []string
		for lane := range size[0] * size[1] * size[2] {
			w := &item{
				trial: t, local: idsOf(lane, size), group: idsOf(group, groups),
				who: touch{group: int(group), lane: int(lane)}, vars: map[*ir.Var]word{}, set: map[cell]bool{},
			}
			for _, param := range l.Facts.Kernel.Params {
				w.vars[param] = word{bits: uint64(l.Shape.Args[param]), target: analysis.Buffer{Param: param}}
			}
			w.stmt(l.Facts.Kernel.Body)
			if lane == 0 {
				first = w.history
			}
			t.diverged = t.diverged || !slices.Equal(first, w.history)
		}
	}
	if t.diverged && !t.thrift && t.claimsUniform() {
		t.failf(nil, "a group that was said to meet does not")
	}
	if !t.diverged {
		for at, touches := range t.touches {
			t.judge(at.target, touches)
		}
	}
	return t.wrong
}

func (t *trial) claimsUniform() bool {
	uniform := t.Facts.UniformityGiven(t.proof.Agreed)
	return !slices.ContainsFunc(t.Facts.Funcs, func(fn *ir.Func) bool {
		return ir.Has(fn.Body, func(call *ir.Builtin) bool { return call.Class == builtin.Barrier && uniform.Divider(call) != nil })
	})
}

// judge looks for races and early reads among the touches of one byte.
func (t *trial) judge(target analysis.Target, touches []touch) {
	isLocal := analysis.SpaceOf(target) == types.Local
	for i, a := range touches {
		written := false
		for j, b := range touches {
			if isLocal && a.group != b.group {
				continue
			}
			same := a.group == b.group && a.lane == b.lane
			written = written || b.writes && (b.epoch < a.epoch || same && j < i)
			races := a.writes && !same && (!a.atomic || !b.atomic) && (isLocal && a.epoch == b.epoch || !isLocal && (a.group != b.group || a.globalEpoch == b.globalEpoch))
			if races && (!t.proof.MayRace(target) || isLocal && (!t.proof.Contended(a.node) || !t.proof.Contended(b.node))) {
				t.failf(a.node, "%+v races with %+v", a, b)
				return
			}
		}
		if isLocal && a.reads && !written && (!t.proof.Early(a.node) || !t.proof.MayReadUnset(target)) {
			t.failf(a.node, "%+v reads too early", a)
			return
		}
	}
}

func (w *item) stmt(s ir.Stmt) (out exit) {
	switch s := s.(type) {
	case *ir.Block:
		for i := 0; i < len(s.List) && out.to == nil; i++ {
			out = w.stmt(s.List[i])
		}
	case *ir.Decl:
		for _, v := range s.Vars {
			for offset := range v.Type.Size() {
				delete(w.set, cell{v, int64(offset)})
			}
			if v.Init != nil {
				w.vars[v] = w.expr(v.Init)
			}
		}
	case *ir.ExprStmt:
		w.expr(s.X)
	case *ir.If:
		if w.expr(s.Cond).bits != 0 {
			return w.stmt(s.Then)
		}
		return w.stmt(s.Else)
	case *ir.Loop:
		return w.loop(s)
	case *ir.Switch:
		tag, list := int64(w.expr(s.Tag).bits), s.Body.(*ir.Block).List
		first := slices.IndexFunc(list, func(s ir.Stmt) bool { c, ok := s.(*ir.Case); return ok && (c.Default || c.Low == tag) })
		if first >= 0 {
			out = w.stmt(&ir.Block{List: list[first:]})
		}
		if out.to == s {
			return exit{}
		}
	case *ir.Case:
		return w.stmt(s.Body)
	case *ir.Jump:
		return exit{s.Target, s.Continue}
	case *ir.Return:
		if s.X != nil {
			w.result = w.expr(s.X)
		}
		return returned
	}
	return out
}

func (w *item) loop(s *ir.Loop) exit {
	const fuel = 40
	w.stmt(s.Init)
	trips, bounded := w.proof.Trips(s)
	for round := int64(0); ; round++ {
		goesOn := s.Cond == nil || s.TestsLast && round == 0 || w.expr(s.Cond).bits != 0
		if !goesOn {
			return exit{}
		}
		if bounded && round >= trips {
			w.failf(s, "the loop makes over %d trips", trips)
			return exit{}
		}
		if !w.proof.MustFinish(s) && (round > fuel || w.thrift && w.random.IntN(4) == 0) {
			w.thrift = true
			return exit{}
		}
		w.history = append(w.history, "")
		before := w.who
		out := w.stmt(s.Body)
		if before == w.who { // only a round with a barrier tells where that is met
			w.history = w.history[:len(w.history)-1]
		}
		if out.to == s && !out.next {
			return exit{}
		} else if out.to != nil && out.to != s {
			return out
		}
		if s.Post != nil {
			w.expr(s.Post)
		}
	}
}

// data returns any number, which is mostly small.
func (w *item) data(t *types.Type) word {
	if w.random.IntN(8) == 0 {
		return word{bits: value.Wrap(t.Kind, w.random.Uint64())}
	}
	return word{bits: value.Wrap(t.Kind, uint64(w.random.IntN(12)-2))}
}

func (w *item) expr(e ir.Expr) word {
	v := w.evaluate(e)
	if holds, always := w.proof.Outcome(e); always && holds != (v.bits != 0) {
		w.failf(e, "%s is not always %t", ir.Text(e), holds)
	}
	for _, bits := range []uint64{v.bits, v.second}[:e.Type().Lanes()] {
		if bounds, ok := w.proof.Values[e]; ok && (int64(bits) < bounds.Min || int64(bits) > bounds.Max) {
			w.failf(e, "%s is %d in %+v, outside %d to %d", ir.Text(e), int64(bits), w.who, bounds.Min, bounds.Max)
		}
	}
	return v
}

func (w *item) evaluate(e ir.Expr) word {
	switch e := e.(type) {
	case *ir.Const:
		return word{bits: e.Bits}
	case *ir.VectorLit:
		return word{bits: w.expr(e.Parts[0]).bits, second: w.expr(e.Parts[1]).bits}
	case *ir.Addr:
		return w.address(e.X)
	case *ir.Load:
		if w.isRegister(e.X) {
			return w.register(e.X)
		}
		return w.access(e, e.X, true, false)
	case *ir.Assign:
		return w.assign(e)
	case *ir.Convert:
		return convert(w.expr(e.X), e.X.Type(), e.Type())
	case *ir.Unary:
		return word{bits: value.UnaryLane(e.Op, e.X.Type())(w.expr(e.X).bits)}
	case *ir.Binary:
		x := w.expr(e.X)
		if e.Op == "," {
			return w.expr(e.Y)
		} else if e.Op == "&&" && x.bits == 0 || e.Op == "||" && x.bits != 0 {
			return word{bits: min(x.bits, 1)}
		} else if e.Op == "&&" || e.Op == "||" {
			return word{bits: min(w.expr(e.Y).bits, 1)}
		}
		return operate(e.Op, e.X.Type(), x, w.expr(e.Y))
	case *ir.Cond:
		if w.expr(e.Cond).bits != 0 {
			return w.expr(e.Then)
		}
		return w.expr(e.Else)
	case *ir.Call:
		for i, arg := range w.operands(e.Args) {
			w.vars[e.Func.Params[i]] = arg
		}
		w.stmt(e.Func.Body)
		return w.result
	case *ir.Builtin:
		return w.builtin(e, w.operands(e.Args))
	}
	panic(fmt.Sprintf("%T is not interpreted", e))
}

func (w *item) operands(exprs []ir.Expr) (all []word) {
	for _, e := range exprs {
		all = append(all, w.expr(e))
	}
	return all
}

func convert(v word, from, to *types.Type) word {
	if to.Kind == types.Vector && from.Kind != types.Vector {
		v.second = v.bits
	} else if to.Kind.IsInteger() {
		v.bits = value.Converter(from.Kind, to.Kind)(v.bits)
	}
	return v
}

func operate(op ir.Op, t *types.Type, x, y word) word {
	if types.IsPointer(t) {
		y.bits, t = y.bits*uint64(t.Elem.Size()), types.Scalar(types.Long)
	}
	if t.Kind == types.Vector {
		return word{bits: operate(op, t.Elem, x, y).bits, second: operate(op, t.Elem, word{bits: x.second}, word{bits: y.second}).bits}
	}
	if op.Divides() && y.bits == 0 {
		y.bits = 1
	}
	return word{bits: value.BinaryLane(op, t)(x.bits, y.bits), target: x.target}
}

func (w *item) isRegister(lvalue ir.Expr) bool {
	ref, ok := analysis.Root(lvalue).(*ir.VarRef)
	return ok && w.Facts.InRegister(ref.Var)
}

func (w *item) register(lvalue ir.Expr) word {
	v := w.vars[analysis.Root(lvalue).(*ir.VarRef).Var]
	if pick, ok := lvalue.(*ir.Swizzle); ok {
		both := []uint64{v.bits, v.second}
		return word{bits: both[pick.Lanes[0]], second: both[pick.Lanes[len(pick.Lanes)-1]]}
	}
	return v
}

func (w *item) setRegister(lvalue ir.Expr, v word) {
	name := analysis.Root(lvalue).(*ir.VarRef).Var
	if pick, ok := lvalue.(*ir.Swizzle); ok {
		both := []uint64{w.vars[name].bits, w.vars[name].second}
		for i, lane := range pick.Lanes {
			both[lane] = []uint64{v.bits, v.second}[i]
		}
		v = word{bits: both[0], second: both[1]}
	}
	w.vars[name] = v
}

func (w *item) assign(e *ir.Assign) word {
	v := w.expr(e.Y)
	if !w.isRegister(e.X) {
		if old := w.access(e, e.X, e.Op != "", true); e.Op != "" {
			return old
		}
		return v
	}
	old, t := w.register(e.X), e.X.Type()
	if e.Op != "" && types.IsPointer(t) {
		v = operate(e.Op, t, old, v)
	} else if e.Op != "" {
		v = convert(operate(e.Op, e.Via, convert(old, t, e.Via), v), e.Via, t)
	}
	w.setRegister(e.X, v)
	if e.Postfix {
		return old
	}
	return v
}

func (w *item) address(e ir.Expr) word {
	switch e := e.(type) {
	case *ir.VarRef:
		return word{target: e.Var}
	case *ir.Deref:
		return w.expr(e.X)
	case *ir.Member:
		return w.address(e.X).movedBy(e.Field.Offset)
	case *ir.Swizzle: // of one lane
		return w.address(e.X).movedBy(e.Lanes[0] * e.Type().Size())
	}
	index := e.(*ir.Index)
	if types.IsPointer(index.X.Type()) {
		return operate("+", index.X.Type(), w.expr(index.X), w.expr(index.Index))
	}
	return operate("+", types.PointerTo(e.Type()), w.address(index.X), w.expr(index.Index))
}

func (w *item) access(node ir.Node, lvalue ir.Expr, reads, writes bool) word {
	return w.touch(touch{node: node, reads: reads, writes: writes}, w.address(lvalue), lvalue.Type())
}

// touch makes an access of some type, unless that must be refused.
func (w *item) touch(how touch, at word, t *types.Type) word {
	node, size := how.node, uint64(t.Size())
	if at.bits > w.SizeOf(at.target)-size {
		if w.proof.Inside(node) {
			w.failf(node, "byte %d is outside, in %+v", int64(at.bits), w.who)
		}
		return word{}
	}
	if v, ok := at.target.(*ir.Var); ok && v.Static {
		return w.expr(v.Init.(*ir.InitList).Elems[at.bits/size].Value)
	}
	for offset := range size {
		c, made := cell{at.target, int64(at.bits + offset)}, w.who
		made.node, made.reads, made.writes, made.atomic = node, how.reads, how.writes, how.atomic
		if analysis.SpaceOf(at.target) != types.Private {
			if all := w.touches[c]; !slices.Contains(all[max(len(all)-8, 0):], made) {
				w.touches[c] = append(all, made)
			}
		} else if how.reads && !w.set[c] && !w.proof.MayReadUnset(at.target) {
			w.failf(node, "byte %d is unset, in %+v", c.offset, w.who)
		}
		w.set[c] = w.set[c] || how.writes
	}
	data := w.data(t.Lane())
	data.second = w.data(t.Lane()).bits
	return data
}

func (w *item) builtin(e *ir.Builtin, args []word) word {
	if e.Class == builtin.Barrier {
		w.history = append(w.history, e.Pos().String())
		if args[0].bits&analysis.LocalFence != 0 {
			w.who.epoch++
		}
		if args[0].bits&analysis.GlobalFence != 0 {
			w.who.globalEpoch++
		}
		return word{}
	}
	switch last := len(args) - 1; e.Class {
	case builtin.Atomic:
		return w.touch(touch{node: e, reads: true, writes: true, atomic: true}, args[0], e.Type())
	case builtin.VectorLoad, builtin.VectorStore:
		t, stores := types.VectorOf(types.Int, e.Width), e.Class == builtin.VectorStore
		return w.touch(touch{node: e, reads: !stores, writes: stores}, operate("+", types.PointerTo(t), args[last], args[last-1]), t)
	}
	d := args[0].bits
	switch e.Op {
	case builtin.GetLocalID:
		return word{bits: w.local[d]}
	case builtin.GetGroupID:
		return word{bits: w.group[d]}
	case builtin.GetGlobalID:
		return word{bits: w.group[d]*w.Shape.Local[d] + w.local[d] + w.Shape.Offset[d]}
	case builtin.GetGlobalSize:
		return word{bits: w.Shape.Groups[d] * w.Shape.Local[d]}
	case builtin.Mad24:
		return operate("+", e.Type(), operate("*", e.Type(), args[0], args[1]), args[2])
	case builtin.Clamp:
		return extreme(builtin.Min, e.Type(), extreme(builtin.Max, e.Type(), args[0], args[1]), args[2])
	}
	return extreme(e.Op, e.Type(), args[0], args[1])
}

// extreme applies min or max.
func extreme(op builtin.Op, t *types.Type, x, y word) word {
	if less := value.Compare(t.Kind, x.bits, y.bits) == value.Less; less == (op == builtin.Min) {
		return x
	}
	return y
}

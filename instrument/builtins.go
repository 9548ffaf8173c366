package instrument

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
)

func (g *generator) builtin(e *ir.Builtin) value {
	class := analysis.Classify(e)
	if class == analysis.Printf && g.probing {
		return g.printf(e)
	}
	args := g.operands(e.Args)
	switch {
	case class == analysis.Pure:
		return g.pure(e, args)
	case class == analysis.WorkItem:
		return g.workItem(e, args)
	case class == analysis.VectorLoad:
		return g.vectorLoad(e, args)
	case class == analysis.VectorStore:
		g.vectorStore(e, args)
		return value{}
	case class == analysis.TwoResults:
		return g.twoResults(e, args)
	case !g.probing:
		return g.effect(e, args)
	case class.Meets():
		return g.meeting(e, class, args)
	case class == analysis.Atomic:
		return g.atomic(e, args)
	case class == analysis.ImageRead || class == analysis.ImageWrite:
		return g.imageAccess(e, args)
	case class == analysis.SubGroupBarrier:
		g.noteSubGroupBarrier(g.fencesOf(e, args[0].code, analysis.SubGroupScope))
		return g.effect(e, args)
	case analysis.IsFence(e):
		if analysis.OrderOf(e).Releases() {
			g.noteFence(args[0].code, g.scopeOf(e))
		}
		return g.effect(e, args)
	case class == analysis.Prefetch:
		return value{}
	case class == analysis.ToSpace:
		from := g.bind(args[0], e.Args[0].Type())
		result := g.effect(e, []value{from})
		result.object = fmt.Sprintf("cldbg_moved(%s, (ulong)%s, (ulong)%s)", cmp.Or(from.object, nowhere), from.code, result.code)
		return result
	}
	if slices.ContainsFunc(typesOf(e.Args), isWritablePointer) {
		g.skip(e.Pos(), fmt.Sprintf("what %s does through its pointer arguments", e.Name))
	}
	return g.unseen(e, e.Args, args, func() value { return g.effect(e, args) })
}

func codesOf(values []value) []string {
	codes := make([]string, len(values))
	for i, v := range values {
		codes[i] = v.code
	}
	return codes
}

func typesOf(exprs []ir.Expr) []*types.Type {
	all := make([]*types.Type, len(exprs))
	for i, e := range exprs {
		all[i] = e.Type()
	}
	return all
}

// invocation returns the code that calls a built-in.
func (g *generator) invocation(e *ir.Builtin, args []value) string {
	return g.callCode(e.Name, e.Type(), typesOf(e.Args), codesOf(args))
}

// effect calls a built-in now.
func (g *generator) effect(e *ir.Builtin, args []value) value {
	result := g.newValue(e.Type(), false, false)
	g.callInto(result, g.invocation(e, args))
	return result
}

func (g *generator) callInto(result value, call string) {
	if result.code == "" {
		g.emit("%s;", call)
	} else {
		g.emit("%s = %s;", result.code, call)
	}
}

func (g *generator) pure(e *ir.Builtin, args []value) value {
	for i := range args {
		if isFloat(e.Type()) && !analysis.Reinterprets(e) {
			args[i] = g.forNaNs(args[i], e.Args[i].Type())
		}
	}
	unset := g.resultUnset(e, args)
	result := g.builtinHoles(e, args, value{code: g.invocation(e, args), unset: unset})
	if analysis.Reinterprets(e) {
		return result
	}
	return g.tagNaN(e, result, e.Args, args)
}

func (g *generator) workItem(e *ir.Builtin, args []value) value {
	if g.probing {
		return value{code: fmt.Sprintf("cldbg_%s(%s)", e.Name, strings.Join(append([]string{"c"}, codesOf(args)...), ", "))}
	}
	return g.pure(e, args)
}

// twoResults has a function such as sincos store to a temporary, which then goes through the checks.
func (g *generator) twoResults(e *ir.Builtin, args []value) value {
	last := len(args) - 1
	second := e.Args[last].Type().Elem.Unqualified()
	p := g.through(e.Args[last], args[last], value{}, nil)
	inputs := slices.Clone(args[:last])
	for i := range inputs {
		inputs[i] = g.bind(inputs[i], e.Args[i].Type())
	}
	unset := g.keep("uint", g.resultUnset(e, inputs))
	result, other := g.newValue(e.Type(), false, false), value{code: g.temp(second), unset: unset}
	g.callWithOutput(e, result.code, codesOf(inputs), other.code)
	if isFloat(second) {
		other = g.tagNaN(e, other, e.Args[:last], inputs)
	}
	g.store(p, other, e)
	result.unset = unset
	return g.tagNaN(e, result, e.Args[:last], inputs)
}

// run returns the place of the elements that a vload or vstore moves. Halves are moved as their bits.
func (g *generator) run(e *ir.Builtin, args []value) place {
	last := len(args) - 1
	pointer, index := e.Args[last], e.Args[last-1]
	name, _, _ := strings.Cut(e.Name, "_rt")
	count, err := strconv.Atoi(strings.TrimLeftFunc(name, func(r rune) bool { return r > '9' }))
	if err != nil {
		count = 1
	}
	p, elem := g.through(pointer, args[last], args[last-1], index), pointer.Type().Elem
	kind, step := elem.Kind, count
	if kind == types.Half {
		kind = types.UShort
	}
	if strings.Contains(name, "a_half") {
		step += step & 1 & (step >> 1)
		p.align = step * elem.Size()
	}
	p.element = fmt.Sprintf("(%s * %d)", p.element, step)
	p.t, p.run, p.expr = types.VectorOf(kind, count), true, &ir.Index{X: pointer, Index: index}
	if g.probing {
		p.inside = g.ranges.RoomAfter(g.ranges.Room(pointer), index, step*p.stride) >= int64(p.size())
	}
	p.code = fmt.Sprintf("((%s)%s + %s)", g.names.spell(types.PointerTo(types.Scalar(kind).In(elem.Space))), p.pointer, p.element)
	return p
}

func (g *generator) vectorLoad(e *ir.Builtin, args []value) value {
	p := g.run(e, args)
	loaded := g.load(p, e)
	switch {
	case strings.Contains(e.Name, "_half"):
		bits := loaded.code
		loaded.code = fmt.Sprintf("vload_half%s(0, (__private half *)&%s)", width(p.t), bits)
		loaded = g.bind(loaded, e.Type())
		g.widenOrigins(loaded.code, e.Type(), bits, p)
	case isHalf(e.Type()):
		loaded.code = g.reinterpret(loaded.code, e.Type())
		loaded = g.forNaNs(loaded, e.Type())
		g.disown(loaded.code, e.Type(), p.space)
	}
	return loaded
}

func (g *generator) vectorStore(e *ir.Builtin, args []value) {
	data, t := args[0], e.Args[0].Type()
	p := g.run(e, args)
	_, rest, converts := strings.Cut(e.Name, "_half")
	if converts || isHalf(t) {
		data = g.bind(data, t)
	}
	watch := func() {
		if g.watchesNaNs() {
			g.inSpace(p, types.Global, func() { g.storeNaN(data.code, t, e) })
		}
	}
	if converts {
		bits := g.temp(p.t)
		g.emit("vstore_half%s(%s, 0, (__private half *)&%s);", rest, data.code, bits)
		watch()
		g.narrowOrigins(bits, p, data.code, t)
		data.code = bits
	} else if isHalf(t) {
		watch()
		data.code = g.reinterpret(data.code, p.t)
	}
	g.store(p, data, e)
}

func (g *generator) reinterpret(code string, t *types.Type) string {
	return fmt.Sprintf("__builtin_astype(%s, %s)", code, g.names.spell(t))
}

func (g *generator) atomic(e *ir.Builtin, args []value) value {
	operation := analysis.AtomicOperation(e)
	args[0] = g.bind(args[0], e.Args[0].Type())
	p := g.through(e.Args[0], args[0], value{}, nil)
	p.t = types.Scalar(p.t.Kind)
	access := accessAtomic | accessRead | accessWrite
	if operation == "load" {
		access &^= accessWrite
	}
	var expected place
	if analysis.Compares(e) && isPointer(e.Args[1].Type()) {
		expected = g.through(e.Args[1], args[1], value{}, nil)
		held := g.snapshot(g.load(expected, e), expected.valueType())
		args[1] = value{code: "&" + held.code, unset: held.unset}
		defer func() { g.store(expected, value{code: held.code}, e) }()
	}
	for i := 1; i < len(args); i++ {
		if t := e.Args[i].Type(); !isPointer(t) && !isIntegerConstant(e.Args[i]) {
			args[i] = g.bind(args[i], t)
		}
		g.use(args[i].unset, e, "the operand of "+e.Name)
	}
	result := g.newValue(e.Type(), false, p.marked)
	g.guarded(p, e, access, result, func(p place) {
		// Noted afterwards, it could seem to follow an access that its own value let through.
		switch {
		case operation == "init":
			g.race(p, e, sharedAccess{kind: accessWrite, stored: args[1].code, t: p.t})
		case operation == "load":
			g.race(p, e, g.atomicAccess(e, p.size(), false))
		default:
			g.race(p, e, g.atomicAccess(e, p.size(), true))
			g.noteRelease(p, e)
		}
		g.callInto(result, g.invocation(e, args))
		if result.code != "" {
			g.loadMarks(p, result)
		}
		if analysis.Overwrites(e) {
			g.storeMarks(p, value{})
		}
		g.watchAtomicNaN(p, e, args, result)
		g.recordAtomic(p, e, result, access&accessWrite != 0)
	})
	return result
}

func isWritablePointer(t *types.Type) bool { return isPointer(t) && t.Elem.Space != types.Constant }

// unseen runs code that the probes cannot see into, which may change whatever its pointers point to.
func (g *generator) unseen(node ir.Expr, exprs []ir.Expr, args []value, call func() value) value {
	var pointers []place
	for i, e := range exprs {
		if t := e.Type(); isWritablePointer(t) {
			args[i] = g.bind(args[i], t)
			pointers = append(pointers, g.located(g.through(e, args[i], value{}, nil)))
		}
	}
	result := call()
	for _, p := range pointers {
		if p.marked {
			g.emit("cldbg_store_marks(c, %[1]s, 0, %[1]s.size, 0);", p.object)
		}
		if !p.t.Const {
			g.recordClobber(p.object, node)
		}
	}
	return result
}

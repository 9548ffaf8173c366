package instrument

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/eval"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

// meeting prints a call that the whole group must make.
func (g *generator) meeting(e *ir.Builtin, class analysis.Class, args []value) (result value) {
	for i, arg := range args {
		switch t := e.Args[i].Type(); {
		case isIntegerConstant(e.Args[i]):
			// Some compilers crash on a barrier whose flags or scope are in a variable.
		case g.lockstep:
			args[i] = g.snapshot(arg, t)
		default:
			args[i] = g.bind(arg, t)
		}
	}
	if g.lockstep {
		if class == analysis.Collective {
			// Those that are off must not decide whether the others make the call.
			result = g.newValue(e.Type(), false, false)
			g.everyone("if (%s) %s = %s;", g.meet(e), result.code, g.invocation(e, args))
			return result
		}
		g.everyone("%s;", g.meet(e))
	}
	switch class {
	case analysis.Collective:
		return g.effect(e, args)
	case analysis.AsyncCopy:
		return g.asyncCopy(e, args)
	case analysis.Wait:
		g.waitEvents(e, args)
	default:
		if !g.lockstep {
			g.effect(e, args)
		}
		g.met(e, g.fencesOf(e, args[0].code, analysis.GroupScope))
	}
	return value{}
}

func isIntegerConstant(e ir.Expr) bool {
	if !e.Type().Kind.IsInteger() {
		return false
	}
	_, err := eval.Int(e)
	return err == nil
}

// fencesOf returns the flags that a barrier of some work-items honours. A narrower scope leaves only local memory, which ignores it.
func (g *generator) fencesOf(e *ir.Builtin, flags string, among analysis.Scope) string {
	if g.scopeOf(e) < among {
		return "(" + flags + " & CLK_LOCAL_MEM_FENCE)"
	}
	return flags
}

func (g *generator) met(e ir.Expr, fences string) {
	g.emit("cldbg_met(c, %s);", fences)
	g.noteFence(fences, analysis.DeviceScope)
	g.recordEvent(&record{kind: Barrier, node: e, pos: e.Pos()})
}

// meet returns the vote that finds a divergent meeting.
func (g *generator) meet(e *ir.Builtin) string {
	kind, size := diag.BarrierDivergence, g.plan.Launch.GroupSize()
	if class := analysis.Classify(e); class == analysis.AsyncCopy || class == analysis.Wait {
		kind = diag.AsyncCopy
	}
	message := func(d detail) string {
		return fmt.Sprintf("only %d of the group's %s reach this %s", d.a, diag.Count(size, "work-item"), e.Name)
	}
	arrived := g.site(kind, e, "arrived", func(d detail) description { return description{message: message(d)} })
	absent := g.site(kind, e, "absent", func(d detail) description {
		return description{message: message(d), related: g.notesAt(d.b, "the others go another way here")}
	})
	g.amend(arrived, func(s *site) { s.absent, g.sites[absent].hidden = g.sites[absent], true })
	return fmt.Sprintf("cldbg_meet(c, %d, %d)", arrived, absent)
}

// argumentsVary reports whether a call whose arguments the group must agree on may be given different ones.
func (g *generator) argumentsVary(e *ir.Builtin) bool {
	return analysis.Classify(e) == analysis.AsyncCopy && slices.ContainsFunc(e.Args[:len(e.Args)-1], g.uniform.Varies)
}

// asyncCopy has the group copy at once, through the checks. The shadow treats
// the copy as a work-item of its own, so a use before the wait is a race.
func (g *generator) asyncCopy(e *ir.Builtin, args []value) value {
	count, event := args[2].code, args[len(args)-1]
	if g.argumentsVary(e) {
		g.checkAgreement(e, args[:len(args)-1])
	}
	g.use(join(args[2].unset, event.unset), e, "an argument of "+e.Name)
	i := g.helper("ulong")
	var ends [2]place
	for side := range ends {
		index := i
		if pointer := e.Args[side].Type(); len(args) == 5 && pointer.Elem.Space != types.Local {
			index = fmt.Sprintf("(%s * %s)", i, args[3].code)
		}
		p := g.through(e.Args[side], args[side], value{}, nil)
		p.object = g.resolve(p.object, p.pointer, p.targets, p.space)
		p.code, p.element, p.expr, p.inside = fmt.Sprintf("%s[%s]", p.pointer, index), index, e, false
		// One element past the object is enough to report it, however long the copy claims to be.
		if ends[side] = p; p.space == types.Local {
			count = g.keep("ulong", fmt.Sprintf("min((ulong)%s, %s.size / %d + 1)", count, p.object, p.stride))
		}
	}
	id := g.site(diag.AsyncCopy, e, "unawaited", func(detail) description {
		return description{message: "the kernel ends without a wait_group_events for this copy"}
	})
	started := value{code: g.keep("ulong", fmt.Sprintf("cldbg_start_copy(c, %s, %d)", event.code, id))}
	g.nest(fmt.Sprintf("for (%[1]s = c->lane; %[1]s < %[2]s; %[1]s += c->group_size)", i, count), func() {
		g.store(ends[0], g.load(ends[1], e), e)
	})
	return started
}

// checkInFlight finds an access before the wait for a copy, which a barrier or another copy would hide from the race words.
func (g *generator) checkInFlight(p place, node ir.Node, shown, access int) {
	if !p.targets.Overlaps(g.facts.In(types.Local)) || !g.facts.Calls(analysis.AsyncCopy) {
		return
	}
	id := g.site(diag.AsyncCopy, node, "in flight", func(d detail) description {
		at, does := values.DecodePointer(d.a), "reads"
		if d.b&accessWrite != 0 {
			does = "writes"
		}
		o := g.object(uint64(at.Object))
		return description{message: fmt.Sprintf("%s %s before wait_group_events for the copy that %s it", verb(shown), elementName(o, at.Offset), does), cause: o.target}
	})
	found := g.keep("uint", fmt.Sprintf("cldbg_in_flight(c, %s, %s, %d, %d)", p.object, p.where(), p.size(), access))
	g.emit("if (%s) %s", found, fault(id, 0, 0, p.packed(), found))
}

// checkAgreement compares the sum of a hash of the arguments with what it is if all are equal.
func (g *generator) checkAgreement(e *ir.Builtin, args []value) {
	hash, sum := g.helper("uint"), g.helper("uint")
	g.everyone("%s = 0;", hash)
	for _, arg := range args {
		g.emit("%[1]s = (uint)((%[1]s ^ (ulong)%[2]s) * 0x9e3779b97f4a7c15ul >> 32);", hash, arg.code)
	}
	g.everyone("%s = cldbg_vote(c, %s);", sum, hash)
	id := g.site(diag.AsyncCopy, e, "arguments", func(detail) description {
		return description{message: "the work-items of a group give " + e.Name + " different arguments"}
	})
	g.nest(fmt.Sprintf("if (%s != %s * c->group_size)", sum, hash), func() {
		g.emit("%s", fault(id, 0, spoiledMemory, "0", "0"))
	})
}

func (g *generator) waitEvents(e *ir.Builtin, args []value) {
	i := g.helper("int")
	p := g.through(e.Args[1], args[1], value{}, nil)
	p.code, p.element, p.inside = fmt.Sprintf("%s[%s]", p.pointer, i), i, false
	id := g.site(diag.AsyncCopy, e, "event", func(detail) description {
		return description{message: "wait_group_events is given an event that no copy returned"}
	})
	g.nest(fmt.Sprintf("for (%[1]s = 0; %[1]s < %[2]s; %[1]s++)", i, args[0].code), func() {
		event := g.load(p, e)
		g.nest(fmt.Sprintf("if (!(%s & c->copies))", event.code), func() {
			g.emit("%s c->pending = 0; break;", fault(id, spoiledMemory, spoiledMemory, "0", "0"))
		})
		g.emit("c->pending &= ~%s;", event.code)
	})
	if !g.lockstep {
		g.emit("barrier(CLDBG_ALL_FENCES);")
	} else {
		g.everyone("barrier(CLDBG_ALL_FENCES);")
	}
	// A wait is no fence: it orders only the memory that copies use.
	g.emit("c->copy_waits++;")
	g.met(e, "0")
}

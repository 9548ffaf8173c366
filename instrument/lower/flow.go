package lower

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/analysis"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/record"
)

// A barrier that only part of a group reaches gives wrong results or a crash.
// Where analysis cannot rule that out, the group runs in lockstep: every
// work-item passes through every statement that holds a barrier, and one whose
// own path goes elsewhere is switched off until it comes to the label that it
// is waiting for. Each barrier then counts who is on, which finds exactly the
// real divergences and never executes one.

// Group knows how the work-items of a group meet.
type Group struct {
	*Unit
	Lockstep bool                 // the group may disagree about a meeting; a probe can ask for it too
	Meetings []*ir.Builtin        // the calls that the whole group must make
	Uniform  *analysis.Uniformity // nil without meetings or probes

	tags int // the labels that work-items wait for
}

func (g *Group) link(r *Runtime) {
	r.Include(source("group"), "")
	r.Limit("DIVERGENCE", "the rest of a group that was stopped at a barrier which only some of it reached")
	if !g.Table.HasBarriers() {
		return
	}
	for _, fn := range g.Facts.Funcs {
		if fn.Body != nil && g.Facts.Meets(fn) {
			ir.Walk(fn.Body, func(n ir.Node) bool {
				if call, ok := n.(*ir.Builtin); ok && call.Class.Meets() {
					g.Meetings = append(g.Meetings, call)
				}
				return g.Facts.Meets(n)
			})
		}
	}
	divides := func(u *analysis.Uniformity) bool {
		return slices.ContainsFunc(g.Meetings, func(call *ir.Builtin) bool { return u.Divider(call) != nil })
	}
	g.Uniform = g.Facts.UniformityGiven(g.Proof.Agreed)
	g.Lockstep = g.Edited || divides(g.Uniform) || g.suffers(device.SkippedBarriers) && !g.settlesSkips(divides)
}

// suffers reports whether a quirk that needs barriers must be worked around.
func (g *Group) suffers(quirk device.Quirk) bool { return g.Uniform != nil && g.Device.Has(quirk) }

// needsUnoptimized reports whether the kernel has a shape for which the only cure is to switch the optimiser off.
func (g *Group) needsUnoptimized() bool {
	return g.suffers(device.OptimizedLockstep) && g.Lockstep || g.suffers(device.SharedCounters) && slices.ContainsFunc(g.Facts.Funcs, jumpsBack)
}

// vote returns the code that tells whether the whole group has come to a meeting.
func (g *Group) vote(e *ir.Builtin) string {
	m := &Meeting{e, record.Silent, record.Silent}
	g.On.Meet.Raise(m)
	return fmt.Sprintf("cldbg_meet(c, %d, %d)", m.Arrived, m.Absent)
}

// Met counts a barrier that the group has passed.
func (g *Group) Met(e ir.Expr, fences string) {
	g.C.Line("c->barriers++;")
	g.On.Met.Raise(Met{e, fences})
}

// Fences returns the flags that a barrier of some work-items honours. A narrower scope leaves only local memory, which ignores it.
func Fences(e *ir.Builtin, flags string, among analysis.Scope) string {
	if scope, _ := analysis.ScopeOf(e); scope < among {
		return "(" + flags + " & CLK_LOCAL_MEM_FENCE)"
	}
	return flags
}

// target is where a jump goes: to a label or case, out of a loop or switch, or with no node out of the function.
type target struct {
	node ir.Node
	next bool // a loop's next iteration
}

// flow writes the branches and jumps of one function.
type flow struct {
	*Unit
	group  *Group
	labels map[target]string
	placed map[ir.Node]bool // the labels written so far

	stretcher *stretcher

	lockstep bool
	spread   map[ir.Node]bool // what the whole group passes through
	cases    map[*ir.Case]bool
	rewinds  map[*ir.Block][]rewind
}

func newFlow(group *Group, fn *ir.Func) *flow {
	f := &flow{
		Unit: group.Unit, group: group, labels: map[target]string{}, placed: map[ir.Node]bool{},
		spread: map[ir.Node]bool{}, cases: map[*ir.Case]bool{}, rewinds: map[*ir.Block][]rewind{},
	}
	if group.Lockstep && f.Facts.Meets(fn) {
		f.lockstep, f.C.Enabled = true, "!c->off"
		f.findSpread(fn.Body)
	}
	return f
}

func (f *flow) findSpread(body *ir.Block) {
	var mark func(n ir.Node) bool
	grew := true
	mark = func(n ir.Node) bool {
		c, _ := n.(*ir.Case)
		spread := f.Facts.Meets(n) || f.spread[n] || f.cases[c]
		ir.Children(n, func(child ir.Node) { spread = mark(child) || spread })
		if sw, ok := n.(*ir.Switch); ok && f.spread[sw.Body] {
			for _, c := range sw.Cases {
				grew, f.cases[c] = grew || !f.cases[c], true
			}
		}
		f.spread[n] = spread
		return spread
	}
	// A goto that passes nothing spread stays a goto.
	spans := gotoSpans(body)
	for grew {
		grew = false
		mark(body)
		for _, span := range spans {
			if !f.spread[span.label] && slices.ContainsFunc(span.block.List[span.first:span.last+1], func(n ir.Stmt) bool { return f.spread[n] }) {
				grew, f.spread[span.label] = true, true
			}
		}
	}
	for _, span := range spans {
		if span.backward && f.spread[span.label] {
			f.rewinds[span.block] = addRewind(f.rewinds[span.block], rewind{span.first, span.last, []*ir.Label{span.label}})
		}
	}
}

// waitsFor reports whether a jump to a target switches the work-item off instead.
func (f *flow) waitsFor(to target) bool {
	switch node := to.node.(type) {
	case nil:
		return f.lockstep
	case *ir.Switch:
		return f.spread[node.Body]
	}
	return f.spread[to.node]
}

func (f *flow) newTag() string {
	f.group.tags++
	return fmt.Sprint(f.group.tags)
}

// wait switches the work-item off until it reaches a tag, where resume switches it on.
func (f *flow) wait(tag string) {
	f.C.Line("c->off = %s; c->why = %d; goto %s;", tag, f.Spot(f.C.Pos), f.C.GuardEnd())
}

func (f *flow) resume(tag string) { f.C.Everyone("if (c->off == %s) c->off = 0;", tag) }

// label names a target, which land then writes.
func (f *flow) label(to target) string {
	switch {
	case f.labels[to] != "":
	case f.waitsFor(to):
		f.labels[to] = f.newTag()
	default:
		f.labels[to] = f.C.Fresh("l")
	}
	return f.labels[to]
}

func (f *flow) jump(to target) {
	if f.waitsFor(to) {
		f.wait(f.label(to))
	} else {
		f.C.Line("goto %s;", f.label(to))
	}
}

func (f *flow) jumpIf(cond string, to target) { f.C.If(cond, func() { f.jump(to) }) }

// land writes the place that jumps to a target reach, if there are any.
func (f *flow) land(to target) {
	switch label := f.labels[to]; {
	case label == "":
	case f.waitsFor(to):
		f.resume(label)
	default:
		f.C.Line("%s: ;", label)
	}
}

// branch writes an if statement; spread says that an arm needs the whole group.
func (f *flow) branch(cond string, spread bool, then, otherwise func()) {
	if !spread {
		f.C.If(cond, func() {
			then()
			if otherwise != nil {
				f.C.Raw("} else {")
				otherwise()
			}
		})
		return
	}
	skip, pos := f.newTag(), f.C.Pos
	f.C.If("!("+cond+")", func() { f.wait(skip) })
	then()
	if otherwise == nil {
		f.resume(skip)
		return
	}
	end := f.newTag()
	f.C.Pos = pos
	f.wait(end)
	f.resume(skip)
	otherwise()
	f.resume(end)
}

func (f *flow) dispatch(s *ir.Switch, tag string, body func()) {
	head := "switch (" + tag + ")"
	if f.spread[s.Body] {
		f.C.Nest(head, func() {
			for _, c := range s.Cases {
				f.C.Line("%s:", caseHead(c))
				f.jump(target{node: c})
			}
		})
		f.jump(target{node: s})
		body()
	} else {
		f.C.Nest(head, body)
	}
	f.land(target{node: s})
}

// arrive writes the label of a statement that has one.
func (f *flow) arrive(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.Label:
		f.placed[s] = true
		f.label(target{node: s})
		f.land(target{node: s})
	case *ir.Case:
		if f.cases[s] {
			f.land(target{node: s})
		} else {
			f.C.Line("%s: ;", caseHead(s))
		}
	}
}

func caseHead(c *ir.Case) string {
	switch {
	case c.Default:
		return "default"
	case c.Low != c.High:
		return fmt.Sprintf("case %#xul ... %#xul", uint64(c.Low), uint64(c.High))
	case c.Low >= 0:
		return fmt.Sprintf("case %d", c.Low)
	}
	return fmt.Sprintf("case %d - 1", c.Low+1) // the least long has no literal
}

func (f *flow) breakUnless(ballot []string) {
	f.C.Everyone("if (!cldbg_vote(c, %s)) break;", strings.Join(ballot, " || "))
}

// breakUnlessAnyoneIn leaves a loop unless some work-item is on, or waits for a label inside it.
func (f *flow) breakUnlessAnyoneIn(body ir.Stmt) {
	ballot := []string{"!c->off"}
	ir.Walk(body, func(n ir.Node) bool {
		_, isLabel := n.(*ir.Label)
		if c, _ := n.(*ir.Case); isLabel && f.spread[n] || f.cases[c] {
			ballot = append(ballot, "c->off == "+f.label(target{node: n}))
		}
		return f.spread[n]
	})
	f.breakUnless(ballot)
}

// statements writes a block's list, with a loop around each run that the group must repeat.
func (f *flow) statements(b *ir.Block, stmt func(ir.Stmt)) {
	next := 0
	upTo := func(end int) {
		if next < end {
			f.stretcher.write(b.List[next:end], f.spread, stmt)
			next = end
		}
	}
	for _, r := range f.rewinds[b] {
		upTo(r.first)
		f.C.Everyone("for (;;) {")
		upTo(r.last + 1)
		done := f.newTag()
		f.wait(done)
		var ballot []string
		for _, label := range r.labels {
			ballot = append(ballot, "c->off == "+f.label(target{node: label}))
		}
		f.breakUnless(ballot)
		f.C.Everyone("}")
		f.resume(done)
	}
	upTo(len(b.List))
}

package recorder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/profile"
	"github.com/cldbg/cldbg/record"
)

// Profile follows each work-item's blocks, tests and accesses, and leaves one of three things: the Totals of
// its counters, its number of Steps, or a Log. Rewriting fills in Layout, which is the same for all three.
type Profile struct {
	Leaves ProfileOutput
	// Sound says that a survey has shown that no check ever fails. Then memory needs no guards or marks, and loops no fuel.
	Sound  bool
	Layout *profile.Layout
}

// ProfileOutput writes what a Profile does at each count and each event.
type ProfileOutput interface {
	goal(l *launch.Launch) lower.Goal
	attach(k *lower.Kernel, layout *profile.Layout)
	count(k *lower.Kernel, counter profile.Counter, amount string)
	event(k *lower.Kernel, site *profile.Site, when, target, value string)
}

// Goal implements Recorder.
func (p *Profile) Goal(l *launch.Launch, _ record.Suspects) lower.Goal { return p.Leaves.goal(l) }

// Attach implements Recorder.
func (p *Profile) Attach(k *lower.Kernel) {
	p.Layout = &profile.Layout{Legend: k.Legend, Entries: map[*ir.Func]profile.Counter{}}
	if p.Sound {
		k.On.Guard, k.On.Spend, k.Marks.Demand = nil, nil, lower.Demand{}
	}
	p.Leaves.attach(k, p.Layout)
	n := &profiler{k: k, out: p.Leaves, layout: p.Layout, counters: map[*block]profile.Counter{}, lines: map[diag.Pos]int{}, tests: testsOf(k.Table)}
	k.On.Start.Do(func() { n.blocks = findBlocks(k) })
	k.On.Enter.Do(func(fn *ir.Func) { p.Layout.Entries[fn] = n.enter(n.blocks.entry[fn], "1") })
	k.On.Step.Do(n.step)
	k.On.Branch.Do(n.branch)
	k.On.Call.Do(func(at lower.Visit) { n.mark(at.Pos) })
	k.On.Iterate.Do(func(at lower.Visit) { n.mark(at.Pos) })
	k.On.ScopeEnd.Do(func(*ir.Block) { n.current = nil }) // a statement expression may have been left early
	k.On.Builtin.Do(n.builtin)
	k.On.Guard.Do(func(g *lower.Guard) { n.access(g.Access) })
	k.On.PixelGuard.Do(func(p *lower.Pixel) { n.access(p.Access) })
	k.On.Load.Do(n.narrow)
	k.On.Store.Do(n.narrow)
}

// A profiler numbers the counters and sites as the code is written.
type profiler struct {
	k        *lower.Kernel
	out      ProfileOutput
	layout   *profile.Layout
	blocks   *blocks
	counters map[*block]profile.Counter
	lines    map[diag.Pos]int
	tests    map[ir.Expr]ir.Node // what each condition belongs to

	current  *block // that runs as often as the code being written, or nil
	accessed lower.Access
	sites    []*profile.Memory // of that access
	narrowed bool
}

func testsOf(table *record.Table) map[ir.Expr]ir.Node {
	tests := map[ir.Expr]ir.Node{}
	for _, fn := range table.Funcs {
		if fn.Body == nil {
			continue
		}
		ir.Walk(fn.Body, func(n ir.Node) bool {
			switch n := n.(type) {
			case *ir.If:
				tests[n.Cond] = n
			case *ir.Loop:
				tests[n.Cond] = n
			case *ir.Switch:
				tests[n.Tag] = n
			case *ir.Cond:
				tests[n.Cond] = n
			}
			return true
		})
	}
	return tests
}

// enter returns a block's counter. If it has none yet, it is counted here, by an amount.
func (n *profiler) enter(b *block, amount string) profile.Counter {
	counter, counted := n.counters[b]
	if !counted {
		counter = profile.Counter(len(n.layout.Steps))
		n.counters[b], n.layout.Steps = counter, append(n.layout.Steps, 0)
		n.out.count(n.k, counter, amount)
	}
	return counter
}

// here returns a counter of the code being written.
func (n *profiler) here() profile.Counter {
	if n.current != nil {
		return n.counters[n.current]
	}
	return n.enter(&block{}, "1")
}

func (n *profiler) step(at lower.Visit) {
	n.current = n.blocks.at(at.Point)
	counter := n.enter(n.current, "1")
	n.layout.Steps[counter]++
	if jump, ok := at.Node.(*ir.Jump); ok {
		if _, isGoto := jump.Target.(*ir.Label); isGoto {
			n.mark(at.Pos)
		}
	}
	if !profile.IsStatement(at.Point) {
		return
	}
	pos := profile.LineOf(at.Pos)
	if _, known := n.lines[pos]; !known {
		n.lines[pos], n.layout.Lines = len(n.layout.Lines), append(n.layout.Lines, profile.LineCounters{Pos: pos})
	}
	if line := &n.layout.Lines[n.lines[pos]]; !slices.Contains(line.Counters, counter) {
		line.Counters = append(line.Counters, counter)
	}
}

func (n *profiler) site(s *profile.Site) *profile.Site {
	s.ID, n.layout.Sites = len(n.layout.Sites), append(n.layout.Sites, s)
	if !s.Pos.IsValid() {
		s.Pos = n.k.C.Pos
	}
	if s.ID == profile.MaxSites {
		n.k.Fail(s.Pos, "the kernel has more tests and accesses than a profile can number")
	}
	return s
}

// mark logs a place where lanes must wait for each other.
func (n *profiler) mark(pos diag.Pos) {
	n.out.event(n.k, n.site(&profile.Site{Pos: pos}), "", "0", "0")
}

func (n *profiler) builtin(b lower.Builtin) {
	switch b.Call.Class {
	case builtin.Barrier:
		n.layout.Barriers = append(n.layout.Barriers, n.here())
	case builtin.AsyncCopy, builtin.Wait: // which become loops
		n.current = nil
	}
}

func (n *profiler) branch(e lower.Evaluation) {
	owner := n.tests[e.Expr]
	if owner == nil || n.k.C.Static { // the left side of && or ||, or an assert
		n.current = nil
		return
	}
	test, arm := &profile.Test{Construct: profile.Conditional, Arms: []string{"not taken", "taken"}}, "!!("+e.Value.Code+")"
	switch owner := owner.(type) {
	case *ir.If:
		test.Construct = profile.If
	case *ir.Loop:
		test.Construct = profile.Loop
	case *ir.Switch:
		test.Construct = profile.Switch
		test.Arms, arm = n.arms(owner, e.Value.Code)
	}
	if step := n.k.Table.Step(owner); step != nil && !n.blocks.mayJump(e.Expr) {
		if test.Construct == profile.Loop {
			step = n.k.Table.Point(owner, record.TestPoint)
		}
		n.current = n.blocks.at(step)
	}
	taken := n.blocks.taken[e.Expr]
	if taken == nil {
		taken = &block{}
	}
	test.Total, test.Taken = n.here(), n.enter(taken, arm+" != 0")
	n.out.event(n.k, n.site(&profile.Site{Pos: e.Expr.Pos(), Expr: e.Expr, Test: test}), "", "0", arm)
	n.current = nil
}

// arms returns the names of a switch's arms, and the code that chooses one. Labels in a row share an arm.
func (n *profiler) arms(s *ir.Switch, tag string) (names []string, code string) {
	t := s.Tag.Type()
	tag, names = n.k.C.Hold(t, tag), []string{"default"}
	body := func(c *ir.Case) *ir.Case {
		for next, ok := c, true; ok; next, ok = c.Body.(*ir.Case) {
			c = next
		}
		return c
	}
	index := map[*ir.Case]int{}
	if i := slices.IndexFunc(s.Cases, func(c *ir.Case) bool { return c.Default }); i >= 0 {
		index[body(s.Cases[i])] = 0
	}
	terms := []string{"0"}
	for _, c := range s.Cases {
		if _, named := index[body(c)]; !named {
			index[body(c)], names = len(names), append(names, fmt.Sprint("case ", c.Low))
		}
		if arm := index[body(c)]; arm > 0 {
			bound := func(b int64) string { return n.k.C.Cast(fmt.Sprintf("%#xul", uint64(b)), t) }
			terms = append(terms, fmt.Sprintf("%d * ((%s >= %s) & (%[2]s <= %[4]s))", arm, tag, bound(c.Low), bound(c.High)))
		}
	}
	return names, "(" + strings.Join(terms, " + ") + ")"
}

// access makes a site for each shared space that an access may reach. It counts even if a guard then refuses it.
func (n *profiler) access(a lower.Access) {
	n.accessed, n.sites, n.narrowed = a, nil, false
	objects := n.k.Table.ObjectsIn(a.Targets)
	for _, space := range []types.Space{types.Global, types.Local, types.Constant} {
		m := &profile.Memory{Space: space, Kind: a.Kind, Type: a.Type.Unqualified(), Parts: []profile.Part{{Size: int64(a.Size())}}}
		var matches []string
		target := "0"
		for _, o := range objects {
			if o.Space != space || a.Space != space && a.Space != types.Generic {
				continue
			}
			m.Logged = space != types.Constant && o.Type.Kind != types.Image
			if len(objects) == 1 {
				m.Targets = []profile.Target{{Object: o, Counter: n.here()}}
				break
			}
			match := fmt.Sprintf("(%s.id == %d)", a.Object, o.ID)
			target, matches = fmt.Sprintf("%s + %d * %s", target, len(m.Targets), match), append(matches, match)
			m.Targets = append(m.Targets, profile.Target{Object: o, Counter: n.enter(&block{}, match)})
		}
		if len(m.Targets) == 0 {
			continue
		}
		if len(m.Targets) > 1<<profile.TargetBits {
			n.k.Fail(n.k.C.Pos, "this access may reach more buffers than a profile can number")
		}
		n.sites = append(n.sites, m)
		e := accessedBy(a)
		if s := n.site(&profile.Site{Pos: e.Pos(), Expr: e, Memory: m}); m.Logged {
			n.out.event(n.k, s, strings.Join(matches, " | "), target, a.Where())
		}
	}
}

// accessedBy returns the expression that the user would call an access.
func accessedBy(a lower.Access) ir.Expr {
	if call, ok := a.Node.(*ir.Builtin); ok {
		return call
	}
	return a.Expr
}

// narrow confines the latest access to the lanes of a vector that it really reads or writes.
func (n *profiler) narrow(part lower.Access) {
	if part.Node != n.accessed.Node || part.Space != n.accessed.Space || part.Size() == n.accessed.Size() {
		return
	}
	lane := profile.Part{Offset: int64(part.At - n.accessed.At), Size: int64(part.Size())}
	for _, m := range n.sites {
		if !n.narrowed {
			m.Type, m.Parts = part.Type.Unqualified(), nil
		}
		if !slices.Contains(m.Parts, lane) {
			m.Parts = append(m.Parts, lane)
		}
	}
	n.narrowed = true
}

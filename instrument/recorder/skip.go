package recorder

import (
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// Skip records a short window of the history of Settings.Item, from shortly before its first step at or after Settings.Place.
// Of all that comes before, it keeps only the events that still say something, as record.Kept describes.
//
// It numbers and hashes its events as Trace does, so a Trace can go on from its window.
// It is a build of its own, so that only those who go deep into a history wait for its inlined probes.
type Skip struct{}

// Goal implements Recorder.
func (Skip) Goal(*launch.Launch, record.Suspects) lower.Goal {
	return lower.Goal{Reporting: lower.Describes, Steps: true, Skips: true, Bulk: record.SkipBytes}
}

type skipper struct {
	*lower.Kernel
	kept  *record.Kept
	loops map[*record.Point]int // the entry of each loop's start
}

// Attach implements Recorder.
func (Skip) Attach(k *lower.Kernel) {
	r := k.Runtime
	k.Kept = &record.Kept{OutAt: r.Output("SKIP", record.SkipOutWords)}
	s := &skipper{Kernel: k, kept: k.Kept, loops: map[*record.Point]int{}}
	s.approachPlace()
	attachTracer(k, s.direct)
	r.DefineAll(record.SkipConstants())
	r.Include(source("skip"), "__global uint *fixed; ulong clock; uint from, room, limit, wanted, writes;")
	k.On.Begin.Do(func() {
		if !k.Table.HasBarriers() {
			k.C.Line("if (!c->focus) return;")
		}
		k.C.Line("cldbg_begin_skip(c);")
	})
	k.On.End.Do(func() { k.C.Line("cldbg_end_skip(c);") })
	k.On.Finish.Do(s.reserve)
}

// approachPlace compares with the place only outside the innermost loops, where nearly all time is spent, and outside
// the functions that have no loop. The window opens at the start of such an iteration or call, if the place lies in it.
func (s *skipper) approachPlace() {
	hasLoop := holdersOfLoops(s.Table)
	compared := func(p *record.Point) bool {
		if len(p.Loops) > 0 {
			return hasLoop[p.Loops[len(p.Loops)-1].Node]
		}
		return hasLoop[p.Func] || p.Func == s.Table.Kernel
	}
	followPlace(s.Kernel, func(p *record.Point) bool {
		return hasLoop[p.Node] && p.Kind == record.LoopPoint || p.Callee != nil && hasLoop[p.Callee]
	})
	approach := func(at lower.Visit) {
		if compared(at.Point) && (at.Callee == nil || !hasLoop[at.Callee]) {
			s.C.Line("cldbg_approach(c, _depth + %d, %d);", at.Depth, at.ID)
		}
	}
	s.On.Step.Do(approach)
	s.On.Call.Do(approach)
	onMove(s.Kernel, func(loop *record.Point, m lower.Move) {
		innermost, isIteration := !hasLoop[loop.Node], m.Depth > 2*len(loop.Loops)
		if isIteration {
			s.C.Line("cldbg_iterate(c, %d, %s, %t);", s.loops[loop], m.Code, innermost)
			// That probe branches, and a loop with a barrier must keep one back edge. In lockstep it ends with a barrier already.
			if s.Device.Has(device.SplitBackEdges) && s.Facts.Meets(loop.Node) && !s.Group.Lockstep {
				s.C.Line("barrier(CLK_LOCAL_MEM_FENCE);")
			}
		} else if innermost {
			s.C.Line("cldbg_enter(c, _depth + %[1]d, %[2]s); cldbg_aim(c, _depth + %[1]d + 1);", m.Depth, m.Code)
		}
	})
}

// holdersOfLoops returns the functions and the loops that have a loop in them, or in what they call.
func holdersOfLoops(table *record.Table) map[any]bool {
	holders := map[any]bool{}
	noteAround := func(p *record.Point) {
		holders[p.Func] = true
		for _, loop := range p.Loops {
			holders[loop.Node] = true
		}
	}
	seen := map[*ir.Func]bool{}
	for _, p := range table.Points {
		if p.Kind != record.LoopPoint {
			continue
		}
		noteAround(p)
		if !seen[p.Func] {
			seen[p.Func] = true
			for _, call := range table.CallsTo(p.Func) {
				noteAround(call)
			}
		}
	}
	return holders
}

// direct sends an event to the entry that keeps the latest of its kind, if it is of use later.
func (s *skipper) direct(e upcoming) {
	if e.Words > record.SkipEventWords {
		s.Fail(e.Pos, "this value is too large to skip over")
	}
	switch {
	case e.Kind == record.Print:
		s.C.Line("cldbg_remark(c, %d);", e.Words)
	case e.fixed || e.Kind == record.Return || e.Kind == record.LoopNext || e.Kind == record.Barrier:
		s.C.Line("cldbg_forget(c, %d);", e.Words)
	case e.Dynamic:
		s.C.Line("cldbg_keep_at(c, %d, %d, %s);", s.kept.Own.Add(e.Layout), e.Words, e.pointer)
	default:
		entry := s.kept.Fixed.Add(e.Layout)
		steps := 0
		if e.Kind == record.Step {
			steps = 1
		}
		s.C.Line("cldbg_keep(c, %d, %d, %d);", entry, e.Words, steps)
		if e.Kind == record.LoopStart {
			s.loops[e.Point] = entry
		}
	}
	if e.shared && e.Dynamic {
		s.C.Line("cldbg_share(c, %d, %d, true, %s);", s.kept.Others.Add(e.Layout), e.Words, e.pointer)
	} else if e.shared {
		s.C.Line("cldbg_share(c, %d, %d, false, 0);", s.kept.Others.Add(e.Layout), e.Words)
	}
}

func (s *skipper) reserve() {
	kept := s.kept
	kept.At = 2 * int(s.Runtime.ReserveBulk(uint64(kept.Words(s.Launch)/2)))
	s.Runtime.DefineAll(map[string]any{
		"KEPT_AT": kept.At, "FIXED_WORDS": kept.Fixed.Words, "OWN_WORDS": kept.Own.Words, "OWN_ROWS": kept.OwnRows(), "OTHERS_WORDS": kept.Others.Words,
	})
}

package recorder

import (
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// Skip records a short window of the history of Settings.Item, from its first step at or after Settings.Place.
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
	followPlace(k, everyPoint)
	k.On.Step.Do(func(at lower.Visit) { k.C.Line("cldbg_step(c, _depth + %d, %d);", at.Depth, at.ID) })
	attachTracer(k, s.direct)
	r.DefineAll(record.SkipConstants())
	r.Setting("KEPT", func(record.Settings) uint64 { return uint64(s.kept.At) })
	r.Include(source("skip"), "__global uint *kept, *fixed; ulong clock; uint from, room, limit, writes;")
	k.On.Begin.Do(func() {
		if !k.Table.HasBarriers() {
			k.C.Line("if (!c->focus) return;")
		}
		k.C.Line("cldbg_begin_skip(c);")
	})
	k.On.End.Do(func() { k.C.Line("cldbg_end_skip(c);") })
	onMove(k, func(loop *record.Point, m lower.Move) {
		if m.Depth > 2*len(loop.Loops) { // it is not the loop's ID
			k.C.Line("cldbg_iterate(c, %d, %s);", s.loops[loop], m.Code)
		}
	})
	k.On.Finish.Do(s.reserve)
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
		s.C.Line("cldbg_keep(c, %d, %d);", entry, e.Words)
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
		"FIXED_WORDS": kept.Fixed.Words, "OWN_WORDS": kept.Own.Words, "OWN_ROWS": kept.OwnRows(), "OTHERS_WORDS": kept.Others.Words,
	})
}

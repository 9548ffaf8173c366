package recorder

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/profile"
	"github.com/cldbg/cldbg/record"
)

// Log leaves some of the events of some groups. Which ones can change from run to run.
type Log struct {
	Room  uint64 // in 64-bit words
	Alone bool   // only the groups that were added are launched, as Settings says

	shift   int
	list    []uint64
	entries int // where they start in the list
	used    uint64
	windows []window
	groups  []uint64 // three ids for each
	launch  *launch.Launch
}

// window is a part of the bulk memory that one lane logs to.
type window struct {
	stream   *profile.Stream
	at, room uint64
}

const (
	tableBits = 14
	// LogHead is the words before each lane's events: how many it had from there on, and the step of the first.
	LogHead = 2
)

func (l *Log) goal(*launch.Launch) lower.Goal { return lower.Goal{Bulk: 8 * (1 + l.Room)} }

func (l *Log) attach(k *lower.Kernel, _ *profile.Layout) {
	k.Runtime.Include(source("log"), "ulong event, steps, moved_x, moved_y, moved_z; uint log_at, log_room;")
	k.Runtime.DefineAll(map[string]any{"LOG_HEAD": LogHead, "SITE_SHIFT": profile.SiteShift, "TARGET_SHIFT": profile.OffsetBits})
	k.Runtime.Setting("TABLE_SHIFT", func(record.Settings) uint64 { return uint64(l.shift) })
	k.Runtime.Setting("ENTRIES", func(record.Settings) uint64 { return uint64(l.entries) })
	k.Runtime.Setting("CHOSEN", func(record.Settings) uint64 {
		if l.Alone {
			return uint64(len(l.list))
		}
		return 0
	})
	k.Runtime.List = func(record.Settings) []uint64 { return slices.Concat(l.list, l.groups) }
	k.On.Begin.Do(func() { k.C.Line("cldbg_begin_log(c);") })
	k.On.Enter.Do(func(*ir.Func) { k.C.Local("ulong _step = 0;") })
	k.On.Step.Do(func(lower.Visit) { k.C.Line("_step = c->steps++;") })
	k.On.End.Do(func() { k.C.Line("cldbg_end_log(c);") })
}

func (*Log) count(*lower.Kernel, profile.Counter, string) {}

func (*Log) event(k *lower.Kernel, site *profile.Site, when, target, value string) {
	log := func() { k.C.Line("cldbg_log_event(c, %d, %s, %s, _step);", site.ID, target, value) }
	if when == "" {
		log()
	} else {
		k.C.If(when, log)
	}
}

// Clear makes the next run of a launch log nothing.
func (l *Log) Clear(of *launch.Launch) {
	last := of.GroupCount() - 1
	l.shift = max(bits.Len64(last)-tableBits, 0)
	l.entries = int(last>>l.shift) + 1
	l.list, l.used, l.windows = make([]uint64, l.entries+2), 0, nil
	l.launch, l.groups = of, nil
}

// Settings returns those of the next run, given those of a run of the whole launch.
func (l *Log) Settings(s record.Settings) record.Settings {
	if l.Alone {
		s.OneGroup, s.Item, s.MoreGroups = true, 0, [3]uint64{uint64(len(l.groups)/3 - 1)}
	}
	return s
}

// Add makes it log each lane of a group from its next event on, and as many as room says. It reports whether they fit.
func (l *Log) Add(group uint64, lanes []profile.Stream, room func(*profile.Stream) uint64) bool {
	needed := uint64(0)
	for i := range lanes {
		needed += LogHead + room(&lanes[i])
	}
	slot := group >> l.shift
	if l.list[slot] != 0 || l.used+needed > l.Room {
		return false
	}
	l.list[slot] = (group+1)<<32 | uint64(len(l.list)-l.entries)
	id := profile.GroupID(l.launch, group)
	l.groups = append(l.groups, id[:]...)
	for i := range lanes {
		w := window{&lanes[i], 1 + l.used, room(&lanes[i])}
		l.list, l.windows = append(l.list, lanes[i].Done, w.at<<32|w.room), append(l.windows, w)
		l.used += LogHead + w.room
	}
	return true
}

// Read gives each stream that was added its events and their total.
func (l *Log) Read(bulk record.Reader) error {
	data, err := bulk(0, 8*(1+l.used))
	if err != nil {
		return err
	}
	// This saves a copy. The device is little-endian, like every host that cldbg builds for.
	words := unsafe.Slice((*profile.Event)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/8)
	for _, w := range l.windows {
		left := uint64(max(int64(words[w.at]), 0)) // atomics may make a history shorter than it was in the last run
		w.stream.Total, w.stream.Events = w.stream.Done+left, words[w.at+LogHead:][:min(left, w.room)]
	}
	return nil
}

// FirstStep returns the step in which the stream of this index logged its first event, if it logged one.
func (l *Log) FirstStep(bulk record.Reader, index int) (step uint64, logged bool, err error) {
	head, err := bulk.Words(2*int(l.windows[index].at), 2*LogHead)
	if err != nil {
		return 0, false, err
	}
	return head.Pair(2), int64(head.Pair(0)) > 0, nil
}

package recorder

// Most work-items count exactly what their lane counts in any other group. So one group is run first, to learn the
// usual counts, and each work-item then adds only what it has more or less. That takes no barrier, and mostly no atomic.

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/instrument/lower"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/profile"
	"github.com/cldbg/cldbg/record"
)

// counting keeps a work-item's counters in its context.
type counting struct {
	Wide bool // a counter may pass 32 bits
}

func (c counting) declare(k *lower.Kernel, layout *profile.Layout) {
	k.On.Finish.Do(func() {
		for counter := range layout.Steps {
			k.Runtime.Field("%s n%d;", map[bool]string{false: "uint", true: "ulong"}[c.Wide], counter)
		}
	})
}

func (counting) count(k *lower.Kernel, counter profile.Counter, amount string) {
	k.C.Line("c->n%d += %s;", counter, amount)
}

func (counting) event(*lower.Kernel, *profile.Site, string, string, string) {}

// stepsOf returns the code of a work-item's steps, as far as 32 bits hold them.
func stepsOf(layout *profile.Layout) string {
	terms := []string{"0ul"}
	for counter, weight := range layout.Steps {
		if weight > 0 {
			terms = append(terms, fmt.Sprintf("%dul * c->n%d", weight, counter))
		}
	}
	return "convert_uint_sat(" + strings.Join(terms, " + ") + ")"
}

// Steps leaves each work-item's number of steps in a word.
type Steps struct{ counting }

func (*Steps) goal(l *launch.Launch) lower.Goal { return lower.Goal{Items: 4 * l.Items()} }

func (s *Steps) attach(k *lower.Kernel, layout *profile.Layout) {
	s.declare(k, layout)
	k.On.End.Do(func() { k.C.Line("c->items[c->item] = %s;", stepsOf(layout)) })
}

// Totals leaves the sums of all work-items' counters, which Read returns.
type Totals struct {
	counting

	layout  *profile.Layout
	stripes int    // work-items in a row add to different words
	bulkAt  uint64 // in 64-bit words
	usual   []uint32
	group   uint64 // that had them
}

// A tally is three rows, with a word for each stripe. The sums take two of them.
// After the tallies of the counters and the lines, one more has other things in its rows.
const (
	firstRow                      = 2
	mostRow, leastRow, alteredRow = 0, 1, 2
	tallyRows                     = 3

	mostStripes = 4096
	tallyRoom   = 1 << 21 // words, unless one group needs more
)

func (*Totals) goal(*launch.Launch) lower.Goal { return lower.Goal{} }

func (t *Totals) attach(k *lower.Kernel, layout *profile.Layout) {
	t.layout = layout
	t.declare(k, layout)
	k.Runtime.Include(source("totals"), "")
	k.Runtime.Setting("LANES", func(record.Settings) uint64 { return k.Launch.GroupSize() })
	k.Runtime.List = func(record.Settings) []uint64 {
		list := make([]uint64, (len(layout.Steps)*t.lanes()+1)/2)
		for i, count := range t.usual {
			list[i/2] |= uint64(count) << (i % 2 * 32)
		}
		return list
	}
	k.On.End.Do(func() { t.flush(k) })
}

func (t *Totals) lanes() int { return int(t.layout.Launch.GroupSize()) }

// unions returns the different sets of counters that lines have, and the index of each line's. The work-items of each set have a tally.
func (t *Totals) unions() (unions [][]profile.Counter, ofLine []int) {
	index := map[string]int{}
	for _, line := range t.layout.Lines {
		key := fmt.Sprint(line.Counters)
		if _, known := index[key]; !known {
			index[key], unions = len(unions), append(unions, line.Counters)
		}
		ofLine = append(ofLine, index[key])
	}
	return unions, ofLine
}

func (t *Totals) flush(k *lower.Kernel) {
	unions, _ := t.unions()
	counters := len(t.layout.Steps)
	tallies := counters + len(unions) + 1
	wanted := max(2, t.lanes(), int(min(k.Launch.Items(), mostStripes, uint64(tallyRoom/tallyRows/tallies))))
	t.stripes = 1 << bits.Len(uint(wanted-1))
	t.bulkAt = k.Runtime.ReserveBulk(lower.CeilDiv(uint64(tallies*tallyRows*t.stripes), 2))

	const inlinedTallies = 16 // more would slow the build down
	k.Runtime.DefineAll(map[string]any{"WIDE_TALLIES": k.Device.Atomics64, "TALLY": "CLDBG_COLD"})
	if tallies <= inlinedTallies {
		k.Runtime.Define("TALLY", "CLDBG_HOT")
	}

	unusual := k.C.Set("ulong", "c->spoiled | c->muted")
	for counter := range counters {
		k.C.Line("%s |= c->n%d ^ cldbg_usual(c, %[2]d);", unusual, counter)
	}
	k.C.If(unusual, func() {
		stripes := k.C.Set("uint", k.Runtime.Number(uint64(t.stripes)))
		stripe := k.C.Set("uint", fmt.Sprintf("((uint)c->group * (uint)c->params[CLDBG_P_LANES] + c->lane) & (%s - 1)", stripes))
		all := k.C.Set("__global uint *", fmt.Sprintf("(__global uint *)(c->bulk + %s)", k.Runtime.Number(t.bulkAt)))
		row := func(tally, row int) string { return fmt.Sprintf("%s + %d * %s", all, tally*tallyRows+row, stripes) }
		last := func(which int) string { return row(tallies-1, which) + " + " + stripe }
		add := func(tally int, count, usual string) {
			k.C.Line("if (%s != %s) cldbg_tally(%s, %s, %s, %[1]s, %[2]s, c->item);", count, usual, row(tally, 0), stripe, stripes)
		}
		for counter := range counters {
			add(counter, fmt.Sprint("c->n", counter), fmt.Sprintf("cldbg_usual(c, %d)", counter))
		}
		for i, union := range unions {
			add(counters+i, anyOf("c->n%d", union), anyOf("cldbg_usual(c, %d)", union))
		}
		steps := k.C.Set("uint", stepsOf(t.layout))
		k.C.Line("cldbg_raise(%s, %s); cldbg_raise(%s, ~%[2]s);", last(mostRow), steps, last(leastRow))
		k.C.Line("if (c->spoiled | c->muted) *(%s) = 1;", last(alteredRow))
	})
}

func anyOf(format string, counters []profile.Counter) string {
	terms := make([]string, len(counters))
	for i, counter := range counters {
		terms[i] = fmt.Sprintf(format, counter)
	}
	return "(uint)!!(" + strings.Join(terms, " | ") + ")"
}

// tallies is the bulk memory after a run.
type tallies struct {
	words   record.Words
	stripes int
}

func (t *Totals) tallies(bulk record.Reader, count int) (tallies, error) {
	words, err := bulk.Words(2*int(t.bulkAt), count*tallyRows*t.stripes)
	return tallies{words, t.stripes}, err
}

func (t tallies) at(tally, row, stripe int) uint32 {
	return t.words.At((tally*tallyRows+row)*t.stripes + stripe)
}

func (t tallies) part(tally, stripe int) uint64 {
	return t.words.Pair(tally*tallyRows*t.stripes + 2*stripe)
}

func (t tallies) sum(tally int) (sum uint64) {
	for stripe := range t.stripes {
		sum += t.part(tally, stripe)
	}
	return sum
}

func (t tallies) most(tally, row int) (most uint32) {
	for stripe := range t.stripes {
		most = max(most, t.at(tally, row, stripe))
	}
	return most
}

// Learn takes as usual what a run of one group left. All groups must have the same size.
func (t *Totals) Learn(bulk record.Reader, group uint64) error {
	counters, lanes := len(t.layout.Steps), t.lanes()
	left, err := t.tallies(bulk, counters)
	if err != nil {
		return err
	}
	t.usual, t.group = make([]uint32, counters*lanes), group
	for i := range t.usual {
		t.usual[i] = uint32(left.part(i/lanes, int((group*uint64(lanes)+uint64(i%lanes))%uint64(t.stripes))))
	}
	return nil
}

// Read returns what a run of the whole launch counted.
func (t *Totals) Read(bulk record.Reader) (*profile.Counts, error) {
	unions, ofLine := t.unions()
	counters := len(t.layout.Steps)
	last := counters + len(unions)
	left, err := t.tallies(bulk, last+1)
	if err != nil {
		return nil, err
	}
	c := &profile.Counts{MaxSteps: uint64(left.most(last, mostRow)), MinSteps: uint64(^left.most(last, leastRow)), Altered: left.most(last, alteredRow) != 0}
	for counter := range counters {
		c.Sums, c.First = append(c.Sums, left.sum(counter)), append(c.First, uint64(^left.most(counter, firstRow)))
	}
	reached := make([]uint64, len(unions))
	for i := range unions {
		reached[i] = left.sum(counters + i)
	}
	if t.usual != nil {
		t.addUsual(c, unions, reached)
	}
	for _, union := range ofLine {
		c.Reached = append(c.Reached, reached[union])
	}
	if slices.ContainsFunc(reached, func(n uint64) bool { return n > t.layout.Launch.Items() }) {
		return nil, record.ErrRecords
	}
	return c, nil
}

// addUsual adds what every group was taken to count.
func (t *Totals) addUsual(c *profile.Counts, unions [][]profile.Counter, reached []uint64) {
	l := t.layout.Launch
	for lane, item := range profile.ItemsOf(l, t.group) {
		count := func(counter profile.Counter) uint64 { return uint64(t.usual[int(counter)*t.lanes()+lane]) }
		var steps uint64
		for counter, weight := range t.layout.Steps {
			n := count(profile.Counter(counter))
			c.Sums[counter] += n * l.GroupCount()
			steps += n * weight
			if n > 0 {
				c.First[counter] = min(c.First[counter], item)
			}
		}
		steps = min(steps, math.MaxUint32)
		c.MinSteps, c.MaxSteps = min(c.MinSteps, steps), max(c.MaxSteps, steps)
		for i, union := range unions {
			if slices.ContainsFunc(union, func(counter profile.Counter) bool { return count(counter) > 0 }) {
				reached[i] += l.GroupCount()
			}
		}
	}
}

package record

// A Skip leaves a short window from deep in a history, and of the events before it only the latest about each thing:
// the latest run of each statement, and the latest access that it made to each address. Replayed in order, those give the
// same state as the whole history would.

import (
	"cmp"
	"errors"
	"slices"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/launch"
)

// ErrNoShortcut means that the start of a history cannot be skipped, so all of it must be traced.
var ErrNoShortcut = errors.New("the history cannot be skipped")

// Sizes, in words. The bulk memory has the window, the group's log, the evicted entries, and then the rows.
const (
	SkipEventWords = 1 << 14 // the most of one event
	skipRoom       = 1 << 16
	skipWindow     = skipRoom + SkipEventWords
	skipShared     = 1 << 18
	evictedAt      = skipWindow + skipShared
	evictedWords   = 1 << 19
	ownWords       = 1 << 19 // the most in the work-item's own rows
	othersRows     = 31

	SkipBytes = 4 * (evictedAt + evictedWords) // all but the rows
)

// The words of an entry. The event follows.
const (
	entryEnd = iota // of the event in the history, so never 0; in others' rows, a count
	entrySteps
	entryBarriers
	entryItem
	entryHead
	entryIteration = entryItem // instead, at a loop's start
)

// The words that a Skip adds to the output.
const (
	skipWords = iota
	skipSteps
	skipBarriers
	skipRemarks
	skipEvicted
	SkipOutWords // how many there are
)

// SkipConstants returns the numbers above, by the names that the probes know them by after CLDBG_.
func SkipConstants() map[string]any {
	return map[string]any{
		"SKIP_ROOM": skipRoom, "WINDOW_WORDS": skipWindow, "SHARED_WORDS": skipShared, "EVICTED_AT": evictedAt, "EVICTED_WORDS": evictedWords,
		"OTHERS_ROWS": othersRows, "ENTRY_BARRIERS": entryBarriers, "ENTRY_ITEM": entryItem, "ENTRY_ITERATION": entryIteration, "ENTRY_HEAD": entryHead,
		"SKIP_WORDS": skipWords, "SKIP_STEPS": skipSteps, "SKIP_BARRIERS": skipBarriers, "SKIP_REMARKS": skipRemarks, "SKIP_EVICTED": skipEvicted,
	}
}

// Row is entries side by side, one for each of some layouts.
type Row struct {
	Words  int
	starts []int
}

// Add returns where the entry for one more layout starts.
func (r *Row) Add(layout *Layout) int {
	start := r.Words
	r.starts = append(r.starts, start)
	r.Words += entryHead + layout.Words + layout.Words%2 // so that the next is aligned for 64 bits
	return start
}

// Kept says where a Skip keeps events. An address chooses a row, and an entry that is wanted for another address is evicted to a log.
type Kept struct {
	Fixed  Row // there is one, and a spare, for the events that name no address
	Own    Row // for the work-item's other events
	Others Row // for the stores that the rest of its group share; each has rows of its own

	At, OutAt int // words of the bulk memory, and of the output
}

// OwnRows returns the largest of a few primes for which there is room.
func (k *Kept) OwnRows() int {
	for _, rows := range []int{4093, 1021, 251, 61} {
		if rows*k.Own.Words <= ownWords {
			return rows
		}
	}
	return 13
}

// Words returns the size of all rows.
func (k *Kept) Words(l *launch.Launch) int {
	return 2*k.Fixed.Words + k.OwnRows()*k.Own.Words + int(l.GroupSize())*othersRows*k.Others.Words
}

// KeptEvent is the latest event about something.
type KeptEvent struct {
	Event
	End       uint64 // how many words of the history end with it,
	Steps     uint64 // how many steps were reached by then,
	Barriers  uint32 // and how many barriers passed
	Iteration uint32 // the latest of a LoopStart's loop
}

// Shortcut is a history from a Position on, with what remains of the events before it.
type Shortcut struct {
	*Window // it begins with a Step or a Call
	From    Position
	Steps   uint64 // that come before
	Remarks uint64 // the words up to the end of the last Fault or Print among them, which are not kept

	Own    []KeptEvent   // in order
	Others []SharedStore // ordered by Before, and each work-item's in its own order
}

// ReadShortcut reads the result of a Skip. The group has split its stores at s.From.Barriers. If the window opens at
// another number, the Shortcut has only its From, and another run must be given that.
func ReadShortcut(l *Legend, s Settings, out, bulk Reader) (*Shortcut, error) {
	head, err := out.Words(0, l.Kept.OutAt+SkipOutWords)
	if err != nil {
		return nil, err
	}
	told, muted := head[4*l.Kept.OutAt:], head.At(outMuted)
	cut := &Shortcut{
		From:  Position{uint64(told.At(skipWords)), told.At(skipBarriers), head.At(outHash)},
		Steps: uint64(told.At(skipSteps)), Remarks: uint64(told.At(skipRemarks)),
	}
	switch {
	case told.At(skipEvicted) > evictedWords || muted == mutedQuit:
		return nil, ErrNoShortcut
	case muted == mutedDry || muted == mutedBlamed || ^head.At(outDryBarriers) < cut.From.Barriers:
		return &Shortcut{Window: &Window{Dry: true}}, nil
	case cut.From.Barriers != s.From.Barriers:
		return cut, nil
	case cut.Steps == 0 || ^head.At(outSharedLost) <= cut.From.Barriers:
		return nil, ErrNoShortcut
	}
	s.From = cut.From
	if cut.Window, err = l.readWindow(s, head, bulk, windowShape{skipWindow, skipShared, true}, false); err != nil {
		return nil, err
	}
	return cut, cut.readKept(l, bulk, int(told.At(skipEvicted)))
}

func (cut *Shortcut) readKept(l *Legend, bulk Reader, evicted int) error {
	entries, err := l.Kept.usedEntries(l.Launch, bulk)
	if err != nil {
		return err
	}
	log, err := bulk.Words(evictedAt, evicted)
	if err != nil {
		return err
	}
	for len(log) > 0 {
		size := entrySize(l, log)
		if size == 0 {
			return ErrRecords
		}
		entries, log = append(entries, keptEntry{Words: log}), log[4*size:]
	}
	slices.SortFunc(entries, func(a, b keptEntry) int { return cmp.Compare(a.order(), b.order()) })
	for _, entry := range entries {
		if entrySize(l, entry.Words) == 0 {
			return ErrRecords
		}
		e := KeptEvent{End: uint64(entry.At(entryEnd)), Steps: uint64(entry.At(entrySteps)), Barriers: entry.At(entryBarriers), Iteration: entry.At(entryIteration)}
		l.decode(entry.Words, entryHead, &e.Event)
		if item := uint64(entry.At(entryItem)); entry.fixed || item == cut.item {
			cut.Own = append(cut.Own, e)
		} else if e.Object != nil && e.Object.Space != types.Private {
			cut.Others = append(cut.Others, SharedStore{e.Event, item, e.Barriers})
		}
	}
	return nil
}

// keptEntry is words that begin with an entry.
type keptEntry struct {
	Words
	fixed bool // it is in the fixed row, and so names no work-item
}

func (e keptEntry) order() uint64 { return uint64(e.At(entryBarriers))<<32 | uint64(e.At(entryEnd)) }

// entrySize returns the words of the entry at the start of some, or 0 if there is none.
func entrySize(l *Legend, entry Words) int {
	if entry.len() <= entryHead || int(entry.At(entryHead)) >= len(l.Layouts) {
		return 0
	}
	if size := entryHead + l.Layouts[entry.At(entryHead)].Words; size <= entry.len() {
		return size
	}
	return 0
}

func (k *Kept) usedEntries(l *launch.Launch, bulk Reader) (entries []keptEntry, err error) {
	rest, err := bulk.Words(k.At, k.Words(l))
	if err != nil {
		return nil, err
	}
	take := func(row Row, count int, fixed bool) {
		for range count {
			for _, start := range row.starts {
				if rest.At(start+entryEnd) != 0 {
					entries = append(entries, keptEntry{rest[4*start:], fixed})
				}
			}
			rest = rest[4*row.Words:]
		}
	}
	take(k.Fixed, 1, true)
	rest = rest[4*k.Fixed.Words:] // the spare
	take(k.Own, k.OwnRows(), false)
	take(k.Others, int(l.GroupSize())*othersRows, false)
	return entries, nil
}

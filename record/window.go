package record

import (
	"errors"
	"math"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

// ErrDiverged means that a work-item's past was not the same this time, so that a window does not join the one before.
var ErrDiverged = errors.New("this run of the kernel differs from the last")

// Position is a point between two events of a history. The zero Position is its start.
type Position struct {
	Word     uint64 // how many words come before it
	Barriers uint32 // and how many barriers
	hash     uint32
}

// Beyond is a Position that no history comes to, so that a Trace from there records nothing.
var Beyond = Position{Word: 1 << 62}

// Window is a run of whole events of one work-item, from one run on the device.
type Window struct {
	Shared []SharedStore // others' stores that become visible at this window's barriers, ordered by Before
	Last   bool          // the history ends in this window
	Cut    bool          // because the work-item was stopped
	Next   Position

	// Dry says that the work-item's budget ran out, and Starved that the window ends early because another's did.
	Dry, Starved bool

	legend *Legend
	item   uint64
	from   Position
	events Words
}

// ReadWindow reads the result of a Trace. With final set, others' budgets count as all that they will get.
func (l *Legend) ReadWindow(s Settings, out, bulk Reader, final bool) (*Window, error) {
	head, err := out.Words(0, HeadWords)
	if err != nil {
		return nil, err
	}
	return l.readWindow(s, head, bulk, windowShape{WindowWords, SharedWords, false}, final)
}

// windowShape says how a pass lays out its bulk memory.
type windowShape struct {
	events, shared int  // the words for each
	wholeEpochs    bool // a window has only steps for which all the group's stores up to the next barrier are known
}

func (l *Legend) readWindow(s Settings, head Words, bulk Reader, shape windowShape, final bool) (_ *Window, err error) {
	length, muted := head.At(outLength), head.At(outMuted)
	if length == math.MaxUint32 || length > 0 && head.At(outHash) != s.From.hash {
		if muted != mutedDry && muted != mutedBlamed && head.At(outDryBarriers) == 0 || final {
			return nil, ErrDiverged
		}
		return &Window{Starved: true}, nil
	}
	w := &Window{legend: l, item: s.Item, from: s.From, Next: s.From, Dry: muted == mutedDry || muted == mutedBlamed}
	if w.events, err = bulk.Words(0, min(int(length), shape.events)); err != nil {
		return nil, err
	}
	lost, starved := ^head.At(outSharedLost), ^head.At(outDryBarriers)
	if final {
		starved = math.MaxUint32
	}
	// A barrier's stores must all be known, so the window stops short of the first whose are not, if it can.
	limit, whole := starved, w.events.len()
	switch {
	case lost <= s.From.Barriers:
		limit = min(limit, lost+1)
	case shape.wholeEpochs:
		limit = min(limit, lost-1)
	default:
		limit = min(limit, lost)
	}
	if err := w.trim(limit); err != nil {
		return nil, err
	}
	w.Last = muted != mutedFull && w.Len() == whole
	w.Cut = w.Last && muted != 0
	// Other groups, and a group that quit in lockstep, affect the work-item without a barrier.
	w.Starved = starved != math.MaxUint32 && (w.Len() < whole && w.Next.Barriers == starved || w.Cut || s.Reach == WholeLaunch)
	if w.Len() == 0 && !w.Last && !w.Starved {
		return nil, ErrRecords
	}
	log, err := bulk.Words(shape.events, min(int(head.At(outSharedEnd)), shape.shared))
	if err != nil {
		return nil, err
	}
	return w, w.readShared(log, lost)
}

// layoutAt returns the size of the event at a word and how much of it is hashed, or zeros if it is no event.
func (l *Legend) layoutAt(events Words, at int) (size, hashed int) {
	first := events.At(at)
	if id := int(first &^ faultBit); first&faultBit != 0 && id < len(l.Sites) {
		return 1 + l.Sites[id].Words(), 1 + l.Sites[id].Words()
	}
	if int(first) < len(l.Layouts) {
		return l.Layouts[first].Words, l.Layouts[first].Hashed
	}
	return 0, 0
}

// trim ends the window at its last whole event, or before the barrier that follows a number of others.
func (w *Window) trim(barriers uint32) error {
	at, l := 0, w.legend
	for at < w.events.len() {
		size, hashed := l.layoutAt(w.events, at)
		if size == 0 {
			return ErrRecords
		}
		if at+size > w.events.len() {
			break
		}
		if first := w.events.At(at); first&faultBit == 0 && l.Layouts[first].Kind == Barrier {
			if w.Next.Barriers == barriers {
				break
			}
			w.Next.Barriers++
		}
		for i := range hashed {
			w.Next.hash = w.Next.hash*hashPrime + w.events.At(at+i)
		}
		at += size
	}
	w.events = w.events[:4*at]
	w.Next.Word += uint64(at)
	return nil
}

// Passes reports whether the window agrees with a Position, which it does if that lies outside it.
func (w *Window) Passes(p Position) bool {
	if p.Word <= w.from.Word || p.Word > w.Next.Word {
		return !w.Last || p.Word <= w.Next.Word
	}
	return w.PositionAt(p.Word) == p
}

// PositionAt returns the Position after the last event that ends by a word of the history, which lies in the window.
func (w *Window) PositionAt(word uint64) Position {
	start := Window{legend: w.legend, Next: w.from, events: w.events[:4*(word-w.from.Word)]}
	_ = start.trim(math.MaxUint32) // these events have been through it before
	return start.Next
}

// countShared checks the group's log, and counts its entries from before a barrier.
func (l *Legend) countShared(log Words, barrier uint32) (count int, err error) {
	for at := 0; at+2 < log.len() && log.At(at+1) < barrier; count++ {
		item, id := uint64(log.At(at)), log.At(at+2)
		if item >= l.Launch.Items() || int(id) >= len(l.Layouts) {
			return 0, ErrRecords
		}
		r := l.Layouts[id]
		at += 2 + r.Words
		if at > log.len() || r.Kind != Store && r.Kind != Clobber {
			return 0, ErrRecords
		}
	}
	return count, nil
}

func (w *Window) readShared(log Words, lost uint32) error {
	l := w.legend
	count, err := l.countShared(log, min(w.Next.Barriers+1, lost))
	if err != nil {
		return err
	}
	w.Shared = make([]SharedStore, count)
	at, kept := 0, 0
	for range count {
		store := &w.Shared[kept]
		store.Item, store.Before = uint64(log.At(at)), log.At(at+1)
		at = l.decode(log, at+2, &store.Event)
		if store.Object.Space != types.Private {
			kept++
		}
	}
	w.Shared = w.Shared[:kept]
	if lost >= w.Next.Barriers {
		return nil
	}
	for _, o := range l.Table.Objects {
		if o.Written && o.Space != types.Private {
			w.Shared = append(w.Shared, SharedStore{Event: Event{Kind: Clobber, Object: o, Size: int64(l.Size(o))}, Item: w.item, Before: lost})
		}
	}
	return nil
}

// Len returns the window's length in words, by which its events are addressed.
func (w *Window) Len() int { return w.events.len() }

// Decode reads the event at a word, and returns where the next one is.
func (w *Window) Decode(at int, e *Event) (next int) { return w.legend.decode(w.events, at, e) }

func (l *Legend) decode(events Words, at int, e *Event) (next int) {
	first := events.At(at)
	if first&faultBit != 0 {
		s := l.Sites[first&^faultBit]
		*e = Event{Kind: Fault, Node: s.Node, Pos: s.Pos}
		return at + 1 + s.Words()
	}
	r := l.Layouts[first]
	// Field by field, since copying a whole Event is most of the time of a long replay.
	e.Kind, e.Point, e.Node, e.Pos, e.Object, e.Offset, e.Type = r.Kind, r.Point, r.Node, r.Pos, r.Object, r.Offset, r.Type
	e.Size, e.Value, e.Unset = 0, nil, nil
	next = at + r.Words
	at++
	if r.Dynamic {
		pointer := values.DecodePointer(events.Pair(at))
		e.Object, e.Offset = l.Object(uint64(pointer.Object)), pointer.Offset
		at += 2
	}
	if r.Type == nil {
		if e.Object != nil {
			e.Size = int64(l.Size(e.Object))
		}
		return next
	}
	size := r.Type.Size()
	e.Size, e.Value = int64(size), events[4*at:4*at+size:4*at+size]
	at += wordsFor(size)
	if r.Marks {
		e.Unset = events[4*at : 4*at+size]
	} else if r.LaneSize != 0 && events.At(at) != 0 {
		e.Unset = make([]byte, size)
		for i := range e.Unset {
			e.Unset[i] = byte(events.At(at) >> (i / r.LaneSize) & 1)
		}
	}
	return next
}

// Output returns the text of the Print event at a word.
func (w *Window) Output(at int) string {
	r := w.legend.Layouts[w.events.At(at)]
	args := make([]values.Value, len(r.Args))
	at++
	for i, t := range r.Args {
		args[i] = values.New(t, w.events[4*at:4*at+t.Size()])
		at += wordsFor(t.Size())
	}
	return values.Printf(w.legend.stringAt(args[0]), args[1:], w.legend.stringAt)
}

// stringAt returns the text that a pointer into a string literal points to.
func (l *Legend) stringAt(v values.Value) string {
	pointer := v.Pointer()
	literal, ok := l.Object(uint64(pointer.Object)).Init.(*ir.String)
	if !ok || pointer.Offset < 0 || pointer.Offset > int64(len(literal.Value)) {
		return "<unknown>"
	}
	return literal.Value[pointer.Offset:]
}

// Finding describes the Fault event at a word.
func (w *Window) Finding(at int) diag.Finding {
	s := w.legend.Sites[w.events.At(at)&^faultBit]
	return w.legend.Finding(s, s.Describe(w.events.failureAt(at+1, s, w.item)), w.item)
}

// Stray returns the Load or Store, with no value, that the Fault event at a word refused for being out of bounds.
func (w *Window) Stray(at int) (e Event, ok bool) {
	s := w.legend.Sites[w.events.At(at)&^faultBit]
	pointer := values.DecodePointer(w.events.failureAt(at+1, s, w.item).B)
	e = Event{Kind: Load, Node: s.Node, Pos: s.Pos, Object: w.legend.Object(uint64(pointer.Object)), Offset: pointer.Offset, Size: int64(s.Size)}
	if s.Access&Writes != 0 {
		e.Kind = Store
	}
	return e, s.Size > 0 && e.Object.ID != 0
}

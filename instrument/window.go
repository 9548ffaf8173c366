package instrument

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
	word     uint64
	hash     uint32
	barriers uint32
}

// Beyond is a Position that no history comes to, so that a Trace from there records nothing.
var Beyond = Position{word: 1 << 62}

// Window is a run of whole events of one work-item, from one run on the device.
type Window struct {
	Shared []SharedStore // others' stores that become visible at this window's barriers, ordered by Before
	Last   bool          // the history ends in this window
	Cut    bool          // because the work-item was stopped
	Next   Position

	// Dry says that the work-item's budget ran out, and Starved that the window ends early because another's did.
	Dry, Starved bool

	program *Program
	item    uint64
	events  words
}

// ReadWindow reads the result of a Trace. With final set, others' budgets count as all that they will get.
func (p *Program) ReadWindow(s Settings, out, bulk Reader, final bool) (*Window, error) {
	head, err := out.words(0, outPartners)
	if err != nil {
		return nil, err
	}
	length, muted := head.at(outLength), head.at(outMuted)
	if length == math.MaxUint32 || length > 0 && head.at(outHash) != s.From.hash {
		if muted != mutedDry && muted != mutedBlamed && head.at(outDryBarriers) == 0 || final {
			return nil, ErrDiverged
		}
		return &Window{Starved: true}, nil
	}
	w := &Window{program: p, item: s.Item, Next: s.From, Dry: muted == mutedDry || muted == mutedBlamed}
	if w.events, err = bulk.words(0, int(min(length, WindowWords))); err != nil {
		return nil, err
	}
	lost, starved := ^head.at(outSharedLost), ^head.at(outDryBarriers)
	if final {
		starved = math.MaxUint32
	}
	// A barrier's stores must all be known, so the window stops short of the first whose are not, if it can.
	limit, whole := starved, w.events.len()
	if lost > s.From.barriers {
		limit = min(limit, lost)
	} else {
		limit = min(limit, lost+1)
	}
	if err := w.trim(limit); err != nil {
		return nil, err
	}
	w.Last = muted != mutedFull && w.Len() == whole
	w.Cut = w.Last && muted != 0
	// Other groups, and a group that quit in lockstep, affect the work-item without a barrier.
	w.Starved = starved != math.MaxUint32 && (w.Len() < whole && w.Next.barriers == starved || w.Cut || s.Reach == WholeLaunch)
	if w.Len() == 0 && !w.Last && !w.Starved {
		return nil, ErrRecords
	}
	log, err := bulk.words(WindowWords, int(min(head.at(outSharedEnd), sharedWords)))
	if err != nil {
		return nil, err
	}
	return w, w.readShared(log, lost)
}

// layoutAt returns the size of the event at a word and how much of it is hashed, or zeros if it is no event.
func (p *Program) layoutAt(events words, at int) (size, hashed int) {
	first := events.at(at)
	if id := int(first &^ faultBit); first&faultBit != 0 && id < len(p.sites) {
		return 1 + p.sites[id].words(), 1 + p.sites[id].words()
	}
	if int(first) < len(p.records) {
		return p.records[first].words, p.records[first].hashed
	}
	return 0, 0
}

// trim ends the window at its last whole event, or before the barrier that follows a number of others.
func (w *Window) trim(barriers uint32) error {
	at, p := 0, w.program
	for at < w.events.len() {
		size, hashed := p.layoutAt(w.events, at)
		if size == 0 {
			return ErrRecords
		}
		if at+size > w.events.len() {
			break
		}
		if first := w.events.at(at); first&faultBit == 0 && p.records[first].kind == Barrier {
			if w.Next.barriers == barriers {
				break
			}
			w.Next.barriers++
		}
		for i := range hashed {
			w.Next.hash = (w.Next.hash ^ w.events.at(at+i)) * hashPrime
		}
		at += size
	}
	w.events = w.events[:4*at]
	w.Next.word += uint64(at)
	return nil
}

// countShared checks the group's log, and counts its entries from before a barrier.
func (p *Program) countShared(log words, barrier uint32) (count int, err error) {
	for at := 0; at+2 < log.len() && log.at(at+1) < barrier; count++ {
		item, id := uint64(log.at(at)), log.at(at+2)
		if item >= p.plan.Launch.Items() || int(id) >= len(p.records) {
			return 0, ErrRecords
		}
		r := p.records[id]
		if at += 2 + r.words; at > log.len() || r.kind != Store && r.kind != Clobber {
			return 0, ErrRecords
		}
	}
	return count, nil
}

func (w *Window) readShared(log words, lost uint32) error {
	p := w.program
	count, err := p.countShared(log, min(w.Next.barriers+1, lost))
	if err != nil {
		return err
	}
	w.Shared = make([]SharedStore, count)
	at, kept := 0, 0
	for range count {
		store := &w.Shared[kept]
		store.Item, store.Before = uint64(log.at(at)), log.at(at+1)
		if at = p.decode(log, at+2, &store.Event); store.Object.Space != types.Private {
			kept++
		}
	}
	w.Shared = w.Shared[:kept]
	if lost >= w.Next.barriers {
		return nil
	}
	for _, o := range p.table.Objects {
		if o.Written && o.Space != types.Private {
			w.Shared = append(w.Shared, SharedStore{Event: Event{Kind: Clobber, Object: o, Size: int64(p.size(o))}, Item: w.item, Before: lost})
		}
	}
	return nil
}

// Len returns the window's length in words, by which its events are addressed.
func (w *Window) Len() int { return w.events.len() }

// Decode reads the event at a word, and returns where the next one is.
func (w *Window) Decode(at int, e *Event) (next int) { return w.program.decode(w.events, at, e) }

func (p *Program) decode(events words, at int, e *Event) (next int) {
	first := events.at(at)
	if first&faultBit != 0 {
		s := p.sites[first&^faultBit]
		*e = Event{Kind: Fault, Node: s.node, Pos: s.pos}
		return at + 1 + s.words()
	}
	r := p.records[first]
	// Field by field, since copying a whole Event is most of the time of a long replay.
	e.Kind, e.Point, e.Node, e.Pos, e.Object, e.Offset, e.Type = r.kind, r.point, r.node, r.pos, r.object, r.offset, r.t
	e.Size, e.Value, e.Unset = 0, nil, nil
	next = at + r.words
	if at++; r.dynamic {
		pointer := values.DecodePointer(events.pair(at))
		e.Object, e.Offset = p.object(uint64(pointer.Object)), pointer.Offset
		at += 2
	}
	if r.t == nil {
		if e.Object != nil {
			e.Size = int64(p.size(e.Object))
		}
		return next
	}
	size := r.t.Size()
	e.Size, e.Value = int64(size), events[4*at:4*at+size:4*at+size]
	if at += wordsFor(size); r.marks {
		e.Unset = events[4*at : 4*at+size]
	} else if r.laneSize != 0 && events.at(at) != 0 {
		e.Unset = make([]byte, size)
		for i := range e.Unset {
			e.Unset[i] = byte(events.at(at) >> (i / r.laneSize) & 1)
		}
	}
	return next
}

// Output returns the text of the Print event at a word.
func (w *Window) Output(at int) string {
	r := w.program.records[w.events.at(at)]
	args := make([]values.Value, len(r.args))
	at++
	for i, t := range r.args {
		args[i] = values.New(t, w.events[4*at:4*at+t.Size()])
		at += wordsFor(t.Size())
	}
	return values.Printf(w.program.stringAt(args[0]), args[1:], w.program.stringAt)
}

// stringAt returns the text that a pointer into a string literal points to.
func (p *Program) stringAt(v values.Value) string {
	pointer := v.Pointer()
	literal, ok := p.object(uint64(pointer.Object)).Init.(*ir.String)
	if !ok || pointer.Offset < 0 || pointer.Offset > int64(len(literal.Value)) {
		return "<unknown>"
	}
	return literal.Value[pointer.Offset:]
}

// Finding describes the Fault event at a word.
func (w *Window) Finding(at int) diag.Finding {
	s := w.program.sites[w.events.at(at)&^faultBit]
	return w.program.describe(s, s.describe(w.events.detailAt(at+1, s, w.item)), w.item)
}

// Stray returns the Load or Store, with no value, that the Fault event at a word refused for being out of bounds.
func (w *Window) Stray(at int) (e Event, ok bool) {
	s := w.program.sites[w.events.at(at)&^faultBit]
	pointer := values.DecodePointer(w.events.detailAt(at+1, s, w.item).b)
	e = Event{Kind: Load, Node: s.node, Pos: s.pos, Object: w.program.object(uint64(pointer.Object)), Offset: pointer.Offset, Size: int64(s.size)}
	if s.access&accessWrite != 0 {
		e.Kind = Store
	}
	return e, s.size > 0 && e.Object.ID != 0
}

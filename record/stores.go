package record

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/launch"
)

// The limits of a log of the stores to one span. Half of it is kept for work-items that have no entry yet,
// and one that gets no more entries reuses its latest. So the log has the last store of each work-item in it.
const (
	StoresListed    = 1 << 15
	storeValueBytes = 256 // of a value; the rest is not recorded
)

// The words at the start of the log.
const (
	storesUsed = iota
	storesItems
	storesCount // two words
	storesHead  = storesCount + 2
)

// The words of an entry. The value follows, and then a mark for each of its bytes.
const (
	storeItem = iota
	storeLayout
	storeBarriers
	storeFences
	storeStep                  // two words
	storeStart = storeStep + 2 // in the span
	storeSize  = storeStart + 1
	storeHead  = storeSize + 1
)

// StoreConstants returns the numbers above, by the names that the probes know them by after CLDBG_.
func StoreConstants() map[string]any {
	return map[string]any{
		"STORES_LISTED": StoresListed,
		"STORES_USED":   storesUsed, "STORES_ITEMS": storesItems, "STORES_COUNT": storesCount, "STORES_HEAD": storesHead,
		"STORE_ITEM": storeItem, "STORE_LAYOUT": storeLayout, "STORE_BARRIERS": storeBarriers, "STORE_FENCES": storeFences,
		"STORE_STEP": storeStep, "STORE_START": storeStart, "STORE_SIZE": storeSize, "STORE_HEAD": storeHead,
	}
}

// StoreLog is the shape of the log of the stores to a span.
type StoreLog struct {
	Span      Span  // in bytes
	PixelSize int64 // or 0, if it is no image
}

// LogOf returns the shape of the log of a span of the launch's memory.
func LogOf(l *launch.Launch, span Span) StoreLog {
	log := StoreLog{Span: span}
	if o := span.Object; o != nil && o.Arg >= 0 && l.Args[o.Arg].Kind == launch.Image {
		log.PixelSize = int64(l.Args[o.Arg].Image.PixelSize())
	}
	return log
}

// Width returns how many bytes of its value an entry has room for.
func (s StoreLog) Width() int {
	const color = 16
	if s.PixelSize != 0 {
		return color
	}
	return 4 * wordsFor(int(min(s.Span.Size, storeValueBytes)))
}

func (s StoreLog) entryWords() int { return storeHead + 2*wordsFor(s.Width()) }

// Bytes returns the size of the log.
func (s StoreLog) Bytes() uint64 { return 4 * uint64(storesHead+StoresListed*s.entryWords()) }

// SpanStore is one store to a span, as far as it lies in that.
type SpanStore struct {
	// Event is a Store or a Clobber. Offset and Size are bytes of the span's object, in an image too.
	// Value is those bytes, or the colour of a pixel, or nil if it was not recorded.
	Event
	Func     *ir.Func
	Item     uint64
	Step     uint64 // of its statement, in the work-item's history
	Barriers uint32 // how many the work-item had passed

	group  uint64
	fences uint32 // how many of the barriers ordered this kind of memory
}

// Stores are the stores to one span in a whole launch.
type Stores struct {
	List         []SpanStore // by group, barrier and work-item; each work-item's in its own order
	Count, Items uint64      // of all stores and of the work-items that make them, listed or not
	Final        []byte      // what that run left in a span of a buffer or image, or nil
}

// ReadStores reads the log that a run has left.
func (l *Legend) ReadStores(span Span, bulk Reader) (*Stores, error) {
	head, err := bulk.Words(0, storesHead)
	if err != nil {
		return nil, err
	}
	shape, used := LogOf(l.Launch, span), int(min(head.At(storesUsed), StoresListed))
	log, err := bulk.Words(storesHead, used*shape.entryWords())
	if err != nil {
		return nil, err
	}
	all := &Stores{Count: head.Pair(storesCount), Items: uint64(head.At(storesItems))}
	for entry := range slices.Chunk(log, 4*shape.entryWords()) {
		if int(entry.At(storeLayout)) >= len(l.Layouts) || uint64(entry.At(storeItem)) >= l.Launch.Items() {
			return nil, ErrRecords
		}
		all.List = append(all.List, l.decodeStore(shape, entry))
	}
	slices.SortStableFunc(all.List, func(a, b SpanStore) int {
		return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.Barriers, b.Barriers), cmp.Compare(a.Item, b.Item))
	})
	return all, nil
}

func (l *Legend) decodeStore(shape StoreLog, entry Words) SpanStore {
	r, unit := l.Layouts[entry.At(storeLayout)], max(shape.PixelSize, 1)
	s := SpanStore{
		Event: Event{Kind: r.Kind, Node: r.Node, Pos: r.Pos, Type: r.Type, Object: shape.Span.Object},
		Item:  uint64(entry.At(storeItem)), Step: entry.Pair(storeStep), Barriers: entry.At(storeBarriers), fences: entry.At(storeFences),
	}
	s.Offset, s.Size = shape.Span.Offset+unit*int64(entry.At(storeStart)), unit*int64(entry.At(storeSize))
	s.Func, s.group = l.Table.FunctionOf(s.Node), l.Launch.GroupOf(s.Item)
	size := int(s.Size)
	if shape.PixelSize != 0 && r.Type != nil {
		size = r.Type.Size()
	}
	if r.Type != nil && size <= shape.Width() {
		data := entry[4*storeHead:]
		s.Value, s.Unset = data[:size], data[shape.Width():][:size]
	}
	return s
}

// precedes reports whether a barrier puts s before a store of the same group.
func (s *SpanStore) precedes(other *SpanStore) bool {
	if call, ok := s.Node.(*ir.Builtin); ok && call.Class == builtin.AsyncCopy {
		return s.Barriers < other.Barriers // the wait for it is no fence
	}
	return s.fences < other.fences
}

// Latest returns the listed stores that no other is known to follow, in the order of the list.
func (s *Stores) Latest() (latest []*SpanStore) {
	seen := map[uint64]bool{}
	var groupsLast *SpanStore
	for i := range slices.Backward(s.List) {
		store := &s.List[i]
		if groupsLast == nil || groupsLast.group != store.group {
			groupsLast = store
		}
		if !seen[store.Item] && !store.precedes(groupsLast) {
			latest = append(latest, store)
		}
		seen[store.Item] = true
	}
	slices.Reverse(latest)
	return latest
}

// Last returns a store that comes last, or nil if there is none. It is determined unless another may as well overwrite it.
func (s *Stores) Last() (last *SpanStore, determined bool) {
	latest := s.Latest()
	if len(latest) == 0 {
		return nil, true
	}
	last = latest[len(latest)-1]
	slices.SortFunc(latest, func(a, b *SpanStore) int { return cmp.Compare(a.Offset, b.Offset) })
	for i, store := range latest[1:] {
		if before := latest[i]; store.Offset < before.Offset+before.Size {
			return last, false
		}
	}
	return last, true
}

// Leaving is Last, but among stores in no fixed order it prefers one that stored what the span holds in the end.
func (s *Stores) Leaving(final []byte) (last *SpanStore, determined bool) {
	last, determined = s.Last()
	for _, store := range s.Latest() {
		if !determined && bytes.Equal(store.Value, final) {
			last = store
		}
	}
	return last, determined
}

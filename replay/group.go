package replay

// What a work-item knows of its group's stores. They are logged by epoch, the time between two barriers.

import (
	"slices"
	"sort"

	"github.com/cldbg/cldbg/record"
)

// storesIn returns the group's stores that were made after a number of barriers.
func storesIn(w *record.Window, epoch uint32) []record.SharedStore {
	from := sort.Search(len(w.Shared), func(i int) bool { return w.Shared[i].Before >= epoch })
	to := sort.Search(len(w.Shared), func(i int) bool { return w.Shared[i].Before > epoch })
	return w.Shared[from:to]
}

// share applies the stores that the rest of the group made between two barriers.
// Only atomics are ordered, so where other stores disagree the result is unknown.
func (s *State) share(stores []record.SharedStore, visit Visitor) {
	type address struct {
		object int
		offset int64
	}
	latest := make(map[address]*record.SharedStore, len(stores))
	var doubtful []Extent
	overlays := s.history.overlaysIn(stores)
	passed := map[uint64]int{} // how many of them each work-item has passed
	for i := range stores {
		store := &stores[i]
		if store.Object == nil {
			continue
		}
		if s.history.isOverlay(&store.Event) {
			passed[store.Item]++
			continue
		}
		s.applyShared(store, visit)
		for _, later := range overlays[min(passed[store.Item], len(overlays)):] {
			s.restoreOverlay(later, s.history.layout.ExtentOf(&store.Event), visit)
		}
		key := address{store.Object.ID, store.Offset}
		other := latest[key]
		if other != nil && other.Item != store.Item && string(other.Value) != string(store.Value) && !IsAtomic(store.Node) {
			doubtful = append(doubtful, s.history.layout.ExtentOf(&store.Event))
		}
		latest[key] = store
	}
	for _, x := range doubtful {
		s.put(x, nil, nil, Unknown)
	}
	s.work += 8 * len(stores)
}

func (s *State) applyShared(store *record.SharedStore, visit Visitor) {
	if visit != nil {
		visit(s, &store.Event, store)
	}
	s.Clock++
	s.remember(&store.Event)
}

// restoreOverlay puts an assigned value back over bytes that were stored before its place.
func (s *State) restoreOverlay(overlay record.SharedStore, stored Extent, visit Visitor) {
	layout := s.history.layout
	both := layout.Intersect(layout.ExtentOf(&overlay.Event), stored)
	if both.Size > 0 {
		overlay.Value, overlay.Offset = overlay.Value[both.Offset-overlay.Offset:][:both.Size], both.Offset
		s.applyShared(&overlay, visit)
	}
}

// isOverlay reports whether an event says that a work-item has passed the place of an assignment that all share.
func (h *History) isOverlay(e *record.Event) bool {
	return e.IsEdit() && slices.ContainsFunc(h.edits, func(edit record.Edit) bool { return edit.Place != nil && edit.Object.ID == e.Object.ID })
}

// overlaysIn returns the overlays of one epoch in order. Every work-item logs the same ones.
func (h *History) overlaysIn(stores []record.SharedStore) (overlays []record.SharedStore) {
	for i := range stores {
		if h.isOverlay(&stores[i].Event) && (len(overlays) == 0 || overlays[0].Item == stores[i].Item) {
			overlays = append(overlays, stores[i])
		}
	}
	return overlays
}

// unordered is the bytes that the rest of the group store to in one epoch. A work-item may see them old or new.
type unordered struct {
	epoch  uint32
	window *record.Window
	bytes  tree
}

// unorderedAt returns the bytes that others store to between the barriers around a state, or nil if its window is not held.
func (h *History) unorderedAt(s *State) *tree {
	windows := s.track.windows
	if s.window >= len(windows) || windows[s.window].events == nil {
		return nil
	}
	w := windows[s.window].events.head
	if h.unordered.window == w && h.unordered.epoch == s.Barriers {
		return &h.unordered.bytes
	}
	marked := &State{history: h, memory: [2]tree{sharedMemory: newTree(h.layout.sizes[sharedMemory])}}
	for _, store := range storesIn(w, s.Barriers) {
		if store.Item != h.Item && !h.isOverlay(&store.Event) {
			marked.put(h.layout.ExtentOf(&store.Event), nil, nil, Unknown)
		}
	}
	h.unordered = unordered{s.Barriers, w, marked.memory[sharedMemory]}
	return &h.unordered.bytes
}

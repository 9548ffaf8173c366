package replay

import "github.com/cldbg/cldbg/record"

// Doubt says why the launch may hold another value than the one that a work-item is shown.
type Doubt uint8

// The doubts, from the least to the greatest.
const (
	Certain    Doubt = iota
	MayBeStale       // it is input, which other work-items may have written
	Assigned         // it was set in the debugger, and other work-items may have written it since
	Scheduled        // it may come from the results of atomics, which another run gives out in another order
	Unordered        // other work-items write it, and no barrier says whether they have
)

// Doubt returns the greatest doubt about any byte of x.
func (s *State) Doubt(x Extent) Doubt { return s.doubt(x, s.Read(x)) }

// See is Read together with Doubt.
func (s *State) See(x Extent) (Bytes, Doubt) {
	b := s.Read(x)
	return b, s.doubt(x, b)
}

func (s *State) doubt(x Extent, b Bytes) Doubt {
	layout := s.history.layout
	if x.Object == nil || layout.alone {
		return Certain
	}
	r := &layout.regions[x.Object.ID]
	if r.contended || r.memory == sharedMemory && !r.fixed && s.isUnordered(x) {
		return Unordered
	}
	doubt := Certain
	for _, status := range b.Status {
		switch {
		case status == Initial:
			doubt = max(doubt, MayBeStale)
		case status == Overlaid:
			doubt = max(doubt, Assigned)
		case status == Known && r.scheduled:
			doubt = max(doubt, Scheduled)
		}
	}
	return doubt
}

func (s *State) isUnordered(x Extent) bool {
	marked := s.history.unorderedAt(s)
	if marked == nil || marked.root == nil {
		return false
	}
	r := &s.history.layout.regions[x.Object.ID]
	for at := r.base + max(x.Offset, 0); at < r.base+min(x.Offset+x.Size, r.size); at++ {
		if p := marked.find(at); p != nil && p.status[at%pageSize] != untold {
			return true
		}
	}
	return false
}

// Contend says that work-items write an object in no order that a trace shows, as in a race.
func (l *Layout) Contend(o *record.Object) {
	for _, other := range l.Aliases(o) {
		l.regions[other.ID].contended, l.regions[other.ID].fixed = true, false
	}
}

// Aliases returns the objects that share memory with o, itself included.
func (l *Layout) Aliases(o *record.Object) (all []*record.Object) {
	for _, other := range l.Table.Objects[1:] {
		if l.Overlap(Extent{o, 0, l.Size(o)}, Extent{other, 0, l.Size(other)}) {
			all = append(all, other)
		}
	}
	return all
}

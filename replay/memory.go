package replay

import (
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/launch/pixel"
	"github.com/cldbg/cldbg/record"
)

// Status says how far a byte of memory can be trusted.
type Status uint8

// The statuses, from the most certain to the least.
const (
	untold   Status = iota // in a page: no event has told about this byte
	Known                  // the device stored or loaded it
	Input                  // the launch's input, which nobody else can have changed
	Initial                // the launch's input, which other work-items may have changed
	Overlaid               // set in the debugger, over bytes that other work-items may change
	Unset                  // never set, or computed from something that was not
	Unknown                // changed to something that was not recorded
	Outside                // not in the object
)

// Bytes is a copy of some memory.
type Bytes struct {
	Data   []byte
	Status []Status // one for each byte
}

// Read returns x as the work-item sees it: the latest of its own loads and stores
// and of its group's stores before the last barrier, and otherwise the input.
func (s *State) Read(x Extent) Bytes {
	b := s.history.layout.Input(x)
	if x.Object == nil {
		return b
	}
	r := &s.history.layout.regions[x.Object.ID]
	for at, end := max(x.Offset, 0), min(x.Offset+x.Size, r.size); at < end; {
		start := (r.base + at) % pageSize
		n := min(pageSize-start, end-at)
		if p := s.memory[r.memory].find(r.base + at); p != nil {
			for i := range n {
				if status := p.status[start+i]; status != untold {
					b.Data[at-x.Offset+i], b.Status[at-x.Offset+i] = p.data[start+i], status
				}
			}
		}
		at += n
	}
	return b
}

// Write changes memory in this state alone, to show an assignment before the launch is replayed with it.
func (s *State) Write(o *record.Object, offset int64, data []byte) {
	s.assign(Extent{o, offset, int64(len(data))}, data)
}

// assign applies an assignment made in the debugger. Where others may have written the input, they may write this too.
func (s *State) assign(x Extent, data []byte) {
	status := Known
	if before := s.Read(x).Status; slices.Contains(before, Initial) || slices.Contains(before, Overlaid) {
		status = Overlaid
	}
	s.put(x, data, nil, status)
}

// put gives x the status, except where unset is not zero. Like the device, it drops a store that is out of bounds.
func (s *State) put(x Extent, data, unset []byte, status Status) {
	layout := s.history.layout
	if !layout.Inside(x) {
		return
	}
	r := &layout.regions[x.Object.ID]
	memory := &s.memory[r.memory]
	for done := int64(0); done < x.Size; {
		address := r.base + x.Offset + done
		start := address % pageSize
		n := min(pageSize-start, x.Size-done)
		if status != untold || memory.find(address) != nil {
			p, made := memory.claim(address, s.owner)
			s.copied += made * nodeCost
			fill(p.status[start:start+n], status)
			if data != nil {
				copy(p.data[start:start+n], data[done:])
			}
			if unset != nil {
				for i, flag := range unset[done : done+n] {
					if flag != 0 {
						p.status[start+int64(i)] = Unset
					}
				}
			}
		}
		done += n
	}
	s.work += int(x.Size / pageSize)
}

// remember applies an event about memory.
func (s *State) remember(e *record.Event) {
	layout := s.history.layout
	x := layout.ExtentOf(e)
	switch {
	case x.Object == nil:
	case e.Kind == record.Declare:
		s.put(x, nil, nil, untold)
	case e.Kind == record.Clobber:
		x.Size = min(x.Size, layout.Size(x.Object)-x.Offset)
		s.put(x, nil, nil, Unknown)
	case e.IsEdit():
		s.assign(x, e.Value)
	case e.Kind == record.Load && layout.regions[x.Object.ID].fixed:
	case layout.regions[x.Object.ID].image != nil:
		s.paint(x, e)
	default:
		s.put(x, e.Value, e.Unset, Known)
	}
}

// paint stores a colour, which is recorded as the kernel gave it, in the image's format.
func (s *State) paint(x Extent, e *record.Event) {
	given := value.New(e.Type, e.Value)
	var color pixel.Color
	for i := range color {
		color[i] = given.Lane(i).Float()
	}
	data := make([]byte, x.Size)
	s.history.layout.regions[x.Object.ID].image.Encode(data, color)
	if len(e.Unset) > 0 && e.Unset[0] != 0 {
		s.put(x, data, nil, Unset)
	} else {
		s.put(x, data, nil, Known)
	}
}

// IsAtomic reports whether the node of an event is an atomic read-modify-write.
func IsAtomic(n ir.Node) bool {
	call, ok := n.(*ir.Builtin)
	return ok && call.Class == builtin.Atomic && !call.Op.Is(builtin.AtomicInit, builtin.AtomicStore)
}

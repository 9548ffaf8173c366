package replay

import (
	"bytes"
	"io"
	"sync"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/launch/pixel"
	"github.com/cldbg/cldbg/launch/span"
	"github.com/cldbg/cldbg/record"
)

// Layout says where each object of a launch lives and what it holds at first.
// Every work-item's history shares one.
type Layout struct {
	Table *record.Table

	regions []region // by object ID
	sizes   [2]int64 // of the private and the shared memory
	loops   []int    // by point ID: a loop's index among the loops
	nLoops  int
	alone   bool // the launch has one work-item
}

// The two memories of a state. Private variables are kept apart so that their tree stays shallow.
const (
	privateMemory = iota
	sharedMemory
)

type region struct {
	memory     int
	base, size int64
	input      func() io.ReaderAt // nil, or giving nil, if the first contents are not known
	unwritten  span.Set           // the bytes that the program never wrote
	untouched  Status             // of bytes that no event has told about
	image      *pixel.Format      // of an image, whose events count in pixels
	fixed      bool               // nothing stores to it, so a load tells nothing new
	contended  bool               // work-items write it in an order that no trace shows
	scheduled  bool               // the results of atomics may decide what it holds
}

// NewLayout lays out a launch's objects. constant gives the bytes of an object's initialiser, or nil if it cannot.
func NewLayout(table *record.Table, l *launch.Launch, constant func(*record.Object) []byte) *Layout {
	layout := &Layout{Table: table, regions: make([]region, len(table.Objects)), loops: make([]int, len(table.Points))}
	for _, p := range table.Points {
		if p != nil && p.Kind == record.LoopPoint {
			layout.loops[p.ID] = layout.nLoops
			layout.nLoops++
		}
	}
	written := map[*launch.Memory]bool{}
	for _, o := range table.Objects[1:] {
		if o.Arg >= 0 && o.Written {
			written[l.Args[o.Arg].Memory] = true
		}
	}
	bases := map[*launch.Memory]int64{}
	for _, o := range table.Objects[1:] {
		r := &layout.regions[o.ID]
		*r = region{memory: sharedMemory, untouched: Unset}
		switch {
		case o.Arg >= 0 && l.Args[o.Arg].Memory != nil:
			// Arguments that are parts of one allocation must see each other's stores.
			arg := l.Args[o.Arg]
			if _, seen := bases[arg.Memory]; !seen {
				bases[arg.Memory] = layout.reserve(sharedMemory, int64(arg.Memory.Size))
			}
			r.base, r.size = bases[arg.Memory]+int64(arg.Offset), int64(arg.Size)
			r.fixed = !written[arg.Memory]
			r.unwritten = arg.Memory.Unwritten.Intersect(span.Of(arg.Offset, arg.Size)).Moved(arg.Offset, 0)
			if arg.Kind == launch.Image {
				r.image = &arg.Image.Format
			}
			if !arg.Memory.Uninitialized {
				r.input, r.untouched = func() io.ReaderAt { return arg }, inputStatus(r.fixed, l)
			}
			continue
		case o.Arg >= 0:
			r.size = int64(l.Args[o.Arg].Size)
		case o.Space == types.Private && o.Init == nil:
			r.memory, r.size = privateMemory, int64(o.Type.Size())
		case o.Space == types.Local:
			r.size = int64(o.Type.Size())
		default:
			r.size, r.fixed = int64(o.Type.Size()), !o.Written
			r.input, r.untouched = staticInput(o, constant), inputStatus(r.fixed, l)
		}
		r.base = layout.reserve(r.memory, r.size)
	}
	layout.noteSharing(l)
	return layout
}

// noteSharing finds the objects whose values depend on the order in which work-items run.
func (l *Layout) noteSharing(of *launch.Launch) {
	l.alone = of.Items() == 1
	for _, o := range l.Table.DecidedByAtomics() {
		l.regions[o.ID].scheduled = true
	}
	for _, o := range l.Table.Objects[1:] {
		// The group's log tells of all that happens to an object, if there is a log and no other group can reach the object.
		logged := l.Table.HasBarriers() && (o.Space == types.Local || of.Items() == of.GroupSize())
		if !logged && o.Space != types.Private && l.Table.HasAtomics(o) {
			l.Contend(o)
		}
	}
}

func inputStatus(fixed bool, l *launch.Launch) Status {
	if fixed || l.Items() == 1 {
		return Input
	}
	return Initial
}

// staticInput evaluates an initialiser when it is first looked at, since a program may have megabytes of tables.
func staticInput(o *record.Object, constant func(*record.Object) []byte) func() io.ReaderAt {
	return sync.OnceValue(func() io.ReaderAt {
		if o.Init == nil {
			return bytes.NewReader(make([]byte, o.Type.Size()))
		}
		if data := constant(o); data != nil {
			return bytes.NewReader(data)
		}
		return nil
	})
}

func (l *Layout) reserve(memory int, size int64) (base int64) {
	base = l.sizes[memory]
	l.sizes[memory] += (size + 7) &^ 7
	return base
}

// Size returns the size of an object in bytes.
func (l *Layout) Size(o *record.Object) int64 { return l.regions[o.ID].size }

// Extent is some bytes of an object.
type Extent struct {
	Object       *record.Object
	Offset, Size int64
}

// ExtentOf returns the bytes that a Load, Store, Clobber or Declare is about.
func (l *Layout) ExtentOf(e *record.Event) Extent {
	switch {
	case e.Object == nil:
		return Extent{}
	case e.Kind == record.Declare:
		return Extent{e.Object, 0, l.Size(e.Object)}
	case e.Kind == record.Clobber:
		return Extent{e.Object, e.Offset, e.Size}
	case l.regions[e.Object.ID].image != nil:
		size := int64(l.regions[e.Object.ID].image.PixelSize())
		return Extent{e.Object, e.Offset * size, size}
	}
	return Extent{e.Object, e.Offset, int64(len(e.Value))}
}

// Inside reports whether all of x lies in its object.
func (l *Layout) Inside(x Extent) bool {
	return x.Object != nil && x.Offset >= 0 && x.Offset+x.Size <= l.Size(x.Object)
}

// Overlap reports whether a and b share a byte, even through two arguments that name one buffer.
func (l *Layout) Overlap(a, b Extent) bool { return l.Intersect(a, b).Size > 0 }

// Intersect returns the bytes of a that are also in b.
func (l *Layout) Intersect(a, b Extent) Extent {
	if a.Object == nil || b.Object == nil {
		return Extent{}
	}
	ra, rb := &l.regions[a.Object.ID], &l.regions[b.Object.ID]
	from := max(ra.base+max(a.Offset, 0), rb.base+max(b.Offset, 0))
	to := min(ra.base+min(a.Offset+a.Size, ra.size), rb.base+min(b.Offset+b.Size, rb.size))
	if ra.memory != rb.memory || from >= to {
		return Extent{}
	}
	return Extent{a.Object, from - ra.base, to - from}
}

// Input returns what x holds before the launch.
func (l *Layout) Input(x Extent) Bytes {
	b := Bytes{Data: make([]byte, x.Size), Status: make([]Status, x.Size)}
	fill(b.Status, Outside)
	if x.Object == nil {
		return b
	}
	r := &l.regions[x.Object.ID]
	from, to := max(x.Offset, 0), min(x.Offset+x.Size, r.size)
	if from >= to {
		return b
	}
	status := r.untouched
	if r.input != nil {
		if input := r.input(); input == nil {
			status = Unknown
		} else if n, _ := input.ReadAt(b.Data[from-x.Offset:to-x.Offset], from); int64(n) < to-from {
			status = Unknown
		}
	}
	fill(b.Status[from-x.Offset:to-x.Offset], status)
	for _, s := range r.unwritten.Intersect(span.Of(uint64(from), uint64(to-from))) {
		fill(b.Status[int64(s.Start)-x.Offset:int64(s.End)-x.Offset], Unset)
	}
	return b
}

func fill[T any](s []T, v T) {
	for i := range s {
		s[i] = v
	}
}

// Mutable reports whether the kernel may change an object, perhaps through another argument.
func (l *Layout) Mutable(o *record.Object) bool { return !l.regions[o.ID].fixed }

package capture

import (
	"cmp"
	"slices"

	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch/pixel"
	"github.com/cldbg/cldbg/launch/span"
)

// The flags of a memory object.
const (
	writeOnlyMemory = 1 << 1
	readOnlyMemory  = 1 << 2
	useHostPointer  = 1 << 3
	copyHostPointer = 1 << 5
	hostWriteOnly   = 1 << 7
	hostReadOnly    = 1 << 8
	hostNoAccess    = 1 << 9
	fineGrained     = 1 << 10
)

// An allocation is memory that the program has made.
type allocation struct {
	history.Allocation
	handle word // of the buffer or image, or the address of shared virtual memory
	flags  word

	unwritten span.Set // by transfers; only a run tells what a launch writes
	mappings  []mapping
	contents  contents
}

// A mapping is a map command that has not been undone.
type mapping struct {
	address word
	command *history.Command
}

// An object is a cl_mem, or a pointer into shared virtual memory: some bytes of an allocation.
type object struct {
	*allocation
	box        span.Box
	flags      word
	image      pixel.Layout // or zero
	references int
}

func (o *object) isImage() bool { return o.image != pixel.Layout{} }

// part returns the region of a box within a buffer.
func (o *object) part(box span.Box) *history.Region {
	box.Offset += o.box.Offset
	return &history.Region{Allocation: o.ID, Box: box}
}

// pixels returns the region of some of an image's pixels.
func (o *object) pixels(origin, extent [3]word) *history.Region {
	size := word(o.image.PixelSize())
	origin[0], extent[0] = origin[0]*size, extent[0]*size
	rowPitch := cmp.Or(o.box.RowPitch, o.image.Width*size)
	return o.part(span.Rect(origin, extent, rowPitch, rowPitch*o.extent()[1]))
}

// extent returns an image's size as OpenCL's transfers take it.
func (o *object) extent() [3]word {
	extent := [3]word{1, 1, 1}
	copy(extent[:], o.image.Axes())
	return extent
}

// memories are the memory objects of one process.
type memories struct {
	ids     *counters
	objects map[word]*object
	svm     []*allocation          // by address
	created func(*history.Command) // is told of each allocation
	host    int                    // stands for the process's own memory in regions
}

// allocate adds an allocation that r has made, or that was made unseen if r is nil.
func (m *memories) allocate(r *report, handle, flags word, made history.Allocation) *object {
	made.ID, made.Exposed = m.ids.allocations.next(), r == nil || flags&(useHostPointer|fineGrained) != 0
	a := &allocation{Allocation: made, handle: handle, flags: flags, unwritten: span.Of(0, made.Size)}
	o := &object{allocation: a, box: span.Line(0, made.Size), flags: flags, image: made.Image, references: 1}
	c := &history.Command{Kind: history.Create, Call: "an extension"}
	if r != nil {
		c = r.command(history.Create)
	}
	if made.Exposed || flags&copyHostPointer != 0 {
		c.To, a.unwritten = o.part(o.box), nil
	}
	c.Created = &made
	m.created(c)
	return o
}

// note follows a call that makes or frees memory.
func (m *memories) note(r *report) {
	a := r.args
	switch r.slot {
	case createBuffer:
		m.objects[r.result] = m.allocate(r, r.result, a[1], history.Allocation{Size: a[2]})
	case createBufferWithProperties, createImageWithProperties:
		if r.thread.peekWords(a[1], 1)[0] != 0 { // such as memory of another API
			m.inquire(r.thread, nil, r.result)
		} else {
			m.inquire(r.thread, r, r.result)
		}
	case createSubBuffer, createImage, createImage2D, createImage3D:
		m.inquire(r.thread, r, r.result)
	case retainMemory, releaseMemory:
		m.count(a[0], r.slot == retainMemory)
	case allocateSVM:
		if r.result != 0 {
			made := m.allocate(r, r.result, a[1], history.Allocation{Size: a[2], SVM: true}).allocation
			old := func(o *allocation) bool { return o.handle < made.handle+made.Size && made.handle < o.handle+o.Size }
			m.svm = slices.DeleteFunc(m.svm, old) // freed by a command
			i, _ := m.findSVM(r.result)
			m.svm = slices.Insert(m.svm, i, made)
		}
	case freeSVM:
		if i, found := m.findSVM(a[1]); found {
			m.svm = slices.Delete(m.svm, i, i+1)
		}
	}
}

func (m *memories) count(handle word, retains bool) {
	switch o := m.objects[handle]; {
	case o == nil:
	case retains:
		o.references++
	case o.references > 1:
		o.references--
	default:
		delete(m.objects, handle)
		if o.handle == handle {
			o.contents.replace(nil) // or its copies would be kept for launches that never come
		}
	}
}

// object returns a memory object. Of one that was not seen being made, t is asked if there is one.
func (m *memories) object(t *thread, handle word) *object {
	if m.objects[handle] == nil && t != nil && handle != 0 {
		m.inquire(t, nil, handle)
	}
	return m.objects[handle]
}

// inquire asks the driver about an object, which creation has made unless that is nil.
func (m *memories) inquire(t *thread, creation *report, handle word) {
	const kind, flagBits, size, parent, offset, buffer = 0x1100, 0x1101, 0x1102, 0x1107, 0x1108, 0x10F0
	const rowPitch, imageBuffer = 0x1112, 0x1118
	get := func(name word) word { return t.info(getMemoryInfo, handle, name) }
	made, flags, shape, owner := history.Allocation{Size: get(size)}, get(flagBits), get(kind), get(parent)
	if shape == 0 {
		return
	}
	if shape != buffer {
		made.Image = layoutOf(t, handle, pixel.Shape(shape))
		made.Size, owner = made.Image.Size(), cmp.Or(owner, t.info(getImageInfo, handle, imageBuffer))
	}
	whole := m.object(t, owner)
	if whole == nil {
		m.objects[handle] = m.allocate(creation, handle, flags, made)
		return
	}
	o := &object{allocation: whole.allocation, box: span.Line(0, made.Size), flags: flags, image: made.Image, references: 1}
	switch {
	case shape == buffer:
		o.box.Offset = get(offset)
	case whole.isImage():
		o.box = whole.box
	case made.Image.Shape == pixel.Image2D:
		row := [3]word{made.Size / made.Image.Height, made.Image.Height, 1}
		o.box = span.Rect([3]word{whole.box.Offset}, row, t.info(getImageInfo, handle, rowPitch), 0)
	default:
		o.box.Offset = whole.box.Offset
	}
	m.objects[handle] = o
}

func layoutOf(t *thread, image word, shape pixel.Shape) pixel.Layout {
	const format, width, height, depth, layers = 0x1110, 0x1114, 0x1115, 0x1116, 0x1117
	get := func(name word) uint64 { return max(t.info(getImageInfo, image, name), 1) }
	pair := get(format)
	layout := pixel.Layout{
		Format: pixel.Format{Order: pixel.Order(pair), Type: pixel.Type(pair >> 32)},
		Shape:  shape, Width: get(width), Height: get(height), Depth: get(depth), Layers: get(layers),
	}
	return layout.WithAxes(layout.Axes())
}

// anyUnwritten reports whether some memory may still have bytes that nobody wrote. With many objects, it does not look.
func (m *memories) anyUnwritten() bool {
	const many = 64
	for _, o := range m.objects {
		if len(o.unwritten) > 0 || len(m.objects) > many {
			return true
		}
	}
	return len(m.svm) > 0
}

func (m *memories) findSVM(address word) (int, bool) {
	return slices.BinarySearchFunc(m.svm, address, func(a *allocation, address word) int {
		if address >= a.handle+a.Size {
			return -1
		}
		if address < a.handle {
			return 1
		}
		return 0
	})
}

// pointer returns the shared virtual memory from an address to the end of its allocation, or nil.
func (m *memories) pointer(address word) *object {
	i, found := m.findSVM(address)
	if !found {
		return nil
	}
	a := m.svm[i]
	return &object{allocation: a, box: span.Line(address-a.handle, a.handle+a.Size-address), flags: a.flags}
}

// A place is a region, with its allocation unless it is the host's own memory.
type place struct {
	*allocation
	region *history.Region
}

// at returns the place of a box whose offset is an address.
func (m *memories) at(box span.Box) place {
	if o := m.pointer(box.Offset); o != nil {
		box.Offset = 0
		return place{o.allocation, o.part(box)}
	}
	return place{region: &history.Region{Allocation: m.host, Box: box}}
}

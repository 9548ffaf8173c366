package cl

import (
	"bytes"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/cldbg/cldbg/device"
)

// An allocation is a Memory on the device. Its initial contents are always put into a buffer;
// an image then gets them from there.
type allocation struct {
	layout
	d        *driver
	object   handle // what kernels get
	buffer   handle // the object itself, or the pixels of an image
	stored   uint64 // the length of Data
	initial  []byte // Data, if it came with a job; then there is no need for pristine
	sent     []byte // all the contents of such a one, which a queued write may still read
	pristine handle // a copy of Data, made just before the first kernel that may write it
}

func (d *driver) allocate(l layout) (*allocation, error) {
	a := &allocation{layout: l, d: d}
	var err error
	if a.buffer, err = d.newBuffer(l.Size, l.Access); err != nil {
		return nil, err
	}
	a.object = a.buffer
	if l.Image != nil {
		if a.object, err = a.newImage(); err != nil {
			d.ReleaseMemObject(a.buffer)
			return nil, err
		}
	}
	if d.facts.Quirks().Has(device.HostMemory) && !l.Scratch && l.Size >= 2*hugePage {
		// Faulting memory in page by page takes longer than most kernels that use it.
		_ = a.mapped(mapDiscard, 0, l.Size, adviseHugePages) // only advice
	}
	return a, nil
}

// allocateWith makes a small buffer pristine as it is created, which takes no command. It can always be restored.
func (d *driver) allocateWith(l layout, data []byte) (*allocation, error) {
	const copyHostPointer = 1 << 5
	contents := make([]byte, max(l.Size, 1))
	for at := copy(contents, data); at < len(contents) && len(l.Fill) > 0; {
		at += copy(contents[at:], l.Fill)
	}
	var code Code
	buffer := d.spares.take(l)
	if buffer != 0 {
		code = d.EnqueueWriteBuffer(d.queue, buffer, 0, 0, uintptr(len(contents)), &contents[0], 0, nil, nil)
	} else {
		buffer = d.CreateBuffer(d.context, l.Access.flags()|copyHostPointer, uintptr(len(contents)), unsafe.Pointer(&contents[0]), &code)
	}
	a := &allocation{layout: l, d: d, object: buffer, buffer: buffer, stored: uint64(len(data)), initial: data, sent: contents}
	return a, code.during("allocating %d bytes on the device", l.Size)
}

const hugePage = 2 << 20

func (a Access) flags() uint64 {
	return [...]uint64{ReadWrite: 1, WriteOnly: 2, ReadOnly: 4}[a]
}

func (d *driver) newBuffer(size uint64, access Access) (handle, error) {
	const allocHostPointer = 1 << 4
	flags := access.flags()
	if d.facts.Quirks().Has(device.HostMemory) {
		flags |= allocHostPointer // without it PoCL allocates on first use, and aborts if it cannot
	}
	var code Code
	buffer := d.CreateBuffer(d.context, flags, uintptr(max(size, 1)), nil, &code)
	return buffer, code.during("allocating %d bytes on the device, whose limit for one buffer is %d", size, d.facts.MaxAlloc)
}

// spares are small buffers that jobs are done with. A device with memory of its own is slow to make and free them.
type spares []*allocation

const maxSpares = 32

func (s *spares) take(l layout) handle {
	i := slices.IndexFunc(*s, func(a *allocation) bool { return a.Size == l.Size && a.Access == l.Access })
	if i < 0 {
		return 0
	}
	buffer := (*s)[i].buffer
	*s = slices.Delete(*s, i, i+1)
	return buffer
}

func (s *spares) keep(a *allocation) {
	if len(*s) == maxSpares {
		a.d.ReleaseMemObject((*s)[0].buffer)
		*s = slices.Delete(*s, 0, 1)
	}
	*s = append(*s, a)
}

func (a *allocation) release() {
	if a.sent != nil && a.pristine == 0 && !a.d.facts.Quirks().Has(device.HostMemory) {
		a.d.spares.keep(a)
		return
	}
	if a.object != a.buffer {
		a.d.ReleaseMemObject(a.object)
	}
	a.d.ReleaseMemObject(a.buffer)
	if a.pristine != 0 {
		a.d.ReleaseMemObject(a.pristine)
	}
}

const (
	mapRead    = 1
	mapDiscard = 4 // CL_MAP_WRITE_INVALIDATE_REGION
)

// mapped lends part of the buffer to use. On a CPU that is the buffer's own memory.
func (a *allocation) mapped(flags, offset, size uint64, use func([]byte)) error {
	if size == 0 {
		use(nil)
		return nil
	}
	var code Code
	start := a.d.EnqueueMapBuffer(a.d.queue, a.buffer, blocking, flags, uintptr(offset), uintptr(size), 0, nil, nil, &code)
	if code != 0 {
		return code.during("transferring %d bytes", size)
	}
	use(unsafe.Slice(start, size))
	// A failure here shows again in the queue's next command.
	_ = a.d.EnqueueUnmapMemObject(a.d.queue, a.buffer, start, 0, nil, nil)
	return nil
}

// store takes the n bytes of Data and makes the memory pristine.
func (a *allocation) store(data io.Reader, n uint64, backup bool) error {
	a.stored, a.Backup = n, backup
	var cut error
	if err := a.mapped(mapDiscard, 0, n, func(to []byte) { _, cut = io.ReadFull(data, to) }); err != nil {
		return err
	}
	if cut != nil {
		return fmt.Errorf("receiving a buffer: %w", cut)
	}
	return a.complete()
}

// storeLater is store without a wait. data must stay as it is until the queue has finished.
func (a *allocation) storeLater(data []byte) error {
	a.stored = uint64(len(data))
	if len(data) > 0 {
		code := a.d.EnqueueWriteBuffer(a.d.queue, a.buffer, 0, 0, uintptr(len(data)), &data[0], 0, nil, nil)
		if code != 0 {
			return code.during("transferring %d bytes", len(data))
		}
	}
	return a.complete()
}

// readLater has some bytes hold a buffer's contents once the queue has finished.
func (a *allocation) readLater(data []byte) error {
	return a.d.EnqueueReadBuffer(a.d.queue, a.buffer, 0, 0, uintptr(a.Size), &data[0], 0, nil, nil).during("reading a kernel's results")
}

func (a *allocation) backUp() (err error) {
	if !a.Backup || a.stored == 0 || a.pristine != 0 || a.initial != nil {
		return nil
	}
	if a.pristine, err = a.d.newBuffer(a.stored, ReadWrite); err != nil {
		return err
	}
	return a.d.copy(a.buffer, 0, a.pristine, 0, a.stored)
}

func (a *allocation) restore() error {
	if len(a.initial) > 0 {
		return a.store(bytes.NewReader(a.initial), a.stored, true)
	}
	if a.pristine != 0 { // or else there is no Data, or the job failed before it could write any
		if err := a.d.copy(a.pristine, 0, a.buffer, 0, a.stored); err != nil {
			return err
		}
	}
	return a.complete()
}

// complete fills what follows Data.
func (a *allocation) complete() error {
	if !a.Scratch && a.stored < a.Size {
		if err := a.d.fill(a.buffer, a.stored, a.Size, a.Fill); err != nil {
			return err
		}
	}
	return a.transferPixels(mapRead, a.d.EnqueueWriteImage)
}

func (a *allocation) read(offset, size uint64, use func([]byte)) error {
	if err := a.transferPixels(mapDiscard, a.d.EnqueueReadImage); err != nil {
		return err
	}
	return a.mapped(mapRead, offset, size, use)
}

func (d *driver) copy(from handle, fromOffset uint64, to handle, toOffset, size uint64) error {
	code := d.EnqueueCopyBuffer(d.queue, from, to, uintptr(fromOffset), uintptr(toOffset), uintptr(size), 0, nil, nil)
	return code.during("copying %d bytes on the device", size)
}

// fill repeats pattern from start to end. OpenCL fills only with aligned patterns whose length is
// a power of two; any other is written once and doubled by copying.
func (d *driver) fill(buffer handle, start, end uint64, pattern []byte) error {
	const widest = 16
	if len(pattern) == 0 {
		pattern = []byte{0}
	}
	size, period := end-start, uint64(len(pattern))
	if width := uint64(1) << bits.TrailingZeros64(start|end|widest); width%period == 0 {
		wide := bytes.Repeat(pattern, int(width/period))
		code := d.EnqueueFillBuffer(d.queue, buffer, &wide[0], uintptr(width), uintptr(start), uintptr(size), 0, nil, nil)
		return code.during("filling %d bytes on the device", size)
	}
	seed := bytes.Repeat(pattern, int(4096/period)+1)
	done := min(size, uint64(len(seed)))
	code := d.EnqueueWriteBuffer(d.queue, buffer, blocking, uintptr(start), uintptr(done), &seed[0], 0, nil, nil)
	err := code.during("filling %d bytes on the device", size)
	for ; err == nil && done < size; done *= 2 {
		err = d.copy(buffer, start, buffer, start+done, min(done, size-done))
	}
	return err
}

package capture

import (
	"cmp"
	"slices"

	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/launch/span"
)

// A copyOrder is the layer's struct copy.
type copyOrder struct {
	after, kind, context, object, offset, size word
	extent                                     [3]word
	to                                         word
}

// The kinds of copy.
const (
	fromBuffer       = iota
	fromHiddenBuffer // which the host may not read
	fromImage
	fromSVM
)

// A region is the part of an allocation that some arguments of a launch lie in.
type region struct {
	span.Span
	allocation *allocation
	image      *span.Box // where its pixels lie in the allocation, if it is an image
	args       []int
	written    bool

	version int // of the allocation's contents, if they can be used and added to; else -1
	inputs  []piece
	copied  []*chunk // those of the inputs that this launch copies
	output  *chunk
}

// mergeOverlapping joins buffers that share bytes, and an image with itself, so that their arguments alias in the replay too.
// The rest of a parent buffer, which may be a large pool, is left out.
func mergeOverlapping(regions []*region, args []launch.Arg) (merged []*region) {
	slices.SortStableFunc(regions, func(a, b *region) int {
		return cmp.Or(cmp.Compare(a.allocation.ID, b.allocation.ID), cmp.Compare(a.Start, b.Start))
	})
	for _, r := range regions {
		i := slices.IndexFunc(merged, func(m *region) bool {
			alike := args[m.args[0]].Image == args[r.args[0]].Image && (r.image == nil || *r.image == *m.image)
			return m.allocation == r.allocation && m.Overlaps(r.Span) && alike
		})
		if i < 0 {
			merged = append(merged, r)
			continue
		}
		m := merged[i]
		m.End, m.args, m.written = max(m.End, r.End), append(m.args, r.args...), m.written || r.written
	}
	return merged
}

// A snapshot is the memory of one launch, as the kernel finds it and as it leaves it.
type snapshot struct {
	regions []*region
	orders  []copyOrder
	size    word // of the copies

	// The driver sets these flags after the copies of each side. started is nil if the inputs need none.
	started, ended *block
}

// A copier plans the copies of one launch.
type copier struct {
	*snapshot
	thread  *thread
	arena   *arena
	context word
	ones    word // a buffer to set flags from
	err     error
}

// plan orders the copies of the inputs that are not known yet, and if they are wanted of the outputs.
func (c *copier) plan(order history.Order, outputs bool) {
	for _, r := range c.regions {
		a := r.allocation
		missing := span.Set{r.Span}
		r.version = -1
		// On a CPU, programs get away with writing shared virtual memory without mapping it.
		if !a.Exposed && !a.SVM && len(a.mappings) == 0 && a.contents.isSettled(order) {
			r.version = a.contents.version
			r.inputs, missing = a.contents.lookUp(r.Span)
		}
		if len(missing) > 0 && a.Image.Shape != 0 {
			r.inputs, missing = nil, span.Set{r.Span} // images are copied whole
		}
		for _, s := range missing {
			copied := c.copy(a, s, 0)
			r.inputs, r.copied = append(r.inputs, piece{s, copied}), append(r.copied, copied)
		}
	}
	if len(c.orders) > 0 {
		c.started = c.flag(0)
	}
	for _, r := range c.regions {
		if r.written && outputs {
			r.output = c.copy(r.allocation, r.Span, 1)
		}
	}
	c.ended = c.flag(1)
}

func (c *copier) order(o copyOrder) *block {
	b, err := c.arena.allocate(c.thread, o.size)
	if err != nil {
		c.err = err
		return nil
	}
	o.context, o.to = c.context, b.address
	c.orders, c.size = append(c.orders, o), c.size+o.size
	return b
}

func (c *copier) copy(a *allocation, s span.Span, after word) *chunk {
	o := copyOrder{after: after, object: a.handle, offset: s.Start, size: s.Len()}
	switch {
	case a.SVM:
		o.kind = fromSVM
	case a.Image.Shape != 0:
		o.kind, o.extent = fromImage, (&object{image: a.Image}).extent()
	case a.flags&(hostNoAccess|hostWriteOnly) != 0:
		o.kind = fromHiddenBuffer
	}
	return &chunk{Span: s, block: c.order(o)}
}

func (c *copier) flag(after word) *block {
	b := c.order(copyOrder{after: after, kind: fromBuffer, object: c.ones, size: 4})
	if b != nil {
		b.flag().Store(0)
	}
	return b
}

// isCurrent returns, for each region, whether its copies will say what the allocation holds. It is asked before the launch's own changes are noted.
func (s *snapshot) isCurrent() []bool {
	current := make([]bool, len(s.regions))
	for i, r := range s.regions {
		current[i] = r.version == r.allocation.contents.version
	}
	return current
}

// keep adds the copies to what is known of the allocations.
func (s *snapshot) keep(order history.Order, current []bool) {
	for i, r := range s.regions {
		changes := func(other *region) bool {
			return other.allocation == r.allocation && other.written && other.Overlaps(r.Span)
		}
		copies := r.copied
		if slices.ContainsFunc(s.regions, changes) {
			copies = []*chunk{r.output}
		}
		for _, copied := range copies {
			if current[i] && copied != nil {
				r.allocation.contents.change(order, copied.Span)
				r.allocation.contents.keep(copied)
			}
		}
	}
}

func isSet(flag *block) bool { return flag == nil || flag.flag().Load() != 0 }

// pack leaves out the gaps between an image's rows.
func (r *region) pack(data []byte) []byte {
	if r.image == nil || r.image.Len() == r.Len() || data == nil {
		return data
	}
	var packed []byte
	for _, row := range r.image.Set().Moved(r.Start, 0) {
		packed = append(packed, data[row.Start:row.End]...)
	}
	return packed
}

// loadInputs gives the arguments their memory, once started is set. It reports whether all of it is there.
func (s *snapshot) loadInputs(args []launch.Arg) bool {
	for _, r := range s.regions {
		for _, copied := range r.copied {
			copied.load()
		}
		data := r.pack(assemble(r.Span, r.inputs))
		if data == nil {
			return false
		}
		memory := &launch.Memory{Size: word(len(data)), Data: data}
		for _, i := range r.args {
			args[i].Memory, args[i].Offset = memory, args[i].Offset-r.Start
		}
	}
	return true
}

// loadOutputs returns the bytes of each argument that the kernel may have written, once ended is set.
func (s *snapshot) loadOutputs(args []launch.Arg) map[int][]byte {
	outputs := map[int][]byte{}
	for _, r := range s.regions {
		if r.output == nil {
			continue
		}
		r.output.load()
		data := r.pack(r.output.data)
		for _, i := range r.args {
			if args[i].Memory != nil {
				outputs[i] = data[args[i].Offset:][:args[i].Size]
			}
		}
	}
	return outputs
}

// release frees the blocks, once the driver has no more to write.
func (s *snapshot) release() {
	for _, r := range s.regions {
		for _, copied := range append(r.copied, r.output) {
			if copied != nil {
				copied.load()
			}
		}
	}
	for _, flag := range []*block{s.started, s.ended} {
		if flag != nil {
			flag.release()
		}
	}
}

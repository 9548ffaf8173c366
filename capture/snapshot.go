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
	memory  *launch.Memory // once the inputs are there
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
	arena   *arena
	regions []*region
	orders  []copyOrder
	size    word // of the copies

	// The driver sets these flags after the copies of each side. started is nil if the inputs need none.
	started, ended *chunk
}

const flagSize = 4

// A copier plans the copies of one launch.
type copier struct {
	*snapshot
	context word
	ones    word     // a buffer to set flags from
	targets []*chunk // by order

	granted []copyOrder // that the layer makes of itself,
	blocks  []*block    // and where to
}

// A scope says what is copied.
type scope int

const (
	unknownInputs scope = iota
	unknownInputsAndOutputs
	allCopies
)

// plan orders the copies, which have no memory to go to yet.
func (c *copier) plan(order history.Order, wanted scope) {
	for _, r := range c.regions {
		a := r.allocation
		missing := span.Set{r.Span}
		r.version = -1
		// On a CPU, programs get away with writing shared virtual memory without mapping it.
		if !a.Exposed && !a.SVM && len(a.mappings) == 0 && a.contents.isSettled(order) {
			r.version = a.contents.version
		}
		if r.version >= 0 && wanted != allCopies {
			r.inputs, missing = a.contents.lookUp(r.Span)
		}
		if len(missing) > 0 && a.Image.Shape != 0 {
			r.inputs, missing = nil, span.Set{r.Span} // images are copied whole
		}
		for _, s := range missing {
			copied := c.copy(a, s, 0)
			r.inputs, r.copied = append(r.inputs, piece{s, copied}), append(r.copied, copied)
		}
		countUsers(r.inputs, 1)
	}
	if len(c.orders) > 0 {
		c.started = c.flag(0)
	}
	for _, r := range c.regions {
		if r.written && wanted != unknownInputs {
			r.output = c.copy(r.allocation, r.Span, 1)
		}
	}
	c.ended = c.flag(1)
}

func (c *copier) order(o copyOrder, s span.Span) *chunk {
	o.context, o.offset, o.size = c.context, s.Start, s.Len()
	target := &chunk{Span: s}
	c.orders, c.targets, c.size = append(c.orders, o), append(c.targets, target), c.size+o.size
	return target
}

func (c *copier) copy(a *allocation, s span.Span, after word) *chunk {
	o := copyOrder{after: after, object: a.handle}
	switch {
	case a.SVM:
		o.kind = fromSVM
	case a.Image.Shape != 0:
		o.kind, o.extent = fromImage, (&object{image: a.Image}).extent()
	case a.flags&(hostNoAccess|hostWriteOnly) != 0:
		o.kind = fromHiddenBuffer
	}
	return c.order(o, s)
}

func (c *copier) flag(after word) *chunk {
	return c.order(copyOrder{after: after, kind: fromBuffer, object: c.ones}, span.Span{End: flagSize})
}

// allocate gives each copy a block of its own.
func (c *copier) allocate(t *thread, from *arena) error {
	for i, target := range c.targets {
		b, err := from.allocate(t, target.Len())
		if err != nil {
			return err
		}
		b.flag().Store(0)
		target.block, c.orders[i].to = b, b.address
	}
	return nil
}

// useGrant gives each copy the block of the grant, whose copies must be those of the plan.
func (c *copier) useGrant() error {
	if !slices.Equal(c.orders, c.granted) {
		return errWrongGrant
	}
	for i, b := range c.blocks {
		c.targets[i].block, c.orders[i].to = b, b.address
	}
	return nil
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

func isSet(flag *chunk) bool { return flag == nil || flag.block.flag().Load() != 0 }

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
func (s *snapshot) loadInputs(args []launch.Arg, lent *loans) bool {
	for _, r := range s.regions {
		for _, copied := range r.copied {
			lent.receive(copied)
		}
	}
	for _, r := range s.regions {
		data := r.pack(assemble(r.Span, r.inputs))
		if data == nil {
			return false
		}
		r.memory = &launch.Memory{Size: word(len(data)), Data: data}
		if from := r.inputs[0].chunk; len(r.inputs) == 1 && from.isLent() {
			r.memory.Keep = func() []byte {
				from.own()
				return r.pack(assemble(r.Span, r.inputs))
			}
		}
		for _, i := range r.args {
			args[i].Memory, args[i].Offset = r.memory, args[i].Offset-r.Start
		}
	}
	return true
}

// receiveOutputs lets later launches find what this one has left, once ended is set.
func (s *snapshot) receiveOutputs(lent *loans) {
	for _, r := range s.regions {
		if r.output != nil {
			lent.receive(r.output)
		}
	}
}

// outputs returns the bytes of each argument that the kernel may have written, once they are received.
func (s *snapshot) outputs(args []launch.Arg) map[int][]byte {
	outputs := map[int][]byte{}
	for _, r := range s.regions {
		if r.output == nil {
			continue
		}
		data := r.pack(r.output.data)
		for _, i := range r.args {
			outputs[i] = data[args[i].Offset:][:args[i].Size]
		}
	}
	return outputs
}

// sums returns the checksums of each argument, as far as its copies are received.
func (s *snapshot) sums(args []launch.Arg) []launch.Checksums {
	all := make([]launch.Checksums, len(args))
	for _, r := range s.regions {
		sums := launch.Checksums{Before: r.inputs[0].chunk.checksum(r.memory.Data)}
		if r.output != nil && r.output.data != nil {
			sums.After = r.output.checksum(r.pack(r.output.data))
		}
		for _, i := range r.args {
			all[i] = sums
		}
	}
	return all
}

// release takes back what was lent, and frees the flags if the driver has no more to write.
func (s *snapshot) release(ended bool) {
	for _, r := range s.regions {
		countUsers(r.inputs, -1)
		if r.memory != nil && r.memory.Keep != nil {
			r.memory.Data, r.memory.Keep = nil, nil
		}
	}
	for _, flag := range []*chunk{s.started, s.ended} {
		if flag != nil && ended {
			flag.block.release()
		}
	}
}

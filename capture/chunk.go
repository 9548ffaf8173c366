package capture

import (
	"slices"
	"sync/atomic"

	"github.com/cldbg/cldbg/cl"
	"github.com/cldbg/cldbg/launch/span"
)

const (
	// largeCopy is worth leaving in the arena for later launches, since new memory for a clone is slow to get.
	largeCopy = 128 << 10
	// maxLoans bounds the bytes that stay there for later launches.
	maxLoans = 32 << 20
)

// A chunk is a copy of some bytes of an allocation, which the driver makes just before or after a launch.
type chunk struct {
	span.Span
	users atomic.Int32 // pieces of it, in contents and in launches that are yet to be released
	block *block       // or nil once it is released
	data  []byte       // nil until the copy is received
	sum   string       // of data, or ""
}

func (c *chunk) isLent() bool { return c.block != nil && isSameStart(c.data, c.block.data) }

func isSameStart(a, b []byte) bool { return len(a) > 0 && len(b) > 0 && &a[0] == &b[0] }

// own takes the bytes out of the arena.
func (c *chunk) own() {
	if c.isLent() {
		c.data = slices.Clone(c.data)
	}
}

// checksum returns that of some bytes, which mostly are all of the chunk's.
func (c *chunk) checksum(data []byte) string {
	if len(data) != len(c.data) || !isSameStart(data, c.data) {
		return cl.Checksum(data)
	}
	if c.sum == "" {
		c.sum = cl.Checksum(data)
	}
	return c.sum
}

// loans are the chunks that have been received and still have their blocks, oldest first.
type loans []*chunk

// receive makes a chunk's data known, once the driver has copied it.
func (l *loans) receive(c *chunk) {
	if c.data == nil {
		c.data, *l = c.block.data[:c.Len()], append(*l, c)
	}
}

// recall frees the blocks that no later launch needs, while no launch is being handed over.
func (l *loans) recall() {
	var size word
	for _, c := range slices.Backward(*l) {
		if c.users.Load() == 0 {
			c.data = nil
		}
		if c.isLent() && c.Len() >= largeCopy && size < maxLoans {
			size += c.Len()
			continue
		}
		c.own()
		c.block.release()
		c.block = nil
	}
	*l = slices.DeleteFunc(*l, func(c *chunk) bool { return c.block == nil })
}

package capture

import (
	"slices"

	"github.com/cldbg/cldbg/history"
	"github.com/cldbg/cldbg/launch/span"
)

// A piece is the part of a chunk that still holds.
type piece struct {
	span.Span
	chunk *chunk
}

// contents are the bytes that an allocation is known to hold after the commands so far, so that they need not be copied again.
type contents struct {
	pieces  []piece         // no two overlap
	changed []history.Stamp // the last commands that may have written it, or that copied the pieces, one for each lane
	version int             // counts them
}

// isSettled reports whether a command comes after all those that the pieces depend on.
func (c *contents) isSettled(order history.Order) bool {
	return !order.Gated && !slices.ContainsFunc(c.changed, func(s history.Stamp) bool { return !order.Follows(s) })
}

// change notes a command that may write some bytes.
func (c *contents) change(order history.Order, written span.Span) {
	isSettled := c.isSettled(order)
	c.changed = slices.DeleteFunc(c.changed, func(s history.Stamp) bool { return isSettled || s.Lane == order.Lane })
	c.changed = append(c.changed, order.Stamp)
	c.version++
	c.forget(written)
}

func (c *contents) forget(s span.Span) {
	if !slices.ContainsFunc(c.pieces, func(p piece) bool { return p.Overlaps(s) }) {
		return
	}
	var kept []piece
	for _, p := range c.pieces {
		for _, rest := range (span.Set{p.Span}).Minus(span.Set{}.Append(s)) {
			kept = append(kept, piece{rest, p.chunk})
		}
	}
	c.replace(kept)
}

func (c *contents) replace(pieces []piece) {
	countUsers(pieces, 1)
	countUsers(c.pieces, -1)
	c.pieces = pieces
}

func countUsers(pieces []piece, change int32) {
	for _, p := range pieces {
		p.chunk.users.Add(change)
	}
}

// maxPieces bounds the work of a launch, and the old chunks that small pieces keep alive.
const maxPieces = 32

func (c *contents) keep(copied *chunk) {
	c.forget(copied.Span)
	if len(c.pieces) >= maxPieces {
		c.replace(nil)
	}
	c.replace(append(c.pieces, piece{copied.Span, copied}))
}

// lookUp returns the pieces within a span, and what they leave out.
func (c *contents) lookUp(s span.Span) (found []piece, missing span.Set) {
	missing = span.Set{s}
	for _, p := range c.pieces {
		if p.Overlaps(s) {
			found = append(found, piece{span.Span{Start: max(p.Start, s.Start), End: min(p.End, s.End)}, p.chunk})
			missing = missing.Minus(span.Set{p.Span})
		}
	}
	return found, missing
}

// assemble returns the bytes of a span, which must not be changed, or nil if some piece was never copied.
func assemble(s span.Span, pieces []piece) []byte {
	var data []byte
	for _, p := range pieces {
		if p.chunk.data == nil {
			return nil
		}
		part := p.chunk.data[p.Start-p.chunk.Start : p.End-p.chunk.Start]
		if p.Span == s {
			return part
		}
		if data == nil {
			data = make([]byte, s.Len())
		}
		copy(data[p.Start-s.Start:], part)
	}
	return data
}

package capture

import (
	"errors"
	"fmt"
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"
)

// The driver copies a launch's memory into memory that the program shares with cldbg, and then sets a flag there.
// So nobody waits in the program, and what was copied outlasts a crash.

const (
	smallestBlock = 64
	slabSize      = 4 << 20
	slabBlocks    = 4096 // at most
)

var errNoRoom = errors.New("there is no room for a copy of its memory")

// An arena is the memory for the copies of one process. Its segments, unlike files, meet no limit on a file's size.
type arena struct {
	abandoned atomic.Bool // the process has gone

	mu       sync.Mutex
	segments [][]byte
	free     [64][]*block // by the logarithm of their size
}

func (a *arena) close() {
	for _, data := range a.segments {
		detach(data)
	}
}

// A block is memory of an arena.
type block struct {
	arena   *arena
	address word // in the program
	data    []byte

	whole *block       // that it is a part of, or nil
	parts atomic.Int32 // of it that are not released
}

// split cuts a block into parts that follow each other. It is released with the last of them.
func (b *block) split(size, count word) []block {
	parts := make([]block, count)
	for i := range count {
		parts[i] = block{arena: b.arena, address: b.address + i*size, data: b.data[i*size:][:size], whole: b}
	}
	b.parts.Store(int32(count))
	return parts
}

func (a *arena) allocate(t *thread, size word) (*block, error) {
	class := bits.Len64(max(size, smallestBlock) - 1)
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.free[class]) == 0 {
		size = 1 << class
		id, data, err := newSegment(int(max(size, min(slabSize, slabBlocks*size))))
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errNoRoom, err)
		}
		a.segments = append(a.segments, data)
		address, _ := t.invoke(t.attach, nil, word(id))
		if address == 0 {
			return nil, errNoRoom
		}
		for at := word(len(data)); at > 0; at -= size {
			a.free[class] = append(a.free[class], &block{arena: a, address: address + at - size, data: data[at-size : at]})
		}
	}
	last := len(a.free[class]) - 1
	b := a.free[class][last]
	a.free[class] = a.free[class][:last]
	return b, nil
}

func (b *block) release() {
	if b.whole != nil {
		left := b.whole.parts.Add(-1)
		if left == 0 {
			b.whole.release()
		}
		return
	}
	class := bits.Len(uint(len(b.data)) - 1)
	b.arena.mu.Lock()
	defer b.arena.mu.Unlock()
	b.arena.free[class] = append(b.arena.free[class], b)
}

// flag returns the block's first word.
func (b *block) flag() *atomic.Uint32 { return (*atomic.Uint32)(unsafe.Pointer(&b.data[0])) }

package capture

import (
	"errors"
	"math/bits"
	"os"
	"sync"
	"sync/atomic"
	"unsafe"
)

// The driver copies a launch's memory into a file that the program and cldbg both map, and then sets a flag there.
// So nobody waits in the program, and what was copied outlasts a crash.

const (
	smallestBlock = 64
	slabSize      = 1 << 20
)

var errNoRoom = errors.New("there is no room for a copy of its memory")

// An arenaFile is shared by all the program's processes.
type arenaFile struct {
	file *os.File

	mu     sync.Mutex
	size   int64
	mapped [][]byte
}

// grow adds a part to the file, and maps it.
func (f *arenaFile) grow(size word) (offset word, data []byte, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.file.Truncate(f.size + int64(size)); err != nil {
		return 0, nil, err
	}
	if data, err = mapFile(f.file, f.size, int(size)); err != nil {
		return 0, nil, err
	}
	offset, f.size, f.mapped = word(f.size), f.size+int64(size), append(f.mapped, data)
	return offset, data, nil
}

func (f *arenaFile) close() {
	for _, data := range f.mapped {
		unmapFile(data)
	}
	_ = f.file.Close() // it has no name
}

// An arena is the part of the file that one process has mapped.
type arena struct {
	file *arenaFile

	mu   sync.Mutex
	free [64][]*block // by the logarithm of their size
}

// A block is memory of an arena.
type block struct {
	arena   *arena
	address word // in the program
	data    []byte
}

func (a *arena) allocate(t *thread, size word) (*block, error) {
	class := bits.Len64(max(size, smallestBlock) - 1)
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.free[class]) == 0 {
		size = 1 << class
		offset, data, err := a.file.grow(max(size, slabSize))
		if err != nil {
			return nil, errNoRoom
		}
		address, _ := t.invoke(t.mapArena, nil, offset, word(len(data)))
		if address == 0 {
			return nil, errNoRoom
		}
		for at := word(len(data)); at > 0; at -= size {
			a.free[class] = append(a.free[class], &block{a, address + at - size, data[at-size : at]})
		}
	}
	last := len(a.free[class]) - 1
	b := a.free[class][last]
	a.free[class] = a.free[class][:last]
	return b, nil
}

func (b *block) release() {
	class := bits.Len(uint(len(b.data)) - 1)
	b.arena.mu.Lock()
	defer b.arena.mu.Unlock()
	b.arena.free[class] = append(b.arena.free[class], b)
}

// flag returns the block's first word.
func (b *block) flag() *atomic.Uint32 { return (*atomic.Uint32)(unsafe.Pointer(&b.data[0])) }

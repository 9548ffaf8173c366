package instrument

import (
	"encoding/binary"
	"errors"
)

// ErrRecords means that the device's output is not what the probes write.
var ErrRecords = errors.New("the device returned damaged records")

// Reader returns part of a buffer as a run left it.
type Reader func(offset, size uint64) ([]byte, error)

// words is a device's buffer of 32-bit words.
type words []byte

func (w words) len() int          { return len(w) / 4 }
func (w words) at(i int) uint32   { return binary.LittleEndian.Uint32(w[4*i:]) }
func (w words) pair(i int) uint64 { return binary.LittleEndian.Uint64(w[4*i:]) }

func (read Reader) words(from, count int) (words, error) {
	if count == 0 {
		return nil, nil
	}
	return read(4*uint64(from), 4*uint64(count))
}

// detailAt reads a fault's payload.
func (w words) detailAt(at int, s *site, item uint64) detail {
	d := detail{item: item, a: w.pair(at), b: w.pair(at + 2)}
	for i := range s.operands {
		d.operands = append(d.operands, w.pair(at+4+2*i))
	}
	return d
}

func (s *site) words() int { return 4 + 2*s.operands }

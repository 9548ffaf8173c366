package pass

import (
	"math/bits"
	"slices"

	"github.com/cldbg/cldbg/record"
)

// ItemSet is an immutable set of work-items, by linear id. The zero value is empty.
type ItemSet struct{ words []uint32 }

func readItems(read record.Reader, items uint64) (ItemSet, error) {
	data, err := read(0, 4*((items+31)/32))
	return ItemSet{asWords(data)}, err
}

// Has reports whether a work-item is in the set.
func (s ItemSet) Has(item uint64) bool {
	return item/32 < uint64(len(s.words)) && s.words[item/32]>>(item%32)&1 != 0
}

// Count returns the number of work-items.
func (s ItemSet) Count() (n uint64) {
	for _, word := range s.words {
		n += uint64(bits.OnesCount32(word))
	}
	return n
}

// Next returns the first work-item from the given one on.
func (s ItemSet) Next(from uint64) (uint64, bool) {
	for ; from/32 < uint64(len(s.words)); from += 32 - from%32 {
		if word := s.words[from/32] >> (from % 32); word != 0 {
			return from + uint64(bits.TrailingZeros32(word)), true
		}
	}
	return 0, false
}

// Prev returns the last work-item up to the given one.
func (s ItemSet) Prev(from uint64) (uint64, bool) {
	for at := int64(min(from, 1<<62)); len(s.words) > 0 && at >= 0; at -= at%32 + 1 {
		at = min(at, int64(len(s.words))*32-1)
		if word := s.words[at/32] << (31 - at%32); word != 0 {
			return uint64(at) - uint64(bits.LeadingZeros32(word)), true
		}
	}
	return 0, false
}

// Union returns the work-items of either set.
func (s ItemSet) Union(other ItemSet) ItemSet {
	if len(s.words) < len(other.words) {
		s, other = other, s
	}
	both := slices.Clone(s.words)
	for i, word := range other.words {
		both[i] |= word
	}
	return ItemSet{both}
}

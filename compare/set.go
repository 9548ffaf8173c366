package compare

import (
	"iter"
	"math/bits"
)

// Set holds indexes of elements, one bit each from the lowest.
type Set []uint32

const wordBits = 32

func newSet(size int) Set { return make(Set, (size+wordBits-1)/wordBits) }

func (s Set) add(i int) { s[i/wordBits] |= 1 << (i % wordBits) }

// Has reports whether an index is in the set.
func (s Set) Has(i int) bool {
	return i >= 0 && i/wordBits < len(s) && s[i/wordBits]>>(i%wordBits)&1 != 0
}

// Next returns the first index from the given one on.
func (s Set) Next(from int) (int, bool) {
	for ; from/wordBits < len(s); from += wordBits - from%wordBits {
		if word := s[from/wordBits] >> (from % wordBits); word != 0 {
			return from + bits.TrailingZeros32(word), true
		}
	}
	return 0, false
}

// CountIn returns how many indexes from one up to, but not including, another are in the set.
func (s Set) CountIn(from, to int) (count int) {
	for to = min(to, len(s)*wordBits); from < to; {
		width := min(wordBits-from%wordBits, to-from)
		word := uint64(s[from/wordBits] >> (from % wordBits))
		count += bits.OnesCount64(word & (1<<width - 1))
		from += width
	}
	return count
}

// All yields the indexes in rising order.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for w, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(w*wordBits + bits.TrailingZeros32(word)) {
					return
				}
			}
		}
	}
}

func (s Set) every(holds func(i int) bool) bool {
	for i := range s.All() {
		if !holds(i) {
			return false
		}
	}
	return true
}

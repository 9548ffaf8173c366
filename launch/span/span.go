// Package span holds sets of bytes, as sorted ranges.
package span

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
)

// Span is the bytes from Start up to End.
type Span struct {
	Start uint64 `json:"start"`
	End   uint64 `json:"end"`
}

// Len returns the number of bytes.
func (s Span) Len() uint64 { return s.End - s.Start }

// Overlaps reports whether two spans share a byte.
func (s Span) Overlaps(other Span) bool { return max(s.Start, other.Start) < min(s.End, other.End) }

func (s Span) String() string {
	if s.Len() == 1 {
		return fmt.Sprintf("byte %d", s.Start)
	}
	return fmt.Sprintf("bytes %d to %d", s.Start, s.End-1)
}

// Set is spans in rising order, none of which is empty or touches the next. Only Append changes a Set.
type Set []Span

// Of returns the set of size bytes from an offset on.
func Of(offset, size uint64) Set { return Set{}.Append(Span{offset, offset + size}) }

// Gather returns the bytes of spans that come in any order. It reorders them.
func Gather(spans []Span) (set Set) {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	for _, s := range spans {
		set = set.Append(s)
	}
	return set
}

// Append adds a span that starts no earlier than the last one, in place.
func (a Set) Append(s Span) Set {
	last := len(a) - 1
	switch {
	case s.End <= s.Start:
	case last >= 0 && s.Start <= a[last].End:
		a[last].End = max(a[last].End, s.End)
	default:
		a = append(a, s)
	}
	return a
}

// IsValid reports whether a set from outside is in order, and within size bytes.
func (a Set) IsValid(size uint64) bool {
	for i, s := range a {
		if s.Start >= s.End || s.End > size || i > 0 && s.Start <= a[i-1].End {
			return false
		}
	}
	return true
}

// Len returns the number of bytes.
func (a Set) Len() (n uint64) {
	for _, s := range a {
		n += s.Len()
	}
	return n
}

// Hull returns the smallest span that holds the set.
func (a Set) Hull() Span {
	if len(a) == 0 {
		return Span{}
	}
	return Span{a[0].Start, a[len(a)-1].End}
}

// from returns the spans that end after an offset.
func (a Set) from(offset uint64) Set {
	return a[sort.Search(len(a), func(i int) bool { return a[i].End > offset }):]
}

// Has reports whether a byte is in the set.
func (a Set) Has(offset uint64) bool {
	rest := a.from(offset)
	return len(rest) > 0 && rest[0].Start <= offset
}

// Union returns the bytes that are in either set.
func (a Set) Union(b Set) Set { return Gather(slices.Concat(a, b)) }

// Intersect returns the bytes that are in both sets.
func (a Set) Intersect(b Set) (both Set) {
	for _, s := range b {
		for _, t := range a.from(s.Start) {
			if t.Start >= s.End {
				break
			}
			both = append(both, Span{max(s.Start, t.Start), min(s.End, t.End)})
		}
	}
	return both
}

// Minus returns the bytes of a that are not in b.
func (a Set) Minus(b Set) (rest Set) {
	for _, s := range a {
		for _, t := range b.from(s.Start) {
			if t.Start >= s.End {
				break
			}
			rest = rest.Append(Span{s.Start, t.Start})
			s.Start = t.End
		}
		rest = rest.Append(s)
	}
	return rest
}

// Moved returns the set with the byte at from now at to.
func (a Set) Moved(from, to uint64) (moved Set) {
	for _, s := range a {
		moved = append(moved, Span{s.Start - from + to, s.End - from + to})
	}
	return moved
}

func (a Set) String() string {
	switch len(a) {
	case 0:
		return "no bytes"
	case 1:
		return a[0].String()
	}
	return fmt.Sprintf("%d of %s", a.Len(), a.Hull())
}

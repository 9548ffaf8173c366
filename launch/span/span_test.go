package span_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cldbg/cldbg/launch/span"
)

func fromBits(bits uint64) (set span.Set) {
	for i := range uint64(64) {
		if bits>>i&1 != 0 {
			set = set.Append(span.Span{Start: i, End: i + 1})
		}
	}
	return set
}

func TestSetsAgreeWithBitmaps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		x, y := random.Uint64()|random.Uint64(), random.Uint64()&random.Uint64()
		a, b := fromBits(x), fromBits(y)
		for want, got := range map[uint64]span.Set{x | y: a.Union(b), x & y: a.Intersect(b), x &^ y: a.Minus(b), y &^ x: b.Minus(a)} {
			if !slices.Equal(got, fromBits(want)) || !got.IsValid(64) || got.Has(7) != (want>>7&1 != 0) {
				t.Fatalf("%b and %b: got %v, want %b", x, y, []span.Span(got), want)
			}
		}
	}
}

func TestBox(t *testing.T) {
	b := span.Rect([3]uint64{1, 1, 0}, [3]uint64{2, 2, 2}, 4, 16)
	if got, want := b.Set(), (span.Set{{5, 7}, {9, 11}, {21, 23}, {25, 27}}); !slices.Equal(got, want) {
		t.Errorf("got %v", []span.Span(got))
	}
	if got := b.Numbers(span.Of(6, 16)); !slices.Equal(got, span.Of(1, 4)) {
		t.Errorf("numbers: %v", got)
	}
	if got := span.Rect([3]uint64{0, 1, 0}, [3]uint64{4, 2, 1}, 0, 0); got != span.Line(4, 8) {
		t.Errorf("without gaps: %+v", got)
	}
}

package breaks

import (
	"slices"
	"strings"
	"testing"
)

func TestMovedLine(t *testing.T) {
	before := strings.Fields("a b c d e f")
	for now, want := range map[string][]int{
		"a b c d e f":   {0, 1, 2, 3, 4, 5},
		"x a b c d e y": {1, 2, 3, 4, 5, 6},
		"a b X d e f":   {0, 1, 2, 3, 4, 5},
		"a d e f":       {0, 1, 1, 1, 2, 3},
	} {
		var got []int
		for i := range before {
			got = append(got, movedLine(before, strings.Fields(now), i))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", now, got, want)
		}
	}
}

package compare

import (
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cldbg/cldbg/clc/types"
)

func dataOf[T any](elem *types.Type, values []T) Data {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return Data{Elem: elem, Stride: elem.Size(), Len: len(data) / elem.Size(), held: data}
}

func ints(values []int32) Data      { return dataOf(types.Scalar(types.Int), values) }
func floats(values ...float32) Data { return dataOf(types.Scalar(types.Float), values) }

func TestTolerance(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	next := math.Nextafter32(1, 2)
	for i, c := range []struct {
		got, want Data
		tolerance Tolerance
		wrong     int
	}{
		{floats(nan, inf, 0), floats(-nan, inf, float32(math.Copysign(0, -1))), Tolerance{}, 0},
		{floats(nan, 1, math.MaxFloat32, -inf), floats(1, inf, inf, inf), Tolerance{Rel: 1, Abs: 1, ULPs: 9}, 4},
		{floats(next, math.Nextafter32(next, 2)), floats(1, 1), Tolerance{ULPs: 1}, 1},
		{floats(1, 2), floats(2, 1), Tolerance{Rel: 0.5}, 1}, // relative to the reference alone
		{ints([]int32{1, 2}), ints([]int32{1, 3}), Tolerance{Rel: 1, Abs: 5, ULPs: 5}, 1},
		{ints([]int32{-1, 7}), dataOf(types.Scalar(types.ULong), []uint64{math.MaxUint64, 7}), Tolerance{}, 1},
		{floats(0.5, 0.1), dataOf(types.Scalar(types.Double), []float64{0.5, 0.1}), Tolerance{}, 1},
		{dataOf(types.VectorOf(types.Int, 3), []int32{1, 2, 3, 4}), dataOf(types.VectorOf(types.Int, 3), []int32{1, 2, 3, 9}), Tolerance{}, 0},
	} {
		wrong := 0
		if r := Buffers(c.got, c.want, c.tolerance); r != nil {
			wrong = r.Count
		}
		if wrong != c.wrong {
			t.Errorf("case %d has %d wrong elements, want %d", i, wrong, c.wrong)
		}
	}
}

func TestFirstAndLargestAcrossBlocks(t *testing.T) {
	want := make([]int32, 3*blockElements+5)
	got := slices.Clone(want)
	got[blockElements+1], got[2*blockElements], got[len(got)-1] = 2, -9, 3
	r := Buffers(ints(got), ints(want), Tolerance{})
	if r.Count != 3 || r.First.Index != blockElements+1 || r.Largest.Index != 2*blockElements || r.Largest.Error != 9 {
		t.Errorf("%d wrong, the first %+v, the largest %+v", r.Count, r.First, r.Largest)
	}
}

func patternsOf(g Grid, got, want []int32) []string {
	r := Buffers(ints(got), ints(want), Tolerance{})
	if r == nil {
		return nil
	}
	return r.Patterns(g, ints(make([]int32, len(want))))
}

func TestPatterns(t *testing.T) {
	flat, square := Grid{[3]int{1000, 1, 1}, [3]int{64, 1, 1}}, Grid{[3]int{32, 32, 1}, [3]int{8, 8, 1}}
	right := func(i int) int32 { return int32(i*i%1009 + 1) }
	where := func(wrong func(i int) bool) func(int) int32 {
		return func(i int) int32 {
			if wrong(i) {
				return int32(-i - 1)
			}
			return right(i)
		}
	}
	for want, c := range map[string]struct {
		grid Grid
		got  func(i int) int32
	}{
		"exactly row 5":                          {square, where(func(i int) bool { return i/32 == 5 })},
		"exactly the last column (31)":           {square, where(func(i int) bool { return i%32 == 31 })},
		"exactly every 3rd element from 1":       {flat, where(func(i int) bool { return i%3 == 1 })},
		"the last group (15)":                    {flat, where(func(i int) bool { return i >= 960 })},
		"the last edge of each group's":          {square, where(func(i int) bool { return i%8 == 7 })},
		"of every 8 columns and of every 8 rows": {square, where(func(i int) bool { return i%8 == 0 || i/32%8 == 0 })},
		"exactly the border, 1 wide":             {square, where(func(i int) bool { return i%32%31 == 0 || i/32%31 == 0 })},
		"exactly the diagonal":                   {square, where(func(i int) bool { return i%33 == 0 })},
		"31 of the 32 in row 5":                  {square, where(func(i int) bool { return i/32 == 5 && i != 170 })},
		"transposed, taken as 32 rows":           {square, func(i int) int32 { return right(i%32*32 + i/32) }},
		"transposed, taken as 4 rows of 8":       {Grid{Shape: [3]int{8, 4, 1}}, func(i int) int32 { return right(i%4*8 + i/4) }},
		"reversed":                               {flat, func(i int) int32 { return right(999 - i) }},
		"expected at i+1":                        {flat, func(i int) int32 { return right(i + 1) }},
		"is 3 times":                             {flat, func(i int) int32 { return 3 * right(i) }},
		"off by -2":                              {flat, func(i int) int32 { return right(i) - 2 }},
		"from before the launch":                 {flat, func(int) int32 { return 0 }},
	} {
		got, reference := make([]int32, c.grid.size()), make([]int32, c.grid.size())
		for i := range got {
			got[i], reference[i] = c.got(i), right(i)
		}
		if patterns := patternsOf(c.grid, got, reference); !strings.Contains(strings.Join(patterns, "\n"), want) {
			t.Errorf("%q does not say %q", patterns, want)
		}
	}
}

// A claim is a sentence, or the name of a region, read back as a test of one element. n holds its numbers.
type claim func(n []int, i int) bool

func numbersOf(pattern, text string) (n []int, ok bool) {
	match := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "N", `([-+]?\d+)`) + "$").FindStringSubmatch(text)
	for _, word := range match[min(1, len(match)):] {
		number, _ := strconv.Atoi(word)
		n = append(n, number)
	}
	return n, match != nil
}

func readClaim(t *rapid.T, claims map[string]claim, text string) func(i int) bool {
	for pattern, holds := range claims {
		if n, ok := numbersOf(pattern, text); ok {
			return func(i int) bool { return holds(n, i) }
		}
	}
	t.Fatalf("cannot read %q", text)
	return nil
}

func regionClaims(g Grid) map[string]claim {
	w, h := g.Shape[0], g.Shape[1]
	group := func(i int) [2]int { return [2]int{i % w / g.Group[0], i / w / g.Group[1]} }
	claims := map[string]claim{
		`the share of (?:group |the last group \()N(?:,N)?\)?`: func(n []int, i int) bool { return group(i) == [2]int(n) },
		`the share of every group but the first`:               func(_ []int, i int) bool { return group(i) != [2]int{} },
		`the first and last N of the buffer`:                   func(n []int, i int) bool { return min(i, w-1-i) < n[0] },
		`the border, N wide`:                                   func(n []int, i int) bool { return min(i%w, w-1-i%w, i/w, h-1-i/w) < n[0] },
		`the diagonal`:                                         func(_ []int, i int) bool { return i%w == i/w },
		`the part above the diagonal`:                          func(_ []int, i int) bool { return i%w > i/w },
		`the part below the diagonal`:                          func(_ []int, i int) bool { return i%w < i/w },
	}
	for side, near := range map[string]func(at, tile int) int{
		"first":          func(at, tile int) int { return at % tile },
		"last":           func(at, tile int) int { return tile - 1 - at%tile },
		"first and last": func(at, tile int) int { return min(at%tile, tile-1-at%tile) },
	} {
		prefix := "the edges of tiles: the " + side + " N of every N "
		claims[prefix+"(?:elements|columns)"] = func(n []int, i int) bool { return near(i%w, n[1]) < n[0] }
		claims[prefix+"rows"] = func(n []int, i int) bool { return near(i/w, n[1]) < n[0] }
		claims[prefix+"columns and of every N rows"] = func(n []int, i int) bool { return min(near(i%w, n[1]), near(i/w, n[2])) < n[0] }
	}
	for noun, at := range map[string]func(int) int{"element": func(i int) int { return i }, "column": func(i int) int { return i % w }, "row": func(i int) int { return i / w }} {
		claims[`(?:the last `+noun+` \(|`+noun+` )N\)?`] = func(n []int, i int) bool { return at(i) == n[0] }
		claims[noun+`s N and N`] = func(n []int, i int) bool { return slices.Contains(n, at(i)) }
		claims[`(?:the last \d+ `+noun+`s \(|`+noun+`s )N to N\)?`] = func(n []int, i int) bool { return at(i) >= n[0] && at(i) <= n[1] }
		claims[`every N.. `+noun+` from N to N`] = func(n []int, i int) bool { return at(i) >= n[1] && at(i) <= n[2] && (at(i)-n[1])%n[0] == 0 }
	}
	return claims
}

func readRegion(t *rapid.T, g Grid, name string) func(i int) bool {
	name = regexp.MustCompile(` \(the \w+ edge of each group's tile\)`).ReplaceAllString(name, "")
	if box := regexp.MustCompile(`^(.*column.*) of ((?:row|the last (?:\d+ )?row|every \d+.. row).*)$`).FindStringSubmatch(name); box != nil && !strings.Contains(name, "tiles") {
		columns, rows := readRegion(t, g, box[1]), readRegion(t, g, box[2])
		return func(i int) bool { return columns(i) && rows(i) }
	}
	return readClaim(t, regionClaims(g), name)
}

func TestNoPatternIsFalse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(low, high int) int { return rapid.IntRange(low, high).Draw(t, "") }
		w := draw(2, 24)
		h := []int{1, w, draw(2, 20)}[draw(0, 2)]
		g, size := Grid{[3]int{w, h, 1}, [3]int{draw(1, 8), min(h, draw(1, 8)), 1}}, w*h
		a, b, spread := draw(1, 9), draw(0, 8), []int{2, 1000}[draw(0, 1)]
		want := make([]int32, size)
		for i := range want {
			want[i] = int32((i*i*7 + i*a) % spread)
		}
		inside := []func(i int) bool{
			func(int) bool { return true }, func(i int) bool { return i%a == b }, func(i int) bool { return i%w%a == 0 || i/w%a == 0 },
			func(i int) bool { return i/w == b }, func(i int) bool { return i%w > i/w }, func(i int) bool { return i >= size-a },
			func(i int) bool { return i%w < a && i/w < b }, func(i int) bool { return i%w%(w-1) == 0 || i/w == 0 || i/w == h-1 },
		}[draw(0, 7)]
		rule := []func(i int) int32{
			func(i int) int32 { return want[i] * int32(b) }, func(i int) int32 { return want[i] + int32(a) }, func(int) int32 { return int32(b) },
			func(i int) int32 { return want[(i+1)%size] }, func(i int) int32 { return want[size-1-i] }, func(i int) int32 { return want[i%h*w+i/h] },
		}[draw(0, 5)]
		got := slices.Clone(want)
		for i := range got {
			if inside(i) {
				got[i] = rule(i)
			}
		}
		for range draw(0, 2) { // near misses
			i := draw(0, size-1)
			got[i] = []int32{want[i], -7}[draw(0, 1)]
		}
		for _, sentence := range patternsOf(g, got, want) {
			checkSentence(t, g, got, want, sentence)
		}
	})
}

func checkSentence(t *rapid.T, g Grid, got, want []int32, sentence string) {
	size := len(want)
	if place := regexp.MustCompile(`^the wrong elements are (exactly|\d+ of the \d+ in) (.*)`).FindStringSubmatch(sentence); place != nil {
		has, held, wrong := readRegion(t, g, place[2]), 0, 0
		for i := range size {
			if has(i) {
				held++
			}
			if got[i] != want[i] {
				wrong++
				if !has(i) {
					t.Fatalf("%q leaves out element %d", sentence, i)
				}
			}
		}
		if counts := fmt.Sprintf("%d of the %d in", wrong, held); place[1] != counts && (place[1] != "exactly" || wrong != held) {
			t.Fatalf("%q, but they are %s it", sentence, counts)
		}
		return
	}
	if n, ok := numbersOf(`every wrong value is (\S+) times the expected one`, sentence); ok && n != nil {
		factor, _ := strconv.ParseFloat(strings.Fields(sentence)[4], 64)
		for i := range size {
			if got[i] != want[i] && float64(got[i]) != factor*float64(want[i]) {
				t.Fatalf("%q is false of element %d", sentence, i)
			}
		}
		return
	}
	holds := readClaim(t, map[string]claim{
		`the output is the reference transposed, taken as N rows of N`:   func(n []int, i int) bool { return got[i%n[1]*n[0]+i/n[1]] == want[i] },
		`the output is the reference reversed`:                           func(_ []int, i int) bool { return got[i] == want[size-1-i] },
		`every wrong element still has its value from before the launch`: func(_ []int, i int) bool { return got[i] == want[i] || got[i] == 0 },
		`every wrong value is N`:                                         func(n []int, i int) bool { return got[i] == want[i] || got[i] == int32(n[0]) },
		`every wrong value is off by N`:                                  func(n []int, i int) bool { return got[i] == want[i] || got[i] == want[i]+int32(n[0]) },
		`the output is shifted by \d+: each wrong element i has the value expected at iN(?:, where there is one)?`: func(n []int, i int) bool {
			return got[i] == want[i] || i+n[0] < 0 || i+n[0] >= size || got[i] == want[i+n[0]]
		},
	}, sentence)
	for i := range size {
		if !holds(i) {
			t.Fatalf("%q is false of element %d", sentence, i)
		}
	}
}

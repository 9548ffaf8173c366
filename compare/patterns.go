package compare

// A pattern of values is a rule that turns the reference into the output. Each is tested on every element that it speaks of.

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
)

// Patterns says what the wrong elements have in common, in sentences. initial is the buffer before the launch.
func (r *Result) Patterns(g Grid, initial Data) []string {
	rules := *r
	if r.Count >= fewestForRule {
		rules.want = r.want.whole()
	}
	return slices.DeleteFunc([]string{r.placePattern(g), rules.partPattern(), rules.valuePattern(g, initial)}, func(s string) bool { return s == "" })
}

// fewestForRule is how many wrong elements it takes for a rule to be more than chance.
const fewestForRule = 3

// partPattern names the lanes or members that are wrong, if others never are.
func (r *Result) partPattern() string {
	const mostNamed = 3
	if len(r.gotParts) < 2 || r.Count < fewestForRule {
		return ""
	}
	var names []string
	note := func(g, _ *part, _, _ []byte) {
		if !slices.Contains(names, g.name) {
			names = append(names, g.name)
		}
	}
	few := r.Wrong.every(func(i int) bool {
		r.visitWrong(r.gotParts, r.wantParts, r.got.element(i), r.want.element(i), note)
		return len(names) <= mostNamed && len(names) < len(r.gotParts)
	})
	if !few {
		return ""
	}
	return "the errors are only in " + strings.Join(names, ", ")
}

func (r *Result) valuePattern(g Grid, initial Data) string {
	if r.Count < fewestForRule {
		return ""
	}
	for _, rule := range []func() string{
		func() string { return r.transposition(g) }, r.reversal, func() string { return r.unchanged(initial) },
		r.constant, func() string { return r.shift(g) }, r.arithmetic, r.rounding,
	} {
		if text := rule(); text != "" {
			return text
		}
	}
	return ""
}

// holds reports whether element i of the output agrees with element j of the reference.
func (r *Result) holds(i, j int) bool {
	return !r.visitWrong(r.gotParts, r.wantParts, r.got.element(i), r.want.element(j), ignoreParts)
}

// isPermuted reports whether every element i of the output is element from(i) of the reference.
func (r *Result) isPermuted(from func(i int) int) bool {
	if !r.holds(r.First.Index, from(r.First.Index)) {
		return false
	}
	for i := range r.Len {
		if !r.holds(i, from(i)) {
			return false
		}
	}
	return true
}

func (r *Result) transposition(g Grid) string {
	width, height := g.Shape[0], g.Shape[1]
	if side := int(math.Sqrt(float64(r.Len))); g.isFlat() && side*side == r.Len {
		width, height = side, side
	}
	for _, size := range [][2]int{{width, height}, {height, width}} {
		columns, rows := size[0], size[1]
		transposed := func(i int) int {
			within := i % (rows * columns)
			return i - within + within%rows*columns + within/rows
		}
		if min(columns, rows) > 1 && r.isPermuted(transposed) {
			return fmt.Sprintf("the output is the reference transposed, taken as %d rows of %d", rows, columns)
		}
	}
	return ""
}

func (r *Result) reversal() string {
	if r.isPermuted(func(i int) int { return r.Len - 1 - i }) {
		return "the output is the reference reversed"
	}
	return ""
}

func (r *Result) unchanged(initial Data) string {
	var rooms [2][]byte
	if r.Wrong.every(func(i int) bool { return bytes.Equal(r.got.stored(i, 1, &rooms[0]), initial.stored(i, 1, &rooms[1])) }) {
		return "every wrong element still has its value from before the launch"
	}
	return ""
}

// everyWrongNumber reports whether a rule holds for each number that is wrong.
func (r *Result) everyWrongNumber(rule func(got, want number) bool) bool {
	holds := true
	try := func(g, w *part, got, want []byte) { holds = holds && rule(g.read(got), w.read(want)) }
	return r.Wrong.every(func(i int) bool {
		r.visitWrong(r.gotParts, r.wantParts, r.got.element(i), r.want.element(i), try)
		return holds
	})
}

func (r *Result) constant() string {
	first := numberOf(r.First.Got)
	if r.everyWrongNumber(func(got, _ number) bool { return distance(got, first) == 0 }) {
		return "every wrong value is " + Text(r.First.Got)
	}
	return ""
}

func (r *Result) shift(g Grid) string {
	distances := []int{1, 2, 3, 4}
	if !g.isFlat() {
		distances = append(distances, g.Shape[0])
	}
	for _, far := range distances {
		for _, by := range []int{-far, far} {
			outside := 0
			holds := r.Wrong.every(func(i int) bool {
				if i+by < 0 || i+by >= r.Len {
					outside++
					return true
				}
				return r.holds(i, i+by)
			})
			if !holds || r.Count-outside < max(fewestForRule, outside) {
				continue
			}
			text := fmt.Sprintf("the output is shifted by %d: each wrong element i has the value expected at i%+d", far, by)
			if outside > 0 {
				text += ", where there is one"
			}
			return text
		}
	}
	return ""
}

// arithmetic looks for a constant factor or a constant difference. It takes them from the largest error, which has the most digits.
func (r *Result) arithmetic() string {
	got, want := r.Largest.Got.Float(), r.Largest.Want.Float()
	explains := func(factor, offset float64) bool {
		varied := false
		holds := r.everyWrongNumber(func(g, w number) bool {
			varied = varied || w.float() != want
			predicted := factor*w.float() + offset
			// What is left must be small beside the error that the rule is to explain.
			slack := min(roundingOf(g.kind)*max(math.Abs(predicted), math.Abs(w.float())), absoluteError(g, w)/16)
			return math.Abs(g.float()-predicted) <= slack
		})
		return holds && (varied || factor == 1)
	}
	if !isFinite(got) || !isFinite(want) {
		return ""
	}
	for _, digits := range []int{3, 7, 17} {
		if factor := rounded(got/want, digits); want != 0 && explains(factor, 0) {
			return fmt.Sprintf("every wrong value is %g times the expected one", factor)
		}
		if offset := rounded(got-want, digits); explains(1, offset) {
			return fmt.Sprintf("every wrong value is off by %+g", offset)
		}
	}
	return ""
}

func rounded(x float64, digits int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64) // it reads its own output
	return x
}

// roundingOf returns the relative error that a few dozen operations may leave in a kind of number.
func roundingOf(kind types.Kind) float64 {
	switch kind {
	case types.Half:
		return 0x1p-8
	case types.Float:
		return 0x1p-17
	case types.Double:
		return 0x1p-44
	}
	return 0
}

// rounding names a tolerance that would accept everything, if it is a small one.
func (r *Result) rounding() string {
	const smallForFloats = 1e-3
	var worst float64
	small := r.everyWrongNumber(func(got, want number) bool {
		worst = max(worst, absoluteError(got, want)/math.Abs(want.float()))
		return got.kind.IsFloat() && worst <= max(smallForFloats, roundingOf(got.kind))
	})
	if !small {
		return ""
	}
	return fmt.Sprintf("the errors are small enough to be rounding: --rtol 1e%d accepts them", int(math.Floor(math.Log10(worst)))+1)
}

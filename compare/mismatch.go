package compare

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
)

// Mismatch is how an output differs from what was expected of it. It never changes.
type Mismatch struct {
	*Result
	Name     string // of the buffer or image
	Arg      int
	Shape    [3]int   // x fastest
	Patterns []string // sentences

	KeptInput bool // the first wrong number is as it was before the launch

	arg launch.Arg
}

// ToleranceOf returns the tolerance that flags give. What they leave out is taken from defaults, unless they count in ULPs.
func ToleranceOf(flags launch.Tolerance, defaults Tolerance) Tolerance {
	t := defaults
	if flags.ULPs != nil {
		t = Tolerance{ULPs: *flags.ULPs}
	}
	if flags.Rtol != nil {
		t.Rel = *flags.Rtol
	}
	if flags.Atol != nil {
		t.Abs = *flags.Atol
	}
	return t
}

// Expected compares what a launch left in an argument with its expectation. It returns nil if they agree.
func Expected(l *launch.Launch, e launch.Expectation, output []byte) *Mismatch {
	allclose := Tolerance{Rel: 1e-5, Abs: 1e-8}
	arg := l.Args[e.Arg]
	result := Buffers(Contents(arg, output), Initial(e.Want), ToleranceOf(e.Tolerance, allclose))
	if result == nil {
		return nil
	}
	shape := slices.Clone(e.Want.Shape)
	if len(shape) < 2 && e.Want.Size == arg.Size {
		shape = slices.Clone(arg.Shape)
	}
	slices.Reverse(shape)
	if arg.Kind == launch.Image {
		shape = arg.Image.Axes()
	}
	grid, first := gridOf(l, shape, result.Len), result.First
	input := make([]byte, first.Size)
	_, _ = arg.ReadAt(input, int64(first.Offset)) // it lies within the argument
	return &Mismatch{
		Result: result, Name: arg.Param.Name, Arg: e.Arg, Shape: grid.Shape, Patterns: result.Patterns(grid, Initial(arg)),
		KeptInput: bytes.Equal(input, output[first.Offset:][:first.Size]), arg: arg,
	}
}

// gridOf arranges count elements by a reference's axes, x first, or else as the launch's work-items.
func gridOf(l *launch.Launch, axes []uint64, count int) Grid {
	g := Grid{Shape: [3]int{count, 1, 1}}
	axes = slices.DeleteFunc(axes, func(size uint64) bool { return size == 1 })
	if len(axes) < 2 && l.Items() == uint64(count) {
		axes = l.Global[:]
	}
	if len(axes) >= 2 {
		g.Shape = [3]int{int(axes[0]), int(axes[1]), count / int(axes[0]*axes[1])}
	}
	var group [3]int
	for d, size := range g.Shape {
		group[d] = int(l.Local[d])
		if groups := (size + group[d] - 1) / group[d]; groups != int(l.Groups()[d]) {
			return g
		}
	}
	g.Group = group
	return g
}

// ElementName spells the number that differs, as in "out[3].x" or "image[21].x (pixel 5,2)".
func ElementName(arg launch.Arg, d Difference) string {
	if arg.Kind != launch.Image {
		return fmt.Sprintf("%s[%d]%s", arg.Param.Name, d.Index, d.Part)
	}
	var at [3]uint64
	axes, rest := arg.Image.Axes(), uint64(d.Index)
	for axis, size := range axes {
		at[axis], rest = rest%size, rest/size
	}
	return fmt.Sprintf("%s[%d]%s (pixel %s)", arg.Param.Name, d.Index, d.Part, diag.FormatID(at, len(axes)))
}

// Text prints a number. Bytes are numbers here, not characters.
func Text(v value.Value) string {
	if v.Type.Kind == types.Char || v.Type.Kind == types.UChar {
		return fmt.Sprint(v.Int())
	}
	return v.String()
}

// NameOf spells a wrong number, with its row and column if the buffer has them.
func (m *Mismatch) NameOf(d Difference) string {
	name, g := ElementName(m.arg, d), Grid{Shape: m.Shape}
	switch at := g.coordinates(d.Index); {
	case m.arg.Kind == launch.Image || g.isFlat():
		return name
	case m.Shape[2] > 1:
		return fmt.Sprintf("%s (plane %d, row %d, column %d)", name, at[2], at[1], at[0])
	default:
		return fmt.Sprintf("%s (row %d, column %d)", name, at[1], at[0])
	}
}

// Describe says what a wrong number is and should be.
func (m *Mismatch) Describe(d Difference) string {
	return fmt.Sprintf("%s is %s, expected %s", m.NameOf(d), Text(d.Got), Text(d.Want))
}

// Summary gives the count and the largest error.
func (m *Mismatch) Summary() string {
	verb := "differ"
	if m.Count == 1 {
		verb = "differs"
	}
	size := fmt.Sprintf("%.6g", m.Largest.Error)
	if math.IsInf(m.Largest.Error, 0) {
		size = "not finite"
	} else if !m.Largest.Got.Type.Kind.IsFloat() {
		size = fmt.Sprintf("%.0f", m.Largest.Error)
	}
	return fmt.Sprintf("%d of %s %s, and the largest error is %s", m.Count, diag.Count(m.Len, "element"), verb, size)
}

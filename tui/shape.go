package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/session"
)

// A shape is how a buffer's elements are laid out in rows and slices. The zero shape is a plain sequence.
type shape struct {
	width  int // elements in a row
	height int // rows in a slice, or 0 if there is only one slice
}

func (s shape) flat() bool { return s.width == 0 }

// coordinates splits an index.
func (s shape) coordinates(i int) (x, y, z int) {
	switch {
	case s.flat():
		return i, 0, 0
	case s.height == 0:
		return i % s.width, i / s.width, 0
	}
	return i % s.width, i / s.width % s.height, i / s.width / s.height
}

// rowLabel names the row that starts at element i.
func (s shape) rowLabel(i int) string {
	switch _, y, z := s.coordinates(i); {
	case s.flat():
		return fmt.Sprint(i)
	case s.height > 0:
		return fmt.Sprintf("[%d][%d]", z, y)
	default:
		return fmt.Sprintf("[%d]", y)
	}
}

// shapeOfAxes takes sizes with the fastest first.
func shapeOfAxes(axes [3]int) shape {
	switch {
	case axes[2] > 1:
		return shape{axes[0], axes[1]}
	case axes[1] > 1:
		return shape{width: axes[0]}
	}
	return shape{}
}

// shapeOfFile takes the axes of a .npy or .png file. A short last axis of three holds channels, which stay in their row.
func shapeOfFile(axes []uint64) shape {
	const mostChannels = 4
	switch n := len(axes); {
	case n < 2:
		return shape{}
	case n == 2:
		return shape{width: int(axes[1])}
	case n == 3 && axes[2] <= mostChannels:
		return shape{width: int(axes[1] * axes[2])}
	default:
		return shapeOfAxes([3]int{int(axes[n-1]), int(axes[n-2]), int(axes[0] * axes[n-3])})
	}
}

// guessShape returns a buffer's own shape, or else the one that its file or the launch suggests.
func guessShape(buffer session.Buffer, l *launch.Launch) shape {
	if own := shapeOfAxes(buffer.Shape); !own.flat() || buffer.Image {
		return own
	}
	if buffer.Space == types.Local {
		return shapeOfRange(buffer.Len, l.Local)
	}
	if own := l.Args[buffer.Object.Arg].Shape; len(own) > 1 {
		return shapeOfFile(own)
	}
	if byArgs := shapeOfSizes(buffer.Len, l); !byArgs.flat() {
		return byArgs
	}
	for _, arg := range l.Args {
		if len(arg.Shape) > 1 && int(arg.Size)/arg.Elem().Size() == buffer.Len {
			return shapeOfFile(arg.Shape)
		}
	}
	return shapeOfRange(buffer.Len, l.Global)
}

// shapeOfRange fits a buffer with one element, or one plane after another, for each work-item of a range.
func shapeOfRange(length int, size [3]uint64) shape {
	width, height := int(size[0]), int(size[1])
	switch {
	case width == 1 || height == 1 || length < width*height || length%width != 0:
		return shape{}
	case length > width*height && length%(width*height) == 0:
		return shape{width, height}
	}
	return shape{width: width}
}

// shapeOfSizes looks for two integer arguments whose product is a buffer's length, and picks the likelier width.
func shapeOfSizes(length int, l *launch.Launch) (best shape) {
	type size struct {
		name string
		n    int
	}
	var sizes []size
	for _, arg := range l.Args {
		if t := arg.Param.Type.Unqualified(); t.Kind.IsInteger() {
			if n := value.New(t, arg.Value).Int(); n > 1 && n < int64(length) {
				sizes = append(sizes, size{strings.ToLower(arg.Param.Name), int(n)})
			}
		}
	}
	// A launch is often rounded up to whole groups.
	spans := func(axis int, s size) bool {
		return axis < l.Dims && uint64(s.n) <= l.Global[axis] && l.Global[axis] < uint64(s.n)+l.Local[axis]
	}
	widthNames := strings.Fields("w width cols columns ncols nx stride pitch ld")
	bestScore := 0
	for _, width := range sizes {
		for _, height := range sizes {
			score := 0
			for _, clue := range []bool{slices.Contains(widthNames, width.name), l.Dims > 1 && spans(0, width), spans(min(l.Dims-1, 1), height)} {
				if clue {
					score++
				}
			}
			// Of equals the later wins, since rows usually come before columns.
			if width.n*height.n == length && score >= bestScore {
				best, bestScore = shape{width: width.n}, score
			}
		}
	}
	return best
}

// elementName spells an element as the kernel would, or a pixel by its coordinates.
func elementName(buffer session.Buffer, i int) string {
	own := shapeOfAxes(buffer.Shape)
	switch x, y, z := own.coordinates(i); {
	case buffer.Image && own.height > 0:
		return fmt.Sprintf("%s(%d,%d,%d)", buffer.Name, x, y, z)
	case buffer.Image:
		return fmt.Sprintf("%s(%d,%d)", buffer.Name, x, y)
	case i < 0 || i >= buffer.Len || own.flat():
		return fmt.Sprintf("%s[%d]", buffer.Name, i)
	default:
		return fmt.Sprintf("%s%s[%d]", buffer.Name, own.rowLabel(i), x)
	}
}

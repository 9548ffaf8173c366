package compare

import (
	"bytes"
	"encoding/binary"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

// Difference is one number that is not as it should be.
type Difference struct {
	Index     int    // of its element
	Part      string // such as ".x", or ""
	Got, Want value.Value
	Error     float64 // absolute; infinite if either number is not finite

	Offset, Size int // of the number in the buffer; of the pixel in an image
}

// Result says how two buffers differ.
type Result struct {
	Len, Count     int // of the elements that were compared, and of the wrong ones
	Wrong          Set
	First, Largest Difference

	comparison
}

// comparison is two buffers whose parts are paired.
type comparison struct {
	got, want           Data
	gotParts, wantParts []part
	tolerance           Tolerance
	sameLayout          bool
}

// blockElements is how many elements are read at once. It is a whole number of a Set's words, so threads share none.
const blockElements = 1 << 14

// Comparable reports whether the elements of two buffers hold equally many numbers, as Buffers needs.
func Comparable(a, b Data) bool { return pairUp(partsOf(a.Elem, "", 0), partsOf(b.Elem, "", 0)) }

func pairUp(a, b []part) bool {
	return slices.EqualFunc(a, b, func(x, y part) bool { return slices.EqualFunc(x.members, y.members, pairUp) })
}

// Buffers compares the elements that two Comparable buffers both have, by value. It returns nil if they all agree.
func Buffers(got, want Data, tolerance Tolerance) *Result {
	r := &Result{Len: min(got.Len, want.Len), comparison: comparison{
		got: got, want: want, gotParts: partsOf(got.Elem, "", 0), wantParts: partsOf(want.Elem, "", 0), tolerance: tolerance,
	}}
	r.sameLayout = got.Stride == want.Stride && slices.EqualFunc(r.gotParts, r.wantParts, func(x, y part) bool {
		return x.offset == y.offset && x.t.Kind == y.t.Kind
	})
	r.Wrong = newSet(r.Len)
	blocks := (r.Len + blockElements - 1) / blockElements
	worst := make([]elementError, blocks)
	threads := min(runtime.GOMAXPROCS(0), blocks)
	var wg sync.WaitGroup
	for thread := range threads {
		wg.Go(func() {
			var rooms [2][]byte
			for block := thread; block < blocks; block += threads {
				first := block * blockElements
				count := min(blockElements, r.Len-first)
				worst[block] = r.scan(first, got.stored(first, count, &rooms[0]), want.stored(first, count, &rooms[1]))
			}
		})
	}
	wg.Wait()
	first, differ := r.Wrong.Next(0)
	if !differ {
		return nil
	}
	largest := elementError{index: first}
	for _, candidate := range worst {
		if candidate.size > largest.size {
			largest = candidate
		}
	}
	r.Count = r.Wrong.CountIn(0, r.Len)
	r.First = r.differences(first)[0]
	for _, d := range r.differences(largest.index) {
		if r.Largest.Size == 0 || d.Error > r.Largest.Error {
			r.Largest = d
		}
	}
	return r
}

type elementError struct {
	index int
	size  float64
}

// scan marks the wrong elements of a block, and returns the worst.
func (r *Result) scan(first int, got, want []byte) (worst elementError) {
	if r.sameLayout && bytes.Equal(got, want) {
		return worst
	}
	gotStride, wantStride := r.got.Stride, r.want.Stride
	floats := r.sameLayout && r.got.format == nil && r.want.format == nil && r.got.Elem.Lane().Kind == types.Float
	var size float64
	measure := func(g, w *part, got, want []byte) { size = max(size, absoluteError(g.read(got), w.read(want))) }
	for i := 0; i*gotStride < len(got); i++ {
		if floats {
			i += r.tolerance.nearFloats(got[i*gotStride:], want[i*gotStride:]) / gotStride
		}
		if i*gotStride == len(got) {
			break
		}
		x, y := got[i*gotStride:][:gotStride], want[i*wantStride:][:wantStride]
		if r.sameLayout && bytes.Equal(x, y) {
			continue
		}
		size = 0
		if r.visitWrong(r.gotParts, r.wantParts, r.got.decode(x), r.want.decode(y), measure) {
			r.Wrong.add(first + i)
			if size > worst.size {
				worst = elementError{first + i, size}
			}
		}
	}
	return worst
}

// nearFloats returns for how many bytes two rows of floats agree from their start.
func (t Tolerance) nearFloats(got, want []byte) (size int) {
	for want = want[:len(got)]; size+4 <= len(got); size += 4 {
		if !t.near(readFloat(got[size:size+4]), readFloat(want[size:size+4])) {
			break
		}
	}
	return size
}

func readFloat(data []byte) float64 {
	return float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))
}

type partVisitor func(gotPart, wantPart *part, got, want []byte)

func ignoreParts(_, _ *part, _, _ []byte) {}

// visitWrong shows visit each number that is wrong in one element, and reports whether there is any.
func (c *comparison) visitWrong(gotParts, wantParts []part, got, want []byte, visit partVisitor) (wrong bool) {
	for i := range gotParts {
		g, w := &gotParts[i], &wantParts[i]
		if g.members != nil {
			wrong = c.visitUnion(g, w, got, want, visit) || wrong
		} else if !c.tolerance.accepts(g.read(got), w.read(want)) {
			visit(g, w, got, want)
			wrong = true
		}
	}
	return wrong
}

// visitUnion is visitWrong for a union. Only one member has a value, and any may be that one.
func (c *comparison) visitUnion(g, w *part, got, want []byte, visit partVisitor) (wrong bool) {
	for i := range g.members {
		if !c.visitWrong(g.members[i], w.members[i], got, want, ignoreParts) {
			return false
		}
	}
	return c.visitWrong(g.members[0], w.members[0], got, want, visit)
}

// differences returns the wrong numbers of element i.
func (c *comparison) differences(i int) (all []Difference) {
	c.visitWrong(c.gotParts, c.wantParts, c.got.element(i), c.want.element(i), func(g, w *part, got, want []byte) {
		d := Difference{
			Index: i, Part: g.name, Got: g.value(got), Want: w.value(want), Error: absoluteError(g.read(got), w.read(want)),
			Offset: i * c.got.Stride, Size: c.got.Stride,
		}
		if c.got.format == nil {
			d.Offset, d.Size = d.Offset+g.offset, g.t.Size()
		}
		all = append(all, d)
	})
	return all
}

// Within returns the first wrong number that lies, at least in part, in some bytes of the first buffer.
func (r *Result) Within(offset, size int) (Difference, bool) {
	for i := max(offset, 0) / r.Stride(); i < r.Len && i*r.Stride() < offset+size; i++ {
		if !r.Wrong.Has(i) {
			continue
		}
		for _, d := range r.differences(i) {
			if d.Offset < offset+size && offset < d.Offset+d.Size {
				return d, true
			}
		}
	}
	return Difference{}, false
}

// Got returns element i of the first buffer.
func (r *Result) Got(i int) value.Value { return r.got.At(i) }

// Want returns element i of the second buffer.
func (r *Result) Want(i int) value.Value { return r.want.At(i) }

// Stride returns the bytes from one element of the first buffer to the next.
func (r *Result) Stride() int { return r.got.Stride }

// Error returns the largest absolute error among the wrong numbers of element i, or 0.
func (r *Result) Error(i int) (size float64) {
	if r.Wrong.Has(i) {
		for _, d := range r.differences(i) {
			size = max(size, d.Error)
		}
	}
	return size
}

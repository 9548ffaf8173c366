package inspect

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/launch/pixel"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// Buffer is memory that the buffer pane can show.
type Buffer struct {
	Name    string
	Space   types.Space
	Elem    *types.Type // of one element, or one pixel
	Len     int
	Shape   [3]int // of an image or a local array of arrays; else Len, 1, 1
	Image   bool
	Written bool // the kernel may store to it

	Object *record.Object
	Stored *types.Type // Elem, except that a pixel is bytes
	Stride int
	format pixel.Format
}

// Contents is a copy of part of a buffer. Indexes count from the buffer's start.
type Contents struct {
	Buffer
	First, Count int
	Accesses     []Access // what the statement at the cursor does to this buffer

	now, input replay.Bytes
	doubts     []replay.Doubt // by element, if there are few enough to show
	describe   func(value.Value) string
	number     func([]byte) float64
}

// Access is a read or a write of one element, which may lie outside the buffer.
type Access struct {
	Index int
	Write bool
}

// Buffers lists the launch's buffers and images, and the kernel's local arrays.
func (sy *symbols) Buffers() (all []Buffer) {
	for _, arg := range sy.Launch.Args {
		if o := sy.Layout.Table.Buffer(arg.Param); o != nil && arg.Size > 0 {
			all = append(all, sy.DescribeBuffer(o))
		}
	}
	for _, o := range sy.Layout.Table.Objects[1:] {
		if o.Arg < 0 && o.Space == types.Local {
			all = append(all, sy.DescribeBuffer(o))
		}
	}
	return all
}

// Buffer finds one of the Buffers by name.
func (sy *symbols) Buffer(name string) (Buffer, error) {
	all := sy.Buffers()
	i := slices.IndexFunc(all, func(b Buffer) bool { return b.Name == name })
	if i < 0 {
		return Buffer{}, fmt.Errorf("no buffer named %s", name)
	}
	return all[i], nil
}

// DescribeBuffer gives an object's elements and shape.
func (sy *symbols) DescribeBuffer(o *record.Object) Buffer {
	b := Buffer{Name: o.Name, Space: o.Space, Elem: o.Type.Unqualified(), Written: o.Written, Object: o}
	var axes []int
	if o.Arg < 0 {
		for ; b.Elem.Kind == types.Array && len(axes) < len(b.Shape); b.Elem = b.Elem.Elem {
			axes = slices.Insert(axes, 0, b.Elem.Len)
		}
	} else if arg := sy.Launch.Args[o.Arg]; arg.Kind == launch.Image {
		b.Image, b.Space, b.format = true, types.Global, arg.Image.Format
		b.Elem, b.Stored = pixelType(b.format), types.ArrayOf(types.Scalar(types.UChar), b.format.PixelSize())
		for _, size := range arg.Image.Axes() {
			axes = append(axes, int(size))
		}
	} else {
		b.Elem = arg.Elem()
	}
	if b.Stored == nil {
		b.Stored = b.Elem
	}
	b.Stride = max(b.Stored.Size(), 1)
	b.Len = int(sy.Layout.Size(o)) / b.Stride
	b.Shape = [3]int{b.Len, 1, 1}
	copy(b.Shape[:], axes)
	return b
}

func pixelType(f pixel.Format) *types.Type {
	switch {
	case !f.Type.Integer():
		return types.VectorOf(types.Float, 4)
	case f.Type.Signed():
		return types.VectorOf(types.Int, 4)
	}
	return types.VectorOf(types.UInt, 4)
}

// Decode turns an element as it is stored into an Elem.
func (b *Buffer) Decode(stored value.Value) value.Value {
	if !b.Image {
		return stored
	}
	color := b.format.Decode(stored.Bytes)
	return value.Build(b.Elem, func(i int) (uint64, value.State) {
		return value.FromFloat(b.Elem.Elem, color[i]).Bits(), stored.State()
	})
}

// ContentsOf copies part of a buffer, as the cursor sees it or as the launch leaves it.
func ContentsOf(ctx context.Context, ev Evaluator, name string, first, count int, final bool) (c *Contents, err error) {
	b, err := ev.Run.Buffer(name)
	if err != nil {
		return nil, err
	}
	c = &Contents{Buffer: b, First: min(max(first, 0), b.Len), describe: ev.Run.describe}
	c.number = NumberReader(c.Elem.Lane())
	c.Count = min(max(count, 0), c.Len-c.First)
	x := replay.Extent{Object: c.Object, Offset: int64(c.First * c.Stride), Size: int64(c.Count * c.Stride)}
	c.input = ev.Run.Layout.Input(x)
	if final && c.Space != types.Local {
		if c.now, err = ev.Run.Final(ctx, x); err != nil {
			return nil, err
		}
	} else {
		c.now, c.doubts = ev.At.Read(x), doubtsOf(ev.At, x, int64(c.Stride))
	}
	c.Accesses, err = accesses(ctx, ev.Position, c.Buffer)
	return c, err
}

// doubtsOf returns the doubt about each element of x, unless they are so many that they can only be for a picture.
func doubtsOf(at *replay.State, x replay.Extent, stride int64) (doubts []replay.Doubt) {
	const tableElements = 1 << 13
	if x.Size/stride > tableElements {
		return nil
	}
	for offset := x.Offset; offset < x.Offset+x.Size; offset += stride {
		doubts = append(doubts, at.Doubt(replay.Extent{Object: x.Object, Offset: offset, Size: stride}))
	}
	return doubts
}

// accesses returns what the cursor's statement itself does to a buffer.
func accesses(ctx context.Context, c Position, b Buffer) (all []Access, err error) {
	add := func(x replay.Extent, write bool) {
		index := func(offset int64) int { return int(math.Floor(float64(offset) / float64(b.Stride))) }
		for i := index(x.Offset); i <= index(x.Offset+max(x.Size, 1)-1); i++ {
			if access := (Access{i, write}); !slices.Contains(all, access) {
				all = append(all, access)
			}
		}
	}
	at, depth := c.At.Clone(), len(c.At.Frames)
	visit := func(at *replay.State, e *record.Event, shared *record.SharedStore) {
		own := shared == nil && len(at.Frames) <= depth && !e.IsEdit()
		if own && e.Object == b.Object && (e.Kind == record.Load || e.Kind == record.Store) {
			add(c.History.Run.Layout.ExtentOf(e), e.Kind == record.Store)
		}
	}
	// A statement goes on after its calls. A pane does not wait for a very long one.
	err = at.Advance(ctx, visit)
	for err == nil && !at.Ended && len(at.Frames) > depth && at.Step < c.At.Step+LongHistory {
		err = at.Advance(ctx, visit)
	}
	for _, fault := range c.History.FaultsAt(c.At.Step) {
		if e := fault.Stray; e.Object == b.Object {
			add(replay.Extent{Object: e.Object, Offset: e.Offset, Size: e.Size}, e.Kind == record.Store)
		}
	}
	return all, err
}

// plain returns the bytes of element i if they are all known, and otherwise nil. It spares a picture a Value for each element.
func (c *Contents) plain(of replay.Bytes, i int) []byte {
	part := c.part(of, i)
	if slices.ContainsFunc(part.Status, func(s replay.Status) bool { return s >= replay.Unset }) {
		return nil
	}
	return part.Data
}

// part returns element i as it is stored, or nothing if it was not copied.
func (c *Contents) part(of replay.Bytes, i int) (part replay.Bytes) {
	if i < c.First || i >= c.First+c.Count {
		return part
	}
	from := (i - c.First) * c.Stride
	part.Data = of.Data[from : from+c.Stride]
	if of.Status != nil {
		part.Status = of.Status[from : from+c.Stride]
	}
	return part
}

func (c *Contents) element(of replay.Bytes, i int) value.Value {
	part := c.part(of, i)
	if part.Data == nil {
		return value.Missing(c.Elem, value.Unknown)
	}
	return c.Decode(NewDatum(part, c.Stored).Value)
}

// Text prints element i.
func (c *Contents) Text(i int) string {
	return value.Format{Describe: c.describe}.Sprint(c.element(c.now, i))
}

// Note returns the caveat that print gives element i, or "".
func (c *Contents) Note(i int) string {
	if i < c.First || i-c.First >= len(c.doubts) {
		return ""
	}
	return caveats[c.doubts[i-c.First]].one
}

// Input prints what element i was at the launch.
func (c *Contents) Input(i int) string { return c.element(c.input, i).String() }

// Changed reports whether element i differs from the launch's input.
func (c *Contents) Changed(i int) bool {
	if now, input := c.plain(c.now, i), c.plain(c.input, i); now != nil && input != nil {
		// Other types may differ in their padding alone.
		if same := bytes.Equal(now, input); same || c.Stored.IsNumeric() && c.Stored.Lanes() != 3 {
			return !same
		}
	}
	return !c.element(c.now, i).Same(c.element(c.input, i))
}

// Number returns a lane of element i, and false if it is not a known number.
func (c *Contents) Number(i, lane int) (float64, bool) {
	if !c.Elem.IsNumeric() {
		return 0, false
	}
	if data := c.plain(c.now, i); data != nil && !c.Image && lane < c.Elem.Lanes() {
		return c.number(data[lane*c.Elem.Lane().Size():]), true
	}
	v := c.element(c.now, i).Lane(lane)
	return v.Float(), v.State() == value.Known
}

// NumberReader returns the function that reads a scalar of type t. The usual types take a short way.
func NumberReader(t *types.Type) func([]byte) float64 {
	switch t.Kind {
	case types.Float:
		return func(b []byte) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(b))) }
	case types.Int:
		return func(b []byte) float64 { return float64(int32(binary.LittleEndian.Uint32(b))) }
	case types.UInt:
		return func(b []byte) float64 { return float64(binary.LittleEndian.Uint32(b)) }
	case types.ULong:
		return func(b []byte) float64 { return float64(binary.LittleEndian.Uint64(b)) }
	}
	size := t.Size()
	return func(b []byte) float64 { return value.New(t, b[:size]).Float() }
}

package session

import (
	"bytes"
	"context"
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

	object *record.Object
	stored *types.Type // Elem, except that a pixel is bytes
	stride int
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
func (s *Session) Buffers() []Buffer {
	all, _ := look(context.Background(), s, func() ([]Buffer, error) { return s.run.buffers(), nil })
	return all
}

func (r *run) buffers() (all []Buffer) {
	for _, arg := range r.launch.Args {
		if o := r.runner.Table.Buffer(arg.Param); o != nil && arg.Size > 0 {
			all = append(all, r.describeBuffer(o))
		}
	}
	for _, o := range r.runner.Table.Objects[1:] {
		if o.Arg < 0 && o.Space == types.Local {
			all = append(all, r.describeBuffer(o))
		}
	}
	return all
}

func (r *run) buffer(name string) (Buffer, error) {
	all := r.buffers()
	i := slices.IndexFunc(all, func(b Buffer) bool { return b.Name == name })
	if i < 0 {
		return Buffer{}, fmt.Errorf("no buffer named %s", name)
	}
	return all[i], nil
}

func (r *run) describeBuffer(o *record.Object) Buffer {
	b := Buffer{Name: o.Name, Space: o.Space, Elem: o.Type.Unqualified(), Written: o.Written, object: o}
	var axes []int
	if o.Arg < 0 {
		for ; b.Elem.Kind == types.Array && len(axes) < len(b.Shape); b.Elem = b.Elem.Elem {
			axes = slices.Insert(axes, 0, b.Elem.Len)
		}
	} else if arg := r.launch.Args[o.Arg]; arg.Kind == launch.Image {
		b.Image, b.Space, b.format = true, types.Global, arg.Image.Format
		b.Elem, b.stored = pixelType(b.format), types.ArrayOf(types.Scalar(types.UChar), b.format.PixelSize())
		for _, size := range arg.Image.Axes() {
			axes = append(axes, int(size))
		}
	} else {
		b.Elem = arg.Elem()
	}
	if b.stored == nil {
		b.stored = b.Elem
	}
	b.stride = max(b.stored.Size(), 1)
	b.Len = int(r.layout.Size(o)) / b.stride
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

// decode turns an element as it is stored into an Elem.
func (b *Buffer) decode(stored value.Value) value.Value {
	if !b.Image {
		return stored
	}
	color := b.format.Decode(stored.Bytes)
	return value.Build(b.Elem, func(i int) (uint64, value.State) {
		return value.FromFloat(b.Elem.Elem, color[i]).Bits(), stored.State()
	})
}

// output returns an argument's memory as the launch leaves it, or nil if it has none that the kernel stores to.
func (r *run) output(ctx context.Context, arg int) (data []byte, err error) {
	data, known := r.outputs[arg]
	a := r.launch.Args[arg]
	if o := r.runner.Table.Buffer(a.Param); known || a.Memory == nil || o == nil || !r.layout.Mutable(o) && len(r.edits) == 0 {
		return data, nil
	}
	if data, err = r.runner.EditedOutput(ctx, arg); err == nil {
		r.outputs[arg] = data
	}
	return data, err
}

// Contents returns count elements of a buffer from first, as the cursor sees them or, if final, as the launch leaves them.
// Local memory has no final contents, and is always shown as the cursor sees it.
func (s *Session) Contents(ctx context.Context, name string, first, count int, final bool) (*Contents, error) {
	return look(ctx, s, func() (c *Contents, err error) {
		if final {
			_, err = s.survey(ctx)
		} else {
			err = s.sync(ctx)
		}
		if err != nil {
			return nil, err
		}
		b, err := s.run.buffer(name)
		if err != nil {
			return nil, err
		}
		c = &Contents{Buffer: b, First: min(max(first, 0), b.Len), describe: s.run.describe}
		c.number = numberReader(c.Elem.Lane())
		c.Count = min(max(count, 0), c.Len-c.First)
		x := replay.Extent{Object: c.object, Offset: int64(c.First * c.stride), Size: int64(c.Count * c.stride)}
		c.input = s.run.layout.Input(x)
		if final && c.Space != types.Local {
			if c.now, err = s.run.final(ctx, x); err != nil {
				return nil, err
			}
		} else {
			c.now, c.doubts = s.at.Read(x), doubtsOf(s.at, x, int64(c.stride))
		}
		c.Accesses, err = s.accesses(ctx, c.Buffer)
		return c, err
	})
}

// final returns some bytes of an argument as the launch leaves them.
func (r *run) final(ctx context.Context, x replay.Extent) (replay.Bytes, error) {
	data, err := r.output(ctx, x.Object.Arg)
	if data == nil {
		return r.layout.Input(x), err
	}
	return replay.Bytes{Data: data[x.Offset:][:x.Size]}, err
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
func (s *Session) accesses(ctx context.Context, b Buffer) (all []Access, err error) {
	add := func(x replay.Extent, write bool) {
		index := func(offset int64) int { return int(math.Floor(float64(offset) / float64(b.stride))) }
		for i := index(x.Offset); i <= index(x.Offset+max(x.Size, 1)-1); i++ {
			if access := (Access{i, write}); !slices.Contains(all, access) {
				all = append(all, access)
			}
		}
	}
	at, depth := s.at.Clone(), len(s.at.Frames)
	visit := func(at *replay.State, e *record.Event, shared *record.SharedStore) {
		own := shared == nil && len(at.Frames) <= depth && !e.IsEdit()
		if own && e.Object == b.object && (e.Kind == record.Load || e.Kind == record.Store) {
			add(s.run.layout.ExtentOf(e), e.Kind == record.Store)
		}
	}
	// A statement goes on after its calls. A pane does not wait for a very long one.
	for more := true; more; more = err == nil && !at.Ended && len(at.Frames) > depth && at.Step < s.at.Step+longHistory {
		err = at.Advance(ctx, visit)
	}
	for _, fault := range s.history.FaultsAt(s.at.Step) {
		if e := fault.Stray; e.Object == b.object {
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
	from := (i - c.First) * c.stride
	if part.Data = of.Data[from : from+c.stride]; of.Status != nil {
		part.Status = of.Status[from : from+c.stride]
	}
	return part
}

func (c *Contents) element(of replay.Bytes, i int) value.Value {
	part := c.part(of, i)
	if part.Data == nil {
		return value.Missing(c.Elem, value.Unknown)
	}
	return c.decode(newDatum(part, c.stored).Value)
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
		if same := bytes.Equal(now, input); same || c.stored.IsNumeric() && c.stored.Lanes() != 3 {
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

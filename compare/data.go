package compare

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/launch/pixel"
)

// Data is the contents of a buffer or an image, as a row of elements.
type Data struct {
	Elem   *types.Type // for a pixel, what read_image gives
	Stride int
	Len    int

	format *pixel.Format // nil for a buffer
	held   []byte
	source io.ReaderAt // if nothing is held
}

// Contents returns bytes as the elements of a buffer or image argument.
func Contents(arg launch.Arg, data []byte) Data {
	d := Data{held: data}
	if arg.Kind == launch.Image {
		d.Elem, d.Stride, d.format = arg.PixelType(), arg.Image.PixelSize(), &arg.Image.Format
	} else {
		d.Elem, d.Stride = arg.Elem(), arg.Elem().Size()
	}
	d.Len = len(data) / d.Stride
	return d
}

// Initial returns what an argument holds before the launch. Contents that are computed are never held whole.
func Initial(arg launch.Arg) Data {
	if arg.Memory.Data != nil {
		return Contents(arg, arg.Bytes())
	}
	d := Contents(arg, nil)
	d.source, d.Len = arg, int(arg.Size)/d.Stride
	return d
}

// stored returns count elements as they lie in memory. It may put them in room.
func (d Data) stored(first, count int, room *[]byte) []byte {
	size := count * d.Stride
	if d.source == nil {
		return d.held[first*d.Stride:][:size]
	}
	if cap(*room) < size {
		*room = make([]byte, size)
	}
	_, _ = d.source.ReadAt((*room)[:size], int64(first*d.Stride)) // the range lies within it
	return (*room)[:size]
}

// whole returns d with its contents held, for reading in any order.
func (d Data) whole() Data {
	d.held, d.source = d.stored(0, d.Len, new([]byte)), nil
	return d
}

// decode turns one stored element into the bytes of an Elem.
func (d Data) decode(stored []byte) []byte {
	if d.format == nil {
		return stored
	}
	color := d.format.Decode(stored)
	return value.Build(d.Elem, func(i int) (uint64, value.State) {
		return value.FromFloat(d.Elem.Elem, color[i]).Bits(), value.Known
	}).Bytes
}

func (d Data) element(i int) []byte {
	if d.source == nil {
		return d.decode(d.held[i*d.Stride:][:d.Stride])
	}
	return d.decode(d.stored(i, 1, new([]byte)))
}

// At returns element i.
func (d Data) At(i int) value.Value { return value.New(d.Elem, d.element(i)) }

// A part is one number within an element, or a union.
type part struct {
	name    string // such as ".pos.x"
	t       *types.Type
	offset  int
	members [][]part // of a union
}

// partsOf lists what a value of type t holds, without its padding and its pointers, which differ from run to run.
func partsOf(t *types.Type, name string, offset int) (parts []part) {
	if isNumber(t) {
		return []part{{name: name, t: t, offset: offset}}
	}
	if t.Kind != types.Vector && !t.IsAggregate() {
		return nil
	}
	union := part{name: name, t: t, offset: offset}
	for i := range value.New(t, nil).Len() {
		inner, at := value.Part(t, i)
		if innerParts := partsOf(inner, name+partName(t, i), offset+at); t.Kind == types.Union {
			union.members = append(union.members, innerParts)
		} else {
			parts = append(parts, innerParts...)
		}
	}
	if union.members != nil {
		return []part{union}
	}
	return parts
}

func partName(t *types.Type, i int) string {
	switch {
	case t.Kind == types.Vector && t.Len <= 4:
		return "." + "xyzw"[i:i+1]
	case t.Kind == types.Vector:
		return fmt.Sprintf(".s%x", i)
	case t.Kind == types.Array:
		return fmt.Sprintf("[%d]", i)
	case t.Record.Fields[i].Name == "":
		return ""
	}
	return "." + t.Record.Fields[i].Name
}

func (p *part) read(element []byte) number {
	data := element[p.offset:]
	switch kind := p.t.Kind; kind {
	case types.Float, types.UInt:
		return number{kind, uint64(binary.LittleEndian.Uint32(data))}
	case types.Int:
		return number{kind, uint64(int32(binary.LittleEndian.Uint32(data)))}
	}
	return numberOf(p.value(element))
}

func (p *part) value(element []byte) value.Value {
	return value.New(p.t, element[p.offset:][:p.t.Size()])
}

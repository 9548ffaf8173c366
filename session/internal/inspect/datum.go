package inspect

import (
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// Datum is a value and what is doubtful about it.
type Datum struct {
	value.Value
	Doubt replay.Doubt
}

// NewDatum makes a t of some bytes.
func NewDatum(b replay.Bytes, t *types.Type) Datum {
	d := Datum{Value: value.New(t, b.Data)}
	for i, status := range b.Status {
		switch status {
		case replay.Unset:
			d.Mark(i, 1, value.Unset)
		case replay.Unknown, replay.Outside:
			d.Mark(i, 1, value.Unknown)
		}
	}
	return d
}

// readDatum returns the t that a work-item sees at x.
func readDatum(at *replay.State, x replay.Extent, t *types.Type) Datum {
	b, doubt := at.See(x)
	d := NewDatum(b, t)
	d.Doubt = doubt
	return d
}

// EventDatum copies the value of an event.
func EventDatum(e *record.Event, t *types.Type) Datum {
	if len(e.Value) == 0 {
		return Datum{Value: value.Missing(t, value.Unknown)}
	}
	d := Datum{Value: value.Zero(t)}
	copy(d.Bytes, e.Value)
	if len(e.Unset) > 0 {
		d.Unset = make([]byte, len(d.Bytes))
		copy(d.Unset, e.Unset)
	}
	return d
}

// hasNaN reports whether an event's value is or holds a NaN.
func hasNaN(e *record.Event) bool {
	return e.Type != nil && len(e.Value) > 0 && AnyScalar(EventDatum(e, e.Type).Value, IsNaN)
}

// IsNaN reports whether a scalar is known to be a NaN.
func IsNaN(v value.Value) bool {
	return v.Type.Kind.IsFloat() && v.State() == value.Known && math.IsNaN(v.Float())
}

// AnyScalar reports whether any lane, element or member of v matches.
func AnyScalar(v value.Value, match func(value.Value) bool) bool {
	for i := range v.Len() {
		if AnyScalar(v.At(i), match) {
			return true
		}
	}
	return v.Len() == 0 && match(v)
}

func holdsPointers(t *types.Type) bool {
	switch {
	case t.Kind == types.Array:
		return holdsPointers(t.Elem)
	case t.Record != nil:
		return slices.ContainsFunc(t.Record.Fields, func(f *types.Field) bool { return holdsPointers(f.Type) })
	}
	return t.Kind == types.Pointer || t.Kind == types.Image
}

// Location is where an lvalue is.
type Location struct {
	Object *record.Object
	Offset int64
	Type   *types.Type
	Lanes  []int // of a swizzle with several; offset is then the whole vector's
}

// Extents returns the bytes of the lvalue: one extent, or one for each lane of a swizzle.
func (l Location) Extents() (all []replay.Extent) {
	if l.Lanes == nil {
		return []replay.Extent{{Object: l.Object, Offset: l.Offset, Size: int64(l.Type.Size())}}
	}
	size := int64(l.Type.Elem.Size())
	for _, lane := range l.Lanes {
		all = append(all, replay.Extent{Object: l.Object, Offset: l.Offset + int64(lane)*size, Size: size})
	}
	return all
}

// Read returns the lvalue as a work-item sees it.
func (l Location) Read(at *replay.State) Datum {
	if l.Lanes == nil {
		return readDatum(at, l.Extents()[0], l.Type)
	}
	d := Datum{Value: value.Zero(l.Type)}
	for i, x := range l.Extents() {
		lane := readDatum(at, x, l.Type.Elem)
		d.Put(i*int(x.Size), lane.Value)
		d.Doubt = max(d.Doubt, lane.Doubt)
	}
	return d
}

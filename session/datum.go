package session

import (
	"math"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// datum is a value and what is doubtful about it.
type datum struct {
	value.Value
	doubt replay.Doubt
}

func newDatum(b replay.Bytes, t *types.Type) datum {
	d := datum{Value: value.New(t, b.Data)}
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
func readDatum(at *replay.State, x replay.Extent, t *types.Type) datum {
	b, doubt := at.See(x)
	d := newDatum(b, t)
	d.doubt = doubt
	return d
}

// eventDatum copies the value of an event.
func eventDatum(e *record.Event, t *types.Type) datum {
	if len(e.Value) == 0 {
		return datum{Value: value.Missing(t, value.Unknown)}
	}
	d := datum{Value: value.Zero(t)}
	copy(d.Bytes, e.Value)
	if len(e.Unset) > 0 {
		d.Unset = make([]byte, len(d.Bytes))
		copy(d.Unset, e.Unset)
	}
	return d
}

// hasNaN reports whether an event's value is or holds a NaN.
func hasNaN(e *record.Event) bool {
	return e.Type != nil && len(e.Value) > 0 && anyScalar(eventDatum(e, e.Type).Value, isNaN)
}

func isNaN(v value.Value) bool {
	return v.Type.Kind.IsFloat() && v.State() == value.Known && math.IsNaN(v.Float())
}

func anyScalar(v value.Value, match func(value.Value) bool) bool {
	for i := range v.Len() {
		if anyScalar(v.At(i), match) {
			return true
		}
	}
	return v.Len() == 0 && match(v)
}

package pass

import (
	"bytes"
	"fmt"
	"math"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// A difference is the first part of a buffer that two builds leave unlike.
type difference struct {
	arg       int
	freedom   record.Freedom
	name      string // such as out[3].x
	offset    int64
	want, got value.Value
	elements  int // that differ, in all
}

// firstDifference compares the values of two buffers, and not their padding.
func firstDifference(arg launch.Arg, want, got []byte) (first *difference) {
	elem, name := types.Scalar(types.UChar), "byte %[2]d of %[1]s"
	if arg.Kind == launch.Buffer {
		elem, name = arg.Elem(), "%s[%d]"
	} else if channel := types.Scalar(arg.ChannelKind()); !arg.Image.Type.Packed() {
		elem, name = types.ArrayOf(channel, arg.Image.Channels()), "pixel %[2]d of %[1]s, channel "
	}
	for at, size := 0, elem.Size(); at+size <= len(want); at += size {
		if bytes.Equal(want[at:at+size], got[at:at+size]) {
			continue
		}
		d := differingPart(value.New(elem, want[at:at+size]), value.New(elem, got[at:at+size]))
		if d == nil {
			continue
		}
		if first == nil {
			first = d
			first.name, first.offset = fmt.Sprintf(name, arg.Param.Name, at/size)+d.name, int64(at)+d.offset
		}
		first.elements++
	}
	return first
}

func differingPart(want, got value.Value) *difference {
	t := want.Type
	switch {
	case t.Kind == types.Pointer:
		return nil // addresses differ from run to run
	case t.Kind == types.Union:
		// Only one member has a value, and any may be that one.
		var last *difference
		for i := range want.Len() {
			last = differingPart(want.At(i), got.At(i))
			if last == nil {
				break
			}
			last.name = partName(t, i) + last.name
		}
		return last
	case t.Kind == types.Vector || t.IsAggregate():
		for i := range want.Len() {
			if d := differingPart(want.At(i), got.At(i)); d != nil {
				_, offset := value.Part(t, i)
				d.name, d.offset = partName(t, i)+d.name, d.offset+int64(offset)
				return d
			}
		}
		return nil
	case want.Bits() == got.Bits() || t.Kind.IsFloat() && roundsAlike(t.Kind, want.Float(), got.Float()):
		return nil
	}
	return &difference{want: want, got: got}
}

func partName(t *types.Type, i int) string {
	switch {
	case t.Kind == types.Vector:
		return fmt.Sprintf(".s%x", i)
	case t.Kind == types.Array:
		return fmt.Sprintf("[%d]", i)
	case t.Record.Fields[i].Name == "":
		return ""
	}
	return "." + t.Record.Fields[i].Name
}

// roundsAlike reports whether two floats are a few units in the last place apart at most, or both NaN.
func roundsAlike(kind types.Kind, a, b float64) bool {
	const units = 4
	unit := map[types.Kind]float64{types.Half: 0x1p-10, types.Float: 0x1p-23, types.Double: 0x1p-52}[kind]
	return a == b || math.IsNaN(a) && math.IsNaN(b) || math.Abs(a-b) <= units*unit*min(math.Abs(a), math.Abs(b))
}

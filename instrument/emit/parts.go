package emit

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/types"
)

// The walks over the parts of a type. Nested unions can have exponentially many paths, so none follows them all.

// A Leaf is a scalar, vector or pointer inside a type.
type Leaf struct {
	Code    string
	offset  int
	strides string // the terms that the loops over arrays add to its offset
	Type    *types.Type
}

// denseSize returns how many of t's first bytes are part of its value: for a union, whichever member it holds.
func denseSize(t *types.Type) int {
	switch t.Kind {
	case types.Vector:
		return t.Len * t.Elem.Size()
	case types.Union:
		size := t.Size()
		for _, field := range t.Record.Fields {
			if field.Type.Contains(isUnion) {
				return min(size, 1)
			}
			size = min(size, denseSize(field.Type))
		}
		return size
	case types.Array:
		if dense := denseSize(t.Elem); dense < t.Elem.Size() {
			return min(dense, t.Size())
		}
	case types.Struct:
		end := 0
		for _, field := range t.Record.Fields {
			if field.Offset != end {
				break
			}
			end += denseSize(field.Type)
		}
		return end
	}
	return t.Size()
}

// EachSpan prints visit's code for the spans of t's bytes that are no padding, with loops for arrays.
func (w *Writer) EachSpan(t *types.Type, visit func(offset string, size int)) {
	var walk func(t *types.Type, offset string)
	walk = func(t *types.Type, offset string) {
		switch dense := denseSize(t); {
		case t.Size() == 0:
		case dense < t.Size() && t.Kind == types.Array:
			i := w.Fresh("i")
			w.Nest(fmt.Sprintf("for (int %[1]s = 0; %[1]s < %[2]d; %[1]s++)", i, t.Len), func() {
				walk(t.Elem, fmt.Sprintf("%s + %s * %d", offset, i, t.Elem.Size()))
			})
		case dense < t.Size() && t.Kind == types.Struct:
			for _, field := range t.Record.Fields {
				walk(field.Type, fmt.Sprintf("%s + %d", offset, field.Offset))
			}
		default:
			visit(offset, dense)
		}
	}
	walk(t, "0")
}

// EachScalar prints visit's code for each part of a value that passes a test and is no aggregate, with loops for arrays.
func (w *Writer) EachScalar(code string, t *types.Type, test func(*types.Type) bool, visit func(part Leaf, inUnion bool)) {
	type placed struct {
		record *types.Record
		offset int
	}
	seen := map[placed]bool{}
	var walk func(at Leaf, inUnion bool)
	walk = func(at Leaf, inUnion bool) {
		switch t := at.Type; {
		case !t.Contains(test) || seen[placed{t.Record, at.offset}]:
		case t.Kind == types.Array:
			i := w.Fresh("i")
			w.Nest(fmt.Sprintf("for (int %[1]s = 0; %[1]s < %[2]d; %[1]s++)", i, t.Len), func() {
				walk(Leaf{at.Code + "[" + i + "]", at.offset, fmt.Sprintf("%s + %s * %d", at.strides, i, t.Elem.Size()), t.Elem}, inUnion)
			})
		case t.Record != nil:
			seen[placed{t.Record, at.offset}] = true
			for _, field := range t.Record.Fields {
				walk(Leaf{at.Code + "." + FieldName(field), at.offset + field.Offset, at.strides, field.Type}, inUnion || t.Kind == types.Union)
			}
		default:
			visit(at, inUnion)
		}
	}
	walk(Leaf{Code: code, Type: t}, false)
}

// paddingByte stands for the padding of every stored value. Other data is unlikely to hold it.
const paddingByte = 0xa7

// Bytes returns a pointer to a value's bytes, with its padding made alike.
func (w *Writer) Bytes(code string, t *types.Type) string {
	const pointer = "(__private uchar *)&"
	if !t.IsAggregate() && t.Lanes() != 3 {
		name := w.Temp(t)
		w.Line("%s = %s;", name, code)
		return pointer + name
	}
	// Each part is read under its own type, since some drivers read a struct's bytes wrongly.
	bytes := pointer + w.Temp(types.ArrayOf(types.Scalar(types.UInt), t.Size()/4+1))
	w.Line("cldbg_fill(%s, %#x, %d);", bytes, paddingByte, t.Size())
	w.EachScalar(code, t, func(*types.Type) bool { return true }, func(part Leaf, _ bool) {
		lane := part.Type.Lane()
		for i, code := range Lanes(part.Code, part.Type) {
			w.Line("cldbg_put_bytes(%s + %d%s, %s, %d);", bytes, part.offset+i*lane.Size(), part.strides, Bits(code, lane), lane.Size())
		}
	})
	return bytes
}

func isUnion(t *types.Type) bool { return t.Kind == types.Union }

// Lanes names each lane of code, which must be cheap to repeat.
func Lanes(code string, t *types.Type) []string {
	if t.Kind != types.Vector {
		return []string{code}
	}
	lanes := make([]string, t.Len)
	for i := range lanes {
		lanes[i] = fmt.Sprintf("%s.s%x", code, i)
	}
	return lanes
}

// Bits returns a scalar's encoding as a ulong.
func Bits(code string, t *types.Type) string {
	switch t.Kind {
	case types.Half:
		return "(ulong)__builtin_astype(" + code + ", ushort)"
	case types.Float:
		return "(ulong)as_uint(" + code + ")"
	case types.Double:
		return "as_ulong(" + code + ")"
	}
	return "(ulong)" + code
}

package findings

import (
	"fmt"

	"github.com/cldbg/cldbg/clc/types"
	values "github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/record"
)

// Verb names an access, before what it is to.
func Verb(access record.Access) string {
	switch {
	case access&record.Atomically != 0:
		return "atomic access to"
	case access&record.Writes != 0:
		return "write to"
	}
	return "read of"
}

// Declared returns the note that says where something is declared.
func Declared(name string, pos diag.Pos) []diag.Note {
	return []diag.Note{{Pos: pos, Message: name + " is declared here"}}
}

// Element names the element of o that holds a byte, such as tile[2][3].
func Element(o *record.Object, offset int64) string {
	name, t := o.Name, o.Type
	if t == nil {
		return name
	}
	if o.Arg >= 0 {
		t = types.ArrayOf(t, -1)
	}
	for ; t.Kind == types.Array; t = t.Elem {
		index := Index(offset, t.Elem)
		name, offset = fmt.Sprintf("%s[%d]", name, index), offset-index*int64(max(t.Elem.Size(), 1))
	}
	return name
}

// Index returns which element of an array holds a byte, even one before the first.
func Index(offset int64, elem *types.Type) int64 {
	size := int64(max(elem.Size(), 1))
	if offset%size < 0 {
		return offset/size - 1
	}
	return offset / size
}

// Value spells a number or pointer that was recorded as a word for each lane.
func Value(l *record.Legend, t *types.Type, lanes []uint64) string {
	switch {
	case t.Kind != types.Pointer:
		return values.Build(t, func(i int) (uint64, values.State) { return lanes[i], values.Known }).String()
	case lanes[0] == 0:
		return "NULL"
	case values.DecodePointer(lanes[0]).Object == 0:
		return "<unknown>"
	}
	return "&" + Element(l.Pointee(lanes[0]))
}

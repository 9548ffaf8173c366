package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
)

const headerAlign = 64

// Write writes data, elements of type t in C order, as an array of the given
// shape. Vectors and arrays add axes, and structs become structured arrays.
func Write(w io.Writer, t *types.Type, shape []uint64, data []byte) error {
	descr, inner := describe(t)
	if t.Kind == types.Vector && t.Len == 3 {
		inner[0], data = 3, dropFourthLane(data, t.Elem.Size())
	}
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }", descr, formatShape(slices.Concat(shape, inner)))
	if _, err := w.Write(header(text)); err != nil {
		return err
	}
	_, err := w.Write(data)
	return err
}

func header(text string) []byte {
	version, sizeBytes := byte(1), 2
	if len(text)+headerAlign > math.MaxUint16 {
		version, sizeBytes = 2, 4
	}
	start := len(magic) + 2 + sizeBytes
	text += strings.Repeat(" ", headerAlign-1-(start+len(text))%headerAlign) + "\n"
	prefix := binary.LittleEndian.AppendUint32(append([]byte(magic), version, 0), uint32(len(text)))
	return append(prefix[:start], text...)
}

func dropFourthLane(data []byte, laneSize int) []byte {
	packed := make([]byte, 0, len(data)/4*3)
	for vector := range slices.Chunk(data, 4*laneSize) {
		packed = append(packed, vector[:3*laneSize]...)
	}
	return packed
}

// describe returns the descr and the axes that together cover all of t's bytes.
func describe(t *types.Type) (descr string, shape []uint64) {
	switch {
	case t.Kind == types.Vector || t.Kind == types.Array:
		descr, shape = describe(t.Elem)
		return descr, append([]uint64{uint64(t.Size() / max(t.Elem.Size(), 1))}, shape...)
	case t.Kind == types.Struct:
		return describeFields(t.Record), nil
	case !t.IsNumeric():
		return "'|u1'", []uint64{uint64(t.Size())}
	case t.Size() == 1:
		return "'|" + code(t.Kind) + "'", nil
	}
	return "'<" + code(t.Kind) + "'", nil
}

func describeFields(r *types.Record) string {
	var fields []string
	end := 0
	padTo := func(offset int) {
		if offset > end {
			fields = append(fields, fmt.Sprintf("('', '|V%d')", offset-end))
		}
	}
	for i, f := range r.Fields {
		padTo(f.Offset)
		descr, shape := describe(f.Type)
		end = f.Offset + f.Type.Size()
		if f.Type.Kind == types.Vector {
			shape[0], end = uint64(f.Type.Len), f.Offset+f.Type.Len*f.Type.Elem.Size()
		}
		label := f.Name
		if label == "" {
			label = "anonymous " + strconv.Itoa(i)
		}
		if shape != nil {
			descr += ", " + formatShape(shape)
		}
		fields = append(fields, fmt.Sprintf("('%s', %s)", strings.Trim(strconv.QuoteToASCII(label), `"`), descr))
	}
	padTo(r.Size)
	return "[" + strings.Join(fields, ", ") + "]"
}

// Package npy moves arrays between NumPy's .npy files and OpenCL C types.
//
// Both sides are seen as a sequence of scalars. An array fits a type when the
// two sequences agree in kind and size, whatever their padding and byte order.
package npy

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
)

const maxScalars = 1 << 20 // in one element

var errTooWide = fmt.Errorf("an element has more than %d scalars", maxScalars)

// scalar is one number within an element.
type scalar struct {
	offset int
	kind   types.Kind
	big    bool // big-endian
}

// dtype is the layout of one element.
type dtype struct {
	scalars []scalar
	size    int
}

// code returns NumPy's type string for a scalar kind, without the byte order.
func code(k types.Kind) string {
	class := "u"
	switch {
	case k == types.Bool:
		class = "b"
	case k.IsFloat():
		class = "f"
	case k.IsSigned():
		class = "i"
	}
	return class + strconv.Itoa(k.Size())
}

// name returns NumPy's name for a scalar kind.
func name(k types.Kind) string {
	if k == types.Bool {
		return "bool"
	}
	return map[byte]string{'u': "uint", 'i': "int", 'f': "float"}[code(k)[0]] + strconv.Itoa(8*k.Size())
}

// place adds count elements of part, the first at offset.
func (d *dtype) place(part dtype, offset int, count uint64) error {
	if count > maxScalars || uint64(len(d.scalars))+count*uint64(len(part.scalars)) > maxScalars {
		return errTooWide
	}
	for i := 0; i < int(count) && len(part.scalars) > 0; i++ {
		for _, s := range part.scalars {
			s.offset += offset + i*part.size
			d.scalars = append(d.scalars, s)
		}
	}
	return nil
}

func scalarType(k types.Kind, big bool) dtype {
	return dtype{[]scalar{{kind: k, big: big}}, k.Size()}
}

// layoutOf returns the layout of t. What has no numbers of its own, such as a union, is bytes.
func layoutOf(t *types.Type) (dtype, error) {
	d := dtype{size: t.Size()}
	if d.size == 0 {
		return d, nil
	}
	add := func(part *types.Type, offset, count int) error {
		layout, err := layoutOf(part)
		if err != nil {
			return err
		}
		return d.place(layout, offset, uint64(max(count, 0)))
	}
	var err error
	switch t.Kind {
	case types.Vector, types.Array:
		err = add(t.Elem, 0, t.Len)
	case types.Struct:
		for _, f := range t.Record.Fields {
			if err = add(f.Type, f.Offset, 1); err != nil {
				break
			}
		}
	default:
		if t.IsNumeric() {
			return scalarType(t.Kind, false), nil
		}
		err = add(types.Scalar(types.UChar), 0, t.Size())
	}
	return d, err
}

// parseDescr reads a header's descr: a type string, or a list of (name, descr[, shape]).
func parseDescr(descr any) (dtype, error) {
	fields, isList := descr.([]any)
	if !isList {
		text, _ := descr.(string)
		return parseCode(text)
	}
	var d dtype
	for _, field := range fields {
		parts, _ := field.([]any)
		if len(parts) < 2 {
			return d, errHeader
		}
		count := uint64(1)
		if len(parts) > 2 {
			var err error
			if _, count, err = parseShape(parts[2]); err != nil {
				return d, err
			}
		}
		if count == 0 { // it takes no room, so no limit would bound the work on it
			continue
		}
		part, err := parseDescr(parts[1])
		if err != nil {
			return d, err
		}
		if parts[0] == "" {
			part.scalars = nil // padding
		}
		if err := d.place(part, d.size, count); err != nil {
			return d, err
		}
		d.size += int(count) * part.size
		if d.size > 8*maxScalars {
			return d, errTooWide
		}
	}
	return d, nil
}

func parseCode(text string) (dtype, error) {
	big := strings.HasPrefix(text, ">")
	bare := strings.TrimLeft(text, "<>|=")
	for k := types.Bool; k <= types.Double; k++ {
		if bare == code(k) {
			return scalarType(k, big), nil
		}
	}
	part, count := types.UChar, uint64(2)
	switch size, err := strconv.ParseUint(strings.TrimPrefix(bare, "V"), 10, 31); {
	case bare == "c8":
		part = types.Float
	case bare == "c16":
		part = types.Double
	case err == nil:
		count = size
	case bare == "":
		return dtype{}, errors.New("the header has no dtype")
	default:
		return dtype{}, fmt.Errorf("dtype %q has no OpenCL type", text)
	}
	d := dtype{size: int(count) * part.Size()}
	err := d.place(scalarType(part, big), 0, count)
	return d, err
}

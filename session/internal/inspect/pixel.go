package inspect

import (
	"context"
	"fmt"
	"regexp"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/diag"
)

// Element returns where an element of a buffer is.
func (b *Buffer) Element(index int) Location {
	return Location{Object: b.Object, Offset: int64(index * b.Stride), Type: b.Stored}
}

// ShowAt prints what is stored somewhere. A pixel is shown as its colour.
func (sy *symbols) ShowAt(where Location, d Datum) Value {
	if o := where.Object; o != nil && o.Arg >= 0 && o.Type.Kind == types.Image {
		image := sy.DescribeBuffer(o)
		d.Value = image.Decode(d.Value)
	}
	return sy.Show(d, 0)
}

// OpenCL C has no lvalue for a pixel, so it is spelled img[3,4], or as it is printed.
var pixelSpelling = regexp.MustCompile(`^\s*(?:(?P<image>\w+)\s*\[(?P<at>.*)\]|pixel\s*\((?P<at>.*)\)\s*of\s+(?P<image>\w+))\s*$`)

// LocatePixel returns the pixel that text names, or false if it names none.
func LocatePixel(ctx context.Context, ev Evaluator, text string) (where Location, isPixel bool, err error) {
	if !pixelSpelling.MatchString(text) {
		return where, false, nil
	}
	name, at := pixelSpelling.ReplaceAllString(text, "$image"), pixelSpelling.ReplaceAllString(text, "$at")
	d, err := ev.Evaluate(ctx, ev.Frame, name)
	if err != nil || d.Type.Kind != types.Image {
		return where, false, nil
	}
	o, err := ev.Run.object(d.Pointer())
	if err != nil {
		return where, true, err
	}
	coordinates, err := coordinatesIn(ctx, ev, at)
	if err != nil {
		return where, true, err
	}
	layout := ev.Run.Launch.Args[o.Arg].Image
	axes := layout.Axes()
	if len(coordinates) == 4 && len(axes) == 3 { // as in an int4
		coordinates = coordinates[:3]
	}
	if len(coordinates) != len(axes) {
		return where, true, fmt.Errorf("a pixel of %s has %s, x first and separated by commas", name, diag.Count(len(axes), "coordinate"))
	}
	index, stride := 0, 1
	for i, size := range axes {
		if coordinates[i] < 0 || uint64(coordinates[i]) >= size {
			return where, true, fmt.Errorf("no such pixel: %s is %s", name, layout)
		}
		index, stride = index+int(coordinates[i])*stride, stride*int(size)
	}
	image := ev.Run.DescribeBuffer(o)
	return image.Element(index), true, nil
}

// coordinatesIn evaluates a list of integers or vectors of them.
func coordinatesIn(ctx context.Context, ev Evaluator, text string) (all []int64, err error) {
	e, err := ev.CheckPure(text, ev.Scope())
	if err != nil {
		return nil, err
	}
	for _, part := range commaSeparated(e) {
		d, err := ev.Here().Eval(ctx, part)
		if err != nil {
			return nil, err
		}
		if !d.Type.Lane().Kind.IsInteger() || d.State() != value.Known {
			return nil, fmt.Errorf("%s is not a known integer", ir.Text(part))
		}
		for lane := range d.Type.Lanes() {
			all = append(all, d.Lane(lane).Int())
		}
	}
	return all, nil
}

func commaSeparated(e ir.Expr) []ir.Expr {
	if list, ok := e.(*ir.Binary); ok && list.Op == "," {
		return append(commaSeparated(list.X), list.Y)
	}
	return []ir.Expr{e}
}

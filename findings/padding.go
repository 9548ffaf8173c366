package findings

// Hosts often pack what the device pads: three floats for a float3, or a struct without its gaps.

import (
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/record"
)

// Padding returns a note if an access at an offset runs past a buffer that seems to hold packed elements.
func Padding(l *record.Legend, o *record.Object, offset int64) []diag.Note {
	if o.Arg < 0 || offset < 0 || l.Launch.Args[o.Arg].Assumed&launch.GuessedSize != 0 {
		return nil
	}
	elem, total := o.Type, l.Size(o)
	size := uint64(elem.Size())
	for _, packed := range []uint64{hostLayout(elem, true).size, hostLayout(elem, false).size} {
		if packed == 0 || packed >= size || total%packed != 0 || uint64(offset)/size >= total/packed {
			continue
		}
		// A whole number of real elements is just as likely an ordinary overrun, unless the launch says otherwise.
		if total%size == 0 && (!isCountOf(l, total/packed) || isCountOf(l, total/size)) {
			continue
		}
		count := total / packed
		message := fmt.Sprintf("%s takes %d bytes on the device, with %s of padding%s; the %d bytes of %s fit %s of %d bytes, but the kernel needs %d for them",
			elem.Unqualified(), size, diag.Count(size-hostLayout(elem, false).size, "byte"), firstGap(elem), total, o.Name, diag.Count(count, "element"), packed, count*size)
		if elem.Kind == types.Vector {
			message += fmt.Sprintf("; pad each element on the host, or use vload3 and vstore3 on a %s pointer", elem.Elem.Kind)
		}
		return []diag.Note{{Pos: o.Pos, Message: message}}
	}
	return nil
}

type layout struct{ size, align uint64 }

// hostLayout lays a type out with each vector as an array of its lanes. If aligned, scalars are aligned as in C.
func hostLayout(t *types.Type, aligned bool) layout {
	switch t.Kind {
	case types.Vector, types.Array:
		elem := hostLayout(t.Elem, aligned)
		return layout{elem.size * uint64(max(t.Len, 0)), elem.align}
	case types.Struct, types.Union:
		whole := layout{align: 1}
		for _, field := range t.Record.Fields {
			part := hostLayout(field.Type, aligned)
			if t.Kind == types.Struct {
				part.size += roundUp(whole.size, part.align)
			}
			whole = layout{max(whole.size, part.size), max(whole.align, part.align)}
		}
		return layout{roundUp(whole.size, whole.align), whole.align}
	}
	if aligned {
		return layout{uint64(t.Size()), uint64(max(t.Size(), 1))}
	}
	return layout{uint64(t.Size()), 1}
}

func roundUp(n, multiple uint64) uint64 { return (n + multiple - 1) / multiple * multiple }

// firstGap says where a struct's padding begins.
func firstGap(t *types.Type) string {
	if t.Kind != types.Struct {
		return ""
	}
	end := uint64(0)
	for _, field := range t.Record.Fields {
		if uint64(field.Offset) > end {
			return fmt.Sprintf(" (%s is at byte %d, not %d)", field.Name, field.Offset, end)
		}
		end += hostLayout(field.Type, false).size
	}
	return ""
}

// isCountOf reports whether n is a multiple of the number of work-items, an integer argument, or the product of two.
func isCountOf(l *record.Legend, n uint64) bool {
	factors := []uint64{1}
	for _, arg := range record.ShapeOf(l.Launch).Args {
		if arg > 0 {
			factors = append(factors, uint64(arg))
		}
	}
	return n%l.Launch.Items() == 0 || slices.ContainsFunc(factors, func(f uint64) bool { return n%f == 0 && slices.Contains(factors, n/f) })
}

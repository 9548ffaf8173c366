package explain

// Which pixels an image read takes its colour from, by the rules of the OpenCL specification for addressing and filtering.

import (
	"math"
	"slices"

	"github.com/cldbg/cldbg/clc/builtin"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
)

// sampling is the bits of a sampler.
type sampling uint64

func (s sampling) has(flag string) bool { return uint64(s)&builtin.Constant(flag).Bits != 0 }

func (s sampling) addresses(mode string) bool {
	mask := builtin.Constant("CLK_ADDRESS_REPEAT").Bits | builtin.Constant("CLK_ADDRESS_MIRRORED_REPEAT").Bits
	return uint64(s)&mask == builtin.Constant(mode).Bits
}

// along returns the pixels that a coordinate draws on, in an axis of some size. Those of the border are left out.
func (s sampling) along(u float32, size int) (all []int) {
	repeats, mirrors := s.addresses("CLK_ADDRESS_REPEAT"), s.addresses("CLK_ADDRESS_MIRRORED_REPEAT")
	if repeats {
		u -= float32(math.Floor(float64(u)))
	} else if mirrors {
		u = float32(math.Abs(float64(u) - 2*math.RoundToEven(float64(u)/2)))
	}
	if s.has("CLK_NORMALIZED_COORDS_TRUE") {
		u *= float32(size)
	}
	nearest := []float64{math.Floor(float64(u))}
	if s.has("CLK_FILTER_LINEAR") {
		nearest = []float64{math.Floor(float64(u - 0.5)), math.Ceil(float64(u - 0.5))}
	}
	for _, i := range nearest {
		if repeats {
			i = math.Mod(i+float64(size), float64(size))
		} else if mirrors || s.addresses("CLK_ADDRESS_CLAMP_TO_EDGE") {
			i = min(max(i, 0), float64(size-1))
		}
		if i >= 0 && i < float64(size) {
			all = append(all, int(i))
		}
	}
	return slices.Compact(all)
}

// readPixels adds the pixels that an image read draws on, and reports whether its arguments are known.
func (st *statement) readPixels(call *ir.Builtin) bool {
	var args []value.Value
	for _, arg := range call.Args {
		d, err := st.viewpoint().Eval(st.ctx, arg)
		if err != nil || d.State() != value.Known {
			return false
		}
		args = append(args, d.Value)
	}
	objects, id := st.run.Runner.Table.Objects, args[0].Pointer().Object
	if id <= 0 || id >= len(objects) || objects[id].Arg < 0 {
		return false
	}
	image, shape := st.run.DescribeBuffer(objects[id]), call.Args[0].Type().Shape
	sampler, at := sampling(0), args[1]
	if at.Type.Kind == types.Sampler {
		sampler, at = sampling(at.Bits()), args[2]
	}
	indexes, stride := []int{0}, 1
	for axis, size := range image.Shape[:min(at.Type.Lanes(), len(image.Shape))] {
		u := float32(at.Lane(axis).Float())
		var along []int
		switch {
		case axis < int(shape.Dims) && at.Type.Lane().Kind.IsFloat():
			along = sampler.along(u, size)
		case axis < int(shape.Dims):
			along = sampler.along(u+0.5, size)
		case axis == int(shape.Dims) && shape.Layered:
			along = []int{min(max(int(math.RoundToEven(float64(u))), 0), size-1)}
		default:
			continue
		}
		var wider []int
		for _, i := range along {
			for _, index := range indexes {
				wider = append(wider, index+i*stride)
			}
		}
		indexes, stride = wider, stride*size
	}
	for _, index := range indexes {
		where := image.Element(index)
		st.add(operand{name: st.run.NameOf(where.Extents()[0], where.Type), value: where.Read(st.last), item: st.item, at: st.last, where: where})
	}
	return len(indexes) > 0
}

package launch

import (
	"encoding/binary"
	"slices"
)

// ShapeKey is the same for launches of one kernel that differ only in the contents of their memory, and in values that vary.
// varies may be nil.
func (r *Recording) ShapeKey(varies func(arg int) bool) string {
	args := r.Args
	key := make([]byte, 0, 256)
	add := func(numbers ...uint64) {
		for _, n := range numbers {
			key = binary.AppendUvarint(key, n)
		}
	}
	flags := func(flags ...bool) {
		for _, on := range flags {
			if on {
				key = append(key, 1)
			} else {
				key = append(key, 0)
			}
		}
	}
	add(uint64(r.Dims))
	for d := range r.Dims {
		add(r.Global[d], r.Local[d], r.Offset[d])
	}
	for i := range args {
		a := &args[i]
		add(uint64(a.Kind), a.Size, a.Offset, a.Lead, uint64(a.Assumed))
		isOpen := a.Kind == Value && (a.Varies || varies != nil && varies(i))
		flags(a.ReadOnly, a.WriteOnly, isOpen)
		switch image := a.Image; {
		case a.Kind == Value && !isOpen:
			add(uint64(len(a.Value)))
			key = append(key, a.Value...)
		case a.Kind == Sampler:
			add(uint64(a.Sampler.Addressing), uint64(a.Sampler.Filter))
			flags(a.Sampler.Normalized)
		case a.Kind == Image:
			add(uint64(image.Shape), uint64(image.Order), uint64(image.Type), image.Width, image.Height, image.Depth, image.Layers)
		}
		if m := a.Memory; m != nil {
			alias := slices.IndexFunc(args, func(other Arg) bool { return other.Memory == m })
			add(uint64(alias), m.Size)
			flags(m.Uninitialized, m.Unwritten != nil)
		}
	}
	return string(key)
}

package capture

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/launch/pixel"
)

// The kinds of the layer's struct arg.
const (
	argUnset = iota
	argBytes
	argNoBytes
	argSVM
)

// The properties of a memory object.
const (
	memoryType   = 0x1100
	memoryFlags  = 0x1101
	memorySize   = 0x1102
	memoryParent = 0x1107
	memoryOffset = 0x1108
)

// A region is the part of a buffer, or the image, that an argument refers to.
type region struct {
	object       word
	offset, size uint64
	image        *pixel.Layout
	backing      word  // the buffer that holds an image's pixels; PoCL crashes if such an image is copied itself
	args         []int // the arguments that lie in it
}

// readArgs returns the kernel's arguments, and the regions whose contents they still lack.
func readArgs(t *thread, kernel word, params []*ir.Var) ([]launch.Arg, []region, error) {
	const argCount = 0x1191
	if n := t.info(getKernelInfo, kernel, argCount); n != word(len(params)) {
		return nil, nil, fmt.Errorf("the driver gives it %d parameters, and cldbg %d", n, len(params))
	}
	address, _ := t.invoke(t.findKernel, nil, kernel)
	record := t.peekWords(address, 3)
	given := slices.Collect(slices.Chunk(t.peekWords(record[2], 3*record[1]), 3))
	args := make([]launch.Arg, len(params))
	var regions []region
	for i, param := range params {
		if i >= len(given) || given[i][0] == argUnset {
			return nil, nil, fmt.Errorf("its argument %s was not set with clSetKernelArg", param.Name)
		}
		r, err := readArg(t, param.Type, given[i][0], given[i][1], given[i][2], &args[i])
		if err != nil {
			return nil, nil, fmt.Errorf("its argument %s %w", param.Name, err)
		}
		args[i].Param = param
		if r.object != 0 {
			r.args = []int{i}
			regions = append(regions, r)
		}
	}
	return args, mergeOverlapping(regions), nil
}

// readArg fills in arg from what clSetKernelArg got. Only the parameter's type tells a handle from a number.
func readArg(t *thread, param *types.Type, kind, size, address word, arg *launch.Arg) (region, error) {
	var value []byte
	var handle word
	if kind == argBytes {
		value = t.peek(address, size)
		if size == wordSize {
			handle = binary.NativeEndian.Uint64(value)
		}
	}
	switch {
	case kind == argSVM:
		return region{}, errors.New("is in shared virtual memory")
	case param.Kind == types.Opaque:
		return region{}, fmt.Errorf("is a %s, whose state cannot be read", param)
	case param.Kind == types.Pointer && param.Elem.Space == types.Local:
		*arg = launch.Arg{Kind: launch.Local, Size: size}
	case param.Kind == types.Pointer && handle == 0:
		*arg = launch.Arg{Kind: launch.Null}
	case param.Kind == types.Pointer:
		return readBuffer(t, handle, arg), nil
	case param.Kind == types.Image:
		return readImage(t, handle, arg)
	case param.Kind == types.Sampler:
		const normalized, addressing, filter = 0x1152, 0x1153, 0x1154
		get := func(name word) uint32 { return uint32(t.info(getSamplerInfo, handle, name)) }
		*arg = launch.Arg{Kind: launch.Sampler, Sampler: launch.Sampling{
			Normalized: get(normalized) != 0, Addressing: get(addressing), Filter: get(filter),
		}}
	default:
		*arg = launch.Arg{Kind: launch.Value, Size: size, Value: value}
	}
	return region{}, nil
}

func memoryArg(t *thread, kind launch.Kind, object word) launch.Arg {
	const writeOnly, readOnly = 2, 4
	flags := t.info(getMemoryInfo, object, memoryFlags)
	return launch.Arg{Kind: kind, ReadOnly: flags&readOnly != 0, WriteOnly: flags&writeOnly != 0}
}

func readBuffer(t *thread, buffer word, arg *launch.Arg) region {
	*arg = memoryArg(t, launch.Buffer, buffer)
	arg.Size = t.info(getMemoryInfo, buffer, memorySize)
	if parent := t.info(getMemoryInfo, buffer, memoryParent); parent != 0 {
		buffer, arg.Offset = parent, t.info(getMemoryInfo, buffer, memoryOffset)
	}
	return region{object: buffer, offset: arg.Offset, size: arg.Size}
}

func readImage(t *thread, image word, arg *launch.Arg) (region, error) {
	const format, width, height, depth, layers, buffer = 0x1110, 0x1114, 0x1115, 0x1116, 0x1117, 0x1118
	get := func(name word) uint64 { return max(t.info(getImageInfo, image, name), 1) }
	*arg = memoryArg(t, launch.Image, image)
	pair := get(format)
	layout := pixel.Layout{
		Format: pixel.Format{Order: pixel.Order(pair), Type: pixel.Type(pair >> 32)},
		Shape:  pixel.Shape(t.info(getMemoryInfo, image, memoryType)),
		Width:  get(width), Height: get(height), Depth: get(depth), Layers: get(layers),
	}
	if layout.PixelSize() == 0 {
		return region{}, fmt.Errorf("is an image of a format that cldbg does not know, %s", layout.Format)
	}
	arg.Image = layout.WithAxes(layout.Axes())
	arg.Size = arg.Image.Size()
	r := region{object: image, size: arg.Size, image: &arg.Image}
	if layout.Shape == pixel.Image1DBuffer {
		r.backing = t.info(getImageInfo, image, buffer)
	}
	return r, nil
}

// mergeOverlapping joins regions that share bytes, so that their arguments alias in the replay too.
// The rest of a parent buffer, which may be a large pool, is left out.
func mergeOverlapping(regions []region) []region {
	slices.SortFunc(regions, func(a, b region) int {
		return cmp.Or(cmp.Compare(a.object, b.object), cmp.Compare(a.offset, b.offset))
	})
	var merged []region
	for _, r := range regions {
		if n := len(merged); n > 0 {
			if last := &merged[n-1]; last.object == r.object && r.offset < last.offset+last.size {
				last.size = max(last.size, r.offset+r.size-last.offset)
				last.args = append(last.args, r.args...)
				continue
			}
		}
		merged = append(merged, r)
	}
	return merged
}

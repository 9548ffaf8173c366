package launch

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/launch/npy"
	"github.com/cldbg/cldbg/launch/pixel"
)

// shapeOf returns the shape of an image type, or 0 if hosts cannot make one.
func shapeOf(t *types.Type) pixel.Shape {
	shape := t.Shape
	shape.Depth = false // a matter of the format
	return map[types.ImageShape]pixel.Shape{
		{Dims: 1}: pixel.Image1D, {Dims: 1, Layered: true}: pixel.Image1DArray, {Dims: 1, Buffer: true}: pixel.Image1DBuffer,
		{Dims: 2}: pixel.Image2D, {Dims: 2, Layered: true}: pixel.Image2DArray, {Dims: 3}: pixel.Image3D,
	}[shape]
}

// channelKind returns the scalar that stores one channel, or one packed pixel.
func channelKind(t pixel.Type) types.Kind {
	switch t {
	case pixel.Float:
		return types.Float
	case pixel.Half:
		return types.Half
	}
	signed := map[int]types.Kind{1: types.Char, 2: types.Short, 4: types.Int}[t.Size()]
	if t.Signed() {
		return signed
	}
	return signed.Unsigned()
}

// readKind returns the lanes that the read_image and write_image functions for t have.
func readKind(t pixel.Type) types.Kind {
	switch {
	case !t.Integer():
		return types.Float
	case t.Signed():
		return types.Int
	}
	return types.UInt
}

// channelType returns the type that stores channels as one kind and is read as another, or 0.
// With Void for read, integers of up to 16 bits are normalised.
func channelType(stored, read types.Kind) pixel.Type {
	for t := pixel.SNorm8; t <= pixel.Float; t++ {
		if !t.Packed() && channelKind(t) == stored && (read == types.Void || readKind(t) == read) {
			return t
		}
	}
	return 0
}

func (b binder) bindImage(a *Arg) (err error) {
	s, read := a.spec, b.launch.usage.Of(a.Param).Texels
	a.Image.Shape = shapeOf(a.Param.Type)
	if a.Image.Shape == 0 {
		return errors.New("multi-sample images come only from OpenGL, and cannot be passed")
	}
	if s.format != "" {
		if a.Image.Format, err = pixel.ParseFormat(s.format); err != nil {
			return err
		}
	} else if a.Param.Type.Shape.Depth {
		a.Image.Order = pixel.Depth
	}
	var sizes []uint64
	if s.sizes != "" {
		if sizes, err = b.sizes(s.sizes, 1); err != nil {
			return err
		}
		if axes := len(a.Image.Axes()); len(sizes) != axes {
			return fmt.Errorf("it has %d sizes, not %d", axes, len(sizes))
		}
		if _, err := volume(sizes, 16); err != nil {
			return err
		}
	}
	a.Image = a.Image.WithAxes(sizes)
	if s.isFile() {
		err = b.readImage(a, read)
	} else {
		err = b.computeImage(a, read)
	}
	switch {
	case err != nil:
		return err
	case sizes != nil && !slices.Equal(sizes, a.Image.Axes()):
		return fmt.Errorf("the file's size is %s, not %s", joinSizes(a.Image.Axes()), joinSizes(sizes))
	case read != types.Void && read != readKind(a.Image.Type):
		return fmt.Errorf("the kernel takes its pixels as %s4, which %s does not give", read, a.Image.Format)
	}
	return nil
}

// withDefaults completes a format as RGBA, with channels stored and read as the given kinds.
func withDefaults(f pixel.Format, stored, read types.Kind) pixel.Format {
	return pixel.Format{Order: cmp.Or(f.Order, pixel.RGBA), Type: cmp.Or(f.Type, channelType(stored, read))}
}

// withCoordinates spells x, y and z in terms of i.
func withCoordinates(s spec, axes []uint64) spec {
	stride := uint64(1)
	for d, size := range axes {
		name := regexp.MustCompile(`(^|[^\w.])` + "xyz"[d:d+1] + `\b`)
		s.value = name.ReplaceAllString(s.value, fmt.Sprintf("${1}(i/%d%%%d)", stride, size))
		stride *= size
	}
	return s
}

func (b binder) computeImage(a *Arg, read types.Kind) error {
	a.Image.Format = withDefaults(a.Image.Format, cmp.Or(read, types.Float), read)
	if a.spec.value == "" {
		a.Memory = zeroMemory(a.Image.Size())
		return nil
	}
	lane := readKind(a.Image.Type)
	computed, err := b.series(withCoordinates(a.spec, a.Image.Axes()), types.VectorOf(lane, 4), a.Image.Pixels())
	if err != nil {
		return err
	}
	colors, size := computed.bytes(), a.Image.PixelSize()
	pixels := make([]byte, len(colors)/16*size)
	for i := range len(pixels) / size {
		var color pixel.Color
		for c := range color {
			color[c] = value.New(types.Scalar(lane), colors[16*i+4*c:][:4]).Float()
		}
		a.Image.Encode(pixels[i*size:], color)
	}
	a.Memory, err = repeat(pixels, a.Image.Size())
	return err
}

func (b binder) readImage(a *Arg, read types.Kind) error {
	file, err := b.readDataFile(a.spec)
	data := file.raw
	switch {
	case err != nil:
		return err
	case file.array != nil:
		if data, err = arrayPixels(&a.Image, file.array, read); err != nil {
			return fmt.Errorf("%s: %w", a.spec.value[1:], err)
		}
	case file.picture != nil:
		stored := types.UChar
		if read == types.Int {
			stored = types.Int
		} else if isDeep(file.picture) {
			stored = types.UShort
		}
		bounds := file.picture.Bounds()
		a.Image = a.Image.WithAxes([]uint64{uint64(bounds.Dx()), uint64(bounds.Dy())})
		a.Image.Format = withDefaults(a.Image.Format, stored, read)
		data = encodePicture(file.picture, a.Image.Format)
	case isForeign(a.spec.value, types.Float):
		return fmt.Errorf("%s: %w", a.spec.value[1:], errForeign)
	case a.spec.sizes == "":
		return fmt.Errorf("raw pixels need a size, as in '%s[64,48]:RGBA/FLOAT=%s'", a.spec.name, a.spec.value)
	default:
		a.Image.Format = withDefaults(a.Image.Format, cmp.Or(read, types.Float), read)
	}
	if uint64(len(data)) != a.Image.Size() {
		return fmt.Errorf("%s gives %d bytes, but an image of %s has %d", a.spec.value[1:], len(data), a.Image, a.Image.Size())
	}
	a.Memory = dataMemory(data)
	return nil
}

// arrayPixels completes a layout from an array whose axes end with rows, columns and perhaps channels.
func arrayPixels(layout *pixel.Layout, array *npy.Array, read types.Kind) ([]byte, error) {
	sizes, channels, stored := slices.Clone(array.Shape), uint64(1), array.Kind()
	slices.Reverse(sizes)
	axes := len(layout.Axes())
	if len(sizes) == axes+1 {
		channels, sizes = sizes[0], sizes[1:]
	}
	if len(sizes) != axes || channels > 4 {
		return nil, fmt.Errorf("its shape is (%s), but the image needs %d axes and perhaps one of up to 4 channels", joinSizes(array.Shape), axes)
	}
	*layout = layout.WithAxes(sizes)
	layout.Order = cmp.Or(layout.Order, [...]pixel.Order{1: pixel.R, 2: pixel.RG, 3: pixel.RGBA, 4: pixel.RGBA}[channels])
	layout.Type = cmp.Or(layout.Type, channelType(stored, read), channelType(stored, types.Void))
	if layout.Type == 0 {
		return nil, errors.New("no image has channels of its dtype; use float32, float16 or integers of up to 32 bits")
	}
	data, err := array.As(types.Scalar(channelKind(layout.Type)))
	if err == nil && channels == 3 && layout.Order == pixel.RGBA {
		data = addAlpha(data, layout.Type)
	}
	return data, err
}

func addAlpha(rgb []byte, t pixel.Type) []byte {
	opaque := make([]byte, t.Size())
	pixel.Format{Order: pixel.R, Type: t}.Encode(opaque, pixel.Color{1})
	rgba := make([]byte, 0, len(rgb)/3*4)
	for color := range slices.Chunk(rgb, 3*t.Size()) {
		rgba = append(append(rgba, color...), opaque...)
	}
	return rgba
}

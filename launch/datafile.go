package launch

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch/npy"
	"github.com/cldbg/cldbg/launch/pixel"
)

// dataFile is an @ file: an array, a picture, or else raw bytes.
type dataFile struct {
	array   *npy.Array
	picture image.Image
	raw     []byte
}

func (b binder) readDataFile(s spec) (dataFile, error) {
	path := s.value[1:]
	data, err := b.readNamed(path, s.pos.IsValid())
	file := dataFile{raw: data}
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case err != nil:
		return file, err
	case len(data) == 0:
		err = errors.New("the file is empty")
	case extension == ".npy" || npy.Is(data):
		file.array, err = npy.Decode(data)
	case extension == ".png":
		file.picture, err = decodePNG(data)
	}
	if err != nil {
		return file, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// readNamed reads an @ file. One named in a comment must lie under the source's folder, links included.
func (b binder) readNamed(path string, inComment bool) ([]byte, error) {
	if !inComment {
		return readBytes(anywhere{}, path, MaxDataFile)
	}
	if !filepath.IsLocal(path) {
		return nil, fmt.Errorf("%s is outside the source's folder, so it is only taken from the command line", path)
	}
	root, err := os.OpenRoot(filepath.Dir(b.launch.Main.Name))
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	return readRegular(root, path, MaxDataFile)
}

func decodePNG(data []byte) (image.Image, error) {
	config, err := png.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	const widestPixel = 16
	switch pixels := uint64(config.Width) * uint64(config.Height); {
	case pixels > MaxComputed/widestPixel:
		return nil, diag.PastLimit(diag.Pos{}, "%dx%d is more than the limit of %d pixels", config.Width, config.Height, MaxComputed/widestPixel)
	case pixels/8 > uint64(len(data))*maxInflation: // the decoder would take the memory first
		return nil, fmt.Errorf("the file is too short for %dx%d pixels", config.Width, config.Height)
	}
	return png.Decode(bytes.NewReader(data))
}

// readElements returns an @ file as elements of type t, with their shape if the file has one.
func (b binder) readElements(s spec, t *types.Type) (data []byte, shape []uint64, err error) {
	file, err := b.readDataFile(s)
	if err != nil {
		return nil, nil, err
	}
	data = file.raw
	switch {
	case file.array != nil && b.pointsToVoid(s.name):
		data = file.array.Data
	case file.array != nil:
		data, err = file.array.As(t)
	case file.picture != nil:
		data, err = pictureElements(file.picture, t)
	case t.Lane().Size() > 1 && isForeign(s.value, t.Lane().Kind):
		err = errForeign
	case len(data)%t.Size() != 0:
		err = fmt.Errorf("%d bytes are not a whole number of %s, which has %d", len(data), t, t.Size())
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", s.value[1:], err)
	}
	return data, file.shape(uint64(len(data) / t.Size())), nil
}

// shape returns the file's axes when it is read as count elements: without the last ones if those are an element's lanes.
func (f dataFile) shape(count uint64) []uint64 {
	var axes []uint64
	switch {
	case f.array != nil:
		axes = f.array.Shape
	case f.picture != nil:
		const channels = 4
		axes = []uint64{uint64(f.picture.Bounds().Dy()), uint64(f.picture.Bounds().Dx()), channels}
	}
	product := uint64(1)
	for i, size := range axes {
		product *= size
		if product == count {
			return axes[:i+1]
		}
	}
	return nil
}

var errForeign = errors.New("cldbg reads .npy, .png and raw bytes; convert the file, or name it .bin if its bytes are meant")

// isForeign reports whether a file's name says that its bytes are not numbers of kind k. Kernels do take text as integers.
func isForeign(path string, k types.Kind) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".txt" && k.IsFloat() ||
		slices.Contains(strings.Fields(".npz .csv .tsv .mat .h5 .jpg .jpeg .bmp .gif .tif .tiff .exr .pgm .ppm"), extension)
}

func (b binder) pointsToVoid(name string) bool {
	for _, param := range b.launch.Kernel.Params {
		if param.Name == name {
			return param.Type.Kind == types.Pointer && param.Type.Elem.Kind == types.Void
		}
	}
	return false
}

// pictureElements puts a picture in a buffer: RGBA, or one number a pixel if it is grey and t is a scalar.
func pictureElements(picture image.Image, t *types.Type) ([]byte, error) {
	format := pixel.Format{Order: pixel.RGBA, Type: map[types.Kind]pixel.Type{
		types.UChar: pixel.UNorm8, types.UShort: pixel.UNorm16, types.UInt: pixel.UNorm8, types.Half: pixel.Half, types.Float: pixel.Float,
	}[t.Lane().Kind]}
	model := picture.ColorModel()
	if t.Kind != types.Vector && t.Kind != types.UInt && (model == color.GrayModel || model == color.Gray16Model) {
		format.Order = pixel.R
	}
	if format.Type == 0 || t.Kind == types.Vector && t.Size() != format.PixelSize() {
		return nil, errors.New("a picture fits uchar, ushort, half and float, their vectors of 3 or 4, and uint")
	}
	return encodePicture(picture, format), nil
}

func isDeep(picture image.Image) bool {
	model := picture.ColorModel()
	return model == color.Gray16Model || model == color.RGBA64Model || model == color.NRGBA64Model
}

// encodePicture returns the pixels, not premultiplied. Integer formats get the file's own numbers.
func encodePicture(picture image.Image, format pixel.Format) []byte {
	divisor := float64(0xffff)
	if format.Type.Integer() {
		divisor = 0x101
		if isDeep(picture) {
			divisor = 1
		}
	}
	size, bounds := format.PixelSize(), picture.Bounds()
	data := make([]byte, bounds.Dx()*bounds.Dy()*size)
	for i := range len(data) / size {
		c := straightColor(picture.At(bounds.Min.X+i%bounds.Dx(), bounds.Min.Y+i/bounds.Dx()))
		format.Encode(data[i*size:], pixel.Color{float64(c.R) / divisor, float64(c.G) / divisor, float64(c.B) / divisor, float64(c.A) / divisor})
	}
	return data
}

// straightColor widens c without passing through premultiplied alpha, which would lose faint colours.
func straightColor(c color.Color) color.NRGBA64 {
	if c, ok := c.(color.NRGBA); ok {
		return color.NRGBA64{R: uint16(c.R) * 0x101, G: uint16(c.G) * 0x101, B: uint16(c.B) * 0x101, A: uint16(c.A) * 0x101}
	}
	wide, _ := color.NRGBA64Model.Convert(c).(color.NRGBA64)
	return wide
}

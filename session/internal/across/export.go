package across

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/internal/files"
	"github.com/cldbg/cldbg/launch/npy"
)

// Save writes the field to a .npy or .png file, in the launch's shape. In an array,
// a work-item with no value is NaN, or 0 among integers. In a picture it is clear
// and a NaN is magenta; the slices of a 3-D launch lie one below the other.
func (f *Field) Save(path string) error {
	var file bytes.Buffer
	var err error
	switch strings.ToLower(filepath.Ext(path)) {
	case ".npy":
		shape := slices.Clone(f.Shape[:f.dims])
		slices.Reverse(shape)
		err = npy.Write(&file, f.Type, shape, f.filled())
	case ".png":
		err = png.Encode(&file, f.picture())
	default:
		err = fmt.Errorf("cannot write %s: the name must end in .npy or .png", path)
	}
	if err != nil {
		return err
	}
	return files.Write(path, file.Bytes())
}

func (f *Field) filled() []byte {
	gap := value.Zero(f.Type)
	if kind := f.Type.Lane().Kind; kind.IsFloat() {
		gap = value.Build(f.Type, func(int) (uint64, value.State) { return value.FloatBits(kind, math.NaN()), value.Known })
	}
	data := slices.Clone(f.values)
	for item, p := range f.presence {
		if p != present {
			copy(data[uint64(item)*f.size:], gap.Bytes)
		}
	}
	return data
}

// widestPicture is the longest row that common viewers open. A longer 1-D launch is wrapped.
const widestPicture = 1 << 14

func (f *Field) picture() image.Image {
	items, width := len(f.presence), int(f.Shape[0])
	if width == items && width > widestPicture {
		width = 1 << int(math.Ceil(math.Log2(float64(items))/2))
	}
	picture := image.NewNRGBA(image.Rect(0, 0, width, (items+width-1)/width))
	for item := range items {
		var c Cell
		f.add(&c, uint64(item), uint64(item)+1)
		switch {
		case c.NaN:
			picture.SetNRGBA(item%width, item/width, color.NRGBA{R: 255, B: 255, A: 255})
		case c.Any:
			picture.SetNRGBA(item%width, item/width, f.shade(c.Max))
		}
	}
	return picture
}

// shade colours a value from dark blue through green to yellow, so that lightness rises with it.
func (f *Field) shade(x float64) color.NRGBA {
	ramp := [...][3]float64{{40, 20, 90}, {50, 90, 145}, {35, 145, 140}, {100, 200, 95}, {250, 230, 40}}
	part := 0.5
	if x != f.Low || x != f.High {
		part = min(max((x/2-f.Low/2)/(f.High/2-f.Low/2), 0), 1)
	}
	position := part * float64(len(ramp)-1)
	i := min(int(position), len(ramp)-2)
	mix := func(channel int) uint8 {
		return uint8(ramp[i][channel] + (ramp[i+1][channel]-ramp[i][channel])*(position-float64(i)))
	}
	return color.NRGBA{R: mix(0), G: mix(1), B: mix(2), A: 255}
}

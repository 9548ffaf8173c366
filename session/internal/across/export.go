package across

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/clc/value"
	"github.com/cldbg/cldbg/internal/files"
	"github.com/cldbg/cldbg/launch/npy"
)

// Save writes the field to a .npy or .png file, in the launch's shape, and says how it has marked the work-items with no value.
// In a picture those are clear and a NaN is magenta; the slices of a 3-D launch lie one below the other.
func (f *Field) Save(path string) (marking string, err error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".npy":
		return f.saveArray(path)
	case ".png":
		var file bytes.Buffer
		if err := png.Encode(&file, f.picture()); err != nil {
			return "", err
		}
		return "", files.Write(path, file.Bytes())
	}
	return "", fmt.Errorf("cannot write %s: the name must end in .npy or .png", path)
}

// saveArray marks a missing value with NaN, for which integers become doubles. Where that cannot tell, a mask is written too.
func (f *Field) saveArray(path string) (marking string, err error) {
	if f.Absent+f.Unknown == 0 {
		return "", f.writeArray(path, f.Type, f.values)
	}
	lane, isInteger := f.laneType(), f.laneType().Kind.IsInteger()
	fitsDouble := max(-f.Low, f.High) < 1<<53
	marking = "Work-items with no value are NaN"
	if isInteger && fitsDouble {
		lane, marking = types.Scalar(types.Double), marking+", so the integers are written as doubles"
	} else if isInteger {
		marking = "Work-items with no value are 0"
	}
	if err := f.writeArray(path, withNumbers(f.Type, lane), f.filled(lane)); err != nil {
		return "", err
	}
	if lane.Kind.IsFloat() && f.NaNs == 0 {
		return marking, nil
	}
	mask := make([]byte, len(f.presence))
	for item, p := range f.presence {
		if p == present {
			mask[item] = 1
		}
	}
	path = strings.TrimSuffix(path, filepath.Ext(path)) + ".present.npy"
	return marking + "; " + path + " has 1 for the others", f.writeArray(path, types.Scalar(types.Bool), mask)
}

func (f *Field) writeArray(path string, t *types.Type, data []byte) error {
	shape := slices.Clone(f.Shape[:f.dims])
	slices.Reverse(shape)
	var file bytes.Buffer
	if err := npy.Write(&file, t, shape, data); err != nil {
		return err
	}
	return files.Write(path, file.Bytes())
}

// withNumbers returns arrays in the shape of t, of other numbers and with no padding.
func withNumbers(t, number *types.Type) *types.Type {
	_, count := numberOf(t)
	return packed(t, number, count)
}

// filled returns the values as numbers of one type, with NaN or else 0 where there are none.
func (f *Field) filled(number *types.Type) []byte {
	gap, size := value.Zero(number), number.Size()
	if number.Kind.IsFloat() {
		gap = value.FromFloat(number, math.NaN())
	}
	widens := number.Kind != f.laneType().Kind
	data := make([]byte, 0, len(f.presence)*f.lanes*size)
	for item, p := range f.presence {
		for lane := range f.lanes {
			switch held := f.values[f.offset(uint64(item), lane):]; {
			case p != present:
				data = append(data, gap.Bytes...)
			case widens:
				data = binary.LittleEndian.AppendUint64(data, math.Float64bits(f.Number(held)))
			default:
				data = append(data, held[:size]...)
			}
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

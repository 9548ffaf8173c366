package pixel

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/x448/float16"
)

// Color is red, green, blue and alpha, as read_imagef, read_imagei or read_imageui gives them.
type Color [4]float64

// Decode returns the pixel that data starts with.
func (f Format) Decode(data []byte) Color {
	color := Color{0, 0, 0, 1}
	info := f.Order.info()
	if f.Type.Packed() {
		word := f.Type.load(data)
		for c, width := range f.Type.fields() {
			top := uint32(1)<<width - 1
			color[2-c] = float64(word&top) / float64(top)
			word >>= width
		}
		return color
	}
	for i, channel := range info.channels {
		v := f.Type.decode(data[i*f.Type.Size():])
		switch channel {
		case 'i':
			color = Color{v, v, v, v}
		case 'l':
			color = Color{v, v, v, 1}
		case 'r', 'g', 'b', 'a':
			if info.name[0] == 's' && channel != 'a' {
				v = fromSRGB(v)
			}
			color[strings.IndexRune("rgba", channel)] = v
		}
	}
	return color
}

// Encode stores color at the start of data, rounding and saturating as write_image does.
func (f Format) Encode(data []byte, color Color) {
	info := f.Order.info()
	if f.Type.Packed() {
		word, shift := uint32(0), 0
		for c, width := range f.Type.fields() {
			top := float64(uint32(1)<<width - 1)
			word |= saturate(color[2-c]*top, 0, top) << shift
			shift += width
		}
		f.Type.store(data, word)
		return
	}
	for i, channel := range info.channels {
		v := color[max(strings.IndexRune("rgba", channel), 0)]
		if info.name[0] == 's' && channel != 'a' {
			v = toSRGB(v)
		}
		f.Type.store(data[i*f.Type.Size():], f.Type.encode(v))
	}
}

// fields returns the widths of blue, green and red in a packed word, lowest first.
func (t Type) fields() [3]int {
	return [...][3]int{{5, 6, 5}, {5, 5, 5}, {10, 10, 10}}[t-UNorm565]
}

// Signed reports whether the channels are stored as signed integers.
func (t Type) Signed() bool { return t == SNorm8 || t == SNorm16 || t >= Int8 && t <= Int32 }

// top returns the largest integer that a channel stores.
func (t Type) top() float64 {
	if t.Signed() {
		return math.Ldexp(1, 8*t.Size()-1) - 1
	}
	return math.Ldexp(1, 8*t.Size()) - 1
}

func (t Type) decode(data []byte) float64 {
	word := t.load(data)
	v := float64(word)
	switch {
	case t == Float:
		return float64(math.Float32frombits(word))
	case t == Half:
		return float64(float16.Frombits(uint16(word)).Float32())
	case v > t.top():
		v -= 2 * (t.top() + 1)
	}
	if t.Integer() {
		return v
	}
	return max(v/t.top(), -1)
}

func (t Type) encode(v float64) uint32 {
	switch {
	case t == Float:
		return math.Float32bits(float32(v))
	case t == Half:
		return uint32(float16.Fromfloat32(float32(v)).Bits())
	case !t.Integer():
		v *= t.top()
	}
	if t.Signed() {
		return saturate(v, -t.top()-1, t.top())
	}
	return saturate(v, 0, t.top())
}

func saturate(v, low, high float64) uint32 {
	if math.IsNaN(v) {
		return 0
	}
	return uint32(int64(math.RoundToEven(min(max(v, low), high))))
}

func (t Type) load(data []byte) uint32 {
	var word [4]byte
	copy(word[:], data[:t.Size()])
	return binary.LittleEndian.Uint32(word[:])
}

func (t Type) store(data []byte, word uint32) {
	for i := range t.Size() {
		data[i] = byte(word >> (8 * i))
	}
}

func fromSRGB(v float64) float64 {
	if v <= 0.04045 {
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}

func toSRGB(v float64) float64 {
	if v <= 0.0031308 {
		return v * 12.92
	}
	return 1.055*math.Pow(v, 1/2.4) - 0.055
}

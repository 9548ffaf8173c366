package pixel_test

import (
	"bytes"
	"testing"

	"github.com/cldbg/cldbg/launch/pixel"
)

func TestPixels(t *testing.T) {
	for _, c := range []struct {
		format string
		data   []byte
		color  pixel.Color
	}{
		{"BGRA/UNORM_INT8", []byte{255, 51, 0, 255}, pixel.Color{0, 0.2, 1, 1}},
		{"RG/SNORM_INT8", []byte{0x81, 0x7f}, pixel.Color{-1, 1, 0, 1}},
		{"A/SIGNED_INT16", []byte{0, 0x80}, pixel.Color{0, 0, 0, -32768}},
		{"R/UNSIGNED_INT32", []byte{255, 255, 255, 255}, pixel.Color{1<<32 - 1, 0, 0, 1}},
		{"LUMINANCE/HALF_FLOAT", []byte{0, 0x38}, pixel.Color{0.5, 0.5, 0.5, 1}},
		{"INTENSITY/FLOAT", []byte{0, 0, 0, 0x40}, pixel.Color{2, 2, 2, 2}},
		{"RGB/UNORM_SHORT_565", []byte{0, 0xf8}, pixel.Color{1, 0, 0, 1}},
		{"sRGBA/UNORM_INT8", []byte{255, 0, 0, 51}, pixel.Color{1, 0, 0, 0.2}},
	} {
		format, err := pixel.ParseFormat(c.format)
		if err != nil || format.String() != c.format {
			t.Fatalf("%s reads as %s, %v", c.format, format, err)
		}
		if got := format.Decode(c.data); got != c.color {
			t.Errorf("%s decodes as %v, want %v", format, got, c.color)
		}
		data := make([]byte, format.PixelSize())
		if format.Encode(data, c.color); !bytes.Equal(data, c.data) {
			t.Errorf("%s encodes as %v, want %v", format, data, c.data)
		}
	}
}

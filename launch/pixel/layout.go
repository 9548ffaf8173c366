// Package pixel describes OpenCL images in host memory, and converts their pixels.
package pixel

import (
	"fmt"
	"slices"
	"strings"
)

// Order is a cl_channel_order.
type Order uint32

// The channel orders that cldbg makes images of itself.
const (
	R     Order = 0x10B0
	RG    Order = 0x10B2
	RGBA  Order = 0x10B5
	Depth Order = 0x10BD
)

// Type is a cl_channel_type.
type Type uint32

// The channel types.
const (
	SNorm8 Type = 0x10D0 + iota
	SNorm16
	UNorm8
	UNorm16
	UNorm565
	UNorm555
	UNorm101010
	Int8
	Int16
	Int32
	UInt8
	UInt16
	UInt32
	Half
	Float
)

// Shape is a cl_mem_object_type.
type Shape uint32

// The shapes of image.
const (
	Image2D Shape = 0x10F1 + iota
	Image3D
	Image2DArray
	Image1D
	Image1DArray
	Image1DBuffer
)

// Format is a cl_image_format.
type Format struct {
	Order Order `json:"order"`
	Type  Type  `json:"type"`
}

// Layout describes an image whose pixels are packed tightly, x fastest. Sizes
// that its Shape does not use are 1.
type Layout struct {
	Format
	Shape  Shape  `json:"shape"`
	Width  uint64 `json:"width"`
	Height uint64 `json:"height"`
	Depth  uint64 `json:"depth"`
	Layers uint64 `json:"layers"`
}

// An order's channels are listed as they are stored: i is intensity, l luminance and x padding.
type orderInfo struct{ name, channels string }

var orders = [...]orderInfo{
	{"R", "r"}, {"A", "a"}, {"RG", "rg"}, {"RA", "ra"}, {"RGB", "rgb"}, {"RGBA", "rgba"}, {"BGRA", "bgra"},
	{"ARGB", "argb"}, {"INTENSITY", "i"}, {"LUMINANCE", "l"}, {"Rx", "rx"}, {"RGx", "rgx"}, {"RGBx", "rgbx"},
	{"DEPTH", "r"}, {}, {"sRGB", "rgb"}, {"sRGBx", "rgbx"}, {"sRGBA", "rgba"}, {"sBGRA", "bgra"}, {"ABGR", "abgr"},
}

type typeInfo struct {
	name string
	size int
}

var channelTypes = [...]typeInfo{
	{"SNORM_INT8", 1}, {"SNORM_INT16", 2}, {"UNORM_INT8", 1}, {"UNORM_INT16", 2},
	{"UNORM_SHORT_565", 2}, {"UNORM_SHORT_555", 2}, {"UNORM_INT_101010", 4},
	{"SIGNED_INT8", 1}, {"SIGNED_INT16", 2}, {"SIGNED_INT32", 4},
	{"UNSIGNED_INT8", 1}, {"UNSIGNED_INT16", 2}, {"UNSIGNED_INT32", 4}, {"HALF_FLOAT", 2}, {"FLOAT", 4},
}

func (o Order) info() orderInfo {
	if i := uint64(o - R); i < uint64(len(orders)) {
		return orders[i]
	}
	return orderInfo{}
}

func (t Type) info() typeInfo {
	if i := uint64(t - SNorm8); i < uint64(len(channelTypes)) {
		return channelTypes[i]
	}
	return typeInfo{}
}

// Size returns the bytes in one channel, or in one pixel for a Packed type.
func (t Type) Size() int { return t.info().size }

// Packed reports whether a pixel's channels share one word.
func (t Type) Packed() bool { return t >= UNorm565 && t <= UNorm101010 }

// Integer reports whether kernels read the type with read_imagei or read_imageui.
func (t Type) Integer() bool { return t >= Int8 && t <= UInt32 }

// String returns the format as ParseFormat takes it, such as "RGBA/FLOAT".
func (f Format) String() string { return f.Order.info().name + "/" + f.Type.info().name }

// ParseFormat reads ORDER/TYPE, in either case and with or without "CL_".
func ParseFormat(text string) (Format, error) {
	orderName, typeName, _ := strings.Cut(strings.ReplaceAll(strings.ToUpper(text), "CL_", ""), "/")
	order := slices.IndexFunc(orders[:], func(o orderInfo) bool { return strings.EqualFold(o.name, orderName) })
	channel := slices.IndexFunc(channelTypes[:], func(t typeInfo) bool { return t.name == typeName })
	if order < 0 || orderName == "" || channel < 0 {
		return Format{}, fmt.Errorf("%q is not an image format, such as RGBA/FLOAT or R/UNORM_INT8", text)
	}
	return Format{R + Order(order), SNorm8 + Type(channel)}, nil
}

// Channels returns how many words of the channel type one pixel holds.
func (f Format) Channels() int {
	channels := len(f.Order.info().channels)
	if f.Type.Packed() {
		return min(channels, 1)
	}
	return channels
}

// PixelSize returns the bytes in one pixel, or 0 if the format is unknown.
func (f Format) PixelSize() int { return f.Channels() * f.Type.Size() }

// Axes returns the sizes that the shape uses, x first and layers last.
func (l Layout) Axes() []uint64 {
	var sizes []uint64
	for _, size := range l.axes() {
		sizes = append(sizes, *size)
	}
	return sizes
}

// WithAxes returns l with the sizes that Axes lists. Those left out are 1.
func (l Layout) WithAxes(sizes []uint64) Layout {
	l.Width, l.Height, l.Depth, l.Layers = 1, 1, 1, 1
	for i, size := range l.axes() {
		if i < len(sizes) {
			*size = sizes[i]
		}
	}
	return l
}

func (l *Layout) axes() []*uint64 {
	switch l.Shape {
	case Image2D:
		return []*uint64{&l.Width, &l.Height}
	case Image3D:
		return []*uint64{&l.Width, &l.Height, &l.Depth}
	case Image2DArray:
		return []*uint64{&l.Width, &l.Height, &l.Layers}
	case Image1DArray:
		return []*uint64{&l.Width, &l.Layers}
	}
	return []*uint64{&l.Width}
}

// Pixels returns the number of pixels.
func (l Layout) Pixels() uint64 { return l.Width * l.Height * l.Depth * l.Layers }

// Size returns the number of bytes.
func (l Layout) Size() uint64 { return l.Pixels() * uint64(l.PixelSize()) }

// String describes the image, as in "64x48 RGBA/FLOAT".
func (l Layout) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(l.Axes()), "[]"), " ", "x") + " " + l.Format.String()
}

package cl

import (
	"bytes"
	"io"
	"time"
)

// A Job is one kernel launch, complete enough to be repeated on a new worker.
type Job struct {
	Source, Options, Kernel string

	Dims   int
	Global [3]uint64
	Local  [3]uint64 // all zero leaves the choice to the driver
	Offset [3]uint64
	Args   []Arg

	Split *Split // nil for one launch

	// Fresh runs in a new program instance, which resets program-scope variables.
	Fresh bool

	// Started, if set, is called when compiling is over and the kernel begins. It must not block.
	Started func()
}

// An Arg is one kernel argument. At most one of Value, Local, Memory and Sampler is set;
// the zero Arg is a null pointer.
type Arg struct {
	Value   []byte // in the device's layout
	Local   uint64 // bytes of local memory
	Memory  *Memory
	Sampler *Sampler

	// Offset and Size choose a sub-buffer of Memory. A zero Size means all the rest.
	// Offset is a multiple of [Device.BaseAlign].
	Offset, Size uint64

	// Unchanged promises that the job does not write Memory through this argument,
	// which saves restoring it.
	Unchanged bool
}

// Memory is a buffer or an image with its initial contents, which every job starts from.
// It is identified by its address and must not change once a job has used it.
// It stays on the device until it is released or becomes unreachable.
type Memory struct {
	Size uint64 // in bytes; for an image, of its tightly packed pixels
	Data []byte // the first bytes
	Fill []byte // repeated on the device over what follows Data; empty means zeros

	// Source, if not nil, gives all the bytes in place of Data and Fill, piece by piece. It must not fail.
	Source io.ReaderAt

	Image   *ImageDesc // nil for a buffer
	Scratch bool       // what follows Data does not matter, and is neither filled nor restored
	Access  Access
}

// contents returns the bytes that must travel.
func (m *Memory) contents() payload {
	if m.Source != nil {
		return io.NewSectionReader(m.Source, 0, int64(m.Size))
	}
	return bytes.NewReader(m.Data)
}

// Access says what kernels may do with a [Memory].
type Access uint8

// The kinds of access.
const (
	ReadWrite Access = iota
	ReadOnly
	WriteOnly
)

// ImageType is the cl_mem_object_type of an image.
type ImageType uint32

// The image types. Depth images are 2D images or arrays with the channel order CL_DEPTH.
const (
	Image2D ImageType = 0x10F1 + iota
	Image3D
	Image2DArray
	Image1D
	Image1DArray
	Image1DBuffer
)

// ImageDesc is the shape and format of an image. Extents that its type lacks are ignored.
type ImageDesc struct {
	Type                            ImageType
	Width, Height, Depth, ArraySize uint64
	ChannelOrder                    uint32 // a cl_channel_order, such as 0x10B5 for CL_RGBA
	ChannelType                     uint32 // a cl_channel_type, such as 0x10DE for CL_FLOAT
}

// Addressing is a sampler's cl_addressing_mode, counted from CL_ADDRESS_NONE.
type Addressing uint8

// The addressing modes.
const (
	AddressNone Addressing = iota
	AddressClampToEdge
	AddressClamp
	AddressRepeat
	AddressMirroredRepeat
)

// A Sampler says how a kernel reads an image.
type Sampler struct {
	Normalized bool
	Addressing Addressing
	Linear     bool
}

// A Result describes a finished job. [Client.Read] fetches the memory it left.
type Result struct {
	KernelTime  time.Duration // as the device measured it
	Longest     time.Duration // of the launches that a Split made of it
	Output      string        // what the kernel's printf calls wrote
	OutputCut   bool          // there was more than [MaxOutput] bytes of it
	Unoptimized bool          // the compiler crashed, so the job was built with -cl-opt-disable
}

// MaxOutput is the most printf output that is kept of one job, in bytes.
const MaxOutput = 64 << 20

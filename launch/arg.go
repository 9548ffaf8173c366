package launch

import (
	"io"
	"slices"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/launch/npy"
	"github.com/cldbg/cldbg/launch/pixel"
	"github.com/cldbg/cldbg/launch/sim"
)

// Kind says how an argument is passed.
type Kind uint8

// The kinds of argument.
const (
	Value   Kind = iota // a scalar, vector or struct, in Value
	Buffer              // Size bytes of Memory, from Offset
	Local               // Size bytes of local memory
	Null                // a null pointer
	Image               // Image, with its pixels packed tightly in Memory
	Sampler             // Sampler
)

func (k Kind) String() string {
	return [...]string{"a value", "a buffer", "local memory", "null", "an image", "a sampler"}[k]
}

// Guess says which parts of an argument were assumed; 0 means none.
type Guess uint8

// The parts that can be assumed.
const (
	GuessedContents Guess = 1 << iota
	GuessedSize
)

// Arg is one argument of a launch.
type Arg struct {
	Param *ir.Var
	Kind  Kind
	Size  uint64 // in bytes; 0 for Null and Sampler

	Value   []byte
	Memory  *Memory // arguments with the same Memory are parts of one allocation
	Offset  uint64
	Lead    uint64   // the bytes of shared virtual memory before the pointer, which the program has and a replay lacks
	Shape   []uint64 // of a buffer from a .npy or .png file, in elements and outermost first; else nil
	Image   pixel.Layout
	Sampler Sampling

	ReadOnly, WriteOnly bool  // the host made the buffer so
	Dump                *Dump // how "cldbg run" prints the buffer, or nil
	Assumed             Guess
	GrownFrom           uint64 // the size that was first assumed, or 0
	Varies              bool   // the rewritten kernel must serve any other Value too

	spec spec // the --arg that gives it; empty if a .sim or .cldbg file does
}

// Dump is a .sim file's request to print a buffer.
type Dump struct {
	Type types.Kind
	Hex  bool
}

// ReadAt reads the initial contents of a value, buffer or image. It implements io.ReaderAt.
func (a Arg) ReadAt(p []byte, offset int64) (int, error) {
	memory := a.Memory
	if memory == nil {
		memory = dataMemory(a.Value)
	}
	return io.NewSectionReader(memory, int64(a.Offset), int64(a.Size)).ReadAt(p, offset)
}

// Bytes returns the whole initial contents of a value, buffer or image, which must not be changed.
func (a Arg) Bytes() []byte {
	switch {
	case a.Memory == nil:
		return a.Value
	case a.Memory.Data != nil:
		return a.Memory.Data[a.Offset : a.Offset+a.Size]
	}
	data := make([]byte, a.Size)
	_, _ = a.ReadAt(data, 0) // exactly what is there
	return data
}

// Elem returns the type of a pointer's elements, without qualifiers; for void, uchar.
func (a Arg) Elem() *types.Type { return elemOf(a.Param) }

func elemOf(param *ir.Var) *types.Type {
	if elem := param.Type.Elem; elem.Kind != types.Void && elem.Size() > 0 {
		return elem.Unqualified()
	}
	return types.Scalar(types.UChar)
}

// WriteDump prints data, the final contents of a buffer that has a Dump, as Oclgrind does.
func (a Arg) WriteDump(w io.Writer, data []byte) error {
	return sim.Dump(w, a.Param.Name, a.Dump.Type, a.Dump.Hex, data)
}

// WriteNPY writes data, the contents of a buffer or image, as a .npy file.
// An image's axes are its layers or slices, rows, columns and channels.
func (a Arg) WriteNPY(w io.Writer, data []byte) error {
	if a.Kind == Image {
		shape := a.Image.Axes()
		slices.Reverse(shape)
		if channels := a.Image.Channels(); channels > 1 {
			shape = append(shape, uint64(channels))
		}
		return npy.Write(w, types.Scalar(channelKind(a.Image.Type)), shape, data)
	}
	elem := a.Elem()
	if len(data)%elem.Size() != 0 {
		elem = types.Scalar(simKind(elem))
	}
	if len(data)%elem.Size() != 0 {
		elem = types.Scalar(types.UChar)
	}
	return npy.Write(w, elem, []uint64{uint64(len(data) / elem.Size())}, data)
}

// ChannelKind returns the type in which an image keeps each channel.
func (a Arg) ChannelKind() types.Kind { return channelKind(a.Image.Type) }

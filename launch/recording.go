package launch

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch/pixel"
)

// Recording is a launch that needs no other file, and has not been compiled:
// what a .cldbg file holds, and what capturing a program's launch gives.
type Recording struct {
	Files   []*diag.File // the main file, then each header under the path by which it was read
	Options []string     // one word each, as from SplitOptions
	Kernel  string

	Dims                        int
	Global, Local, Offset       [3]uint64 // up to Dims; Local is zeros if the host left it open
	AssumedGlobal, AssumedLocal bool

	Args  []Arg  // their Param is ignored
	State []byte // the debugger's own, or nil

	PointerSizes PointerSizes
	Device       Device // that the program used; zero if no program made the launch
}

// Device tells a device from the others of its machine. It converts to a cl.Identity, which describes the fields.
type Device struct {
	Name          string `json:"name"`
	Platform      string `json:"platform"`
	DriverVersion string `json:"driver_version"`
	UUID          string `json:"uuid,omitempty"`
	Ordinal       int    `json:"ordinal,omitempty"`
}

// Device returns the device that a program made this launch on. It is zero if there is none, or if the flags choose one.
func (r *Request) Device() Device {
	if r.recording == nil || r.flags.ChoosesDevice() {
		return Device{}
	}
	return r.recording.Device
}

// Recording returns all that is needed to run l elsewhere.
func (l *Launch) Recording() *Recording {
	return &Recording{
		Files: l.program.Unit.Files, Options: l.Options, Kernel: l.Kernel.Name, Args: l.Args,
		Dims: l.Dims, Global: l.Global, Local: l.Local, Offset: l.Offset,
		AssumedGlobal: l.AssumedGlobal, AssumedLocal: l.AssumedLocal, PointerSizes: PointerSizesOf(l.program.Unit.Pointers),
		Device: l.request.Device(),
	}
}

// Save writes l as a .cldbg file. state, which may be nil, comes back as Request.State.
func (l *Launch) Save(path string, state []byte) error {
	recording := l.Recording()
	recording.State = state
	return recording.Save(path)
}

// Request returns the request to run r, changed by flags.
func (r *Recording) Request(flags Flags) (*Request, error) {
	r.Keep()
	if err := r.validate(); err != nil {
		return nil, asInputError(diag.Pos{}, err)
	}
	return (&Request{recording: r, flags: flags}).configure()
}

// Keep makes the contents that r was only lent its own.
func (r *Recording) Keep() {
	for _, arg := range r.Args {
		if m := arg.Memory; m != nil && m.Keep != nil {
			m.Data, m.Keep = m.Keep(), nil
		}
	}
}

// Blank returns r with zeros in all its memory.
func (r *Recording) Blank() *Recording {
	blank, zeros := *r, map[*Memory]*Memory{nil: nil}
	blank.Args = slices.Clone(r.Args)
	for i, arg := range r.Args {
		if m := arg.Memory; m != nil && zeros[m] == nil {
			zeros[m] = zeroMemory(m.Size)
			zeros[m].Uninitialized, zeros[m].Unwritten = m.Uninitialized, m.Unwritten
		}
		blank.Args[i].Memory = zeros[arg.Memory]
	}
	return &blank
}

// source finds headers among r.Files only. Their names are labels, and are never opened.
func (r *Recording) source() Source {
	label := func(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }
	files := map[string]*diag.File{}
	for _, file := range r.Files {
		files[label(file.Name)] = file
	}
	return Source{Main: r.Files[0], Options: r.Options, ReadFile: func(name string) ([]byte, error) {
		if file := files[label(name)]; file != nil {
			return []byte(file.Text), nil
		}
		return nil, readError(name, fs.ErrNotExist)
	}}
}

func (r *Recording) validate() error {
	switch {
	case len(r.Files) == 0 || r.Kernel == "":
		return errors.New("it has no source or names no kernel")
	case r.Dims < 1 || r.Dims > 3 || slices.Contains(r.Global[:r.Dims], 0):
		return errors.New("its global size is not valid")
	}
	for i, a := range r.Args {
		if err := a.validate(); err != nil {
			return fmt.Errorf("argument %d: %w", i, err)
		}
	}
	return nil
}

func (a Arg) validate() error {
	m := a.Memory
	switch {
	case (m != nil) != (a.Kind == Buffer || a.Kind == Image):
		return errors.New("buffers and images have memory, and nothing else does")
	case a.Size == 0 && (m != nil || a.Kind == Local):
		return errors.New("it is empty")
	case m != nil && (a.Size > m.Size || a.Offset > m.Size-a.Size):
		return errors.New("it lies outside its memory")
	case m != nil && !m.Computed() && !isFill(uint64(len(m.Fill)), m.Size) && (m.Fill != nil || uint64(len(m.Data)) != m.Size):
		return errors.New("its contents do not match its size")
	case m != nil && !m.Unwritten.IsValid(m.Size):
		return errors.New("its unwritten bytes are out of order, or outside its memory")
	case a.Dump != nil && (a.Kind != Buffer || a.Dump.Type < types.Char || a.Dump.Type > types.Double):
		return errors.New("it cannot be dumped so")
	case a.Kind == Sampler && !a.Sampler.isValid():
		return errors.New("it is an unknown sampler")
	case a.Kind == Image && !describes(a.Image, a.Size):
		return errors.New("the image's format is unknown, or does not match its size")
	}
	return nil
}

func describes(layout pixel.Layout, size uint64) bool {
	axes := layout.Axes()
	if layout.PixelSize() == 0 || slices.Contains(axes, 0) || layout != layout.WithAxes(axes) {
		return false
	}
	_, err := volume(axes, uint64(layout.PixelSize()))
	return err == nil && layout.Size() == size
}

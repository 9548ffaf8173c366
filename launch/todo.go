package launch

import (
	"errors"
	"io"
	"time"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/ir"
)

// Flags are the launch flags, for kong to fill (embed it). Device, Remote and Timeout included.
type Flags struct {
	Kernel string
	Global, Local, Offset string
	Defines, Includes, Options, Args []string
	Device string `env:"CLDBG_DEVICE"`
	Remote string
	Timeout time.Duration // 0 if not given: use Request.Timeout
}

// Request is a file and the flags, before compiling.
type Request struct {
	Source
	Path string
	Timeout time.Duration // from the command line, a comment, or the default
	State []byte // of a .cldbg: what was given to Save
}

// AmbiguousError is Resolve's error when a kernel must be chosen.
type AmbiguousError struct{ Kernels []*ir.Func }

type spec struct{}

var errTodo = errors.New("launch: being written")

func (e *AmbiguousError) Error() string { return "" }
// Load reads a .cl, .sim or .cldbg file.
func Load(path string, flags Flags) (*Request, error) { return nil, errTodo }
// Resolve decides the launch. Its errors are *diag.Error or *AmbiguousError.
func (r *Request) Resolve(*clc.Program, Limits) (*Launch, error) { return nil, errTodo }
// WithKernel returns r with a kernel chosen; compile its Source anew.
func (r *Request) WithKernel(name string) (*Request, error) { return r, nil }
// Reload reads the files again; use l.Request().Reload(), which keeps the kernel and WithArg changes.
func (r *Request) Reload() (*Request, error) { return r, nil }
// Flags returns the launch as flags for a shell.
func (l *Launch) Flags() string { return "" }
// AssumedFlags is the part of Flags that was assumed.
func (l *Launch) AssumedFlags() string { return "" }
// Grow enlarges an assumed buffer to at least size bytes.
func (l *Launch) Grow(arg int, size uint64) (*Launch, bool) { return nil, false }
// WithArg applies one --arg, such as "n=5".
func (l *Launch) WithArg(text string) (*Launch, error) { return nil, errTodo }
// Save writes a .cldbg file atomically; state (may be nil) is the debugger's own.
func (l *Launch) Save(path string, state []byte) error { return errTodo }
// WriteDump prints data, the final contents of an argument that has Dump, as Oclgrind does.
func (a Arg) WriteDump(w io.Writer, data []byte) error { return errTodo }
// WriteNPY writes data, contents of a buffer or image argument, for NumPy.
func (a Arg) WriteNPY(w io.Writer, data []byte) error { return errTodo }
// For "across -o": npy.Write(w, t *types.Type, shape []uint64, data []byte) in launch/npy.

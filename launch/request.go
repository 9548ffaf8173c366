package launch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/bits"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch/sim"
)

// Request is a file and the flags, before compiling. It is never changed once made.
type Request struct {
	Source
	Path    string        // the file that was opened; "" for a Recording that has none
	Timeout time.Duration // for one pass: from the command line, a comment or the default
	State   []byte        // what the debugger saved in a .cldbg file, or nil

	flags          Flags
	commandOptions []string   // the part of Options that flags gives
	sim            *sim.File  // or nil
	recording      *Recording // or nil
}

// Load reads a .sim file, a .cldbg file, or under any other name OpenCL C. Its errors are *diag.Error.
func Load(path string, flags Flags) (*Request, error) {
	r := &Request{Path: path, flags: flags}
	var err error
	switch strings.ToLower(filepath.Ext(path)) {
	case ".cldbg":
		r.recording, err = ReadRecording(path)
	case ".sim":
		err = r.readSim()
	default:
		r.Main, err = readText(path, MaxSource)
	}
	if err != nil {
		return nil, asInputError(diag.Pos{}, err)
	}
	return r.configure()
}

func (r *Request) readSim() error {
	text, err := readText(r.Path, MaxSim)
	if err != nil {
		return err
	}
	if r.sim, err = sim.Parse(text); err != nil {
		return err
	}
	for _, path := range []string{filepath.Join(filepath.Dir(r.Path), r.sim.Program), r.sim.Program} {
		data, err := readSource(path)
		if err == nil {
			r.Main = diag.NewFile(path, data)
			return nil
		} else if !errors.Is(err, fs.ErrNotExist) {
			return asInputError(r.sim.ProgramPos, err)
		}
	}
	return diag.Errorf(r.sim.ProgramPos, "cannot find %.200q beside this file or in the working directory", r.sim.Program)
}

// configure works out all that depends on the flags.
func (r *Request) configure() (*Request, error) {
	r.Options, r.ReadFile, r.Timeout = nil, readSource, DefaultTimeout
	if r.recording != nil {
		r.Source, r.State = r.recording.source(), r.recording.State
	} else if err := r.applyComments(); err != nil {
		return nil, err
	}
	var err error
	if r.commandOptions, err = r.flags.buildOptions(""); err != nil {
		return nil, asInputError(diag.Pos{}, err)
	}
	if r.flags.Timeout < 0 {
		return nil, diag.Errorf(diag.Pos{}, "--timeout must be positive")
	}
	r.Options, r.Timeout = override(r.Options, r.commandOptions), cmp.Or(r.flags.Timeout, r.Timeout)
	return r, nil
}

// fileKernel returns the kernel that a .sim or .cldbg file launches, or "".
func (r *Request) fileKernel() string {
	switch {
	case r.sim != nil:
		return r.sim.Kernel
	case r.recording != nil:
		return r.recording.Kernel
	}
	return ""
}

func (r *Request) kernelName() string { return cmp.Or(r.flags.Kernel, r.fileKernel()) }

// WithKernel returns r with a kernel chosen. Its comments may change the Source's options.
func (r *Request) WithKernel(name string) (*Request, error) {
	chosen := *r
	chosen.flags.Kernel = name
	return chosen.configure()
}

// Reload reads r's files again.
func (r *Request) Reload() (*Request, error) {
	if r.Path == "" {
		return r, nil
	}
	return Load(r.Path, r.flags)
}

// WithArg returns the launch with one more --arg, such as "n=5". The ranges stay
// as they are, and so do the other arguments.
func (l *Launch) WithArg(text string) (*Launch, error) {
	b := l.binder()
	index, given, err := b.parse(text, diag.Pos{})
	if err != nil {
		return nil, err
	}
	arg, err := b.bind(index, given, l.Args[index])
	if err != nil {
		return nil, err
	}
	request := *l.request
	request.flags.Args = append(slices.Clone(request.flags.Args), text)
	changed := l.withArg(index, arg)
	changed.request = &request
	if err := changed.checkArgs(); err != nil {
		return nil, err
	}
	return changed, nil
}

// Grow returns the launch with a buffer or local argument of assumed size made
// at least size bytes long. It reports false if the size was given, or if that is too large.
func (l *Launch) Grow(index int, size uint64) (*Launch, bool) {
	old := l.Args[index]
	if old.Assumed&GuessedSize == 0 || old.Kind != Buffer && old.Kind != Local || old.spec.name == "" || size <= old.Size {
		return nil, false
	}
	room := allow(MaxAssumed, l.limits.MaxAlloc)
	if old.Kind == Local {
		room = l.guess().localRoom() / uint64(l.guess().localParams())
	}
	elem := uint64(old.Elem().Size())
	if size > room/elem*elem {
		return nil, false
	}
	s := old.spec
	s.sizes = fmt.Sprint(min(1<<bits.Len64((size-1)/elem), room/elem)) // doubling keeps the reruns few
	a, err := l.binder().bind(index, s, old)
	a.Assumed, a.GrownFrom = old.Assumed, cmp.Or(old.GrownFrom, old.Size)
	grown := l.withArg(index, a)
	if err != nil || grown.checkArgs() != nil {
		return nil, false
	}
	return grown, true
}

func (l *Launch) withArg(index int, arg Arg) *Launch {
	changed := l.clone()
	changed.Args[index] = arg
	return changed
}

// clone returns a copy that may be changed until it is handed out.
func (l *Launch) clone() *Launch {
	changed := *l
	changed.Args = slices.Clone(l.Args)
	changed.idleness = sync.OnceValue(changed.measureIdleness)
	return &changed
}

// asInputError returns err as a *diag.Error, at pos unless it has a place of its own.
func asInputError(pos diag.Pos, err error) error {
	if placed, ok := errors.AsType[*diag.Error](err); ok {
		return placed
	}
	return &diag.Error{Pos: pos, Message: err.Error()}
}

func (l *Launch) withGlobal(global [3]uint64) *Launch {
	changed := l.clone()
	changed.Global = global
	return changed
}

// checkArgs holds the arguments against the device's limits.
func (l *Launch) checkArgs() error {
	local := l.usage.LocalMemory
	for _, a := range l.Args {
		if limit := allow(MaxBuffer, l.limits.MaxAlloc); a.Memory != nil && a.Memory.Size > limit {
			return argError(a.Param, a.spec.pos, fmt.Errorf("%s is more than the largest buffer, %s", byteCount(a.Memory.Size), byteCount(limit)))
		}
		if a.Kind != Local {
			continue
		}
		local += min(a.Size, MaxBuffer)
		if local > allow(MaxComputed, l.limits.LocalMemory) {
			return argError(a.Param, a.spec.pos, fmt.Errorf("with it the kernel needs %s of local memory, and the device has %s",
				byteCount(local), byteCount(allow(MaxComputed, l.limits.LocalMemory))))
		}
	}
	return nil
}

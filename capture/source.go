package capture

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
)

// The properties of a program.
const (
	programSource = 0x1164
	programIL     = 0x1169
)

var (
	errBinary  = errors.New("its program was made from a binary, which has no source")
	errSPIRV   = errors.New("its program was made from SPIR-V, which has no source")
	errBuiltIn = errors.New("it is built into the device, or another process built it")
)

// objectID names an OpenCL object in one of the processes.
type objectID struct{ pid, handle word }

// A build is a program's source as it was when the program built it.
type build struct {
	main    *diag.File
	path    string // of a file with that text, or ""
	options []string
	folder  string            // the program's working directory
	headers map[string][]byte // by the path that they were read under
	parts   []*build          // if it was linked from several
	err     error             // why its launches cannot be captured

	compiled map[launch.Device]compiled // by device; nil until it is completed
}

type compiled struct {
	program *clc.Program
	files   []*diag.File
	carried map[string]*ir.Var // see carriedState
	err     error
}

// onBuild notes the source of a clBuildProgram or clCompileProgram call, and makes the call.
func (s *server) onBuild(t *thread) word {
	const program, options, headerCount, headers, headerNames = 0, 3, 4, 5, 6
	text := t.infoText(getProgramInfo, t.args[program], programSource)
	if text == "" {
		b := &build{err: errBinary}
		if t.infoSize(getProgramInfo, t.args[program], programIL) > 0 {
			b.err = errSPIRV
		}
		s.setBuild(t, t.args[program], b)
		return t.proceed()
	}
	b := &build{main: diag.NewFile(madeUpName(text), []byte(text)), headers: map[string][]byte{}}
	b.folder, _ = os.Readlink(fmt.Sprintf("/proc/%d/cwd", t.pid)) // or else it is taken to be ours
	given := t.peekText(t.args[options])
	b.options, b.err = launch.SplitOptions(given)
	if t.slot == compileProgram {
		names := t.peekWords(t.args[headerNames], t.args[headerCount])
		for i, header := range slices.Backward(t.peekWords(t.args[headers], t.args[headerCount])) {
			b.headers[filepath.Clean(t.peekText(names[i]))] = []byte(t.infoText(getProgramInfo, header, programSource))
		}
	}
	if more := b.scan(s.folder); more != "" {
		t.args[options] = t.lend([]byte(given + more + "\x00"))
	}
	s.setBuild(t, t.args[program], b)
	return t.proceed()
}

func (s *server) setBuild(t *thread, program word, b *build) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.builds[objectID{t.pid, program}] = b
}

func (s *server) buildOf(t *thread, program word) *build {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b := s.builds[objectID{t.pid, program}]; b != nil {
		return b
	}
	return &build{err: errBuiltIn}
}

func within(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

func readRegular(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > launch.MaxSource {
		return nil, fs.ErrNotExist
	}
	return os.ReadFile(path)
}

func (b *build) source() launch.Source {
	return launch.Source{Main: b.main, Options: b.options, ReadFile: b.readHeader}
}

// readHeader reads a file once, so that later changes to it do not matter.
func (b *build) readHeader(path string) ([]byte, error) {
	if data, ok := b.headers[path]; ok {
		return data, nil
	}
	data, err := readRegular(within(b.folder, path))
	if err == nil {
		b.headers[path] = data
	}
	return data, err
}

// complete does what can wait until a launch is selected.
func (s *server) complete(b *build) {
	if b.compiled != nil {
		return
	}
	b.compiled = map[launch.Device]compiled{}
	for _, part := range b.parts {
		s.complete(part)
		if part.err != nil {
			b.err = part.err
		}
	}
	switch {
	case b.err != nil:
	case b.parts != nil:
		if err := b.includeParts(); err != nil {
			b.err = cannotJoin(err)
		}
	default:
		b.path = findSource(b.main.Text, b.folder, s.Command)
		if b.path != "" {
			b.main = diag.NewFile(filepath.Base(b.path), []byte(b.main.Text))
		}
	}
}

// compile runs the front end, once for each device.
func (s *server) compile(b *build, device launch.Device) compiled {
	s.callbacks.Lock()
	defer s.callbacks.Unlock()
	s.complete(b)
	if b.err != nil {
		return compiled{err: b.err}
	}
	c, done := b.compiled[device]
	if !done {
		c.program, c.err = s.Compile(s.ctx, device, b.source())
		if c.err == nil {
			c.carried = carriedState(c.program.Unit)
		} else if b.parts != nil {
			c.err = cannotJoin(c.err)
		}
		c.files = []*diag.File{b.main}
		for _, path := range slices.Sorted(maps.Keys(b.headers)) {
			c.files = append(c.files, diag.NewFile(path, b.headers[path]))
		}
		b.compiled[device] = c
	}
	return c
}

package capture

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/cldbg/cldbg/clc"
	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/launch"
)

var differingMacros = regexp.MustCompile(`__(CLDBG|FILE|DATE|TIME)__`)

// A build is a program's source as it was when the program built it.
type build struct {
	main    *diag.File
	path    string // of a file with that text, or ""
	options []string
	folder  string            // that it was built in, which headers are read from
	headers map[string][]byte // by the path that they were read under
	parts   []*build          // if it was linked from several
	err     error             // why its launches cannot be captured

	workingDir string // of this run, in which its files are looked for; a binary may come from another

	compiled map[launch.Device]compiled // by device; nil until it is completed
}

type compiled struct {
	program   *clc.Program
	files     []*diag.File
	carried   map[string]*ir.Var // see carriedState
	reaches   map[string]*reach
	seesCldbg bool // the source has macros that mean something else to cldbg than to the driver
	err       error
}

// kernel returns what the source tells of a kernel.
func (c compiled) kernel(name string) (*reach, error) {
	if c.err != nil {
		return nil, c.err
	}
	if c.reaches[name] == nil {
		kernels := c.program.Unit.Kernels()
		i := slices.IndexFunc(kernels, func(f *ir.Func) bool { return f.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("cldbg finds no such kernel in %s", c.files[0].Name)
		}
		c.reaches[name] = reachOf(kernels[i])
	}
	return c.reaches[name], nil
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
		b.path = findSource(b.main.Text, b.workingDir, s.Command)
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
			c.carried, c.reaches = carriedState(c.program.Unit), map[string]*reach{}
		} else if b.parts != nil {
			c.err = cannotJoin(c.err)
		}
		c.files = []*diag.File{b.main}
		for _, path := range slices.Sorted(maps.Keys(b.headers)) {
			c.files = append(c.files, diag.NewFile(path, b.headers[path]))
		}
		c.seesCldbg = slices.ContainsFunc(c.files, func(f *diag.File) bool { return differingMacros.MatchString(f.Text) })
		b.compiled[device] = c
	}
	return c
}

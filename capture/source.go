package capture

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cldbg/cldbg/clc"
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

type programID struct{ pid, handle word }

// A build is a program's source as it was when the program built it.
type build struct {
	main    *diag.File
	options []string
	folder  string            // the program's working directory
	headers map[string][]byte // by the path that they were read under
	parts   []*build          // if it was linked from several
	err     error             // why its launches cannot be captured

	compiled map[string]compiled // by device
}

type compiled struct {
	program *clc.Program
	files   []*diag.File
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
	b := &build{headers: map[string][]byte{}, compiled: map[string]compiled{}}
	b.folder, _ = os.Readlink(fmt.Sprintf("/proc/%d/cwd", t.pid)) // or else it is taken to be ours
	b.main = diag.NewFile(s.nameSource(text, b.folder), []byte(text))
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
	s.builds[programID{t.pid, program}] = b
}

func (s *server) buildOf(t *thread, program word) *build {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b := s.builds[programID{t.pid, program}]; b != nil {
		return b
	}
	return &build{err: errBuiltIn}
}

// nameSource names a source, which OpenCL knows only as text. If a .cl file with that text lies in
// the working directory, or at or beside a word of the command, it has that file's name.
// Other names come from the text, so that they are the same in every run.
func (s *server) nameSource(text, folder string) string {
	folders := []string{"."}
	for _, word := range s.Command {
		folders = append(folders, filepath.Dir(word))
	}
	slices.Sort(folders)
	for _, dir := range slices.Compact(folders) {
		entries, _ := os.ReadDir(within(folder, dir)) // most words are not paths
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".cl" && holds(within(folder, filepath.Join(dir, entry.Name())), text) {
				return entry.Name()
			}
		}
	}
	return madeUpName(text)
}

func madeUpName(text string) string {
	return fmt.Sprintf("program-%08x.cl", crc32.ChecksumIEEE([]byte(text)))
}

func holds(path, text string) bool {
	if info, err := os.Stat(path); err != nil || info.Size() != int64(len(text)) {
		return false
	}
	data, err := os.ReadFile(path)
	return err == nil && string(data) == text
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

// compile runs the front end, once for each device.
func (s *server) compile(b *build, device string) compiled {
	if b.err != nil {
		return compiled{err: b.err}
	}
	s.callbacks.Lock()
	defer s.callbacks.Unlock()
	c, done := b.compiled[device]
	if !done {
		c.program, c.err = s.Compile(s.ctx, device, b.source())
		if c.err != nil && b.parts != nil {
			c.err = fmt.Errorf("%w: %s", errLinked, c.err.Error()) // no fault of the parts, so not a *diag.Error
		}
		c.files = []*diag.File{b.main}
		for _, path := range slices.Sorted(maps.Keys(b.headers)) {
			c.files = append(c.files, diag.NewFile(path, b.headers[path]))
		}
		b.compiled[device] = c
	}
	return c
}

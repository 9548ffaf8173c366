package launch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/cldbg/cldbg/diag"
)

// folder is where files are opened: anywhere, or an *os.Root.
type folder interface {
	Stat(name string) (fs.FileInfo, error)
	Open(name string) (*os.File, error)
}

type anywhere struct{}

func (anywhere) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }
func (anywhere) Open(name string) (*os.File, error)    { return os.Open(name) }

// readRegular reads a file that another file may have named, and so refuses pipes and devices, which could block.
func readRegular(in folder, path string, limit uint64) ([]byte, error) {
	if info, err := in.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, readError(path, errors.New("it is not a regular file"))
	}
	return readBytes(in, path, limit)
}

func readSource(path string) ([]byte, error) { return readRegular(anywhere{}, path, MaxSource) }

// readBytes reads a file that may be a pipe.
func readBytes(in folder, path string, limit uint64) ([]byte, error) {
	var data bytes.Buffer
	err := readInto(&data, in, path, limit)
	return data.Bytes(), err
}

// readText reads a file that the user named, which may be a pipe.
func readText(path string, limit uint64) (*diag.File, error) {
	var text strings.Builder
	err := readInto(&text, anywhere{}, path, limit)
	return diag.TextFile(path, text.String()), err
}

type growingWriter interface {
	io.Writer
	Grow(n int)
}

// readInto takes no more of a regular file than its stated size, since those in /proc have none and some never end.
func readInto(w growingWriter, in folder, path string, limit uint64) error {
	file, err := in.Open(path)
	if err != nil {
		return readError(path, err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return readError(path, err)
	}
	tooLarge := readError(path, fmt.Errorf("it is larger than the limit of %s", byteCount(limit)))
	most := int64(limit) + 1
	if info.Mode().IsRegular() {
		most = info.Size()
		if most > int64(limit) {
			return tooLarge
		}
		w.Grow(int(most) + bytes.MinRead)
	}
	size, err := io.Copy(w, io.LimitReader(file, most))
	if size > int64(limit) {
		return tooLarge
	}
	return readError(path, err)
}

func readError(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read %s: %w", path, cause(err))
}

// cause drops the system call and the path from an error of package os.
func cause(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		return inner
	}
	return err
}

package launch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/cldbg/cldbg/clc/pp"
)

// The limits of input. Past them it is refused before it is read or made.
const (
	MaxItems    = 1 << 32         // work-items in a launch
	MaxSource   = pp.MaxFileBytes // bytes in a source file
	MaxSim      = 256 << 20       // bytes in a .sim file
	MaxBuffer   = 1 << 40         // bytes in a buffer or image
	MaxComputed = 1 << 30         // bytes made from one expression, list, range or picture
	MaxDataFile = 4 << 30         // bytes in an @ file
	MaxArchive  = 8 << 30         // bytes in a .cldbg file, unpacked
	MaxAssumed  = 256 << 20       // bytes that an assumed buffer grows to
)

// allow returns the tighter of a limit of ours and the device's, where 0 is none.
func allow(ours, devices uint64) uint64 {
	if devices == 0 {
		return ours
	}
	return min(ours, devices)
}

func byteCount(n uint64) string {
	for i, unit := range []string{"TiB", "GiB", "MiB", "KiB"} {
		if shift := 40 - 10*i; n >= 1<<shift && n%(1<<shift) == 0 {
			return fmt.Sprintf("%d %s", n>>shift, unit)
		}
	}
	return fmt.Sprintf("%d bytes", n)
}

// folder is where files are opened: anywhere, or an *os.Root.
type folder interface {
	Stat(name string) (fs.FileInfo, error)
	ReadFile(name string) ([]byte, error)
}

type anywhere struct{}

func (anywhere) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }
func (anywhere) ReadFile(name string) ([]byte, error)  { return os.ReadFile(name) }

// readRegular reads a file that another file may have named, and so refuses pipes and devices, which could block.
func readRegular(in folder, path string, limit uint64) ([]byte, error) {
	info, err := in.Stat(path)
	switch {
	case err != nil:
		return nil, readError(path, err)
	case !info.Mode().IsRegular():
		return nil, readError(path, errors.New("it is not a regular file"))
	case uint64(info.Size()) > limit:
		return nil, tooLarge(path, limit)
	}
	data, err := in.ReadFile(path)
	return data, readError(path, err)
}

// readStream reads a file that the user named, which may be a pipe.
func readStream(path string, limit uint64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, readError(path, err)
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return readRegular(anywhere{}, path, limit)
	}
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if uint64(len(data)) > limit {
		return nil, tooLarge(path, limit)
	}
	return data, readError(path, err)
}

func readSource(path string) ([]byte, error) { return readRegular(anywhere{}, path, MaxSource) }

func tooLarge(path string, limit uint64) error {
	return readError(path, fmt.Errorf("it is larger than the limit of %s", byteCount(limit)))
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

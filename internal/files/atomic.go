// Package files writes files safely, and knows where cldbg keeps its own.
package files

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// WriteAtomically makes the file at path appear whole or not at all. A file that
// it replaces keeps its permissions and any link to it, and a device or a pipe is only written to.
func WriteAtomically(path string, write func(io.Writer) error) error {
	var err error
	switch old, _ := os.Stat(path); {
	case old == nil:
		err = replace(path, 0o666, write)
	case !old.Mode().IsRegular():
		err = writeFile(path, 0, 0, write)
	default:
		var target string
		if target, err = filepath.EvalSymlinks(path); err == nil {
			err = replace(target, old.Mode().Perm(), write)
		}
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return &fs.PathError{Op: "write", Path: path, Err: errno} // not the temporary name
	}
	return err
}

func replace(path string, mode fs.FileMode, write func(io.Writer) error) error {
	partial := filepath.Join(filepath.Dir(path), ".cldbg-"+rand.Text())
	err := writeFile(partial, os.O_CREATE|os.O_EXCL, mode, write)
	if err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		_ = os.Remove(partial)
	}
	return err
}

// writeFile flushes to the disk a file that flags make it create.
func writeFile(path string, flags int, mode fs.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flags, mode)
	if err != nil {
		return err
	}
	if err = write(file); err == nil && flags&os.O_CREATE != 0 {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

// Write is WriteAtomically for contents that are already in memory.
func Write(path string, data []byte) error {
	return WriteAtomically(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

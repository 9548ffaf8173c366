package launch

import (
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
)

// WriteAtomically makes the file at path appear whole or not at all.
func WriteAtomically(path string, write func(io.Writer) error) error {
	partial := filepath.Join(filepath.Dir(path), ".cldbg-"+rand.Text())
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		_ = os.Remove(partial)
	}
	return err
}

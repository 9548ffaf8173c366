package cl

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/cldbg/cldbg/device"
)

// provideDriverCache sees to it that PoCL has a folder to compile in, since without one it hides its
// devices. It returns why the usual folder is unusable, if no other could be found.
func provideDriverCache() error {
	usual := os.Getenv(device.CacheVariable)
	if dir, err := os.UserCacheDir(); usual == "" && err == nil {
		usual = filepath.Join(dir, "pocl")
	}
	if usual == "" {
		return nil // PoCL then takes a temporary folder by itself
	}
	problem := checkWritable(usual)
	if problem == nil {
		return nil
	}
	// The driver loads code from there, so nobody else may have made it.
	spare := filepath.Join(os.TempDir(), fmt.Sprintf("cldbg-%d", os.Getuid()))
	if checkWritable(spare) == nil && isPrivateFolder(spare) {
		return os.Setenv(device.CacheVariable, spare)
	}
	return fmt.Errorf("no OpenCL device is usable, perhaps since the driver cannot write its cache (%w); set XDG_CACHE_HOME to a writable folder", problem)
}

func checkWritable(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(dir, "cldbg")
	if err != nil {
		return err
	}
	return cmp.Or(f.Close(), os.Remove(f.Name()))
}

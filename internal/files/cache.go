package files

import (
	"os"
	"path/filepath"
)

// CachePath returns a path in cldbg's cache folder, and makes the folders above it.
// It returns "" if the user has no cache folder that can be used.
func CachePath(names ...string) string {
	dir, err := os.UserCacheDir()
	path := filepath.Join(dir, "cldbg", filepath.Join(names...))
	if err != nil || os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return ""
	}
	return path
}

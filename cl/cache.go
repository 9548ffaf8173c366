package cl

// What is kept on disk between runs. All of it can be made again, so failing to keep it costs only time.

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// cachePath names the file that holds a fact about a device, or is empty if the user has no cache folder.
func cachePath(kind string, device Device, key string) string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	device.Index, device.GlobalMemory, device.MaxAlloc = 0, 0, 0 // these vary from run to run
	// Drivers take more build options through these.
	settings := []string{os.Getenv("POCL_EXTRA_BUILD_FLAGS"), os.Getenv("AMD_OCL_BUILD_OPTIONS"), os.Getenv("AMD_OCL_BUILD_OPTIONS_APPEND")}
	return filepath.Join(dir, "cldbg", kind, fmt.Sprintf("%x", programKey(key, fmt.Sprintf("%s %v %q", protocolVersion, device, settings))))
}

// writeCache replaces a file whole or not at all.
func writeCache(path string, data []byte) {
	if path == "" || os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return
	}
	f, err := os.CreateTemp(filepath.Dir(path), "new")
	if err != nil {
		return
	}
	_, err = f.Write(data)
	if f.Close() != nil || err != nil || os.Rename(f.Name(), path) != nil {
		_ = os.Remove(f.Name())
	}
	trimCache(filepath.Dir(path), maxCacheSize)
}

// maxCacheSize is the most that one kind of fact takes on disk.
const maxCacheSize = 64 << 20

// trimCache removes the oldest files of a folder until the rest fit.
func trimCache(dir string, room int64) {
	const block = 4096
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if file, err := entry.Info(); err == nil {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if room -= max(file.Size(), block); room < 0 {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}

package cl

// What is kept on disk between runs. All of it can be made again, so failing to keep it costs only time.

import (
	"bytes"
	"context"
	"crypto/sha256"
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
	return filepath.Join(dir, "cldbg", kind, fmt.Sprintf("%x", programKey(key, fmt.Sprintf("%s %v %q", protocolVersion, device, driverSettings()))))
}

// Remember returns a fact about the device that was kept under a key. If there is none, it calls find and keeps the answer.
func (c *Client) Remember(ctx context.Context, key string, find func() (string, error)) (string, error) {
	device, err := c.Device(ctx)
	if err != nil {
		return "", err
	}
	c.finding.Lock()
	defer c.finding.Unlock()
	if fact, known := c.facts[key]; known {
		return fact, nil
	}
	path := cachePath("facts", device, key)
	kept, known := readSealed(path)
	if !known {
		fact, err := find()
		if err != nil {
			return "", err
		}
		kept = []byte(fact)
		writeCache(path, seal(kept))
	}
	c.facts[key] = string(kept)
	return string(kept), nil
}

// seal puts a checksum before data that is trusted blindly, as drivers trust a binary.
func seal(data []byte) []byte {
	sum := sha256.Sum256(data)
	return append(sum[:], data...)
}

func readSealed(path string) (data []byte, known bool) {
	sealed, err := os.ReadFile(path)
	if err != nil || len(sealed) < sha256.Size || !bytes.Equal(sealed, seal(sealed[sha256.Size:])) {
		return nil, false
	}
	return sealed[sha256.Size:], true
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
		room -= max(file.Size(), block)
		if room < 0 {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}

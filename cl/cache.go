package cl

// What is kept on disk between runs. All of it can be made again, so failing to keep it costs only time.

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cldbg/cldbg/device"
	"github.com/cldbg/cldbg/internal/files"
)

// cachePath names the file that holds a fact about a device, or is empty if the user has no cache folder.
func cachePath(kind string, d Device, key string) string {
	d.Index, d.GlobalMemory, d.MaxAlloc = 0, 0, 0 // these vary from run to run
	return files.CachePath(kind, fmt.Sprintf("%x", programKey(key, fmt.Sprintf("%s %v %q", protocolVersion, d, device.UserSettings()))))
}

// factCache holds the answers of [Client.Remember], in memory and on disk.
type factCache struct {
	mu    sync.Mutex // held while a fact is found, so that it is found once
	facts map[string]string
}

func (c *factCache) get(device Device, key string, find func() (string, error)) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if fact, known := c.facts[key]; known {
		return fact, nil
	}
	path := cachePath("facts", device, key)
	kept, known := readCache(path)
	if !known {
		fact, err := find()
		if err != nil {
			return "", err
		}
		kept = []byte(fact)
		writeCache(path, kept)
	}
	c.facts[key] = string(kept)
	return string(kept), nil
}

// seal puts a checksum before data that is trusted blindly, as drivers trust a binary.
func seal(data []byte) []byte {
	sum := sha256.Sum256(data)
	return append(sum[:], data...)
}

func readCache(path string) (data []byte, known bool) {
	sealed, err := os.ReadFile(path)
	if err != nil || len(sealed) < sha256.Size || !bytes.Equal(sealed, seal(sealed[sha256.Size:])) {
		return nil, false
	}
	return sealed[sha256.Size:], true
}

func writeCache(path string, data []byte) {
	if path != "" && files.Write(path, seal(data)) == nil {
		trimCache(filepath.Dir(path), maxCacheSize)
	}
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

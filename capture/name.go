package capture

// OpenCL knows a source only as text, so its name has to be found or made up.

import (
	"fmt"
	"hash/crc32"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxSearched bounds the folders that are read for a source's name.
const maxSearched = 500

// findSource returns the path of a .cl file with this text, or "". It searches the working
// directory, the folders of the command's words, and then what lies under them, nearest first.
func findSource(text, workingDir string, command []string) string {
	for path := range filesUnder(searchRoots(workingDir, command), maxSearched) {
		if filepath.Ext(path) == ".cl" && holds(path, text) {
			return path
		}
	}
	return ""
}

func searchRoots(workingDir string, command []string) []string {
	roots := []string{within(workingDir, ".")}
	for _, word := range command {
		roots = append(roots, within(workingDir, filepath.Dir(word)))
	}
	return roots
}

// filesUnder yields the files of some folders and then of those under them, up to a number of folders.
func filesUnder(roots []string, limit int) iter.Seq[string] {
	return func(yield func(string) bool) {
		var queue []string
		add := func(dir string) {
			if len(queue) < limit && !slices.Contains(queue, dir) {
				queue = append(queue, dir)
			}
		}
		for _, root := range roots {
			add(root)
		}
		for i := 0; i < len(queue); i++ {
			entries, _ := os.ReadDir(queue[i]) // most words are not paths
			for _, entry := range entries {
				switch path := filepath.Join(queue[i], entry.Name()); {
				case entry.IsDir() && !strings.HasPrefix(entry.Name(), "."):
					add(path)
				case !entry.IsDir() && !yield(path):
					return
				}
			}
		}
	}
}

// holds allows for a byte-order mark, and for a program that has turned the file's CRLF into LF.
func holds(path, text string) bool {
	least := int64(len(text))
	most := least + int64(len("\uFEFF")+strings.Count(text, "\n"))
	if info, err := os.Stat(path); err != nil || info.Size() < least || info.Size() > most {
		return false
	}
	data, err := readRegular(path)
	found := strings.TrimPrefix(string(data), "\uFEFF")
	return err == nil && (found == text || strings.ReplaceAll(found, "\r\n", "\n") == text)
}

// madeUpName is the same in every run.
func madeUpName(text string) string {
	return fmt.Sprintf("program-%08x.cl", crc32.ChecksumIEEE([]byte(text)))
}

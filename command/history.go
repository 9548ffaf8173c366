package command

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/internal/files"
)

// historyLimit is how many commands are remembered.
const historyLimit = 1000

// History is the list of commands that the user has typed, which the line
// prompt and the TUI share through a file. The zero value is kept in memory only.
type History struct {
	path  string
	lines []string
}

// HistoryFile returns where commands are remembered between runs: $CLDBG_HISTORY,
// else a file in the user's cache folder, else "".
func HistoryFile() string {
	if path, set := os.LookupEnv("CLDBG_HISTORY"); set {
		return path
	}
	return files.CachePath("history")
}

// LoadHistory reads the history kept at path, if there is any. The result is
// usable even with an error, and an empty path keeps it in memory only.
func LoadHistory(path string) (*History, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return &History{}, err
	}
	h := &History{path: path}
	for line := range strings.Lines(string(data)) {
		h.Add(line)
	}
	return h, nil
}

// Lines returns the commands, oldest first.
func (h *History) Lines() []string { return slices.Clone(h.lines) }

// Add remembers line, unless it is blank or repeats the one before.
func (h *History) Add(line string) {
	line = strings.TrimSpace(line)
	if line == "" || len(h.lines) > 0 && h.lines[len(h.lines)-1] == line {
		return
	}
	h.lines = append(h.lines[max(len(h.lines)+1-historyLimit, 0):], line)
}

// Save writes the history to the file that it was loaded from.
func (h *History) Save() error {
	if h.path == "" || len(h.lines) == 0 {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(h.path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(h.path, []byte(strings.Join(h.lines, "\n")+"\n"), 0o600)
}

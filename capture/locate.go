package capture

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/files"
)

// Sources finds files that can be opened for the sources of a program's launches.
type Sources struct {
	command    []string
	opened     map[*diag.File]*diag.File
	candidates map[string]lineIndex // of the files that a source may have been joined from, by the folders searched
	searched   map[*diag.File]*whereabouts
}

// A lineIndex has the places of each line's text, in order.
type lineIndex map[string][]diag.Pos

// whereabouts is where all of a source is on disk.
type whereabouts struct {
	itself string        // the path of a file with its text, or ""
	copy   func() string // the same in the cache folder
}

// NewSources returns those of the program with a command line.
func NewSources(command []string) *Sources {
	return &Sources{command: command, opened: map[*diag.File]*diag.File{}, candidates: map[string]lineIndex{}, searched: map[*diag.File]*whereabouts{}}
}

// Locate returns a position in a launch's sources as one in a file on disk: that source itself,
// a file that it was joined from, or else a copy in cldbg's cache folder.
func (s *Sources) Locate(e Entry, pos diag.Pos) diag.Pos {
	isSource := func(f *diag.File) bool { return pos.IsValid() && f.Name == pos.File.Name }
	if !slices.ContainsFunc(e.Recording.Files, isSource) {
		return pos
	}
	on := s.search(e, pos.File)
	if on.itself != "" {
		pos.File = s.renamed(pos.File, on.itself)
		return pos
	}
	if found, ok := origin(pos, s.candidatesOf(e)); ok {
		return found
	}
	if path := on.copy(); path != "" {
		pos.File = s.renamed(pos.File, path)
	}
	return pos
}

func (s *Sources) search(e Entry, file *diag.File) *whereabouts {
	if s.searched[file] == nil {
		s.searched[file] = &whereabouts{copy: sync.OnceValue(func() string { return writeCopy(file) })}
		paths := []string{file.Name, within(e.Folder, file.Name), e.SourcePath}
		if i := slices.IndexFunc(paths, func(path string) bool { return holds(path, file.Text) }); i >= 0 {
			s.searched[file].itself = paths[i]
		}
	}
	return s.searched[file]
}

// writeCopy returns the path of a file's text in the cache folder, or "".
func writeCopy(file *diag.File) string {
	path := files.CachePath("written", strings.TrimSuffix(madeUpName(file.Text), ".cl"), filepath.Base(file.Name))
	if file.Name == madeUpName(file.Text) {
		path = files.CachePath("written", file.Name)
	}
	if path != "" && (holds(path, file.Text) || files.Write(path, []byte(file.Text)) == nil) {
		return path
	}
	return ""
}

func (s *Sources) renamed(file *diag.File, path string) *diag.File {
	if s.opened[file] == nil {
		s.opened[file] = diag.TextFile(shortPath(path), file.Text)
	}
	return s.opened[file]
}

// shortPath makes a path relative if it lies under the working directory.
func shortPath(path string) string {
	here, _ := os.Getwd() // without it, Rel fails
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

func (s *Sources) candidatesOf(e Entry) lineIndex {
	const maxFolders, maxFiles = 4000, 2000
	roots := append(searchRoots(e.Folder, s.command), e.Packages...)
	key := strings.Join(roots, "\x00")
	if s.candidates[key] != nil {
		return s.candidates[key]
	}
	index, count := lineIndex{}, 0
	for path := range filesUnder(roots, maxFolders) {
		if !slices.Contains([]string{".cl", ".clh", ".ocl", ".opencl", ".h"}, filepath.Ext(path)) || count == maxFiles {
			continue
		}
		if data, err := readRegular(path); err == nil {
			file := diag.NewFile(shortPath(path), data)
			for i, line := range file.Lines() {
				index[line] = append(index[line], diag.Pos{File: file, Line: int32(i + 1)})
			}
			count++
		}
	}
	s.candidates[key] = index
	return index
}

// origin returns the place in one of some files whose lines agree with those around pos for longest. A program may
// drop or change a few lines as it joins files, so it is enough that a good many agree, and in no other place as many.
func origin(pos diag.Pos, candidates lineIndex) (best diag.Pos, found bool) {
	const enough = 8
	lines, at := pos.File.Lines(), int(pos.Line)-1
	if at < 0 || at >= len(lines) {
		return pos, false
	}
	most := 0
	for _, place := range candidates[lines[at]] {
		theirs := place.File.Lines()
		n := agreement(lines, at, theirs, int(place.Line)-1)
		if n > 0 && n >= most && (n >= enough || n == countText(theirs)) {
			isCopy := best.IsValid() && best.File != place.File && best.File.Text == place.File.Text
			if !isCopy {
				place.Col = pos.Col
				best, found, most = place, n > most, n
			}
		}
	}
	return best, found
}

// agreement counts the lines with text in the longest stretch around a[i] that equals the one around b[j], which is the same line.
func agreement(a []string, i int, b []string, j int) int {
	before, after := 0, 1
	for before < min(i, j) && a[i-before-1] == b[j-before-1] {
		before++
	}
	for i+after < len(a) && j+after < len(b) && a[i+after] == b[j+after] {
		after++
	}
	return countText(a[i-before : i+after])
}

func countText(lines []string) (n int) {
	for _, line := range lines {
		if strings.TrimSpace(line) != "" {
			n++
		}
	}
	return n
}

package capture

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/files"
)

// Sources finds files that can be opened for the sources of a program's launches.
type Sources struct {
	command    []string
	opened     map[*diag.File]*diag.File
	candidates map[string][]*diag.File // the files that a source may have been joined from, by the folders searched
}

// NewSources returns those of the program with a command line.
func NewSources(command []string) *Sources {
	return &Sources{command: command, opened: map[*diag.File]*diag.File{}, candidates: map[string][]*diag.File{}}
}

// Locate returns a position in a launch's sources as one in a file on disk: that source itself,
// a file that it was joined from, or else a copy in cldbg's cache folder.
func (s *Sources) Locate(e Entry, pos diag.Pos) diag.Pos {
	isSource := func(f *diag.File) bool { return pos.IsValid() && f.Name == pos.File.Name }
	if !slices.ContainsFunc(e.Recording.Files, isSource) {
		return pos
	}
	for _, path := range []string{pos.File.Name, within(e.Folder, pos.File.Name), e.SourcePath} {
		if holds(path, pos.File.Text) {
			pos.File = s.renamed(pos.File, path)
			return pos
		}
	}
	if found, ok := origin(pos, s.candidatesOf(e)); ok {
		return found
	}
	path := files.CachePath("written", strings.TrimSuffix(madeUpName(pos.File.Text), ".cl"), filepath.Base(pos.File.Name))
	if pos.File.Name == madeUpName(pos.File.Text) {
		path = files.CachePath("written", pos.File.Name)
	}
	if path != "" && (holds(path, pos.File.Text) || files.Write(path, []byte(pos.File.Text)) == nil) {
		pos.File = s.renamed(pos.File, path)
	}
	return pos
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

func (s *Sources) candidatesOf(e Entry) []*diag.File {
	const maxFolders, maxFiles = 4000, 2000
	roots := append(searchRoots(e.Folder, s.command), e.Packages...)
	key := strings.Join(roots, "\x00")
	found, known := s.candidates[key]
	if known {
		return found
	}
	for path := range filesUnder(roots, maxFolders) {
		if slices.Contains([]string{".cl", ".clh", ".ocl", ".opencl", ".h"}, filepath.Ext(path)) && len(found) < maxFiles {
			if data, err := readRegular(path); err == nil {
				found = append(found, diag.NewFile(shortPath(path), data))
			}
		}
	}
	s.candidates[key] = found
	return found
}

// origin returns the place in one of some files whose lines agree with those around pos for longest. A program may
// drop or change a few lines as it joins files, so it is enough that a good many agree, and in no other place as many.
func origin(pos diag.Pos, candidates []*diag.File) (best diag.Pos, found bool) {
	const enough = 8
	lines, at := pos.File.Lines(), int(pos.Line)-1
	if at < 0 || at >= len(lines) {
		return pos, false
	}
	most := 0
	for _, file := range candidates {
		if !strings.Contains(file.Text, lines[at]) {
			continue
		}
		theirs := file.Lines()
		for i := range theirs {
			n := agreement(lines, at, theirs, i)
			if n > 0 && (n >= enough || n == countText(theirs)) && n >= most {
				isCopy := best.IsValid() && best.File != file && best.File.Text == file.Text
				if !isCopy {
					best, found, most = diag.Pos{File: file, Line: int32(i + 1), Col: pos.Col}, n > most, n
				}
			}
		}
	}
	return best, found
}

// agreement counts the lines with text in the longest stretch around a[i] that equals the one around b[j].
func agreement(a []string, i int, b []string, j int) int {
	if a[i] != b[j] {
		return 0
	}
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

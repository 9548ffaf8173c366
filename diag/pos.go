// Package diag holds source positions, errors and findings, and prints them.
package diag

import (
	"fmt"
	"strings"
	"sync"
)

// File is one source file, as the user saved it apart from a byte-order mark.
type File struct {
	Name string
	Text string

	split sync.Once
	lines []string
}

// NewFile returns the file that holds data.
func NewFile(name string, data []byte) *File {
	return &File{Name: name, Text: strings.TrimPrefix(string(data), "\uFEFF")}
}

// Lines returns the file's lines without their endings.
func (f *File) Lines() []string {
	f.split.Do(func() {
		text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(f.Text)
		f.lines = strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	})
	return f.lines
}

// Line returns line n, counted from 1, or "" if there is none.
func (f *File) Line(n int) string {
	if lines := f.Lines(); n >= 1 && n <= len(lines) {
		return lines[n-1]
	}
	return ""
}

// Pos is a place in a file. Lines and columns count from 1, and a column is one
// character. Whatever a macro produces stands where the user's text names it.
type Pos struct {
	File      *File
	Line, Col int32
}

// IsValid reports whether p is in a file.
func (p Pos) IsValid() bool { return p.File != nil }

func (p Pos) String() string {
	switch {
	case p.File == nil:
		return "-"
	case p.Col == 0:
		return fmt.Sprintf("%s:%d", p.File.Name, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File.Name, p.Line, p.Col)
}

// Note is a second place that explains an error or a finding.
type Note struct {
	Pos     Pos
	Message string
}

// Error is a fault in the user's input.
type Error struct {
	Pos     Pos
	Message string
	Notes   []Note
	Hint    string // what to try
}

// Errorf returns an error at pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	if !e.Pos.IsValid() {
		return e.Message
	}
	return e.Pos.String() + ": " + e.Message
}

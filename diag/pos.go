// Package diag holds source positions, errors and findings, and prints them.
package diag

import "fmt"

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
	Limit   bool   // the input is past one of cldbg's stated limits
}

// Errorf returns an error at pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// PastLimit is Errorf for an input that is past one of cldbg's stated limits.
func PastLimit(pos Pos, format string, args ...any) *Error {
	err := Errorf(pos, format, args...)
	err.Limit = true
	return err
}

func (e *Error) Error() string {
	if !e.Pos.IsValid() {
		return e.Message
	}
	return e.Pos.String() + ": " + e.Message
}

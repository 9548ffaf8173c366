package dap

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"unicode/utf16"

	"github.com/google/go-dap"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// sourceMap names the program's files and places to the editor, and back.
type sourceMap struct {
	editor  *editor
	session *session.Session
	saved   bool // the files are those inside a .cldbg

	references handles[text] // the files that the editor cannot open itself
}

// text is a source file, which is the same in every launch that has it.
type text struct{ name, content string }

// codeUnits returns the length of text as the protocol measures it, in UTF-16.
func codeUnits(text string) int { return len(utf16.Encode([]rune(text))) }

// place is a line and column in a message where both are optional. go-dap would leave out a 0, which may be the first.
type place struct {
	Source *dap.Source `json:"source,omitempty"`
	Line   *int        `json:"line,omitempty"`
	Column *int        `json:"column,omitempty"`
}

func (s *sourceMap) place(pos diag.Pos) place {
	if !pos.IsValid() {
		return place{}
	}
	return place{s.source(pos.File), new(s.editor.line(pos)), new(s.editor.column(pos))}
}

// source names a file to the editor: by its path if it is on disk, and else by
// a number that the editor can ask for the text with.
func (s *sourceMap) source(file *diag.File) *dap.Source {
	if file == nil {
		return nil
	}
	source := &dap.Source{Name: filepath.Base(file.Name)}
	if path, err := filepath.Abs(file.Name); err == nil && s.isOnDisk(file) {
		source.Path = path
	} else {
		source.SourceReference = s.references.id(text{file.Name, file.Text})
	}
	return source
}

// isOnDisk reports whether the file of that name is the one that is debugged. A program's may have been edited since it ran.
func (s *sourceMap) isOnDisk(file *diag.File) bool {
	info, err := os.Stat(file.Name)
	if err != nil || s.saved || !info.Mode().IsRegular() {
		return false
	}
	if s.session.View().Program == nil {
		return true
	}
	data, err := os.ReadFile(file.Name)
	return err == nil && diag.NewFile(file.Name, data).Text == file.Text
}

// file returns the program's file that the editor means. Of one that only another launch may have, it knows just the name.
func (s *sourceMap) file(source dap.Source) (text, error) {
	if source.SourceReference != 0 {
		return s.references.get("source", source.SourceReference)
	}
	wanted, err := os.Stat(source.Path)
	if err != nil {
		return text{}, err
	}
	view := s.session.View()
	for _, file := range view.Files {
		if info, err := os.Stat(file.Name); err == nil && os.SameFile(info, wanted) {
			return text{file.Name, file.Text}, nil
		}
	}
	if view.Program != nil {
		return text{name: source.Path}, nil
	}
	return text{}, fmt.Errorf("%s is not part of the program", filepath.Base(source.Path))
}

func (s *sourceMap) sourceText(_ context.Context, args dap.SourceArguments) (any, error) {
	source := dap.Source{SourceReference: args.SourceReference}
	if args.Source != nil {
		source.Path = args.Source.Path
	}
	file, err := s.file(source)
	if err != nil {
		return nil, err
	}
	return dap.SourceResponseBody{Content: file.content, MimeType: "text/x-c"}, nil
}

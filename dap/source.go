package dap

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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
}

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
	path, err := filepath.Abs(file.Name)
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil || s.saved {
		source.SourceReference = 1 + slices.IndexFunc(s.session.View().Files, func(f *diag.File) bool { return f.Name == file.Name })
	} else {
		source.Path = path
	}
	return source
}

// file returns the program's file that the editor means.
func (s *sourceMap) file(source dap.Source) (*diag.File, error) {
	files := s.session.View().Files
	if n := source.SourceReference; n >= 1 && n <= len(files) {
		return files[n-1], nil
	}
	wanted, err := os.Stat(source.Path)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if info, err := os.Stat(file.Name); err == nil && os.SameFile(info, wanted) {
			return file, nil
		}
	}
	return nil, fmt.Errorf("%s is not part of the program", filepath.Base(source.Path))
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
	return dap.SourceResponseBody{Content: file.Text, MimeType: "text/x-c"}, nil
}

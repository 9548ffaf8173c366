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
)

func (s *server) line(pos diag.Pos) int { return max(int(pos.Line)-shift(s.editor.LinesStartAt1), 0) }

func (s *server) column(pos diag.Pos) int {
	if !pos.IsValid() {
		return 0
	}
	return s.columnAfter(pos.Before())
}

// columnAfter returns the editor's column for the character that follows text, the start of a line.
func (s *server) columnAfter(text string) int {
	return codeUnits(text) + 1 - shift(s.editor.ColumnsStartAt1)
}

// codeUnits returns the length of text as the protocol measures it, in UTF-16.
func codeUnits(text string) int { return len(utf16.Encode([]rune(text))) }

// place is a line and column in a message where both are optional. go-dap would leave out a 0, which may be the first.
type place struct {
	Source *dap.Source `json:"source,omitempty"`
	Line   *int        `json:"line,omitempty"`
	Column *int        `json:"column,omitempty"`
}

func (s *server) place(pos diag.Pos) place {
	if !pos.IsValid() {
		return place{}
	}
	return place{s.source(pos.File), new(s.line(pos)), new(s.column(pos))}
}

// source names a file to the editor: by its path if it is on disk, and else by
// a number that the editor can ask for the text with.
func (s *server) source(file *diag.File) *dap.Source {
	if file == nil {
		return nil
	}
	source := &dap.Source{Name: filepath.Base(file.Name)}
	path, err := filepath.Abs(file.Name)
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil || filepath.Ext(s.config.Program) == ".cldbg" {
		source.SourceReference = 1 + slices.IndexFunc(s.session.View().Files, func(f *diag.File) bool { return f.Name == file.Name })
	} else {
		source.Path = path
	}
	return source
}

// file returns the program's file that the editor means.
func (s *server) file(source dap.Source) (*diag.File, error) {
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

func (s *server) sourceText(_ context.Context, args dap.SourceArguments) (any, error) {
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

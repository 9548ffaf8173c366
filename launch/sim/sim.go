// Package sim reads Oclgrind's simulator files, and prints buffers as Oclgrind does.
//
// A file names a program and a kernel, gives three global and three local
// sizes, and then for each argument a header in angle brackets and its values.
package sim

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/cldbg/cldbg/clc/syntax"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// File is a parsed simulator file.
type File struct {
	Program, Kernel       string
	Global, Local         [3]uint64
	Args                  []Arg
	ProgramPos, KernelPos diag.Pos
	RangePos              diag.Pos
}

// Arg is an argument's header. Its values are read once its type is known.
type Arg struct {
	Pos  diag.Pos
	Size uint64
	Type types.Kind // Void if the parameter decides

	Null, NoInit, Dump, Hex, ReadOnly, WriteOnly bool

	sized        bool
	fill, series string
	values       scanner // just after the header
}

// scanner yields the words of a file, without comments. A header is one word.
type scanner struct {
	pos   diag.Pos
	rest  string // of the current line
	below string // the lines after it
}

// skip moves to the next word, and reports whether there is one.
func (s *scanner) skip() bool {
	for {
		s.rest = strings.TrimSpace(s.rest)
		if s.rest != "" || s.below == "" {
			return s.rest != ""
		}
		end := 0
		for end < len(s.below) && s.below[end] != '\n' && s.below[end] != '\r' {
			end++
		}
		s.rest, _, _ = strings.Cut(s.below[:end], "#")
		s.below = strings.TrimPrefix(strings.TrimPrefix(s.below[end:], "\r"), "\n")
		s.pos.Line++
	}
}

// next returns the next word, or "" at the end.
func (s *scanner) next() string {
	if !s.skip() {
		return ""
	}
	end := strings.IndexFunc(s.rest, func(r rune) bool { return unicode.IsSpace(r) || r == '<' })
	if end == 0 {
		end = strings.IndexByte(s.rest, '>') + 1
	}
	if end <= 0 {
		end = len(s.rest)
	}
	word := s.rest[:end]
	s.rest = s.rest[end:]
	return word
}

// atValue reports whether a word other than a header comes next.
func (s *scanner) atValue() bool { return s.skip() && s.rest[0] != '<' }

// Parse reads a simulator file. Its errors are *diag.Error.
func Parse(source *diag.File) (*File, error) {
	s := scanner{pos: diag.Pos{File: source}, below: source.Text}
	var f File
	if s.skip() && strings.HasSuffix(s.rest, ".cl") {
		f.Program, s.rest = s.rest, "" // the name may have spaces
	} else {
		f.Program = s.next()
	}
	f.ProgramPos = s.pos
	f.Kernel = s.next()
	if f.Kernel == "" {
		s.pos.Line = max(s.pos.Line, 1)
		return nil, diag.Errorf(s.pos, "expected the names of a source file and a kernel")
	}
	f.KernelPos = s.pos
	var err error
	if f.Global, err = s.sizes("global"); err != nil {
		return nil, err
	}
	f.RangePos = s.pos
	if f.Local, err = s.sizes("local"); err != nil {
		return nil, err
	}
	for s.skip() {
		if len(f.Args) == syntax.MaxParameters {
			return nil, diag.PastLimit(s.pos, "more than %d arguments, the limit", syntax.MaxParameters)
		}
		arg, err := s.header()
		if err != nil {
			return nil, err
		}
		f.Args = append(f.Args, arg)
		for s.atValue() {
			s.next()
		}
	}
	return &f, nil
}

func (s *scanner) sizes(what string) (sizes [3]uint64, err error) {
	for d := range sizes {
		word := s.next()
		if sizes[d], err = strconv.ParseUint(word, 10, 64); err != nil || sizes[d] == 0 {
			return sizes, diag.Errorf(s.pos, "expected three %s sizes of at least 1, found %.40q", what, word)
		}
	}
	return sizes, nil
}

func (s *scanner) header() (Arg, error) {
	word := s.next()
	a := Arg{Pos: s.pos, values: *s}
	if word[0] != '<' || !strings.HasSuffix(word, ">") {
		return a, diag.Errorf(a.Pos, "expected an argument's header, such as <size=16 fill=0>, found %.40q", word)
	}
	switches := map[string]*bool{
		"null": &a.Null, "noinit": &a.NoInit, "dump": &a.Dump, "hex": &a.Hex, "ro": &a.ReadOnly, "wo": &a.WriteOnly,
	}
	for attribute := range strings.FieldsSeq(word[1 : len(word)-1]) {
		key, value, _ := strings.Cut(attribute, "=")
		switch t := types.Lookup(attribute); {
		case switches[attribute] != nil:
			*switches[attribute] = true
		case t != nil && t.Kind >= types.Char && t.Kind <= types.Double:
			if a.Type != types.Void {
				return a, diag.Errorf(a.Pos, "the header gives two types")
			}
			a.Type = t.Kind
		case key == "size":
			var err error
			a.sized = true
			if a.Size, err = strconv.ParseUint(value, 10, 64); err != nil {
				return a, diag.Errorf(a.Pos, "%.40q is not a size in bytes", value)
			}
		case key == "fill" && value != "":
			a.fill = value
		case key == "range" && value != "":
			a.series = value
		default:
			return a, diag.Errorf(a.Pos, "unknown word %.40q in the header", attribute)
		}
	}
	return a, a.validate()
}

func (a Arg) validate() error {
	filled, counted := a.fill != "", a.series != ""
	switch {
	case a.Null && (a.sized || filled || counted || a.NoInit || a.Dump):
		return diag.Errorf(a.Pos, "null must stand alone in its header")
	case !a.Null && !a.sized:
		return diag.Errorf(a.Pos, "the header needs size=BYTES")
	case a.ReadOnly && a.WriteOnly:
		return diag.Errorf(a.Pos, "ro and wo exclude each other")
	case filled && counted, a.NoInit && (filled || counted):
		return diag.Errorf(a.Pos, "fill, range and noinit exclude each other")
	}
	return nil
}

package pp

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/diag"
)

// header is the operand of an #include.
type header struct {
	name   string
	pos    diag.Pos
	angled bool
	next   bool // look only beyond the current file
}

// fileSet reads each file once and remembers which need no second look.
type fileSet struct {
	read     func(path string) ([]byte, error)
	dirs     []string
	byPath   map[string]loaded
	order    []*diag.File
	once     map[*diag.File]bool
	guards   map[*diag.File]string
	searches int
	bytes    int
}

type loaded struct {
	file *diag.File
	err  error
}

func newFileSet(in Input, dirs []string) fileSet {
	return fileSet{
		read:   in.ReadFile,
		dirs:   dirs,
		byPath: map[string]loaded{filepath.Clean(in.Main.Name): {file: in.Main}},
		once:   map[*diag.File]bool{},
		guards: map[*diag.File]string{},
	}
}

func (s *fileSet) load(path string) loaded {
	result, known := s.byPath[path]
	if known {
		return result
	}
	result.err = fs.ErrNotExist
	if s.read != nil {
		var data []byte
		data, result.err = s.read(path)
		if result.err == nil {
			result.file = diag.NewFile(path, data)
		}
	}
	s.byPath[path] = result
	return result
}

// header reads a file's name from tokens, which may be macros that produce one.
func (x *expander) header(at diag.Pos, tokens []token.Token) header {
	if len(tokens) > 0 && tokens[0].Kind == token.Ident {
		tokens = x.expandAll(tokens, at)
		defer x.release(tokens)
	}
	if len(tokens) > 0 && tokens[0].Kind == token.String {
		return header{name: unquote(tokens[0]), pos: tokens[0].Pos, angled: tokens[0].Text[0] == '<'}
	}
	end := slices.IndexFunc(tokens, func(t token.Token) bool { return t.Is(">") })
	if end < 0 || !tokens[0].Is("<") {
		failf(at, `expected "FILE" or <FILE>`)
	}
	return header{name: token.Spell(tokens[1:end]), pos: tokens[0].Pos, angled: true}
}

// find looks beside the current file (unless h is angled), in the -I folders,
// beside the main file, and in the working directory, as drivers do.
func (r *reader) find(h header) (*diag.File, error) {
	r.files.searches++
	if r.files.searches > MaxIncludes {
		exceedf(h.pos, "more than %d includes, the limit", MaxIncludes)
	}
	current := r.top().file
	name := filepath.FromSlash(strings.ReplaceAll(h.name, `\`, "/"))
	dirs := slices.Concat(r.files.dirs, []string{filepath.Dir(r.sources[0].file.Name), ""})
	switch {
	case filepath.IsAbs(name):
		dirs = []string{""}
	case h.next:
		here := slices.IndexFunc(dirs, func(dir string) bool { return filepath.Join(dir, name) == current.Name })
		dirs = dirs[here+1:]
	case !h.angled:
		dirs = slices.Insert(dirs, 0, filepath.Dir(current.Name))
	}
	problem := fs.ErrNotExist
	for _, dir := range dirs {
		result := r.files.load(filepath.Join(dir, name))
		if result.err == nil {
			return result.file, nil
		}
		if errors.Is(problem, fs.ErrNotExist) {
			problem = result.err
		}
	}
	return nil, problem
}

// isProvided reports whether cldbg supplies what the header would, should it be missing.
func (h header) isProvided() bool { return h.name == "assert.h" }

func (r *reader) canInclude(h header) bool {
	_, err := r.find(h)
	return err == nil || h.isProvided()
}

func (r *reader) include(directive token.Token) {
	var operands []token.Token
	if name, found := r.top().lexer.HeaderName(); found {
		operands = append(operands, name)
	}
	h := r.operands.header(directive.Pos, append(operands, r.line()...))
	h.next = directive.Text == "include_next"
	file, err := r.find(h)
	switch {
	case err != nil && h.isProvided():
	case errors.Is(err, fs.ErrNotExist):
		missing := diag.Errorf(h.pos, "cannot find the included file %q", h.name)
		missing.Hint = "name its folder with -I DIR"
		diag.Fail(missing)
	case err != nil:
		failf(h.pos, "cannot include %q: %v", h.name, err)
	case !r.files.once[file] && r.lookup(r.files.guards[file]) == nil:
		r.open(file, h.pos)
	}
}

// open starts reading file, which was asked for at a place.
func (r *reader) open(file *diag.File, at diag.Pos) {
	r.files.bytes += len(file.Text)
	switch {
	case len(r.sources) == MaxIncludeDepth:
		exceedf(at, "includes nest more than %d deep, the limit; does a file include itself?", MaxIncludeDepth)
	case len(file.Text) > MaxFileBytes:
		exceedf(at, "%s is larger than %d MiB, the limit", file.Name, MaxFileBytes>>20)
	case r.files.bytes > MaxSourceBytes:
		exceedf(at, "the included files add up to more than %d MiB, the limit", MaxSourceBytes>>20)
	}
	if _, seen := r.macros.marks[file]; !seen {
		r.files.order = append(r.files.order, file)
	}
	r.macros.mark(diag.Pos{File: file})
	r.sources = append(r.sources, &source{file: file, lexer: token.NewLexer(file), includedAt: at, presumedName: file.Name})
}

// close ends the current file and reports whether another goes on.
func (r *reader) close() bool {
	s := r.top()
	if len(s.conditions) > 0 {
		opener := s.conditions[len(s.conditions)-1].opener
		failf(opener.Pos, "#%s without #endif", opener.Text)
	}
	if len(r.sources) == 1 {
		return false
	}
	if s.items == 1 {
		r.files.guards[s.file] = s.guard
	}
	r.sources = r.sources[:len(r.sources)-1]
	r.macros.mark(s.includedAt)
	return true
}

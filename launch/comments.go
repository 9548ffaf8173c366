package launch

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cldbg/cldbg/clc/ir"
	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/diag"
)

// Comments are read twice. Build flags are needed before compiling, so they come
// from the main file's raw tokens, and all apply: a file is built as a whole.
// The other flags come from the checked unit, which knows the comments that the
// preprocessor kept and the kernel that each stands above.

const maxComments = 4096

func tooManyComments(comments []ir.Comment) error {
	return diag.PastLimit(comments[maxComments].Pos, "more than %d cldbg: comments", maxComments)
}

// layer is one set of flags. Of several, the later wins.
type layer struct {
	Flags
	pos diag.Pos // of the comment; invalid for the user's own command line
}

func (r *flagReader) layer(c ir.Comment) (layer, error) {
	if fields := strings.Fields(c.Text); len(fields) > 0 && fields[0] == "allow" {
		return layer{pos: c.Pos}, nil
	}
	flags, err := r.read(c.Text)
	if err != nil {
		return layer{}, &diag.Error{
			Pos: c.Pos, Message: "in a cldbg: comment: " + err.Error(),
			Hint: "a comment takes --kernel, --global, --local, --offset, --arg, --expect, --rtol, --atol, --ulps, -D, -I, --options and --timeout",
		}
	}
	return layer{flags, c.Pos}, nil
}

// applyComments sets r's build options and timeout from the comments of its main file.
func (r *Request) applyComments() error {
	comments := scanComments(r.Main, r.kernelName())
	if len(comments) > maxComments {
		return tooManyComments(comments)
	}
	var reader flagReader
	for _, c := range comments {
		l, err := reader.layer(c)
		if err != nil {
			return err
		}
		options, err := l.buildOptions(filepath.Dir(r.Main.Name))
		if err == nil {
			err = checkPortable(options)
		}
		if err != nil {
			return diag.Errorf(c.Pos, "%v", err)
		}
		if len(options) > 0 {
			r.Options = override(r.Options, options)
		}
		if l.Timeout > 0 {
			r.Timeout = l.Timeout
		}
	}
	return nil
}

// scanComments returns the cldbg: comments outside "#if 0". Those nearest above the kernel come last, so that they win.
func scanComments(file *diag.File, kernel string) []ir.Comment {
	if !strings.Contains(file.Text, "cldbg:") {
		return nil
	}
	var comments []ir.Comment
	var line []string // the first tokens of the current line
	above, dead, braces := 0, 0, 0
	for lexer := token.NewLexer(file); ; {
		if len(comments) > maxComments {
			return comments
		}
		switch t := lexer.Next(); t.Kind {
		case token.EOF:
			return slices.Concat(comments[above:], comments[:above])
		case token.Newline:
			dead, line = deadDepth(dead, line), line[:0]
		case token.Comment:
			if text, ok := flagsText(t.Text); ok && dead == 0 {
				comments = append(comments, ir.Comment{Pos: t.Pos, Text: text})
			}
		default:
			if len(line) < 4 {
				line = append(line, t.Text)
			}
			switch {
			case t.Is("{"):
				braces++
			case t.Is("}"):
				braces = max(braces-1, 0)
			case t.Is(kernel) && braces == 0:
				above = len(comments)
			}
		}
	}
}

// deadDepth returns how many conditionals are open, counting from an "#if 0", after a line.
func deadDepth(depth int, line []string) int {
	switch {
	case len(line) < 2 || line[0] != "#":
	case depth > 0 && strings.HasPrefix(line[1], "if"), slices.Equal(line[1:], []string{"if", "0"}):
		return depth + 1
	case depth > 0 && line[1] == "endif", depth == 1 && strings.HasPrefix(line[1], "el"):
		return depth - 1
	}
	return depth
}

func flagsText(comment string) (string, bool) {
	if strings.HasPrefix(comment, "/*") {
		comment = strings.TrimSuffix(comment, "*/")
	}
	text, ok := strings.CutPrefix(strings.TrimLeft(comment, "/* \t\r\n"), "cldbg:")
	return strings.TrimSpace(text), ok
}

// commentLayers returns the flags of a unit's comments, by the name of the kernel that each is for.
func commentLayers(unit *ir.Unit) (map[string][]layer, error) {
	layers := map[string][]layer{}
	kernels := unit.Kernels()
	if len(unit.Comments) > maxComments {
		return nil, tooManyComments(unit.Comments)
	}
	var reader flagReader
	for _, c := range unit.Comments {
		l, err := reader.layer(c)
		if err != nil {
			return nil, err
		}
		name := l.Kernel
		if name == "" {
			name = kernelBelow(kernels, c.Pos)
		}
		layers[name] = append(layers[name], l)
	}
	return layers, nil
}

// kernelBelow names the first kernel that ends after pos, or failing that the file's last, or the unit's first.
func kernelBelow(kernels []*ir.Func, pos diag.Pos) string {
	name := kernels[0].Name
	for _, k := range kernels {
		if k.Pos.File != pos.File {
			continue
		}
		name = k.Name
		if k.Pos.Line >= pos.Line || k.Body != nil && k.Body.End.Pos.Line >= pos.Line {
			break
		}
	}
	return name
}

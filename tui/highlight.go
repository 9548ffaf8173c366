package tui

import (
	"sort"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
)

// tabWidth is narrower than a terminal's, since the source has only part of the screen.
const tabWidth = 4

// A class is how a token is coloured.
type class uint8

const (
	plainClass class = iota
	keywordClass
	typeClass
	numberClass
	quoteClass
	functionClass
	directiveClass
	commentClass
)

func (t *theme) styleOf(c class) uv.Style {
	return [...]uv.Style{t.plain, t.keyword, t.typeName, t.number, t.quote, t.function, t.directive, t.comment}[c]
}

// A mark starts a class, which lasts until the next mark, on whatever line that is.
type mark struct {
	line, col int32
	class     class
}

// colouring holds the marks of one file, as far as it has been read.
type colouring struct {
	lexer    *token.Lexer
	marks    []mark
	previous token.Token
}

// A highlighter colours source lines. It reads each file only as far as has been shown.
type highlighter map[*diag.File]*colouring

// line returns line n of file in colours, with tabs expanded.
func (h highlighter) line(t *theme, file *diag.File, n int) (row line) {
	if h[file] == nil {
		h[file] = &colouring{lexer: token.NewLexer(file), marks: []mark{{}}, previous: token.Token{Kind: token.Newline}}
	}
	marks := h[file].readPast(int32(n))
	at := sort.Search(len(marks), func(i int) bool { return int(marks[i].line) >= n }) - 1

	text := file.Line(n)
	start, col, cells := 0, int32(1), 0
	flush := func(end int) {
		for i, part := range strings.Split(text[start:end], "\t") {
			if i > 0 {
				part = strings.Repeat(" ", tabWidth-cells%tabWidth) + part
			}
			if part != "" {
				row, cells = append(row, span{part, t.styleOf(marks[at].class)}), cells+textWidth(part)
			}
		}
		start = end
	}
	for offset := range text {
		for ; at+1 < len(marks) && int(marks[at+1].line) == n && marks[at+1].col <= col; at++ {
			flush(offset)
		}
		col++
	}
	flush(len(text))
	return row
}

// statement returns the line at pos without its indentation.
func (h highlighter) statement(t *theme, pos diag.Pos) line {
	row := h.line(t, pos.File, int(pos.Line))
	for len(row) > 0 {
		row[0].text = strings.TrimLeft(row[0].text, " ")
		if row[0].text != "" {
			break
		}
		row = row[1:]
	}
	return row
}

func (c *colouring) readPast(line int32) []mark {
	for c.previous.Kind != token.EOF && c.previous.Pos.Line <= line {
		tok, last := c.lexer.Next(), &c.marks[len(c.marks)-1]
		class := classify(tok)
		switch {
		case tok.Is("#") && c.previous.Kind == token.Newline, c.previous.Is("#") && last.class == directiveClass:
			class = directiveClass
		case tok.Is("(") && c.previous.Kind == token.Ident && last.class == plainClass:
			last.class = functionClass
		}
		c.marks, c.previous = append(c.marks, mark{tok.Pos.Line, tok.Pos.Col, class}), tok
	}
	return c.marks
}

func classify(tok token.Token) class {
	switch tok.Kind {
	case token.Number:
		return numberClass
	case token.Char, token.String:
		return quoteClass
	case token.Comment:
		return commentClass
	case token.Ident:
		return classifyName(tok.Text)
	}
	return plainClass
}

func classifyName(name string) class {
	switch strings.TrimPrefix(name, "__") {
	case "if", "else", "for", "while", "do", "switch", "case", "default", "break", "continue", "return", "goto",
		"sizeof", "typedef", "struct", "union", "enum", "const", "volatile", "restrict", "static", "extern", "inline",
		"kernel", "global", "local", "constant", "private", "generic", "read_only", "write_only", "read_write", "attribute__":
		return keywordClass
	case "signed", "unsigned":
		return typeClass
	case "true", "false":
		return numberClass
	}
	if types.Lookup(name) != nil {
		return typeClass
	}
	return plainClass
}

// firstKernelLine returns the line where the first kernel of a file seems to begin, before it has been compiled.
func firstKernelLine(file *diag.File) int {
	lexer := token.NewLexer(file)
	for tok := lexer.Next(); tok.Kind != token.EOF; tok = lexer.Next() {
		if tok.Kind == token.Ident && strings.TrimPrefix(tok.Text, "__") == "kernel" {
			return int(tok.Pos.Line)
		}
	}
	return 1
}

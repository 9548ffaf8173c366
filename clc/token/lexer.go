package token

import (
	"strings"
	"unicode/utf8"

	"github.com/cldbg/cldbg/diag"
)

// Lexer reads one file's tokens, comments and line ends included.
//
// It works on a copy of the text with uniform line ends and without splices or
// trigraphs, and follows along in the uncut text to keep positions true to the file.
type Lexer struct {
	text   string
	offset int
	spaced bool

	counted int      // how much of text pos accounts for
	uncut   string   // what text[counted:] was made from
	pos     diag.Pos // of text[counted]
}

// NewLexer returns a lexer at the start of file.
func NewLexer(file *diag.File) *Lexer {
	uncut := file.Text
	if strings.Contains(uncut, "\r") {
		uncut = strings.ReplaceAll(strings.ReplaceAll(uncut, "\r\n", "\n"), "\r", "\n")
	}
	return &Lexer{text: clean(uncut), uncut: uncut, pos: diag.Pos{File: file, Line: 1, Col: 1}}
}

// Next returns the next token, and EOF for ever after the last.
func (l *Lexer) Next() Token {
	l.skipBlanks()
	kind, size := Scan(l.text[l.offset:])
	return l.take(kind, size)
}

// HeaderName reads a <name> or "name" if one comes next. It has no escapes or comments inside.
func (l *Lexer) HeaderName() (Token, bool) {
	l.skipBlanks()
	rest := l.text[l.offset:]
	closer := byte('"')
	if strings.HasPrefix(rest, "<") {
		closer = '>'
	} else if !strings.HasPrefix(rest, `"`) {
		return Token{}, false
	}
	end := strings.IndexByte(rest[1:lineLength(rest)], closer)
	if end < 0 {
		return Token{}, false
	}
	return l.take(String, end+2), true
}

func (l *Lexer) take(kind Kind, size int) Token {
	t := Token{Kind: kind, Text: l.text[l.offset : l.offset+size], Pos: l.position()}
	if kind == Punct && size > 1 {
		t.Text = Respell(t.Text)
	}
	if l.spaced {
		t.Flags = Spaced
	}
	l.spaced = kind == Comment || kind == Newline
	l.offset += size
	return t
}

func (l *Lexer) skipBlanks() {
	for l.offset < len(l.text) {
		size := 1
		switch c := l.text[l.offset]; c {
		case ' ', '\t', '\v', '\f', 0, 0x1a: // the last two end strings and DOS files
		default:
			if c < utf8.RuneSelf {
				return
			}
			var r rune
			r, size = utf8.DecodeRuneInString(l.text[l.offset:])
			if !isWideBlank(r) {
				return
			}
		}
		l.offset += size
		l.spaced = true
	}
}

// isWideBlank reports whether r is a space of the kinds that come with code pasted from a web page.
func isWideBlank(r rune) bool {
	return r == '\u00a0' || '\u2000' <= r && r <= '\u200a' || r == '\u202f' || r == '\u3000' || r == '\ufeff'
}

// position returns where the text at the current offset stands in the file.
func (l *Lexer) position() diag.Pos {
	for l.uncut != "" {
		c, size, columns, meant := l.uncut[0], 1, 1, 1
		switch {
		case c == '\\' || c == '?':
			c, size = translate(l.uncut)
			if c == splice {
				c, meant = '\n', 0
			}
			columns = size
		case c >= utf8.RuneSelf:
			_, size = utf8.DecodeRuneInString(l.uncut)
			meant = size
		}
		if l.counted+meant > l.offset {
			break
		}
		l.counted, l.uncut, l.pos.Col = l.counted+meant, l.uncut[size:], l.pos.Col+int32(columns)
		if c == '\n' {
			l.pos.Line, l.pos.Col = l.pos.Line+1, 1
		}
	}
	return l.pos
}

// splice is what translate gives for a backslash and a line end, which stand for nothing.
const splice = 0

// translate reads the backslash or question mark that starts text: what it means, and how much text it takes.
func translate(text string) (c byte, size int) {
	const trigraphs, meanings = `=/'()!<>-`, `#\^[]|{}~`
	c, size = text[0], 1
	if strings.HasPrefix(text, "??") && len(text) > 2 {
		if which := strings.IndexByte(trigraphs, text[2]); which >= 0 {
			c, size = meanings[which], 3
		}
	}
	end := size
	for c == '\\' && end < len(text) && (text[end] == ' ' || text[end] == '\t') {
		end++
	}
	if c == '\\' && end < len(text) && text[end] == '\n' {
		return splice, end + 1
	}
	return c, size
}

// clean carries out C's first two phases of translation.
func clean(text string) string {
	if !strings.Contains(text, `\`) && !strings.Contains(text, "??") {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	start := 0
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' && text[i] != '?' {
			continue
		}
		c, size := translate(text[i:])
		out.WriteString(text[start:i])
		if c != splice {
			out.WriteByte(c)
		}
		start, i = i+size, i+size-1
	}
	out.WriteString(text[start:])
	return out.String()
}

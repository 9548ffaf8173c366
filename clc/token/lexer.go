package token

import (
	"strings"
	"unicode/utf8"

	"github.com/cldbg/cldbg/diag"
)

// Lexer reads one file's tokens, comments and line ends included.
//
// It works on a copy of the text with uniform line ends and without splices or
// trigraphs. Notes of what was cut out keep positions true to the file.
type Lexer struct {
	text   string
	offset int
	spaced bool

	cuts    []cut    // those not yet passed
	counted int      // how much of text pos accounts for
	pos     diag.Pos // of text[counted]
}

// cut is source text that was removed just before an offset.
type cut struct {
	offset int
	splice bool // a backslash and a line end; otherwise two thirds of a trigraph
}

// NewLexer returns a lexer at the start of file.
func NewLexer(file *diag.File) *Lexer {
	text, cuts := clean(file.Text)
	return &Lexer{text: text, cuts: cuts, pos: diag.Pos{File: file, Line: 1, Col: 1}}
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
			if r, size = utf8.DecodeRuneInString(l.text[l.offset:]); !isWideBlank(r) {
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
	for len(l.cuts) > 0 && l.cuts[0].offset <= l.offset {
		l.countTo(l.cuts[0].offset)
		if l.cuts[0].splice {
			l.pos.Line, l.pos.Col = l.pos.Line+1, 1
		} else {
			l.pos.Col += 2
		}
		l.cuts = l.cuts[1:]
	}
	l.countTo(l.offset)
	return l.pos
}

func (l *Lexer) countTo(offset int) {
	for _, r := range l.text[l.counted:offset] {
		if r == '\n' {
			l.pos.Line, l.pos.Col = l.pos.Line+1, 0
		}
		l.pos.Col++
	}
	l.counted = offset
}

// clean carries out C's first two phases of translation.
func clean(text string) (string, []cut) {
	const trigraphs, meanings = `=/'()!<>-`, `#\^[]|{}~`
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	if !strings.Contains(text, `\`) && !strings.Contains(text, "??") {
		return text, nil
	}
	var out strings.Builder
	var cuts []cut
	out.Grow(len(text))
	for {
		i := strings.IndexAny(text, `\?`)
		if i < 0 {
			out.WriteString(text)
			return out.String(), cuts
		}
		out.WriteString(text[:i])
		c, size := text[i], 1
		if strings.HasPrefix(text[i:], "??") && i+2 < len(text) {
			if which := strings.IndexByte(trigraphs, text[i+2]); which >= 0 {
				c, size = meanings[which], 3
			}
		}
		text = text[i+size:]
		if rest, ends := strings.CutPrefix(strings.TrimLeft(text, " \t"), "\n"); ends && c == '\\' {
			text = rest
			cuts = append(cuts, cut{offset: out.Len(), splice: true})
			continue
		}
		out.WriteByte(c)
		if size == 3 {
			cuts = append(cuts, cut{offset: out.Len()})
		}
	}
}

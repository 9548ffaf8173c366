package token

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Scan returns the kind and the length in bytes of the token that starts text,
// which has no line splices and does not start with a blank.
func Scan(text string) (Kind, int) {
	if text == "" {
		return EOF, 0
	}
	switch c := text[0]; {
	case c == '\n':
		return Newline, 1
	case isDigit(c), c == '.' && len(text) > 1 && isDigit(text[1]):
		return Number, scanNumber(text)
	case c == '"', c == '\'':
		return scanQuoted(text, 0)
	case c == 'L' && len(text) > 1 && (text[1] == '"' || text[1] == '\''):
		return scanQuoted(text, 1)
	case strings.HasPrefix(text, "//"):
		return Comment, lineLength(text)
	case strings.HasPrefix(text, "/*"):
		if end := strings.Index(text[2:], "*/"); end >= 0 {
			return Comment, end + 4
		}
		return Invalid, len(text)
	}
	if size := scanWord(text); size > 0 {
		return Ident, size
	}
	if size := scanPunct(text); size > 0 {
		return Punct, size
	}
	_, size := utf8.DecodeRuneInString(text)
	return Invalid, size
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func lineLength(text string) int {
	if end := strings.IndexByte(text, '\n'); end >= 0 {
		return end
	}
	return len(text)
}

// scanWord measures the letters, digits, underscores and dollars that start text.
func scanWord(text string) int {
	i := 0
	for i < len(text) {
		c := text[i]
		if 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || isDigit(c) || c == '$' {
			i++
			continue
		}
		if c < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if !unicode.IsLetter(r) && (i == 0 || !unicode.In(r, unicode.Mark, unicode.Digit)) {
			break
		}
		i += size
	}
	return i
}

func scanNumber(text string) int {
	i := 1
	for {
		i += scanWord(text[i:])
		if i == len(text) {
			return i
		}
		c, previous := text[i], text[i-1]|0x20
		exponentSign := (c == '+' || c == '-') && (previous == 'e' || previous == 'p')
		if c != '.' && !exponentSign {
			return i
		}
		i++
	}
}

// scanQuoted measures the literal whose opening quote is text[start].
func scanQuoted(text string, start int) (Kind, int) {
	quote, kind := text[start], String
	if quote == '\'' {
		kind = Char
	}
	for i := start + 1; i < len(text) && text[i] != '\n'; i++ {
		switch {
		case text[i] == quote:
			return kind, i + 1
		case text[i] == '\\' && i+1 < len(text) && text[i+1] != '\n':
			i++
		}
	}
	return Invalid, lineLength(text)
}

func scanPunct(text string) int {
	switch text[0] {
	case '(', ')', '[', ']', '{', '}', ',', ';', '?', '~', '@':
		return 1
	}
	for size := min(4, len(text)); size > 0; size-- {
		switch text[:size] {
		case "%:%:", "...", "<<=", ">>=",
			"->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
			"*=", "/=", "%=", "+=", "-=", "&=", "^=", "|=", "##", "<:", ":>", "<%", "%>", "%:",
			".", "&", "*", "+", "-", "!", "/", "%", "<", ">", "^", "|", ":", "=", "#":
			return size
		}
	}
	return 0
}

// Respell returns the punctuator that a digraph stands for, and other text as it is.
func Respell(text string) string {
	switch text {
	case "<:":
		return "["
	case ":>":
		return "]"
	case "<%":
		return "{"
	case "%>":
		return "}"
	case "%:":
		return "#"
	case "%:%:":
		return "##"
	}
	return text
}

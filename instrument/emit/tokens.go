package emit

import (
	"cmp"
	"iter"
	"strings"
)

// tokens yields where each name, number and string of generated code begins, and its text.
// A member's name comes with its dot or arrow, so that it is never taken for a variable's.
func tokens(code string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at := 0; at < len(code); {
			length := tokenLength(code[at:])
			if length > 0 && !yield(at, code[at:at+length]) {
				return
			}
			at += max(length, 1)
		}
	}
}

func tokenLength(code string) (n int) {
	switch {
	case code[0] == '"':
		return strings.IndexByte(code[1:], '"') + 2 // Quote leaves none inside
	case strings.HasPrefix(code, "->"):
		n = 2
	case code[0] == '.':
		n = 1
	}
	isNumber := n < len(code) && isDigit(code[n])
	for ; n < len(code); n++ {
		c := code[n]
		inNumber := isNumber && (c == '.' || (c == '-' || c == '+') && strings.IndexByte("eEpP", code[n-1]) >= 0)
		if !inNumber && !isDigit(c) && c != '_' && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') {
			break
		}
	}
	return n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// rewrite replaces each token by what with returns for it and its position.
func rewrite(code string, with func(at int, token string) string) string {
	var b strings.Builder
	next := 0
	for at, token := range tokens(code) {
		b.WriteString(code[next:at])
		b.WriteString(with(at, token))
		next = at + len(token)
	}
	return b.String() + code[next:]
}

func rename(code string, names map[string]string) string {
	if len(names) == 0 {
		return code
	}
	return rewrite(code, func(_ int, token string) string { return cmp.Or(names[token], token) })
}

func mentions(code, name string) bool {
	for _, token := range tokens(code) {
		if token == name {
			return true
		}
	}
	return false
}

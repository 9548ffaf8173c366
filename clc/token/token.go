// Package token splits OpenCL C source into preprocessing tokens.
package token

import (
	"strings"

	"github.com/cldbg/cldbg/diag"
)

// Kind is a token's class. Keywords are Idents.
type Kind uint8

// The kinds. Those after Punct never leave the preprocessor.
const (
	EOF    Kind = iota
	Ident       // may hold "$", for the debugger's $1
	Number      // a preprocessing number: 1, 0x1p-3f, but also 1abc
	Char        // with its quotes and any prefix
	String      // with its quotes and any prefix; neighbours are not joined
	Punct       // digraphs are respelled; includes the debugger's "@"

	Invalid // a stray character, or a literal or comment that is never closed
	Comment // with its delimiters
	Newline
	Pragma // Text is what follows "#pragma"
)

// Flags describe a token's surroundings.
type Flags uint8

// The flags.
const (
	Spaced   Flags = 1 << iota // white space or a comment comes before it
	Expanded                   // it comes from a macro's body, and Pos is the macro's use
	Final                      // the preprocessor will not expand it again
)

// Token is one preprocessing token.
type Token struct {
	Text  string
	Pos   diag.Pos
	Kind  Kind
	Flags Flags
	Note  int32 // the preprocessor's handle on an assert's text, or 0
}

// Is reports whether t is the punctuator, keyword or identifier text.
func (t Token) Is(text string) bool { return t.Text == text && t.Kind <= Punct }

// Spell returns the tokens as they were written, with each run of white space
// as one space. Tokens that would otherwise run together are kept apart.
func Spell(tokens []Token) string {
	var text strings.Builder
	for i, t := range tokens {
		if i > 0 && t.Kind != EOF && (t.Flags&Spaced != 0 || merges(tokens[i-1], t)) {
			text.WriteByte(' ')
		}
		text.WriteString(t.Text)
	}
	return text.String()
}

// merges reports whether a would be read differently with b right after it.
func merges(a, b Token) bool {
	if a.Text == "" || b.Text == "" {
		return false
	}
	_, size := Scan(a.Text + b.Text)
	return size != len(a.Text) || a.Text == "." && b.Text == "."
}

// MacroHint returns advice about an unknown name that looks like a macro, and otherwise "".
func MacroHint(name string) string {
	if name != strings.ToUpper(name) {
		return ""
	}
	return "if the host program defines it, give it with -D " + name + "=VALUE"
}

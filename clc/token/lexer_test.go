package token

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/cldbg/cldbg/diag"
)

func lex(text string) []Token {
	var tokens []Token
	lexer := NewLexer(diag.NewFile("a.cl", []byte(text)))
	for t := lexer.Next(); t.Kind != EOF; t = lexer.Next() {
		if t.Kind != Newline && t.Kind != Comment {
			tokens = append(tokens, t)
		}
	}
	return tokens
}

var lexerCases = map[string]string{
	"a+++b":                     "a@1:1 ++@1:2 +@1:4 b@1:5",
	"1e+5f-0x1p-3 .5 v.s0":      "1e+5f@1:1 -@1:6 0x1p-3@1:7 .5@1:14 v@1:17 .@1:18 s0@1:19",
	"\ufeffa\r\n\tb\rc":         "a@1:1 b@2:2 c@3:1",
	"/* 漢字 \xe9 */ é":           "é@1:12",
	"fl\\\noat\\ \r\n x":        "float@1:1 x@3:2",
	"// a \\\n b\nc":            "c@3:1",
	"<: :> <% %> %: %:%:":       "[@1:1 ]@1:4 {@1:7 }@1:10 #@1:13 ##@1:16",
	"a??(1??) ?? b":             "a@1:1 [@1:2 1@1:5 ]@1:6 ?@1:10 ?@1:11 b@1:13",
	`"a\"//" '\'' L'x' $1@$$`:   `"a\"//"@1:1 '\''@1:9 L'x'@1:14 $1@1:19 @@1:21 $$@1:22`,
	"a\u00a0>>=...":             "a@1:1 >>=@1:3 ...@1:6",
	"don't /* stop\nhere \\ ok": "don@1:1 't /* stop@1:4 here@2:1 \\@2:6 ok@2:8",
}

func TestTokensAndPositions(t *testing.T) {
	for source, want := range lexerCases {
		var got []string
		for _, tok := range lex(source) {
			got = append(got, fmt.Sprintf("%s@%d:%d", tok.Text, tok.Pos.Line, tok.Pos.Col))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %s, want %s", source, got, want)
		}
	}
}

func TestSpellKeepsTokensApart(t *testing.T) {
	tokens := lex("a b - - 1 . / * ( x )")
	for i := range tokens {
		tokens[i].Flags = 0
	}
	if got, want := Spell(tokens), "a b- -1 ./ *(x)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzLexer checks that a token's position leads to its first character.
func FuzzLexer(f *testing.F) {
	for source := range lexerCases {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, tok := range lex(source) {
			line := []rune(tok.Pos.File.Line(int(tok.Pos.Line)))
			if int(tok.Pos.Col) > len(line) {
				t.Fatalf("%q stands beyond its line, at %v", tok.Text, tok.Pos)
			}
			want, _ := utf8.DecodeRuneInString(tok.Text)
			got := line[tok.Pos.Col-1]
			if got != want && got != utf8.RuneError && !strings.ContainsRune("?<%:", got) {
				t.Fatalf("%q stands at %v, where the file has %q", tok.Text, tok.Pos, got)
			}
		}
	})
}

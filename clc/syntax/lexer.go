package syntax

import (
	"errors"
	"io"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/cldbg/cldbg/clc/token"
)

// The classes of token that the grammar tells apart.
const (
	classOther    lexer.TokenType = iota // punctuators, numbers and characters
	classIdent                           // an identifier, which may name a type
	classModifier                        // a storage class, qualifier or function specifier
	classBasic                           // a word of a basic type, such as "unsigned"
	classKeyword                         // any other reserved word
	classString
)

// definition tells participle the classes. Tokens come from the preprocessor, never from text.
type definition struct{}

func (definition) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Other": classOther, "Ident": classIdent, "Modifier": classModifier,
		"Basic": classBasic, "Keyword": classKeyword, "String": classString,
	}
}

func (definition) Lex(string, io.Reader) (lexer.Lexer, error) {
	return nil, errors.New("syntax: source text must go through the preprocessor")
}

// blanks is a lexer that yields a number of empty tokens.
type blanks int

func (n *blanks) Next() (lexer.Token, error) {
	*n--
	if *n < 0 {
		return lexer.EOFToken(lexer.Position{}), nil
	}
	return lexer.Token{}, nil
}

// classify returns the class of token i and its text, in which a keyword has its plainest spelling.
func (s *Source) classify(i int) (lexer.TokenType, string) {
	t := s.token(i)
	switch t.Kind {
	case token.Ident:
	case token.String:
		return classString, t.Text
	default:
		return classOther, t.Text
	}
	// Strict OpenCL C leaves these words to the user, and some drivers do not.
	switch next := s.token(i + 1); t.Text {
	case "generic", "pipe":
		if s.Version < 200 {
			return classIdent, t.Text
		}
	case "asm", "typeof":
		if class, _ := reserved(next.Text); !next.Is("(") && class != classModifier {
			return classIdent, t.Text
		}
	}
	return reserved(t.Text)
}

func reserved(word string) (lexer.TokenType, string) {
	switch word {
	case "typedef", "extern", "static", "auto", "register", "inline", "const", "volatile", "restrict",
		"kernel", "global", "local", "constant", "private", "generic", "pipe",
		"read_only", "write_only", "read_write", "_Noreturn", "__extension__",
		"_Nonnull", "_Nullable":
		return classModifier, word
	case "__kernel", "__global", "__local", "__constant", "__private", "__generic",
		"__read_only", "__write_only", "__read_write", "__inline", "__const", "__volatile", "__restrict":
		return classModifier, word[2:]
	case "__inline__", "__const__", "__volatile__", "__restrict__":
		return classModifier, word[2 : len(word)-2]
	case "void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "__auto_type",
		"__int128", "_Complex":
		return classBasic, word
	case "_Bool":
		return classBasic, "bool"
	case "_Float16", "__fp16":
		return classBasic, "half"
	case "__signed", "__signed__":
		return classBasic, "signed"
	case "struct", "union", "enum", "if", "else", "for", "while", "do", "switch", "case", "default",
		"break", "continue", "goto", "return", "sizeof", "vec_step", "asm", "typeof",
		"_Alignof", "_Alignas", "_Atomic", "_Generic", "_Static_assert", "__attribute__":
		return classKeyword, word
	case "__attribute":
		return classKeyword, "__attribute__"
	case "__asm", "__asm__":
		return classKeyword, "asm"
	case "__typeof", "__typeof__":
		return classKeyword, "typeof"
	case "__alignof", "__alignof__":
		return classKeyword, "_Alignof"
	}
	return classIdent, word
}

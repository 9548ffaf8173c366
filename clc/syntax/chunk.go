package syntax

import "github.com/cldbg/cldbg/clc/token"

// chunks returns the indexes at which file-scope declarations surely end. participle copies all
// the tokens that it is given, so it gets them a chunk at a time. Whatever the brackets alone
// show to be too long or too deep is refused here, before any time goes into parsing.
func (s *Source) chunks() (ends []int) {
	for start := 0; start < len(s.Tokens)-1; {
		end := s.chunkEnd(start)
		if end-start > MaxTokens {
			s.exceedf(start, "this declaration has more than %d tokens, the limit", MaxTokens)
		}
		ends, start = append(ends, end), end
	}
	return ends
}

func (s *Source) chunkEnd(start int) int {
	tokens, depth, function, oldStyle := s.Tokens, 0, true, false
	for i := start; i < len(tokens)-1; i++ {
		switch tokens[i].Text {
		case "(", "[", "{":
			depth++
			s.checkDepth(depth, i)
		case ")", "]":
			depth--
			oldStyle = oldStyle || depth == 0 && i >= 2 && endsNames(tokens[i-2:])
		case "}":
			depth--
			if depth == 0 && function {
				return i + 1
			}
		case ";":
			if depth == 0 && !oldStyle {
				return i + 1
			}
			function = function || depth == 0 && tokens[i+1].Is("{")
		case "struct", "union", "enum", "=":
			function = function && depth > 0
		}
	}
	return len(tokens) - 1
}

// endsNames reports whether tokens start as in ", b) int", which may be the middle of an old-style definition.
func endsNames(tokens []token.Token) bool {
	return (tokens[0].Is("(") || tokens[0].Is(",")) && tokens[1].Kind == token.Ident && tokens[2].Is(")") && tokens[3].Kind == token.Ident
}

// FunctionNames returns the names that seem to be defined as functions, for a reader that must know before it gets there.
func (s Source) FunctionNames() map[string]bool {
	defined, depth := map[string]bool{}, 0
	var called []string // the names before a "(" in this declaration
	for i, t := range s.Tokens {
		switch t.Text {
		case "(", "[", "{":
			depth++
			if depth == 1 && t.Is("(") && i > 0 {
				called = append(called, s.Tokens[i-1].Text)
			} else if depth == 1 && t.Is("{") {
				for _, name := range called {
					defined[name] = true
				}
				called = called[:0]
			}
		case ")", "]", "}":
			depth--
		case ";", "=":
			called = called[:0]
		}
	}
	return defined
}

package pp

import (
	"strings"

	"github.com/cldbg/cldbg/clc/token"
)

// condition is an #if whose #endif is still to come.
type condition struct {
	opener  token.Token
	taken   bool // one of its branches has been live
	hadElse bool
}

func (r *reader) beginConditional(name token.Token) {
	s, line := r.top(), r.line()
	if len(s.conditions) == MaxNesting {
		exceedf(name.Pos, "conditionals nest more than %d deep, the limit", MaxNesting)
	}
	live := r.test(name, line)
	if len(s.conditions) == 0 && s.items == 1 && name.Text == "ifndef" {
		s.guard = line[0].Text
	}
	s.conditions = append(s.conditions, condition{opener: name, taken: live})
	if !live {
		r.skipBranches()
	}
}

// continueConditional obeys #elif, #else or #endif and reports whether what follows is live.
func (r *reader) continueConditional(name token.Token) bool {
	s, line := r.top(), r.line()
	if len(s.conditions) == 0 {
		failf(name.Pos, "#%s without #if", name.Text)
	}
	last := len(s.conditions) - 1
	if name.Text == "endif" {
		s.conditions = s.conditions[:last]
		return true
	}
	c := &s.conditions[last]
	if c.hadElse {
		failf(name.Pos, "#%s after #else", name.Text)
	}
	if last == 0 {
		s.guard = ""
	}
	c.hadElse = name.Text == "else"
	if c.taken {
		return false
	}
	c.taken = c.hadElse || r.test(name, line)
	return c.taken
}

// skipBranches passes over dead lines, up to the next live one.
func (r *reader) skipBranches() {
	depth := 0
	for t := r.word(); t.Kind != token.EOF; t = r.word() {
		if t.Is("#") {
			t = r.word()
			switch t.Text {
			case "if", "ifdef", "ifndef":
				depth++
			case "elif", "elifdef", "elifndef", "else", "endif":
				if depth == 0 {
					if r.continueConditional(t) {
						return
					}
					continue
				}
				if t.Text == "endif" {
					depth--
				}
			}
		}
		for !endsLine(t) {
			t = r.lex()
		}
	}
}

// test evaluates the condition of any directive that has one.
func (r *reader) test(name token.Token, line []token.Token) bool {
	if strings.HasSuffix(name.Text, "def") {
		return r.isDefined(macroName(name.Pos, line).Text) != strings.HasSuffix(name.Text, "ndef")
	}
	r.operands.defined = r.isDefined
	tokens := r.operands.expandAll(line, name.Pos)
	r.operands.defined = nil
	defer r.operands.release(tokens)
	for _, t := range tokens {
		if t.Kind == token.Ident {
			r.isDefined(t.Text) // its value counts as 0, unless the device knows better
		}
	}
	return evaluate(name, tokens)
}

// isDefined reports whether name is a macro, and remembers it if not.
func (r *reader) isDefined(name string) bool {
	defined := r.lookup(name) != nil
	if !defined && looksReserved(name) {
		r.missed[name] = true
	}
	return defined
}

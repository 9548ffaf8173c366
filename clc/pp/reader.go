package pp

import (
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/diag"
)

// reader yields the tokens of live lines, obeying the directives between them.
type reader struct {
	budget   *budget
	macros   *Macros
	files    fileSet
	sources  []*source // the open files, outermost first
	operands expander  // expands the operands of directives
	buffer   []token.Token

	remarks []remark            // read, but not yet placed in the output
	missed  map[string]bool     // the undefined names that conditionals tested
	saved   map[string][]*macro // by #pragma push_macro
	counter int
	hasHalf bool // the half constants have been defined
}

// source is one reading of a file.
type source struct {
	file       *diag.File
	lexer      *token.Lexer
	includedAt diag.Pos
	midLine    bool
	conditions []condition

	items int    // the tokens and directives met outside any conditional
	guard string // NAME, if the first of them was "#ifndef NAME" with no #else

	presumedName string // as #line set them
	lineShift    int
}

func newReader(in Input, includeDirs []string) *reader {
	r := &reader{
		budget: &budget{},
		macros: &Macros{history: map[string][]change{}, marks: map[*diag.File][]mark{}},
		files:  newFileSet(in, includeDirs),
		missed: map[string]bool{},
		saved:  map[string][]*macro{},
	}
	r.operands = expander{host: r, budget: r.budget}
	return r
}

func (r *reader) top() *source { return r.sources[len(r.sources)-1] }

// lex returns the current file's next token of any kind.
func (r *reader) lex() token.Token {
	t := r.top().lexer.Next()
	r.budget.spend(t.Pos, "")
	if t.Kind == token.Invalid && strings.HasPrefix(t.Text, "/*") {
		checkValid(t)
	}
	return t
}

func (r *reader) next() token.Token {
	for {
		s, t := r.top(), r.lex()
		switch {
		case t.Kind == token.Newline:
			s.midLine = false
		case t.Kind == token.Comment:
			if found, ok := parseRemark(t); ok {
				r.budget.spendSteps(t.Pos, slowSteps)
				r.remarks = append(r.remarks, found)
			}
		case t.Kind == token.EOF:
			if !r.close() {
				return t
			}
		case !s.midLine && t.Is("#"):
			s.countItem()
			if pragma, found := r.directive(t); found {
				return pragma
			}
		default:
			s.countItem()
			s.midLine = true
			return t
		}
	}
}

func (s *source) countItem() {
	if len(s.conditions) == 0 {
		s.items++
	}
}

// word returns the next token of the line, or the line's end.
func (r *reader) word() token.Token {
	for {
		if t := r.lex(); t.Kind != token.Comment {
			return t
		}
	}
}

func endsLine(t token.Token) bool { return t.Kind == token.Newline || t.Kind == token.EOF }

// line returns the rest of the line, valid until the next call.
func (r *reader) line() []token.Token {
	r.buffer = r.buffer[:0]
	for t := r.word(); !endsLine(t); t = r.word() {
		r.budget.hold(t.Pos, 1)
		r.buffer = append(r.buffer, t)
	}
	r.budget.held -= len(r.buffer)
	return r.buffer
}

// directive obeys the line that starts with hash. A pragma is returned as a token.
func (r *reader) directive(hash token.Token) (token.Token, bool) {
	r.budget.spendSteps(hash.Pos, slowSteps)
	name := r.word()
	switch {
	case endsLine(name):
		return token.Token{}, false
	case name.Kind == token.Number: // a line marker in preprocessed source
		r.setLine(name.Pos, append([]token.Token{name}, r.line()...))
		return token.Token{}, false
	}
	switch name.Text {
	case "define":
		m := parseMacro(name.Pos, r.line())
		r.budget.hold(name.Pos, 4+len(m.body))
		r.macros.define(m)
		r.macros.mark(name.Pos)
	case "undef":
		r.budget.hold(name.Pos, 4)
		r.macros.set(macroName(name.Pos, r.line()).Text, nil)
		r.macros.mark(name.Pos)
	case "include", "include_next":
		r.include(name)
	case "if", "ifdef", "ifndef":
		r.beginConditional(name)
	case "elif", "elifdef", "elifndef", "else", "endif":
		if !r.continueConditional(name) {
			r.skipBranches()
		}
	case "pragma":
		return token.Token{Kind: token.Pragma, Text: token.Spell(r.line()), Pos: hash.Pos}, true
	case "line":
		operands := r.operands.expandAll(r.line(), name.Pos)
		r.setLine(name.Pos, operands)
		r.operands.release(operands)
	case "error":
		failf(hash.Pos, "%s", strings.TrimSpace("#error "+token.Spell(r.line())))
	case "warning", "ident":
		r.line()
	default:
		failf(name.Pos, "unknown directive %q", "#"+name.Text)
	}
	return token.Token{}, false
}

// setLine obeys #line. It moves only __LINE__ and __FILE__: users step in the file that they have.
func (r *reader) setLine(at diag.Pos, operands []token.Token) {
	if len(operands) == 0 {
		failf(at, "#line needs a line number")
	}
	line, err := strconv.ParseUint(operands[0].Text, 10, 31)
	if err != nil {
		failf(operands[0].Pos, "#line needs a line number, not %q", operands[0].Text)
	}
	s := r.top()
	s.lineShift = int(line) - int(at.Line) - 1
	if len(operands) > 1 && operands[1].Kind == token.String {
		s.presumedName = strings.ReplaceAll(unquote(operands[1]), `\\`, `\`)
	}
}

// pragmaText returns a pragma as the compiler reads it. Only the count of an unroll has its macros replaced.
func (r *reader) pragmaText(pragma token.Token) string {
	count, unrolls := strings.CutPrefix(pragma.Text, "unroll")
	if !unrolls || count == "" {
		return pragma.Text
	}
	written := lexText(pragma.Text)
	for i := range written {
		written[i].Pos = pragma.Pos
	}
	expanded := r.operands.expandAll(written[1:], pragma.Pos)
	defer r.operands.release(expanded)
	return written[0].Text + " " + token.Spell(expanded)
}

// obeyPragma acts on the pragmas that concern the preprocessor.
func (r *reader) obeyPragma(pragma token.Token) {
	words := lexText(pragma.Text)
	switch {
	case pragma.Text == "once":
		r.files.once[pragma.Pos.File] = true
	case len(words) == 5 && words[2].Is("cl_khr_fp16") && words[4].Is("enable"):
		r.defineHalfConstants()
		r.macros.mark(pragma.Pos)
	case len(words) == 4 && words[2].Kind == token.String:
		name := unquote(words[2])
		if saved := r.saved[name]; words[0].Is("push_macro") {
			r.saved[name] = append(saved, r.lookup(name))
		} else if words[0].Is("pop_macro") && len(saved) > 0 {
			r.macros.set(name, saved[len(saved)-1])
			r.macros.mark(pragma.Pos)
			r.saved[name] = saved[:len(saved)-1]
		}
	}
}

// lexText returns the tokens of a text that is in no file.
func lexText(text string) []token.Token {
	var tokens []token.Token
	lexer := token.NewLexer(&diag.File{Text: text})
	for t := lexer.Next(); t.Kind != token.EOF; t = lexer.Next() {
		if t.Kind != token.Comment && t.Kind != token.Newline {
			if len(tokens) == MaxHeld {
				exceedf(diag.Pos{}, "a pragma or option has more than %d tokens, the limit", MaxHeld)
			}
			t.Pos = diag.Pos{}
			tokens = append(tokens, t)
		}
	}
	return tokens
}

func (r *reader) lookup(name string) *macro { return r.macros.lookupAt(name, r.macros.clock) }

func (r *reader) presumed(pos diag.Pos) (string, int) {
	return r.top().presumedName, int(pos.Line) + r.top().lineShift
}

func (r *reader) count() int {
	r.counter++
	return r.counter - 1
}

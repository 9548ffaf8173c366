// Package syntax parses preprocessed OpenCL C.
//
// Declarations and statements follow a participle grammar (grammar.go).
// Expressions are parsed by precedence climbing (expr.go). Wherever the way
// depends on whether an identifier names a type, the grammar calls back into
// the parser, which keeps the scopes. Nodes refer to tokens by their index.
package syntax

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/diag"
)

// Limits, which keep the parser within a few hundred megabytes.
const (
	MaxDepth      = 4096      // of statements, expressions and declarations
	MaxParameters = 4096      // in one declaration
	MaxTokens     = 1_200_000 // in one function or other file-scope declaration
)

// Source is something to parse.
type Source struct {
	Tokens  []token.Token          // ending with EOF
	Version int                    // of OpenCL C, as 120, 200 or 300
	IsType  func(name string) bool // for the names that Tokens do not declare
}

// Unit parses a program, and hands over each *Declaration and *StaticAssert as soon as it
// is read, so that a large program's tree need never be whole in memory.
func (s Source) Unit(each func(Stmt)) error {
	_, err := run(s, func(p *parser) any {
		for _, end := range p.chunks() {
			p.load(p.loaded, end)
			for !p.peek().EOF() {
				if !p.accept(";") {
					each(p.declaration(inFile))
				}
			}
		}
		return nil
	})
	return err
}

// Expr parses an expression.
func (s Source) Expr() (Expr, error) { return whole(s, (*parser).expr) }

// Initializer parses an expression or a list in braces.
func (s Source) Initializer() (Expr, error) { return whole(s, (*parser).initializer) }

// TypeName parses a type.
func (s Source) TypeName() (*TypeName, error) { return whole(s, (*parser).typeName) }

func whole[T any](s Source, rule func(*parser) T) (T, error) {
	return run(s, func(p *parser) T {
		p.load(0, len(s.Tokens)-1)
		result := rule(p)
		if !p.peek().EOF() {
			p.failf(p.at(), "unexpected %s", p.describe(p.at()))
		}
		return result
	})
}

type parser struct {
	Source
	grammar func() *participle.Parser[productions]
	lex     *lexer.PeekingLexer // whichever copy participle is reading from
	room    int                 // how many tokens lex can hold
	loaded  int                 // where the tokens in lex end
	depth   int
	params  int             // how many the latest declaration has so far
	names   map[string]bool // whether each declared name is a type
	bare    []*TypeName     // parameters that have only a name so far
	hidden  []shadowed      // what to put back in names when scopes close
}

type shadowed struct {
	name             string
	isType, declared bool
}

// idle holds parsers between runs. Each has its own grammar, whose callbacks are bound to it,
// and building that takes longer than parsing most kernels.
var idle = sync.Pool{New: func() any {
	p := &parser{}
	p.grammar = sync.OnceValue(p.buildGrammar)
	return p
}}

func run[T any](s Source, rule func(*parser) T) (result T, err error) {
	p := idle.Get().(*parser)
	p.Source, p.names = s, map[string]bool{}
	defer func() {
		*p = parser{grammar: p.grammar}
		idle.Put(p)
	}()
	err = diag.Catch(func() {
		result = rule(p)
		p.refuseBare()
	})
	return result, err
}

func (p *parser) buildGrammar() *participle.Parser[productions] {
	return participle.MustBuild[productions](
		participle.Lexer(definition{}),
		participle.UseLookahead(0),
		callback(p, p.expr),
		callback(p, func() Operand { return p.assignment() }),
		callback(p, p.attributeArgument),
		callback(p, p.typeSpecifier),
		callback(p, p.enumBase),
		callback(p, p.nested),
		callback(p, p.parameter),
		callback(p, p.field),
		callback(p, p.forInit),
		callback(p, p.body),
		callback(p, p.labelled),
	)
}

// callback lets rule fill the grammar's fields of type T. A nil result is no match.
func callback[T any](p *parser, rule func() T) participle.Option {
	return participle.ParseTypeWith(func(lex *lexer.PeekingLexer) (T, error) {
		outer := p.lex
		p.lex = lex
		result := rule()
		p.lex = outer
		if any(result) == nil {
			return result, participle.NextMatch
		}
		return result, nil
	})
}

// parse reads the production T.
func parse[T any](p *parser) *T {
	p.enter()
	rule, err := participle.ParserForProduction[T](p.grammar())
	if err != nil {
		panic(err) // T is missing from productions
	}
	node, err := rule.ParseFromLexer(p.lex, participle.AllowTrailing(true))
	if err != nil {
		p.explain(err)
	}
	p.leave()
	return node
}

// explain rewords participle's error, which quotes the whole rest of the rule.
func (p *parser) explain(err error) {
	var unexpected *participle.UnexpectedTokenError
	if !errors.As(err, &unexpected) {
		p.failf(p.at(), "%v", err)
	}
	_, rest, _ := strings.Cut(unexpected.Message(), " (expected ")
	first, _, _ := strings.Cut(strings.TrimLeft(rest, "("), " ")
	what := "a name"
	switch {
	case strings.HasPrefix(first, `"`):
		what = "'" + strings.Split(first, `"`)[1] + "'"
	case strings.HasPrefix(first, "<string>"), strings.HasPrefix(first, "AsmOperand"):
		what = "a string"
	case strings.HasPrefix(first, "Argument"):
		what = "an expression"
	}
	p.expected(unexpected.Unexpected.Pos.Offset, what)
}

func (p *parser) failf(at int, format string, args ...any) {
	diag.Fail(diag.Errorf(p.token(at).Pos, format, args...))
}

func (s *Source) exceedf(at int, format string, args ...any) {
	diag.Fail(diag.PastLimit(s.token(at).Pos, format, args...))
}

// expected reports that what should stand before token at. Something missing
// from the end of a line is reported there, and not on the next line.
func (p *parser) expected(at int, what string) {
	pos := p.token(at).Pos
	if last := p.token(max(at-1, 0)); at > 0 && (last.Pos.Line < pos.Line || p.token(at).Kind == token.EOF) {
		pos = last.Pos
		if last.Flags&token.Expanded == 0 {
			pos.Col += int32(len([]rune(last.Text)))
		}
	}
	diag.Fail(diag.Errorf(pos, "expected %s before %s", what, p.describe(at)))
}

func (p *parser) describe(at int) string {
	if t := p.token(at); t.Kind != token.EOF {
		return fmt.Sprintf("'%.40s'", t.Text)
	}
	return "the end of the input"
}

func (s *Source) token(i int) *token.Token { return &s.Tokens[min(i, len(s.Tokens)-1)] }
func (p *parser) peek() *lexer.Token       { return p.lex.Peek() }
func (p *parser) at() int                  { return p.peek().Pos.Offset }
func (p *parser) is(text string) bool      { return p.peek().Value == text }
func (p *parser) next() At                 { return At(p.lex.Next().Pos.Offset) }

func (p *parser) accept(text string) bool {
	if !p.is(text) {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(text string) At {
	if !p.is(text) {
		p.expected(p.at(), "'"+text+"'")
	}
	return p.next()
}

func (p *parser) identifier() (At, string) {
	t := p.peek()
	if t.Type != classIdent {
		p.expected(p.at(), "a name")
	}
	return p.next(), t.Value
}

// after returns the index that follows the bracket at i and all that it encloses.
func (p *parser) after(i int) int {
	for depth := 0; i < len(p.Tokens)-1; {
		switch p.Tokens[i].Text {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		i++
		if depth <= 0 {
			break
		}
	}
	return i
}

func (p *parser) skipTo(i int) {
	for p.at() < i && !p.peek().EOF() {
		p.next()
	}
}

func (p *parser) enter() {
	p.depth++
	p.checkDepth(p.depth, p.at())
}

func (s *Source) checkDepth(depth, at int) {
	if depth > MaxDepth {
		s.exceedf(at, "nesting is deeper than the limit of %d", MaxDepth)
	}
}

func (p *parser) leave() { p.depth-- }

func (p *parser) declare(name *Name, isType bool) {
	if name != nil {
		old, declared := p.names[name.Text]
		p.hidden = append(p.hidden, shadowed{name.Text, old, declared})
		p.names[name.Text] = isType
	}
}

func (p *parser) openScope() int { return len(p.hidden) }

func (p *parser) closeScope(mark int) {
	for i := len(p.hidden) - 1; i >= mark; i-- {
		if old := p.hidden[i]; old.declared {
			p.names[old.name] = old.isType
		} else {
			delete(p.names, old.name)
		}
	}
	p.hidden = p.hidden[:mark]
}

func (p *parser) namesType(name string) bool {
	if isType, declared := p.names[name]; declared {
		return isType
	}
	return p.IsType(name)
}

// load points participle at the tokens in [start, end). A position's Offset is
// the token's index. Each chunk overwrites the last, as participle's buffer is slow to grow.
func (p *parser) load(start, end int) {
	if n := end - start + 1; n > p.room {
		p.room = max(n, min(2*p.room, MaxTokens))
		source := blanks(p.room)
		lex, err := lexer.Upgrade(&source)
		if err != nil {
			panic(err) // blanks never fails
		}
		p.lex = lex
	}
	p.loaded = end
	p.lex.LoadCheckpoint(lexer.Checkpoint{})
	buffer := p.lex.Range(0, lexer.RawCursor(p.room))
	for i := start; i < end; i++ {
		class, text := p.classify(i)
		buffer[i-start] = lexer.Token{Type: class, Value: text, Pos: lexer.Position{Offset: i}}
	}
	buffer[end-start] = lexer.EOFToken(lexer.Position{Offset: end})
}

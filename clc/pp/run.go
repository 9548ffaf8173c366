package pp

import (
	"strings"

	"github.com/cldbg/cldbg/clc/token"
	"github.com/cldbg/cldbg/diag"
)

// Run preprocesses a program. An error is a *diag.Error.
func Run(in Input) (*Output, error) {
	out := &Output{}
	if err := diag.Catch(func() { out.fill(in) }); err != nil {
		return nil, err
	}
	return out, nil
}

func (o *Output) fill(in Input) {
	options := parseOptions(in.Options)
	o.Version = options.languageVersion(in.Macros)
	r := newReader(in, options.includeDirs)
	r.predefine(in.Macros, o.Version, options)
	r.open(in.Main, diag.Pos{File: in.Main, Line: 1})

	x := &expander{host: r, budget: r.budget, source: r.next}
	for {
		t := x.next()
		for len(r.remarks) > 0 && precedes(r.remarks[0].Pos, t) {
			o.addRemark(r.remarks[0], len(o.Tokens))
			r.remarks = r.remarks[1:]
		}
		if len(o.Tokens) > MaxTokens {
			exceedf(t.Pos, "the program expands to more than %d tokens, the limit", MaxTokens)
		}
		if t.Kind == token.Pragma {
			r.budget.spendSteps(t.Pos, slowSteps+len(t.Text))
			o.Pragmas = append(o.Pragmas, Annotation{Before: len(o.Tokens), Pos: t.Pos, Text: r.pragmaText(t)})
			r.obeyPragma(t)
			continue
		}
		checkValid(t)
		o.add(t)
		if t.Kind == token.EOF {
			break
		}
	}
	o.Files, o.Macros, o.Asked, o.asserts = r.files.order, r.macros, r.unanswered(), x.asserts
}

// add appends a token. A long list gets all the room that it may ever need at once:
// pages cost nothing until they are used, and copies of a million tokens do.
func (o *Output) add(t token.Token) {
	if n := len(o.Tokens); n == cap(o.Tokens) {
		room := max(2*n, 1024)
		if room > MaxTokens/8 {
			room = MaxTokens + 2
		}
		o.Tokens = append(make([]token.Token, 0, room), o.Tokens...)
	}
	o.Tokens = append(o.Tokens, t)
}

// precedes reports whether a comment that has been read belongs before t. The
// expander reads ahead, so a comment in a macro's argument waits for its turn.
func precedes(comment diag.Pos, t token.Token) bool {
	at := t.Pos
	return t.Kind == token.EOF || at.File != comment.File ||
		at.Line > comment.Line || at.Line == comment.Line && at.Col > comment.Col
}

// remark is a comment that means something to cldbg.
type remark struct {
	Annotation
	marker bool
}

func (o *Output) addRemark(r remark, before int) {
	r.Before = before
	if r.marker {
		o.Markers = append(o.Markers, r.Annotation)
	} else {
		o.Comments = append(o.Comments, r.Annotation)
	}
}

// parseRemark recognises "marker", "marker!", "marker: NAME" and "cldbg: TEXT".
func parseRemark(comment token.Token) (remark, bool) {
	text := comment.Text[2:]
	if comment.Text[1] == '*' {
		text = strings.TrimRight(strings.TrimSuffix(text, "*/"), "*")
	}
	text = strings.TrimSpace(strings.TrimLeft(text, "/*"))
	word, rest, _ := strings.Cut(text, ":")
	found := remark{Annotation: Annotation{Pos: comment.Pos, Text: strings.TrimSpace(rest)}}
	found.marker = text == "marker!" || word == "marker" && !strings.Contains(found.Text, "\n")
	return found, found.marker || strings.HasPrefix(text, "cldbg:")
}

// checkValid refuses what is no token of C.
func checkValid(t token.Token) {
	if t.Kind != token.Invalid {
		return
	}
	switch text := strings.TrimPrefix(t.Text, "L"); text[0] {
	case '"':
		failf(t.Pos, "the string has no closing quote")
	case '\'':
		failf(t.Pos, "the character constant has no closing quote")
	case '/':
		failf(t.Pos, "the comment has no closing */")
	default:
		failf(t.Pos, "stray character %q", text)
	}
}
